"""The Markov model of a corpus: counts, spectral coordinates, alignment, entropy and the walk."""

from ._chain import Markov
from ._entropy import entropy_ladder
from ._map_cache import MapCache, MapView
from ._text import MAX_ORDER, Text
from ._walk import trace, traced_walk
from ._weighting import WEIGHTINGS

__all__ = [
    "MAX_ORDER",
    "WEIGHTINGS",
    "MapCache",
    "MapView",
    "Markov",
    "Text",
    "entropy_ladder",
    "trace",
    "traced_walk",
]
