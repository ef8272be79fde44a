// The keyboard and the mouse: which key means what, and where the focus goes.
import { act, backspace, label, step } from "./actions.js";
import { events } from "./connection.js";
import { $, bdi, complain, say } from "./dom.js";
import { lastPress, notePress } from "./guard.js";
import { goHome, open, view, views } from "./navigation.js";
import { enqueue } from "./queue.js";
import { showTags } from "./tags.js";
import { PAUSE_MS, Typing, codesOf } from "./typing.js";

let typing = null;
let digitsAreFree = true;
let pause = null;

function type(character, time) {
  typing.add(character, time);
  if (typing.slipped && !typing.surplus) {
    complain("No tag is typed so: ", bdi(typing.typed), ". Press Esc or pause, and type again.");
  }
  clearTimeout(pause);
  pause = setTimeout(() => {
    typing.passTime(time + PAUSE_MS + 1);
    showTags(typing);
  }, PAUSE_MS);
}

function pressCharacter(character, time) {
  const isFree = digitsAreFree && !typing.begun && !typing.goesOnWith(character);
  const numbered = isFree && views[character - 1];
  if (numbered) {
    typing.stop();
    open(numbered.name);
  } else if (view.label) type(character, time);
}

// Each of these returns false for a key that is the browser's.
function pressEnterOrSpace({ key, target, timeStamp }) {
  if (key === " " && typing.goesOnWith(key)) type(key, timeStamp);
  else if (typing.wantsEnd(timeStamp)) typing.end();
  else if (target.matches(key === " " ? "button, input" : "button")) return false;
  else if (key === "Enter") act("main");
  return true;
}

function pressWithControl(event) {
  const character = typing.character(event);
  if (event.altKey || !["z", "y"].includes(character)) return false;
  typing.stop();
  if (!event.repeat) step(character === "y" || event.shiftKey ? "redo" : "undo");
  return true;
}

function press(event) {
  const { key } = event;
  const hasControl = event.ctrlKey || event.metaKey || event.altKey;
  if (hasControl && !event.getModifierState("AltGraph")) return pressWithControl(event);
  if (view.keys?.[key]) {
    typing.stop();
    goHome();
    enqueue(() => view.keys?.[key]?.());
    return true;
  }
  const character = typing.character(event);
  if (!character && !["Enter", "Backspace", view.other?.().key].includes(key)) return false;
  if (event.repeat) return true; // A held key must not change what nobody has looked at.
  if (key === "Enter" || key === " ") return pressEnterOrSpace(event);
  if (character) pressCharacter(character, event.timeStamp);
  else if (key === "Backspace" && typing.typed) typing.erase();
  else {
    typing.stop();
    if (key !== "Backspace") act("other");
    else if (event.shiftKey) step("redo");
    else backspace();
  }
  return true;
}

// The box for a number keeps only the keys that it has a use for.
function belongsToField(event) {
  if (event.target !== $("number")) return event.target.matches("select, input[type=search]");
  const isTag = /^\P{Nd}/u.test(typing.character(event) ?? "") && !event.ctrlKey && !event.metaKey;
  return !isTag && !event.key.startsWith("Page");
}

function onKey(event) {
  if (event.defaultPrevented || event.isComposing || !view) return;
  typing.passTime(event.timeStamp);
  const isInNumber = event.target === $("number");
  if (event.key === "Escape" || (event.key === "Enter" && isInNumber)) {
    if (typing.slipped && !typing.surplus) say();
    typing.clear();
    goHome();
  } else if (belongsToField(event) || !press(event)) return;
  else if (isInNumber) goHome();
  event.preventDefault();
  showTags(typing);
}

function onClick(event) {
  const control = event.target.closest("button, [type=checkbox]");
  notePress(event);
  if (!view) return;
  typing.stop();
  showTags(typing);
  if (!control) return;
  const isUnseen = lastPress().isDouble && !control.matches(".repeatable, [type=checkbox]");
  if (isUnseen || control.matches("[aria-disabled=true]")) event.stopPropagation();
  // A click leaves no control in focus, so that Enter goes on accepting the guess.
  if (lastPress().source === "click") goHome();
}

export function listen(tags) {
  typing = new Typing(tags, label);
  digitsAreFree = !tags.flatMap(codesOf).some((code) => /^\d/.test(code));
  document.querySelector("nav").classList.toggle("no-keys", !digitsAreFree);
  document.addEventListener("keydown", notePress, true);
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", onClick, true);
  events.addEventListener("done", () => view && showTags(typing));
}
