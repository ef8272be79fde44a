// One chosen word after another.
import { ask, server } from "./connection.js";
import { openSentence, showElsewhere, sides } from "./context.js";
import { $, bdi, counted, element, write } from "./dom.js";
import { glossed, inReadingOrder, showChoices, showTranslations } from "./interlinear.js";
import { change, enqueue } from "./queue.js";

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

function showParts() {
  if (!(word?.parts.length > 1)) return $("parts").replaceChildren();
  const parts = word.parts.flatMap((part, i) => [i ? " + " : "", i === word.part ? element("mark", {}, part) : part]);
  $("parts").replaceChildren("Label the marked part of ", element("bdi", {}, ...parts));
}

function showSimilar() {
  const pair = (other) => element("span", {}, bdi(other.word), " ", element("small", {}, bdi(other.tag)));
  if (!word?.similar.length) return $("similar").replaceChildren();
  const pairs = element("span", { class: "pairs", dir: word.direction }, ...word.similar.map(pair));
  $("similar").replaceChildren(`Similar by ${word.similar_by}:`, pairs);
}

function showInterlinear() {
  const strip = $("interlinear");
  const column = (each) => element("div", { "aria-current": each.position === word.position }, ...glossed(each));
  strip.dir = word?.direction ?? "ltr";
  strip.replaceChildren(...inReadingOrder(word?.interlinear ?? [], strip.dir, ({ leaning }) => leaning, column));
  centreInterlinear();
}

function centreInterlinear() {
  const middle = (node) => node.getBoundingClientRect().left + node.offsetWidth / 2;
  const asked = $("interlinear").querySelector("[aria-current=true]");
  if (asked) $("interlinear").scrollBy(middle(asked) - middle($("interlinear")), 0);
}

function show() {
  $("sentence").classList.toggle("empty", !word);
  $("sentence").dir = word?.direction ?? "ltr";
  if (!word) $("sentence").replaceChildren(nothingLeft());
  fit();
  showParts();
  showSimilar();
  showInterlinear();
  showTranslations($("word-translations"), word?.translations);
  showChoices($("word-choices"), word);
  $("whole").hidden = !word;
  showElsewhere($("word-elsewhere"), word);
  const guess = word?.guess ? `Guess: ${word.guess}.` : "No guess.";
  write($("spoken"), word ? `${word.form}. ${guess} In: ${$("sentence").textContent}` : nothingLeft());
}

function receive(reply) {
  const before = word;
  ({ word, advice, waiting = false } = reply);
  if (word?.position !== before?.position) $("word-view").scrollTop = 0;
  show();
}

const load = async (position = null) => receive(await ask("word", { position }));

async function fillIn() {
  const reply = await ask("word", { position: word?.position ?? null });
  if (!word || reply.word?.position === word.position) receive(reply);
  else ({ advice } = reply);
}

const answer = (kind, pairs) => change(kind, pairs, (_, reply) => receive(reply), { go_on: true });
const label = (tag) => answer("label", [[word, tag]]);
const whole = () => word && openSentence(word.position);

export const view = {
  name: "word",
  open: () => load(word?.position),
  follow: ({ changes }) => load(changes[0].position),
  target: () => word,
  label,
  awaitsModel: () => waiting || (word && !word.guess),
  advice: () => advice,
  // A first guess is filled in, but a word or a guess that is on the screen is never swapped for another.
  refresh: () => !word?.guess && fillIn(),
  main: () => ({
    text: word?.guess ? `Accept ${word.guess}` : "No guess yet",
    run: word?.guess && (() => label(word.guess)),
    changes: [`guess ${word?.position} ${word?.guess}`],
  }),
  other() {
    const key = "ArrowRight";
    const changes = [`skip ${word?.position}`];
    if (word) return { key, changes, text: "Skip", run: () => answer("skip", [[word, "_"]]) };
    if (server.progress.skipped) return { key, changes, text: "Ask skipped words again", run: () => answer("ask", []) };
    return { key, text: "Skip" };
  },
  keys: { ArrowDown: whole },
};

$("whole").addEventListener("click", () => enqueue(whole));
new ResizeObserver(fit).observe($("asked"));
new ResizeObserver(centreInterlinear).observe($("interlinear"));
