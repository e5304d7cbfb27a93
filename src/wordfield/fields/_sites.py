"""The least-squares problem that every sense's field solves, worked out once for a model.

Let a sense's peak and locations lie on fixed *sites*. Its overlap with any word is then linear in
the peak's height and the locations' weights, and can be fitted to the cosine of their vectors.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._workers import ranges
from ._fields import Fields
from ._landmarks import reach
from ._one_peak import one_peak_values, peak_axes
from ._phrases import sentence_weights
from ._planar import rises
from ._shape import Floats

_SITES, _SPARE_SITES = 736, 32
_POOL, _PROBES = 12_000, 2000  # a sense is fitted to so many words, from among the commonest
_IN_TEXT = 0.5  # the share of those that are drawn as in running text, and not evenly
_TEXT = 0.5  # the weight on a sense's being no nearer to running text than to any word
_GAIN = 1.2  # least squares shrinks, and senses would be less similar to all than words are
_RIDGE = 5e-4
_WEAKEST = 0.25  # of the strength with which the usual word meets itself at its best place
_RESOLUTION = 4000


@dataclass(frozen=True)
class Sites:
    """The normal equations. A *column* holds each probe word's overlap with a weight of one at a
    site, or with a peak of height one there: the weights' columns come first."""

    places: Floats
    distances: Floats  # between sites, in the coordinates that confine a peak
    width: float  # of a peak
    height: float  # the usual one
    lengths: Floats  # of the columns, which are scaled to one in `gram` and `targets`
    gram: Floats  # every column's products with the weights' columns
    targets: Floats  # (columns, dimensions): a vector's products with these are the right sides
    levels: Floats  # each column's mean over the reference words
    text: Floats  # and over running text, less its level

    @classmethod
    def of(cls, fields: Fields, vectors: Floats) -> "Sites":
        places, width = _places(fields), reach(fields.extent)

        def columns_of(words: NDArray[np.intp]) -> Floats:
            parts = (words[slice(*piece)] for piece in ranges(len(words), 8))
            return np.vstack([site_overlaps(fields, w, places, places[None], width) for w in parts])

        probes, shares, in_text = _probes(fields.vocabulary.counts)
        raw, levels = columns_of(probes), columns_of(fields.reference).mean(axis=0)
        text = (in_text[:, None] * raw).sum(axis=0) - levels
        columns = np.column_stack([_centred(raw, shares), _TEXT**0.5 * text])
        ridge = np.repeat(np.array([_RIDGE, 1e-9], np.float32), len(places))
        lengths = np.sqrt((columns * columns).sum(axis=1) + ridge)
        columns /= lengths[:, None]
        gram = products(columns, columns[: len(places)])
        np.fill_diagonal(gram, 1)
        targets = _GAIN * products(columns[:, :-1], _centred(vectors[probes], shares))
        height = fields.unit / max(float(fields.weights[probes].sum(axis=1).mean()), 1e-6)
        axes = places.T[: peak_axes(fields.shape)]
        distances = np.sqrt(sum((x[:, None] - x) ** 2 for x in axes))
        return cls(places, distances, width, height, lengths, gram, targets, levels, text)


def site_overlaps(
    fields: Fields, words: NDArray[np.intp], places: Floats, centres: Floats, width: float
) -> Floats:
    """Each word's overlap with a weight of one at its `places`, then with peaks at `centres`."""
    shape, rows = fields.shape, fields.table[words, None]
    peaks = one_peak_values(shape, centres[:, None], width, shape.locations(rows).swapaxes(1, 2))
    on_peaks = (shape.weights(rows).swapaxes(1, 2) * peaks).sum(axis=1)
    return np.hstack([rises(shape, shape.layers(rows), places), on_peaks]) / fields.unit


def products(a: Floats, b: Floats) -> Floats:
    """a @ b.T, to three digits. Whole numbers below 2^24 add up alike in any order."""
    x, y = (np.linalg.norm(side, axis=1, keepdims=True) / _RESOLUTION + 1e-20 for side in (a, b))
    return np.rint(a / x) @ np.rint(b / y).T * x * y.T


def _probes(counts: NDArray[np.int64]) -> tuple[NDArray[np.intp], Floats, Floats]:
    """The words that senses are fitted to, and their shares of the error and of running text."""
    in_text = (counts * sentence_weights(counts))[:_POOL]
    in_text /= in_text.sum()
    chances = _IN_TEXT * in_text + (1 - _IN_TEXT) / len(in_text)
    drawn = np.cumsum(chances).searchsorted((np.arange(_PROBES) + 0.5) / _PROBES)
    probes, times = np.unique(drawn, return_counts=True)
    shares = times * np.stack([np.ones(len(probes)), (in_text / chances)[probes]])
    of_error, of_text = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    return probes, of_error, of_text


def _centred(table: Floats, shares: Floats) -> Floats:
    """The table's columns as rows, whose products are covariances."""
    means = (shares[:, None] * table).sum(axis=0)
    return np.ascontiguousarray((table - means).T) * np.sqrt(shares)


def _places(fields: Fields) -> Floats:
    """Places where a word's own field and weight meet, spread as far apart as they can be.

    Some more lie along the diagonal, so that the smallest model has room for every sense.
    """
    low, high = fields.extent
    points = fields.locations[:_POOL]
    strengths = fields.weights[:_POOL] * rises(fields.shape, fields.layers[:_POOL, None], points)
    meeting = strengths >= _WEAKEST * np.median(strengths.max(axis=1))
    inside = ((low < points) & (points < high)).all(axis=-1)
    strengths = np.maximum(strengths, 1e-3) * (meeting & inside)
    best = np.argsort(-strengths, kind="stable")[:, : _POOL // len(points)]
    words = np.arange(len(points))[:, None]
    axes = np.ascontiguousarray(points[words, best].reshape(-1, len(low)).T)
    weights = strengths[words, best].ravel() ** 2
    scores = weights * np.float32(((high - low) ** 2).sum())
    chosen: list[np.intp] = []
    while len(chosen) < _SITES and scores[at := scores.argmax()] > 0:
        chosen.append(at)
        scores = np.minimum(scores, weights * ((axes - axes[:, at, None]) ** 2).sum(axis=0))
    spare = np.linspace(low, high, _SPARE_SITES + 4, dtype=np.float32)[2:-2]
    return np.concatenate([axes.T[chosen], spare])
