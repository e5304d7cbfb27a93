"""The shares of a word's senses, and their uses per million, by period or by category.

Each sense has a marker of its own as well as a colour, so the figure prints in grey.
"""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from .._files import PathLike
from ._data import Course, Floats
from ._labels import shortened
from ._style import FAINT_INK, GROUP_COLOURS, check_figure_path, save, styled

Look = dict[str, Any]
Step = tuple[str, list[float]]  # Its name, and its place and the ends of its interval on the axis.

_MARKERS = "os^Dv<>pPXh"
_MOST_TICKS, _MOST_MARKED, _MOST_CATEGORIES = 16, 40, 45
_BAND: Look = {"color": "#000000", "alpha": 0.07, "linewidth": 0}
_TITLES = ("Share of the word’s uses", "Uses per million words")


def plot_course(course: Course, note: str, step: Step | None, path: PathLike | None) -> Figure:
    """Draw a trend and, given a path, save it. `note` stands beside the title."""
    if path is not None:
        check_figure_path(path)
    pairs = zip(course.senses, cycle(GROUP_COLOURS), cycle(_MARKERS))
    looks: list[Look] = [
        {"label": shortened(name, 52), "color": c, "marker": m} for name, c, m in pairs
    ]
    with styled([course.word, course.by, *course.senses, *course.periods]):
        figure = (_over_time if course.ordered else _by_category)(course, looks)
        key: list[Any] = [Line2D([], [], markersize=4, linewidth=1, **look) for look in looks]
        if step:
            for axes in figure.axes:
                axes.axvspan(*step[1][1:], **_BAND, zorder=0)
                axes.axvline(step[1][0], color=FAINT_INK, linewidth=0.7, dashes=(4, 2), zorder=1)
            key.append(Patch(label=step[0], color="#000000", alpha=0.12, linewidth=0))
        figure.set_figheight(figure.get_figheight() + 0.17 * ((len(key) + 1) // 2))
        figure.legend(handles=key, loc="outside lower center", ncols=2, fontsize=7)
        figure.suptitle(shortened(course.word, 48), x=0.012, ha="left", weight="bold", size=10)
        caption = "; ".join(filter(None, ["95% intervals", note]))
        figure.text(0.988, 0.98, caption, ha="right", va="top", size=7, color=FAINT_INK)
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
    if path is not None:
        save(figure, path)
    return figure


def _over_time(course: Course, looks: list[Look]) -> Figure:
    """An only sense has all the uses, so it gets no panel of shares."""
    heights = [3, 2] if len(looks) > 1 else [2]
    figure = Figure(figsize=(6.5, 1.2 + 0.7 * sum(heights)), layout="constrained")
    figure.subplots(len(heights), sharex=True, height_ratios=heights)
    upper, lower = figure.axes[0], figure.axes[-1]
    x = np.arange(len(course.periods))
    for axes, values, title in zip(
        figure.axes[::-1], (course.rates, course.shares), _TITLES[::-1], strict=False
    ):
        for (value, low, high), look, offset in zip(
            values.transpose(2, 0, 1), looks, _offsets(len(looks)) * 0.45, strict=True
        ):
            size, width = (3.5, 0.8) if len(x) <= _MOST_MARKED else (1.2, 0.4)
            axes.vlines(x + offset, low, high, look["color"], alpha=0.55, linewidth=width)
            axes.plot(
                x + offset, value, markersize=size, linewidth=1.2 * width, clip_on=False, **look
            )
        axes.set_ylabel(title)
    upper.set(ylim=(0, 1), xlim=(-0.5, len(x) - 0.5))
    if upper is not lower:
        upper.yaxis.set_major_formatter(PercentFormatter(1))
    lower.set(ylim=(0, _highest(course.rates)), xlabel=shortened(course.by, 40))
    ticks = x[:: -(-len(x) // _MOST_TICKS)]
    names = [shortened(course.periods[k], 14) for k in ticks]
    slant: Look = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    lower.set_xticks(ticks, names, **(slant if sum(map(len, names)) > 70 else {}))
    if len(ticks) == len(x):
        _count_above(upper, course.counts.sum(axis=1))
    return figure


def _offsets(senses: int) -> Floats:
    """Senses stand side by side, so that their intervals do not hide each other."""
    return np.linspace(-0.5, 0.5, senses + 2)[1:-1]


def _highest(rates: Floats) -> float:
    """The wide interval of one thin period must not flatten all the others."""
    return float(min(np.nanmax(rates[2]), 1.6 * np.nanmax(rates[0]))) * 1.03


def _count_above(axes: Axes, uses: Floats) -> None:
    look: Look = {"va": "bottom", "size": 6.5, "color": FAINT_INK}
    axes.text(-0.012, 1.045, "uses", ha="right", transform=axes.transAxes, **look)
    for k, count in enumerate(uses.tolist()):
        axes.text(k, 1.045, f"{count:,}", ha="center", transform=axes.get_xaxis_transform(), **look)


def _by_category(course: Course, looks: list[Look]) -> Figure:
    """A row for each category, or for those that use the word most."""
    uses = course.counts.sum(axis=1)
    shown = np.sort(np.argsort(-uses, kind="stable")[:_MOST_CATEGORIES])
    height = 1.1 + len(shown) * min(0.1 + 0.08 * len(looks), 9 / len(shown))
    figure = Figure(figsize=(6.5, height), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    y, offsets = np.arange(len(shown)), _offsets(len(looks))
    for axes, values, title in zip(
        (left, right), (course.shares, course.rates), _TITLES, strict=True
    ):
        each = values[:, shown].transpose(2, 0, 1)
        for (value, low, high), look, offset in zip(each, looks, offsets, strict=True):
            axes.hlines(y + offset, low, high, look["color"], linewidth=0.9)
            axes.plot(value, y + offset, markersize=3.5, linestyle="none", clip_on=False, **look)
        for row in y[::2].tolist():
            axes.axhspan(row - 0.5, row + 0.5, **_BAND | {"alpha": 0.04})
        axes.set_xlabel(title)
        axes.tick_params(axis="y", length=0)
    left.set_yticks(y, [f"{shortened(course.periods[k], 28)} ({uses[k]:,})" for k in shown])
    part = f": the {len(shown)} of {len(uses):,} with most" if len(shown) < len(uses) else ""
    left.set(xlim=(0, 1), ylim=(len(y) - 0.5, -0.5), ylabel=f"{shortened(course.by)} (uses{part})")
    left.xaxis.set_major_formatter(PercentFormatter(1))
    right.set_xlim(0, _highest(course.rates[:, shown]))
    return figure
