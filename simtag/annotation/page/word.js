// One chosen word after another.
import { ask, server } from "./connection.js";
import { openSentence, showElsewhere, sides } from "./context.js";
import { $, bdi, counted, element, write } from "./dom.js";
import { change } from "./queue.js";

let word = null;
let waiting = true;
let advice = null; // The model that the word was shown with.

// Words are left out at the far ends until the rest fits, so that the buttons need never move.
function fit() {
  if (!word) return;
  const { at, tokens } = word;
  for (let first = 0, end = tokens.length; ; at - first > end - at - 1 ? first++ : end--) {
    const [before, token, after] = sides(word, first, end);
    $("sentence").replaceChildren(before, element("mark", { id: "word" }, token), after);
    if ($("asked").scrollHeight <= $("asked").clientHeight || end - first === 1) return;
  }
}

function nothingLeft() {
  if (waiting) return "Choosing the first words…";
  const { skipped } = server.progress;
  const rest = skipped ? ` You skipped ${counted(skipped, "word")}.` : "";
  return `No word is left to ask.${rest} Review your labels, or finish.`;
}

function show() {
  $("sentence").classList.toggle("empty", !word);
  $("sentence").dir = word?.direction ?? "ltr";
  if (!word) $("sentence").replaceChildren(nothingLeft());
  fit();
  const parts = (word?.parts.length > 1 ? word.parts : []).flatMap((part, i) => [
    i ? " + " : "Label the marked part of ",
    i === word.part ? element("mark", {}, bdi(part)) : bdi(part),
  ]);
  $("parts").replaceChildren(...parts);
  const similar = (word?.similar ?? []).flatMap((other) => [bdi(other.word), " ", element("small", {}, other.tag)]);
  $("similar").replaceChildren(...(similar.length ? [`Similar by ${word.similar_by}:`, ...similar] : []));
  $("whole").hidden = !word;
  showElsewhere($("word-elsewhere"), word);
  const guess = word?.guess ? `Guess: ${word.guess}.` : "No guess.";
  write($("spoken"), word ? `${word.form}. ${guess} In: ${$("sentence").textContent}` : nothingLeft());
}

function receive(reply) {
  const before = word;
  ({ word, advice, waiting = false } = reply);
  if (word?.position !== before?.position || word?.guess !== before?.guess) view.shownAt = performance.now();
  show();
}

const load = async (position = null) => receive(await ask("word", { position }));
const answer = (kind, pairs) => change(kind, pairs, (_, reply) => receive(reply), { go_on: true });
const label = (tag) => answer("label", [[word, tag]]);
const whole = () => word && openSentence(word.position);

export const view = {
  name: "word",
  shownAt: 0,
  open: () => load(word?.position),
  follow: ({ changes }) => load(changes[0].position),
  target: () => word,
  label,
  // A first guess is filled in, but one that is on the screen is never swapped for another.
  awaitsModel: () => waiting || (word && !word.guess),
  advice: () => advice,
  refresh: () => load(),
  main: () => ({
    text: word?.guess ? `Accept ${word.guess}` : "No guess yet",
    run: word?.guess && (() => label(word.guess)),
  }),
  other: () =>
    !word && server.progress.skipped
      ? { key: "ArrowRight", text: "Ask skipped words again", run: () => answer("ask", []) }
      : { key: "ArrowRight", text: "Skip", run: word && (() => answer("skip", [[word, "_"]])) },
  keys: { ArrowDown: whole },
};

$("whole").addEventListener("click", whole);
new ResizeObserver(fit).observe($("asked"));
