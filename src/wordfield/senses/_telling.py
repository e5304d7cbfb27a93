"""What shows a sense to a reader: its telling words and its clearest occurrences."""

import numpy as np

from .._query import best
from ..markov._vectors import unit
from ._contexts import CLOSENESS, OFFSETS, Array, Contexts, Surroundings

_SHOWN = np.abs(OFFSETS) <= 10  # about as much of a window as a passage shows
_ALIKE = 0.5  # of their words; two passages that share more are one formula


def telling_words(
    around: Surroundings, contexts: Contexts, weights: Array, members: Array, topn: int
) -> list[int]:
    """The words that are commoner around this sense than in the corpus or around the others."""
    seen, due = around.tally(contexts.windows[members])
    elsewhere, _ = around.tally(contexts.windows[~members])
    due = np.maximum(due, elsewhere * seen.sum() / max(elsewhere.sum(), 1)) + 1e-9
    surprise = seen * np.log(np.maximum(seen / due, 1)) - np.maximum(seen - due, 0)
    scores = surprise * weights[:-1]
    return [int(word) for word in best(scores, topn) if scores[word] > 0]


def clearest(
    windows: Array, weights: Array, vectors: Array, centres: Array, sense: int, topn: int
) -> list[int]:
    """The rows whose visible words point most plainly to the sense, without near repeats."""
    shown = windows[:, _SHOWN]
    words, where = np.unique(shown, return_inverse=True)
    votes = vectors.take(words, axis=0, mode="clip") @ unit(centres).T
    margins = votes[:, sense] - np.delete(votes, sense, axis=1).max(axis=1, initial=0)
    clarity = (weights[words] * margins)[where.reshape(shown.shape)] @ CLOSENESS[_SHOWN]
    chosen: dict[int, set[int]] = {}
    for row in np.argsort(-clarity, kind="stable"):
        if len(chosen) == topn:
            break
        own = set(shown[row].tolist())
        if all(len(own & other) <= _ALIKE * len(own | other) for other in chosen.values()):
            chosen[int(row)] = own
    return list(chosen)
