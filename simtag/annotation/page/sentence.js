// A whole sentence with the model's tags. They become labels only when they are confirmed.
import { ask } from "./connection.js";
import { showElsewhere } from "./context.js";
import { $, bdi, chip, complain, counted, element, enable, select, write } from "./dom.js";
import { change, enqueue } from "./queue.js";

const PASSED = 1000; // Sentences remembered as left behind, so that they are not chosen again.
const GLANCE_MS = 300; // So that one Enter too many does not confirm a whole sentence unread.
const passed = [];
let size = { words: 0, sentences: 0 };
let sentence = null;
let waiting = false;
let advice = null; // The model that the sentence was shown with.
let words = [];
let current = null;

const isOpen = (word) => word.tag === "_";
const guessed = () => words.filter((word) => isOpen(word) && word.guess);
const needsLook = (word) => isOpen(word) && (word.doubtful || !word.guess);

function option(word) {
  const [text, kind, spoken] = !isOpen(word)
    ? [word.tag, "own", `your label ${word.tag}`]
    : needsLook(word)
      ? [`${word.guess ?? ""}?`, "doubtful", word.guess ? `doubtful guess ${word.guess}` : "no guess"]
      : [word.guess, "", `guess ${word.guess}`];
  const attributes = { role: "option", id: `word-${word.position}`, "aria-label": `${word.form}, ${spoken}` };
  const node = element("div", attributes, element("bdi", { lang: "" }, word.form), chip(text, kind));
  node.addEventListener("click", () => enqueue(() => choose(word)));
  return node;
}

function token({ written, words }) {
  if (words.length === 1) return option(words[0]);
  const attributes = { class: "multiword", role: "group", "aria-label": written };
  return element("div", attributes, bdi(written), ...words.map(option));
}

function show() {
  $("words").dir = sentence?.direction ?? "ltr";
  $("number").value = sentence?.number ?? "";
  const [part, parts] = sentence?.part ?? [1, 1];
  $("of").textContent = `of ${size.sentences.toLocaleString("en")}${parts > 1 ? `, part ${part} of ${parts}` : ""}`;
  enable($("earlier"), sentence?.start > 0);
  enable($("later"), sentence?.stop < size.words);
  if (!sentence) {
    const text = waiting ? "Choosing a sentence…" : "No other sentence is left to ask. Give a number to see any.";
    write($("spoken"), text);
    return $("words").replaceChildren(element("p", { class: "empty" }, text));
  }
  const goesOn = (so) => (so ? [element("span", { class: "goes-on" }, "…")] : []);
  $("words").replaceChildren(...goesOn(part > 1), ...sentence.tokens.map(token), ...goesOn(part < parts));
  const text = sentence.tokens.map(({ written }) => written).join(" ");
  write($("spoken"), `Sentence ${sentence.number}: ${text}`);
}

function choose(word) {
  current = words.find(({ position }) => position === word?.position) ?? null;
  select($("words"), current && $(`word-${current.position}`));
  if (!current) return showElsewhere($("sentence-elsewhere"), null);
  const { position } = current;
  ask("elsewhere", { position }).then(
    (uses) => current?.position === position && showElsewhere($("sentence-elsewhere"), uses),
    (error) => complain(error.message),
  );
}

async function load(which, chosen = null) {
  const before = new Map(guessed().map((word) => [word.position, word]));
  ({ sentence, advice, waiting = false } = await ask("sentence", which));
  words = sentence?.tokens.flatMap((token) => token.words) ?? [];
  // What gets confirmed must be what was read, so the guesses on the screen stay.
  for (const word of guessed()) {
    if (!before.has(word.position)) view.shownAt = performance.now();
    const { guess, doubtful } = before.get(word.position) ?? word;
    Object.assign(word, { guess, doubtful });
  }
  show();
  choose(words.find(({ position }) => position === chosen) ?? words.find(needsLook) ?? words[0]);
}

const goTo = (position) => load({ position }, position);
const refresh = () => (sentence ? goTo(current.position) : load({ passed }));
const earlier = () => sentence?.start > 0 && load({ position: sentence.start - 1 });
const later = () => sentence?.stop < size.words && load({ position: sentence.stop });

function next() {
  if (sentence) passed.push(sentence.start);
  passed.splice(0, passed.length - PASSED);
  const goesOn = sentence && ($("in-order").checked || sentence.part[0] < sentence.part[1]);
  return (goesOn && later()) || load({ passed });
}

function confirm() {
  const complete = guessed().length === words.filter(isOpen).length;
  const pairs = guessed().map((word) => [word, word.guess]);
  return change("label", pairs, async (step) => {
    await (step && complete ? next() : refresh());
    view.shownAt = performance.now() + GLANCE_MS;
  });
}

function move(by, wanted = () => true) {
  const at = words.indexOf(current);
  const ahead = by > 0 ? words.slice(at + 1) : words.slice(0, Math.max(at, 0)).reverse();
  choose(ahead.find(wanted) ?? current);
}

const rightwards = () => (sentence?.direction === "rtl" ? -1 : 1);

export const view = {
  name: "sentence",
  shownAt: 0,
  start: (setup) => (size = setup),
  open: (position) => (position === undefined ? refresh() : goTo(position)),
  follow: ({ changes }) => goTo(changes[0].position),
  target: () => current,
  label(tag) {
    const following = words.slice(words.indexOf(current) + 1).find(isOpen) ?? current;
    return change("label", [[current, tag]], (step) => goTo((step ? following : current).position));
  },
  awaitsModel: () => waiting || words.some((word) => isOpen(word) && !word.guess),
  advice: () => advice,
  refresh,
  main() {
    const count = guessed().length;
    if (count) return { text: `Confirm ${counted(count, "guess", "guesses")}`, run: confirm };
    return words.some(isOpen) ? { text: "No guesses yet" } : { text: "Next sentence", run: sentence && next };
  },
  other: () => ({ key: "PageDown", text: "Skip the sentence", run: sentence && next }),
  keys: {
    ArrowRight: () => move(rightwards()),
    ArrowLeft: () => move(-rightwards()),
    ArrowDown: () => move(1, needsLook),
    ArrowUp: () => move(-1, needsLook),
    Home: () => choose(words[0]),
    End: () => choose(words.at(-1)),
    PageUp: earlier,
  },
};

$("earlier").addEventListener("click", () => enqueue(earlier));
$("later").addEventListener("click", () => enqueue(later));
$("number").addEventListener("change", ({ target }) => {
  const number = Math.round(target.valueAsNumber);
  if (Number.isFinite(number)) enqueue(() => load({ number }));
});
