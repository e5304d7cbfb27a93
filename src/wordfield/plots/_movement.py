"""Words that moved: between two aligned maps, or along a path through a series of groups.

Shape and weight carry the meaning, and colour only repeats it, so the figures print in grey.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .._files import PathLike
from ._figure import Labeller, drawing
from ._results import Picture, Waypoint
from ._style import FAINT_INK, GROUP_COLOURS, INK, SHARED_COLOUR, Floats, Size, shortened

_LANDMARKS = 200  # that are tried
_ROW_INCHES = 0.155
_LINE: dict[str, Any] = {"color": FAINT_INK, "linewidth": 0.7}
_DASHED = (0, (3, 2))
_RINGS = {"marker": "o", "linestyle": "none", "markersize": 4.5, "markeredgewidth": 1.0}
_BEFORE: dict[str, Any] = {**_RINGS, "color": GROUP_COLOURS[0], "markerfacecolor": "white"}
_AFTER: dict[str, Any] = {**_RINGS, "color": GROUP_COLOURS[1]}


def plot_shifts(picture: Picture, path: PathLike | None, size: Size, greyscale: bool) -> Figure:
    """The first group's map, then the second's with the arrows, then each word's neighbours.

    Those are in a table, since no plane can show every word among its own neighbours.
    """
    names = picture.name_a, picture.name_b
    backgrounds = picture.background_a, picture.background_b
    columns = picture.words, picture.shifts, picture.neighbours_a, picture.neighbours_b
    rows = [("word", "shift", *(f"nearest in {shortened(name, 36)}" for name in names))]
    for word, shift, a, b in zip(*columns, strict=True):
        rows.append((shortened(word, 16), f"{shift:.2f}", _listing(a, 50), _listing(b, 50)))
    everything = np.vstack([picture.xy_a, picture.xy_b, *backgrounds])
    across, up = np.ptp(everything, axis=0) + 1e-3
    heights = [float(np.clip(3.5 * up / across, 2.6, 4.2)), 0.2, _ROW_INCHES * (len(rows) + 0.5)]
    texts = [*names, *picture.words, *picture.background, *map("".join, rows)]
    with drawing(texts, path, size, (7.2, sum(heights) + 0.3), greyscale) as figure:
        grid = figure.add_gridspec(3, 2, height_ratios=heights)
        left, right = figure.add_subplot(grid[0, 0]), figure.add_subplot(grid[0, 1])
        legend, table = figure.add_subplot(grid[1, :]), figure.add_subplot(grid[2, :])
        for axes, name, xy in zip((left, right), names, backgrounds, strict=True):
            _frame(axes, everything)
            axes.set_title(shortened(name, 44))
            axes.scatter(xy[:, 0], xy[:, 1], s=3, color=SHARED_COLOUR, linewidths=0, alpha=0.7)
            axes.plot(*picture.xy_a.T, **_BEFORE)
        right.plot(*picture.xy_b.T, **_AFTER)
        _arrows(right, picture.xy_a, picture.xy_b, picture.significant)
        handles = [
            Line2D([], [], label=f"in {shortened(picture.name_a)}", **_BEFORE),
            Line2D([], [], label=f"in {shortened(picture.name_b)}", **_AFTER),
            *_arrow_key()[: 1 if all(picture.significant) else 2],
            Line2D([], [], label="moved little", color=SHARED_COLOUR, marker=".", linestyle="none"),
        ]
        legend.axis("off")
        legend.legend(handles=handles, loc="center", ncols=5, fontsize=7, columnspacing=1.2)
        _table(table, rows, (0, 0.14, 0.2, 0.6))
        _label_shifts(Labeller(left), Labeller(right), picture)
    return figure


def _label_shifts(left: Labeller, right: Labeller, picture: Picture) -> None:
    """The moved words, then the same landmarks on both maps, clear of the arrows."""
    for labeller, xy in ((left, picture.xy_a), (right, picture.xy_b)):
        labeller.keep_clear([*picture.xy_a, *xy], 2)
        for word, point in zip(picture.words, xy, strict=True):
            labeller.add(shortened(word), point, gaps=(4, 7, 11, 16), fontsize=7.5, weight="bold")
    for start, end in zip(picture.xy_a, picture.xy_b, strict=True):
        right.keep_line_clear(start, end)
    # The outermost words say most about what a region of the plane holds.
    centre = picture.background_xy.mean(axis=0) if picture.background else 0
    look: dict[str, Any] = {"gaps": (2,), "fontsize": 6, "color": FAINT_INK}
    for index in np.argsort(-np.linalg.norm(picture.background_xy - centre, axis=1))[:_LANDMARKS]:
        word = shortened(picture.background[index])
        a, b = picture.background_a[index], picture.background_b[index]
        if left.is_clear(a, 7) and right.is_clear(b, 7) and right.add(word, b, **look):
            left.add(word, a, **look)


def plot_path(
    word: str, steps: Sequence[Waypoint], path: PathLike | None, size: Size, greyscale: bool
) -> Figure:
    """A word's path among its neighbours, and under it a row for each group."""
    rows, seen = [("group", "count", "shift", "nearest words")], defaultdict(list)
    for step in steps:
        shift = "–" if step.shift is None else f"{step.shift:.2f}"
        nearest = _listing(step.neighbours, 64) if step.xy else "(too rare to place)"
        rows.append((shortened(step.group, 20), f"{step.count:,}", shift, nearest))
        for neighbour, point in step.landmarks:
            seen[neighbour].append(point)
    stops, table_height = [step for step in steps if step.xy], _ROW_INCHES * (len(rows) + 0.5)
    places = np.array([step.xy for step in stops])
    # Each neighbour stands once, at its mean place among the groups where it is a neighbour.
    others = np.array([np.mean(points, axis=0) for points in seen.values()]).reshape(-1, 2)
    texts = [word, *seen, *(step.group for step in steps)]
    with drawing(texts, path, size, (6, 4.4 + table_height), greyscale) as figure:
        axes, table = figure.subplots(2, height_ratios=[4, table_height])
        _frame(axes, np.vstack([places, others]))
        axes.set_title(shortened(word), weight="bold")
        axes.scatter(*others.T, s=8, color=SHARED_COLOUR, linewidths=0)
        axes.scatter(*places.T, s=30, color=GROUP_COLOURS[0], linewidths=0, zorder=2)
        _arrows(axes, places[:-1], places[1:], [bool(step.significant) for step in stops[1:]])
        figure.legend(handles=_arrow_key(), loc="outside lower center", ncols=2, fontsize=7)
        _table(table, rows, (0, 0.22, 0.32, 0.4))
        labeller = Labeller(axes)
        labeller.keep_clear(places, 2.5)
        for start, end in pairwise(places):
            labeller.keep_line_clear(start, end)
        for step, xy in zip(stops, places, strict=True):
            labeller.add(shortened(step.group), xy, (5, 9, 14, 20), fontsize=8, weight="bold")
        labeller.keep_clear(others, 0.5)
        for neighbour, xy in zip(seen, others, strict=True):
            labeller.add(shortened(neighbour), xy, (3, 6, 9), fontsize=7, color=FAINT_INK)
    return figure


def _frame(axes: Axes, points: Floats) -> None:
    """Bare axes around the points, with room for labels and one scale in both directions."""
    margin = 0.06 * np.ptp(points, axis=0).max() + 1e-3
    axes.update_datalim([points.min(axis=0) - margin, points.max(axis=0) + margin])
    axes.set(xmargin=0, ymargin=0, aspect="equal", adjustable="datalim", xticks=[], yticks=[])


def _arrows(axes: Axes, starts: Floats, ends: Floats, significant: list[bool]) -> None:
    """Solid for a move beyond chance, and dashed for any other."""
    look = _LINE | {"arrowstyle": "-|>", "mutation_scale": 8, "shrinkA": 3, "shrinkB": 3}
    for start, end, solid in zip(starts, ends, significant, strict=True):
        line = {"linestyle": "solid" if solid else _DASHED}
        axes.annotate("", tuple(end), tuple(start), arrowprops=look | line, zorder=1.5)


def _arrow_key() -> list[Line2D]:
    moved = Line2D([], [], label="moved beyond chance", **_LINE)
    return [moved, Line2D([], [], label="not significant", linestyle=_DASHED, **_LINE)]


def _listing(words: list[str], longest: int) -> str:
    """As many of the words as fit whole."""
    lists = (", ".join(words[:n]) for n in range(len(words), 1, -1))
    return shortened(next((x for x in lists if len(x) <= longest), "".join(words[:1])), longest)


def _table(axes: Axes, rows: Sequence[Sequence[str]], columns: Sequence[float]) -> None:
    """The first row is a ruled header. `columns` are left edges, as shares of the width."""
    axes.axis("off")
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.3, -0.7))
    axes.axhline(0.5, color=FAINT_INK, linewidth=0.5)
    for line, row in enumerate(rows):
        y, colour = (line + 0.1, INK) if line else (-0.1, FAINT_INK)
        for x, text in zip(columns, row, strict=True):
            weight = "bold" if line and not x else "normal"
            axes.text(x, y, text, color=colour, weight=weight, size=7, va="center", in_layout=False)
