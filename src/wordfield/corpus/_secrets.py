"""Which words and passages only the documents that a filter leaves out have."""

import re
from functools import cached_property, lru_cache

import numpy as np

from ._corpus import Corpus, position_index

WITHHELD = "(withheld)"
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_PASSAGE = 4  # words


class Secrets:
    """From `secrets_of`. Words count in any case, and in texts, metadata and names alike."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def within(self, text: str, shortest: int = _SHORTEST_PASSAGE) -> bool:
        """Whether a text has a word that only the other documents have, or is a passage of them."""
        if not self._corpus.filtered:
            return False
        tokens = self._corpus.vocabulary.tokenize(text)
        if not self._hidden.isdisjoint(_words(tokens, text)):
            return True
        return len(tokens) >= shortest and self._is_passage(tokens)

    def all_shown(self, text: str) -> bool:
        """Whether the documents in view have every word of a text."""
        return _words(self._corpus.vocabulary.tokenize(text), text) <= self._shown

    @cached_property
    def _shown(self) -> set[str]:
        return _all_words(self._corpus)

    @cached_property
    def _hidden(self) -> set[str]:
        return _all_words(self._corpus.whole) - self._shown

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self._corpus.vocabulary.types)}

    def _is_passage(self, tokens: list[str]) -> bool:
        ids = [self._ids.get(token, -1) for token in tokens]
        if min(ids) < 0:
            return False
        starts = position_index(self._corpus).of(max(ids)) - ids.index(max(ids))
        for offset, wanted in enumerate(ids):
            starts = starts[self._corpus.ids.take(starts + offset, mode="clip") == wanted]
        return len(starts) > 0 and not self._corpus.included(starts).any()


secrets_of = lru_cache(2)(Secrets)


def _words(tokens: list[str], text: str) -> set[str]:
    return {*map(str.casefold, tokens), *_WORD.findall(text.casefold())}


def _all_words(corpus: Corpus) -> set[str]:
    view, spans = corpus._arrangement, corpus.spans().tolist()
    listed = [
        corpus._header["inputs"][k]["file"] for k in {*view.inputs.of_documents[view.documents]}
    ]
    for words, ids in filter(None, [(corpus.vocabulary.types, corpus.ids), corpus._lemmas]):
        used = np.zeros(len(words) + 1, bool)
        for start, stop in spans:
            used[ids[start:stop]] = True
        listed += [words[i] for i in np.flatnonzero(used[:-1]).tolist()]
    for column in map(corpus.metadata._column, corpus.metadata):
        codes = np.unique(column.codes[column.codes >= 0]).tolist()
        listed += [column.cells[code] for code in codes] + [column.name] * bool(codes)
    return _words(listed, " ".join(listed))
