// Grouping the documents by other columns, filtering them, and attaching more metadata.

import { byId, counted, el, fill, inputById, reason } from "./dom.js";
import { needsServer, note } from "./parts.js";

/** @import { Grouping, Source } from "../data/types.js" */
/** @import { Page } from "./app.js" */

/**
 * A source whose every question is about the documents so grouped and filtered.
 * @param {Source} source @param {Grouping} grouping @returns {Source}
 */
export function grouped(source, { by, bin, where }) {
  const added = { group_by: by, group_bin: bin, where };
  return { ...source, ask: (name, question) => source.ask(name, { ...added, ...question }) };
}

/** @param {Page} page */
export function mountGrouping(page) {
  const { source, store, summary } = page;
  // Other groups have other books, so nothing that the page holds would stay true.
  const opened = store.state;
  store.watch(["by", "bin", "where"], (state) => state !== opened && location.reload());
  const { by, bin, where } = summary.grouping;
  const inForce = [by.length > 0 && `By ${by.join(" and ")}`, bin && `in steps of ${bin}`, where];
  fill(byId("grouping-note"), inForce.filter(Boolean).join(" · "));
  const form = byId("grouping");
  if (!source.live) return fill(form, note(needsServer("group or filter")));
  const boxes = summary.columns.map(({ name, type, missing }) => {
    const box = el("input", { type: "checkbox", value: name, checked: by.includes(name) });
    const detail = missing ? `${type}, missing in ${counted(missing, "document")}` : type;
    return { box, row: el("label", {}, box, el("bdi", {}, name), el("small", {}, detail)) };
  });
  fill(byId("group-by"), ...boxes.map(({ row }) => row));
  [inputById("group-bin").value, inputById("where").value] = [bin, where];
  /** @param {() => Promise<unknown>} work */
  const attempt = (work) => work().catch((error) => fill(byId("grouping-problem"), reason(error)));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const by = boxes.flatMap(({ box }) => (box.checked ? box.value : []));
    const [bin, where] = ["group-bin", "where"].map((id) => inputById(id).value.trim());
    const asked = { group_by: by, group_bin: bin, where };
    attempt(() => source.ask("summary", asked).then(() => store.set({ by, bin, where })));
  });
  const chooser = inputById("attach");
  chooser.addEventListener("change", () => {
    const [file] = chooser.files ?? [];
    attempt(() => source.send("attach", { name: file.name }, file).then(() => location.reload()));
    chooser.value = "";
  });
}
