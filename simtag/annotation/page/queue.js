// What the person asks for is done one thing after another, so that typing ahead loses nothing.
import { Refusal, ask, events, server } from "./connection.js";
import { $, bdi, complain, counted, say, write } from "./dom.js";
import { remember, takeOver } from "./memory.js";

const jobs = []; // The first is running.
let unsaved = null; // The step that is on its way to the disk.
let unused = 0;
let isStale = false;

// Whatever waits behind a stuck job would fall on words that nobody has seen.
function dropWaiting() {
  unused += jobs.splice(1).filter(({ own }) => own).length;
}

function showTrouble() {
  if (server.trouble) dropWaiting();
  const parts = [
    server.trouble && unsaved && `Not saved yet: ${unsaved.description}.`,
    server.trouble ?? server.progress.problem,
    unused && `${counted(unused, "later keystroke was", "later keystrokes were")} not used.`,
  ];
  write($("trouble"), parts.filter(Boolean).join(" "));
  if (server.trouble) say();
}

async function work() {
  $("actions").setAttribute("aria-busy", true);
  for (; jobs.length; jobs.shift()) {
    try {
      await jobs[0].run();
    } catch (error) {
      dropWaiting();
      complain(`${unsaved ? "Not saved" : "That failed"}: ${error.message}.`);
      if (!(error instanceof Refusal)) console.error(error);
    }
    unsaved = null;
    showTrouble();
    events.dispatchEvent(new Event("done"));
  }
  $("actions").setAttribute("aria-busy", false);
}

// `own` is false for what the page does by itself.
export function enqueue(run, { own = true } = {}) {
  if (own && !jobs.length) unused = 0;
  if (jobs.push({ run, own }) === 1) work();
  else showTrouble();
}

export const isIdle = () => jobs.length === 0;

// Resolves once the step is on disk. Its id lets the server know a step that comes twice.
async function take(action, request, description) {
  const body = { id: crypto.randomUUID(), ...request };
  unsaved = { action, body, description, edition: server.edition };
  say();
  showTrouble();
  const slow = setTimeout(() => server.trouble || say("Saving…"), 300);
  const reply = await ask(action, body).finally(() => clearTimeout(slow));
  unsaved = null;
  return reply;
}

function told({ kind, changes }) {
  const [{ form, old, new: tag }] = changes;
  if (kind === "ask") return [`${counted(changes.length, "skipped word")} will be asked again`];
  if (changes.length > 1) return [`Saved ${counted(changes.length, "label")}`];
  if (kind === "skip") return ["Skipped ", bdi(form)];
  if (tag === old) return ["Kept ", bdi(form), " as ", bdi(tag)];
  if (tag === "_") return ["Removed the label ", bdi(old), " of ", bdi(form)];
  if (old === "_") return ["Saved ", bdi(form), " as ", bdi(tag)];
  return ["Changed ", bdi(form), " from ", bdi(old), " to ", bdi(tag)];
}

// Give each word its tag, and let the view follow before the page says so.
export async function change(kind, pairs, follow, more = {}) {
  const changes = pairs.map(([word, tag]) => [word.position, word.tag, tag]);
  const [word, tag] = pairs[0] ?? [];
  const single = pairs.length === 1 && tag !== "_";
  const description = single ? `“${word.form}” as ${tag}` : "your last step";
  const reply = await take("change", { kind, changes, ...more }, description);
  const { step, conflict } = reply;
  await follow(step, reply);
  if (conflict) complain(`Not saved. ${conflict}`);
  else say(...(step.changes.length ? told(step) : []));
}

// An undo's changes run backwards: `old` is what it took away.
function toldUndone({ kind, changes }) {
  const [{ form, old, new: tag }] = changes;
  if (kind === "ask") return [`Undone: ${counted(changes.length, "word is", "words are")} skipped again`];
  if (changes.length > 1) return [`Undid ${counted(changes.length, "label")}, from `, bdi(form), " on"];
  if (kind === "skip") return ["Undid the skip of ", bdi(form)];
  if (tag === old) return ["Undid keeping ", bdi(form), " as ", bdi(tag)];
  if (tag === "_") return ["Undid ", bdi(form), " as ", bdi(old)];
  return ["Undid the change: ", bdi(form), " is ", bdi(tag), " again"];
}

export async function retrace(action, follow) {
  const { step } = await take(action, {}, `your ${action}`);
  if (!step) return say(`Nothing to ${action}`);
  if (!step.changes.length) return say(`Nothing left to ${action} in that step: its words have changed since`);
  await follow(step);
  say(...(action === "undo" ? toldUndone(step) : ["Redone: ", ...told(step)]));
}

// After a reload, send the step that was still waiting, or say why that cannot be done.
export async function resume() {
  const { step, wasStale } = takeOver("interrupted") ?? {};
  if (wasStale || (step && step.edition !== server.edition)) {
    const lost = step ? ` Not saved: ${step.description}.` : "";
    return complain(`The text or its tags have changed, so the page was loaded again.${lost}`);
  }
  if (!step) return;
  const { conflict } = await take(step.action, step.body, step.description).catch((error) => ({
    conflict: error.message,
  }));
  unsaved = null;
  if (conflict) complain(`Not saved: ${step.description}. ${conflict}`);
  else say(`Saved ${step.description}`);
}

events.addEventListener("trouble", showTrouble);
events.addEventListener("progress", showTrouble);
events.addEventListener("stale", () => {
  isStale = true;
  location.reload();
});
addEventListener("beforeunload", (event) => {
  if (unsaved && !isStale) event.preventDefault();
});
addEventListener("pagehide", () => remember("interrupted", { step: unsaved, wasStale: isStale }));
