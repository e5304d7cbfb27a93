"""The Markov map as a figure."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._files import PathLike
from ..corpus import Corpus
from ..markov import MapCache, MapView
from ..model import Model
from ._figure import Labeller, drawing
from ._style import (
    FAINT_INK,
    GROUP_COLOURS,
    SHARED_COLOUR,
    Floats,
    Size,
    check_figure_path,
    shortened,
)

_LABELS = 110
_CANDIDATES = 3000
_MARKERS = "s^Dv<>pPXh"  # one for each of GROUP_COLOURS, so that sources differ in grey too
_SHARED_MARKER = "o"
_SHARED_LEAN = 0.25  # below this, another source uses the word at over half the rate
_OUTLIERS = 0.002  # the share of words that each side of the frame may cut off


def plot_map(
    source: Corpus | Model,
    path: PathLike | None = None,
    *,
    books: Iterable[str] | str | None = None,
    order: int = 1,
    weighting: str = "probability",
    xlabel: str | None = None,
    ylabel: str | None = None,
    size: Size = None,
    greyscale: bool = False,
) -> Figure:
    """Draw the map of a corpus or a model, as the explorer shows it, and save it to `path`.

    `size` is the width and height in inches. Returns the Matplotlib figure. Raises WordfieldError
    for an unknown book or weighting, an order outside 1 to 8, or a path that cannot be written.
    """
    if path is not None:
        check_figure_path(path)
    corpus = source if isinstance(source, Corpus) else source.corpus
    view = MapCache(corpus).view(books, order, weighting)
    if not len(view.word_ids):
        raise WordfieldError(
            "The map of these books has no words. Enable more books, or lower min_count."
        )
    candidates = np.argsort(view.label_rank)[:_CANDIDATES]
    words = [shortened(corpus.vocabulary.words[word]) for word in view.word_ids[candidates]]
    key = _key(list(corpus.groups), view)
    xlabel = _axis_title(2, view.axes[0]) if xlabel is None else xlabel
    ylabel = _axis_title(3, view.axes[1]) if ylabel is None else ylabel
    # Groups past the last colour share it.
    own = to_rgba_array(GROUP_COLOURS).take(view.source, axis=0, mode="clip")
    colours = view.lean[:, None] * own + (1 - view.lean[:, None]) * to_rgba_array(SHARED_COLOUR)
    names = [name for name, _, _ in key]
    with drawing([*words, *names, xlabel, ylabel], path, size, (7, 5.8), greyscale) as figure:
        axes = figure.add_subplot(xlabel=xlabel, ylabel=ylabel)
        axes.spines[["top", "right"]].set_visible(False)
        title = f"{len(view.xy):,} words by what follows them: order {order}, {weighting}"
        axes.set_title(title, loc="left")
        sizes = 2 + 16 * np.sqrt(view.counts / view.counts.max())
        # Rare words first, so that they lie under the frequent.
        x, y = view.xy.T
        axes.scatter(x[::-1], y[::-1], sizes[::-1], colours[::-1, :3], alpha=0.55, linewidths=0)
        if key:
            dots = [Line2D([], [], color=c, marker=marker, ms=5, ls="") for _, c, marker in key]
            figure.legend(dots, names, loc="outside lower center", ncols=4, handletextpad=0)
        _frame(axes, view)
        named = candidates[_name_points(axes, words, view.xy[candidates])]
        markers = _markers(view)[named] if key else np.full(len(named), _SHARED_MARKER)
        for marker in np.unique(markers).tolist():
            rows = named[markers == marker]
            rings = axes.scatter(x[rows], y[rows], 13, colours[rows, :3], marker=marker)
            rings.set(edgecolor="black", linewidth=0.4)
    return figure


def _markers(view: MapView) -> NDArray[np.str_]:
    own = np.array(list(_MARKERS)).take(view.source, mode="clip")
    return np.where(view.lean < _SHARED_LEAN, _SHARED_MARKER, own)


def _key(groups: list[str], view: MapView) -> list[tuple[str, str, str]]:
    """The name, colour and marker of each enabled source, if there is more than one."""
    last = len(GROUP_COLOURS) - 1
    names = {min(group, last): shortened(groups[group]) for group in view.groups.tolist()}
    if (rest := np.count_nonzero(view.groups >= last)) > 1:
        names[last] = f"{rest} others"
    key = [(name, GROUP_COLOURS[group], _MARKERS[group]) for group, name in names.items()]
    return [*key, ("shared", SHARED_COLOUR, _SHARED_MARKER)] if len(view.groups) > 1 else []


def _frame(axes: Axes, view: MapView) -> None:
    """Let no handful of far, minor words shrink all the rest. Say how many are cut off."""
    bulk = np.quantile(view.xy, [_OUTLIERS, 1 - _OUTLIERS], axis=0, method="nearest")
    needed = np.concatenate([bulk, view.xy[view.label_rank < 4 * _LABELS]])
    margin = 0.08 * np.ptp(needed, axis=0) + 1e-3
    low, high = needed.min(axis=0) - margin, needed.max(axis=0) + margin
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    if outside := np.count_nonzero(((view.xy < low) | (view.xy > high)).any(axis=1)):
        axes.set_title(f"{outside:,} beyond the frame", loc="right", size=7, color=FAINT_INK)


def _axis_title(component: int, ends: tuple[list[str], list[str]]) -> str:
    low, high = (", ".join(f"‘{shortened(word, 12)}’" for word in end[:3]) for end in ends)
    parts = [low and f"← before {low}", high and f"before {high} →"]
    return f"Component {component}\n" + "          ".join(filter(None, parts))


def _name_points(axes: Axes, words: list[str], xy: Floats) -> list[int]:
    """Label words in the order given, and say which found room."""
    labeller, named = Labeller(axes), []
    for number, (word, point) in enumerate(zip(words, xy, strict=True)):
        if labeller.is_clear(point, 4) and labeller.add(word, point, gaps=(3.5,), fontsize=7):
            labeller.keep_clear([point], 2)
            named.append(number)
            if len(named) == _LABELS:
                break
    return named
