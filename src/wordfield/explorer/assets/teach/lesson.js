// Teaching: the least sure passages, one at a time. Several are at hand, so an answer brings the
// next at once, and the one on screen stays until it is answered.

import { byId, counted, el, fill, percent } from "../page/dom.js";
import { badge, byLetter, citation, letter, quotation } from "../page/parts.js";
import { mountExamples } from "./examples.js";

/** @import { Edit, Lesson, Passage } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

const AT_HAND = 20;

/** @param {Page} page @param {() => void} reload */
export function mountLesson(page, reload) {
  const { editor } = page.senses;
  /** @type {Lesson | null} */
  let lesson = null;
  /** @type {Passage | undefined} */
  let passage;
  /** Those skipped or answered, in order. @type {{passage: Passage, answered: boolean}[]} */
  let passed = [];
  const unseen = () =>
    lesson?.passages.filter((one) => !passed.some((p) => p.passage.position === one.position)) ??
    [];

  /** @param {Edit} [edit] */
  const next = async (edit) => {
    if (!lesson || !passage) return;
    const [own, { position }] = [{ passage, answered: Boolean(edit) }, passage];
    passed.push(own);
    [passage] = unseen();
    draw(lesson);
    if (!edit && unseen().length < AT_HAND / 2) reload();
    if (edit && !(await editor.send(lesson, { ...edit, position })))
      passed = passed.filter((each) => each !== own);
  };
  /** @param {Lesson} found */
  const undo = async (found) => {
    if (!(await editor.send(found, { action: "undo" }))) return;
    const last = passed.findLast(({ answered }) => answered);
    if (!last || lesson?.word !== found.word) return;
    [passage, passed] = [last.passage, passed.filter((each) => each !== last)];
    draw(lesson);
  };
  /** @param {Lesson} found */
  const draw = (found) => {
    const senses = byLetter(passage && found.senses.length > 1 ? found.senses : []);
    const [back, forth] = [editor.step(found, "undo"), editor.step(found, "redo")];
    fill(byId("lesson-lead"), lead(found, Boolean(passage)));
    fill(byId("lesson-passage"), ...(passage ? [quotation(passage), citation(passage)] : []));
    fill(
      byId("answers"),
      ...senses.map(({ key, label }) =>
        answer(letter(key), badge(key), label, () => next({ action: "correct", sense: key })),
      ),
      el(
        "div",
        {},
        passage && answer("-", "-", "Set aside", () => next({ action: "aside" })),
        passage && answer(".", ".", "Skip", () => next()),
        back && answer("Backspace", "⌫", back, () => undo(found)),
        forth && answer("=", "=", forth, () => editor.send(found, { action: "redo" })),
      ),
    );
  };
  const showExamples = mountExamples(page, () => {
    const position = passage?.position;
    next();
    return position;
  });
  return {
    /** @param {string} text */
    ask(text) {
      const skipped = passed.filter(({ answered }) => !answered).length;
      return page.source.ask("lesson", { text, count: skipped + AT_HAND });
    },
    /** @param {Lesson | null} found */
    show(found) {
      const keys = (/** @type {Lesson | null} */ of) => `${of?.senses.map((s) => s.key).sort()}`;
      if (keys(found) !== keys(lesson)) [passage, passed] = [undefined, []];
      lesson = found;
      passage ??= unseen()[0];
      if (found) draw(found);
      showExamples(found);
    },
  };
}

/** @param {Lesson} lesson @param {boolean} asking */
function lead({ senses, tagged, unsure }, asking) {
  if (senses.length < 2) return "It has one sense so far. Name the senses you care about, below.";
  const state = `You have tagged ${counted(tagged, "passage")}, and ${percent(unsure)} of the tags are unsure.`;
  return asking ? `Which sense is this? It is among the least sure. ${state}` : state;
}

/**
 * A button that a key presses.
 * @param {string} key @param {Node | string} face @param {string} text @param {() => unknown} onclick
 */
export const answer = (key, face, text, onclick) =>
  el(
    "button",
    { class: "plain", "aria-keyshortcuts": key, "data-key": key, onclick },
    typeof face === "string" ? el("kbd", {}, face) : face,
    el("bdi", {}, text),
  );
