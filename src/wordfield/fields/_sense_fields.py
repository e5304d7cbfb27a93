"""A field with one peak for each sense, fitted to its vector against the frozen word fields.

Let a sense's peak and locations lie on fixed *sites*. Its overlap with any word is then linear in
the peak's height and the locations' weights, and so is fitted by least squares to the cosine of
their vectors. All that depends on the words is worked out once for a model.
"""

from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._workers import ranges
from ..vectors import unit
from ._fields import Fields
from ._landmarks import reach
from ._one_peak import one_peak_layers, one_peak_values, peak_axes
from ._planar import rises
from ._shape import Floats

_SITES, _SPARE_SITES = 736, 32
_POOL, _PROBES = 12_000, 1200  # a sense is fitted to so many words, from among the commonest
_APART = 3  # the least distance between two peaks of a word, in their widths
_HEIGHTS = 0.7, 1.2  # the bounds of a peak, over the height that the model's scale calls for
_CONTRAST = 0.5  # how far a sense's vector is pushed from the mean of the word's senses
_GAIN = 1.2  # least squares shrinks, and senses would be less similar to all than words are
_RIDGE = 5e-4
_FIRST_STEP, _SWEEPS = 0.7, 3
_SENSES_AT_ONCE = 256
_GRAIN = 4000


def fit_senses(
    fields: Fields, vectors: Floats, sense_vectors: ArrayLike, starts: ArrayLike
) -> NDArray[np.float32]:
    """A row of parameters for each sense, in the shape of `fields`.

    `vectors` has a row for each word, and `sense_vectors` are in its space. Word i has the senses
    from `starts[i]` to `starts[i + 1]`; of two that want one site, the earlier gets it. A word's
    rows do not depend on the other words, nor on threads.
    """
    wanted, edges = unit(np.asarray(sense_vectors, np.float32)), np.asarray(starts, np.intp)
    rows = np.zeros((len(wanted), fields._shape.size), np.float32)
    if not len(rows):
        return rows
    if fields not in _problems:
        _problems[fields] = _Problem.of(fields, vectors)
    edges = np.unique(edges)
    cuts = np.unique(edges.searchsorted([*range(0, len(rows), _SENSES_AT_ONCE), len(rows)]))
    for first, last in pairwise(cuts):
        part = slice(edges[first], edges[last])
        _fit(fields, wanted[part], edges[first : last + 1] - edges[first], rows[part])
    return rows


@dataclass(frozen=True)
class _Problem:
    """The normal equations. A *column* holds each probe word's overlap with a weight of one at a
    site, or with a peak of height one there: the weights' columns come first."""

    sites: Floats
    distances: Floats  # between sites, in the coordinates that confine a peak
    width: float  # of a peak
    height: float  # the usual one
    lengths: Floats  # of the columns, which are scaled to one in what follows
    gram: Floats  # every column's products with the weights' columns
    targets: Floats  # (columns, dimensions): a vector's products with these are the right sides

    @classmethod
    def of(cls, fields: Fields, vectors: Floats) -> "_Problem":
        sites, width = _sites(fields), reach(fields.extent)
        probes = np.unique(np.linspace(0, min(len(fields), _POOL) - 1, _PROBES).astype(int))
        layers, locations = fields.layers[probes, None], fields.locations[probes, :, None]
        weights = fields.weights[probes, :, None]
        overlaps = np.empty((len(probes), 2, len(sites)), np.float32)
        for part in (slice(*piece) for piece in ranges(len(probes), 8)):
            peaks = one_peak_values(fields._shape, sites, width, locations[part])
            overlaps[part, 0] = rises(fields._shape, layers[part], sites)
            overlaps[part, 1] = (weights[part] * peaks).sum(axis=1)
        # Taking away the means does what a sense's level will do.
        columns = _centred(overlaps.reshape(len(probes), -1)) / fields._unit
        ridge = np.repeat(np.float32([_RIDGE, 1e-9]), len(sites))
        lengths = np.sqrt((columns * columns).sum(axis=1) + ridge)
        columns /= lengths[:, None]
        gram = _products(columns, columns[: len(sites)])
        np.fill_diagonal(gram, 1)
        targets = _GAIN * _products(columns, _centred(vectors[probes]))
        height = fields._unit / max(float(weights.sum(axis=1).mean()), 1e-6)
        axes = sites.T[: peak_axes(fields._shape)]
        distances = np.sqrt(sum((x[:, None] - x) ** 2 for x in axes))
        return cls(sites, distances, width, height, lengths, gram, targets)


_problems: WeakKeyDictionary[Fields, _Problem] = WeakKeyDictionary()


def _centred(table: Floats) -> Floats:
    """The table's columns as rows, whose products are covariances."""
    return np.ascontiguousarray((table - table.mean(axis=0)).T) / len(table) ** 0.5


def _products(a: Floats, b: Floats) -> Floats:
    """a @ b.T, to three digits. Whole numbers below 2^24 add up alike in any order."""
    x, y = (np.linalg.norm(side, axis=1, keepdims=True) / _GRAIN + 1e-20 for side in (a, b))
    return np.rint(a / x) @ np.rint(b / y).T * x * y.T


def _sites(fields: Fields) -> Floats:
    """Places where a word's own field and weight meet, spread as far apart as they can be.

    Some more lie along the diagonal, so that the smallest model has room for every sense.
    """
    low, high = fields.extent
    points = fields.locations[:_POOL]
    strengths = fields.weights[:_POOL] * rises(fields._shape, fields.layers[:_POOL, None], points)
    strengths = np.maximum(strengths, 1e-3) * ((low < points) & (points < high)).all(axis=-1)
    best = np.argsort(-strengths, kind="stable")[:, : _POOL // len(points)]
    words = np.arange(len(points))[:, None]
    axes = np.ascontiguousarray(points[words, best].reshape(-1, len(low)).T)
    worth = strengths[words, best].ravel() ** 2
    claims, chosen = worth * np.float32(((high - low) ** 2).sum()), []
    while len(chosen) < _SITES and claims[at := claims.argmax()] > 0:
        chosen.append(at)
        claims = np.minimum(claims, worth * ((axes - axes[:, at, None]) ** 2).sum(axis=0))
    spare = np.linspace(low, high, _SPARE_SITES + 4, dtype=np.float32)[2:-2]
    return np.concatenate([axes.T[chosen], spare])


def _fit(fields: Fields, vectors: Floats, edges: NDArray[np.intp], rows: Floats) -> None:
    """Fill in the rows of some words' senses."""
    problem, shape, sizes = _problems[fields], fields._shape, np.diff(edges)
    means = np.add.reduceat(vectors, edges[:-1]) / np.float32(sizes[:, None])
    vectors = unit(vectors + _CONTRAST * (vectors - means.repeat(sizes, axis=0)))
    by_weight, by_height = np.split(_products(vectors, problem.targets), 2, axis=1)
    n_sites = len(problem.sites)
    low, high = (bound * problem.height * problem.lengths[n_sites:] for bound in _HEIGHTS)
    heights = by_height.clip(low, high)
    peaks, gaps = _place_peaks(problem, heights * (2 * by_height - heights), edges)

    senses = np.arange(len(rows))
    with_peak, least, most = problem.gram[n_sites + peaks], low[peaks], high[peaks]
    height, by_height = least, by_height[senses, peaks]
    # Matching pursuit chooses the sites, and coordinate descent then settles the amounts.
    left = by_weight - height[:, None] * with_peak
    chosen = np.zeros((len(rows), shape.n_locations), np.intp)
    amounts = np.zeros(chosen.shape, np.float32)
    for k in range(shape.n_locations):
        chosen[:, k] = left.argmax(axis=1)
        amounts[:, k] = _FIRST_STEP * np.maximum(left[senses, chosen[:, k]], 0)
        left -= amounts[:, k, None] * problem.gram[chosen[:, k]]
    left, with_peak = (np.take_along_axis(each, chosen, axis=1) for each in (left, with_peak))
    for _ in range(_SWEEPS):
        height, before = (by_height - (with_peak * amounts).sum(axis=1)).clip(least, most), height
        left -= (height - before)[:, None] * with_peak
        for k in range(shape.n_locations):
            step = np.maximum(left[:, k], -amounts[:, k])
            amounts[:, k] += step
            left -= step[:, None] * problem.gram[chosen[:, k, None], chosen]

    widths = np.minimum(problem.width, gaps / _APART)
    height = height / problem.lengths[n_sites + peaks]
    shape.layers(rows)[:] = one_peak_layers(shape, problem.sites[peaks], widths, height)
    shape.locations(rows)[:] = problem.sites[chosen]
    shape.weights(rows)[:] = amounts / problem.lengths[chosen]


def _place_peaks(
    problem: _Problem, gains: Floats, edges: NDArray[np.intp]
) -> tuple[NDArray[np.intp], Floats]:
    """Each sense's site, and how far it is from the nearest of the word's other peaks.

    In turn, each takes its best site that is well away from those taken, or else the farthest.
    """
    peaks, gaps = np.zeros(len(gains), np.intp), np.full(len(gains), np.inf)
    sizes = np.diff(edges)
    room = np.full((len(sizes), gains.shape[1]), np.inf, np.float32)
    for turn in range(sizes.max()):
        words = np.flatnonzero(sizes > turn)
        senses, free = edges[words] + turn, room[words]
        enough = np.minimum(free.max(axis=1, keepdims=True), _APART * problem.width)
        peaks[senses] = np.where(free >= enough, gains[senses], -np.inf).argmax(axis=1)
        room[words] = np.minimum(free, problem.distances[peaks[senses]])
        earlier = edges[words, None] + np.arange(turn)
        apart = problem.distances[peaks[senses, None], peaks[earlier]]
        gaps[senses] = apart.min(axis=1, initial=np.inf)
        gaps[earlier] = np.minimum(gaps[earlier], apart)
    return peaks, gaps
