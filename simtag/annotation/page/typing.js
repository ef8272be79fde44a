// From keys to a tag: its shortcut, or its name. This goes by the keys' own times, never by the server's.
export const PAUSE_MS = 1000; // Letters closer together than this are one word.
const HABIT_MS = 350; // An Enter this soon after a shortcut ends that, and accepts nothing.

const fold = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "");
const OTHER_SCRIPT = /(?![\p{sc=Latin}\p{sc=Inherited}\p{sc=Common}])[\p{L}\p{M}]/u;

export const codesOf = ({ keys, names }) => [...keys, ...names];

export class Typing {
  typed = ""; // Letters that have chosen no tag yet.
  slipped = false; // No tag begins so. Nothing counts until a pause, or the rest might be another tag.
  surplus = ""; // A slip that ran on from a tag. That tag is saved, and must not be typed again.
  #followsTag = false;
  // The tag just chosen and its letters so far, while they may go on to a word such as "adverb".
  #spelling = null;
  #last = -Infinity;
  #endsUntil = -Infinity;

  // `choose` is called with each tag that is typed.
  constructor(tags, choose) {
    this.tags = tags;
    this.choose = choose;
    this.hasOtherScript = OTHER_SCRIPT.test(tags.flatMap(codesOf).join(""));
  }

  // The character that a key stands for, or null for Shift, a dead key and the like.
  character({ key, code }) {
    const isOther = OTHER_SCRIPT.test(key);
    // On a keyboard for another script than the tags', go by the key's place.
    if (isOther && !this.hasOtherScript) return fold(code.match(/^Key(.)$/)?.[1] ?? key);
    return isOther || [...key].length === 1 ? fold(key) : null;
  }

  // The letters that have begun a tag.
  get begun() {
    return this.slipped || this.#spelling ? "" : this.typed;
  }

  candidates(letters = this.begun) {
    return this.tags.filter((entry) => codesOf(entry).some((code) => code.startsWith(letters)));
  }

  // Whether a space or a digit would go on with the letters before it.
  goesOnWith(character) {
    if (this.slipped || this.#spellsOn(character)) return true;
    return this.typed !== "" && this.candidates(this.typed + character).length > 0;
  }

  // Whether Enter or Space now belongs to what was typed.
  wantsEnd(time) {
    return this.typed !== "" || time < this.#endsUntil;
  }

  // Call this before each key, and after a pause. A tag that is only begun waits for its end.
  passTime(time) {
    if (time - this.#last < PAUSE_MS) return;
    const { surplus, begun } = this;
    this.stop();
    this.surplus = surplus;
    this.typed = begun;
  }

  add(character, time) {
    const spellsOn = this.#spellsOn(character);
    this.#last = time;
    this.typed += character;
    if (spellsOn) this.#spellOn(time);
    else if (!this.slipped) this.#read(time);
    this.surplus = this.slipped && this.#followsTag ? this.typed : "";
  }

  erase() {
    if (this.slipped) this.clear();
    else this.typed = [...this.typed].slice(0, -1).join("");
  }

  // Enter or Space: choose the tag that was begun, if that is clear.
  end() {
    if (!this.begun) return this.stop();
    const found = this.candidates();
    const chosen = found.length === 1 ? found[0] : this.named();
    if (!chosen) return;
    this.clear();
    this.choose(chosen.tag);
  }

  // The tag whose whole name is typed, while that also begins another's.
  named() {
    return this.tags.find(({ names }) => names.includes(this.begun.trim()));
  }

  // Letters that were held back as part of a word may have been tags of their own.
  stop() {
    const { found, rest } = this.#cut(this.#spelling ? this.typed : "");
    this.clear();
    if (!rest) for (const { entry } of found) this.choose(entry.tag);
  }

  clear() {
    this.typed = this.surplus = "";
    this.slipped = this.#followsTag = false;
    this.#spelling = null;
    this.#endsUntil = -Infinity;
  }

  #spellsOn(character) {
    const { entry, letters } = this.#spelling ?? {};
    return Boolean(entry?.words.some((word) => word.startsWith(letters + this.typed + character)));
  }

  #spellOn(time) {
    const { entry, letters } = this.#spelling;
    this.#endsUntil = time + PAUSE_MS;
    if (!entry.words.includes(letters + this.typed)) return;
    this.#spelling.letters += this.typed;
    this.typed = "";
  }

  // The tags that a row of letters spells, and the letters left over.
  #cut(letters) {
    const found = [];
    let rest = "";
    for (const letter of letters) {
      rest += letter;
      const [entry, rival] = this.candidates(rest);
      if (!entry || rival || !codesOf(entry).includes(rest)) continue;
      found.push({ entry, letters: rest });
      rest = "";
    }
    return { found, rest };
  }

  #read(time) {
    const { found, rest } = this.#cut(this.typed);
    this.#spelling = rest ? null : found.at(-1);
    this.slipped = this.candidates(rest).length === 0;
    if (this.slipped) return;
    this.typed = rest;
    for (const { entry, letters } of found) {
      this.#followsTag = true;
      this.#endsUntil = time + (entry.keys.includes(letters) ? HABIT_MS : PAUSE_MS);
      this.choose(entry.tag);
    }
  }
}
