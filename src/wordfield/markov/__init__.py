"""The Markov model of a corpus: counts, spectral coordinates, alignment, entropy and the walk.

Names are imported on first use, so that loading a model's vectors needs neither SciPy nor Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._atlas import Atlas as Atlas
    from ._atlas import MapView as MapView
    from ._chain import Markov as Markov
    from ._entropy import entropy_ladder as entropy_ladder
    from ._text import MAX_ORDER as MAX_ORDER
    from ._walk import traced_walk as traced_walk
    from ._weighting import WEIGHTINGS as WEIGHTINGS

_HOMES = {
    "Atlas": "_atlas",
    "MapView": "_atlas",
    "Markov": "_chain",
    "entropy_ladder": "_entropy",
    "MAX_ORDER": "_text",
    "traced_walk": "_walk",
    "WEIGHTINGS": "_weighting",
}


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(name)
