"""What shows a sense to a reader: its substitutes, the words near it, and its phrase."""

from collections.abc import Sequence

import numpy as np

from .._query import best
from ..contexts import CLOSENESS, REACH, Array, Frequencies, Quote, Uses, is_name
from ..corpus import Corpus, Hits, count_forms
from ..vectors import function_words, same_stem, unit
from ._entry import Description

_KEYWORDS, _KEYWORDS_IN_A_VECTOR, _SUBSTITUTES = 10, 40, 4
_TYPICAL_LIFT, _TYPICAL_SHARE, _FIXED_SHARE = 5, 0.06, 0.9  # of a phrase, in a sense
_SUBSTITUTES_SHARE, _WORD_SHARE = 1.0, 0.7  # in a sense's vector, beside its keywords
_QUOTED = 12  # uses of a sense, to see how it is written
_UNRELATED = 0.1  # the cosine of two words that this corpus does not use alike


class Describer:
    """The senses of a query, by some `rows` among its hits and their `labels`."""

    def __init__(
        self, corpus: Corpus, vectors: Array, hits: Hits, rows: Array, labels: Array, count: int
    ) -> None:
        self._corpus, self._vectors, self._hits = corpus, vectors, hits
        self._words, self._frequencies = corpus.vocabulary.words, Frequencies(corpus.vocabulary)
        self._uses, self._rows, self._labels = Uses.in_corpus(corpus, hits, rows), rows, labels
        self._windows = self._uses.windows(self._frequencies.blank)
        ends = corpus.ids[
            np.r_[self._uses.positions, self._uses.positions + self._uses.lengths - 1]
        ]
        self._own = ends[ends < self._frequencies.blank]
        self._vector = unit(vectors[self._own].sum(axis=0))
        self._grammatical = function_words(corpus.vocabulary)
        self._keywords = [self._near(labels == sense) for sense in range(count)]

    def _near(self, own: Array) -> tuple[Array, Array]:
        """The words commoner near these uses than in the corpus or near the rest, with scores."""
        words, places = np.unique(self._windows.ravel(), return_inverse=True)
        amounts = np.broadcast_to(CLOSENESS, self._windows.shape) * (
            self._windows < len(self._words)
        )
        here, elsewhere = (
            np.bincount(places, (amounts * part[:, None]).ravel(), len(words))
            for part in (own, ~own)
        )
        chances = np.maximum(
            self._frequencies.probabilities[words], elsewhere / max(elsewhere.sum(), 1)
        )
        expected = here.sum() * chances + 0.02
        surprise = here * np.log(np.maximum(here / expected, 1)) - np.maximum(here - expected, 0)
        scores = surprise * self._frequencies.weights(self._windows)[words]
        scores[(words < self._grammatical) | np.isin(words, self._own)] = 0
        found = best(scores, min(_KEYWORDS_IN_A_VECTOR, int(np.sum(scores > 0))))
        return words[found], scores[found]

    def _quotes(self, own: Array) -> list[Quote]:
        return Uses.in_corpus(self._corpus, self._hits, self._rows[own][:_QUOTED]).quotes()

    def _is_name(self, own: Array) -> bool:
        """Whether most of these uses have a capital, though the word's others do not."""
        return all(
            (2 * sum(map(is_name, quotes := self._quotes(part))) > len(quotes)) == wanted
            and bool(quotes)
            for part, wanted in ((own, True), (~own, False))
        )

    def _context(self, sense: int) -> Array:
        words, scores = self._keywords[sense]
        return unit(np.float32(np.sqrt(scores)) @ self._vectors[words])

    def substitutes(self, sense: int, proposed: Array) -> tuple[str, ...]:
        """Of the words `proposed` for each use, those most often proposed for this sense alone.

        A pretrained model speaks the language of its own day, so a word counts only as far as this
        corpus uses it like the target, or in the sense's company.
        """
        size, own = len(self._words) + 1, self._labels == sense
        if self._is_name(own):
            return ()
        ranks = np.broadcast_to(1 / (1 + np.arange(proposed.shape[1])), proposed.shape)
        here, anywhere = (
            np.bincount(proposed[part].ravel() + 1, ranks[part].ravel(), size)[1:]
            for part in (own, slice(None))
        )
        # A word that suits the other senses better would mislead, however often it is proposed.
        words = np.flatnonzero((here > 0) & (here >= anywhere * own.mean() - 1e-6))
        if not len(self._own) or self._own.min() >= self._grammatical:
            words = words[words >= self._grammatical]
        alike = (self._vectors[words] @ np.array([self._vector, self._context(sense)]).T).max(
            axis=1
        )
        scores = here[words] ** 1.5 / anywhere[words] ** 0.5 * (alike - _UNRELATED)
        chosen, forms = list[str](), list(self._hits.forms)[:10]
        for word in (self._words[i] for i in words[best(scores, min(50, int(np.sum(scores > 0))))]):
            if word.isalpha() and not any(same_stem(word, other) for other in (*forms, *chosen)):
                chosen.append(word)
        return tuple(chosen[:_SUBSTITUTES])

    def _phrase(self, own: Array) -> tuple[str | None, bool]:
        """The word with the neighbour that is most typical of these uses, and whether it is set."""
        found: list[tuple[float, int, int]] = []
        for side, beside in enumerate(self._windows[:, REACH - 1 : REACH + 1].T):
            for word, count in zip(*np.unique(beside[own], return_counts=True), strict=True):
                share, chance = count / own.sum(), self._frequencies.probabilities[word]
                if chance and count >= 3 and share >= _TYPICAL_SHARE:
                    lift = share / max(chance, np.sum(beside[~own] == word) / max(np.sum(~own), 1))
                    found += [(share * np.log(lift) ** 2, side, word)] * bool(lift >= _TYPICAL_LIFT)
        if not found:
            return None, False
        _, side, word = max(found)
        inside = own & (self._windows[:, REACH - 1 + side] == word)
        forms = count_forms(self._corpus, self._uses.positions[inside], self._uses.lengths[inside])
        pair = self._words[word], next(iter(forms))
        fixed = (
            not own.all() and word >= self._grammatical and inside.sum() >= _FIXED_SHARE * own.sum()
        )
        return " ".join(pair[::-1] if side else pair), bool(fixed)

    def description(self, sense: int, substitutes: Sequence[str]) -> Description:
        vector, index = self._vector, self._corpus.vocabulary.index
        if len(self._keywords) > 1 or self._hits.word is None:
            alike = unit(
                self._vectors[[index[word] for word in substitutes if word in index]].sum(0)
            )
            vector = unit(
                unit(self._context(sense) + _SUBSTITUTES_SHARE * alike) + _WORD_SHARE * vector
            )
        keywords = tuple(self._words[i] for i in self._keywords[sense][0][:_KEYWORDS])
        own = self._labels == sense
        name = self._quotes(own)[0][1].title() if self._is_name(own) else None
        return Description(keywords, *self._phrase(own), vector, name=name)


def label_options(substitutes: Sequence[str], description: Description) -> list[str]:
    """Shortest first: a name, a set phrase, or the best substitutes and the typical phrase."""
    words, phrase = list(dict.fromkeys([*substitutes, *description.keywords])), description.phrase
    ending = f" ({phrase})" if phrase else ""
    options = [", ".join(words[:size]) + ending for size in range(2, len(words) + 2)]
    named = [f"the name {description.name}{ending}"] * bool(description.name)
    return named + [f"{phrase} (set phrase)"] * description.fixed + options
