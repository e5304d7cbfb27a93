"""Where words stand on one side of many splits at once, and how uncertain that is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._contexts import Cells, Floats

FEWEST_UNITS = 3
_ALIKE = 0.2  # the correlation that is assumed between two contexts of a word in one unit


@dataclass(frozen=True)
class Side:
    """Each array is (n_splits, n_words); `place` has the dimensions as a third axis."""

    place: Floats
    noise: Floats  # the expected squared distance of `place` from the true one
    count: Floats
    units: Floats  # how many hold the word
    evidence: Floats  # the same, discounted where a few of them carry most of the weight

    def enough(self, min_each: int) -> NDArray[np.bool_]:
        """Where a word has a place worth using."""
        return enough(self.count, self.units, min_each)


def enough(counts: NDArray[Any], units: NDArray[Any], min_each: int) -> NDArray[np.bool_]:
    """Where a word is frequent and widespread enough."""
    return (counts >= min_each) & (units >= FEWEST_UNITS)


def worth(n: Floats) -> Floats:
    """What n occurrences in one unit weigh."""
    return n / (1 + _ALIKE * (n - 1))


def estimate(cells: Cells, members: NDArray[Any]) -> Side:
    """Average the cells m of the units that each row of `members` (n_splits, n_units) holds.

    A cell of n occurrences weighs a = n / (1 + 0.2 (n - 1)), so a burst counts for five at most.
    place = sum(a m) / sum(a), and noise = sum(a^2 |m - place|^2) / (sum(a)^2 - sum(a^2)).
    An entry of `members` is 0 for a unit left out, and otherwise 1 or more, by which `a` is scaled.
    """
    scale = members.astype(np.float32)
    powers = np.sign(scale), scale, scale * scale

    def total(values: Floats, power: int) -> Floats:
        return np.tensordot(powers[power], values, 1)

    n, m = cells.counts.astype(np.float32), cells.means
    a = worth(n)
    weight, squares = np.maximum(total(a, 1), 1), np.maximum(total(a**2, 2), 1)
    place = total(a[..., None] * m, 1)
    place /= weight[..., None]
    scatter = (
        total(a**2 * dot(m, m), 2)
        - 2 * dot(place, total(a[..., None] ** 2 * m, 2))
        + squares * dot(place, place)
    )
    noise = np.maximum(scatter, 0) / np.maximum(weight**2 - squares, 1)
    return Side(place, noise, total(n, 0), total(np.sign(n), 0), weight**2 / squares)


def dot(x: Floats, y: Floats) -> Floats:
    """Inner products along the last axis."""
    return np.einsum("...k,...k->...", x, y)
