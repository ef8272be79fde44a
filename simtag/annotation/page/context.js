// A word among its neighbours, and its other uses.
import { bdi, chip, counted, element } from "./dom.js";
import { open, turnTo } from "./navigation.js";

// The text before the word's token, the token, and the text after it, with a sign where it is cut.
export function sides({ tokens, at, cut }, first = 0, end = tokens.length) {
  const token = tokens[at].trimEnd();
  const before = (cut[0] || first > 0 ? "… " : "") + tokens.slice(first, at).join("");
  const after = tokens[at].slice(token.length) + tokens.slice(at + 1, end).join("");
  return [before, token, after.trimEnd() + (cut[1] || end < tokens.length ? " …" : "")];
}

// One run of text, so that the browser orders words of either direction as it does in print.
export function line(word) {
  const [before, token, after] = sides(word);
  return element("span", { class: "line", dir: word.direction, lang: "" }, before, element("mark", {}, token), after);
}

export const openSentence = (position) => turnTo("sentence", { position });

function example(word) {
  const button = element("button", { title: `Open sentence ${word.sentence}` }, line(word));
  if (word.tag !== "_") button.prepend(chip(word.tag, "own"));
  button.addEventListener("click", () => open("sentence", { position: word.position }));
  return button;
}

export function showElsewhere(box, word) {
  if (!word) return box.replaceChildren();
  const { form, uses, labels, examples } = word;
  const given = labels.flatMap(([tag, count], i) => [i ? ", " : " as ", bdi(tag), ` ×${count}`]);
  const open = uses - labels.reduce((sum, [, count]) => sum + count, 0);
  const column = (heading, words) => element("div", {}, element("h2", {}, ...heading), ...words.map(example));
  box.replaceChildren(
    column(
      [bdi(form), labels.length ? " is labelled elsewhere" : " has no label elsewhere", ...given],
      examples.filter(({ tag }) => tag !== "_"),
    ),
    column(
      [open ? `${counted(open, "other use")} without a label` : "No other use without a label"],
      examples.filter(({ tag }) => tag === "_"),
    ),
  );
}
