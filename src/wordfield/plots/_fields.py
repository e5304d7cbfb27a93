"""Fields side by side, on one plane and one colour scale."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.contour import QuadContourSet
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .._errors import WordfieldError
from .._files import PathLike
from ..fields import Field, Fields, Peak, Region, is_search, weighted_words
from ..model import Model, Sense, Senses, sense_named
from ._figure import Labeller, drawing
from ._style import FAINT_INK, INK, Floats, Size, check_figure_path, shortened

Subjects = str | Senses | Iterable[str | Senses] | Mapping[str, Field | Senses]

_MOST_PANELS = 24
_PANEL_INCHES, _LINE_INCHES = 2.9, 0.125
_GRID = 240
_WORDS_A_PEAK, _HEAVY_CIRCLES = 3, 8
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


class _Panel(NamedTuple):
    title: str
    field: Field
    peaks: list[Peak]
    senses: dict[str, Sense]  # by key: those that have a peak here
    caption: list[str]  # lines that list the senses, so that none is nameless in a crowded plane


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
    fields, of_senses = (model, None) if isinstance(model, Fields) else (model.fields, model)
    if (dim := fields.locations.shape[-1]) != 2:
        raise WordfieldError(
            f"Only fields in a plane can be drawn, and this model's have {dim} dimensions. "
            "Build it again with the default of 2."
        )
    given = [words] if isinstance(words, str | Senses) else list(words)
    if not 1 <= len(given) <= _MOST_PANELS:
        raise WordfieldError(f"A figure takes 1 to {_MOST_PANELS} fields, not {len(given)}.")
    panels = []
    for each in given:
        title = each.word if isinstance(each, Senses) else each
        shown = words[title] if isinstance(words, Mapping) else each
        panels.append(_panel(fields, of_senses, title, shown, word_fields))
    return _draw(fields, panels, path, size, greyscale)


def _panel(
    fields: Fields, model: Model | None, title: str, shown: str | Field | Senses, word_fields: bool
) -> _Panel:
    notes = []
    if isinstance(shown, str):
        shown, summed = _read(fields, None if word_fields else model, shown)
        notes = [f"A sum of separate fields: {shortened(summed, 60)}"] if summed else []
    field = shown.field if isinstance(shown, Senses) else shown
    senses = shown if isinstance(shown, Senses) else _senses_in(model, field)
    peaks = fields.peaks(field)
    named = {each.key: each for each in senses if each.key in (peak.sense for peak in peaks)}
    for key, sense in named.items():
        share = f"{sense.share:.0%}" if sense.share >= 0.005 else "under 1%"
        notes.append(f"{shortened(key)}, {share}: {shortened(sense.label, 80)}")
    lines = [line for note in notes for line in textwrap.wrap(note, 56, subsequent_indent=" " * 6)]
    return _Panel(title, field, peaks, named, lines)


def _read(fields: Fields, model: Model | None, text: str) -> tuple[Field | Senses, str]:
    """With a model, a word or a search stands for its senses. A sum comes with its terms."""
    if is_search(text, fields.vocabulary):
        if model is None:
            raise WordfieldError(f'"{text}" is a search: it has senses, but no word field.')
        return model.senses(text), ""
    terms = weighted_words(text, fields.vocabulary, fields.sense_key)
    fields.require_learned([term for term, _ in terms])
    (word, weight), *others = terms
    if model is None or others or weight != 1 or fields.sense_key(word):
        return fields.sum(terms), ", ".join(dict(terms)) if others else ""
    return model.senses(word), ""


def _senses_in(model: Model | None, field: Field) -> list[Sense]:
    """The model's senses among a field's terms. One from an edit that was not kept is not."""
    senses = []
    for key, row in zip(field.keys, field.rows, strict=True):
        sense = sense_named(model, key) if model and key and model.fields.sense_key(key) else None
        if sense and np.array_equal(sense.field.rows[0], row):
            senses.append(sense)
    return senses


def _draw(
    fields: Fields, panels: list[_Panel], path: PathLike | None, size: Size, greyscale: bool
) -> Figure:
    x, y = np.linspace(*fields.extent, _GRID).T
    grid = np.stack(np.meshgrid(x, y), axis=-1)
    # Counted from its resting value, words and sums compare.
    heights = np.array([panel.field(grid) - panel.field.rest for panel in panels])
    levels = _levels(heights)
    heaviest = max(np.abs(panel.field.weights).max() for panel in panels) or 1.0
    # In points, so that a circle's area goes with its weight.
    radii = [4.2 * np.sqrt(np.abs(panel.field.weights) / heaviest) for panel in panels]
    peaks = [peak for panel in panels for peak in panel.peaks]
    texts = [text for panel in panels for text in (panel.title, *panel.caption)]
    texts += [word for peak in peaks for word in peak.words]
    texts += [word for region in fields.regions for word in region.words[:1]]
    columns = len(panels) if len(panels) <= 3 else math.ceil(math.sqrt(len(panels)))
    rows = [panels[at : at + columns] for at in range(0, len(panels), columns)]
    lines = sum(max(len(panel.caption) for panel in row) for row in rows)
    height = len(rows) * (_PANEL_INCHES + 0.3) + lines * _LINE_INCHES + 0.4
    with drawing(texts, path, size, (columns * _PANEL_INCHES + 0.75, height), greyscale) as figure:
        figure.set_layout_engine("compressed")
        for k, panel in enumerate(panels):
            axes = figure.add_subplot(len(rows), columns, k + 1, aspect="equal")
            axes.set_title(textwrap.fill(shortened(panel.title, 64), 34), loc="left")
            axes.set_xlabel("\n".join(panel.caption), loc="left", size=6.8, linespacing=1.35)
            norm = Normalize(-levels[-1], levels[-1])
            bands = axes.contourf(x, y, heights[k], levels, cmap=_COLOURS, norm=norm, extend="both")
            # Without edges of their own colour, PDF viewers show hairlines between the bands.
            bands.set(edgecolor="face", linewidth=0.2)
            axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]], xticks=[], yticks=[])
            _draw_locations(axes, panel.field, radii[k])
        _draw_key(figure, bands, peaks)
        for k, panel in enumerate(panels):
            _name_places(figure.axes[k], panel, radii[k], fields.regions)
    return figure


def _levels(heights: Floats) -> Floats:
    """Bands of equal height, one of them centred on rest. A needle does not set the scale."""
    top = max(np.quantile(np.abs(heights), 0.999, axis=(1, 2)).max(), 1e-3)
    step = MaxNLocator(24, steps=[1, 2, 2.5, 5]).tick_values(0, top)[1]
    lowest = np.clip(heights.min(), -top, -step)
    return step * (np.arange(math.floor(lowest / step), math.ceil(top / step) + 2) - 0.5)


def _draw_locations(axes: Axes, field: Field, radii: Floats) -> None:
    """A subtracted word's circles are dotted."""
    for shown, line in ((field.weights > 0, "solid"), (field.weights < 0, "dotted")):
        x, y = field.locations[shown].T
        circles = axes.scatter(x, y, (2 * radii[shown]) ** 2, facecolors="none", edgecolors=INK)
        circles.set(linewidth=0.55, linestyle=line)


def _draw_key(figure: Figure, bands: QuadContourSet, peaks: list[Peak]) -> None:
    all_axes = figure.axes
    low, *_, high = bands.levels
    ticks = [tick for tick in MaxNLocator(6).tick_values(low, high) if low <= tick <= high]
    bar = figure.colorbar(bands, ax=all_axes, shrink=0.8, aspect=28, pad=0.02, ticks=ticks)
    bar.set_label("field, above its resting value")
    marks = {"letter: a sense" if peak.sense else "+ peak, with its words" for peak in peaks}
    key = ["○ location, area by weight", *sorted(marks), "grey: regions"]
    if len(marks) > len(all_axes):
        key[2] = "\n" + key[2]
    figure.supxlabel("     ".join(key), x=0.01, ha="left", size=6.5, color=FAINT_INK)


def _name_places(axes: Axes, panel: _Panel, radii: Floats, regions: list[Region]) -> None:
    """Peaks are named first, senses before the rest. Regions take what room is left."""
    labeller = Labeller(axes)

    def keep_clear(circles: Floats) -> None:
        for circle in circles:
            labeller.keep_clear([panel.field.locations[circle]], radii[circle])

    def name(peak: Peak, lines: list[str]) -> None:
        """In a crowd, the first line is better than none."""
        for text in ("\n".join(lines), "".join(lines[:1])):
            if labeller.add(text, peak.location, _GAPS, size=7.5, weight="bold"):
                break

    for peak in panel.peaks:
        if peak.sense:
            (x, y), letter = peak.location, peak.sense.rpartition("/")[2]
            axes.text(x, y, letter, ha="center", va="center_baseline", **_LETTER)
        else:
            axes.plot(*peak.location, "+", color=INK, markersize=5, markeredgewidth=0.9)
        labeller.keep_clear([peak.location], 5 if peak.sense else 4)
    for peak in panel.peaks:
        if peak.sense in panel.senses:
            parts = re.split(r" (?=\()", shortened(panel.senses[peak.sense].label, 60))
            name(peak, [line for part in parts for line in textwrap.wrap(part, 20)])
    keep_clear(np.argsort(-radii, kind="stable")[:_HEAVY_CIRCLES])
    for peak in panel.peaks:
        if peak.sense not in panel.senses:
            name(peak, [shortened(word) for word in peak.words[:_WORDS_A_PEAK]])
    keep_clear(np.flatnonzero(radii > 1))
    for region in regions:
        word = shortened("".join(region.words[:1]))
        labeller.add(word, region.location, (0, 3, 6), size=6, color=FAINT_INK)
