"""A field with one peak for each sense, fitted to its vector against the frozen word fields."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..vectors import unit
from ._fields import Fields
from ._one_peak import one_peak_layers
from ._phrases import sentence_weights
from ._shape import Floats
from ._sites import Sites, products, site_overlaps

Indices = NDArray[np.intp]

_APART = 3  # the least distance between two peaks of a word, in their widths
_HEIGHTS = 0.7, 1.2  # the bounds of a peak, over the height that the model's scale calls for
_CONTRAST = 0.8  # how far a sense's vector is pushed from the mean of the word's senses
_EVEN = 8  # the weight on a word's senses being equally near a passage that tells nothing
_PASSAGE_WORDS = 24
_FIRST_STEP, _SWEEPS, _EVEN_SWEEPS = 0.7, 3, 8

_sites: WeakKeyDictionary[Fields, Sites] = WeakKeyDictionary()


def fit_senses(fields: Fields, vectors: Floats, sense_vectors: ArrayLike, word: int) -> Floats:
    """A row of parameters for each sense of the word with this id, which is -1 if it has none.

    `vectors` has a row for each word, and `sense_vectors` are in its space. What is fitted are a
    sense's *amounts*: the weights of its locations, and then the height of its peak.
    """
    if fields not in _sites:
        _sites[fields] = Sites.of(fields, vectors)
    sites, shape = _sites[fields], fields.shape
    n_sites = len(sites.places)
    wanted = unit(np.asarray(sense_vectors, np.float32))
    wanted = unit(wanted + _CONTRAST * (wanted - wanted.mean(axis=0)))
    sides = products(wanted, sites.targets)
    low, high = (bound * sites.height * sites.lengths[n_sites:] for bound in _HEIGHTS)
    heights = sides[:, n_sites:].clip(low, high)
    peaks, gaps = _place_peaks(sites, heights * (2 * sides[:, n_sites:] - heights))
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
    neutral = _neutral_passage(fields, word, chosen) / sites.lengths[chosen]
    mean = (neutral * amounts).sum(axis=1).mean()
    gram += _EVEN * neutral[:, :, None] * neutral[:, None]
    _descend(gram, sides + _EVEN * mean * neutral, amounts, bounds, _EVEN_SWEEPS)

    amounts /= sites.lengths[chosen]
    widths = np.minimum(sites.width, gaps / _APART)
    rows = np.zeros((len(wanted), shape.size), np.float32)
    shape.layers(rows)[:] = one_peak_layers(shape, sites.places[peaks], widths, amounts[:, -1])
    shape.locations(rows)[:] = sites.places[places]
    shape.weights(rows)[:] = amounts[:, :-1]
    return rows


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


def _neutral_passage(fields: Fields, word: int, chosen: Indices) -> Floats:
    """The chosen columns' overlaps with a passage of the word among words drawn at random."""
    sites, counts = _sites[fields], fields.vocabulary.counts
    places = sites.places[chosen % len(sites.places)]
    own = site_overlaps(
        fields, np.full(len(chosen), word), places[:, :-1], places[:, -1:], sites.width
    )
    weights = sentence_weights(counts)
    weight, others = weights[word] * (word >= 0), (weights * counts).sum() / counts.sum()
    share = np.float32(weight / (weight + _PASSAGE_WORDS * others))
    return share * (own - sites.levels[chosen]) + (1 - share) * sites.text[chosen]


def _place_peaks(sites: Sites, gains: Floats) -> tuple[Indices, Floats]:
    """Each sense's site, and how far it is from the nearest of the word's other peaks.

    In turn, each takes its best site that is well away from those taken, or else the farthest.
    """
    peaks = np.zeros(len(gains), np.intp)
    room = np.full(len(sites.places), np.inf, np.float32)
    for sense, gain in enumerate(gains):
        enough = min(room.max(), _APART * sites.width)
        peaks[sense] = np.where(room >= enough, gain, -np.inf).argmax()
        room = np.minimum(room, sites.distances[peaks[sense]])
    apart = sites.distances[np.ix_(peaks, peaks)].astype(float)
    np.fill_diagonal(apart, np.inf)
    return peaks, apart.min(axis=1)
