// Corpus text only ever goes into textContent, so it is never read as markup.
const $ = (id) => document.getElementById(id);
const history = []; // This tab's own labels and skips, for undo.
let tags = [];
let word = null;
let typed = "";
let busy = false;

function element(name, text) {
  const node = document.createElement(name);
  node.textContent = text;
  return node;
}

function say(parts, problem = false) {
  $("status").replaceChildren(...parts);
  $("status").classList.toggle("problem", problem);
}

function showTags() {
  for (const { tag, keys, button } of tags) {
    button.classList.toggle("guess", tag === word?.guess);
    button.classList.toggle("excluded", !keys.startsWith(typed));
    button.disabled = !word;
  }
}

function show(view) {
  word = view.word;
  $("before").textContent = word ? word.before : "Every word is labelled or skipped.";
  $("word").textContent = word?.form ?? "";
  $("after").textContent = word?.after ?? "";
  $("guess").textContent = word?.guess ? `Accept ${word.guess}` : "No guess yet";
  $("accept").disabled = !word?.guess;
  $("skip").disabled = !word;
  $("undo").disabled = history.length === 0;
  const similar = (word?.similar ?? []).flatMap((other) => [
    element("bdi", other.word), " ", element("small", other.tag),
  ]);
  $("similar").replaceChildren(...(similar.length ? [`Similar by ${word.similar_by}:`, ...similar] : []));
  $("count").textContent = `${view.labelled.toLocaleString()} of ${view.words.toLocaleString()} words labelled`;
  const estimate = view.estimate;
  $("estimate").textContent = estimate
    ? `Accuracy about ${Math.round(estimate.accuracy)}% (${estimate.interval.map(Math.round).join("–")}%), ` +
      `from ${estimate.words} random words`
    : "Accuracy: too few random words checked so far";
  if (view.notice) say([view.notice], true);
  showTags();
}

// `done` runs only once the server has answered, which it does after writing to disk.
async function send(action, body, done = () => {}) {
  if (busy) return;
  busy = true;
  typed = "";
  try {
    const response = await fetch(`api/${action}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    const view = await response.json();
    if (response.ok) {
      done(view);
      show(view);
    } else {
      say([`Not saved. ${view.error}`], true);
    }
  } catch {
    say(["Not saved: simtag annotate is not running. Start it again; earlier labels are safe."], true);
  } finally {
    busy = false;
    showTags();
  }
}

function label(tag) {
  if (!word || !tag) return;
  const { position, form } = word;
  send("label", { position, tag }, (view) => {
    if (!view.saved) return;
    history.push({ position, tag });
    say(["Saved ", element("bdi", form), ` as ${tag}`]);
  });
}

function skip() {
  if (!word) return;
  const { position } = word;
  send("skip", { position }, () => {
    history.push({ position, tag: null });
    say(["Skipped"]);
  });
}

function undo() {
  if (history.length === 0) return;
  send("undo", history.at(-1), () => {
    history.pop();
    say(["Undone"]);
  });
}

function type(key) {
  const matching = tags.filter(({ keys }) => keys.startsWith(typed + key));
  typed = matching.length ? typed + key : "";
  if (matching.length && matching[0].keys === typed) label(matching[0].tag);
  showTags();
}

document.addEventListener("keydown", (event) => {
  // A held key must not confirm guesses that nobody has looked at.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || busy) return;
  if (event.key === "Enter" && event.target.matches("button")) return;
  // On a keyboard for another script, go by the key's place.
  const key = /^[a-z0-9]$/i.test(event.key) ? event.key : event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
  if (typed && !key) type("?");
  else if (event.key === "Enter") label(word?.guess);
  else if (event.key === "ArrowRight") skip();
  else if (event.key === "Backspace") undo();
  else if (key) type(key.toLowerCase());
  else return;
  event.preventDefault();
});

// A click leaves no button in focus, so that Enter goes on accepting the guess.
document.addEventListener("click", (event) => event.detail && document.activeElement.blur());
$("accept").addEventListener("click", () => label(word?.guess));
$("skip").addEventListener("click", skip);
$("undo").addEventListener("click", undo);

const setup = await (await fetch("api/setup")).json();
$("file").textContent = setup.file;
tags = setup.tags.map((entry) => {
  const button = element("button", "");
  button.append(element("kbd", entry.keys), " ", element("b", entry.tag), element("small", entry.meaning));
  button.addEventListener("click", () => label(entry.tag));
  $("tags").append(button);
  return { ...entry, button };
});
await send("next", {});
