"""The uses from which a word's senses are found."""

from typing import NamedTuple

import numpy as np

from ..contexts import Array, Geometry, draws
from ..corpus import Corpus, classes, role

SAMPLE = 300


class Sample(NamedTuple):
    """Rows among a word's uses, any first few of which are a sample too, and weights of mean one.

    A use weighs more the less likely it was to be drawn.
    """

    rows: Array
    weights: Array


class Reading(NamedTuple):
    """What an encoder makes of each use of a sample."""

    geometry: Geometry
    points: Array
    substitutes: Array


def _numbers_by(corpus: Corpus, kind: str) -> Array | None:
    """Each document's author or title, as a number. One that has none stands alone."""
    for name in corpus.metadata:
        if role(name) == kind and len((found := classes(corpus, name)).labels) > 1:
            alone = len(found.labels) + np.arange(len(found.codes))
            return np.where(found.codes < 0, alone, found.codes)
    return None


def books_of(corpus: Corpus, positions: Array) -> Array:
    """A number for each position's book. In one table, each title or else each row is a book."""
    if len(corpus.books) > 1 and len(corpus.describe()["inputs"]) != 1:
        return corpus.books_of(positions)
    titles, documents = _numbers_by(corpus, "title"), corpus.documents_of(positions)
    return documents if titles is None else titles[documents]


def sample_of(corpus: Corpus, positions: Array) -> Sample:
    """Each author, or else each book, gives uses in proportion to the root of its number."""
    if (authors := _numbers_by(corpus, "author")) is None:
        sources = books_of(corpus, positions)
    else:
        sources = authors[corpus.documents_of(positions)]
    chances = np.bincount(sources)[sources] ** -0.5
    keys = -np.log(draws(corpus, positions)) / chances
    order = keys.argsort(kind="stable")
    rows, cutoff = order[:SAMPLE], keys[order[SAMPLE]] if len(order) > SAMPLE else np.inf
    weights = -1 / np.expm1(-cutoff * chances[rows])
    return Sample(rows, weights / weights.mean())
