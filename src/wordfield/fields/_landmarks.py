"""What makes the plane readable: its extent, its named regions, and the peaks of a field."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice, product
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .._errors import WordfieldError, require_at_least
from .._query import WordQueries, best, word_of
from ..corpus import Corpus, hidden_words
from ..vectors import function_words, same_stem
from ._field import Field
from ._one_peak import one_peak_places
from ._planar import field_values, rises
from ._shape import Floats, Shape

COMMON_WORDS = 8000  # landmarks are named by words that a reader is likely to know
_NAMES = 6
_MOST_REGIONS, _MOST_PEAKS = 24, 8
_GRID_POINTS = 10_000
_LEAST_HEIGHT = 0.06  # of a peak, as a share of the highest
_REACH = 1 / 28  # of a landmark, as a share of the extent

Frame = tuple[Floats, Floats]  # the low and the high corner


@dataclass(frozen=True, eq=False)
class Region:
    """A busy part of the plane, and the words that live there."""

    location: Floats
    words: list[str]


@dataclass(frozen=True, eq=False)
class Peak:
    """A local maximum of a field, and the words located there.

    `sense` is the key of the sense whose peak it is, or None in a word field.
    """

    location: Floats
    height: float
    words: list[str]
    sense: str | None = None


class Plane(WordQueries):
    """Where the words lie in the plane, and what a place there is called. The base of `Fields`."""

    shape: Shape
    table: Floats  # a row of parameters for each word
    _withheld: Callable[[str], bool] | None = None

    @property
    def layers(self) -> Floats:
        """(V, L, 2D + 1): every word's layers as [v, u, b]."""
        return self.shape.layers(self.table)

    @property
    def locations(self) -> Floats:
        """(V, K, D)"""
        return self.shape.locations(self.table)

    @property
    def weights(self) -> Floats:
        """(V, K)"""
        return self.shape.weights(self.table)

    def named_from(self, corpus: Corpus) -> Self:
        """The same fields, with no landmark named by a word that the corpus's filter hides."""
        if not corpus.filtered and not self._withheld:
            return self
        fields = copy(self)
        fields._withheld = hidden_words(corpus).within
        vars(fields).pop("regions", None)
        return fields

    @cached_property
    def extent(self) -> Frame:
        """The low and high corners of a square that holds nearly all the weight, with a margin."""
        points = self.locations[:COMMON_WORDS].reshape(-1, self.shape.dim)
        weights = self.weights[:COMMON_WORDS].ravel() + 1e-9
        low, high = np.quantile(points, [0.003, 0.997], 0, weights=weights, method="inverted_cdf")
        middle, half = (low + high).astype(float) / 2, 0.54 * float(max(high - low)) + 0.25
        return middle - half, middle + half

    @cached_property
    def regions(self) -> list[Region]:
        """The busiest parts of the plane, largest first, each named by the words found there."""
        centres, strengths = word_centres(self, 3000)
        weights = _keyword_weights(self.index_to_key)
        distances = np.linalg.norm(centres[:, None] - centres, axis=-1) / reach(self.extent)
        density = np.exp(-(distances**2)) @ (np.maximum(strengths, 1e-9) * weights[: len(centres)])
        found: list[Region] = []
        while len(found) < _MOST_REGIONS and density.max() > 0:
            at = density.argmax()
            density[distances[at] < 3.2] = 0
            found.append(Region(centres[at].astype(float), self._names(centres[at], weights, [])))
        return found

    def responding(self, point: ArrayLike, topn: int = 10) -> list[tuple[str, float]]:
        """(word, value) pairs for the words whose fields are highest at a point.

        Raises WordfieldError unless the point has D coordinates.
        """
        require_at_least(0, topn=topn)
        if np.shape(point) != (self.shape.dim,):
            raise WordfieldError(f"A point must have {self.shape.dim} coordinates.")
        values = -self.shape.rest * field_values(self.layers, np.asarray(point, np.float32))
        return [(self.index_to_key[row], float(values[row])) for row in best(values, topn)]

    def _peaks(self, field: Field, similarities: Floats) -> list[Peak]:
        """The field's maxima, highest first, each named by the most similar words found there."""
        tops, apart = _maxima(self.extent, field), 2 * reach(self.extent)
        parts = field.coefficients[:, None] * rises(field.shape, field.layers[:, None], tops)
        heights = parts.sum(axis=0)
        keys = [field.keys[term] for term in parts.argmax(axis=0)]
        nearness = np.maximum(similarities, 0.02)
        own = [self.index_to_key[row] for row in np.flatnonzero(nearness > 0.999)]
        own += [word_of(key) for key in field.keys if key]
        found: list[Peak] = []
        for at in best(heights, len(heights)):
            rivals = [peak.location for peak in found if peak.sense == keys[at]]
            full = keys[at] is None and len(rivals) == _MOST_PEAKS
            if found and (full or heights[at] <= _LEAST_HEIGHT * heights.max()):
                continue
            if all(np.linalg.norm(tops[at] - rival) > apart for rival in rivals):
                names = self._names(tops[at], nearness**2, own)
                found.append(Peak(tops[at], float(heights[at] + field.rest), names, keys[at]))
        return found

    def _names(self, place: Floats, priors: Floats, own: list[str]) -> list[str]:
        """The words whose weight and field are both at a place, common ones slightly preferred.

        No two are forms of one word, and none is a form of one of `own`.
        """
        axes = zip(np.moveaxis(self.locations[:COMMON_WORDS], -1, 0), place, strict=True)
        gaps = sum((values - at) ** 2 for values, at in axes) / reach(self.extent) ** 2
        weight = (self.weights[:COMMON_WORDS] / (1 + gaps) ** 2).sum(axis=1)
        height = np.maximum(rises(self.shape, self.layers[:COMMON_WORDS], place), 0.01)
        scores = priors * weight * height / (np.arange(len(weight)) + 300) ** 0.5
        names = list(own)
        ranked = (self.index_to_key[row] for row in best(scores, len(scores)))
        shown = filterfalse(self._withheld, ranked) if self._withheld else ranked
        for word in islice(shown, 4 * _NAMES):
            if not any(same_stem(word, name) for name in names):
                names.append(word)
        return names[len(own) :][:_NAMES]


def word_centres(fields: Plane, count: int = COMMON_WORDS) -> tuple[Floats, Floats]:
    """Where each of the first words' own field and weight meet best, and how strongly.

    That is not always the heaviest location: some are only off-peak weight.
    """
    layers, locations = fields.layers[:count, None], fields.locations[:count]
    strengths = fields.weights[:count] * rises(fields.shape, layers, locations)
    return locations[np.arange(len(locations)), strengths.argmax(axis=1)], strengths.max(axis=1)


def reach(frame: Frame) -> float:
    """The radius of a landmark, and the width of a sense's peak."""
    return float(frame[1][0] - frame[0][0]) * _REACH


def _keyword_weights(vocabulary: list[str]) -> Floats:
    """Higher for words that say what a region is about: not numbers, letters or function words."""
    words = vocabulary[:COMMON_WORDS]
    plain = np.array([word.isalpha() and not (word.isascii() and len(word) < 4) for word in words])
    plain[: function_words(vocabulary)] = False
    return np.where(plain, 1, 0.1) * np.minimum(np.arange(1, len(words) + 1) / 1000, 1) ** 0.5


def _maxima(frame: Frame, field: Field) -> Floats:
    """The ends of climbs from each sense's centre and, if there are words, from a grid's tops."""
    low, high = frame
    senses = np.array([key is not None for key in field.keys]) & (field.coefficients > 0)
    centres, widths = one_peak_places(field.shape, field.rows[senses])
    tops = _climb(field, centres, widths.min() / 2) if senses.any() else centres
    if senses.any() and all(field.keys):
        return tops
    side = round(_GRID_POINTS ** (1 / len(low)))
    grid = np.stack(np.meshgrid(*np.linspace(low, high, side).T, indexing="ij"), axis=-1)
    values = field(grid)
    maxima = np.ones(values.shape, bool)
    for axis, shift in product(range(len(low)), (1, -1)):
        maxima &= values >= values.take(np.arange(side) + shift, axis, mode="clip")
    starts = grid[maxima][best(values[maxima], 8 * _MOST_PEAKS)]
    return np.concatenate([tops, _climb(field, starts, (high[0] - low[0]) / side).clip(low, high)])


def _climb(field: Field, points: Floats, step: float) -> Floats:
    """Move each point uphill along the axes, by steps that shrink."""
    axes = np.eye(points.shape[1])
    moves = np.concatenate([0 * axes[:1], axes, -axes])
    for size in step * np.array([1, 1, 0.5, 0.5, 0.5, 0.25, 0.25, 0.125, 0.125]):
        tried = points[:, None] + size * moves
        points = tried[np.arange(len(points)), field(tried).argmax(axis=1)]
    return points
