// Paints two aligned maps as one: an arrow from each word's place on one side to the other.

import { Extent } from "../draw/camera.js";
import { mix } from "../draw/colour.js";
import { Labeller } from "../draw/labels.js";
import { arrow, outline, textWidth } from "../draw/pen.js";
import { legend, wordType } from "../draw/scales.js";

/** @import { Comparison } from "../data/types.js" */
/** @import { Projection } from "../draw/camera.js" */
/** @import { Pen, Point } from "../draw/pen.js" */
/** @import { Figure } from "../draw/plot.js" */
/** @import { Theme } from "../page/theme.js" */

const MARGIN = 0.1;
const ARROWS = 10;

/** @implements {Figure} */
export class ShiftFigure {
  /** @type {Comparison | null} */
  comparison = null;
  names = ["", ""];
  chosen = "";
  extent = new Extent([0, 0], [1, 1]);

  /** @param {Comparison | null} comparison @param {string[]} names */
  show(comparison, names) {
    Object.assign(this, { comparison, names });
    const points = comparison?.arrows.flatMap(({ from, to }) => [from, to]) ?? [];
    if (!points.length) return;
    const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return [low - MARGIN * (high - low), high + MARGIN * (high - low)];
    });
    this.extent = new Extent([left, bottom], [right, top]);
  }

  /** The largest shifts, and the chosen word's. */
  get arrows() {
    return (this.comparison?.arrows ?? []).filter(
      ({ word }, i) => i < ARROWS || word === this.chosen,
    );
  }

  /** @param {number} width @param {Theme} theme */
  margins(width, theme) {
    return [this.#legend(width, theme).ems + 0.4, 0.1, 0.1, 0.1];
  }

  /** @param {number} width @param {Theme} theme */
  #legend(width, theme) {
    /** @type {import("../draw/scales.js").LegendEntry[]} */
    const entries = [
      {
        text: this.names[0],
        mark: (pen, at) => pen.circle(at, 3, { fill: theme.paper, stroke: theme.ink }),
      },
      {
        text: this.names[1],
        mark: (pen, [x, y]) => arrow(pen, [x - 5, y], [x + 6, y], { stroke: theme.ink }),
      },
      {
        text: "within chance",
        mark: (pen, [x, y]) =>
          pen.path(
            [
              [
                [x - 5, y],
                [x + 6, y],
              ],
            ],
            { stroke: theme.muted, dash: [2, 3] },
          ),
      },
    ];
    const unsure = this.arrows.some(({ significant }) => !significant);
    return legend(entries.slice(0, unsure ? 3 : 2), width, theme);
  }

  /** @param {Projection} projection @param {Point} point */
  place(projection, point) {
    return projection.toScreen(this.extent.toUnit(point));
  }

  /** @param {Pen} pen @param {Projection} projection @param {Theme} theme */
  paint(pen, projection, theme) {
    if (!this.comparison) return;
    const { box } = projection;
    this.#legend(box.right, theme).paint(pen, [box.left, 0]);
    pen.path([outline(box)], { stroke: theme.rule });
    const { background } = this.comparison;
    const type = wordType(theme, {
      size: 0.82 * theme.em,
      italic: true,
      colour: mix(theme.muted, theme.paper, 0.15),
    });
    pen.clipped(box, () => {
      const labeller = new Labeller(pen, box);
      this.#paintArrows(pen, labeller, projection, theme);
      for (const { word, at } of background) {
        labeller.centred(word, this.place(projection, at), type, 1.6 * theme.em);
      }
    });
  }

  /** @param {Pen} pen @param {Labeller} labeller @param {Projection} projection @param {Theme} theme */
  #paintArrows(pen, labeller, projection, theme) {
    const shown = this.arrows
      .map((one) => ({
        ...one,
        from: this.place(projection, one.from),
        to: this.place(projection, one.to),
      }))
      .sort((a, b) => Number(b.word === this.chosen) - Number(a.word === this.chosen));
    const ink = mix(theme.ink, theme.paper, shown[0]?.word === this.chosen ? 0.6 : 0.2);
    for (const { word, from, to, significant } of shown.toReversed()) {
      const paint = word === this.chosen ? { stroke: theme.accent, width: 2.2 } : { stroke: ink };
      arrow(pen, from, to, { ...paint, dash: significant ? [] : [2, 4] });
      pen.circle(from, 3, { ...paint, fill: theme.paper });
      for (const end of [from, to]) labeller.reserve(end, 2, 2);
    }
    for (const { word, from, to } of shown) {
      const type = wordType(theme, {
        size: theme.em,
        bold: true,
        colour: word === this.chosen ? theme.accent : theme.ink,
      });
      // Straight on from the head, where the arrow's own shaft cannot cross the word.
      const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
      const ahead = labeller.centred(
        word,
        [
          to[0] + Math.cos(angle) * (textWidth(word, type) / 2 + 12),
          to[1] + Math.sin(angle) * 1.5 * type.size,
        ],
        type,
      );
      if (!ahead) [to, from].some((end) => labeller.beside(word, end, type, { gap: 9 }));
    }
    // The words in the background keep off the shafts.
    for (const { from, to } of shown) {
      for (let t = 0; t < 1; t += 0.01) {
        labeller.reserve([from[0] + t * (to[0] - from[0]), from[1] + t * (to[1] - from[1])], 0, 0);
      }
    }
  }
}
