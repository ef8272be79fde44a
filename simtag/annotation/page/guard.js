// The one guard of all views: a key or a click changes only what the person has had time to see.
const DOUBLE_MS = 350; // Two presses this close together are one.
const KEY_TO_CLICK_MS = 1000;

let shownSince = new Map();
let last = { source: null, timeStamp: -Infinity, isDouble: false };

// `things` name what is on offer now, such as a word with its guess.
export function noteShown(things) {
  const now = performance.now();
  shownSince = new Map(things.map((thing) => [thing, shownSince.get(thing) ?? now]));
}

// Call this for every key and click.
export function notePress({ type, key, detail, timeStamp }) {
  const followsKey = ["Enter", " "].includes(last.source) && timeStamp - last.timeStamp < KEY_TO_CLICK_MS;
  if (type === "click" && detail === 0 && followsKey) return; // That key has pressed a button.
  const source = key ?? type;
  const isAgain = source === last.source && (type !== "click" || detail > 1);
  last = { source, timeStamp, isDouble: isAgain && timeStamp - last.timeStamp < DOUBLE_MS };
}

export const lastPress = () => last;

export const hasSeen = ({ timeStamp, isDouble }, things) =>
  things.every((thing) => !isDouble && shownSince.get(thing) <= timeStamp);
