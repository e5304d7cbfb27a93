"""What shows a sense to a reader: its keywords and its clearest occurrences."""

import numpy as np

from .._query import best
from ._contexts import CLOSENESS, OFFSETS, Array, Space

_KEYWORDS = 10
_SHOWN = np.abs(OFFSETS) <= 10  # about as much of a window as a passage shows
_ALIKE = 0.5  # of their words; two passages that share more are one formula


def keywords_of(space: Space, windows: Array, weights: Array, members: Array) -> list[int]:
    """The words that are commoner around this sense than in the corpus or around the others."""
    observed, expected = space.tally(windows[members])
    elsewhere, _ = space.tally(windows[~members])
    expected = np.maximum(expected, elsewhere * observed.sum() / max(elsewhere.sum(), 1)) + 1e-9
    surprise = observed * np.log(np.maximum(observed / expected, 1)) - np.maximum(
        observed - expected, 0
    )
    scores = surprise * weights[:-1]
    return [int(word) for word in best(scores, _KEYWORDS) if scores[word] > 0]


def clearest(windows: Array, votes: Array, sense: int, topn: int) -> list[int]:
    """The rows whose visible words point most plainly to the sense, without near repeats."""
    shown = windows[:, _SHOWN]
    evidence = CLOSENESS[_SHOWN] @ votes[shown]
    clarity = evidence[:, sense] - np.delete(evidence, sense, axis=1).max(axis=1, initial=0)
    chosen: dict[int, set[int]] = {}
    for row in np.argsort(-clarity, kind="stable"):
        if len(chosen) == topn:
            break
        own = set(shown[row].tolist())
        if all(len(own & other) <= _ALIKE * len(own | other) for other in chosen.values()):
            chosen[int(row)] = own
    return list(chosen)
