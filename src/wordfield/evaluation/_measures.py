"""How predictions are held against answers. A measure that is not defined gives None."""

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import adjusted_rand_score

from ._subjects import Array

# Two words are of one frequency if their natural log counts differ by less than this.
_MATCHED_LOG_COUNT = 0.2

_FEWEST_TO_CORRELATE = 3


def pearson(predicted: Array, gold: Array) -> float | None:
    if len(gold) < _FEWEST_TO_CORRELATE or np.ptp(predicted) == 0 or np.ptp(gold) == 0:
        return None
    return float(np.corrcoef(predicted, gold)[0, 1])


def spearman(predicted: Array, gold: Array) -> float | None:
    return pearson(rankdata(predicted), rankdata(gold))


def accuracy(predicted: Array, gold: Array) -> float | None:
    return float(np.mean(predicted == gold)) if len(gold) else None


def adjusted_rand(predicted: Array, gold: Array) -> float | None:
    return float(adjusted_rand_score(gold, predicted)) if len(set(gold)) > 1 else None


def above_median(values: Array) -> Array:
    """Say yes to the upper half: a threshold that needs no answers."""
    return values > (np.median(values) if len(values) else 0)


def ordered_pairs(
    predicted: Array, polysemous: Array, log_counts: Array | None = None
) -> float | None:
    """The share of (polysemous, monosemous) pairs that are put in order; a tie counts half.

    Over all pairs this is the area under the ROC curve. Given `log_counts`, only pairs of
    about one frequency count.
    """
    order = np.sign(predicted[polysemous, None] - predicted[~polysemous])
    if log_counts is not None:
        apart = np.abs(log_counts[polysemous, None] - log_counts[~polysemous])
        order = order[apart < _MATCHED_LOG_COUNT]
    return float(order.mean() + 1) / 2 if order.size else None
