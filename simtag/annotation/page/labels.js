// The labels given, newest first, and the words skipped.
import { ask, server } from "./connection.js";
import { $, chip, counted, element, write } from "./dom.js";
import { change, enqueue } from "./queue.js";
import { Rows } from "./rows.js";

const AT_A_TIME = 50;
const rows = new Rows($("labels"), ({ tag }) => [tag === "_" ? chip("no label") : chip(tag, "own")]);
let wanted = AT_A_TIME;
let searched = null;

const filter = () => ({ query: $("search").value, tag: $("only").value || null, rows: wanted });

// Unless it is loaded `afresh`, the rows that remain keep their order.
async function load({ afresh = false } = {}) {
  const asked = filter();
  searched = JSON.stringify(asked);
  const { total, rows: words } = await ask("labels", asked);
  const skipped = asked.tag === "_";
  rows.show(afresh ? words : rows.inPresentOrder(words), asked.query || asked.tag ? "Nothing found." : "No labels yet.");
  const advice = total ? ". Choose one, and then a tag." : "";
  write($("found"), counted(total, skipped ? "skipped word" : "label") + advice);
  $("more").hidden = words.length === total;
  $("ask-again").hidden = !(skipped && server.progress.skipped);
}

function search() {
  wanted = AT_A_TIME;
  rows.chooseNone();
  enqueue(() => searched !== JSON.stringify(filter()) && load({ afresh: true }), { own: false });
}

function more() {
  wanted += AT_A_TIME;
  return load();
}

function follow() {
  rows.isJustChosen = false;
  return load();
}

const label = (tag) => change("label", [[rows.current, tag]], follow);

export const view = {
  name: "labels",
  start: ({ tags }) => $("only").append(...tags.map(({ tag }) => element("option", { value: tag }, tag))),
  // No row is chosen yet, so that letters meant for the search change no label.
  open() {
    rows.chooseNone();
    $("search").select();
    $("search").focus();
    return load({ afresh: true });
  },
  refresh: load,
  follow,
  target: () => rows.current,
  label,
  main: () => ({ text: "Open its sentence", run: rows.current && (() => rows.open()) }),
  other: () => ({
    key: "Delete",
    text: "Remove the label",
    run: rows.current && rows.current.tag !== "_" && (() => label("_")),
    changes: [`label ${rows.current?.position} ${rows.current?.tag}`],
  }),
  claimsBackspace: () => rows.isJustChosen,
  keys: {
    ...rows.keys,
    async ArrowDown() {
      if (rows.current === rows.words.at(-1) && !$("more").hidden) await more();
      rows.move(1);
    },
  },
};

$("search").addEventListener("input", search);
$("only").addEventListener("change", search);
$("search").addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  $("labels").focus();
  enqueue(() => rows.pick(rows.words[0]?.position));
});
$("more").addEventListener("click", () => enqueue(more));
$("ask-again").addEventListener("click", () => enqueue(() => change("ask", [], follow)));
