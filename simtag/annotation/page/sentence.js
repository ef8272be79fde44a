// A whole sentence with the model's tags. They become labels only when they are confirmed.
import { ask, server } from "./connection.js";
import { showElsewhere } from "./context.js";
import { $, chip, complain, counted, element, enable, select, write } from "./dom.js";
import { glossed, inReadingOrder, showChoices, showTranslations } from "./interlinear.js";
import { recall, remember } from "./memory.js";
import { goHome, replaceEntry } from "./navigation.js";
import { change, enqueue } from "./queue.js";
import { Trail, request } from "./trail.js";

let trail = null;
let size = { words: 0, sentences: 0 };
let sentence = null;
let waiting = false;
let advice = null; // The model that the sentence was shown with.
let words = [];
let current = null;

const isOpen = (word) => word.tag === "_";
const guessed = () => words.filter((word) => isOpen(word) && word.guess);
const needsLook = (word) => isOpen(word) && (word.doubtful || !word.guess);
const firstToLookAt = () => words.find(needsLook) ?? words.find(isOpen) ?? words[0];

function option(word) {
  const [text, kind, spoken] = !isOpen(word)
    ? [word.tag, "own", `your label ${word.tag}`]
    : needsLook(word)
      ? [`${word.guess ?? ""}?`, "doubtful", word.guess ? `doubtful guess ${word.guess}` : "no guess"]
      : [word.guess, "", `guess ${word.guess}`];
  const attributes = { role: "option", id: `word-${word.position}`, "aria-label": `${word.form}, ${spoken}` };
  const node = element("div", attributes, ...glossed(word), chip(text, kind));
  node.addEventListener("click", () => enqueue(() => choose(word)));
  return node;
}

const leaningOf = ({ words }) => words.find(({ leaning }) => leaning)?.leaning ?? 0;

function token(each) {
  if (each.words.length === 1) return option(each.words[0]);
  const attributes = { class: "multiword", role: "group", "aria-label": each.written };
  if (leaningOf(each)) attributes.dir = leaningOf(each) > 0 ? "rtl" : "ltr";
  return element("div", attributes, element("bdi", { class: "written" }, each.written), ...each.words.map(option));
}

const showNumber = () => ($("number").value = sentence?.number ?? "");

function show() {
  $("words").dir = sentence?.direction ?? "ltr";
  if (document.activeElement !== $("number")) showNumber();
  showTranslations($("sentence-translations"), sentence?.translations);
  const [part, parts] = sentence?.part ?? [1, 1];
  $("of").textContent = `of ${size.sentences.toLocaleString("en")}${parts > 1 ? `, part ${part} of ${parts}` : ""}`;
  enable($("earlier"), sentence?.start > 0);
  enable($("later"), sentence?.stop < size.words);
  if (!sentence) {
    const text = waiting ? "Choosing a sentence…" : "Every word has a label. Give a number to see any sentence.";
    write($("spoken"), text);
    return $("words").replaceChildren(element("p", { class: "empty" }, text));
  }
  const goesOn = (so) => (so ? [element("span", { class: "goes-on" }, "…")] : []);
  const tokens = inReadingOrder(sentence.tokens, sentence.direction, leaningOf, token);
  $("words").replaceChildren(...goesOn(part > 1), ...tokens, ...goesOn(part < parts));
  const text = sentence.tokens.map(({ written }) => written).join(" ");
  write($("spoken"), `Sentence ${sentence.number}: ${text}`);
}

const placeAt = (position) => ({ position, number: sentence.number, edition: server.edition });

function choose(word) {
  current = words.find(({ position }) => position === word?.position) ?? null;
  select($("words"), current && $(`word-${current.position}`));
  showChoices($("sentence-choices"), current);
  if (!current) return showElsewhere($("sentence-elsewhere"), null);
  const { position } = current;
  trail.arrive(placeAt(position));
  ask("elsewhere", { position }).then(
    (uses) => current?.position === position && showElsewhere($("sentence-elsewhere"), uses),
    (error) => complain(error.message),
  );
}

// `which` names a sentence to the server. Page Up comes back to the one that is left, if it `counts`.
async function load(which, { chosen = null, counts = true } = {}) {
  const left = sentence?.start;
  const onScreen = new Map(guessed().map((word) => [word.position, word]));
  ({ sentence, advice, waiting = false } = await ask("sentence", which));
  if (counts && left !== undefined && left !== sentence?.start) trail.leave(left);
  words = sentence?.tokens.flatMap((token) => token.words) ?? [];
  // What gets confirmed must be what was read, so the guesses on the screen stay.
  for (const word of words.filter(isOpen)) {
    const { guess, doubtful } = onScreen.get(word.position) ?? word;
    Object.assign(word, { guess, doubtful });
  }
  show();
  choose(words.find(({ position }) => position === chosen) ?? firstToLookAt());
}

const goTo = (position) => load({ position }, { chosen: position });
const mostUseful = () => load({ passed: trail.passed });
const refresh = () => (sentence ? goTo(current.position) : mostUseful());
const earlier = () => sentence?.start > 0 && load({ position: sentence.start - 1 });
const later = () => sentence?.stop < size.words && load({ position: sentence.stop });

// The guesses of last time may come from a label that has since been taken back.
function openAfresh(place = trail.place) {
  words = [];
  if (!place) return mostUseful();
  const which = request(place);
  return load(which, { chosen: which.position });
}

function back() {
  if (trail.seen.length) return load({ position: trail.seen.pop() }, { counts: false });
  return sentence?.start > 0 && load({ position: sentence.start - 1 }, { counts: false });
}

function next() {
  trail.pass(sentence.start);
  const goesOn = $("in-order").checked || sentence.part[0] < sentence.part[1];
  return (goesOn && later()) || mostUseful();
}

function confirm() {
  const complete = guessed().length === words.filter(isOpen).length;
  const pairs = guessed().map((word) => [word, word.guess]);
  return change("label", pairs, (step) => (step && complete ? next() : refresh()));
}

function move(by, wanted = () => true) {
  const at = words.indexOf(current);
  const ahead = by > 0 ? words.slice(at + 1) : words.slice(0, Math.max(at, 0)).reverse();
  choose(ahead.find(wanted) ?? current);
}

const rightwards = () => (sentence?.direction === "rtl" ? -1 : 1);

export const view = {
  name: "sentence",
  start(setup) {
    size = setup;
    trail = new Trail();
    $("in-order").checked = recall("in order") ?? false;
  },
  open: openAfresh,
  place: () => sentence && placeAt(sentence.start),
  follow: ({ changes }) => openAfresh({ position: changes[0].position }),
  target: () => current,
  label(tag) {
    const following = words.slice(words.indexOf(current) + 1).find(isOpen) ?? current;
    return change("label", [[current, tag]], (step) => goTo((step ? following : current).position));
  },
  awaitsModel: () => waiting || words.some((word) => isOpen(word) && !word.guess),
  advice: () => advice,
  refresh,
  main() {
    const changes = guessed().map(({ position, guess }) => `confirm ${position} ${guess}`);
    if (changes.length) return { text: `Confirm ${counted(changes.length, "guess", "guesses")}`, run: confirm, changes };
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
    PageUp: back,
  },
};

$("earlier").addEventListener("click", () => enqueue(earlier));
$("later").addEventListener("click", () => enqueue(later));
$("in-order").addEventListener("change", ({ target }) => remember("in order", target.checked));

// The sentence follows each digit. Those on the way to a longer number do not count as seen.
let isOnTheWay = false;
$("number").addEventListener("input", ({ target }) => {
  const number = Math.round(target.valueAsNumber);
  if (!Number.isFinite(number)) return;
  const counts = !isOnTheWay;
  isOnTheWay = true;
  enqueue(() => {
    if (!counts) replaceEntry();
    return load({ number }, { counts });
  });
});
$("number").addEventListener("click", ({ target }) => (isOnTheWay ? goHome() : target.select()));
$("number").addEventListener("blur", () => {
  isOnTheWay = false;
  enqueue(showNumber, { own: false });
});
