// The map view: joins the state, the answers and the figure.

import { Camera } from "../draw/camera.js";
import { listen } from "../draw/gestures.js";
import { Plot } from "../draw/plot.js";
import { byId, counted, decimal, el, fill, integer, listed, percent } from "../page/dom.js";
import { latest } from "../page/latest.js";
import { wordRun } from "../page/parts.js";
import { listTitles, mountCard, rates } from "./card.js";
import { mountControls } from "./controls.js";
import { MapFigure } from "./figure.js";
import { mountLadder } from "./ladder.js";
import { mountWalk } from "./walk.js";

/** @import { Walk, WordCard, WordMap } from "../data/types.js" */
/** @import { Point } from "../draw/pen.js" */
/** @import { Page, View } from "../page/app.js" */
/** @import { State } from "../page/state.js" */

const COMMONPLACE = 0.02; // this share of the words, the most frequent, make dull examples

/** @typedef {{asked: State, card: WordCard | null, walk: Walk | null}} Panels `asked` gave the map */

/** @param {Page} page @returns {{view: View, spotlight: (group: number) => void}} */
export function mountMap(page) {
  const { store, summary } = page;
  const figure = new MapFigure(summary);
  const camera = new Camera(store, "zoom");
  const plot = new Plot(byId("map"), figure, camera);
  /** @type {Panels} */
  const panels = { asked: store.state, card: null, walk: null };
  mountControls(page);
  mountPointer(page, figure, plot, camera);
  mountLoading(page, figure, plot, camera, panels);
  mountWalk(page, (steps, walk) => {
    panels.walk = walk;
    figure.trace(steps);
    plot.redraw();
  });
  return {
    view: () => figure.axes && shown(page, figure, plot, panels),
    spotlight(group) {
      const on = figure.hues.flat();
      const lit = on.length > 1 && on.includes(summary.groups[group]) ? group : -1;
      if (lit !== figure.cloud.spotlight) plot.redraw();
      figure.cloud.spotlight = lit;
    },
  };
}

/**
 * The map is asked for first; the ladder and the word's card wait for it.
 * @param {Page} page @param {MapFigure} figure @param {Plot} plot @param {Camera} camera
 * @param {Panels} panels
 */
function mountLoading(page, figure, plot, camera, panels) {
  const { source, store, summary, shelf } = page;
  const { cloud } = figure;
  const loadLadder = mountLadder(page);
  const loadCard = mountCard(page, (card) => {
    panels.card = card;
    figure.chosen = card?.id ?? -1;
    figure.neighbours = card?.neighbours.map(([word]) => figure.words.indexOf(word)) ?? [];
    plot.redraw();
  });
  const recount = () => caption(cloud.allInSight(plot.projection()).length, figure, panels.asked);
  /** @param {WordMap | null} map @param {State} state @param {string} message */
  const show = (map, state, message) => {
    const on = shelf.on(state);
    const groups = summary.groups.filter(({ books }) => books.some((book) => on.has(book)));
    const before = camera.zoom > 1 && !store.fromAddress ? cloud.allInSight(plot.projection()) : [];
    panels.asked = state;
    figure.hues = cloud.hues
      .map((hue) => groups.filter(({ colour }) => colour === hue))
      .filter((alike) => alike.length);
    figure.axes = map?.axes ?? null;
    cloud.spotlight = -1;
    cloud.show(map);
    const place = cloud.follow(before, figure.chosen, plot.projection());
    if (place) camera.moveTo(...place);
    plot.redraw();
    fill(byId("map-message"), message);
    recount();
    describe(page, figure);
    loadLadder(shelf.enabled(state));
    loadCard(store.state);
  };
  const load = latest(byId("map-figure"), {
    ask: (/** @type {State} */ { order, weighting, ...state }) =>
      source.ask("map", { books: shelf.enabled(state), order, weighting }),
    show: (map, state) => show(map, state, ""),
    fail: (message, state) => show(null, state, message),
  });
  store.watch(["off", "only", "order", "weighting"], load, "map");
  store.watch(["word"], loadCard, "map");
  camera.listeners.add(recount);
  new ResizeObserver(recount).observe(byId("main"));
  store.watch(["view"], recount, "map");
}

/** @param {number} drawn @param {MapFigure} figure @param {State} state */
function caption(drawn, { axes, cloud }, { order, weighting }) {
  const total = cloud.ranked.length;
  const words = `${drawn < total ? `${integer(drawn)} of ` : ""}${counted(total, "word")}`;
  const reach = order === 1 ? "the next word" : `the next ${order} words`;
  const weighted = byId("weighting").querySelector(`[value=${weighting}]`)?.parentNode?.textContent;
  fill(
    byId("map-caption"),
    axes && el("b", {}, `${words}, placed by ${reach} (${weighted}). `),
    axes && "Those that lie close are followed alike.",
  );
}

/**
 * The words to start from, and the axes for those who cannot see them.
 * @param {Page} page @param {MapFigure} figure
 */
function describe({ store }, { axes, cloud, words }) {
  const ends = axes?.map(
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
    const label = figure.labels?.at(point);
    return label
      ? figure.words.indexOf(label.text)
      : figure.cloud.nearest(point, plot.projection());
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
    pick: (point) => store.set({ word: figure.words[wordAt(point)] ?? "", zoom: store.state.zoom }),
  });
}

/** @param {Page} page @param {MapFigure} figure @param {Plot} plot @param {Panels} panels */
function shown(page, figure, plot, { asked, card, walk }) {
  const [{ order, weighting }, seed] = [asked, page.store.state.walk];
  const titles = listTitles(page, asked);
  const uses = card ? rates(page, card) : [];
  /** @param {string} name @param {string[]} items */
  const line = (name, items) => (items.length ? [`${name}: ${listed(items, 40)}.`] : []);
  return {
    settings: { order, weighting, chosen: card?.word ?? "", walk: walk ? seed : "" },
    switched: true,
    plots: [plot],
    notes: [
      byId("map-caption").textContent,
      ...line(
        "Uses per million words",
        uses.map(({ name, rate }) => `${name} ${integer(Math.round(rate))}`),
      ),
      ...line(titles.next, card?.next.map(([word, p]) => `${word} ${percent(p)}`) ?? []),
      ...line(
        titles.neighbours,
        card?.neighbours.map(([word, c]) => `${word} ${decimal(c)}`) ?? [],
      ),
      ...line("Walk", walk ? [walk.words.join(" ")] : []),
    ],
    rows() {
      const { cloud, words } = figure;
      const [next, neighbours] = [new Map(card?.next), new Map(card?.neighbours)];
      const ofChosen = uses.flatMap(({ name, count, rate }) => [
        [`count in ${name}`, count],
        [`per million in ${name}`, rate],
      ]);
      const ids = new Set(cloud.allInSight(plot.projection()));
      const [share, cosine] = titles.columns;
      // What the panels list belongs to the screen, wherever the map is zoomed to.
      for (const word of [card?.word, ...next.keys(), ...neighbours.keys(), ...(walk?.words ?? [])])
        ids.add(words.indexOf(word ?? ""));
      return [...ids]
        .filter((id) => cloud.has(id))
        .map((id) => {
          const [word, [x, y]] = [words[id], cloud.extent.fromUnit(cloud.target(id))];
          const steps = walk?.words.flatMap((step, i) => (step === word ? i + 1 : []));
          return {
            word,
            component_2: x,
            component_3: y,
            count: cloud.counts[id],
            highest_rate_in: cloud.groups[cloud.source[id]].name,
            ...(card && { [share]: next.get(word), [cosine]: neighbours.get(word) }),
            ...(steps && { steps_of_walk: steps.join(" ") }),
            ...(id === card?.id && Object.fromEntries(ofChosen)),
          };
        });
    },
  };
}
