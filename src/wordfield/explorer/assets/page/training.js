import { byId, reason } from "./dom.js";

/** @import { Source } from "../data/types.js" */

const POLL_MS = 400;

/**
 * Show the training's progress until it ends. Resolves to whether there are fields to show.
 * @param {Source} source
 */
export async function followTraining(source) {
  const meters = [...document.querySelectorAll(".training")];
  for (;;) {
    const status = await source
      .ask("training", {})
      .catch((error) => ({ ready: false, failure: reason(error), stage: "", share: 0 }));
    byId("training").hidden = status.ready || Boolean(status.failure);
    if (status.ready) return true;
    for (const meter of meters) {
      const [text, progress] = /** @type {[Element, HTMLProgressElement]} */ ([...meter.children]);
      text.textContent = status.failure || `Training the fields: ${status.stage.toLowerCase()}`;
      progress.value = status.share;
      progress.hidden = Boolean(status.failure);
    }
    if (status.failure) return false;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
