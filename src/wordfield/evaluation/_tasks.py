"""For each task: what is predicted, how it is measured, and the trivial baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import adjusted_rand_score

from .._errors import warn
from .._progress import Report, reporting
from .._query import Array
from ..model import RANKED_USES
from . import _paper
from ._sets import IN_CONTEXT, INDUCTION, POLYSEMY, SENTENCES, WORDS, EvaluationSet
from ._subjects import ContextSubject

_MATCHED_LOG_COUNT = 0.2  # two words are of one frequency if their natural log counts are so near
_FEWEST_TO_CORRELATE = 3

# Which items were scored; the ids of the running words; and each measure's score and baseline.
Answered = tuple[Array, Array, dict[str, list[float | None]]]


@dataclass(frozen=True)
class Score:
    """One measure of one model on one set. The set named "mean" averages those of its task.

    `score` and `baseline` are on the `covered` of the set's `total` items that the model has
    the words for, and are None where too few are. `known_words` is the share of the set's
    running words that the model knows.
    """

    task: str
    name: str
    model: str
    measure: str
    score: float | None
    baseline: float | None
    baseline_name: str
    covered: int
    total: int
    known_words: float


class Trial:
    """One subject on one set. A pretrained encoder reads no more than `passages` for it."""

    def __init__(
        self, subject: Any, data: EvaluationSet, paper: bool, passages: float, progress: Report
    ) -> None:
        self.subject, self.lexicon, self.data = subject, subject.lexicon, data
        self.paper, self.passages, self.progress = paper, passages, progress
        self.texts = [item.texts for item in data.items]
        self.gold = np.array([item.gold for item in data.items])

    def scores(self) -> list[Score]:
        baseline_name, run = TASKS[self.data.task]
        known, ids, measures = run(self)
        names = self.data.task, self.data.name, self.subject.name
        coverage = int(known.sum()), len(known), float(np.mean(ids >= 0)) if ids.size else 0.0
        return [
            Score(*names, measure, score, baseline, baseline_name, *coverage)
            for measure, (score, baseline) in measures.items()
        ]

    def word_pairs(self) -> Answered:
        rows = self._rows([word for pair in self.texts for word in pair]).reshape(-1, 2)
        known = rows.min(axis=1) >= 0
        if not known.any():
            predicted = np.empty(0)
        elif self.paper:
            predicted = _paper.standardised(self.subject, *rows[known].T[:, :, None])
        else:
            predicted = self.subject.word_similarities(*rows[known].T)
        spelling = [_shared_letters(*pair) for pair in compress(self.texts, known)]
        *both, gold = map(rankdata, (predicted, spelling, self.gold[known]))
        return known, rows, {"Spearman": [pearson(ranks, gold) for ranks in both]}

    def sentence_pairs(self) -> Answered:
        known, ids, predicted = self._sentences(_paper.rescaled)
        overlap = np.array([self._shared_words(*pair) for pair in compress(self.texts, known)])
        return known, ids, {"Pearson": [pearson(x, self.gold[known]) for x in (predicted, overlap)]}

    def word_in_context(self) -> Answered:
        by_points = isinstance(self.subject, ContextSubject)
        known, ids, predicted = self._uses() if by_points else self._sentences(_paper.standardised)
        gold = self.gold[known]
        verdicts = _above_median(predicted), 2 * gold.sum() > len(gold)
        return known, ids, {"accuracy": [_accuracy(x, gold) for x in verdicts]}

    def polysemy(self) -> Answered:
        rows = self._rows([word for (word,) in self.texts])
        known = self._sampled(rows >= 0, RANKED_USES)
        count = partial(_paper.sense_count, self.subject) if self.paper else self.subject.polysemy
        each = reporting(self.data.name, rows[known], self.progress)
        predicted = np.array([count(row) for row in each])
        frequency, senses = np.log(self.lexicon.counts[rows[known]]), self.gold[known]
        both, several, measures = (predicted, frequency), senses > 1, {}
        if self.paper:
            verdicts = predicted > 1, _above_median(frequency)
            measures["accuracy"] = [_accuracy(x, several) for x in verdicts]
            measures["Pearson"] = [pearson(x, senses) for x in both]
        measures["matched pairs"] = [ordered_pairs(x, several, frequency) for x in both]
        measures["AUC"] = [ordered_pairs(x, several) for x in both]
        return known, rows, measures

    def sense_induction(self) -> Answered:
        word = self.data.items[0].word
        known = self._sampled(np.full(len(self.gold), self.lexicon.find(word) is not None), 1)
        ids = self.lexicon.encode(" ".join(text for (text,) in self.texts))
        uses, gold = [item.uses[0] for item in compress(self.data.items, known)], self.gold[known]
        if len(set(gold)) < 2:
            return known, ids, {"ARI": [None, None]}
        guesses = self.subject.sense_labels(word, uses, len(set(self.gold))), np.zeros(len(gold))
        return known, ids, {"ARI": [float(adjusted_rand_score(gold, x)) for x in guesses]}

    def _rows(self, words: Sequence[str]) -> Array:
        """Each word's row in the model, or -1."""
        return np.array([-1 if row is None else row for row in map(self.lexicon.find, words)], int)

    def _sentences(self, protocol: Callable[..., Array]) -> tuple[Array, Array, Array]:
        """The pairs with a known word on both sides; all ids; and those pairs' similarities."""
        encoded = [[self.lexicon.encode(text) for text in pair] for pair in self.texts]
        known = np.array([all((ids >= 0).any() for ids in pair) for pair in encoded], bool)
        if not known.any():
            return known, np.empty(0), np.empty(0)
        if self.paper:
            predicted = protocol(self.subject, *zip(*compress(encoded, known), strict=True))
        else:
            first, second = zip(*compress(self.texts, known), strict=True)
            predicted = self.subject.sentence_similarities(first, second)
        return known, np.concatenate([ids for pair in encoded for ids in pair]), predicted

    def _uses(self) -> tuple[Array, Array, Array]:
        """Like `_sentences`, by the cosine of the points of the word's two uses."""
        rows = self._rows([item.word for item in self.data.items])
        known, cosines = self._sampled(rows >= 0, 2), np.zeros(len(rows))
        for row in reporting(self.data.name, np.unique(rows[known]), self.progress):
            own = known & (rows == row)
            uses = [use for item in compress(self.data.items, own) for use in item.uses]
            points = self.subject.points(self.lexicon.words[row], uses)
            cosines[own] = np.vecdot(points[::2], points[1::2])
        return known, rows, cosines[known]

    def _sampled(self, known: Array, each: int) -> Array:
        """The known items, or a sample of them that can be read, at `each` passages an item."""
        slow = isinstance(self.subject, ContextSubject) and self.subject.slow
        if not slow or known.sum() * each <= self.passages:
            return known
        warn(
            "The encoder is slow, so contexts are scored on a random sample of the larger sets. "
            "To read more, raise --passages."
        )
        drawn = np.random.default_rng(0).permutation(np.flatnonzero(known))
        return np.isin(np.arange(len(known)), drawn[: max(int(self.passages / each), 1)])

    def _shared_words(self, first: str, second: str) -> float:
        """The cosine of two sets of words, known to the model or not."""
        a, b = (set(self.lexicon.tokenize(text)) for text in (first, second))
        return len(a & b) / np.sqrt(len(a) * len(b))


# The name of each task's baseline, and how the task is run.
TASKS = {
    WORDS: ("spelling", Trial.word_pairs),
    SENTENCES: ("word overlap", Trial.sentence_pairs),
    IN_CONTEXT: ("majority class", Trial.word_in_context),
    POLYSEMY: ("frequency", Trial.polysemy),
    INDUCTION: ("one sense", Trial.sense_induction),
}


def pearson(predicted: Array, gold: Array) -> float | None:
    """None where it is not defined, as with every measure."""
    if len(gold) < _FEWEST_TO_CORRELATE or np.ptp(predicted) == 0 or np.ptp(gold) == 0:
        return None
    return float(np.corrcoef(predicted, gold)[0, 1])


def ordered_pairs(scores: Array, several: Array, log_counts: Array | None = None) -> float | None:
    """The share of (polysemous, monosemous) pairs that are put in order; a tie counts half.

    Over all pairs this is the area under the ROC curve. Given `log_counts`, only pairs of
    about one frequency count.
    """
    order = np.sign(scores[several, None] - scores[~several])
    if log_counts is not None:
        order = order[np.abs(log_counts[several, None] - log_counts[~several]) < _MATCHED_LOG_COUNT]
    return float(order.mean() + 1) / 2 if order.size else None


def _accuracy(predicted: Array, gold: Array) -> float | None:
    return float(np.mean(predicted == gold)) if len(gold) else None


def _above_median(values: Array) -> Array:
    """Say yes to the upper half: a threshold that needs no answers."""
    return values > (np.median(values) if len(values) else 0)


def _shared_letters(first: str, second: str) -> float:
    return SequenceMatcher(None, first.casefold(), second.casefold()).ratio()
