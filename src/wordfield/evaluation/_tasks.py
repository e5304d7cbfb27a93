"""For each kind of set: what is predicted, what is measured, and the trivial baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import compress
from typing import Any

import numpy as np

from .._errors import warn
from ..model import GLANCE
from . import _paper
from ._measures import (
    above_median,
    accuracy,
    adjusted_rand,
    ordered_pairs,
    pearson,
    spearman,
)
from ._sets import ContextPairs, SenseCounts, SenseLabels, SentencePairs, Set, WordPairs
from ._subjects import Array, ContextSubject

TASKS = {
    WordPairs: "word similarity",
    SentencePairs: "sentence similarity",
    ContextPairs: "word in context",
    SenseCounts: "polysemy",
    SenseLabels: "sense induction",
}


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


@dataclass(frozen=True)
class Trial:
    """One subject under one protocol. `advance` is told the share of a set that is done.

    A pretrained encoder reads no more than `passages` for a set.
    """

    subject: Any
    paper: bool
    passages: float
    advance: Callable[[float], None]

    def score(self, data: Set) -> list[Score]:
        match data:
            case WordPairs():
                return self._word_pairs(data)
            case SentencePairs():
                return self._sentence_pairs(data)
            case ContextPairs():
                return self._context_pairs(data)
            case SenseCounts():
                return self._sense_counts(data)
            case SenseLabels():
                return self._sense_labels(data)

    def _word_pairs(self, data: WordPairs) -> list[Score]:
        rows = self._rows([word for pair in data.pairs for word in pair]).reshape(-1, 2)
        known = rows.min(axis=1) >= 0
        first, second = rows[known].T
        if not known.any():
            predicted = np.empty(0)
        elif self.paper:
            predicted = _paper.standardised(
                self.subject, *(list(w[:, None]) for w in (first, second))
            )
        else:
            predicted = self.subject.word_similarities(first, second)
        spelling = np.array([_shared_letters(*pair) for pair in compress(data.pairs, known)])
        gold = np.array(data.gold)[known]
        result = self._reporter(data, "spelling", known, rows)
        return [result("Spearman", spearman(predicted, gold), spearman(spelling, gold))]

    def _sentence_pairs(self, data: SentencePairs) -> list[Score]:
        predicted, known, ids = self._sentences(data.pairs, _paper.rescaled)
        overlap = np.array([self._shared_words(*pair) for pair in compress(data.pairs, known)])
        gold = np.array(data.gold)[known]
        result = self._reporter(data, "word overlap", known, ids)
        return [result("Pearson", pearson(predicted, gold), pearson(overlap, gold))]

    def _context_pairs(self, data: ContextPairs) -> list[Score]:
        if isinstance(self.subject, ContextSubject):
            predicted, known, ids = self._uses(data)
        else:
            predicted, known, ids = self._sentences(data.pairs, _paper.standardised)
        gold = np.array(data.gold, dtype=bool)[known]
        majority = np.full(len(gold), 2 * gold.sum() > len(gold))
        result = self._reporter(data, "majority class", known, ids)
        return [
            result("accuracy", accuracy(above_median(predicted), gold), accuracy(majority, gold))
        ]

    def _sense_counts(self, data: SenseCounts) -> list[Score]:
        rows = self._rows(data.words)
        known = self._sampled(rows >= 0, GLANCE)
        predicted = self._polysemy(rows[known])
        frequency = np.log(self.subject.lexicon.counts[rows[known]])
        senses = np.array(data.gold)[known]
        several = senses > 1
        result = self._reporter(data, "frequency", known, rows)
        both = (predicted, frequency)
        ranking = [
            result("matched pairs", *(ordered_pairs(x, several, frequency) for x in both)),
            result("AUC", *(ordered_pairs(x, several) for x in both)),
        ]
        if not self.paper:
            return ranking
        verdicts = (predicted > 1, above_median(frequency))
        return [
            result("accuracy", *(accuracy(x, several) for x in verdicts)),
            result("Pearson", *(pearson(x, senses) for x in both)),
            *ranking,
        ]

    def _sense_labels(self, data: SenseLabels) -> list[Score]:
        lexicon, gold = self.subject.lexicon, np.array(data.gold)
        known = self._sampled(np.full(len(gold), lexicon.find(data.word) is not None), 1)
        ids = lexicon.encode(" ".join(token for tokens in data.sentences for token in tokens))
        uses = list(compress(zip(data.sentences, data.positions, strict=True), known))
        predicted = self.subject.sense_labels(data.word, uses, len(set(gold))) if uses else gold[:0]
        guesses = (predicted, np.zeros(len(predicted)))
        result = self._reporter(data, "one sense", known, ids)
        return [result("ARI", *(adjusted_rand(x, gold[known]) for x in guesses))]

    def _rows(self, words: Sequence[str]) -> Array:
        """Each word's row in the model, or -1."""
        found = map(self.subject.lexicon.find, words)
        return np.array([-1 if row is None else row for row in found], dtype=np.intp)

    def _sentences(
        self, pairs: Sequence[tuple[str, ...]], paper: Callable[..., Array]
    ) -> tuple[Array, Array, Array]:
        """Similarities of the pairs with a known word on both sides; which those are; all ids."""
        encoded = [[self.subject.lexicon.encode(text) for text in pair] for pair in pairs]
        known = np.array([all((ids >= 0).any() for ids in pair) for pair in encoded], dtype=bool)
        if not known.any():
            return np.empty(0), known, np.array([-1])
        if self.paper:
            predicted = paper(self.subject, *zip(*compress(encoded, known), strict=True))
        else:
            predicted = self.subject.sentence_similarities(
                *zip(*compress(pairs, known), strict=True)
            )
        return predicted, known, np.concatenate([ids for pair in encoded for ids in pair])

    def _uses(self, data: ContextPairs) -> tuple[Array, Array, Array]:
        """Like `_sentences`, by the cosine of the points of the word's two uses."""
        rows, cosines = self._rows(data.words), np.zeros(len(data.words))
        known = self._sampled(rows >= 0, 2)
        for done, row in enumerate(words := np.unique(rows[known])):
            self.advance(done / len(words))
            own = np.flatnonzero(known & (rows == row))
            uses = [
                (data.pairs[i][j].split(" "), data.positions[i][j]) for i in own for j in (0, 1)
            ]
            points = self.subject.points(self.subject.lexicon.words[row], uses)
            cosines[own] = np.vecdot(points[::2], points[1::2])
        return cosines[known], known, rows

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

    def _polysemy(self, rows: Array) -> Array:
        values = np.empty(len(rows))
        for at, row in enumerate(rows):
            self.advance(at / len(rows))
            values[at] = (
                _paper.sense_count(self.subject, row) if self.paper else self.subject.polysemy(row)
            )
        return values

    def _shared_words(self, first: str, second: str) -> float:
        """The cosine of two sets of words, known to the model or not."""
        a, b = (set(self.subject.lexicon.tokenize(text)) for text in (first, second))
        return len(a & b) / np.sqrt(len(a) * len(b))

    def _reporter(
        self, data: Set, baseline_name: str, known: Array, ids: Array
    ) -> Callable[..., Score]:
        def result(measure: str, score: float | None, baseline: float | None) -> Score:
            return Score(
                task=TASKS[type(data)],
                name=data.name,
                model=self.subject.name,
                measure=measure,
                score=score,
                baseline=baseline,
                baseline_name=baseline_name,
                covered=int(known.sum()),
                total=len(known),
                known_words=float(np.mean(ids >= 0)),
            )

        return result


def _shared_letters(first: str, second: str) -> float:
    return SequenceMatcher(None, first.casefold(), second.casefold()).ratio()
