// The labels that a model of all the others disagrees with, each to keep or to change.
import { ask } from "./connection.js";
import { $, chip, complain, counted, element, enable, write } from "./dom.js";
import { change, enqueue } from "./queue.js";
import { Rows } from "./rows.js";

const rows = new Rows($("findings"), ({ tag, likelier, settled }) => [
  chip(tag, "own"),
  ...(settled ? [element("small", {}, " ✓ settled")] : [element("small", {}, " or "), chip(`${likelier}?`, "doubtful")]),
]);
let checking = false;
let unlisted = 0;

function showCount() {
  const open = rows.words.filter(({ settled }) => !settled).length;
  const text = open
    ? `${counted(open + unlisted, "label")} to look at. A model of your other labels disagrees, and may be wrong.`
    : `Nothing ${rows.words.length ? "more " : ""}to look at${unlisted ? " here. Check again for the rest" : ""}.`;
  write($("doubts"), checking ? "Checking your labels…" : text);
  enable($("check"), !checking);
}

// This may take long, so it does not hold up the other views.
async function check() {
  if (checking) return;
  checking = true;
  rows.show([]);
  showCount();
  try {
    const { total, rows: words } = await ask("review", {}, { slow: true });
    unlisted = total - words.length;
    rows.show(words, "No label stands out.");
    enqueue(() => rows.choose(words[0]?.position), { own: false });
  } catch (error) {
    complain(`The check failed: ${error.message}.`);
  }
  checking = false;
  showCount();
}

function label(tag) {
  return change("keep", [[rows.current, tag]], (step) => {
    if (!step) return void check();
    rows.update(step.changes, { settled: true });
    const at = rows.words.indexOf(rows.current);
    rows.choose([...rows.words.slice(at), ...rows.words].find(({ settled }) => !settled)?.position);
    showCount();
  });
}

export const view = {
  name: "review",
  get shownAt() {
    return rows.chosenAt;
  },
  open: () => void check(),
  follow({ changes }, action) {
    rows.update(changes, { settled: action === "redo" });
    rows.choose(changes[0].position);
    showCount();
  },
  target: () => rows.current,
  label,
  main: () => ({ text: `Keep ${rows.current?.tag ?? ""}`, run: rows.current && (() => label(rows.current.tag)) }),
  other: () => ({
    key: "ArrowRight",
    text: rows.current ? `Change to ${rows.current.likelier}` : "Change",
    run: rows.current && (() => label(rows.current.likelier)),
    needsSight: true,
  }),
  keys: rows.keys,
};

$("check").addEventListener("click", check);
