"""From judged passages to precision, recall and the agreement of two people."""

from dataclasses import dataclass
from math import nan
from typing import Any, NamedTuple

import numpy as np

from .._errors import counted
from ..contexts import Array

Z = 1.959964  # for a 95% interval


class Judged(NamedTuple):
    """A row for each judged passage, in terms of the present senses.

    `tags` are the machine's, and `taught` marks the passages that the user has tagged since.
    `possible` is (passages, senses): those that the answer allows. There are several after a "no"
    among three senses, or once the sense that was named has been split; and none for "none".
    """

    positions: Array
    weights: Array
    tags: Array
    taught: Array
    possible: Array

    @property
    def certain(self) -> Array:
        return self.possible & (self.possible.sum(axis=1, keepdims=True) == 1)

    @property
    def likely(self) -> Array:
        """Of several possible senses, the tag if it is one. Else each, by how common it is."""
        tagged = self.possible & np.eye(self.possible.shape[1], dtype=bool)[self.tags]
        mass = self.weights @ self.certain + 1e-9
        odds = np.where(tagged.any(axis=1, keepdims=True), tagged, self.possible * mass)
        return odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-300)


@dataclass(frozen=True)
class Precision:
    """Of `judged` uses tagged with a sense, `right` were so.

    `precision` and `recall` are of all the machine's tags, for which the sample stands, each with
    a 95% interval. What the answers do not tell is NaN.
    """

    key: str
    label: str
    judged: int
    right: int
    precision: float
    low: float
    high: float
    recall: float
    recall_low: float
    recall_high: float


def measured(key: str, label: str, index: int, judged: Judged, complete: bool) -> Precision:
    """Recall needs a sample that is `complete`: drawn from the uses of every sense."""
    tagged = judged.tags == index
    certain, possible = judged.certain[:, index], judged.possible[:, index]
    likely = judged.likely[:, index]
    weights = judged.weights / (judged.weights[tagged].max(initial=0) or 1)  # so 3 of 4 is 0.75
    own, others = weights * tagged, weights * ~tagged
    precision = recall = nan, nan, nan
    hits = [own @ right for right in (likely, certain, possible)]
    mostly_certain = 2 * own @ (possible & ~certain) <= own.sum()
    if tagged.any() and mostly_certain:
        precision = _proportion(hits, [own.sum() - hit for hit in hits], own, own)
    if complete and weights @ likely > 0 and mostly_certain:
        misses = [others @ missed for missed in (likely, possible, certain)]
        recall = _proportion(hits, misses, own, others)
    counts = int(tagged.sum()), int(np.sum(tagged & certain))
    return Precision(key, label, *counts, *precision, *recall)


def wilson(share: Any, k: Any) -> Array:
    """The two ends of Wilson's interval, where `k` is z² over the effective number of trials.

    SciPy's takes only whole counts, which weights and design effects do not give.
    """
    half = np.sqrt(k * np.maximum(share * (1 - share), 0) + k * k / 4)
    return np.array([share + k / 2 - half, share + k / 2 + half]) / (1 + k)


def _proportion(
    hits: list[float], misses: list[float], of_hits: Array, of_misses: Array
) -> tuple[float, float, float]:
    """The estimate and its interval, from the weight of hits and misses: likely, worst and best.

    `of_hits` are the weights of the passages that could have been hits. The interval is Wilson's
    for the effective number of passages (Kish), to which equal weights reduce it.
    """
    a, b = (w @ w / w.sum() if w.any() else 0.0 for w in (of_hits, of_misses))
    ends = []
    for hit, miss, side in zip(hits, misses, (0, -1, 1), strict=True):
        share = hit / (hit + miss) if hit + miss else max(side, 0)
        k = Z**2 * ((1 - share) * (a or b) + share * (b or a)) / max(hit + miss, 1e-9) * abs(side)
        ends.append(wilson(share, k)[max(side, 0)])
    estimate, low, high = np.clip(ends, 0, 1).tolist()
    return estimate, low, high


@dataclass(frozen=True)
class Agreement:
    """Two people gave the same answer for the share `observed` of the `shared` passages.

    `kappa` is Cohen's, and NaN if both gave one and the same answer throughout. It is `on` the
    "senses" that they named, or on "verdicts" of right and wrong if either answered just "no".
    """

    shared: int
    observed: float
    kappa: float
    on: str

    def __str__(self) -> str:
        what = "the sense" if self.on == "senses" else "whether the tag was right"
        kappa = "undefined" if np.isnan(self.kappa) else f"{self.kappa:.2f}"
        return (
            f"agreed on {what} in {self.observed:.0%} of {counted(self.shared, 'passage')} "
            f"(Cohen's kappa {kappa})"
        )


def agreement(one: Array, other: Array, on: str) -> Agreement:
    """Of two people's answers, each a row for every passage."""
    codes = np.unique(np.concatenate([one, other]), axis=0, return_inverse=True)[1].reshape(2, -1)
    a, b = (np.bincount(own, minlength=codes.max() + 1) / len(own) for own in codes)
    observed, expected = float(np.mean(codes[0] == codes[1])), float(a @ b)
    kappa = (observed - expected) / (1 - expected) if expected < 1 else nan
    return Agreement(len(one), observed, kappa, on)
