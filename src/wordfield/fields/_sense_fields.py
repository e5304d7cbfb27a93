"""A field with one peak for each sense, fitted to its vector against the frozen word fields."""

from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..vectors import unit
from ._fields import Fields
from ._one_peak import one_peak_layers
from ._phrases import sentence_weights
from ._shape import Floats
from ._sites import Sites, overlaps, products

Indices = NDArray[np.intp]

_APART = 3  # the least distance between two peaks of a word, in their widths
_HEIGHTS = 0.7, 1.2  # the bounds of a peak, over the height that the model's scale calls for
_CONTRAST = 0.8  # how far a sense's vector is pushed from the mean of the word's senses
_EVEN = 8  # the weight on a word's senses being equally near a passage that tells nothing
_PASSAGE_WORDS = 24
_FIRST_STEP, _SWEEPS, _EVEN_SWEEPS = 0.7, 3, 8
_SENSES_AT_ONCE = 512

_sites: WeakKeyDictionary[Fields, Sites] = WeakKeyDictionary()


def fit_senses(
    fields: Fields,
    vectors: Floats,
    sense_vectors: ArrayLike,
    starts: ArrayLike,
    words: ArrayLike | None = None,
) -> NDArray[np.float32]:
    """A row of parameters for each sense, in the shape of `fields`.

    `vectors` has a row for each word, and `sense_vectors` are in its space. Word i has the senses
    from `starts[i]` to `starts[i + 1]`; of two that want one site, the earlier gets it. `words` has
    each one's id, or -1. A word's rows do not depend on the other words, nor on threads.
    """
    wanted, edges = unit(np.asarray(sense_vectors, np.float32)), np.asarray(starts, np.intp)
    rows = np.zeros((len(wanted), fields.shape.size), np.float32)
    if not len(rows):
        return rows
    if fields not in _sites:
        _sites[fields] = Sites.of(fields, vectors)
    ids = np.full(len(edges) - 1, -1) if words is None else np.asarray(words, np.intp)
    owners = np.where(ids < len(fields), ids, -1).repeat(np.diff(edges))
    edges = np.unique(edges)
    cuts = np.unique(edges.searchsorted([*range(0, len(rows), _SENSES_AT_ONCE), len(rows)]))
    for first, last in pairwise(cuts):
        part = slice(edges[first], edges[last])
        _fit(fields, wanted[part], owners[part], edges[first : last + 1] - edges[first], rows[part])
    return rows


def _fit(fields: Fields, vectors: Floats, words: Indices, edges: Indices, rows: Floats) -> None:
    """Fill in the rows of some words' senses. The *amounts* are the weights, then the height."""
    sites, shape = _sites[fields], fields.shape
    n_sites = len(sites.places)
    vectors = unit(vectors + _CONTRAST * (vectors - _word_means(vectors, edges)))
    sides = products(vectors, sites.targets)
    low, high = (bound * sites.height * sites.lengths[n_sites:] for bound in _HEIGHTS)
    heights = sides[:, n_sites:].clip(low, high)
    peaks, gaps = _place_peaks(sites, heights * (2 * sides[:, n_sites:] - heights), edges)
    left = sides[:, :n_sites] - low[peaks, None] * sites.gram[n_sites + peaks]
    places, weights = _pursue(sites, left, shape.n_locations)

    chosen = np.column_stack([places, n_sites + peaks])
    amounts = np.column_stack([weights, low[peaks]])
    bounds = np.zeros_like(amounts), np.full_like(amounts, np.inf)
    bounds[0][:, -1], bounds[1][:, -1] = low[peaks], high[peaks]
    gram = np.ones((*chosen.shape, chosen.shape[1]), np.float32)
    gram[:, :, :-1] = sites.gram[chosen[:, :, None], places[:, None]]
    gram[:, :-1, -1] = gram[:, -1, :-1]
    sides = np.take_along_axis(sides, chosen, axis=1)
    _descend(gram, sides, amounts, bounds, _SWEEPS)
    # The sense that is most like the word itself, or like text at large, would draw all passages.
    neutral = _neutral_passage(fields, words, chosen) / sites.lengths[chosen]
    mean = _word_means((neutral * amounts).sum(axis=1, keepdims=True), edges)
    gram += _EVEN * neutral[:, :, None] * neutral[:, None]
    _descend(gram, sides + _EVEN * mean * neutral, amounts, bounds, _EVEN_SWEEPS)

    amounts /= sites.lengths[chosen]
    widths = np.minimum(sites.width, gaps / _APART)
    shape.layers(rows)[:] = one_peak_layers(shape, sites.places[peaks], widths, amounts[:, -1])
    shape.locations(rows)[:] = sites.places[places]
    shape.weights(rows)[:] = amounts[:, :-1]


def _word_means(values: Floats, edges: Indices) -> Floats:
    """For each sense, the mean of the rows of its word's senses."""
    sizes = np.diff(edges)
    return (np.add.reduceat(values, edges[:-1]) / np.float32(sizes[:, None])).repeat(sizes, axis=0)


def _pursue(sites: Sites, left: Floats, steps: int) -> tuple[Indices, Floats]:
    """Matching pursuit: take the site that explains most of what is left, again and again."""
    places, weights = [], []
    for _ in range(steps):
        places.append(left.argmax(axis=1))
        weights.append(_FIRST_STEP * np.maximum(left[np.arange(len(left)), places[-1]], 0))
        left -= weights[-1][:, None] * sites.gram[places[-1]]
    return np.column_stack(places), np.column_stack(weights)


def _descend(
    gram: Floats, sides: Floats, amounts: Floats, bounds: tuple[Floats, Floats], sweeps: int
) -> None:
    """Coordinate descent towards gram @ amounts = sides, within the bounds."""
    left = sides - (gram * amounts[:, None]).sum(axis=2)
    for k in [*range(amounts.shape[1])][::-1] * sweeps:
        new = (amounts[:, k] + left[:, k] / gram[:, k, k]).clip(bounds[0][:, k], bounds[1][:, k])
        left -= (new - amounts[:, k])[:, None] * gram[:, k]
        amounts[:, k] = new


def _neutral_passage(fields: Fields, words: Indices, chosen: Indices) -> Floats:
    """The chosen columns' overlaps with a passage of the word among words drawn at random."""
    sites, counts = _sites[fields], fields.vocabulary.counts
    places = sites.places[chosen % len(sites.places)]
    own = overlaps(fields, words, places[:, :-1], places[:, -1:], sites.width)
    weights = sentence_weights(counts)
    weight, others = weights[words] * (words >= 0), (weights * counts).sum() / counts.sum()
    share = (weight / (weight + _PASSAGE_WORDS * others)).astype(np.float32)[:, None]
    return share * (own - sites.levels[chosen]) + (1 - share) * sites.text[chosen]


def _place_peaks(sites: Sites, gains: Floats, edges: Indices) -> tuple[Indices, Floats]:
    """Each sense's site, and how far it is from the nearest of the word's other peaks.

    In turn, each takes its best site that is well away from those taken, or else the farthest.
    """
    peaks, gaps = np.zeros(len(gains), np.intp), np.full(len(gains), np.inf)
    sizes = np.diff(edges)
    room = np.full((len(sizes), gains.shape[1]), np.inf, np.float32)
    for turn in range(sizes.max()):
        words = np.flatnonzero(sizes > turn)
        senses, free = edges[words] + turn, room[words]
        enough = np.minimum(free.max(axis=1, keepdims=True), _APART * sites.width)
        peaks[senses] = np.where(free >= enough, gains[senses], -np.inf).argmax(axis=1)
        room[words] = np.minimum(free, sites.distances[peaks[senses]])
        earlier = edges[words, None] + np.arange(turn)
        apart = sites.distances[peaks[senses, None], peaks[earlier]]
        gaps[senses] = apart.min(axis=1, initial=np.inf)
        gaps[earlier] = np.minimum(gaps[earlier], apart)
    return peaks, gaps
