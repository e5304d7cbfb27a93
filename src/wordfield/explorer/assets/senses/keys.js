// Moving from sense to sense with one key, past each one's passages and controls.

import { byId } from "../page/dom.js";

/** @import { Store } from "../page/state.js" */

/** @type {Record<string, number>} */
const STEPS = { n: 1, p: -1, ArrowDown: 1, ArrowUp: -1 };

/** n and p work anywhere, and the arrows within the panel. @param {Store} store */
export function mountSenseKeys(store) {
  addEventListener("keydown", (event) => {
    const [target, step] = [/** @type {HTMLElement} */ (event.target), STEPS[event.key]];
    const typing = target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    const within = target.closest(".sense");
    if (!step || typing || modified || event.defaultPrevented || (event.key[1] && !within)) return;
    const heads = [...byId("senses").querySelectorAll(".sense > button")].filter((head) =>
      head.checkVisibility(),
    );
    const now = heads.findIndex((head) =>
      within ? head.parentElement === within : head.ariaExpanded === "true",
    );
    const next = heads.at(now < 0 ? Math.min(0, step) : (now + step) % heads.length);
    if (!(next instanceof HTMLElement)) return;
    event.preventDefault();
    store.set({ sense: next.dataset.key }, "typing");
    next.focus();
  });
}
