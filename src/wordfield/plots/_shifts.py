"""Two aligned maps side by side, with an arrow for each word that moved.

Shape and weight carry the meaning, and colour only repeats it, so the figure prints in grey.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from .._files import PathLike
from ._data import Picture
from ._labels import Labeller, settle, shortened
from ._style import FAINT_INK, GROUP_COLOURS, INK, SHARED_COLOUR, Size, finish, new_figure, styled

_LANDMARKS = 200  # that are tried
_DASHED = (0, (3, 2))
_RINGS = {"marker": "o", "linestyle": "none", "markersize": 4.5, "markeredgewidth": 1.0}
_BEFORE: dict[str, Any] = {**_RINGS, "color": GROUP_COLOURS[0], "markerfacecolor": "white"}
_AFTER: dict[str, Any] = {**_RINGS, "color": GROUP_COLOURS[1]}


def plot_shifts(
    picture: Picture, path: PathLike | None, size: Size = None, greyscale: bool = False
) -> Figure:
    """Draw a comparison's picture and save it."""
    near = [word for row in (*picture.neighbours_a, *picture.neighbours_b) for word in row]
    with styled([picture.name_a, picture.name_b, *picture.words, *near, *picture.background]):
        return finish(shifts_figure(picture, size), path, greyscale)


def shifts_figure(picture: Picture, size: Size = None) -> Figure:
    """The first group's map, then the second's with the arrows, then each word's neighbours."""
    key_height = 0.155 * (len(picture.words) + 1.5)
    everything = np.vstack([picture.xy_a, picture.xy_b, picture.background_a, picture.background_b])
    across, up = np.ptp(everything, axis=0) + 1e-3
    map_height = float(np.clip(3.5 * up / across, 2.6, 4.2))
    figure = new_figure(size, (7.2, map_height + 0.5 + key_height))
    grid = figure.add_gridspec(3, 2, height_ratios=[map_height, 0.2, key_height])
    left, right = figure.add_subplot(grid[0, 0]), figure.add_subplot(grid[0, 1])
    maps = (
        (left, picture.name_a, picture.background_a),
        (right, picture.name_b, picture.background_b),
    )
    for axes, name, background in maps:
        frame(axes, everything)
        axes.set_title(shortened(name, 44))
        axes.scatter(
            background[:, 0], background[:, 1], s=3, color=SHARED_COLOUR, linewidths=0, alpha=0.7
        )
        axes.plot(*picture.xy_a.T, **_BEFORE)
    right.plot(*picture.xy_b.T, **_AFTER)
    for start, end, significant in zip(
        picture.xy_a, picture.xy_b, picture.significant, strict=True
    ):
        arrow(right, start, end, significant)
    _legend(figure.add_subplot(grid[1, :]), picture)
    _key(figure.add_subplot(grid[2, :]), picture)
    settle(figure)
    _label(Labeller(left), Labeller(right), picture)
    return figure


def frame(axes: Axes, points: NDArray[Any]) -> None:
    """Bare axes around the points, with room for labels and one scale in both directions."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.06 * (high - low).max() + 1e-3
    axes.update_datalim([low - margin, high + margin])
    axes.margins(0)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xticks=[], yticks=[])


def arrow(axes: Axes, start: Any, end: Any, significant: bool | None, gap: float = 3) -> None:
    """Solid for a move beyond chance, and dashed for any other."""
    look = {"arrowstyle": "-|>", "mutation_scale": 8, "shrinkA": gap, "shrinkB": gap}
    line = {"color": FAINT_INK, "linewidth": 0.7, "linestyle": "solid" if significant else _DASHED}
    axes.annotate("", tuple(end), tuple(start), arrowprops=look | line, zorder=1.5)


def arrow_key() -> list[Line2D]:
    """The legend's entries for the two kinds of arrow."""
    return [
        Line2D([], [], color=FAINT_INK, linewidth=0.7, label="moved beyond chance"),
        Line2D([], [], color=FAINT_INK, linewidth=0.7, linestyle=_DASHED, label="not significant"),
    ]


def _legend(axes: Axes, picture: Picture) -> None:
    handles = [
        Line2D([], [], label=f"in {shortened(picture.name_a)}", **_BEFORE),
        Line2D([], [], label=f"in {shortened(picture.name_b)}", **_AFTER),
        *arrow_key()[: 1 if all(picture.significant) else 2],
        Line2D([], [], label="moved little", color=SHARED_COLOUR, marker=".", linestyle="none"),
    ]
    axes.axis("off")
    axes.legend(handles=handles, loc="center", ncols=5, fontsize=7, columnspacing=1.2)


def _key(axes: Axes, picture: Picture) -> None:
    """A table under the maps, since no plane can show every word among its own neighbours."""
    rows = [
        (shortened(word, 16), f"{shift:.2f}", listing(a, 50), listing(b, 50))
        for word, shift, a, b in zip(
            picture.words, picture.shifts, picture.neighbours_a, picture.neighbours_b, strict=True
        )
    ]
    near = (f"nearest in {shortened(name, 36)}" for name in (picture.name_a, picture.name_b))
    table(axes, ("word", "shift", *near), rows, (0, 0.14, 0.2, 0.6))


def listing(words: list[str], longest: int) -> str:
    """As many of the words as fit whole."""
    lists = (", ".join(words[:n]) for n in range(len(words), 1, -1))
    return shortened(next((x for x in lists if len(x) <= longest), "".join(words[:1])), longest)


def table(axes: Axes, header: tuple[str, ...], rows: list[Any], columns: tuple[float, ...]) -> None:
    """Rows of text under a ruled header. `columns` are left edges, as shares of the width."""
    axes.axis("off")
    axes.set(xlim=(0, 1), ylim=(len(rows) + 0.7, -0.7))
    axes.axhline(0.5, color=FAINT_INK, linewidth=0.5)
    for line, row in enumerate([header, *rows]):
        for x, text in zip(columns, row, strict=True):
            look = {"weight": "bold" if line and not x else "normal"}
            look["color"] = INK if line else FAINT_INK
            y = line + 0.2 * bool(line) - 0.1
            axes.text(x, y, text, look, fontsize=7, va="center", in_layout=False)


def _label(left: Labeller, right: Labeller, picture: Picture) -> None:
    """The moved words, then the same landmarks on both maps, clear of the arrows."""
    for labeller, xy in ((left, picture.xy_a), (right, picture.xy_b)):
        for point in (*picture.xy_a, *xy):
            labeller.keep_clear(point, 2)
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
