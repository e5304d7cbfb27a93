"""The encoder made of the corpus's own counts: the words around a use, as topic and as grammar.

It works by four tables, which depend on no seed, no grouping and no number of threads:

`topic_mean`, `topic_axes`   turn a word's vector into its part of a topic
`neighbours`                 the grammar that each common word gives from each nearest place
`syntax`                     for every word, a vector that is near those of its part of speech
"""

from collections.abc import Mapping
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from .._progress import Report
from .._query import best
from .._workers import one_thread, ranges, thread_count
from ..corpus import Corpus, Hits, Vocabulary, position_index
from ..vectors import unit
from ._checkpoint import COUNTS
from ._encoder import Geometry, best_words, from_bytes, to_bytes
from ._uses import CLOSENESS, REACH, Array, Uses, drawn

TABLES = "topic_mean", "topic_axes", "neighbours", "syntax"

_THRESHOLD, _SHARPNESS, _BORROWED = 0.65, 14.0, 4.0
_TOPIC_SIZE, _GRAMMAR_SIZE, _SYNTAX_SIZE = 128, 32, 64
_GRAMMAR = 0.45  # the length of a point's grammar, beside a topic of length one
_NEIGHBOUR_WEIGHTS = np.array([0.5, 1, 1, 0.5], np.float32)
_COMMON = 3e-4  # a word of this probability counts half
_PMI_FLOOR = 0.1  # a word never seen with the target still says what the topic is
_NEGLIGIBLE = 0.025  # of the largest weight in a window
_DAMPING = 0.35  # the power of its variance that an axis is divided by; 0.5 would whiten it
_COMMON_WORDS = 8000  # that have a grammar, and may be substitutes
_CANDIDATES, _IN_A_PROFILE = 100, 40  # for a word's substitutes, and the uses read of each
_FUNCTION_RANKS = 100  # the commonest words, among which most conjunctions and the like fall
_USES, _BACKGROUND = 800, 3000  # that stand for a word, and for the corpus


class Frequencies:
    """By id, and then zero for the `blank`: each word's probability, and its weight in a topic."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        counts = np.append(vocabulary.counts, 0)
        self.probabilities = (counts / counts.sum()).astype(np.float32)
        self.rarities = np.float32(counts > 0) * _COMMON / (_COMMON + self.probabilities)

    def weights(self, windows: Array) -> Array:
        """What each id counts for: more if it is rare, and more if it is common in `windows`."""
        amounts = np.tile(CLOSENESS, len(windows))
        observed = np.bincount(windows.ravel(), amounts, len(self.rarities))
        expected = observed[:-1].sum() * self.probabilities
        pmi = np.log(np.maximum((observed + 1) / (expected + 1), 1))
        return (self.rarities * np.sqrt(pmi + _PMI_FLOOR)).astype(np.float32)


class Counts:
    """A use's point is its topic, and how its grammar differs from that of the word's others."""

    name = COUNTS
    fingerprint: str | None = None

    def __init__(self, corpus: Corpus, vectors: Array, tables: Mapping[str, Array]) -> None:
        self._corpus, self._vectors, self._syntax = corpus, vectors, tables["syntax"]
        self.geometry = Geometry(counts_space(tables), _THRESHOLD, _SHARPNESS, _BORROWED)
        self._frequencies = Frequencies(corpus.vocabulary)
        # Word vectors, less their mean, and with the corpus's broadest contrasts turned down.
        mean, axes = tables["topic_mean"], tables["topic_axes"]
        with one_thread():
            topics = (unit(vectors[:, : len(mean)]) - mean) @ axes
        self._topics = _with_blank(np.rint(200 * topics).clip(-127, 127).astype(np.int8))
        neighbours = from_bytes(tables["neighbours"]) * _NEIGHBOUR_WEIGHTS[:, None]
        self._neighbours = _with_blank(neighbours)
        # For each common word, a vector that is near those like it in syntax and in meaning.
        common = (table[:_COMMON_WORDS].astype(np.float32) for table in (self._syntax, vectors))
        self._common = np.hstack(list(map(unit, common)))
        self._words: WeakKeyDictionary[Hits, tuple[Array, Array]] = WeakKeyDictionary()
        self._profiles = cache(self._profile)

    def _grammars(self, windows: Array) -> Array:
        nearest = np.minimum(windows[:, REACH - 2 : REACH + 2], len(self._neighbours) - 1)
        return self._neighbours[nearest, np.arange(4)].sum(axis=1)

    def _word(self, hits: Hits) -> tuple[Array, Array]:
        """The weight of each id beside this word, and the word's usual grammar."""
        if hits not in self._words:
            uses = Uses.in_corpus(self._corpus, hits, drawn(self._corpus, hits.positions, _USES))
            weights = self._frequencies.weights(windows := uses.windows())
            if hits.lengths.max() == 1:
                weights[np.minimum(uses.ids[hits.positions], uses.blank)] = 0
            self._words[hits] = weights, self._grammars(windows).mean(axis=0)
        return self._words[hits]

    def _is_function_word(self, word: int | None) -> bool:
        """Whether it is common, and one of the three nearest to it in syntax is very common.

        Such a word goes with any topic and any construction. So its uses all get its usual grammar,
        which holds them together.
        """
        # In a small vocabulary, ranks say nothing of this.
        if word is None or word >= 3 * _FUNCTION_RANKS or len(self._vectors) < 10 * _FUNCTION_RANKS:
            return False
        syntax = self._common[:, : self._syntax.shape[1]]
        return bool(best(syntax @ syntax[word], 3, [word]).min() < _FUNCTION_RANKS)

    def encode(self, uses: Uses, progress: Report) -> Array:
        windows, (weights, usual) = uses.windows(), self._word(uses.hits)
        factors = weights[windows] * CLOSENESS
        factors *= factors > np.float32(_NEGLIGIBLE) * factors.max(axis=1, keepdims=True)
        grammars = self._grammars(windows) - usual
        if self._is_function_word(uses.hits.word):
            grammars[:] = usual
        grammars = unit(grammars) * (uses.lengths > 0)[:, None]
        points = np.hstack([unit(_sums(windows, factors, self._topics)), _GRAMMAR * grammars])
        return points * np.float32((1 + _GRAMMAR**2) ** -0.5)

    def _surroundings(self, uses: Uses) -> Array:
        """Topic and grammar, each of length one, whatever word stands between."""
        windows = uses.windows()
        topics = _sums(windows, self._frequencies.rarities[windows] * CLOSENESS, self._topics)
        return np.hstack([unit(topics), unit(self._grammars(windows))])

    def _profile(self, word: int) -> Array:
        """The mean surroundings of a word."""
        positions = self._corpus.positions(word)
        uses = Uses.at(self._corpus, positions[:: 1 + len(positions) // _IN_A_PROFILE])
        return self._surroundings(uses).mean(axis=0)

    def substitutes(self, uses: Uses, progress: Report) -> Array:
        """Common words like the target, by how like its surroundings theirs are."""
        own = uses.ids[uses.positions]
        tables = (table[own[own < uses.blank]] for table in (self._syntax, self._vectors))
        likeness = self._common @ np.hstack([unit(np.float32(t).sum(axis=0)) for t in tables]) / 2
        words = best(likeness, _CANDIDATES)
        position_index(self._corpus).sort()
        profiles = unit(np.array(list(map(self._profiles, words.tolist()))))
        return best_words(self._surroundings(uses) @ profiles.T + likeness[words] / 2, words)


def counts_space(tables: Mapping[str, Array]) -> int:
    """Stored taggers hold this number, so its formula must not change."""
    return xxh3_64_intdigest(f"{xxh3_64_hexdigest(tables['topic_axes'].tobytes())} None".encode())


def _with_blank(table: Array) -> Array:
    return np.concatenate([table, np.zeros_like(table[:1])])


def _sums(windows: Array, factors: Array, table: Array) -> Array:
    """For each window, the sum over its places of their factor times their word's row."""
    sums = np.empty((len(windows), table.shape[1]), np.float32)
    for start, stop in ranges(len(windows), 32):  # few enough to stay in the processor's cache
        rows = table[windows[start:stop]].astype(np.float32)
        sums[start:stop] = (factors[start:stop, None] @ rows)[:, 0]
    return sums


def counts_tables(corpus: Corpus, vectors: Array) -> dict[str, Array]:
    from ..vectors import neighbour_svd, repeatable_algebra

    counts = corpus.vocabulary.counts
    common = min(int(np.clip(np.sum(counts >= 15), 500, _COMMON_WORDS)), len(counts))
    with repeatable_algebra(thread_count()) as workers:
        syntax, places = neighbour_svd(corpus, common, _SYNTAX_SIZE, workers)
        tables = {"neighbours": to_bytes(places[..., :_GRAMMAR_SIZE]), "syntax": to_bytes(syntax)}
        return tables | _topic_tables(corpus, vectors)


def _topic_tables(corpus: Corpus, vectors: Array) -> dict[str, Array]:
    """Any two passages differ most in style, and those few axes would cut every word in two."""
    words = Frequencies(corpus.vocabulary)
    leading = _with_blank(unit(vectors[:, :_TOPIC_SIZE]))
    chances = words.probabilities * words.rarities
    mean = chances @ leading / chances.sum()
    windows = random_uses(corpus, _BACKGROUND).windows()
    sums = _sums(windows, words.rarities[windows], leading - mean)
    variances, axes = np.linalg.eigh(sums.T @ sums)
    # The floor keeps a vocabulary too small to fill the axes from losing its real ones.
    usual = max(np.median(variances), 1e-3 * variances[-1], 1e-20)
    # In a vocabulary of a few words the broadest contrast is the only one.
    damping = _DAMPING * min(len(variances) / 16, 1)
    return {"topic_mean": mean, "topic_axes": axes * np.maximum(variances / usual, 1) ** -damping}


def random_uses(corpus: Corpus, count: int, run: int = 1) -> Uses:
    """Uses of any words, from all over the corpus, in runs of neighbours."""
    positions = np.flatnonzero(corpus.ids % 16 == 0)
    positions = positions[:: 1 + len(positions) // (200 * count)]
    positions = positions[drawn(corpus, positions, count), None] + np.arange(run)
    return Uses.at(corpus, positions[positions < corpus.n_tokens])
