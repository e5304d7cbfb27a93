// The words whose senses changed most, over the whole vocabulary.

import { byId, el, fill, reveal } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { link, note, wordButton } from "../page/parts.js";

/** @import { Trends } from "../data/types.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

const LISTED = 60;

/**
 * Testing every word takes a while, so with a word on screen it waits to be asked for.
 * @param {Page} page @param {(found: Trends) => void} tell @returns {View}
 */
export function mountDiscovery({ source, store }, tell) {
  const panel = byId("changes");
  /** @type {Trends | null} */
  let shown = null;
  /** @param {string} field */
  const choose = (field) => {
    store.set({ field });
    reveal(byId("trend-figure"));
  };
  const load = latest(panel, {
    ask(/** @type {State | null} */ state) {
      if (state) fill(panel, note("Testing every word…"));
      return state
        ? source.ask("trends", { over: state.over, step: state.step })
        : Promise.resolve(null);
    },
    show(found) {
      shown = found;
      if (!found)
        return fill(
          panel,
          el(
            "p",
            { class: "note" },
            link("Test every word", () => load(store.state)),
          ),
        );
      tell(found);
      const items = found.rows
        .slice(0, LISTED)
        .map(({ word, size, significant, at, kind }) =>
          el(
            "li",
            {},
            el(
              "span",
              {},
              wordButton(word, choose),
              " ",
              el("small", {}, [kind, at].filter(Boolean).join(", ")),
            ),
            el("span", { class: significant ? "number sure" : "number" }, size.toFixed(2)),
          ),
        );
      fill(
        panel,
        note(`${found.summary}. A dot marks more than chance.`),
        el("ol", { class: "scored ranking" }, ...items),
      );
    },
    fail: (message) => fill(panel, note(message)),
  });
  /** @param {State} state */
  const update = (state) => {
    shown = null;
    load(state.field.trim() && source.live ? null : state);
  };
  store.watch(["over", "step", "edits"], update, "trend");
  store.watch(["field"], (state) => shown || state.field.trim() || update(state), "trend");
  return () => {
    if (!shown) return null;
    const { by, bin, rows } = shown;
    const settings = { words: "all", over: by, in_steps_of: `${bin ?? ""}` };
    return { settings, switched: false, plots: [], notes: [], rows: () => rows };
  };
}
