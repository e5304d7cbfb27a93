"""A plane in which to show a few shifts. It illustrates them; they are measured elsewhere."""

from collections.abc import Sequence

import numpy as np

from ...plots import Picture
from ...vectors import unit
from ._contexts import Floats
from ._evidence import Evidence
from ._shift import Shift
from ._units import Integers

_BACKGROUND = 600


def picture(evidence: Evidence, order: Integers, rows: Sequence[Shift]) -> Picture:
    """Project the first words of `order`, whose rows these are, among its least moved half."""
    shown = order[: len(rows)]
    steady = np.sort(order[max(len(shown), len(order) // 2) :])[:_BACKGROUND]
    moved, background = (unit(evidence.measures.places[:, ids]) for ids in (shown, steady))
    axes = plane(moved[0] - moved[1], background.mean(axis=0))
    words = evidence.source.corpus.vocabulary.words
    return Picture(
        name_a=evidence.groups[0].name,
        name_b=evidence.groups[1].name,
        words=[row.word for row in rows],
        xy_a=moved[0] @ axes,
        xy_b=moved[1] @ axes,
        shifts=[row.shift for row in rows],
        significant=[row.significant for row in rows],
        neighbours_a=[row.neighbours_a for row in rows],
        neighbours_b=[row.neighbours_b for row in rows],
        background=[words[word] for word in steady],
        background_a=background[0] @ axes,
        background_b=background[1] @ axes,
    )


def plane(*clouds: Floats) -> Floats:
    """The two axes (dim, 2) that keep most of the clouds, each cloud counting equally."""
    scaled = np.vstack([cloud / max(float(np.linalg.norm(cloud)), 1e-9) for cloud in clouds])
    scaled = np.pad(scaled, [(0, 2), (0, 2)])  # so that there are always two axes
    axes = np.linalg.svd(scaled, full_matrices=False)[2][:2, :-2]
    return (axes * np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]).T
