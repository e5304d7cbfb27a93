"""What is shuffled and resampled: whole books, whole documents, or blocks where those are few.

Words come in bursts, so two occurrences in one book are not two pieces of evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...corpus import Corpus

_ENOUGH_WHOLE = 5  # five against five can be dealt out in 126 ways
_MOST_UNITS = 128  # in a group; more cost time and add nothing
_BLOCK_WORDS = 10_000  # longer than most articles and chapters
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 32  # in the smallest group

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Units:
    """The text of some groups, cut into pieces that each lie in one document and one unit."""

    pieces: Integers  # (n_pieces, 2) start and stop in the corpus, in order
    owner: Integers  # (n_pieces,) the unit of each piece
    group: Integers  # (n_units,) the group of each unit
    kinds: list[str]  # for each group, what its units are
    stratum: Integers  # (n_units,) all 0, unless like is compared with like

    def __len__(self) -> int:
        return len(self.group)

    def locate(self, positions: Integers) -> tuple[Integers, Integers]:
        """The piece at or before each position, and the indices of the positions inside theirs."""
        piece = np.searchsorted(self.pieces[:, 0], positions, "right") - 1
        return piece, np.flatnonzero((piece >= 0) & (positions < self.pieces[piece, 1]))

    def weights(self) -> NDArray[np.float64]:
        """(2, n_units): what each unit weighs on either side, 1 or more.

        A unit weighs the other side's share of its stratum. Both sides then have one mix of
        strata, in which those count most that can show most.
        """
        on_b = (np.bincount(self.stratum, self.group) / np.bincount(self.stratum))[self.stratum]
        weights = np.array([on_b, 1 - on_b])
        return weights / weights.min(axis=1, keepdims=True)

    def describe(self, group: int) -> str:
        """Such as "42 books" or "32 blocks"."""
        return f"{np.count_nonzero(self.group == group)} {self.kinds[group]}"


def divide(
    corpus: Corpus,
    groups: Sequence[Sequence[int]],
    strata: Integers | None = None,
    runs: Integers | None = None,
) -> Units:
    """Cut each group of books into units. Blocks have one length in all groups.

    `strata` gives each document's stratum, or -1 to leave it out. No unit then lies in two.
    `runs` names each document's unit, where that is already decided.
    """
    codes = np.zeros(len(corpus._document_books), np.int64) if strata is None else strata
    spans = [spans_in(corpus, books, codes) for books in groups]
    smallest = min(int(np.diff(span).sum()) for span in spans)
    block_words = smallest / np.clip(smallest // _BLOCK_WORDS, _FEWEST_BLOCKS, _MOST_BLOCKS)

    pieces, owners, kinds = [], [], []
    group: list[int] = []
    stratum: list[int] = []
    for number, span in enumerate(spans):
        cut, labels, kind = _divide_group(span, corpus._books_of(span[:, 0]), block_words)
        if runs is not None:
            cut, labels, kind = span, runs[corpus._documents_of(span[:, 0])], "runs of documents"
        keys = np.column_stack([labels, codes[corpus._documents_of(cut[:, 0])]])
        distinct, owner = np.unique(keys, axis=0, return_inverse=True)
        stratum += distinct[:, 1].tolist()
        pieces.append(cut)
        owners.append(owner + len(group))
        kinds.append(kind)
        group += [number] * (int(owner.max()) + 1)
    joined = np.concatenate(pieces)
    order = np.argsort(joined[:, 0])
    numbered = np.unique(stratum, return_inverse=True)[1]
    return Units(joined[order], np.concatenate(owners)[order], np.array(group), kinds, numbered)


def spans_in(corpus: Corpus, books: Sequence[int], strata: Integers) -> Integers:
    """The documents of these books that have words and a stratum, in the order of the strata."""
    spans = corpus.spans(books)
    spans = spans[spans[:, 1] > spans[:, 0]]
    codes = strata[corpus._documents_of(spans[:, 0])]
    return spans[np.argsort(codes, kind="stable")][np.count_nonzero(codes < 0) :]


def _divide_group(
    spans: Integers, books: Integers, block_words: float
) -> tuple[Integers, Integers, str]:
    """The pieces of one group, a label that the pieces of a unit share, and the kind of unit."""
    lengths = spans[:, 1] - spans[:, 0]
    edges = np.concatenate([[0], np.cumsum(lengths)])
    n_blocks = min(round(edges[-1] / block_words), _MOST_UNITS)
    books = np.unique(books, return_inverse=True)[1]

    for kind, whole in (("books", books), ("documents", np.arange(len(spans)))):
        sizes = np.bincount(whole, lengths)
        if len(sizes) < _ENOUGH_WHOLE or 2 * sizes.max() > sizes.sum():
            continue
        if len(sizes) <= _MOST_UNITS:
            return spans, whole, kind
        middles = np.cumsum(sizes) - sizes / 2
        run = (middles * n_blocks / edges[-1]).astype(np.int64)
        return spans, run[whole], f"runs of whole {kind}"

    block_edges = np.arange(n_blocks + 1) * edges[-1] // n_blocks
    cuts = np.union1d(edges, block_edges)
    document = np.searchsorted(edges, cuts[:-1], "right") - 1
    offset = spans[document, 0] - edges[document]
    pieces = np.stack([cuts[:-1] + offset, cuts[1:] + offset], axis=1)
    return pieces, np.searchsorted(block_edges, cuts[:-1], "right"), "blocks"
