"""Passages for the page. A server quotes at once; a saved page counts what it gives away."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..corpus import Corpus, Passage
from ._wire import Answer

_WIDTH, _SAVED_WIDTH = 12, 9
_DETAILS, _LONGEST_DETAIL = 3, 40


class Quotes:
    """Turns hits into passages. A hit has a `position`, perhaps a `length`, and whatever else."""

    most: int | None = None  # in one list, if there is a limit

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._details = lru_cache(10_000)(self._describe)

    def quoted(self, passage: Passage) -> Answer:
        names = ("book", "work", "place", "before", "word", "after")
        row = self._corpus.documents_of(np.array(passage.position))
        details = self._details(int(row), passage.work)
        return {name: getattr(passage, name) for name in names} | details

    def _describe(self, row: int, work: str) -> Answer:
        """A few short values of a document's metadata that its citation does not tell."""
        columns = self._corpus.metadata.items()
        values = (column[row] for name, column in columns if name not in ("book", "group"))
        texts = dict.fromkeys(str(value) for value in values if value is not None)
        new = [text for text in texts if text not in work and len(text) <= _LONGEST_DETAIL]
        return {"details": ", ".join(new[:_DETAILS])} if new else {}

    def __call__(self, hits: Sequence[Answer]) -> list[Answer]:
        passages = self._passages(hits, _WIDTH)
        return [self.quoted(passage) | hit for hit, passage in zip(hits, passages, strict=True)]

    def _passages(self, hits: Sequence[Answer], width: int) -> list[Passage]:
        lengths = [hit.get("length", 1) for hit in hits]
        return self._corpus.passages([hit["position"] for hit in hits], width, lengths)


class _Request(NamedTuple):
    rank: int
    spans: list[tuple[int, int]]  # the tokens that granting it gives away
    item: Answer
    wanted_in: list[Answer]


class SavedQuotes(Quotes):
    """The quotations of a saved page. The lists that it returns are empty until `fill`."""

    most: int

    def __init__(self, corpus: Corpus, most: int) -> None:
        super().__init__(corpus)
        self.most = most
        self._requests: list[_Request] = []

    def __call__(self, hits: Sequence[Answer]) -> list[Answer]:
        passages: list[Answer] = []
        starts = self._corpus.document_starts
        for rank, hit in enumerate(hits[: self.most]):
            position = int(hit["position"])
            following = starts.searchsorted(position, "right")
            first = max(position - _SAVED_WIDTH, starts[following - 1])
            stop = min(position + hit.get("length", 1) + _SAVED_WIDTH, starts[following])
            self._requests.append(_Request(rank, [(first, stop)], hit, passages))
        return passages

    def walks(self, walks: Iterable[Answer]) -> list[Answer]:
        """A walk quotes the stretches that it copies, and comes after every passage."""
        kept: list[Answer] = []
        for walk in walks:
            firsts = [copy.pop("position") for copy in walk["copied"]]
            lengths = [copy["stop"] - copy["start"] for copy in walk["copied"]]
            spans = [(first, first + n) for first, n in zip(firsts, lengths, strict=True)]
            self._requests.append(_Request(self.most, spans, walk, kept))
        return kept

    def fill(self, max_share: float) -> float:
        """Fill the lists as far as `max_share` allows, and give the share of the tokens quoted.

        Every list gets its first passage before any gets its second, in the order of asking.
        """
        tokens, used = int(self._corpus.book_sizes.sum()), 0
        covered = np.zeros(self._corpus.n_tokens, bool)
        granted = []
        for request in sorted(self._requests, key=lambda request: request.rank):
            new = {at + k for at, stop in request.spans for k in np.flatnonzero(~covered[at:stop])}
            if used + len(new) <= max_share * tokens:
                covered[list(new)], used = True, used + len(new)
                granted.append(request)
        hits = [request.item for request in granted if "position" in request.item]
        passages = iter(self._passages(hits, _SAVED_WIDTH))
        for _, _, item, wanted_in in granted:
            told = {
                name: value for name, value in item.items() if name not in ("position", "length")
            }
            wanted_in.append(self.quoted(next(passages)) | told if "position" in item else told)
        return used / tokens


def hits_at(positions: Iterable[int]) -> list[Answer]:
    return [{"position": int(position)} for position in positions]
