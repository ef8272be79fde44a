// Requests to the server. Each is sent until it is answered, so a restart loses nothing.
import { remember, takeOver } from "./memory.js";

const RETRY_MS = 500;
const SILENCE_MS = 4000; // Longer than any answer takes on a busy computer.
const GONE =
  "simtag annotate is not running here. Run the same command again, and this page goes on by itself. " +
  "If the command prints another address, open that one.";
const SILENT = "simtag annotate does not answer. If it is suspended, let it go on.";
const OTHER =
  "This address now serves another file, or has a new secret. " +
  "Open the address that simtag annotate prints for this tab’s file.";

export const events = new EventTarget(); // "progress", "trouble", "stale" and "done"
export const server = { edition: null, progress: {}, trouble: null };

// A reload keeps the tab's name, but a duplicated tab must get one of its own.
const earlierName = takeOver("tab");
const tab = earlierName ?? crypto.randomUUID();
export const isNewTab = !earlierName;
addEventListener("pagehide", () => {
  remember("tab", tab);
  post("leave", {}, { keepalive: true }).catch(() => {});
});

export class Refusal extends Error {}
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function post(action, body, options = {}) {
  return fetch(`api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...body, tab, edition: server.edition }),
    ...options,
  });
}

function report(trouble) {
  if (trouble === server.trouble) return;
  server.trouble = trouble;
  events.dispatchEvent(new Event("trouble"));
}

async function answered(action, body, slow) {
  for (;;) {
    const timer = slow ? null : setTimeout(() => report(SILENT), SILENCE_MS);
    try {
      const response = await post(action, body);
      const isJson = response.headers.get("Content-Type")?.includes("json");
      const reply = await (isJson ? response.json() : response.blob());
      const ours = response.status !== 403;
      report(ours ? null : OTHER);
      if (ours) return { response, reply };
    } catch {
      report(GONE);
    } finally {
      clearTimeout(timer);
    }
    await sleep(RETRY_MS);
  }
}

// The reply, or a download with its `content` and `name`. A `slow` request is one that trains a model.
export async function ask(action, body = {}, { slow = false } = {}) {
  const { response, reply } = await answered(action, body, slow);
  if (reply instanceof Blob) {
    if (response.ok) return { content: reply, ...JSON.parse(response.headers.get("X-Download")) };
    throw new Refusal(`simtag failed (${response.status}); its terminal says more`);
  }
  if (reply.stale) {
    events.dispatchEvent(new Event("stale"));
    await new Promise(() => {}); // The page is loading afresh.
  }
  if (!response.ok) throw new Refusal(reply.error);
  server.progress = reply.progress;
  events.dispatchEvent(new Event("progress"));
  return reply;
}
