// The labels that the source file or a model of all the others disagrees with, each to keep or to change.
import { ask } from "./connection.js";
import { $, chip, complain, counted, element, enable, write } from "./dom.js";
import { change, enqueue } from "./queue.js";
import { Rows } from "./rows.js";

const rows = new Rows($("findings"), ({ tag, likelier, disputed }) => [
  chip(tag, "own"),
  element("small", {}, disputed ? " or, as the file now has it, " : " or "),
  chip(`${likelier}?`, "doubtful"),
]);
let checking = false;

// A row that is settled leaves the list, and the next takes its place.
function show({ total, rows: words }, wanted = rows.current?.position) {
  rows.show(words, "No label stands out.");
  const inItsPlace = words[Math.max(0, Math.min(rows.index, words.length - 1))];
  rows.choose((words.find(({ position }) => position === wanted) ?? inItsPlace)?.position);
  const doubts = `${counted(total, "label")} to look at. The other tag may be wrong too.`;
  write($("doubts"), total ? doubts : "Nothing to look at.");
  enable($("its-sentence"), total > 0);
}

// This may take long, so it does not hold up the other views.
async function check() {
  if (checking) return;
  const wanted = rows.current?.position;
  checking = true;
  rows.show([]);
  enable($("check"), false);
  write($("doubts"), "Checking your labels…");
  const failure = await ask("review", {}, { slow: true }).then(
    () => null,
    (error) => error,
  );
  checking = false;
  enable($("check"), true);
  if (!failure) return enqueue(() => load(wanted), { own: false });
  write($("doubts"));
  complain(`The check failed: ${failure.message}.`);
}

async function load(wanted) {
  if (checking) return;
  const doubts = await ask("doubts");
  if (doubts.checked) show(doubts, wanted);
  else check(); // The server has started afresh.
}

const label = (tag) => change("keep", [[rows.current, tag]], () => load());

function giving(tag) {
  return rows.current ? { run: () => label(tag), changes: [`review ${rows.current.position} ${tag}`] } : {};
}

export const view = {
  name: "review",
  open: () => void check(),
  refresh: () => load(),
  follow: ({ changes }) => load(changes[0].position),
  target: () => rows.current,
  label,
  main: () => ({ text: `Keep ${rows.current?.tag ?? ""}`, ...giving(rows.current?.tag) }),
  other: () => ({
    key: "ArrowRight",
    text: rows.current ? `Change to ${rows.current.likelier}` : "Change",
    ...giving(rows.current?.likelier),
  }),
  keys: { ...rows.keys, ArrowLeft: () => rows.open() },
};

$("check").addEventListener("click", check);
$("its-sentence").addEventListener("click", () => enqueue(() => rows.open()));
