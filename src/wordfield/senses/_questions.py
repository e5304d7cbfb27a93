"""Which uses to ask the user about."""

import numpy as np

from ..vectors._contexts import Array
from ._word import Word


def most_informative(word: Word, rows: Array, count: int) -> Array:
    """`count` of these uses, the least sure first."""
    return rows[np.argsort(word.entry.confidence[rows], kind="stable")[:count]]
