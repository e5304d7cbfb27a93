"""Which documents of a corpus are in view, in which books and groups, and with what metadata.

A corpus stores its books as they were read. Another grouping or a filter is a *view*: a few
entries of the header, from which the books are worked out again when they are first needed.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, some, warn
from ..reading import Bin, column_key
from ._column import Classes, Column
from ._filter import passing
from ._metadata import Inputs, Metadata, Origin, unpack_columns

UNGROUPED = "ungrouped"
AS_READ: dict[str, Any] = {"by": [], "bin": None, "where": None}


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
    def group_codes(self) -> NDArray[np.int64]:
        numbers = {group: k for k, group in enumerate(self.groups)}
        return np.array([numbers[self.group_of[book]] for book in self.names], np.int64)

    @cached_property
    def _members(self) -> dict[str, list[int]]:
        index = {book: i for i, book in enumerate(self.names)}
        groups = {group: [index[book] for book in books] for group, books in self.groups.items()}
        return groups | {book: [i] for book, i in index.items()}

    def called(self, name: str) -> list[int]:
        """The books that a name covers. It may differ in case, or by a trailing slash."""
        if name in self._members:
            return self._members[name]
        typed = str(name).rstrip("/\\").casefold()
        folded = {other: other.casefold() for other in self._members}
        if len(same := [other for other in folded if folded[other] == typed]) == 1:
            return self._members[same[0]]
        close = get_close_matches(typed, list(folded.values()), n=4)
        near = [other for other in folded if folded[other] in close or typed in folded[other]]
        advice = f"Did you mean: {', '.join(near[:6])}? " if near else ""
        groups = some(list(self.groups))
        raise WordfieldError(f'No book or group is called "{name}". {advice}Groups: {groups}.')

    @cached_property
    def _documents_by_book(self) -> tuple[NDArray[np.int64], list[int]]:
        edges = np.append(0, np.bincount(self.of_documents).cumsum())
        return self.of_documents.argsort(kind="stable"), edges.tolist()

    def documents_in(self, books: Sequence[int]) -> NDArray[np.int64]:
        """In order. The time taken does not depend on the other books."""
        order, edges = self._documents_by_book
        parts = [order[edges[k] : edges[k + 1]] for k in set(books) if 0 <= k < len(self.names)]
        return np.sort(np.concatenate([order[:0], *parts]))

    def columns(self) -> list[Column]:
        """The books and the groups, as two columns of metadata."""
        books = self.of_documents.astype(np.int32)
        groups = self.group_codes.astype(np.int32)[books]
        return [Column("book", self.names, books), Column("group", list(self.groups), groups)]

    def taken(self, documents: NDArray[np.int64]) -> "Partition":
        """The books of some documents, in the order in which they begin."""
        codes = self.of_documents[documents]
        used, firsts, codes = np.unique(codes, return_index=True, return_inverse=True)
        names = [self.names[k] for k in used[firsts.argsort()].tolist()]
        left = set(names)
        groups = {g: [book for book in books if book in left] for g, books in self.groups.items()}
        groups = {group: books for group, books in groups.items() if books}
        return Partition(names, groups, firsts.argsort().argsort()[codes])


class View:
    """`stored` is the metadata of the file, and `known` adds the books and groups to it."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any]) -> None:
        self._arrays, self._header = arrays, header
        self._view = header.get("view") or AS_READ
        self._quiet_filter = self._quiet_groups = True

    def check(self, *, filter: bool, groups: bool) -> None:
        """Work out the view now, so that a mistake is raised, and warn of what is new in it."""
        self._quiet_filter, self._quiet_groups = not filter, not groups
        self.books  # noqa: B018

    @cached_property
    def as_read(self) -> Partition:
        starts = np.asarray(self._arrays["document_starts"])[:-1]
        of_documents = np.asarray(self._arrays["book_starts"]).searchsorted(starts, "right") - 1
        groups = {group: list(books) for group, books in self._header["groups"]}
        return Partition(list(self._header["books"]), groups, of_documents)

    @cached_property
    def inputs(self) -> Inputs:
        """Of all the documents."""
        sources, owner = [], dict[str, int]()
        for number, entry in enumerate(self._header["inputs"]):
            file, books = entry["file"], entry["books"]
            # Format 1 has no name for an input but those of its file and its books.
            name = entry.get("name") or (file if books[1:] else books[0])
            sources.append(Origin(file, tuple(file.split("/")), name, "", entry.get("columns", [])))
            owner |= dict.fromkeys(books, number)
        of_books = np.array([owner[book] for book in self.as_read.names], np.int32)
        return Inputs(sources, of_books[self.as_read.of_documents])

    @cached_property
    def stored(self) -> Metadata:
        return unpack_columns(self._arrays, self._header.get("columns", []))

    @cached_property
    def known(self) -> Metadata:
        return self.stored._beside(self.as_read.columns())

    @cached_property
    def documents(self) -> NDArray[np.int64]:
        """Those that the filter lets through."""
        if where := self._view["where"]:
            return np.flatnonzero(passing(self.known, where, quiet=self._quiet_filter))
        return np.arange(len(self._arrays["document_starts"]) - 1)

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """Each document's place among `documents`, or -1."""
        rows = np.full(len(self._arrays["document_starts"]) - 1, -1)
        rows[self.documents] = np.arange(len(self.documents))
        return rows

    @cached_property
    def metadata(self) -> Metadata:
        if not self._view["where"]:
            return self.known
        documents = self.documents
        return Metadata(column.taken(documents) for column in self.known._columns)

    @cached_property
    def books(self) -> Partition:
        if not self._view["by"]:
            return self.as_read.taken(self.documents) if self._view["where"] else self.as_read
        columns = [self.metadata._column(name) for name in self._view["by"]]
        inputs = self.inputs.taken(self.documents)
        books = books_by(columns, self._view["bin"], inputs, quiet=self._quiet_groups)
        return books.taken(np.arange(len(self.documents)))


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
    sources = [inputs.sources[k] for k in used.tolist()]
    return _arranged([(source.book, source.group) for source in sources], of_documents, order)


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
    sources, size = inputs.sources, len(labels) + 1
    pairs = inputs.of_documents.astype(np.int64) * size + codes % size
    pairs, of_documents = np.unique(pairs, return_inverse=True)
    keys, n_books = {column_key(c.name) for c in columns}, Counter((pairs // size).tolist())
    by_rows = {
        k for k, n in n_books.items() if n > 1 or keys & set(map(column_key, sources[k].columns))
    }
    others_stay &= any(sources[k].columns for k in by_rows)
    places, left = [], []
    for number, code in (divmod(pair, size) for pair in pairs.tolist()):
        book, group = sources[number].book, labels[code] if code < len(labels) else UNGROUPED
        if number in by_rows:
            book = f"{book}: {group}" if len(by_rows) > 1 else group
        elif code == len(labels) and others_stay and not sources[number].columns:
            group = sources[number].group
        elif code == len(labels):
            left.append(book)
        places.append((book, group))
    if missing := np.count_nonzero((codes < 0) & np.isin(inputs.of_documents, list(by_rows))):
        left.append(f"{missing:,} of the documents")
    if left and not quiet:
        warn(f'The metadata gives no group for {some(left)}; they are in the group "{UNGROUPED}".')
    return _arranged(places, of_documents, [*labels, UNGROUPED])


def _combined(columns: list[Column], bin: Bin) -> Classes:
    """A label for each combination of values that occurs. `bin` is for numbers and dates."""
    binned = [c for c in columns if c.values.type != "text"] or columns[-1:]
    (labels, codes, _), *rest = (
        column.classes(bin, gaps=False) if bin and column in binned else column.categories()
        for column in columns
    )
    for more, others, _ in rest:
        missing, pairs = (codes < 0) | (others < 0), codes.astype(np.int64) * len(more) + others
        used = np.unique(pairs[~missing])
        labels = [f"{labels[k // len(more)]}, {more[k % len(more)]}" for k in used.tolist()]
        codes = np.where(missing, -1, used.searchsorted(pairs)).astype(np.int32)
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
