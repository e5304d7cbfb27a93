"""A passage, and how it is cited: by its work, and by its place in that work."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._text import unpacked_places
from ._view import View

# The columns that give each part of a citation, the best first.
_AUTHOR = ("author", "authors", "creator", "byline")
_TITLE = ("title", "headline")
_YEAR = ("year", "publication year")
# What the "lines" of a format are, unless they are pages or lines.
_UNITS = {"EPUB": "paragraph", "Word": "paragraph", "Excel": "row", "JSON Lines": "entry"}
_LONGEST_NAME = 100
_MOST_CATEGORIES = 12
_LONGEST_LINE = 20  # Words, on average. Text with longer lines has a paragraph on each.
_PAGE = re.compile(r"(?:^|, )page ([0-9]{1,9})(?:, l\. [^,]*)?$")


@dataclass(frozen=True)
class Passage:
    """One occurrence of a word. `before + word + after` is the text, spaces included.

    Its `citation` is its work and its `place`, as in "Lewis Carroll, Alice (1865), Chapter II,
    page 14". `page` is that number, where the source has pages. `line` is its line in the file;
    in a PDF or a scan its page, and in an EPUB or a Word file its paragraph.
    """

    book: str
    group: str
    line: int
    position: int
    before: str
    word: str
    after: str
    page: int | None = field(default=None, kw_only=True)
    place: str = field(kw_only=True)
    citation: str = field(kw_only=True)

    @property
    def work(self) -> str:
        """Its author, title and date where they are known, or else the name of its file."""
        return self.citation.removesuffix(f", {self.place}")

    @property
    def text(self) -> str:
        """The whole passage."""
        return self.before + self.word + self.after

    def __str__(self) -> str:
        return f"{self.citation}: {self.text}"


class Citations:
    """A citation depends on the files and their metadata, and never on how they are grouped."""

    def __init__(
        self, arrays: Mapping[str, NDArray[Any]], header: Mapping[str, Any], view: View
    ) -> None:
        self._arrays, self._header, self._view = arrays, header, view
        self._firsts, self._lines = np.asarray(arrays["lines"])
        self._work = lru_cache(1 << 12)(self._describe)
        self._lines_in = lru_cache(1 << 6)(self._lines_of)

    def passage(self, position: int, document: int, parts: tuple[str, str, str]) -> Passage:
        """The token at `position`, which is in this `document`, with its text in three `parts`."""
        entry = self._header["inputs"][self._view.inputs.of_documents[document]]
        line = int(self._lines[self._firsts.searchsorted(position, "right") - 1])
        unit = "page" if entry.get("paged") else _UNITS.get(entry["format"], "line")
        place = self._place(position) or f"{unit} {line}"
        if entry["format"] in ("text", "Word") and place == f"{unit} {line}" and unit != "page":
            lines, kind = self._lines_in(document)
            if "paragraph" in (unit, kind):  # A reader does not count the empty ones.
                place = f"paragraph {lines.searchsorted(line) + 1}"
        elif place.startswith("row ") and entry.get("columns"):
            place += self._within_cell(document, line)
        page = int(found[1]) if (found := _PAGE.search(place)) else None
        books = self._view.books
        book = books.names[books.of_documents[self._view.rows[document]]]
        group, cited = books.group_of[book], f"{self._work(document)}, {place}"
        return Passage(book, group, line, position, *parts, page=page, place=place, citation=cited)

    def _place(self, position: int) -> str:
        if not self._header.get("has_places"):
            return ""
        return self._places[self._arrays["place_starts"].searchsorted(position, "right") - 1]

    @cached_property
    def _places(self) -> list[str]:
        return unpacked_places(self._arrays["places"])

    def _within_cell(self, document: int, line: int) -> str:
        lines, unit = self._lines_in(document)
        number = lines.searchsorted(line) if unit == "paragraph" else line - lines[0]
        return f", {unit} {number + 1}" if len(lines) > 1 else ""

    def _lines_of(self, document: int) -> tuple[NDArray[np.int64], str]:
        """The lines of a document that have words, and what to call them."""
        start, stop = self._arrays["document_starts"][document : document + 2]
        lines = np.unique(self._lines[slice(*self._firsts.searchsorted([start, stop]))])
        return lines, "paragraph" if stop - start > _LONGEST_LINE * len(lines) else "line"

    def _describe(self, document: int) -> str:
        """Author, title and date. What has no title goes by the name of its file."""
        metadata, source = self._view.metadata, self._view.inputs.source_of(document)

        def cell(*names: str) -> str:
            values = (metadata[n][self._view.rows[document]] for n in names if n in metadata)
            text = next((str(value) for value in values if value is not None), "")
            return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME].rstrip()}…"

        author, title, year, date = cell(*_AUTHOR), cell(*_TITLE), cell(*_YEAR), cell("date")
        if not author and not title:
            author = cell("speaker", *(n for n in self._name_columns if n in source.columns))
        when = date if date.startswith(year) and date else year
        name = ", ".join(filter(None, [author, title or source.book]))
        return f"{name} ({when})" if when else name

    @cached_property
    def _name_columns(self) -> list[str]:
        """The columns that may hold names, and not categories. The most varied is first."""
        columns = self._view.metadata._columns
        named = [c for c in columns if _are_names(c.cells) and c.values.type == "text"]
        return [column.name for column in sorted(named, key=lambda column: -len(column.cells))]


def _are_names(cells: list[str]) -> bool:
    """Short texts that are many, or mostly of several words."""
    several = len(cells) > _MOST_CATEGORIES or 2 * sum(" " in cell for cell in cells) > len(cells)
    return several and all(len(cell) <= _LONGEST_NAME for cell in cells)
