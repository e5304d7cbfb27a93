"""The words of a corpus, and why a word is not among them."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import UnknownWordError
from ..reading import Tokenizer

_QUERY = re.compile(r"[*?|{}]")


def pack_words(words: Sequence[str]) -> NDArray[np.uint8]:
    """Words as the bytes of a JSON list, which can hold any token."""
    return np.frombuffer(json.dumps(words, ensure_ascii=False).encode(), np.uint8)


class Vocabulary:
    """The kept words, most frequent first. Ids from `len(vocabulary)` up are the other types."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], settings: Mapping[str, Any]) -> None:
        self._arrays, self._settings = arrays, settings
        self.language: str | None = settings.get("language")
        rules = self.language, settings.get("rules", 1)
        self.tokenizer = Tokenizer(settings["keep_case"], settings["tokenized"], *rules)
        self.stop_words = frozenset(settings["stop_words"])
        self.words: list[str] = json.loads(arrays["words"].tobytes())
        self.index = {word: i for i, word in enumerate(self.words)}
        self.type_counts: NDArray[np.int64] = np.asarray(arrays["counts"])
        self.counts = self.type_counts[: len(self.words)]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def types(self) -> list[str]:
        """The spelling of every id, kept or not."""
        return self.words + json.loads(self._arrays["other_words"].tobytes())

    def tokenize(self, text: str) -> list[str]:
        """Split and normalise `text` as the corpus was."""
        return self.tokenizer.tokenize(text)

    def encode(self, text: str) -> NDArray[np.int32]:
        """The id of each token of `text`, or -1 where the word is not kept."""
        return np.array([self.index.get(word, -1) for word in self.tokenize(text)], np.int32)

    def find(self, query: str) -> int | None:
        """The id of the word that `query` spells, if that word is kept."""
        if isinstance(query, str) and query in self.index:
            return self.index[query]
        return next((self.index[w] for w in self._spellings(query) if w in self.index), None)

    def lookup(self, query: str) -> int:
        """The id of a word. Raises `UnknownWordError`, with the reason, if it is not kept."""
        if (found := self.find(query)) is not None:
            return found
        spellings = self._spellings(query)
        raise self._unknown(query, self._why_missing(query, spellings), spellings[0])

    def _unknown(self, query: str, why: str, spelling: str) -> UnknownWordError:
        near = get_close_matches(spelling.lower(), self.words, n=4, cutoff=0.7)
        advice = f" Near spellings: {', '.join(near)}." if near else ""
        return UnknownWordError(f'"{query}" {why}.{advice}')

    def _spellings(self, query: str) -> list[str]:
        if not isinstance(query, str):
            raise TypeError(f"A word must be a string, not {type(query).__name__}.")
        typed = query.strip()
        tokens = self.tokenize(typed)
        spellings = [self.tokenizer.normalize(typed), unicodedata.normalize("NFC", typed)]
        return spellings + tokens if len(tokens) == 1 and not _QUERY.search(typed) else spellings

    def _why_missing(self, query: str, spellings: list[str]) -> str:
        word = next((word for word in spellings if word in self.types), None)
        if word is None and _QUERY.search(query):
            return (
                "is a query for several forms, and one word is needed here (senses, concordance, "
                "collocates and trend take queries)"
            )
        if word is None:
            tokens = self.tokenize(query)
            if len(tokens) < 2:
                return "was never seen in these texts"
            return (
                f"is read as {len(tokens)} words: {', '.join(tokens[:8])}. One word is needed "
                "here; senses, concordance, collocates and trend find it as a phrase"
            )
        if word in self.stop_words:
            return "is on the stop list"
        count, minimum = self.type_counts[self.types.index(word)], self._settings["min_count"]
        rare = f"is too rare: it occurs {'once' if count == 1 else f'{count:,} times'}"
        if count < minimum:
            return f"{rare}, and the minimum count is {minimum} (--min-count, --keep-words)"
        return f"{rare}, and only the {len(self):,} most frequent words are kept (--max-words)"
