"""From the raw integral, which favours heavy words, to a similarity that ranks fairly.

Each field is compared with a fixed set of the model's own words. The mean of those integrals is
its centre and their standard deviation its scale.
"""

import numpy as np
from numpy.typing import NDArray

from ._shape import Floats

_REFERENCE_WORDS, _AMONG_THE_FIRST = 256, 10_000


def reference_words(n_words: int) -> NDArray[np.int64]:
    """Words spread evenly through the frequent part of the vocabulary."""
    return np.unique(
        np.linspace(0, min(n_words, _AMONG_THE_FIRST) - 1, _REFERENCE_WORDS).astype(int)
    )


def moments(profiles: Floats) -> Floats:
    """(n, 2): centre and scale, from each field's integrals with the reference words."""
    return np.stack([profiles.mean(axis=-1), np.maximum(profiles.std(axis=-1), 1e-12)], axis=-1)


def calibrated(raw: Floats, a: Floats, b: Floats) -> Floats:
    """The mean of the integral's standard scores on the two sides."""
    return ((raw - a[..., 0]) / a[..., 1] + (raw - b[..., 0]) / b[..., 1]) / 2
