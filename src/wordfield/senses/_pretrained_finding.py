"""Finding senses among a pretrained encoder's points: Ward's small groups, joined if alike."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..corpus import Corpus
from ..corpus._search import Hits
from ..vectors._contexts import Array
from ._encoder import Encoder
from ._entry import ENOUGH, Entry, Search
from ._finding import entry_of, stabilities
from ._masses import masses_at
from ._tagger import Tagger, mean_points
from .kernels._groups import joined
from .kernels._induction import STARTS

_KEPT_IN_A_START = 0.85
_MOST_GROUPS, _GROUP_SIZE = 24, 8
_FEWEST_USES, _SMALLEST_SHARE = 5.0, 0.02  # of a sense
_RARITY = 0.09  # see `joined`
_SECOND = 0.65  # a word is ambiguous if some link is weaker than this,
_FURTHER = 0.6  # and its senses are then those whose links are weaker than this,
# or than this part of the way from the weakest link to one: in some encoders all links are high.
_ABOVE_WEAKEST = 0.2
# Some two senses must be so many standard deviations apart. The parts of one cloud are 3 to 4.
_LEAST_GAP = 4.4


def find(encoder: Encoder, hits: Hits, corpus: Corpus) -> Entry:
    """The senses of the start that agrees best with the others."""
    uses = len(hits.positions)
    if uses < ENOUGH:
        return Entry.whole(uses, 0.0, Search())
    points = encoder.encode(encoder.sample).points
    masses = masses_at(hits.positions[encoder.sample], corpus._document_starts)
    distances, masses = np.sqrt(np.maximum(2 - 2 * points @ points.T, 0)), masses / masses.mean()
    taggers, labels, margins = [], [], []
    for seed in range(STARTS):
        kept = np.random.default_rng(seed).random(len(points)) < (_KEPT_IN_A_START if seed else 1)
        senses, margin = _start(points[kept], distances[np.ix_(kept, kept)], masses[kept])
        sizes = np.bincount(senses, masses[kept])
        centres = mean_points(points[kept], senses, len(sizes), masses[kept])
        biases = encoder.learning.prior * np.log(sizes / sizes.sum())
        taggers.append(Tagger.of(centres, biases, encoder.learning.sharpness))
        labels.append(np.argmax(points @ centres.T + biases, axis=1))
        margins.append(margin)
    starts = np.array(labels)
    agreements = [stabilities(own, own.max() + 1, starts)[own].mean() for own in starts]
    search = Search(STARTS, int(starts.any(axis=1).sum()), min(margins))
    return entry_of(encoder, taggers[np.argmax(agreements)], uses, search, starts)


def _start(points: Array, distances: Array, masses: Array) -> tuple[Array, float]:
    """Each point's sense, and the margin by which a split was missed."""
    tree = linkage(squareform(distances, checks=False), "ward")
    wanted = min(max(len(points) // _GROUP_SIZE, 2), _MOST_GROUPS)
    groups = fcluster(tree, wanted, "maxclust").astype(np.int64) - 1
    sizes = np.bincount(groups, masses).astype(np.float32)
    likeness = _likeness(points, masses, groups)
    least = max(_FEWEST_USES, _SMALLEST_SHARE * len(points))
    sense_of, _, weakest = joined(likeness, sizes, -1e8, _RARITY, 0.0, least)
    if weakest < _SECOND:
        limit = max(_FURTHER, weakest + _ABOVE_WEAKEST * (1 - weakest))
        sense_of = joined(likeness, sizes, limit, _RARITY, 0.0, least)[0]
    senses = sense_of[groups]
    if senses.any() and _gaps(points, senses).max() < _LEAST_GAP:
        senses = np.zeros_like(senses)
    return senses, min(weakest - _SECOND, 1.0)


def _likeness(points: Array, masses: Array, groups: Array) -> Array:
    """The mean cosine between each two groups, as a share of the usual one within a group.

    By each group's own, the tight group of a formula would look unlike all the rest.
    """
    members = np.float32(groups == np.arange(groups.max() + 1)[:, None]) * masses
    sizes, totals, selves = members.sum(axis=1), members @ points, members @ masses
    products = totals @ totals.T
    within = (products.diagonal() - selves) / np.maximum(sizes**2 - selves, 1e-4)
    usual = np.average(within, weights=sizes - selves / sizes + 1e-4)
    return np.asarray(products / np.outer(sizes, sizes) / max(usual, 1e-4), np.float32)


def _gaps(points: Array, senses: Array) -> Array:
    """For each two senses, Cohen's d along the line between their means."""
    members = np.float32(senses[:, None] == np.arange(senses.max() + 1))
    sizes = members.sum(axis=0)
    # A use's cosine with itself is left out.
    cosines = (points @ (points.T @ members) - members) / np.maximum(sizes - members, 1)
    leads = cosines[members > 0][:, None] - cosines
    means = members.T @ leads / sizes[:, None]
    variances = members.T @ (leads - means[senses]) ** 2 / sizes[:, None]
    return np.asarray((means + means.T) / np.sqrt((variances + variances.T) / 2 + 1e-12))
