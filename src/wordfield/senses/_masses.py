"""How much each use of a word counts."""

import numpy as np

from ..vectors._contexts import Array
from ._encoder import BuiltIn

_BURST = 100  # tokens each way
_LEAST_MEAN_MASS = 0.4


def masses_at(positions: Array, document_starts: Array) -> Array:
    """Uses in one burst, such as a title that a passage repeats, count as one.

    A word that fills whole books is in one long burst, and must not count for nothing.
    """
    places = positions + _BURST * document_starts.searchsorted(positions, "right")
    ordered = np.sort(places)
    near = ordered.searchsorted(places + _BURST) - ordered.searchsorted(places - _BURST, "right")
    masses = 1 / near.astype(np.float32)
    return masses * max(_LEAST_MEAN_MASS / float(masses.mean()), 1)


def masses_of(word: BuiltIn, rows: Array) -> Array:
    return masses_at(word.hits.positions[rows], word.contexts.corpus._document_starts)
