// Downloading the tagged text and the model.
import { ask } from "./connection.js";
import { $, bdi, complain, element, enable, say, write } from "./dom.js";

const DOWNLOADS = ["tagged_source", "tagged_text", "model"];
const FORMAT_NAMES = { elan: "ELAN", toolbox: "Toolbox", flextext: "FLEx", tei: "TEI" };

async function download(what) {
  enable($(what), false);
  say("Training on all your labels…");
  try {
    const { content, name, remark } = await ask(what, {}, { slow: true });
    element("a", { href: URL.createObjectURL(content), download: name }).click();
    say("Your browser has saved ", bdi(name), " among its downloads");
    if (what === "tagged_source") write($("remark"), remark);
  } catch (error) {
    complain(`Nothing to download: ${error.message}.`);
  }
  enable($(what), true);
}

export const view = {
  name: "finish",
  start({ path, source, format }) {
    $("kept-in").textContent = path;
    $("source-stays").hidden = !source;
    $("own-format").hidden = !format;
    for (const node of document.querySelectorAll(".source-name")) node.textContent = source;
    for (const node of document.querySelectorAll(".format-name")) node.textContent = FORMAT_NAMES[format] ?? format;
    for (const what of DOWNLOADS) $(what).addEventListener("click", () => download(what));
  },
  open() {},
  target: () => null,
};
