"""The enabled books as one run of tokens, with a way to find any word or phrase in it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from .._errors import WordfieldError, require_at_least
from ..corpus import Books, Corpus, PositionIndex

PlaceIds = NDArray[np.int32]

MAX_ORDER = 8


def check_order(order: int, lowest: int = 0) -> None:
    if not isinstance(order, int | np.integer) or not lowest <= order <= MAX_ORDER:
        raise WordfieldError(
            f"The order must be a whole number from {lowest} to {MAX_ORDER}, not {order!r}."
        )


class Text:
    """Documents laid end to end. A *place* is an index into `tokens`.

    MAX_ORDER copies of `end`, an id that no word has, follow each document, so that looking
    ahead from a word never reaches the next document. With `sample`, it has only so many
    consecutive words, at a place that `seed` picks.
    """

    def __init__(
        self, corpus: Corpus, books: Books = None, sample: int | None = None, seed: int = 0
    ) -> None:
        spans = corpus.spans(corpus.select(books))
        if sample is not None:
            spans = _consecutive(spans, sample, seed)
        self.corpus, self.lengths = corpus, spans[:, 1] - spans[:, 0]
        edges = np.cumsum(np.r_[0, self.lengths + MAX_ORDER])
        if edges[-1] >= 2**31:
            raise WordfieldError("The Markov model takes at most 2 billion words. Use fewer books.")
        self.starts = edges[:-1]
        self.end = len(corpus.vocabulary.types)
        self.tokens = np.full(edges[-1], self.end, np.int32)
        for place, (start, stop) in zip(self.starts.tolist(), spans.tolist(), strict=True):
            self.tokens[place : place + stop - start] = corpus.ids[start:stop]
        self._origins = spans[:, 0]

    def position(self, place: int) -> int:
        """Where in the corpus a place is."""
        document = self.starts.searchsorted(place, "right") - 1
        return int(self._origins[document] + place - self.starts[document])

    def runs(self, order: int) -> NDArray[np.int64]:
        """How many words of each document have `order` words before them."""
        return np.maximum(self.lengths - order, 0)

    def require_run(self, order: int) -> None:
        """Refuse an order for which the text has no context with a word after it."""
        if not self.runs(order).any():
            raise WordfieldError(
                f"Order {order} needs a document of {order + 1} or more words, and the longest "
                f"in these books has {self.lengths.max(initial=0)}. "
                "Lower the order, or enable more books."
            )

    def by_word(self, places: PlaceIds, groups: PlaceIds) -> csc_array:
        """Sort places, which come in groups that begin at `groups`, by word and then by group.

        In the result `data` is the places, `indices` their groups, and `indptr` where each word
        begins. Turning a sparse matrix from rows to columns is just that sort, in linear time.
        """
        shape = (len(groups) - 1, self.end + 1)
        return csr_array((places, self.tokens[places], groups), shape=shape).tocsc()

    @cached_property
    def index(self) -> tuple[PlaceIds, PlaceIds]:
        """All places sorted by word, and where each word begins among them."""
        return PositionIndex(self.tokens, self.end + 1).by_word

    def pair_counts(self, distance: int) -> csr_array:
        """How often each kept word stands `distance` places after each. It needs no kernel."""
        (places, bounds), n_words = self.index, len(self.corpus.vocabulary)
        pairs = self.by_word(places[: bounds[n_words]] + distance, bounds[: n_words + 1])
        pairs.data[:] = 1
        pairs.sum_duplicates()
        return pairs[:, :n_words].tocsr()

    def find(self, phrase: Sequence[int]) -> PlaceIds:
        """The place just after each occurrence of a phrase of one or more words."""
        places, bounds = self.index
        rarest = int(np.argmin([bounds[word + 1] - bounds[word] for word in phrase]))
        found = places[bounds[phrase[rarest]] : bounds[phrase[rarest] + 1]] - rarest
        for offset, word in enumerate(phrase):
            # A start before the first word wraps round to the last document's `end`.
            found = found[self.tokens.take(found + offset, mode="wrap") == word]
        return found + len(phrase)


def _consecutive(spans: NDArray[np.int64], size: int, seed: int) -> NDArray[np.int64]:
    """The spans, cut down to `size` consecutive words."""
    require_at_least(1, sample=size)
    lengths = spans[:, 1] - spans[:, 0]
    if size > lengths.sum():
        raise WordfieldError(
            f"A sample of {size:,} words is more than the {lengths.sum():,} in these books."
        )
    first = np.random.default_rng(seed).integers(lengths.sum() - size + 1)
    before = (lengths.cumsum() - lengths)[:, None]
    cut = spans[:, :1] + np.clip(np.array([first, first + size]) - before, 0, lengths[:, None])
    return cut[cut[:, 1] > cut[:, 0]]
