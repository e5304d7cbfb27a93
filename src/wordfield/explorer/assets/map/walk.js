// The walk: text that the model writes, with what it copied from a book marked.

import { byId, el, fill } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { citation, closableHeading, note } from "../page/parts.js";

/** @import { Walk } from "../data/types.js" */
/** @import { Page } from "../page/app.js" */
/** @import { State } from "../page/state.js" */
/** @import { Step } from "./figure.js" */

/** @param {Page} page @param {(steps: Step[], walk: Walk | null) => void} trace */
export function mountWalk({ source, store, summary, shelf }, trace) {
  const panel = byId("walk");
  const ids = new Map(summary.words.map((word, id) => [word, id]));
  const heading = () =>
    closableHeading(el("h2", {}, `A walk of order ${store.state.order}`), () =>
      store.set({ walk: 0 }),
    );
  const load = latest(panel, {
    ask: async (/** @type {State} */ state) =>
      state.walk
        ? source.ask("walk", { books: shelf.enabled(state), order: state.order, seed: state.walk })
        : null,
    subject: (state) => state.walk,
    show(walk) {
      fill(panel, ...(walk ? [heading(), walkText(walk), sources(walk)] : []));
      const steps = walk?.words.map((word, i) => ({
        id: ids.get(word) ?? -1,
        copied: walk.copied.some(({ start, stop }) => start < i && i < stop),
      }));
      trace(steps ?? [], walk);
    },
    fail(message) {
      fill(panel, heading(), note(message));
      trace([], null);
    },
  });
  store.watch(["walk", "off", "only", "order"], load, "map");
  byId("walk-button").addEventListener("click", () => store.set({ walk: store.state.walk + 1 }));
}

/** @param {Walk} walk */
function walkText({ words, copied }) {
  const text = el("p", { class: "walk-text", dir: "auto" });
  let written = 0;
  for (const [i, { start, stop }] of copied.entries()) {
    const first = Math.max(start, written);
    const stretch = el("mark", {}, words.slice(first, stop).join(" "));
    text.append(
      words.slice(written, first).join(" "),
      " ",
      stretch,
      el("sup", {}, `${i + 1}`),
      " ",
    );
    written = stop;
  }
  text.append(words.slice(written).join(" "));
  return text;
}

/** @param {Walk} walk */
function sources({ words, copied }) {
  if (!copied.length) return note("No long stretch of it stands in any book.");
  const items = copied.map(({ start, ...place }, i) => {
    const early = start < copied[i - 1]?.stop && `, from “${words[start]} ${words[start + 1]}”`;
    return el("li", {}, citation(place), early);
  });
  return el(
    "div",
    {},
    note("Marked stretches, solid on the map, are copied word for word from:"),
    el("ol", { class: "sources" }, ...items),
  );
}
