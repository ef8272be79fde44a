// A list of words in their sentences, of which one can be chosen and given a tag.
import { line } from "./context.js";
import { element, select } from "./dom.js";
import { enqueue } from "./queue.js";

export class Rows {
  words = [];
  current = null;
  chosenAt = 0;

  // `tags` gives the nodes that show a word's tag.
  constructor(list, tags) {
    Object.assign(this, { list, tags });
    const move = (by) => () => this.move(by);
    this.keys = { ArrowDown: move(1), ArrowUp: move(-1), PageDown: move(10), PageUp: move(-10) };
  }

  #id = (word) => `${this.list.id}-${word.position}`;

  #row(word) {
    const row = element(
      "div",
      { role: "option", id: this.#id(word), "aria-selected": false },
      element("span", { class: "form" }, element("bdi", { lang: "" }, word.form)),
      element("span", {}, ...this.tags(word)),
      line(word),
      element("small", { class: "place" }, `sentence ${word.sentence}`),
    );
    row.addEventListener("click", () => enqueue(() => this.choose(word.position)));
    return row;
  }

  show(words, ifNone = "") {
    this.words = words;
    const rows = words.map((word) => this.#row(word));
    this.list.replaceChildren(...(rows.length ? rows : [element("p", { class: "empty" }, ifNone)]));
    this.choose(this.current?.position);
  }

  // The rows keep their places.
  update(changes, more = {}) {
    for (const { position, new: tag } of changes) {
      const word = this.words.find((word) => word.position === position);
      if (word) document.getElementById(this.#id(word)).replaceWith(this.#row(Object.assign(word, { tag }, more)));
    }
    this.choose(this.current?.position);
  }

  choose(position) {
    if (position !== this.current?.position) this.chosenAt = performance.now();
    this.current = this.words.find((word) => word.position === position) ?? null;
    select(this.list, this.current && document.getElementById(this.#id(this.current)));
  }

  move(by) {
    const at = Math.max(0, Math.min(this.words.indexOf(this.current) + by, this.words.length - 1));
    this.choose(this.words[at]?.position);
  }
}
