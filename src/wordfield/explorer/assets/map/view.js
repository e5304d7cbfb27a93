// The map view: joins the state, the answers and the figure.

import { Camera } from "../draw/camera.js";
import { listen } from "../draw/gestures.js";
import { inside, textWidth } from "../draw/pen.js";
import { Plot } from "../draw/plot.js";
import { wordType } from "../draw/scales.js";
import { byId, counted, el, fill } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { wordRun } from "../page/parts.js";
import { fromRanges } from "../page/ranges.js";
import { readTheme } from "../page/theme.js";
import { mountCard } from "./card.js";
import { mountControls } from "./controls.js";
import { MapFigure } from "./figure.js";
import { mountLadder } from "./ladder.js";
import { mountWalk } from "./walk.js";

/** @import { WordMap } from "../data/types.js" */
/** @import { Point } from "../draw/pen.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

const COMMONPLACE = 0.02; // this share of the words, the most frequent, make dull examples

/** @param {Page} page @returns {View & {spotlight: (group: number) => void}} */
export function mountMap(page) {
  const { store } = page;
  const figure = new MapFigure(page.summary);
  const camera = new Camera(store, "zoom");
  const plot = new Plot(byId("map"), figure, camera);
  mountControls(page);
  mountPointer(page, figure, plot, camera);
  mountLoading(page, figure, plot, camera);
  mountWalk(page, (steps) => {
    figure.trace(steps);
    plot.redraw();
  });
  return {
    plots: () => [plot],
    rows: () => visibleRows(figure, plot),
    spotlight(group) {
      figure.cloud.spotlight =
        figure.groups.length > 1 && figure.groups.includes(group) ? group : -1;
      plot.redraw();
    },
  };
}

/**
 * The map is asked for first; the ladder and the word's card wait for it.
 * @param {Page} page @param {MapFigure} figure @param {Plot} plot @param {Camera} camera
 */
function mountLoading(page, figure, plot, camera) {
  const { source, store, summary, enabled } = page;
  const loadLadder = mountLadder(page);
  // An address that names both a word and a zoom keeps that zoom.
  let framed = store.state.zoom && store.state.word;
  const loadCard = mountCard(page, (card) => {
    figure.chosen = card?.id ?? -1;
    figure.neighbours = card?.neighbours.map(([word]) => figure.words.indexOf(word)) ?? [];
    plot.redraw();
    if (card && (framed === store.state.word || !figure.cloud.has(card.id))) return;
    framed = store.state.word;
    if (card) bringIntoSight(figure.cloud.target(card.id), plot, camera);
  });
  /** @param {WordMap | null} map @param {string} message */
  const show = (map, message) => {
    const on = fromRanges(enabled(store.state), summary.books.length);
    figure.groups = summary.groups.flatMap(({ books }, i) =>
      books.some((book) => on.has(book)) ? [i] : [],
    );
    figure.axes = map?.axes ?? null;
    figure.cloud.spotlight = -1;
    figure.cloud.show(map);
    plot.redraw();
    fill(byId("map-message"), message);
    describe(page, figure, map);
    loadLadder(enabled(store.state));
    loadCard(store.state);
  };
  const load = latest(byId("map-figure"), {
    ask: (/** @type {State} */ state) =>
      source.ask("map", { books: enabled(state), order: state.order, weighting: state.weighting }),
    show: (map) => show(map, ""),
    fail: (message) => show(null, message),
  });
  store.watch(["off", "order", "weighting"], load, "map");
  store.watch(["word"], loadCard, "map");
}

/** @param {Point} place in the unit square @param {Plot} plot @param {Camera} camera */
function bringIntoSight(place, plot, camera) {
  const projection = plot.projection();
  if (!inside(projection.box, ...projection.toScreen(place))) camera.moveTo(camera.zoom, ...place);
}

/**
 * The caption, the words to start from, and the axes for those who cannot see them.
 * @param {Page} page @param {MapFigure} figure @param {WordMap | null} map
 */
function describe({ store }, { cloud, words }, map) {
  const { order } = store.state;
  const reach = order === 1 ? "the next word" : `the next ${order} words`;
  fill(
    byId("map-caption"),
    map && el("b", {}, `${counted(map.ids.length, "word")}, placed by ${reach}. `),
    map && "Those that lie close are followed alike.",
  );
  const ends = map?.axes.map(
    ([low, high], i) => `Component ${i + 2} runs from “${low.join(", ")}” to “${high.join(", ")}”.`,
  );
  byId("map").setAttribute("aria-label", ["Map of words.", ...(ends ?? [])].join(" "));
  const keywords = cloud.ranked.filter((id) => id >= words.length * COMMONPLACE);
  const first = Array.from(keywords.subarray(0, 12), (id) => words[id]);
  fill(
    byId("map-starters"),
    wordRun(first, (word) => store.set({ word })),
  );
}

/** @param {Page} page @param {MapFigure} figure @param {Plot} plot @param {Camera} camera */
function mountPointer({ store }, figure, plot, camera) {
  const tip = byId("tooltip");
  /** A label stands for its word, as its point does. @param {Point} point */
  const wordAt = (point) => {
    const type = wordType(readTheme());
    for (const [id, [x, y]] of figure.labelled) {
      const across = Math.abs(point[0] - x) < textWidth(figure.words[id], type) / 2;
      if (across && Math.abs(point[1] - y) < type.size / 2) return id;
    }
    return figure.cloud.nearest(point, plot.projection());
  };
  /** @param {Point | null} point */
  const hover = (point) => {
    const id = point ? wordAt(point) : -1;
    if (id === figure.hovered) return;
    figure.hovered = id;
    tip.hidden = id < 0;
    plot.canvas.classList.toggle("pointing", id >= 0);
    plot.redraw();
    if (id < 0) return;
    const [x, y] = figure.cloud.onScreen(id);
    fill(tip, el("b", {}, figure.words[id]), ` ${counted(figure.cloud.counts[id], "time")}`);
    const left = Math.min(x - tip.offsetWidth / 2, plot.canvas.clientWidth - tip.offsetWidth);
    tip.style.translate = `${Math.max(0, left)}px ${y - tip.offsetHeight - 10}px`;
  };
  camera.listeners.add(() => hover(null));
  listen(plot, camera, {
    hover,
    pick: (point) => store.set({ word: figure.words[wordAt(point)] ?? "" }),
  });
}

/** @param {MapFigure} figure @param {Plot} plot */
function visibleRows({ cloud, words }, plot) {
  const projection = plot.projection();
  const inSight = cloud.ranked.filter((id) =>
    inside(projection.box, ...projection.toScreen(cloud.target(id))),
  );
  return Array.from(inSight, (id) => {
    const [x, y] = cloud.extent.fromUnit(cloud.target(id));
    const source = cloud.groups[cloud.source[id]].name;
    return {
      word: words[id],
      component_2: x,
      component_3: y,
      count: cloud.counts[id],
      used_most_by: source,
    };
  });
}
