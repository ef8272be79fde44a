// The one guard of all views: a key or a click changes only what the person has had time to see.
const DOUBLE_MS = 350; // Two presses this close together are one.

let shownSince = new Map();
let last = { source: null, timeStamp: -Infinity, isDouble: false };

// `things` name what is on offer now, such as a word with its guess.
export function noteShown(things) {
  const now = performance.now();
  shownSince = new Map(things.map((thing) => [thing, shownSince.get(thing) ?? now]));
}

// Call this for every key and click.
export function notePress({ type, key, detail, timeStamp }) {
  if (type === "click" && detail === 0) return; // A key has made it.
  const source = key ?? type;
  const isAgain = source === last.source && (type !== "click" || detail > 1);
  last = { source, timeStamp, isDouble: isAgain && timeStamp - last.timeStamp < DOUBLE_MS };
}

export const lastPress = () => last;

export const hasSeen = ({ timeStamp, isDouble }, things) =>
  things.every((thing) => !isDouble && shownSince.get(thing) <= timeStamp);
