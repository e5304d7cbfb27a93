// Keeps in touch with the source: its training, the user's edits, and whether it still runs.

import { byId, reason } from "./dom.js";
import { notify } from "./notices.js";

/** @import { Source, Status } from "../data/types.js" */

const [TRAINING_POLL_MS, POLL_MS] = [400, 1000];

/**
 * Ask for the status for as long as the page is open, and show the training's progress.
 * @param {Source} source @param {(status: Status) => void} tell
 */
export async function followStatus(source, tell) {
  for (let lost = false; ; ) {
    let wait = POLL_MS;
    try {
      const status = await source.ask("status", {});
      // Whatever failed meanwhile is asked again, since the address holds the whole state.
      if (lost) return location.reload();
      if (!status.ready && !status.failure) wait = TRAINING_POLL_MS;
      const progress = `Training the fields: ${status.stage.toLowerCase()}`;
      showTraining(status.ready ? "" : status.failure || progress, !status.failure && status.share);
      tell(status);
      if (!source.live) return;
    } catch (error) {
      if (!lost) notify("stopped", reason(error));
      if (!byId("waiting").hidden) showTraining("Stopped before the fields were trained.", false);
      lost = true;
    }
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/** @param {string} message @param {number | false} share */
function showTraining(message, share) {
  for (const meter of document.querySelectorAll(".training")) {
    const [text, progress] = /** @type {[Element, HTMLProgressElement]} */ ([...meter.children]);
    if (text.textContent !== message) text.textContent = message;
    Object.assign(progress, { value: share || 0, hidden: share === false });
    meter.toggleAttribute("hidden", !message);
  }
}
