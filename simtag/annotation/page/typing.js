// From keys to a tag: its shortcut, or its name. This goes by the keys' own times, never by the server's.
const PAUSE_MS = 1000; // Letters this close together are one word.
const HABIT_MS = 350; // An Enter this soon after a shortcut ends that, and accepts nothing.

const fold = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "");
const OTHER_SCRIPT = /(?![\p{sc=Latin}\p{sc=Inherited}\p{sc=Common}])[\p{L}\p{M}]/u;

export class Typing {
  typed = "";
  slipped = false; // No tag begins so. Nothing counts until a pause, or the rest might be another tag.
  #rest = ""; // Of the name of the tag just chosen, for those who type on.
  #typesOn = false;
  #last = -Infinity;
  #endsUntil = -Infinity;

  constructor(tags) {
    this.tags = tags;
    this.codes = tags.flatMap(({ keys, name }) => [keys, name]).join("");
  }

  // The character that a key stands for, or null for Shift, a dead key and the like.
  character({ key, code }) {
    const isOther = OTHER_SCRIPT.test(key);
    // On a keyboard for another script than the tags', go by the key's place.
    if (isOther && !OTHER_SCRIPT.test(this.codes)) return fold(code.match(/^Key(.)$/)?.[1] ?? key);
    return isOther || [...key].length === 1 ? fold(key) : null;
  }

  candidates(typed = this.typed) {
    return this.tags.filter(({ keys, name }) => keys.startsWith(typed) || name.startsWith(typed));
  }

  isUnderWay(time) {
    if (this.slipped && time - this.#last > PAUSE_MS) this.clear();
    return this.typed !== "";
  }

  // Whether Enter or Space now belongs to what was typed.
  wantsEnd(time) {
    return this.isUnderWay(time) || time < this.#endsUntil;
  }

  clear() {
    this.typed = this.#rest = "";
    this.slipped = false;
    this.#endsUntil = -Infinity;
  }

  erase() {
    this.typed = this.slipped ? "" : [...this.typed].slice(0, -1).join("");
    this.slipped = false;
  }

  // Each of these two returns the tag chosen, if any.
  add(character, time) {
    this.isUnderWay(time);
    const misspelled = this.#rest && this.#typesOn && time - this.#last <= PAUSE_MS;
    this.#last = time;
    if (this.#rest.startsWith(character)) {
      this.#rest = this.#rest.slice(character.length);
      this.#typesOn = true;
      this.#endsUntil = time + PAUSE_MS;
      return null;
    }
    this.#rest = "";
    this.#typesOn = false;
    const typed = (this.typed += character);
    const found = this.slipped || misspelled ? [] : this.candidates();
    this.slipped = found.length === 0;
    const [only] = found;
    if (found.length !== 1 || (only.keys !== typed && only.name !== typed)) return null;
    this.typed = "";
    this.#rest = only.name.startsWith(typed) ? only.name.slice(typed.length) : "";
    this.#endsUntil = time + (only.keys === typed ? HABIT_MS : PAUSE_MS);
    return only.tag;
  }

  end() {
    const found = this.typed && !this.slipped ? this.candidates() : [];
    const chosen = found.length === 1 ? found[0] : found.find(({ name }) => name === this.typed);
    if (chosen || !found.length) this.clear();
    return chosen?.tag ?? null;
  }
}
