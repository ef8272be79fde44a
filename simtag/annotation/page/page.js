// The frame around the views: the header, the buttons, and the keyboard.
//
// A view has `open`, `target` (the word that a tag would go to), `label`, `follow` (after an undo),
// its `main` and `other` action, further `keys`, and `shownAt`: when its guesses came on the screen.
import { ask, events, server, sleep } from "./connection.js";
import { $, bdi, complain, element, enable, say, write } from "./dom.js";
import { view as finish } from "./finish.js";
import { view as labels } from "./labels.js";
import { enqueue, isIdle, retrace } from "./queue.js";
import { view as review } from "./review.js";
import { view as sentence } from "./sentence.js";
import { Typing } from "./typing.js";
import { view as word } from "./word.js";

const VIEWS = [word, sentence, labels, review, finish];
const KEY_NAMES = { ArrowRight: "→", PageDown: "Page ↓", Delete: "Delete" };
const ROOMY_TAGS = 30; // With more, the meanings are shown only under the mouse.
const BEAT_MS = 1000;
const EAGER_BEAT_MS = 300; // While a view waits for the model.

const setup = await ask("setup");
server.edition = setup.edition;
const typing = new Typing(setup.tags);
const digitsAreFree = !setup.tags.some(({ keys, name }) => /^\d/.test(keys) || /^\d/.test(name));
let view = word;

const panel = () => $(`${view.name}-view`);
const goHome = () => (panel().querySelector("[data-home]") ?? panel()).focus({ preventScroll: true });

function open(wanted, position) {
  enqueue(() => {
    view = wanted;
    document.body.dataset.view = view.name;
    history.replaceState(null, "", `#${view.name}`);
    for (const other of VIEWS) $(`${other.name}-view`).hidden = other !== view;
    for (const button of document.querySelectorAll("nav button")) {
      button.setAttribute("aria-current", button.dataset.view === view.name);
    }
    goHome();
    return view.open(position);
  });
}

function showProgress() {
  const { labelled, estimate, undo, redo } = server.progress;
  $("count").textContent = `${labelled.toLocaleString("en")} of ${setup.words.toLocaleString("en")} words labelled`;
  const [low, high] = estimate?.interval.map(Math.round) ?? [];
  $("estimate").textContent = estimate ? `Accuracy about ${Math.round(estimate.accuracy)}% (${low}–${high})` : "";
  $("estimate").title = estimate ? `From the last ${estimate.words} words drawn at random` : "";
  enable($("undo"), undo);
  enable($("redo"), redo);
}

function showButtons() {
  const [main, other, target] = [view.main?.(), view.other?.(), view.target()];
  $("guess").textContent = main?.text ?? "";
  $("skip").firstChild.textContent = KEY_NAMES[other?.key] ?? "";
  $("skip").lastChild.textContent = other?.text ?? "";
  enable($("accept"), Boolean(main?.run));
  enable($("skip"), Boolean(other?.run));
  const possible = typing.candidates(typing.slipped ? "" : typing.typed);
  for (const entry of setup.tags) {
    entry.button.classList.toggle("guess", entry.tag === (target?.tag === "_" ? target.guess : target?.tag));
    entry.button.classList.toggle("excluded", !possible.includes(entry));
    enable(entry.button, Boolean(target));
  }
  const exact = possible.find(({ name }) => name === typing.typed);
  const pending = typing.typed && !typing.slipped;
  write($("typed"), ...(pending ? [bdi(typing.typed), exact ? `… Space for ${exact.tag}` : "…"] : []));
}

function label(tag) {
  if (!tag) return;
  enqueue(() => (view.target() ? view.label(tag) : complain("Not saved: no word is chosen.")));
}

// A tag may be typed ahead. A guess counts only if it was on the screen when the key went down.
function act(which, { timeStamp }) {
  enqueue(() => {
    const { run, needsSight = which === "main" } = view[which]?.() ?? {};
    if (!run) return;
    if (needsSight && timeStamp < view.shownAt) return complain("Not used: that came before you could see the guess.");
    return run();
  });
}

const step = (action) => view.follow && enqueue(() => retrace(action, (taken) => view.follow(taken, action)));

function type(character, time) {
  label(typing.add(character, time));
  if (typing.slipped) complain("No tag is typed so: ", bdi(typing.typed), ". Press Esc or pause, and type again.");
}

// Returns false for a key that is the browser's.
function press(event) {
  const { key, timeStamp: time, target } = event;
  const character = typing.character(event);
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) {
    if (event.altKey || !["z", "y"].includes(character)) return false;
    if (!event.repeat) step(character === "y" || event.shiftKey ? "redo" : "undo");
  } else if (key === "Enter" || key === " ") {
    if (event.repeat) return true; // A held key must not confirm what nobody has looked at.
    if (typing.wantsEnd(time)) label(typing.end());
    else if (target.matches("button, input")) return false;
    else if (key === "Enter") act("main", event);
  } else if (key === "Backspace") {
    if (event.repeat) return true;
    if (typing.isUnderWay(time)) typing.erase();
    else step(event.shiftKey ? "redo" : "undo");
  } else if (character) {
    if (event.repeat) return true;
    const numbered = digitsAreFree && !typing.isUnderWay(time) && VIEWS[character - 1];
    if (numbered) open(numbered);
    else if (view !== finish) type(character, time);
  } else if (key === view.other?.().key) {
    typing.clear();
    if (!event.repeat) act("other", event);
  } else if (view.keys?.[key]) {
    typing.clear();
    goHome();
    enqueue(() => view.keys?.[key]?.());
  } else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing) return;
  if (event.key === "Escape" || (event.key === "Enter" && event.target === $("number"))) {
    if (typing.slipped) say();
    typing.clear();
    goHome();
  } else if (event.target.matches("select, input:not([type=checkbox])") || !press(event)) return;
  event.preventDefault();
  showButtons();
});

document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    typing.clear();
    if (!button) return;
    // The second click of a double click would fall on the next word.
    const again = event.detail > 1 && !button.matches(".harmless");
    if (again || button.matches("[aria-disabled=true]")) event.stopPropagation();
    // A click leaves no button in focus, so that Enter goes on accepting the guess.
    if (event.detail) goHome();
  },
  true,
);
document.addEventListener("open-sentence", ({ detail }) => open(sentence, detail));
$("accept").addEventListener("click", (event) => act("main", event));
$("skip").addEventListener("click", (event) => act("other", event));
$("undo").addEventListener("click", () => step("undo"));
$("redo").addEventListener("click", () => step("redo"));
document.querySelectorAll("nav button").forEach((button, i) => button.addEventListener("click", () => open(VIEWS[i])));
document.querySelector("nav").classList.toggle("no-keys", !digitsAreFree);

for (const entry of setup.tags) {
  const { tag, keys, meaning } = entry;
  const parts = [element("kbd", {}, keys.replace(" ", "␣")), " ", element("b", {}, bdi(tag))];
  entry.button = element("button", { title: meaning }, ...parts, element("small", { dir: "auto" }, meaning));
  entry.button.addEventListener("click", () => label(tag));
  $("tags").append(entry.button);
}
$("tags").classList.toggle("compact", setup.tags.length > ROOMY_TAGS || !setup.tags.some(({ meaning }) => meaning));
$("file").textContent = setup.file;
document.title = `${setup.file} – simtag`;
for (const each of VIEWS) each.start?.(setup);
events.addEventListener("progress", showProgress);
events.addEventListener("done", showButtons);
showProgress();
open(VIEWS.find(({ name }) => location.hash === `#${name}`) ?? word);
const notice = sessionStorage.getItem("notice") ?? setup.notice;
sessionStorage.removeItem("notice");
if (notice) complain(notice);

// The beat tells the server that this tab is open, and the tab that the server is.
for (;;) {
  await sleep(view.awaitsModel?.() ? EAGER_BEAT_MS : BEAT_MS);
  await ask("progress").catch(() => {});
  const news = view.awaitsModel?.() && (view.advice() ?? null) !== server.progress.advice;
  if (news && isIdle()) enqueue(view.refresh, { own: false });
}
