// Ties a control to a key of the state.

import { byId, el, fill, inputById } from "./dom.js";

/** @import { Key, Store } from "./state.js" */

/**
 * A box, a menu or a group of radio buttons. A box takes effect at Enter, or as it is `typed` in.
 * @param {Store} store @param {string} id @param {Key} key @param {"typed"} [when]
 */
export function bind(store, id, key, when) {
  const control = inputById(id);
  const radios = [...control.querySelectorAll("input")];
  const numeric = typeof store.state[key] === "number";
  /** @param {Event} event */
  const commit = (event) => {
    const text = /** @type {HTMLInputElement} */ (event.target).value;
    const value = numeric ? Math.max(0, Number.parseInt(text.slice(0, 9), 10) || 0) : text;
    store.set({ [key]: numeric || when ? value : text.trim() });
  };
  control.addEventListener("change", commit);
  // In WebKit, Enter only closes a box's list of suggestions.
  if (control.list)
    control.addEventListener("keyup", (event) => event.key === "Enter" && commit(event));
  if (when) control.addEventListener("input", () => store.set({ [key]: control.value }, "typing"));
  store.watch([key], (state) => {
    const text = String(state[key] || "");
    for (const radio of radios) radio.checked = radio.value === text;
    if (!radios.length && control.value !== text) control.value = text;
  });
}

/**
 * Give a menu its choices, each a value and a text, and choose one.
 * @param {string} id @param {string[][]} choices @param {string} chosen
 */
export function offer(id, choices, chosen) {
  fill(byId(id), ...choices.map(([value, text = value]) => el("option", { value }, text)));
  inputById(id).value = chosen;
}
