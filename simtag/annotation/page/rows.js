// A list of words in their sentences, of which one can be chosen and given a tag.
import { line, openSentence } from "./context.js";
import { element, select } from "./dom.js";
import { enqueue } from "./queue.js";

export class Rows {
  words = [];
  current = null;
  index = -1; // Of the chosen row, or of the place that it has left.
  isJustChosen = false; // By the person, who has done nothing to it yet.

  // `tags` gives the nodes that show a word's tag.
  constructor(list, tags) {
    Object.assign(this, { list, tags });
    const move = (by) => () => this.move(by);
    this.keys = { ArrowDown: move(1), ArrowUp: move(-1), PageDown: move(10), PageUp: move(-10) };
  }

  #id = (word) => `${this.list.id}-${word.position}`;

  #row(word) {
    const place = element("small", { class: "place", title: "Open this sentence" }, `sentence ${word.sentence}`);
    const row = element(
      "div",
      { role: "option", id: this.#id(word), "aria-selected": false },
      element("span", { class: "form" }, element("bdi", { lang: "" }, word.form)),
      element("span", { class: "given" }, ...this.tags(word)),
      line(word),
      place,
    );
    row.addEventListener("click", ({ target }) => {
      enqueue(() => (target === place ? this.open(word) : this.pick(word.position)));
    });
    return row;
  }

  show(words, ifNone = "") {
    this.words = words;
    const rows = words.map((word) => this.#row(word));
    this.list.replaceChildren(...(rows.length ? rows : [element("p", { class: "empty" }, ifNone)]));
    this.choose(this.current?.position);
  }

  // These words, with those that have a row now in the order of their rows.
  inPresentOrder(words) {
    const places = new Map(this.words.map(({ position }, i) => [position, i]));
    const known = words.filter(({ position }) => places.has(position));
    known.sort((a, b) => places.get(a.position) - places.get(b.position));
    return words.map((word) => (places.has(word.position) ? known.shift() : word));
  }

  choose(position) {
    this.current = this.words.find((word) => word.position === position) ?? null;
    if (this.current) this.index = this.words.indexOf(this.current);
    else this.isJustChosen = false;
    select(this.list, this.current && document.getElementById(this.#id(this.current)));
  }

  pick(position) {
    this.isJustChosen = true;
    this.choose(position);
  }

  chooseNone() {
    this.choose(null);
    this.index = -1;
  }

  move(by) {
    const from = !this.current && by > 0 ? Math.max(this.index - 1, -1) : this.index;
    this.pick(this.words[Math.max(0, Math.min(from + by, this.words.length - 1))]?.position);
  }

  open(word = this.current) {
    if (!word) return;
    this.choose(word.position);
    return openSentence(word.position);
  }
}
