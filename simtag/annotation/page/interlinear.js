// What the file says of words and sentences besides their tags.
import { label } from "./actions.js";
import { bdi, chip, element } from "./dom.js";

// A word above its morphemes and their glosses. A line stays empty where only other words have it.
export function glossed({ form, morphemes, gloss }) {
  const line = (name, text) => (text === undefined ? [] : [element("bdi", { class: name, lang: "" }, text ?? "")]);
  return [...line("written", form), ...line("morphemes", morphemes), ...line("gloss", gloss)];
}

// Boxes follow their sentence's direction. A name or a quotation in another script keeps its own.
export function inReadingOrder(items, direction, leaningOf, nodeOf) {
  const against = direction === "rtl" ? -1 : 1;
  const nodes = [];
  for (let first = 0, end; first < items.length; first = end) {
    end = first + 1;
    for (let i = first; i < items.length && leaningOf(items[i]) !== -against; i++) {
      if (leaningOf(items[i]) === against) end = i + 1;
      else if (i === first) break;
    }
    const run = items.slice(first, end).map(nodeOf);
    nodes.push(run.length > 1 ? element("div", { class: "run", dir: against > 0 ? "rtl" : "ltr" }, ...run) : run[0]);
  }
  return nodes;
}

export function showTranslations(box, translations = []) {
  box.replaceChildren(...translations.map((text) => element("p", { dir: "auto", lang: "" }, text)));
}

export function showChoices(box, word) {
  const buttons = (word?.choices ?? []).map((tag) => {
    const button = element("button", { class: "link" }, chip(tag, "doubtful"));
    button.addEventListener("click", () => label(tag));
    return button;
  });
  const heading = () => element("span", {}, "The file’s competing analyses of ", bdi(word.form), ":");
  box.replaceChildren(...(buttons.length ? [heading(), ...buttons] : []));
}
