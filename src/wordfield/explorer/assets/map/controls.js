// The search box, the order and the weighting.

import { Tokenizer } from "../data/tokenizer.js";
import { bind } from "../page/controls.js";
import { byId, el, fill, inputById } from "../page/dom.js";

/** @import { Page } from "../page/app.js" */

const SUGGESTIONS = 8;

/** @param {Page} page */
export function mountControls(page) {
  mountSearch(page);
  mountOrder(page);
  bind(page.store, "weighting", "weighting");
}

/** @param {Page} page */
function mountSearch({ store, summary }) {
  const box = inputById("search");
  const caseless = new Tokenizer({ ...summary.spelling, keep_case: false, exact: false });
  bind(store, "search", "word");
  box.addEventListener("input", () => {
    const start = caseless.normalize(box.value.trim());
    if (!start) store.set({ word: "" });
    const found = summary.words.filter((word) => start && word.toLowerCase().startsWith(start));
    fill(
      byId("suggestions"),
      ...found.slice(0, SUGGESTIONS).map((value) => el("option", { value })),
    );
  });
}

/** @param {Page} page */
function mountOrder({ store, summary }) {
  for (const [id, step] of Object.entries({ "order-down": -1, "order-up": 1 })) {
    const possible = () => summary.orders.includes(store.state.order + step);
    byId(id).addEventListener("click", () => {
      if (possible()) store.set({ order: store.state.order + step });
    });
    // Not `disabled`: a disabled button would drop the keyboard's focus.
    store.watch(["order"], () => byId(id).setAttribute("aria-disabled", String(!possible())));
  }
  store.watch(["order"], ({ order }) => fill(byId("order"), String(order)));
}
