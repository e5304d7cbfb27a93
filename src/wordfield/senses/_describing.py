"""Describing senses: the words near each, and those that could stand in its place."""

import numpy as np

from ..corpus._search import Hits
from ..vectors import unit
from ..vectors._compiled_contexts import CompiledContexts
from ..vectors._contexts import Array, from_bytes, to_bytes
from ..vectors._forms import function_words, same_stem
from ._encoder import SAMPLE, BuiltIn
from ._entry import ASIDE, Description, Entry
from ._masses import masses_of
from ._tagger import NO_PHRASE
from .kernels import _description
from .kernels._likeness import Candidates, candidates, cosines

KEYWORDS, SUBSTITUTES = 10, 4

_CANDIDATES = 400
_MEANING = 0.55  # its part in choosing the candidates for a label, beside syntax
_KEYWORDS_IN_A_VECTOR = 40
_SUBSTITUTES_SHARE, _WORD_SHARE = 0.5, 0.7  # in a sense's vector, beside its keywords


def _with_lengths(rows: Array) -> tuple[Array, Array]:
    return np.array(rows), np.linalg.norm(rows.astype(np.float32), axis=1) + 1e-9


class Describer:
    """`usual` is the grammar of an average place. Threads may share it."""

    def __init__(self, contexts: CompiledContexts) -> None:
        self.contexts, self._corpus, tables = contexts, contexts.corpus, contexts.tables
        self._profiles = from_bytes(tables["topics"]), from_bytes(tables["grammars"])
        common = len(tables["topics"])
        self._syntax = _with_lengths(tables["syntax"][:common])
        self._meanings = _with_lengths(to_bytes(contexts.vectors[:common, : contexts.topic_size]))
        self.usual = np.array(tables["grammar_mean"])
        # A function word is no keyword, however often it stands near.
        self._content = np.float32(
            np.arange(contexts.blank + 1) >= function_words(self._corpus.vocabulary)
        )

    def __call__(self, hits: Hits, entry: Entry) -> Description:
        """The keywords, substitutes, phrases and vectors of senses, however they were made."""
        word = BuiltIn(self.contexts, hits)
        return self.of(word, entry, self.candidates(hits), masses_of(word, word.sample))

    def _forms(self, hits: Hits) -> Array:
        """The ids of the hits' words, once for each of some of the hits."""
        if hits.word is not None:
            return np.array([hits.word])
        some = slice(None, None, 1 + len(hits.positions) // 200)
        ends = np.concatenate([hits.positions[some], (hits.positions + hits.lengths - 1)[some]])
        return self._corpus.ids[ends][self._corpus.ids[ends] < self.contexts.blank]

    def candidates(self, hits: Hits, meaning: float = 0.0) -> Candidates:
        """Common words of the same part of speech, or in the part `meaning` of like meaning."""
        forms = self._forms(hits)
        own = self.contexts.tables["syntax"][forms].sum(axis=0, dtype=np.float32)
        syntax = cosines(*self._syntax, unit(own))
        if meaning:
            own = self.contexts.vectors[forms, : self.contexts.topic_size].sum(axis=0)
            syntax += np.float32(meaning) * (cosines(*self._meanings, unit(own)) - syntax)
        syntax[forms[forms < len(syntax)]] = -1
        return candidates(syntax, *self._profiles, _CANDIDATES)

    def of(self, word: BuiltIn, entry: Entry, among: Candidates, masses: Array) -> Description:
        """The same, from what a search has at hand."""
        rows, windows, sums = word.sample, word.windows, word.sums
        masses, count = masses[: len(rows)], len(entry.senses)
        if entry.by_user.any() or ASIDE in entry.tags:
            rows = np.union1d(rows, np.flatnonzero(entry.by_user)[:SAMPLE])
            rows = rows[entry.tags[rows] != ASIDE]
            windows, masses = word.windows_of(rows), masses_of(word, rows)
            sums = self.contexts.sums(windows, word.weights)
        labels, chances = entry.tags[rows].astype(np.int64), self.contexts.probabilities

        keywords = np.full((count, _KEYWORDS_IN_A_VECTOR if count > 1 else KEYWORDS), -1)
        weights = word.weights * self._content
        scores = _description.keywords(windows, labels, masses, weights, chances, keywords)
        ranked, phrases = np.full((count, 4 * SUBSTITUTES), -1), np.full(count, NO_PHRASE)
        # A rare sense may be of another part of speech than the word mostly is.
        among = self.candidates(word.hits, _MEANING) if count > 1 else among
        _description.substitutes(sums, labels, masses, self.usual, among, ranked)
        _description.typical_phrases(windows, labels, chances, phrases)
        for sense in range(count):
            phrases[sense] = [*entry.fixed(sense), phrases[sense]][0]
        pairs = zip(ranked.tolist(), phrases.tolist(), strict=True)
        substitutes = np.array([self._distinct(*pair, word.hits) for pair in pairs])

        table = self.contexts.vectors
        vectors = unit(table[self._forms(word.hits)].sum(axis=0, keepdims=True))
        if count > 1 or word.hits.word is None:
            near = unit((np.sqrt(scores)[:, None] @ table[keywords])[:, 0])
            alike = unit(
                ((substitutes[:, None] >= 0).astype(np.float32) @ table[substitutes])[:, 0]
            )
            vectors = unit(near + _SUBSTITUTES_SHARE * alike) + _WORD_SHARE * vectors
            vectors = from_bytes(to_bytes(vectors))
        return Description(keywords[:, :KEYWORDS], substitutes, phrases, vectors)

    def _distinct(self, ranked: list[int], phrase: int, hits: Hits) -> list[int]:
        """The best substitutes that are not forms of the word, its neighbour or one another."""
        words, chosen, taken = self._corpus.vocabulary.words, list[int](), list(hits.forms)[:10]
        taken += [words[phrase // 2]] * (phrase != NO_PHRASE)
        for other in ranked:
            if other < 0 or len(chosen) == SUBSTITUTES:
                break
            if not any(same_stem(words[other], each) for each in taken):
                chosen.append(other)
                taken.append(words[other])
        return chosen + [-1] * (SUBSTITUTES - len(chosen))
