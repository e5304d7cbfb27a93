"""Fields side by side, on one plane and one colour scale."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.contour import QuadContourSet
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._files import PathLike
from ..fields import Field, Fields
from ..model import Model
from ._labels import Labeller, settle, shortened
from ._style import FAINT_INK, INK, check_figure_path, save, styled

_Marks = list[tuple[Any, list[str]]]  # places, and the words to write there

_MOST_PANELS = 24
_PANEL_INCHES = 2.9
_GRID = 240
_WORDS_A_PEAK = 3
_HEAVY_CIRCLES = 8
# Troughs are pale, so that in grey only the peaks are dark.
_COLOURS = LinearSegmentedColormap.from_list(
    "field",
    [(0, "#8fb4d4"), (0.5, "white"), (0.58, "#fde3b5"), (0.74, "#f09a48"), (1, "#9c2a12")],
)


def plot_fields(
    model: Model | Fields,
    words: str | Iterable[str] | Mapping[str, Field],
    path: PathLike | None = None,
) -> Figure:
    """Draw a panel for each word, sum or sentence, and save the figure to `path`.

    `words` may also map titles to fields. Circles are a field's locations, with area by weight;
    its peaks are named by the words that live on them, and other regions in grey.
    """
    if path is not None:
        check_figure_path(path)
    fields = model if isinstance(model, Fields) else model.fields
    panels = _panels(fields, words)
    x, y = np.linspace(*fields.extent, _GRID).T
    grid = np.stack(np.meshgrid(x, y), axis=-1)
    # Counted from its resting value, words and sums compare.
    heights = [field(grid) - field._rest for _, field in panels]
    peaks = [_marks(fields.peaks(field), _WORDS_A_PEAK) for _, field in panels]
    regions = _marks(fields.regions, 1)
    names = [word for marks in (*peaks, regions) for _, words in marks for word in words]
    heaviest = max(np.abs(field.weights).max() for _, field in panels) or 1.0
    with styled([*names, *(title for title, _ in panels)]):
        figure, all_axes = _layout([title for title, _ in panels])
        levels = _levels(np.array(heights))
        for axes, (_, field), height in zip(all_axes, panels, heights, strict=True):
            contours = _draw_heights(axes, x, y, height, levels)
            _draw_locations(axes, field, _radii(field, heaviest))
        _draw_key(figure, contours, all_axes)
        settle(figure)
        for axes, (_, field), own in zip(all_axes, panels, peaks, strict=True):
            _name_places(axes, field, _radii(field, heaviest), own, regions)
    if path is not None:
        save(figure, path)
    return figure


def _panels(
    fields: Fields, words: str | Iterable[str] | Mapping[str, Field]
) -> list[tuple[str, Field]]:
    if (dim := fields.locations.shape[-1]) != 2:
        raise WordfieldError(
            f"Only fields in a plane can be drawn, and this model's have {dim} dimensions. "
            "Build it again with the default of 2."
        )
    titles = [words] if isinstance(words, str) else list(words)
    if not 1 <= len(titles) <= _MOST_PANELS:
        raise WordfieldError(f"A figure takes 1 to {_MOST_PANELS} fields, not {len(titles)}.")
    return [(t, words[t] if isinstance(words, Mapping) else fields.parse(t)) for t in titles]


def _marks(places: Iterable[Any], n_words: int) -> _Marks:
    return [(p.location, [shortened(word) for word in p.words[:n_words]]) for p in places]


def _layout(titles: list[str]) -> tuple[Figure, list[Axes]]:
    columns = len(titles) if len(titles) <= 3 else math.ceil(math.sqrt(len(titles)))
    rows = math.ceil(len(titles) / columns)
    size = (columns * _PANEL_INCHES + 0.75, rows * (_PANEL_INCHES + 0.3) + 0.2)
    figure = Figure(figsize=size, layout="compressed")
    for number, title in enumerate(titles, 1):
        axes = figure.add_subplot(rows, columns, number, aspect="equal", xticks=[], yticks=[])
        axes.set_title(textwrap.fill(shortened(title, 64), 34), loc="left")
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


def _draw_key(figure: Figure, contours: QuadContourSet, all_axes: list[Axes]) -> None:
    low, *_, high = contours.levels
    ticks = [tick for tick in MaxNLocator(6).tick_values(low, high) if low <= tick <= high]
    bar = figure.colorbar(contours, ax=all_axes, shrink=0.8, aspect=28, pad=0.02, ticks=ticks)
    bar.set_label("field, above its resting value")
    key = "○ location, area by weight     + peak, with its words     grey: regions"
    figure.supxlabel(key, x=0.01, ha="left", size=6.5, color=FAINT_INK)


def _name_places(
    axes: Axes, field: Field, radii: NDArray[Any], peaks: _Marks, regions: _Marks
) -> None:
    """Peaks are named first, clear of the heavy circles. Regions take what room is left."""
    labeller = Labeller(axes)

    def keep_clear(circles: NDArray[Any]) -> None:
        for circle in circles:
            labeller.keep_clear(field.locations[circle].tolist(), radii[circle])

    keep_clear(np.argsort(-radii, kind="stable")[:_HEAVY_CIRCLES])
    for location, _ in peaks:
        axes.plot(*location, "+", color=INK, markersize=5, markeredgewidth=0.9)
        labeller.keep_clear(location, 4)
    for location, words in peaks:
        # In a crowd, one word is better than none.
        for text in ("\n".join(words), "".join(words[:1])):
            if labeller.add(text, location, (7, 11, 15, 20), fontsize=7.5, fontweight="bold"):
                break
    keep_clear(np.flatnonzero(radii > 1))
    for location, words in regions:
        labeller.add("".join(words), location, (0, 3, 6), fontsize=6, color=FAINT_INK)
