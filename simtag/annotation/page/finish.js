// Downloading the tagged text and the model.
import { ask } from "./connection.js";
import { $, bdi, complain, element, enable, say } from "./dom.js";

const ENDINGS = { tagged_text: ".tagged.conllu", model: ".model" };

async function download(what, name) {
  enable($(what), false);
  say("Training on all your labels…");
  try {
    const href = URL.createObjectURL(await ask(what, {}, { slow: true }));
    element("a", { href, download: name }).click();
    say("Your browser has saved ", bdi(name), " among its downloads");
  } catch (error) {
    complain(`Nothing to download: ${error.message}.`);
  }
  enable($(what), true);
}

export const view = {
  name: "finish",
  start({ file }) {
    const stem = file.replace(/\.conllu(\.\w+)?$/i, "");
    for (const [what, ending] of Object.entries(ENDINGS)) {
      $(what).addEventListener("click", () => download(what, stem + ending));
    }
  },
  open() {},
  target: () => null,
};
