// The buttons of the tags, and the letters typed towards one.
import { label } from "./actions.js";
import { $, bdi, counted, element, enable, write } from "./dom.js";
import { view } from "./navigation.js";

const ROOMY_TAGS = 30; // With more, the meanings are shown only under the mouse.
const buttons = new Map();

function showHowManyMore() {
  const { top, bottom } = $("tags").getBoundingClientRect();
  const boxes = [...buttons.values()].map((button) => button.getBoundingClientRect());
  const below = boxes.filter((box) => box.bottom > bottom + 1).length;
  const above = boxes.filter((box) => box.top < top - 1).length;
  $("more-tags").hidden = !below && !above;
  $("more-tags").textContent = below ? `↓ ${counted(below, "more tag")}` : `↑ ${counted(above, "more tag")}`;
}

function scrollOn() {
  const { scrollTop, clientHeight, scrollHeight } = $("tags");
  const isAtEnd = scrollTop + clientHeight >= scrollHeight - 1;
  $("tags").scrollTop = isAtEnd ? 0 : scrollTop + 0.7 * clientHeight;
}

export function makeTagButtons(tags) {
  for (const { tag, keys, meaning } of tags) {
    const button = element(
      "button",
      { title: meaning },
      ...keys.flatMap((key) => [element("kbd", {}, bdi(key.replace(" ", "␣"))), " "]),
      element("b", {}, bdi(tag)),
      element("small", { dir: "auto" }, meaning),
    );
    button.addEventListener("click", () => label(tag));
    buttons.set(tag, button);
  }
  $("tags").append(...buttons.values());
  $("tags").classList.toggle("compact", tags.length > ROOMY_TAGS || !tags.some(({ meaning }) => meaning));
  $("tags").addEventListener("scroll", showHowManyMore);
  $("more-tags").addEventListener("click", scrollOn);
  new ResizeObserver(showHowManyMore).observe($("tags"));
}

function typedSoFar(typing) {
  if (typing.surplus) return ["Letters left over: ", bdi(typing.surplus)];
  if (!typing.typed || typing.slipped) return [];
  const named = typing.named();
  return [bdi(typing.typed), "…", ...(named ? [" Space for ", bdi(named.tag)] : [])];
}

export function showTags(typing) {
  const target = view.target();
  const possible = typing.candidates().map(({ tag }) => tag);
  for (const [tag, button] of buttons) {
    button.classList.toggle("guess", tag === (target?.tag === "_" ? target.guess : target?.tag));
    button.classList.toggle("choice", Boolean(target?.choices?.includes(tag)));
    button.classList.toggle("excluded", !possible.includes(tag));
    enable(button, Boolean(target));
  }
  write($("typed"), ...typedSoFar(typing));
}
