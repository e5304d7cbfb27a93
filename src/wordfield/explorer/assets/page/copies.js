// Handing the study on: an offline copy of this page, or a bundle for a reviewer.

import { byId, el, fill, inputById, reason } from "./dom.js";
import { attend } from "./latest.js";

/** @import { Page } from "./app.js" */

/** @param {Page} page */
export function mountCopies({ source, trained }) {
  const [section, said] = [byId("copies"), byId("copies-note")];
  section.hidden = !source.live;
  for (const kind of ["page", "bundle"]) {
    byId(`save-${kind}`).addEventListener("click", async () => {
      if (section.ariaBusy === "true") return;
      section.ariaBusy = "true";
      fill(said, "It is being made…");
      await trained;
      const text = Number(!inputById("copies-private").checked);
      const more = Number(inputById("copies-more").checked);
      const question = { kind, text, more, at: Date.now() }; // so that no answer is remembered
      const { answer, warnings } = attend(section, () => source.ask("copy", question));
      try {
        const { ticket, name, notice } = await answer;
        el("a", { href: `api/file?ticket=${ticket}`, download: name }).click();
        fill(said, [`Saved as ${name}.`, notice, ...warnings].join(" "));
      } catch (error) {
        fill(said, reason(error));
      }
      section.ariaBusy = "false";
    });
  }
}
