// The words that respond at the place that was clicked.

import { byId, decimal, el, fill } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { closableHeading, note, scoredList } from "../page/parts.js";
import { row } from "./rows.js";

/** @import { Point } from "../draw/pen.js" */
/** @import { Page } from "../page/app.js" */
/** @import { Row } from "../page/download.js" */

/**
 * Returns the function that gives the listed words as rows.
 * @param {Page} page @param {(place: Point | null) => void} mark
 */
export function mountProbe({ source, store }, mark) {
  const panel = byId("responding");
  /** @type {Row[]} */
  let rows = [];
  const heading = () =>
    closableHeading(el("h2", {}, "Words that respond here"), () => store.set({ at: "" }));
  const load = latest(panel, {
    ask: async (/** @type {Point | null} */ place) =>
      place && source.ask("responding", { x: place[0], y: place[1] }),
    subject: (place) => place?.join(),
    show(words, place) {
      rows = words?.map(([word, value]) => row("", "responding word", word, value, place)) ?? [];
      const list = words && scoredList(words, decimal, (field) => store.set({ field }));
      fill(panel, list && heading(), list);
    },
    fail: (message) => fill(panel, heading(), note(message)),
  });
  store.watch(
    ["at"],
    ({ at }) => {
      const [x, y] = at.split("_").map(Number);
      const place = Number.isFinite(x + y) ? /** @type {Point} */ ([x, y]) : null;
      mark(place);
      load(place);
    },
    "field",
  );
  return () => rows;
}
