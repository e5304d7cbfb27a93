// The list of groups and books, each with its switch.

import { byId, counted, el, fill, inputById, integer, listed, percent } from "./dom.js";
import { notify } from "./notices.js";
import { note } from "./parts.js";

/** @import { Page } from "./app.js" */

/** @typedef {{box: HTMLInputElement, books: number[]}} Switch */

const MOST_ROWS = 150;
const FEW = 30;

/**
 * @param {Page} page
 * @param {(group: number) => void} spotlight told which group is pointed at, or -1
 */
export function mountBooks(page, spotlight) {
  const { summary, store, shelf } = page;
  const filter = inputById("book-filter");
  /** @type {Switch[]} */
  let switches = [];
  const update = () => {
    const on = shelf.on(store.state);
    for (const { box, books } of switches) {
      const count = books.filter((book) => on.has(book)).length;
      box.checked = count === books.length && (box.type === "checkbox" || count === on.size);
      box.indeterminate = box.type === "checkbox" && count > 0 && count < books.length;
    }
    const tokens = [...on].reduce((sum, book) => sum + summary.books[book].tokens, 0);
    fill(byId("book-total"), `${counted(on.size, "book")}, ${integer(tokens)} words`);
  };
  const list = () => {
    switches = [];
    fill(byId("book-list"), ...rows(page, filter.value.trim().toLowerCase(), switches, spotlight));
    update();
  };
  filter.hidden = Boolean(summary.saved) || summary.books.length <= FEW;
  filter.addEventListener("input", list);
  list();
  store.watch(["off", "only"], update);
  mountAllOrNone(page);
  reportUnknown(page);
  const { count, reasons } = summary.leftOut;
  byId("left-out").hidden = !count;
  fill(byId("left-out"), el("summary", {}, `${integer(count)} not read`), ...reasons.map(note));
  const quoted = summary.saved && `This page quotes ${percent(summary.saved.share)} of the text.`;
  fill(byId("quoted"), quoted);
}

/** @param {Page} page */
function mountAllOrNone({ store, summary }) {
  byId("all-or-none").hidden = Boolean(summary.saved) || summary.books.length < 3;
  byId("all-books").addEventListener("click", () => store.set({ off: [], only: [] }));
  byId("no-books").addEventListener("click", () => store.set({ off: [], only: [""] }));
}

/** @param {Page} page */
function reportUnknown({ store, shelf }) {
  store.watch(["off", "only"], ({ off, only }) => {
    const unknown = [...off, ...only].filter((name) => name && !shelf.books(name));
    const message = `The address names books that are not among these: ${listed(unknown, 8)}.`;
    notify("books", unknown.length > 0 && message);
  });
}

/**
 * @param {Page} page @param {string} sought @param {Switch[]} switches gets every switch made
 * @param {(group: number) => void} spotlight
 */
function rows(page, sought, switches, spotlight) {
  const { books, groups, saved } = page.summary;
  /** @param {string} name */
  const matches = (name) => name.toLowerCase().includes(sought);
  const found = groups.flatMap((group, index) => {
    const shown = matches(group.name)
      ? group.books
      : group.books.filter((book) => matches(books[book].name));
    return shown.length ? [{ group, index, shown }] : [];
  });
  const made = found.slice(0, MOST_ROWS).map(({ group, index, shown }) => {
    const head = bookSwitch(page, group.name, group.books, switches);
    head.classList.add("group");
    pointAt(head, (pointed) => spotlight(pointed ? index : -1));
    const open = groups.length === 1 || shown !== group.books;
    const singles = group.books.length > 1 && !saved && bookList(page, shown, open, switches);
    const row = el("div", { class: "source" }, head, singles);
    row.style.setProperty("--hue", group.colour);
    return row;
  });
  const all = saved?.switches === "one" && bookSwitch(page, "All", [...books.keys()], switches);
  return [
    all && el("div", { class: "source" }, all),
    ...made,
    more(found.length, "group"),
    !found.length && note("No book or group has that in its name."),
    saved && note(SAVED_LIMITS[saved.switches]),
  ];
}

const SAVED_LIMITS = {
  any: "This saved page switches whole groups.",
  one: "This saved page shows all the groups, or one alone.",
  none: "This saved page shows all the books together. To switch them, run “wordfield explore”.",
};

/** @param {number} count @param {string} noun */
const more = (count, noun) =>
  count > MOST_ROWS &&
  note(`And ${counted(count - MOST_ROWS, `more ${noun}`)}: find them by name.`);

/** @param {Page} page @param {number[]} books @param {boolean} open @param {Switch[]} switches */
function bookList(page, books, open, switches) {
  const singles = books
    .slice(0, MOST_ROWS)
    .map((book) => bookSwitch(page, page.summary.books[book].name, [book], switches));
  return el(
    "details",
    { open },
    el("summary", {}, counted(books.length, "book")),
    el("div", {}, ...singles, more(books.length, "book")),
  );
}

/**
 * A mouse points at a group, and so does arriving there by Tab.
 * @param {HTMLElement} head @param {(pointed: boolean) => void} point
 */
function pointAt(head, point) {
  head.addEventListener("pointerenter", (event) => point(event.pointerType === "mouse"));
  head.addEventListener("keyup", (event) => event.key === "Tab" && point(true));
  for (const leaving of ["pointerleave", "focusout", "change"])
    head.addEventListener(leaving, () => point(false));
}

/** @param {Page} page @param {string} name @param {number[]} books @param {Switch[]} switches */
function bookSwitch({ store, summary, shelf }, name, books, switches) {
  const alone = summary.saved?.switches === "one";
  const box = el("input", alone ? { type: "radio", name: "books" } : { type: "checkbox" });
  box.disabled = summary.saved?.switches === "none";
  box.addEventListener("change", () => {
    const on = alone ? new Set() : shelf.on(store.state);
    for (const book of books) on[box.checked ? "add" : "delete"](book);
    store.set(shelf.switches(on));
  });
  switches.push({ box, books });
  return el("label", {}, box, el("bdi", {}, name));
}
