"""Puts each document in a book, and each book in a group."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, some, warn
from ..reading import Bin, column_key
from ._column import Classes, Codes, Column, spread
from ._metadata import Columns

UNGROUPED = "ungrouped"


class Origin(NamedTuple):
    """An input: its name in reports, its path, and its book and group if no column decides."""

    file: str
    place: tuple[str, ...]
    book: str
    group: str


class Inputs(NamedTuple):
    sources: Sequence[Origin]
    columns: Sequence[Sequence[str]]  # For each input, the columns that its own rows fill.
    of_documents: Codes


@dataclass(frozen=True)
class Partition:
    """Documents into books, and books into groups."""

    names: list[str]
    groups: dict[str, list[str]]
    of_documents: NDArray[np.int64]

    @cached_property
    def group_of(self) -> dict[str, str]:
        return {book: group for group, books in self.groups.items() for book in books}

    @cached_property
    def _documents_by_book(self) -> tuple[NDArray[np.int64], list[int]]:
        edges = np.append(0, np.bincount(self.of_documents).cumsum())
        return self.of_documents.argsort(kind="stable"), edges.tolist()

    def documents_in(self, books: Sequence[int]) -> NDArray[np.int64]:
        """In order. The time taken does not depend on the other books."""
        order, edges = self._documents_by_book
        parts = [order[edges[k] : edges[k + 1]] for k in set(books) if 0 <= k < len(self.names)]
        return np.sort(np.concatenate([order[:0], *parts]))

    def columns(self) -> Columns:
        """The books and the groups, as two columns of metadata."""

        def groups() -> Column:
            numbers = {group: k for k, group in enumerate(self.groups)}
            codes = spread([numbers[self.group_of[book]] for book in self.names], books)
            return Column("group", list(self.groups), codes)

        books = self.of_documents.astype(np.int32)
        return {"book": lambda: Column("book", self.names, books), "group": groups}

    def taken(self, documents: NDArray[np.int64]) -> "Partition":
        """The books of some documents, in the order in which they begin."""
        codes = self.of_documents[documents]
        used, firsts = np.unique(codes, return_index=True)
        used = used[firsts.argsort()]
        numbers = np.empty(len(self.names), np.int64)
        numbers[used] = np.arange(len(used))
        names = [self.names[k] for k in used.tolist()]
        left = set(names)
        groups = {g: [book for book in books if book in left] for g, books in self.groups.items()}
        return Partition(names, {g: books for g, books in groups.items() if books}, numbers[codes])


def names_of(by: Any) -> list[str]:
    """The argument `by` as a list of columns."""
    names = [] if by is None else list(by) if isinstance(by, list | tuple) else [by]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"A column is named by a string, not {by!r}.")
    return list({column_key(name): name for name in names}.values())


def columns_to_group_by(by: list[str], bin: Bin, attached: Sequence[str]) -> list[str]:
    """Unless the user names others, that is a new table's column `group`."""
    if bin is not None and not by:
        raise WordfieldError(
            "--bin needs --group-by, to name the column of numbers or dates. In Python, bin needs "
            "group_by in read, and by in regroup."
        )
    return by or ["group"] * ("group" in map(column_key, attached))


def default_books(inputs: Inputs, order: Sequence[str]) -> Partition:
    """Each input is a book."""
    used, of_documents = np.unique(inputs.of_documents, return_inverse=True)
    places = [inputs.sources[k][2:] for k in used.tolist()]
    return _arranged(places, of_documents, order)


def books_by(
    columns: list[Column],
    bin: Bin,
    inputs: Inputs,
    *,
    others_stay: bool = False,
    quiet: bool = False,
) -> Partition:
    """The documents of one input that share a group are a book.

    With `others_stay`, a file read beside a table keeps the group that its folder gave it.
    """
    labels, codes, _ = _combined(columns, bin)
    size = len(labels) + 1
    pairs, of_documents = np.unique(
        inputs.of_documents.astype(np.int64) * size + codes % size, return_inverse=True
    )
    keys = {column_key(column.name) for column in columns}
    by_rows = {k for k, n in Counter((pairs // size).tolist()).items() if n > 1}
    used = np.unique(pairs // size).tolist()
    by_rows |= {k for k in used if keys & set(map(column_key, inputs.columns[k]))}
    tables = any(inputs.columns[k] for k in by_rows)
    places, left = [], []
    for number, code in zip((pairs // size).tolist(), (pairs % size).tolist(), strict=True):
        _, _, book, own_group = inputs.sources[number]
        group = labels[code] if code < len(labels) else UNGROUPED
        if number in by_rows:
            book = f"{book}: {group}" if len(by_rows) > 1 else group
        elif code == len(labels) and others_stay and tables and not inputs.columns[number]:
            group = own_group
        elif code == len(labels):
            left.append(book)
        places.append((book, group))
    missing = np.count_nonzero((codes < 0) & np.isin(inputs.of_documents, list(by_rows)))
    left += [f"{missing:,} of the documents"] * bool(missing)
    if left and not quiet:
        warn(f'The metadata gives no group for {some(left)}; they are in the group "{UNGROUPED}".')
    return _arranged(places, of_documents, [*labels, UNGROUPED])


def _combined(columns: list[Column], bin: Bin) -> Classes:
    """A label for each combination of values that occurs. `bin` is for numbers and dates."""
    binned = [c for c in columns if c.values.type != "text"] or columns[-1:]
    parts = [
        column.classes(bin, gaps=False) if bin and column in binned else column.categories()
        for column in columns
    ]
    labels, codes, _ = parts[0]
    for more, others, _ in parts[1:]:
        pairs = np.where(
            (codes < 0) | (others < 0), -1, codes.astype(np.int64) * len(more) + others
        )
        used = np.unique(pairs[pairs >= 0])
        labels = [f"{labels[k // len(more)]}, {more[k % len(more)]}" for k in used.tolist()]
        codes = np.where(pairs < 0, -1, used.searchsorted(pairs)).astype(np.int32)
    return Classes(labels, codes)


def _arranged(
    places: Sequence[tuple[str, str]], of_documents: NDArray[np.int64], order: Sequence[str]
) -> Partition:
    """Put (book, group) pairs in the order of the groups, and let no name mean two things."""
    sizes = Counter(group for _, group in places)
    rank = {group: k for k, group in enumerate(dict.fromkeys([*order, *sizes]))}
    ranked = sorted(range(len(places)), key=lambda k: rank[places[k][1]])
    names: dict[str, None] = {}
    groups: dict[str, list[str]] = {}
    for book, group in (places[k] for k in ranked):
        while book in names or (book in sizes and (book != group or sizes[group] > 1)):
            book = f"{group}/{book}"
        names[book] = None
        groups.setdefault(group, []).append(book)
    return Partition(list(names), groups, np.argsort(ranked)[of_documents])
