// What the file says of words and sentences besides their tags.
import { label } from "./actions.js";
import { bdi, chip, element } from "./dom.js";

// A word above its morphemes and their glosses. A line stays empty where only other words have it.
export function glossed({ form, morphemes, gloss }) {
  const line = (name, text) => (text === undefined ? [] : [element("bdi", { class: name, lang: "" }, text ?? "")]);
  return [...line("written", form), ...line("morphemes", morphemes), ...line("gloss", gloss)];
}

// Boxes follow their sentence's direction. A name or a quotation in another script keeps its own.
// An item leans 1 if it runs right to left, -1 if left to right, and 0 if it has no letters.
export function inReadingOrder(items, direction, leaningOf, nodeOf) {
  const [against, otherDirection] = direction === "rtl" ? [-1, "ltr"] : [1, "rtl"];
  const leanings = items.map(leaningOf);
  const goesAgainst = (i) =>
    leanings.slice(0, i + 1).findLast(Boolean) === against && leanings.slice(i).find(Boolean) === against;
  const nodes = [];
  for (const [i, item] of items.entries()) {
    if (goesAgainst(i) && !goesAgainst(i - 1)) nodes.push(element("div", { class: "run", dir: otherDirection }));
    if (goesAgainst(i)) nodes.at(-1).append(nodeOf(item));
    else nodes.push(nodeOf(item));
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
