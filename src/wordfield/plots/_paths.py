"""One word's path through a series of groups, among its neighbours in each."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._files import PathLike
from ._data import Waypoint
from ._labels import Labeller, settle, shortened
from ._shifts import arrow, arrow_key, frame, listing, table
from ._style import FAINT_INK, GROUP_COLOURS, SHARED_COLOUR, Size, finish, new_figure, styled


def plot_path(
    word: str,
    steps: Sequence[Waypoint],
    path: PathLike | None,
    size: Size = None,
    greyscale: bool = False,
) -> Figure:
    """Draw a word's path and save it."""
    texts = [text for step in steps for text in (step.group, *step.neighbours)]
    with styled([word, *texts]):
        return finish(path_figure(word, steps, size), path, greyscale)


def path_figure(word: str, steps: Sequence[Waypoint], size: Size = None) -> Figure:
    """The path, and under it a row for each group."""
    key_height = 0.155 * (len(steps) + 1.5)
    figure = new_figure(size, (6, 4.4 + key_height))
    axes, key = figure.subplots(2, height_ratios=[4, key_height])
    stops = [(step, step.xy) for step in steps if step.xy]
    landmarks = _landmarks(steps)
    places = np.array([xy for _, xy in stops])
    others = np.array(list(landmarks.values())).reshape(-1, 2)

    frame(axes, np.vstack([places, others]))
    axes.set_title(shortened(word), weight="bold")
    axes.scatter(*others.T, s=8, color=SHARED_COLOUR, linewidths=0)
    axes.scatter(*places.T, s=30, color=GROUP_COLOURS[0], linewidths=0, zorder=2)
    for (_, start), (step, end) in pairwise(stops):
        arrow(axes, start, end, step.significant)
    figure.legend(handles=arrow_key(), loc="outside lower center", ncols=2, fontsize=7)
    _key(key, steps)
    settle(figure)

    labeller = Labeller(axes)
    for place in places:
        labeller.keep_clear(place, 2.5)
    for start, end in pairwise(places):
        labeller.keep_line_clear(start, end)
    for step, xy in stops:
        labeller.add(shortened(step.group), xy, gaps=(5, 9, 14, 20), fontsize=8, weight="bold")
    for place in others:
        labeller.keep_clear(place, 0.5)
    for word, xy in landmarks.items():
        labeller.add(shortened(word), xy, gaps=(3, 6, 9), fontsize=7, color=FAINT_INK)
    return figure


def _landmarks(steps: Sequence[Waypoint]) -> dict[str, tuple[float, float]]:
    """Each neighbour once, at its mean place among the groups where it is a neighbour."""
    seen: dict[str, list[tuple[float, float]]] = {}
    for step in steps:
        for word, xy in step.landmarks:
            seen.setdefault(word, []).append(xy)
    return {word: tuple(np.mean(points, axis=0)) for word, points in seen.items()}


def _key(axes: Axes, steps: Sequence[Waypoint]) -> None:
    rows = [
        (
            shortened(step.group, 20),
            f"{step.count:,}",
            "–" if step.shift is None else f"{step.shift:.2f}",
            listing(step.neighbours, 64) if step.xy else "(too rare to place)",
        )
        for step in steps
    ]
    table(axes, ("group", "count", "shift", "nearest words"), rows, (0, 0.22, 0.32, 0.4))
