"""What every encoder gives: a point for each use, and words that could take its place."""

from typing import NamedTuple, Protocol

import numpy as np

from .._progress import Report
from ..vectors import unit
from ._uses import Array, Uses

SUBSTITUTES = 12  # of a use


class Geometry(NamedTuple):
    """How an encoder's points lie. Points of two `space`s cannot be compared."""

    space: int
    threshold: float  # how far apart two clusters must be to be two senses
    sharpness: float  # turns a difference of cosines into calibrated log odds
    borrowed: float = 0  # a pseudocount for untagged uses in a centre; only noisy points gain by it


class Encoder(Protocol):
    """A use's point does not depend on what else is encoded with it."""

    name: str  # "counts", a name on the hub with its revision, or a folder
    fingerprint: str | None  # a hash of a pretrained model's files
    geometry: Geometry

    def encode(self, uses: Uses, progress: Report) -> Array:
        """A point of length one for each use."""

    def substitutes(self, uses: Uses, progress: Report) -> Array:
        """For each use, the ids of the likeliest `SUBSTITUTES` among the corpus's words, or -1."""


def to_bytes(rows: Array) -> Array:
    """The directions of rows, in a byte a number. `from_bytes` gives them back at length one."""
    return np.rint(127 * rows / (np.abs(rows).max(axis=-1, keepdims=True) + 1e-20)).astype(np.int8)


def from_bytes(rows: Array) -> Array:
    return unit(rows.astype(np.float32))


def best_words(scores: Array, words: Array) -> Array:
    """For each row of `scores`, which has a column for each of `words`, the best of those."""
    count = min(SUBSTITUTES, len(words))
    best = np.argpartition(-scores, range(count), axis=1)[:, :count] if count else scores[:, :0]
    found = words[best.astype(np.intp)].astype(np.int32)
    return np.pad(found, [(0, 0), (0, SUBSTITUTES - count)], constant_values=-1)
