// The page's state. It lives in the address, so a link shows others what you see.

const DEFAULTS = {
  view: "map",
  off: "",
  order: 1,
  weighting: "probability",
  word: "",
  walk: 0,
  zoom: "",
  field: "",
  beside: "",
  at: "",
  sense: 0,
  fieldzoom: "",
  a: "",
  b: "",
  moved: "",
  comparezoom: "",
};

/** @typedef {typeof DEFAULTS} State */
/** @typedef {keyof State} Key */
/** @typedef {Partial<Record<Key, (string | number)[]>>} Choices */

const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));

// Browsers limit how often the address may change, and a drag would pass that limit.
const ADDRESS_DELAY_MS = 150;

export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();
  #choices;
  #timer = 0;
  #newEntry = false;

  /** @param {Choices} choices the values that some keys are limited to */
  constructor(choices) {
    this.#choices = choices;
    /** @type {State} */
    this.state = this.#fromAddress();
    addEventListener("hashchange", () => {
      clearTimeout(this.#timer);
      this.#publish(this.#fromAddress());
    });
  }

  /** @param {Partial<State>} change */
  set(change) {
    this.#newEntry ||= "view" in change && change.view !== this.state.view;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#toAddress(), ADDRESS_DELAY_MS);
    this.#publish({ ...this.state, ...change });
  }

  /**
   * Call `react` now and whenever one of `keys` changes; with a `view`, only while it is shown.
   * @param {Key[]} keys
   * @param {(state: State) => void} react
   * @param {string} [view]
   */
  watch(keys, react, view) {
    let seen = "";
    const check = () => {
      const now = JSON.stringify(keys.map((key) => this.state[key]));
      if (now === seen || (view && view !== this.state.view)) return;
      seen = now;
      react(this.state);
    };
    this.#listeners.add(check);
    check();
  }

  /** @param {State} state */
  #publish(state) {
    this.state = state;
    for (const listener of this.#listeners) listener();
  }

  #fromAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    const entries = KEYS.map((key) => {
      const fallback = DEFAULTS[key];
      const text = given.get(key);
      const value = typeof fallback === "number" ? Number(text?.match(/^\d{1,9}$/)?.[0]) : text;
      const allowed = value && (this.#choices[key]?.includes(value) ?? true);
      return [key, allowed ? value : fallback];
    });
    return /** @type {State} */ (Object.fromEntries(entries));
  }

  #toAddress() {
    const changed = KEYS.filter((key) => this.state[key] !== DEFAULTS[key]);
    const query = new URLSearchParams(changed.map((key) => [key, String(this.state[key])]));
    // Spelt out in full: inside a notebook a relative address would mean the notebook's.
    const address = `${location.href.split("#")[0]}#${query}`;
    history[this.#newEntry ? "pushState" : "replaceState"](null, "", address);
    this.#newEntry = false;
  }
}
