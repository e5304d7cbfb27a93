// The list of groups and books, each with its switch.

import { byId, counted, el, fill, integer } from "./dom.js";
import { note } from "./parts.js";
import { complement, fromRanges, toRanges } from "./ranges.js";

/** @import { Page } from "./app.js" */
/** @import { Group } from "../data/types.js" */

/**
 * @param {Page} page
 * @param {(group: number) => void} spotlight told which group is pointed at, or -1
 */
export function mountBooks(page, spotlight) {
  const { summary, store } = page;
  const rows = summary.groups.map((group, index) => {
    const row = groupRow(page, group);
    const head = row.children[0];
    head.addEventListener("mouseenter", () => spotlight(index));
    head.addEventListener("mouseleave", () => spotlight(-1));
    head.addEventListener("keyup", () => spotlight(index));
    head.addEventListener("focusout", () => spotlight(-1));
    return row;
  });
  const limit =
    summary.saved && note(savedLimit(summary.groups.length, summary.saved.selections.length));
  fill(byId("book-list"), ...rows, limit);
  store.watch(["off"], (state) => {
    const off = fromRanges(state.off, summary.books.length);
    const on = summary.books.filter((_, book) => !off.has(book));
    const tokens = on.reduce((sum, book) => sum + book.tokens, 0);
    byId("book-total").textContent = `${counted(on.length, "book")}, ${integer(tokens)} words`;
  });
}

/** @param {Page} page @param {Group} group */
function groupRow(page, group) {
  const { books, saved } = page.summary;
  const head = bookSwitch(page, group.name, group.books);
  head.classList.add("group");
  const singles = group.books.map((book) => bookSwitch(page, books[book].name, [book]));
  const list =
    singles.length > 1 &&
    !saved &&
    el(
      "details",
      { open: page.summary.groups.length === 1 },
      el("summary", {}, counted(singles.length, "book")),
      el("div", {}, ...singles),
    );
  const row = el("div", { class: "source" }, head, list);
  row.style.setProperty("--hue", group.colour);
  return row;
}

/** @param {Page} page @param {string} name @param {number[]} books */
function bookSwitch(page, name, books) {
  const { store, summary } = page;
  const box = el("input", { type: "checkbox" });
  box.disabled = summary.saved?.selections.length === 1;
  box.addEventListener("change", () => {
    store.set({ off: switched(page, books, box.checked) });
    update();
  });
  store.watch(["off"], update);
  function update() {
    const off = fromRanges(store.state.off, summary.books.length);
    const on = books.filter((book) => !off.has(book)).length;
    box.checked = on === books.length;
    box.indeterminate = on > 0 && on < books.length;
  }
  return el("label", { title: name }, box, el("bdi", {}, name));
}

/**
 * The books that are off once `books` are switched. A saved page with many groups goes
 * between all of them and one alone.
 * @param {Page} page @param {number[]} books @param {boolean} on
 */
function switched({ store, summary }, books, on) {
  const count = summary.books.length;
  const off = fromRanges(store.state.off, count);
  for (const book of books) off[on ? "delete" : "add"](book);
  const held = summary.saved?.selections.map((held) => complement(toRanges(held), count));
  const everyState = held?.length === 2 ** summary.groups.length - 1;
  if (!held || everyState) return toRanges(off);
  const alone = complement(toRanges(books), count);
  return held.includes(alone) && alone !== store.state.off ? alone : "";
}

/** @param {number} groups @param {number} selections */
function savedLimit(groups, selections) {
  if (selections === 2 ** groups - 1) return "This saved page switches whole groups.";
  if (selections === 1) return "This saved page shows all the groups together.";
  return "This saved page shows all the groups, or one alone.";
}
