// Which view is open, and the browser's Back and Forward between views and sentences.
import { events } from "./connection.js";
import { $ } from "./dom.js";
import { enqueue } from "./queue.js";

export const views = [];
export let view = null;
let recorded = null; // The browser's present entry.
let replaces = true; // Whether the next place takes that entry, or gets a new one.

const panel = () => $(`${view.name}-view`);
export const goHome = () => (panel().querySelector("[data-home]") ?? panel()).focus({ preventScroll: true });
export const replaceEntry = () => (replaces = true);

// For a job that is already running. Others use `open`.
export function turnTo(name, place) {
  view = views.find((each) => each.name === name) ?? views[0];
  document.body.dataset.view = view.name;
  for (const other of views) $(`${other.name}-view`).hidden = other !== view;
  for (const button of document.querySelectorAll("nav button")) {
    button.setAttribute("aria-current", button.dataset.view === view.name);
  }
  goHome();
  return view.open(place);
}

export const open = (name, place) => enqueue(() => turnTo(name, place));
export const openFromAddress = () => open(location.hash.slice(1));

function record() {
  if (!view) return;
  const entry = { name: view.name, place: view.place?.() };
  if (JSON.stringify(entry) !== JSON.stringify(recorded)) {
    const fillsIn = entry.name === recorded?.name && !recorded.place;
    history[replaces || fillsIn ? "replaceState" : "pushState"](entry, "", `#${view.name}`);
  }
  recorded = entry;
  replaces = false;
}

events.addEventListener("done", record);
addEventListener("popstate", ({ state }) => {
  const name = location.hash.slice(1);
  enqueue(() => {
    replaceEntry();
    return turnTo(name, state?.place);
  });
});
