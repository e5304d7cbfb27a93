"""Fields side by side, on one plane and one colour scale."""

import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.contour import QuadContourSet
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .._files import PathLike
from ..fields import Field, Fields, Peak, Region
from ..model import Model
from ._labels import Labeller, settle, shortened
from ._panels import Panel, Subjects, panels_of
from ._style import FAINT_INK, INK, Size, check_figure_path, finish, new_figure, styled

_PANEL_INCHES, _LINE_INCHES = 2.9, 0.125
_GRID = 240
_WORDS_A_PEAK = 3
_HEAVY_CIRCLES = 8
_GAPS = 10, 14, 18, 24  # points from a peak to its name
_LETTER: dict[str, Any] = {
    "size": 7,
    "weight": "bold",
    "color": "white",
    "bbox": {"boxstyle": "circle,pad=0.12", "facecolor": INK, "linewidth": 0},
}
# Troughs are pale, so that in grey only the peaks are dark.
_COLOURS = LinearSegmentedColormap.from_list(
    "field",
    [(0, "#8fb4d4"), (0.5, "white"), (0.58, "#fde3b5"), (0.74, "#f09a48"), (1, "#9c2a12")],
)


def plot_fields(
    model: Model | Fields,
    words: Subjects,
    path: PathLike | None = None,
    *,
    word_fields: bool = False,
    size: Size = None,
    greyscale: bool = False,
) -> Figure:
    """Draw a panel for each word, key, sum or sentence, and save the figure to `path`.

    A word is drawn as the sum of its senses, each peak lettered and named. With `word_fields`, or
    given bare `Fields`, it is drawn as its word field, whose peaks are named by the words on them.
    `words` may also hold `Senses`, or map titles to fields. Circles are a field's locations, with
    area by weight. Returns the Matplotlib figure. Raises UnknownWordError for an unknown word, and
    WordfieldError for fields that are not in a plane or a path that cannot be written.

        wf.plot_fields(model, ["bank", "bank/b + boat"], "bank.png")
    """
    if path is not None:
        check_figure_path(path)
    panels = panels_of(model, words, word_fields)
    fields = model if isinstance(model, Fields) else model.fields
    x, y = np.linspace(*fields.extent, _GRID).T
    grid = np.stack(np.meshgrid(x, y), axis=-1)
    # Counted from its resting value, words and sums compare.
    heights = [panel.field(grid) - panel.field.rest for panel in panels]
    heaviest = max(np.abs(panel.field.weights).max() for panel in panels) or 1.0
    texts = [text for panel in panels for text in (panel.title, *_caption(panel))]
    texts += [word for panel in panels for peak in panel.peaks for word in peak.words]
    with styled([*texts, *(word for region in fields.regions for word in region.words[:1])]):
        figure, all_axes = _layout(panels, size)
        levels = _levels(np.array(heights))
        for axes, panel, height in zip(all_axes, panels, heights, strict=True):
            contours = _draw_heights(axes, x, y, height, levels)
            _draw_locations(axes, panel.field, _radii(panel.field, heaviest))
        _draw_key(figure, contours, all_axes, [peak for panel in panels for peak in panel.peaks])
        settle(figure)
        for axes, panel in zip(all_axes, panels, strict=True):
            _name_places(axes, panel, _radii(panel.field, heaviest), fields.regions)
    return finish(figure, path, greyscale)


def _caption(panel: Panel) -> list[str]:
    """Lines that list the senses, so that none is nameless where the plane is crowded."""
    lines = []
    if panel.summed:
        terms = shortened(", ".join(dict.fromkeys(panel.summed)), 60)
        lines = textwrap.wrap(f"A sum of separate fields: {terms}", 56, subsequent_indent="      ")
    for key, sense in panel.senses.items():
        share = f"{sense.share:.0%}" if sense.share >= 0.005 else "under 1%"
        line = f"{shortened(key)}, {share}: {shortened(sense.label, 80)}"
        lines += textwrap.wrap(line, 56, subsequent_indent="      ")
    return lines


def _layout(panels: list[Panel], size: Size) -> tuple[Figure, list[Axes]]:
    columns = len(panels) if len(panels) <= 3 else math.ceil(math.sqrt(len(panels)))
    captions = [_caption(panel) for panel in panels]
    lines = [max(map(len, captions[at : at + columns])) for at in range(0, len(panels), columns)]
    height = len(lines) * (_PANEL_INCHES + 0.3) + sum(lines) * _LINE_INCHES + 0.4
    figure = new_figure(size, (columns * _PANEL_INCHES + 0.75, height), "compressed")
    for number, (panel, caption) in enumerate(zip(panels, captions, strict=True), 1):
        axes = figure.add_subplot(len(lines), columns, number, aspect="equal", xticks=[], yticks=[])
        axes.set_title(textwrap.fill(shortened(panel.title, 64), 34), loc="left")
        axes.set_xlabel("\n".join(caption), loc="left", size=6.8, linespacing=1.35)
    return figure, figure.axes


def _levels(heights: NDArray[Any]) -> NDArray[Any]:
    """Bands of equal height, one of them centred on rest. A needle does not set the scale."""
    top = max(np.quantile(np.abs(heights), 0.999, axis=(1, 2)).max(), 1e-3)
    step = MaxNLocator(24, steps=[1, 2, 2.5, 5]).tick_values(0, top)[1]
    lowest = np.clip(heights.min(), -top, -step)
    return step * (np.arange(math.floor(lowest / step), math.ceil(top / step) + 2) - 0.5)


def _draw_heights(
    axes: Axes, x: NDArray[Any], y: NDArray[Any], height: NDArray[Any], levels: NDArray[Any]
) -> QuadContourSet:
    norm = Normalize(-levels[-1], levels[-1])
    contours = axes.contourf(x, y, height, levels, cmap=_COLOURS, norm=norm, extend="both")
    # Without edges of their own colour, PDF viewers show hairlines between the bands.
    contours.set(edgecolor="face", linewidth=0.2)
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]])
    return contours


def _radii(field: Field, heaviest: float) -> NDArray[Any]:
    """In points, so that a circle's area goes with its weight."""
    return 4.2 * np.sqrt(np.abs(field.weights) / heaviest)


def _draw_locations(axes: Axes, field: Field, radii: NDArray[Any]) -> None:
    """A subtracted word's circles are dotted."""
    for shown, line in ((field.weights > 0, "solid"), (field.weights < 0, "dotted")):
        x, y = field.locations[shown].T
        circles = axes.scatter(x, y, (2 * radii[shown]) ** 2, facecolors="none", edgecolors=INK)
        circles.set(linewidth=0.55, linestyle=line)


def _draw_key(
    figure: Figure, contours: QuadContourSet, all_axes: list[Axes], peaks: list[Peak]
) -> None:
    low, *_, high = contours.levels
    ticks = [tick for tick in MaxNLocator(6).tick_values(low, high) if low <= tick <= high]
    bar = figure.colorbar(contours, ax=all_axes, shrink=0.8, aspect=28, pad=0.02, ticks=ticks)
    bar.set_label("field, above its resting value")
    marks = {"letter: a sense" if peak.sense else "+ peak, with its words" for peak in peaks}
    key = ["○ location, area by weight", *sorted(marks), "grey: regions"]
    if len(marks) > len(all_axes):
        key[2] = "\n" + key[2]
    figure.supxlabel("     ".join(key), x=0.01, ha="left", size=6.5, color=FAINT_INK)


def _name_places(axes: Axes, panel: Panel, radii: NDArray[Any], regions: list[Region]) -> None:
    """Peaks are named first, senses before the rest. Regions take what room is left."""
    labeller = Labeller(axes)

    def keep_clear(circles: NDArray[Any]) -> None:
        for circle in circles:
            labeller.keep_clear(panel.field.locations[circle].tolist(), radii[circle])

    def name(peak: Peak, texts: Iterable[str]) -> None:
        """The first of the texts that fits: in a crowd, one word is better than none."""
        for text in texts:
            if labeller.add(text, peak.location.tolist(), _GAPS, size=7.5, weight="bold"):
                break

    for peak in panel.peaks:
        if peak.sense:
            (x, y), letter = peak.location, peak.sense.rpartition("/")[2]
            axes.text(x, y, letter, ha="center", va="center_baseline", **_LETTER)
        else:
            axes.plot(*peak.location, "+", color=INK, markersize=5, markeredgewidth=0.9)
        labeller.keep_clear(peak.location.tolist(), 5 if peak.sense else 4)
    for peak in panel.peaks:
        if peak.sense in panel.senses:
            parts = re.split(r" (?=\()", shortened(panel.senses[peak.sense].label, 60))
            lines = [line for part in parts for line in textwrap.wrap(part, 20)]
            name(peak, ["\n".join(lines), "".join(lines[:1])])
    keep_clear(np.argsort(-radii, kind="stable")[:_HEAVY_CIRCLES])
    for peak in panel.peaks:
        if peak.sense not in panel.senses:
            words = [shortened(word) for word in peak.words[:_WORDS_A_PEAK]]
            name(peak, ["\n".join(words), "".join(words[:1])])
    keep_clear(np.flatnonzero(radii > 1))
    for region in regions:
        word = shortened("".join(region.words[:1]))
        labeller.add(word, region.location.tolist(), (0, 3, 6), size=6, color=FAINT_INK)
