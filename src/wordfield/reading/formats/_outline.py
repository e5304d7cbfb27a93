"""Where a reader of markup has got to, in the terms of a citation: "act 1, scene 2, page 9"."""

import re
from collections import Counter
from typing import NamedTuple

from ._markup import Element

VERSE = "l."
_LONGEST_HEADING = 60
_MOST_LEVELS = 3
_NUMERAL = re.compile(r"\d+|[IVXLC]+")


class Division(NamedTuple):
    """A part of a text, with a `name` such as "act 1", the element that heads it, or both.

    It ends at the next of its `level` or above; with no level, at the end of its element.
    """

    name: str = ""
    head: Element = None
    level: int = 0


class _Open(NamedTuple):
    level: int
    label: str
    counts: Counter[str]


class Outline:
    """The open divisions, the page, and the number of the paragraph, speech or verse."""

    def __init__(self) -> None:
        self.page = ""
        self._open = [_Open(0, "", Counter())]
        self._unit, self._number = "paragraph", ""

    def open(self, division: Division, heading: str) -> None:
        while 0 < division.level <= self._open[-1].level:
            self._open.pop()
        label = _label(division.name, heading)
        counts = Counter[str]() if label else self._open[-1].counts
        self._open.append(_Open(division.level, label, counts))

    def close(self) -> None:
        self._open.pop()

    def begin(self, unit: str, number: str) -> None:
        """A unit with no number of its own is counted, once it proves to hold text."""
        self._unit, self._number = unit, number

    def place(self) -> str:
        """Of the text that is written next. A page is easier to find than a paragraph."""
        if self._unit and not self._number:
            self._open[-1].counts[self._unit] += 1
            self._number = str(self._open[-1].counts[self._unit])
        steps = [division.label for division in self._open if division.label][-_MOST_LEVELS:]
        if self.page:
            steps.append(f"page {self.page}")
        if self._unit == VERSE or (self._unit and not self.page):
            steps.append(f"{self._unit} {self._number}")
        return ", ".join(steps) or "heading"


def _label(name: str, heading: str) -> str:
    """The name and the heading, unless one says all that the other does."""
    heading = " ".join(heading.split()).strip(" .:,")
    if len(heading) > _LONGEST_HEADING:
        heading = heading[:_LONGEST_HEADING].rsplit(" ", 1)[0] + "…"
    if not name or name.split()[0].casefold() in heading.casefold():
        return f"section {heading}" if _NUMERAL.fullmatch(heading) else heading
    return f"{name}: {heading}" if heading and not _NUMERAL.fullmatch(heading) else name
