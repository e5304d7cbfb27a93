"""Which documents of a corpus are in view, in which books, and with what metadata.

A corpus stores its books as they were read. Another grouping or a filter is a *view*: a few
entries of the header, from which the books are worked out again when they are first needed.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..reading import checked_bin
from ._filter import passing
from ._grouping import Inputs, Origin, Partition, books_by, columns_to_group_by, names_of
from ._metadata import Metadata, MetadataTable, packed, unpacked

if TYPE_CHECKING:
    from ._attach import MetadataSource

Arrays = Mapping[str, NDArray[Any]]

_AS_READ: dict[str, Any] = {"by": [], "bin": None, "where": None}


class Arrangement:
    def __init__(self, arrays: Arrays, header: Mapping[str, Any]) -> None:
        self._arrays, self._header = arrays, header
        self._names, self._groups = list(header["books"]), dict(header["groups"])
        self._view = header.get("view") or _AS_READ
        self._quiet_filter = self._quiet_groups = True

    @cached_property
    def _as_read(self) -> Partition:
        starts = np.asarray(self._arrays["document_starts"])[:-1]
        of_documents = np.asarray(self._arrays["book_starts"]).searchsorted(starts, "right") - 1
        return Partition(self._names, {g: list(b) for g, b in self._groups.items()}, of_documents)

    @cached_property
    def inputs(self) -> Inputs:
        """Of all the documents."""
        entries = self._header["inputs"]
        owner = {book: k for k, entry in enumerate(entries) for book in entry["books"]}
        of_books = np.array([owner[book] for book in self._names], np.int32)
        sources = []
        for entry in entries:
            # Format 1 has no name for an input but those of its file and its books.
            name = entry.get("name") or (entry["file"] if entry["books"][1:] else entry["books"][0])
            sources.append(Origin(entry["file"], tuple(entry["file"].split("/")), name, ""))
        columns = [entry.get("columns", []) for entry in entries]
        return Inputs(sources, columns, of_books[self._as_read.of_documents])

    @cached_property
    def _stored(self) -> Metadata:
        return unpacked(self._arrays, self._header.get("columns", []))

    @cached_property
    def _all_metadata(self) -> Metadata:
        return self._stored._beside(self._as_read.columns())

    @cached_property
    def documents(self) -> NDArray[np.int64]:
        """Those that the filter lets through."""
        if where := self._view["where"]:
            return np.flatnonzero(passing(self._all_metadata, where, quiet=self._quiet_filter))
        return np.arange(len(self._arrays["document_starts"]) - 1)

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """Each document's place among `documents`, or -1."""
        rows = np.full(len(self._arrays["document_starts"]) - 1, -1)
        rows[self.documents] = np.arange(len(self.documents))
        return rows

    @cached_property
    def metadata(self) -> Metadata:
        everything = self._all_metadata
        return everything._taken(self.documents) if self._view["where"] else everything

    @cached_property
    def books(self) -> Partition:
        if not self._view["by"]:
            return self._as_read.taken(self.documents) if self._view["where"] else self._as_read
        columns = [self.metadata._column(name) for name in self._view["by"]]
        inputs = self.inputs._replace(of_documents=self.inputs.of_documents[self.documents])
        books = books_by(columns, self._view["bin"], inputs, quiet=self._quiet_groups)
        return books.taken(np.arange(len(self.documents)))

    def changed(
        self, by: Any, where: str | None, bin: Any, metadata: Sequence["MetadataSource"]
    ) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
        """The arrays and the entries of the header that a regrouping replaces."""
        view, header, added = dict(self._view), {}, list[str]()
        arrays: dict[str, NDArray[Any]] = {}
        names = names_of(by)
        if metadata:
            from ._attach import attached  # the readers of tables are slow to import

            columns, added = attached(self._stored, self._as_read.columns(), metadata, self.inputs)
            arrays, header["columns"] = packed(columns)
        if bin is not None and not names:
            names = view["by"] or names_of(self._header["settings"]["group_by"])
        if names := columns_to_group_by(names, bin, added):
            view |= {"by": names, "bin": checked_bin(bin)}
        if where is not None:
            both = where and view["where"]
            view["where"] = f"({view['where']}) and ({where})" if both else where or None
        return arrays, header | {"view": None if view == _AS_READ else view}

    def unmatched(self, table: MetadataTable) -> list[str]:
        from ._join import best_join

        return best_join(table, self._all_metadata, self.inputs)[0].unmatched

    def check(self, *, filter: bool, groups: bool) -> None:
        """Work out the view now, so that a mistake is raised, and warn of what is new in it."""
        self._quiet_filter, self._quiet_groups = not filter, not groups
        self.books  # noqa: B018
