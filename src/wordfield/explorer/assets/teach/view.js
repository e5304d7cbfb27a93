// Teaching and auditing: one passage at a time, and one key press for each.

import { bind } from "../page/controls.js";
import { byId, fill } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { needsServer } from "../page/parts.js";
import { mountAudit } from "./audit.js";
import { mountLesson } from "./lesson.js";

/** @import { Audit, Lesson } from "../data/types.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

/** @param {Page} page @returns {View} */
export function mountTeach(page) {
  const { source, store } = page;
  if (!source.live) throw new Error(needsServer("be taught or audited"));
  bind(store, "teach-input", "field");
  bind(store, "task", "task");
  /** @type {Lesson | Audit | null} */
  let shown = null;
  const [lesson, audit] = [mountLesson(page, () => load(store.state)), mountAudit(page)];
  /** @param {Lesson | Audit | null} found @param {State} state @param {string} message */
  const show = (found, state, message) => {
    shown = found;
    if (!found) {
      fill(byId("lesson-lead"), message);
      for (const id of ["lesson-passage", "answers"]) fill(byId(id));
    }
    lesson.show(found && "tagged" in found ? found : null);
    audit.show(found && "rows" in found ? found : null, state);
    page.senses.about("teach", found?.word ?? "");
  };
  const load = latest(byId("lesson"), {
    async ask(/** @type {State} */ state) {
      const text = state.field.trim();
      if (!text) return null;
      return state.task === "audit" ? audit.ask(state) : lesson.ask(text);
    },
    show: (found, state) => show(found, state, "Type the word whose senses you want to correct."),
    fail: (message, state) => show(null, state, message),
  });
  store.watch(
    [
      "field",
      "task",
      "strata",
      "over",
      "step",
      "draws",
      "auditor",
      "audit",
      "off",
      "only",
      "edits",
    ],
    load,
    "teach",
  );
  return () => {
    if (!shown) return null;
    const judged = "rows" in shown && shown;
    return {
      settings: { word: shown.word, ...(judged && { audit: judged.name }) },
      switched: !judged,
      plots: [],
      notes: [],
      rows: () =>
        judged
          ? judged.rows.map((row) => ({ ...row, method: judged.sentence }))
          : page.senses.forDownload().rows,
    };
  };
}
