// The page's state. It lives in the address, so a link shows others what you see. Books, groups
// and senses are held by name, so that a link stays right when the texts change.

const DEFAULTS = {
  view: "map",
  by: /** @type {string[]} */ ([]),
  bin: "",
  where: "",
  off: /** @type {string[]} */ ([]),
  only: /** @type {string[]} */ ([]),
  order: 1,
  weighting: "probability",
  word: "",
  walk: 0,
  zoom: "",
  field: "",
  beside: "",
  draw: "senses",
  at: "",
  sense: "",
  random: 0,
  fieldzoom: "",
  sort: "place",
  context: "words",
  sample: 0,
  seed: 0,
  score: "log_dice",
  page: 0,
  versus: "",
  span: "",
  collocates: 0,
  task: "teach",
  strata: "",
  draws: 0,
  auditor: "",
  audit: "",
  over: "",
  step: "",
  unit: "",
  trendwithin: "",
  measure: "",
  earliest: 0,
  period: "",
  a: "",
  b: "",
  within: "",
  stratum: "",
  keywords: 0,
  moved: "",
  comparezoom: "",
};

/** `edits` names the state of the user's edits, and is no part of the address. */
/** @typedef {typeof DEFAULTS & {edits: string}} State */
/** @typedef {keyof typeof DEFAULTS} Key */
/** @typedef {Partial<Record<Key, unknown[]>>} Choices */

const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));

/** What belongs to a choice, and starts afresh with the next. @type {Partial<Record<Key, Key[]>>} */
const DEPENDENTS = {
  by: ["off", "only", "a", "b", "zoom"],
  bin: ["off", "only", "a", "b", "zoom"],
  where: ["off", "only", "a", "b", "zoom"],
  off: ["page", "audit"],
  only: ["page", "audit"],
  word: ["zoom"],
  field: [
    "at",
    "sense",
    "random",
    "fieldzoom",
    "page",
    "collocates",
    "earliest",
    "period",
    "audit",
    "draws",
  ],
  sense: ["page"],
  versus: ["span"],
  sort: ["page"],
  sample: ["page"],
  seed: ["page"],
  strata: ["audit"],
  draws: ["audit"],
  auditor: ["audit"],
  over: ["step", "period"],
  step: ["period"],
  a: ["comparezoom"],
  b: ["comparezoom"],
  within: ["stratum", "comparezoom"],
  moved: ["comparezoom"],
};

/** Closing the card of one of these leaves the figure where it is. @type {Key[]} */
const CARDS = ["word", "moved"];

/** Moving a camera is no step for Back to undo. @type {Key[]} */
const CAMERAS = ["zoom", "fieldzoom", "comparezoom"];

// Browsers limit how often the address may change, and a drag would pass that limit.
const ADDRESS_DELAY_MS = 150;
const TYPING_PAUSE_MS = 1500;

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** @param {Choices} [choices] */
export function readAddress(choices = {}) {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = KEYS.map((key) => {
    const fallback = DEFAULTS[key];
    if (Array.isArray(fallback)) return [key, given.getAll(key)];
    const text = given.get(key);
    const value = typeof fallback === "number" ? Number(text?.match(/^\d{1,9}$/)?.[0]) : text;
    return [key, value && (choices[key]?.includes(value) ?? true) ? value : fallback];
  });
  return /** @type {typeof DEFAULTS} */ (Object.fromEntries(entries));
}

export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();
  /** Whether the state last came whole from the address, and not from a control. */
  fromAddress = true;
  #timer = 0;
  #typingUntil = 0;

  /** @param {Choices} choices the values that some keys are limited to @param {string} edits */
  constructor(choices, edits) {
    /** @type {State} */
    this.state = { ...readAddress(choices), edits };
    addEventListener("hashchange", () => {
      clearTimeout(this.#timer);
      [this.#timer, this.#typingUntil, this.fromAddress] = [0, 0, true];
      this.#publish({ ...this.state, ...readAddress(choices) });
    });
  }

  /**
   * Each change is a step in the browser's history, but for a run of `typing`, which is one,
   * and a `correction` of what the state already meant, which is none.
   * @param {Partial<State>} change @param {"typing" | "correction"} [kind]
   */
  set(change, kind) {
    const changed = KEYS.filter((key) => key in change && !same(change[key], this.state[key]));
    const chosen = changed.filter((key) => change[key] || !CARDS.includes(key));
    const outdated = kind === "correction" ? [] : chosen.flatMap((key) => DEPENDENTS[key] ?? []);
    const typingOn = kind === "typing" && performance.now() < this.#typingUntil;
    const step = changed.some((key) => !CAMERAS.includes(key)) && kind !== "correction";
    if (kind !== "correction" && (step || !changed.length))
      this.#typingUntil = kind ? performance.now() + TYPING_PAUSE_MS : 0;
    if (step && !typingOn && this.#timer) this.#toAddress("replaceState");
    const fresh = Object.fromEntries(outdated.map((key) => [key, DEFAULTS[key]]));
    this.state = { ...this.state, ...fresh, ...change };
    if (step) this.fromAddress = false;
    if (step && !typingOn) this.#toAddress("pushState");
    else this.#timer ||= setTimeout(() => this.#toAddress("replaceState"), ADDRESS_DELAY_MS);
    this.#publish(this.state);
  }

  /**
   * Call `react` now and whenever one of `keys` changes; with `views`, only while one is shown.
   * @param {(keyof State)[]} keys
   * @param {(state: State) => void} react
   * @param {...string} views
   */
  watch(keys, react, ...views) {
    /** @type {State | undefined} */
    let seen;
    const check = () => {
      if (views.length && !views.includes(this.state.view)) return;
      if (seen && keys.every((key) => same(seen?.[key], this.state[key]))) return;
      seen = this.state;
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

  /** @param {"pushState" | "replaceState"} how */
  #toAddress(how) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const pairs = KEYS.filter((key) => !same(this.state[key], DEFAULTS[key])).flatMap((key) =>
      [this.state[key]].flat().map((value) => [key, String(value)]),
    );
    // Spelt out in full: inside a notebook a relative address would mean the notebook's.
    history[how](null, "", `${location.href.split("#")[0]}#${new URLSearchParams(pairs)}`);
  }
}
