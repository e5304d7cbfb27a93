"""What makes the plane readable: its extent, its named regions, and the peaks of a field."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._query import best
from ._field import Field
from ._planar import field_values
from ._shape import Floats

if TYPE_CHECKING:
    from ._fields import Fields

_COMMON_WORDS = 8000  # landmarks are named by words that a reader is likely to know
_NAMES = 6
_MOST_REGIONS = 24
_RELATIVES = 80
_LEAST_SHARE = 0.08  # of the relatives' response: a peak with less is a by-product of two ridges


@dataclass(frozen=True, eq=False)
class Region:
    location: Floats
    words: list[str]


@dataclass(frozen=True, eq=False)
class Peak:
    location: Floats
    height: float
    words: list[str]


def extent(fields: Fields) -> tuple[Floats, Floats]:
    """A square that holds nearly all the weight, with a margin."""
    points = fields.locations[:_COMMON_WORDS].reshape(-1, fields.locations.shape[-1])
    weights = np.broadcast_to(fields.weights[:_COMMON_WORDS].reshape(-1, 1) + 1e-9, points.shape)
    low, high = np.quantile(points, [0.003, 0.997], axis=0, weights=weights, method="inverted_cdf")
    middle, reach = (low + high).astype(float) / 2, 0.54 * float(max(high - low)) + 0.25
    return middle - reach, middle + reach


def regions(fields: Fields) -> list[Region]:
    """Take the heaviest neighbourhood, name it, set it aside, and repeat."""
    locations, weights = fields.locations[:_COMMON_WORDS], fields.weights[:_COMMON_WORDS]
    low, high = fields.extent
    radius = (high[0] - low[0]) / 28
    homes = locations[np.arange(len(locations)), weights.argmax(axis=1)][:2000]
    distances = np.linalg.norm(homes[:, None] - homes, axis=-1)
    crowd = np.exp(-((distances / radius) ** 2)) @ weights[: len(homes)].max(axis=1)
    found: list[Region] = []
    while len(found) < _MOST_REGIONS and crowd.max() > 0:
        centre = crowd.argmax()
        crowd[distances[centre] < 3.2 * radius] = 0
        near = np.exp(-((locations - homes[centre]) ** 2).sum(axis=-1) / radius**2)
        response = field_values(fields.layers[:_COMMON_WORDS], homes[centre]) + 1
        belonging = (near * weights).sum(axis=1) * np.maximum(response, 0)
        found.append(Region(homes[centre].astype(float), _names(fields, belonging)))
    return found


def peaks(fields: Fields, field: Field) -> list[Peak]:
    """Climb the field from the locations of its nearest words, and see where they gather."""
    n_common = min(len(fields), _COMMON_WORDS)
    raw = fields._scores(field, np.arange(n_common))
    relatives = best(raw, min(_RELATIVES, max(n_common // 2, 1)))
    points = fields.locations[relatives].reshape(-1, fields.locations.shape[-1]).astype(float)
    floor = -field.coefficients.sum()  # the value far from every ridge
    response = fields.weights[relatives].ravel() * np.maximum(field(points) - floor, 0)
    strong = best(response, 3 * len(relatives))
    strong = strong[response[strong] > 0]
    low, high = fields.extent
    tops = _climb(field, points[strong], (high[0] - low[0]) / 80).clip(low, high)
    owners, found = relatives[strong // fields.weights.shape[1]], []
    left = np.ones(len(tops), bool)
    together = np.linalg.norm(tops[:, None] - tops, axis=-1) < (high[0] - low[0]) / 12
    while left.any():
        members = together[np.where(left, together @ (response[strong] * left), -1).argmax()] & left
        if response[strong][members].sum() < _LEAST_SHARE * response[strong].sum():
            break
        top = tops[members][field(tops[members]).argmax()]
        belonging = np.bincount(owners[members], response[strong][members])
        found.append(Peak(top, float(field(top)), _names(fields, belonging)))
        left &= ~members
    return found


def _climb(field: Field, points: Floats, step: float) -> Floats:
    """Move each point uphill, at most a short way, by steps that shrink."""
    dim = points.shape[1]
    moves = np.array(list(product((0, 1, -1), repeat=dim))) if dim < 3 else _along_axes(dim)
    for size in step * np.array([2, 2, 1, 1, 1, 1, 0.5, 0.5, 0.25]):
        tried = points[:, None] + size * moves
        points = tried[np.arange(len(points)), field(tried).argmax(axis=1)]
    return points


def _along_axes(dim: int) -> Floats:
    return np.concatenate([np.zeros((1, dim)), np.eye(dim), -np.eye(dim)])


def _names(fields: Fields, belonging: NDArray[np.floating]) -> list[str]:
    """The words that belong most, with a mild liking for the familiar."""
    scores = belonging / (np.arange(len(belonging)) + 300) ** 0.25
    return [fields.index_to_key[row] for row in best(scores, _NAMES) if scores[row] > 0]
