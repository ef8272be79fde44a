// What a key or a button does in the open view, and the row of buttons that shows it.
import { server } from "./connection.js";
import { $, complain, enable } from "./dom.js";
import { hasSeen, lastPress, noteShown } from "./guard.js";
import { view } from "./navigation.js";
import { enqueue, retrace } from "./queue.js";

const IS_MAC = /Mac|iP/.test(navigator.platform);
const KEY_NAMES = { ArrowRight: "→", PageDown: "Page ↓", Delete: "Delete" };
const UNDO_KEY = IS_MAC ? "⌘ Z" : "Ctrl Z";
const REDO_KEY = IS_MAC ? "⇧ ⌘ Z" : "Ctrl Y";

// A tag may be typed ahead, since it is the person's own.
export function label(tag) {
  enqueue(() => (view.target() ? view.label(tag) : complain("Not saved: no word is chosen.")));
}

function run(which, press) {
  const { run, changes = [] } = view[which]?.() ?? {};
  if (!run) return;
  if (hasSeen(press, changes)) return run();
  complain(`Not used: that ${press.isDouble ? "second press " : ""}came before you could see what it would change.`);
}

// `which` is "main" or "other".
export function act(which) {
  const press = lastPress();
  enqueue(() => run(which, press));
}

const undoOrRedo = (action) => view.follow && retrace(action, (step) => view.follow(step));
export const step = (action) => enqueue(() => undoOrRedo(action));

// On a Mac this key is called "delete", so a view may claim it for removing.
export function backspace() {
  const press = lastPress();
  enqueue(() => (view.claimsBackspace?.() ? run("other", press) : undoOrRedo("undo")));
}

export function showActions() {
  const [main, other] = [view.main?.(), view.other?.()];
  noteShown([...(main?.changes ?? []), ...(other?.changes ?? [])]);
  $("guess").textContent = main?.text ?? "";
  $("skip").firstChild.textContent = KEY_NAMES[other?.key] ?? "";
  $("skip").lastChild.textContent = other?.text ?? "";
  $("undo").firstChild.textContent = IS_MAC || view.claimsBackspace?.() ? UNDO_KEY : "Backspace";
  enable($("accept"), Boolean(main?.run));
  enable($("skip"), Boolean(other?.run));
  enable($("undo"), server.progress.undo);
  enable($("redo"), server.progress.redo);
}

$("redo").firstChild.textContent = REDO_KEY;
$("accept").addEventListener("click", () => act("main"));
$("skip").addEventListener("click", () => act("other"));
$("undo").addEventListener("click", () => step("undo"));
$("redo").addEventListener("click", () => step("redo"));
