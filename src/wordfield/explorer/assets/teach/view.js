// Teaching and auditing: one passage at a time, and one key press for each.

import { bind } from "../page/controls.js";
import { byId, counted, el, fill } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { badge, byLetter, citation, letter, needsServer, quotation } from "../page/parts.js";
import { auditRows, showAudit } from "./audit.js";
import { answer, mountLesson } from "./lesson.js";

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
  const lesson = mountLesson(page, () => load(store.state));
  /** @param {Lesson | Audit | null} found @param {string} message */
  const show = (found, message) => {
    shown = found;
    const audit = found && "rows" in found ? found : null;
    if (audit || !found) {
      fill(byId("lesson-lead"), audit ? auditLead(audit) : message);
      fill(
        byId("lesson-passage"),
        ...(audit?.passage ? [quotation(audit.passage), citation(audit.passage)] : []),
      );
      fill(byId("answers"), ...(audit ? answers(page, audit) : []));
    }
    lesson.show(found && "tagged" in found ? found : null);
    showAudit(page, audit);
    page.senses.about("teach", found?.word ?? "");
  };
  const load = latest(byId("lesson"), {
    async ask(/** @type {State} */ { field, task, seed, judged }) {
      const text = field.trim();
      if (!text) return null;
      return task === "audit" ? source.ask("audit", { text, seed, judged }) : lesson.ask(text);
    },
    show: (found) => show(found, found ? "" : "Type the word whose senses you want to correct."),
    fail: (message) => show(null, message),
  });
  store.watch(["field", "task", "seed", "judged", "edits"], load, "teach");
  return () => {
    if (!shown) return null;
    const audit = "rows" in shown && shown;
    return {
      settings: { word: shown.word, ...(audit && { audit: store.state.seed }) },
      switched: !audit,
      plots: [],
      notes: [],
      rows: () => (audit ? auditRows(audit) : page.senses.forDownload().rows),
    };
  };
}

/** @param {Audit} audit */
const auditLead = ({ passage, verdicts, size }) =>
  passage
    ? `Which sense is this? Passage ${verdicts.length} of ${size}, drawn at random; its tag is hidden.`
    : `All ${counted(size, "passage")} are judged.`;

/** @param {Page} page @param {Audit} found */
function answers({ store }, { verdicts, passage, senses }) {
  // A press that comes before the next passage would be taken for a verdict on it.
  const judge = (/** @type {string[]} */ all) =>
    byId("lesson").ariaBusy === "true" || store.set({ judged: all.join(".") }, "correction");
  const choices = byLetter(passage ? senses : []).map(({ key, label }) =>
    answer(letter(key), badge(key), label, () => judge([...verdicts, letter(key)])),
  );
  const others = [
    passage && answer("-", "-", "None of these", () => judge([...verdicts, "-"])),
    verdicts.length > 1 && answer("Backspace", "⌫", "Undo", () => judge(verdicts.slice(0, -1))),
  ];
  return [...choices, el("div", {}, ...others)];
}
