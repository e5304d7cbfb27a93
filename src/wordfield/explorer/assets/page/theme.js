// The style sheet's colours and type, as the figures need them.

import { kept } from "./storage.js";

/** @typedef {ReturnType<typeof readTheme>} Theme */

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function readTheme() {
  const style = getComputedStyle(root);
  /** @param {string} name */
  const variable = (name) => style.getPropertyValue(`--${name}`).trim();
  return {
    lift: Number.parseFloat(variable("lift")) / 100,
    paper: variable("paper"),
    ink: variable("ink"),
    muted: variable("muted"),
    rule: variable("rule"),
    shared: variable("shared"),
    accent: variable("accent"),
    ramp: variable("ramp").split(/\s+/),
    serif: variable("serif"),
    sans: variable("sans"),
    em: Number.parseFloat(style.fontSize),
  };
}

/** @param {boolean} dark */
function setDark(dark) {
  root.dataset.theme = dark ? "dark" : "light";
  dispatchEvent(new Event("themechange"));
}

/**
 * Follow the system's theme, unless `button` has chosen the other.
 * @param {HTMLElement} button
 */
export function mountTheme(button) {
  /** @param {string} chosen */
  const follow = (chosen) => setDark(chosen ? chosen === "dark" : systemIsDark.matches);
  follow(kept("localStorage", "theme"));
  systemIsDark.addEventListener("change", () => follow(kept("localStorage", "theme")));
  button.addEventListener("click", () => {
    const dark = root.dataset.theme !== "dark";
    const chosen = dark === systemIsDark.matches ? "" : dark ? "dark" : "light";
    follow(kept("localStorage", "theme", chosen));
  });
}
