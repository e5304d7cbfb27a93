"""What answers are made from: the texts or their model, and the way that passages are quoted."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError
from .._tables import attributes
from ..corpus import Corpus, Passage
from ..model import Model
from ._jobs import P, Remembered, T
from ._wire import Answer

_DETAILS, _LONGEST_DETAIL = 3, 40
_REMEMBERED = 4  # results of each kind


class Quotes:
    """Passages for the page. A server quotes at once; a saved page counts what it gives away."""

    saved = False
    most = 5  # for a sense; in a saved page, for any list
    width = 12

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._details = lru_cache(10_000)(self._describe)

    def __call__(self, hits: Sequence[Answer]) -> list[Answer]:
        """A hit has a `position`, perhaps a `length`, and whatever else its passage is to have."""
        lengths = [hit.get("length", 1) for hit in hits]
        passages = self.corpus.passages([hit["position"] for hit in hits], self.width, lengths)
        return [self.quoted(passage) | hit for hit, passage in zip(hits, passages, strict=True)]

    def at(self, positions: Iterable[int]) -> list[Answer]:
        return self([{"position": position} for position in positions])

    def spread(self, uses: NDArray[np.int64], most: int) -> list[Answer]:
        """The passages at the middles of `most` equal parts of the uses. Few uses give fewer."""
        most = min(most, len(uses))
        return self.at(uses[(2 * part + 1) * len(uses) // (2 * most)] for part in range(most))

    def quoted(self, passage: Passage) -> Answer:
        row = self.corpus.documents_of(np.array(passage.position))
        told = attributes(passage, "position", "book", "work", "place", "before", "word", "after")
        return told | self._details(int(row), passage.work)

    def _describe(self, row: int, work: str) -> Answer:
        """A few short values of a document's metadata that its citation does not tell."""
        columns = self.corpus.metadata.items()
        values = (column[row] for name, column in columns if name not in ("book", "group"))
        texts = dict.fromkeys(str(value) for value in values if value is not None)
        new = [text for text in texts if text not in work and len(text) <= _LONGEST_DETAIL]
        return {"details": ", ".join(new[:_DETAILS])} if new else {}


class Study:
    """The texts under one grouping, at one revision of the user's edits.

    While they are only a corpus, `lack` says why there is no model.
    """

    def __init__(
        self, texts: Corpus | Model, quotes: Quotes, seed: int = 0, lack: str = ""
    ) -> None:
        self.texts, self.corpus, self.quotes = texts, quotes.corpus, quotes
        self.seed, self._lack = seed, lack
        self._results: dict[object, Remembered[..., Any]] = {}

    @property
    def model(self) -> Model:
        if not isinstance(self.texts, Model):
            raise WordfieldError(self._lack)
        return self.texts

    def remembering(self, work: Callable[P, T]) -> Callable[P, T]:
        """A function of the library's, which works each result out once for all the questions."""
        return self._results.setdefault(work, Remembered(_REMEMBERED, work))
