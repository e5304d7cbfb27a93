"""Shares and uses per million, by period or by category.

Each line has a marker of its own as well as a colour, and in greyscale its own dashes.
"""

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from .._errors import WordfieldError
from .._files import PathLike
from ._figure import drawing
from ._style import FAINT_INK, GROUP_COLOURS, Floats, Size, shortened

Look = dict[str, Any]

_MARKERS = "os^Dv<>pPXh"
_GREYS = ("#000000", "#707070", "#404040")
_DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))
_WIDTH = 6.5  # inches
_HEIGHTS = 3, 2  # of the panels, in proportion
_LETTER = 0.062  # inches: the mean width of small type
_MOST_MARKED, _MOST_CATEGORIES = 40, 45
_HEADROOM = 1.7  # An interval that ends above this many times the highest value is cut off.
_SHADE: Look = {"color": "#000000", "linewidth": 0}
# An unclipped line with no points would otherwise stretch the layout to the figure's corner.
_UNCLIPPED: Look = {"clip_on": False, "in_layout": False, "zorder": 3}
_SMALL: Look = {"size": 6.5, "color": FAINT_INK}


class Course(NamedTuple):
    """What is drawn of a trend or of frequencies: a line for each of the `names`.

    `rows` run through the names within each period. `rise` is a dated change: its name, then its
    place and the ends of its interval, on an axis that has each period at its index.
    """

    title: str
    by: str
    periods: list[str]
    ordered: bool
    names: list[str]
    rows: Sequence[Any]
    share_title: str
    note: str = ""
    rise: tuple[str, float, float, float] | None = None
    unit: str = "text"

    def values(self, *columns: str) -> Floats:
        """(columns, periods, names), with NaN for what is not known."""
        cells = [[getattr(row, column, None) for row in self.rows] for column in columns]
        return np.array(cells, float).reshape(len(columns), len(self.periods), -1)

    def titled(self, title: str | None, by: str | None) -> "Course":
        """With the user's titles whole, or else its own cut to fit."""
        title = shortened(self.title, 48) if title is None else title
        return self._replace(title=title, by=shortened(self.by, 40) if by is None else by)


class _Measure(NamedTuple):
    title: str
    values: Floats  # (3, periods, names): the value, and the ends of its interval
    is_share: bool
    tagged: Floats | None = None  # the shares before they were corrected


def _measures(
    course: Course, measure: str | None, ylabel: str | Sequence[str] | None, bands: bool
) -> list[_Measure]:
    """One for each panel. An only line has all the uses, so its shares must be asked for."""
    if measure not in (None, "share", "rate"):
        raise WordfieldError(f"measure must be share or rate, not {measure!r}.")
    titles = [ylabel] if isinstance(ylabel, str) else ylabel or ()
    share = _Measure(course.share_title, course.values("share", "low", "high"), True)
    corrected = course.values("corrected", "corrected_low", "corrected_high")
    if not np.isnan(corrected).all():
        share = _Measure(f"{share.title}, corrected", corrected, True, share.values[0])
    rates = course.values("per_million", "per_million_low", "per_million_high")
    both = {"share": share, "rate": _Measure("Uses per million words", rates, False)}
    panels = [both[measure]] if measure else list(both.values())[len(course.names) == 1 :]
    if len(titles) > len(panels):
        raise WordfieldError(f"ylabel has {len(titles)} titles, and the figure only {len(panels)}.")
    for k, panel in enumerate(panels):
        panel.values[1:] = panel.values[1:] if bands else np.nan
        panels[k] = panel._replace(title=titles[k]) if k < len(titles) else panel
    return panels


def plot_course(
    course: Course,
    path: PathLike | None = None,
    measure: str | None = None,
    ylabel: str | Sequence[str] | None = None,
    size: Size = None,
    greyscale: bool = False,
    bands: bool = True,
) -> Figure:
    panels = _measures(course, measure, ylabel, bands)
    looks: list[Look] = [
        {"label": shortened(name, 52), "color": colour, "marker": marker, "linestyle": dashes}
        for name, colour, marker, dashes in zip(
            course.names,
            cycle(_GREYS if greyscale else GROUP_COLOURS),
            cycle(_MARKERS),
            cycle(_DASHES if greyscale else _DASHES[:1]),
        )
    ]
    rows = min(len(course.periods), _MOST_CATEGORIES) * (0.1 + 0.08 * len(looks))
    height = 0.7 * sum(_HEIGHTS[: len(panels)]) if course.ordered else min(rows, 9)
    texts = [course.title, course.by, *course.names, *course.periods, *(p.title for p in panels)]
    with drawing(texts, path, size, (_WIDTH, 1.2 + height + 0.09 * len(looks))) as figure:
        (_over_time if course.ordered else _by_category)(figure, course, panels, looks)
        _draw_key(figure, course, panels, looks)
        if course.title:
            figure.suptitle(course.title, x=0.012, ha="left", weight="bold", size=10)
            note = "; ".join(filter(None, ["95% intervals" * bands, course.note]))
            figure.text(0.988, 0.98, note, ha="right", va="top", **_SMALL)
        for axes, panel in zip(figure.axes, panels, strict=True):
            axes.spines[["top", "right"]].set_visible(False)
            if panel.is_share:
                values = axes.yaxis if course.ordered else axes.xaxis
                values.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def _over_time(figure: Figure, course: Course, panels: list[_Measure], looks: list[Look]) -> None:
    figure.subplots(len(panels), sharex=True, height_ratios=_HEIGHTS[: len(panels)])
    x, (counts, units) = np.arange(len(course.periods)), course.values("count", "units")
    for axes, panel in zip(figure.axes, panels, strict=True):
        for k, (look, offset) in enumerate(zip(looks, _offsets(len(looks)) * 0.4, strict=True)):
            _draw_line(axes, panel.values[..., k], counts[:, k], units[:, k] < 2, look, offset)
            if panel.tagged is not None:
                axes.plot(x, panel.tagged[:, k], color=look["color"], linewidth=0.5, alpha=0.6)
                alone = np.where(np.isnan(panel.values[0, :, k]), panel.tagged[:, k], np.nan)
                axes.plot(x, alone, "x", color=look["color"], markersize=4, **_UNCLIPPED)
        if course.rise:
            axes.axvspan(*course.rise[2:], **_SHADE, alpha=0.06, zorder=0)
            axes.axvline(course.rise[1], color=FAINT_INK, linewidth=0.7, dashes=(4, 2), zorder=1)
        letters = int(0.7 * figure.get_figheight() / len(panels) / _LETTER)
        axes.set(ylim=(0, _top(panel)), xlim=(-0.5, len(x) - 0.5))
        axes.set_ylabel(textwrap.fill(panel.title, max(letters, 12)))
    upper, lower, room = figure.axes[0], figure.axes[-1], figure.get_figwidth() - 0.8
    step = int(np.ceil(len(x) * 0.3 / room))
    ticks = [*x[: len(x) - step : step], x[-1]]
    names = [shortened(course.periods[k], 14) for k in ticks]
    slant: Look = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    crowded = (max(map(len, names)) + 1) * len(x) / step * _LETTER > room
    lower.set_xticks(ticks, names, **(slant if crowded else {}))
    lower.set_xlabel(course.by)
    uses = [f"{count:,.0f}" for count in counts.sum(axis=1)]
    if (max(map(len, uses)) + 1) * len(x) * _LETTER < room:
        upper.text(-0.012, 1.045, "uses", ha="right", transform=upper.transAxes, **_SMALL)
        for k, text in enumerate(uses):
            upper.text(k, 1.045, text, ha="center", transform=upper.get_xaxis_transform(), **_SMALL)


def _draw_line(
    axes: Axes, values: Floats, counts: Floats, single: Floats, look: Look, offset: float
) -> None:
    """A band joins periods that have uses and several texts. Any other interval is a pale bar."""
    (value, low, high), x, colour = values, np.arange(len(counts)), look["color"]
    firm = np.pad((counts > 0) & ~single & ~np.isnan(high), 1)
    banded = firm[1:-1] & (firm[:-2] | firm[2:])
    marker, width = (3.5, 1.0) if len(x) <= _MOST_MARKED else (1.2, 0.5)
    look = look | _UNCLIPPED | {"markersize": marker, "linewidth": width}
    axes.plot(x, value, **look)
    look |= {"linestyle": "none", "markerfacecolor": "white"}
    axes.plot(x[single], value[single], **look)
    if not np.isnan(high).all():
        axes.fill_between(x, low, high, banded.tolist(), color=colour, alpha=0.14, linewidth=0)
        bars = x[~banded] + offset, low[~banded], high[~banded]
        axes.vlines(*bars, colour, alpha=0.22, linewidth=np.clip(36 / len(x), 0.8, 3))


def _offsets(lines: int) -> Floats:
    """Intervals stand side by side, so that they do not hide each other."""
    return np.linspace(-0.5, 0.5, lines + 2)[1:-1]


def _top(panel: _Measure) -> float:
    """The wide interval of a thin period must not flatten all the others."""
    if panel.is_share:
        return 1
    value, _, high = np.nan_to_num(panel.values)
    return 1.05 * float(high[high <= _HEADROOM * value.max()].max(initial=value.max())) or 1


def _by_category(figure: Figure, course: Course, panels: list[_Measure], looks: list[Look]) -> None:
    """A row for each category, or for those with the most uses."""
    uses = course.values("count")[0].sum(axis=1).astype(int)
    shown = np.sort(np.argsort(-uses, kind="stable")[:_MOST_CATEGORIES])
    figure.subplots(1, len(panels), sharey=True)
    y = np.arange(len(shown))
    for axes, panel in zip(figure.axes, panels, strict=True):
        drawn = panel._replace(values=panel.values[:, shown])
        for k, (look, offset) in enumerate(zip(looks, _offsets(len(looks)), strict=True)):
            look["linestyle"] = "none"
            value, low, high = drawn.values[..., k]
            axes.plot(value, y + offset, markersize=3.5, **look | _UNCLIPPED)
            axes.hlines(y + offset, low, high, look["color"], linewidth=0.9)
            if panel.tagged is not None:
                axes.plot(panel.tagged[shown, k], y + offset, "|", color=look["color"], alpha=0.6)
        for row in y[::2].tolist():
            axes.axhspan(row - 0.5, row + 0.5, **_SHADE, alpha=0.04)
        axes.set(xlabel=panel.title, xlim=(0, _top(drawn)))
        axes.tick_params(axis="y", length=0)
    left = figure.axes[0]
    left.set_yticks(y, [f"{shortened(course.periods[k], 28)} ({uses[k]:,})" for k in shown])
    part = f": the {len(shown)} of {len(uses):,} with most" if len(shown) < len(uses) else ""
    left.set(ylim=(len(y) - 0.5, -0.5), ylabel=course.by and f"{course.by} (uses{part})")


def _draw_key(figure: Figure, course: Course, panels: list[_Measure], looks: list[Look]) -> None:
    key: list[Any] = [Line2D([], [], markersize=4, linewidth=1, **look) for look in looks]
    if panels[0].tagged is not None:
        mark: Look = {} if course.ordered else {"marker": "|", "linestyle": "none"}
        key.append(Line2D([], [], color=FAINT_INK, linewidth=0.5, label="uncorrected", **mark))
        if course.ordered and np.any(np.isnan(panels[0].values[0]) & ~np.isnan(panels[0].tagged)):
            key.append(Line2D([], [], color=FAINT_INK, label="not audited", marker="x", ls="none"))
    if course.ordered and 1 in course.values("units"):
        hollow: Look = {"marker": "o", "markersize": 4, "mfc": "white", "linestyle": "none"}
        label = f"rests on one {shortened(course.unit, 20)}"
        key.append(Line2D([], [], color=FAINT_INK, label=label, **hollow))
    if course.rise:
        key.append(Patch(label=course.rise[0], **_SHADE, alpha=0.12))
    letters = int(figure.get_figwidth() / _LETTER)
    names = [textwrap.fill(entry.get_label(), max(letters - 10, 10)) for entry in key]
    columns = max(letters // (max(map(len, names)) + 8), 1)
    figure.legend(key, names, loc="outside lower center", ncols=columns, fontsize=7, handlelength=3)
