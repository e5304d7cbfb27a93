// The form in which the user names senses and gives examples of each. All of it is a draft.

import { byId, counted, el, fill, inputById } from "../page/dom.js";
import { link } from "../page/parts.js";

/** @import { Lesson } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

const BOX = /^(?:name|examples|passages) (\d+)/;

/**
 * Returns the function that tells the form which lesson is on screen.
 * @param {Page} page @param {() => number | undefined} take the position of the passage on screen
 */
export function mountExamples({ senses: { editor }, summary }, take) {
  const { drafts } = editor;
  const [form, rows] = [/** @type {HTMLDetailsElement} */ (byId("examples")), byId("example-rows")];
  /** @type {Lesson | null} */
  let lesson = null;
  /** Positions mean nothing in other texts. @param {number} row */
  const passagesBox = (row) => `passages ${row} ${summary.fingerprint}`;
  /** @param {string} word @param {number} row @returns {number[]} */
  const positions = (word, row) => JSON.parse(drafts.get(word, passagesBox(row)) || "[]");

  /** @param {string} word */
  const addRow = (word) => {
    const row = rows.children.length + 1;
    const name = el("input", {
      type: "text",
      placeholder: "Name",
      "aria-label": `Name of sense ${row}`,
      dir: "auto",
    });
    const texts = el("textarea", {
      rows: "2",
      placeholder: `Examples with “${word}”, one a line`,
      "aria-label": `Examples of sense ${row}`,
      dir: "auto",
    });
    const taken = el("span");
    /** @param {number[]} all */
    const hold = (all) => {
      drafts.set(word, passagesBox(row), all.length ? JSON.stringify(all) : "");
      const added = [
        ` · ${counted(all.length, "passage")} added · `,
        link("Clear", () => hold([])),
      ];
      fill(taken, ...(all.length ? added : []));
    };
    hold(positions(word, row));
    const add = () => hold([...positions(word, row), take() ?? []].flat());
    rows.append(
      el(
        "div",
        {},
        drafts.bind(word, `name ${row}`, name),
        drafts.bind(word, `examples ${row}`, texts),
        el("p", { class: "note" }, link("Add the passage above", add), taken),
      ),
    );
    return name;
  };
  /** Show a word's draft, and say whether it has one. @param {string} word */
  const restore = (word) => {
    const used = drafts.boxes(word).flatMap((box) => Number(box.match(BOX)?.[1]) || []);
    fill(rows);
    while (rows.children.length < Math.max(2, ...used)) addRow(word);
    return used.length > 0;
  };

  byId("add-sense").addEventListener("click", () => lesson && addRow(lesson.word).focus());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!lesson) return;
    const { word } = lesson;
    const examples = [...rows.children].flatMap((_, i) => {
      const name = drafts.get(word, `name ${i + 1}`).trim();
      const lines = drafts.get(word, `examples ${i + 1}`).split("\n");
      const given = [...positions(word, i + 1), ...lines.filter((line) => line.trim())];
      return name || given.length ? [[name, given]] : [];
    });
    const sent = drafts.boxes(word).map((box) => [box, drafts.get(word, box)]);
    const add = inputById("keep-senses").checked;
    if (!(await editor.send(lesson, { action: "teach", examples, add }))) return;
    for (const [box, text] of sent)
      if (BOX.test(box) && drafts.get(word, box) === text) drafts.set(word, box, "");
    if (lesson?.word === word) form.open = restore(word);
  });
  return (/** @type {Lesson | null} */ shown) => {
    form.hidden = !shown;
    if (shown && shown.word !== lesson?.word)
      form.open = restore(shown.word) || shown.senses.length < 2;
    lesson = shown ?? lesson;
  };
}
