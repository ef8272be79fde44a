// Starts the page, and keeps its header and the open view up to date.
//
// A view has `open`, `target` (the word that a tag would go to), `label`, `follow` (after an undo),
// `refresh`, further `keys`, and a `main` and an `other` action. An action names what it `changes`,
// and counts only once that has been seen.
import { showActions } from "./actions.js";
import { ask, events, isNewTab, server, sleep } from "./connection.js";
import { $ } from "./dom.js";
import { view as finish } from "./finish.js";
import { listen } from "./input.js";
import { view as labels } from "./labels.js";
import { recall, remember } from "./memory.js";
import { open, openFromAddress, view, views } from "./navigation.js";
import { enqueue, isIdle, resume } from "./queue.js";
import { view as review } from "./review.js";
import { view as sentence } from "./sentence.js";
import { makeTagButtons } from "./tags.js";
import { view as word } from "./word.js";

const BEAT_MS = 1000;
const EAGER_BEAT_MS = 300; // While a view waits for the model.

const setup = await ask("setup", { is_new: isNewTab });
server.edition = setup.edition;

function showProgress() {
  const { labelled, estimate, notice } = server.progress;
  $("count").textContent = `${labelled.toLocaleString("en")} of ${setup.words.toLocaleString("en")} words labelled`;
  const [low, high] = estimate?.interval.map(Math.round) ?? [];
  $("estimate").textContent = estimate ? `Accuracy about ${Math.round(estimate.accuracy)}% (${low}–${high})` : "";
  $("estimate").title = estimate ? `From the last ${estimate.words} words drawn at random` : "";
  const noticed = [server.edition, notice].join();
  $("notice").hidden = !notice || noticed === recall("dismissed");
  if ($("notice-text").textContent !== notice) $("notice-text").textContent = notice;
}

function dismissNotice() {
  remember("dismissed", [server.edition, server.progress.notice].join());
  showProgress();
}

// The beat tells the server that this tab is open, and the tab what has happened behind its back.
async function beat() {
  let { revision } = server.progress;
  for (;;) {
    await sleep(view?.awaitsModel?.() ? EAGER_BEAT_MS : BEAT_MS);
    await ask("progress").catch(() => {});
    if (!isIdle()) continue;
    const hasGuesses = view.awaitsModel?.() && (view.advice() ?? null) !== server.progress.advice;
    if (hasGuesses || revision !== server.progress.revision) enqueue(() => view.refresh?.(), { own: false });
    ({ revision } = server.progress);
  }
}

$("file").textContent = setup.file;
document.title = `${setup.file} – simtag`;
views.push(word, sentence, labels, review, finish);
for (const each of views) each.start?.(setup);
for (const button of document.querySelectorAll("nav button")) {
  button.addEventListener("click", () => open(button.dataset.view));
}
$("dismiss").addEventListener("click", dismissNotice);
makeTagButtons(setup.tags);
listen(setup.tags);
events.addEventListener("progress", showProgress);
events.addEventListener("done", () => view && showActions());
showProgress();
await resume();
openFromAddress();
await beat();
