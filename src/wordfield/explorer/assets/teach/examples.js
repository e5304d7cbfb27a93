// The form that replaces a word's senses with the user's own, from a few examples of each.

import { byId, counted, el, fill } from "../page/dom.js";
import { link } from "../page/parts.js";

/** @import { Lesson } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */

/**
 * Returns the function that tells the form which lesson is on screen.
 * @param {Page} page @param {() => void} next shows another passage
 */
export function mountExamples({ senses }, next) {
  const form = /** @type {HTMLDetailsElement} */ (byId("examples"));
  /** @type {Lesson | null} */
  let lesson = null;
  /** Each row's way to give its name and examples. @type {(() => [string, (string | number)[]])[]} */
  let rows = [];
  const addRow = () => {
    const number = rows.length + 1;
    const name = el("input", {
      type: "text",
      placeholder: "Name",
      "aria-label": `Name of sense ${number}`,
      dir: "auto",
    });
    const placeholder = `Examples with “${lesson?.word}”, one a line`;
    const texts = el("textarea", {
      rows: "2",
      placeholder,
      "aria-label": `Examples of sense ${number}`,
      dir: "auto",
    });
    const [positions, taken] = [new Set(), el("span")];
    const take = () => {
      if (!lesson?.passage) return;
      fill(taken, ` · ${counted(positions.add(lesson.passage.position).size, "passage")} added`);
      next();
    };
    const adding = el("p", { class: "note" }, link("Add the passage above", take), taken);
    byId("example-rows").append(el("div", {}, name, texts, adding));
    rows.push(() => [
      name.value.trim(),
      [...positions, ...texts.value.split("\n").filter((line) => line.trim())],
    ]);
    return name;
  };
  const clear = () => {
    rows = [];
    fill(byId("example-rows"));
    addRow();
    addRow();
  };
  byId("add-sense").addEventListener("click", () => addRow().focus());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const examples = rows.map((read) => read()).filter(([name, given]) => name || given.length);
    if (!lesson || !(await senses.editor.send(lesson, { action: "teach", examples }))) return;
    clear();
    form.open = false;
  });
  return (/** @type {Lesson | null} */ shown) => {
    form.hidden = !shown;
    if (!shown) return;
    const another = shown.word !== lesson?.word;
    lesson = shown;
    if (another) clear();
    if (another) form.open = shown.senses.length < 2;
  };
}
