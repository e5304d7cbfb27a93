// Teaching and auditing: one passage at a time, and one key press for each.

import { bind } from "../page/controls.js";
import { byId, counted, el, fill, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { badge, byLetter, citation, letter, needsServer, quotation } from "../page/parts.js";
import { auditRows, showAudit } from "./audit.js";
import { mountExamples } from "./examples.js";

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
  let skip = 0;
  const next = () => {
    skip++;
    load(store.state);
  };
  const showExamples = mountExamples(page, next);
  /** @param {Lesson | Audit | null} found @param {string} message */
  const show = (found, message) => {
    shown = found;
    const audit = found && "rows" in found ? found : null;
    const lesson = found && "tagged" in found ? found : null;
    fill(byId("lesson-lead"), message || (audit ? auditLead(audit) : lesson && lessonLead(lesson)));
    fill(
      byId("lesson-passage"),
      ...(found?.passage ? [quotation(found.passage), citation(found.passage)] : []),
    );
    fill(byId("answers"), ...(found ? answers(page, found, next) : []));
    showExamples(lesson);
    showAudit(page, audit);
    page.senses.about("teach", found?.word ?? "");
  };
  const load = latest(byId("lesson"), {
    async ask(/** @type {State} */ { field, task, seed, judged }) {
      const text = field.trim();
      if (!text) return null;
      return task === "audit"
        ? source.ask("audit", { text, seed, judged })
        : source.ask("lesson", { text, skip });
    },
    show: (found) => show(found, found ? "" : "Type the word whose senses you want to correct."),
    fail: (message) => show(null, message),
  });
  store.watch(["field"], () => {
    skip = 0;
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

/** @param {Lesson} lesson */
function lessonLead({ passage, senses, tagged, unsure }) {
  if (senses.length < 2) return "It has one sense so far. Name the senses you care about, below.";
  const state = `You have tagged ${counted(tagged, "passage")}, and ${percent(unsure)} of the tags are unsure.`;
  return passage ? `Which sense is this? It is among the least sure. ${state}` : state;
}

/** @param {Audit} audit */
const auditLead = ({ passage, verdicts, size }) =>
  passage
    ? `Which sense is this? Passage ${verdicts.length} of ${size}, drawn at random; its tag is hidden.`
    : `All ${counted(size, "passage")} are judged.`;

/** @param {Page} page @param {Lesson | Audit} found @param {() => void} next */
function answers({ senses: { editor }, store }, found, next) {
  const position = found.passage?.position;
  /** @param {(key: string) => void} choose */
  const choices = (choose) =>
    position === undefined
      ? []
      : byLetter(found.senses).map(({ key, label }) =>
          answer(letter(key), badge(key), label, () => choose(key)),
        );
  if ("verdicts" in found) {
    const { verdicts } = found;
    const judge = (/** @type {string[]} */ all) =>
      store.set({ judged: all.join(".") }, "correction");
    const others = [
      found.passage && answer("-", "-", "None of these", () => judge([...verdicts, "-"])),
      verdicts.length > 1 && answer("Backspace", "⌫", "Undo", () => judge(verdicts.slice(0, -1))),
    ];
    return [...choices((key) => judge([...verdicts, letter(key)])), el("div", {}, ...others)];
  }
  const others = [
    found.passage &&
      answer("-", "-", "Set aside", () => editor.send(found, { action: "aside", position })),
    found.passage && answer(".", ".", "Skip", next),
    found.undoable &&
      answer("Backspace", "⌫", "Undo", () => editor.send(found, { action: "undo" })),
  ];
  const senses = choices((sense) => editor.send(found, { action: "correct", position, sense }));
  return [...(senses.length > 1 ? senses : []), el("div", {}, ...others)];
}

/** @param {string} key @param {Node | string} face @param {string} text @param {() => void} act */
function answer(key, face, text, act) {
  // A press that comes before the next passage would be taken for a verdict on it.
  const onclick = () => byId("lesson").ariaBusy === "true" || act();
  return el(
    "button",
    { class: "plain", "aria-keyshortcuts": key, "data-key": key, onclick },
    typeof face === "string" ? el("kbd", {}, face) : face,
    el("bdi", {}, text),
  );
}
