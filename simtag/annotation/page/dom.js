// Corpus text only ever goes into text nodes, so it is never read as markup.
export const $ = (id) => document.getElementById(id);

export function element(name, attributes = {}, ...children) {
  const node = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) node.setAttribute(attribute, value);
  node.append(...children);
  return node;
}

// A word inside an English message, with a direction of its own.
export const bdi = (text) => element("bdi", {}, text);
export const chip = (text, kind = "") => element("bdi", { class: `tag ${kind}` }, text);
export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

// Not `disabled`, which would take the keyboard's focus away.
export const enable = (button, enabled) => button.setAttribute("aria-disabled", !enabled);

// A screen reader would repeat a message that was only set again.
export function write(node, ...parts) {
  if (node.textContent !== element("p", {}, ...parts).textContent) node.replaceChildren(...parts);
}

export function say(...parts) {
  $("status").replaceChildren(...parts);
  $("status").classList.remove("problem");
}

export function complain(...parts) {
  say(...parts);
  $("status").classList.add("problem");
}

export function select(list, option) {
  list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
  list.setAttribute("aria-activedescendant", option?.id ?? "");
  option?.setAttribute("aria-selected", true);
  option?.scrollIntoView({ block: "nearest" });
}
