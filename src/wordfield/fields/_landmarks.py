"""What makes the plane readable: its extent, its named regions, and the peaks of a field."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import filterfalse, islice, product
from typing import Protocol

import numpy as np

from .._query import best, word_of
from ..vectors import function_words, same_stem
from ._field import Field
from ._one_peak import one_peak_places
from ._planar import rises
from ._shape import Floats, Shape

Frame = tuple[Floats, Floats]  # the low and the high corner

COMMON_WORDS = 8000  # landmarks are named by words that a reader is likely to know
_NAMES = 6
_MOST_REGIONS = 24
_MOST_PEAKS = 8
_GRID_POINTS = 10_000
_LEAST_HEIGHT = 0.06  # of a peak, as a share of the highest
_REACH = 1 / 28  # of a landmark, as a share of the extent


@dataclass(frozen=True, eq=False)
class Region:
    """A busy part of the plane, and the words that live there."""

    location: Floats
    words: list[str]


@dataclass(frozen=True, eq=False)
class Peak:
    """A summit of a field, and the words that live there.

    `sense` is the key of the sense whose peak it is, or None in a word field.
    """

    location: Floats
    height: float
    words: list[str]
    sense: str | None = None


class Plane(Protocol):
    """What is needed here of `Fields`."""

    shape: Shape
    withheld: Callable[[str], bool]

    @property
    def index_to_key(self) -> list[str]: ...
    @property
    def layers(self) -> Floats: ...
    @property
    def locations(self) -> Floats: ...
    @property
    def weights(self) -> Floats: ...


def extent(fields: Plane) -> Frame:
    """A square that holds nearly all the weight, with a margin."""
    points = fields.locations[:COMMON_WORDS].reshape(-1, fields.locations.shape[-1])
    weights = np.broadcast_to(fields.weights[:COMMON_WORDS].reshape(-1, 1) + 1e-9, points.shape)
    low, high = np.quantile(points, [0.003, 0.997], axis=0, weights=weights, method="inverted_cdf")
    middle, half = (low + high).astype(float) / 2, 0.54 * float(max(high - low)) + 0.25
    return middle - half, middle + half


def word_homes(fields: Plane, count: int = COMMON_WORDS) -> tuple[Floats, Floats]:
    """Where each of the first words' own field and weight meet best, and how strongly.

    That is not always the heaviest location: some are only off-peak weight.
    """
    layers, locations = fields.layers[:count, None], fields.locations[:count]
    strengths = fields.weights[:count] * rises(fields.shape, layers, locations)
    return locations[np.arange(len(locations)), strengths.argmax(axis=1)], strengths.max(axis=1)


def regions(fields: Plane, frame: Frame) -> list[Region]:
    """Take the place where most words are at home, name it, set it aside, and repeat."""
    homes, strengths = word_homes(fields, 3000)
    weights = _keyword_weights(fields)
    distances = np.linalg.norm(homes[:, None] - homes, axis=-1) / reach(frame)
    density = np.exp(-(distances**2)) @ (np.maximum(strengths, 1e-9) * weights[: len(homes)])
    found: list[Region] = []
    while len(found) < _MOST_REGIONS and density.max() > 0:
        centre = density.argmax()
        density[distances[centre] < 3.2] = 0
        found.append(
            Region(homes[centre].astype(float), _names(fields, frame, homes[centre], weights, []))
        )
    return found


def _keyword_weights(fields: Plane) -> Floats:
    """Higher for words that say what a region is about: not numbers, letters or function words."""
    words = fields.index_to_key[:COMMON_WORDS]
    plain = np.array([word.isalpha() and not (word.isascii() and len(word) < 4) for word in words])
    plain[: function_words(fields.index_to_key)] = False
    return np.where(plain, 1, 0.1) * np.minimum(np.arange(1, len(words) + 1) / 1000, 1) ** 0.5


def peaks(fields: Plane, frame: Frame, field: Field, similarities: Floats) -> list[Peak]:
    """The field's summits, highest first, each named by the most similar words that live there."""
    tops = _summits(frame, field)
    parts = field.coefficients[:, None] * rises(field.shape, field.layers[:, None], tops)
    heights = parts.sum(axis=0)
    keys = [field.keys[term] for term in parts.argmax(axis=0)]
    nearness = np.maximum(similarities, 0.02)
    own = [fields.index_to_key[row] for row in np.flatnonzero(nearness > 0.999)]
    own += [word_of(key) for key in field.keys if key]
    found: list[Peak] = []
    for at in best(heights, len(heights)):
        full = keys[at] is None and sum(peak.sense is None for peak in found) == _MOST_PEAKS
        if found and (full or heights[at] <= _LEAST_HEIGHT * heights.max()):
            continue
        rivals = (peak for peak in found if peak.sense == keys[at])
        if all(np.linalg.norm(tops[at] - peak.location) > 2 * reach(frame) for peak in rivals):
            names = _names(fields, frame, tops[at], nearness**2, own)
            found.append(Peak(tops[at], float(heights[at] + field.rest), names, keys[at]))
    return found


def _summits(frame: Frame, field: Field) -> Floats:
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
    summits = np.ones(values.shape, bool)
    for axis, shift in product(range(len(low)), (1, -1)):
        summits &= values >= values.take(np.arange(side) + shift, axis, mode="clip")
    starts = grid[summits][best(values[summits], 8 * _MOST_PEAKS)]
    return np.concatenate([tops, _climb(field, starts, (high[0] - low[0]) / side).clip(low, high)])


def reach(frame: Frame) -> float:
    """The radius of a landmark, and the width of a sense's peak."""
    return float(frame[1][0] - frame[0][0]) * _REACH


def _climb(field: Field, points: Floats, step: float) -> Floats:
    """Move each point uphill along the axes, by steps that shrink."""
    axes = np.eye(points.shape[1])
    moves = np.concatenate([0 * axes[:1], axes, -axes])
    for size in step * np.array([1, 1, 0.5, 0.5, 0.5, 0.25, 0.25, 0.125, 0.125]):
        tried = points[:, None] + size * moves
        points = tried[np.arange(len(points)), field(tried).argmax(axis=1)]
    return points


def _names(fields: Plane, frame: Frame, place: Floats, priors: Floats, own: list[str]) -> list[str]:
    """The words whose weight and field are both at a place, with a mild preference for common ones.

    No two are forms of one word, and none is a form of one of `own`.
    """
    axes = zip(np.moveaxis(fields.locations[:COMMON_WORDS], -1, 0), place, strict=True)
    gaps = sum((values - at) ** 2 for values, at in axes) / reach(frame) ** 2
    weight = (fields.weights[:COMMON_WORDS] / (1 + gaps) ** 2).sum(axis=1)
    height = np.maximum(rises(fields.shape, fields.layers[:COMMON_WORDS], place), 0.01)
    scores = priors * weight * height / (np.arange(len(weight)) + 300) ** 0.5
    names = list(own)
    ranked = (fields.index_to_key[row] for row in best(scores, len(scores)))
    for word in islice(filterfalse(fields.withheld, ranked), 4 * _NAMES):
        if not any(same_stem(word, name) for name in names):
            names.append(word)
    return names[len(own) :][:_NAMES]
