"""What shows a sense to a reader: its substitutes, the words near it, and its phrase."""

from collections.abc import Sequence

import numpy as np

from .._query import best
from ..contexts import CLOSENESS, REACH, Array, Frequencies, Uses, is_name
from ..corpus import Corpus, Hits, count_forms
from ..vectors import function_words, same_stem, unit
from ._entry import Description

_KEYWORDS, _KEYWORDS_IN_A_VECTOR, _SUBSTITUTES = 10, 40, 4
_TYPICAL_LIFT, _TYPICAL_SHARE, _FIXED_SHARE = 5, 0.06, 0.9  # of a phrase, in a sense
_WORD_SHARE = 0.7  # in a sense's vector, beside its keywords and substitutes
_QUOTED = 12  # uses of a sense, to see how it is written
_UNRELATED = 0.1  # the cosine of two words that this corpus does not use alike


class Describer:
    """Describes a sense by a mask, `own`, of its uses among some `rows` of a query's hits."""

    def __init__(self, corpus: Corpus, vectors: Array, hits: Hits, rows: Array) -> None:
        self._corpus, self._vectors, self._hits, self._rows = corpus, vectors, hits, rows
        self._words, self._frequencies = corpus.vocabulary.words, Frequencies(corpus.vocabulary)
        self._uses = uses = Uses.in_corpus(corpus, hits, rows)
        self._windows, self._function_words = uses.windows(), function_words(corpus.vocabulary)
        self._weights = self._frequencies.weights(self._windows)
        ends = corpus.ids[np.r_[uses.positions, uses.positions + uses.lengths - 1]]
        self._targets = ends[ends < uses.blank]
        self._vector = unit(vectors[self._targets].sum(axis=0))

    def _keywords(self, own: Array) -> tuple[Array, Array]:
        """The words commoner near these uses than in the corpus or near the rest; their vector."""
        words, places = np.unique(self._windows.ravel(), return_inverse=True)
        amounts = CLOSENESS * (self._windows < self._uses.blank)
        here = np.bincount(places, (amounts * own[:, None]).ravel())
        others = np.bincount(places, (amounts * ~own[:, None]).ravel())
        chances = np.maximum(self._frequencies.probabilities[words], others / max(others.sum(), 1))
        expected = here.sum() * chances + 0.02
        deviance = here * np.log(np.maximum(here / expected, 1)) - np.maximum(here - expected, 0)
        scores = deviance * self._weights[words]
        scores[(words < self._function_words) | np.isin(words, self._targets)] = 0
        found = _positive(scores, _KEYWORDS_IN_A_VECTOR)
        return words[found], unit(np.float32(np.sqrt(scores[found])) @ self._vectors[words[found]])

    def _capitalised(self, own: Array) -> str | None:
        """The word as a name, if most of these uses have a capital."""
        quotes = Uses.in_corpus(self._corpus, self._hits, self._rows[own][:_QUOTED]).quotes()
        return quotes[0][1].title() if 2 * sum(map(is_name, quotes)) > len(quotes) else None

    def _name(self, own: Array) -> str | None:
        """A sense is a name only if the word's other uses are not."""
        name = self._capitalised(own)
        return name if name and not own.all() and not self._capitalised(~own) else None

    def substitutes(self, own: Array, proposed: Array) -> tuple[str, ...]:
        """Of the words `proposed` for each use, those most often proposed for this sense alone.

        A pretrained model speaks the language of its own day, so a word counts only as far as this
        corpus uses it like the target, or near the sense's keywords.
        """
        if self._name(own):
            return ()
        votes = np.broadcast_to(1 / (1 + np.arange(proposed.shape[1])), proposed.shape)
        anywhere = np.bincount(proposed.ravel() + 1, votes.ravel())[1:]
        here = np.bincount(proposed.ravel() + 1, (votes * own[:, None]).ravel())[1:]
        # A word that suits the other senses better would mislead, however often it is proposed.
        words = np.flatnonzero((here > 0) & (here >= anywhere * own.mean() - 1e-6))
        if np.all(self._targets >= self._function_words):
            words = words[words >= self._function_words]
        cosines = self._vectors[words] @ np.array([self._vector, self._keywords(own)[1]]).T
        scores = here[words] ** 1.5 / anywhere[words] ** 0.5 * (cosines.max(axis=1) - _UNRELATED)
        chosen, forms = list[str](), list(self._hits.forms)[:10]
        for word in (self._words[i] for i in words[_positive(scores, 50)]):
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
                    if lift >= _TYPICAL_LIFT:
                        found.append((share * np.log(lift) ** 2, side, word))
        if not found:
            return None, False
        _, side, word = max(found)
        inside = own & (self._windows[:, REACH - 1 + side] == word)
        forms = count_forms(self._corpus, self._uses.positions[inside], self._uses.lengths[inside])
        pair, usual = (self._words[word], next(iter(forms))), _FIXED_SHARE * own.sum()
        fixed = not own.all() and word >= self._function_words and inside.sum() >= usual
        return " ".join(pair[::-1] if side else pair), bool(fixed)

    def description(self, own: Array, substitutes: Sequence[str], only: bool) -> Description:
        """The `only` sense of a kept word has that word's vector."""
        (words, context), index = self._keywords(own), self._corpus.vocabulary.index
        vector = self._vector
        if not only or self._hits.word is None:
            alike = unit(self._vectors[[index[w] for w in substitutes if w in index]].sum(axis=0))
            vector = unit(unit(context + alike) + _WORD_SHARE * vector)
        keywords = tuple(self._words[i] for i in words[:_KEYWORDS])
        return Description(keywords, *self._phrase(own), vector, name=self._name(own))


def _positive(scores: Array, most: int) -> Array:
    """The indices of the highest scores above zero, best first."""
    return best(scores, min(most, int(np.sum(scores > 0))))


def label_options(substitutes: Sequence[str], description: Description) -> list[str]:
    """Shortest first: a name, a set phrase, or the best substitutes and the typical phrase."""
    words, phrase = list(dict.fromkeys([*substitutes, *description.keywords])), description.phrase
    ending = f" ({phrase})" if phrase else ""
    options = [", ".join(words[:size]) + ending for size in range(2, len(words) + 2)]
    named = [f"the name {description.name}{ending}"] * bool(description.name)
    return named + [f"{phrase} (set phrase)"] * description.fixed + options
