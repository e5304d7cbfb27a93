"""What every format's reader hands on: documents made of segments, and a record of the file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ._settings import KINDS, ReadSettings

Token = str | tuple[str, str]  # A word, or a word with its lemma.


class Segment(NamedTuple):
    """A stretch of text, and the line on which it starts. Segments part between words.

    A text that came already split brings its `tokens`, each of which is `marked` in `text`.
    Where its file has better than lines to cite by, its `place` is such as "chapter 3, page 41".
    """

    text: str
    line: int
    tokens: Sequence[Token] | None = None
    place: str = ""
    speaker: str = ""


class Document(NamedTuple):
    """A file, a row of a table or a part such as a speech, with the cells of its metadata."""

    segments: Iterable[Segment]
    cells: Iterable[tuple[str, str]] = ()


@dataclass
class ReadLog:
    """How one input is to be read, and what was found in it."""

    settings: ReadSettings = field(default_factory=ReadSettings)
    format: str = "text"
    encoding: str | None = None
    sha256: str = ""
    removed: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    columns: list[str] = field(default_factory=list)  # Those that each row has a cell of.
    paged: bool = False  # Whether its "lines" are pages.
    parts: list[tuple[str, ...]] = field(default_factory=list)  # The other files that it includes.

    def leaves_out(self, kind: str, count: int = 1) -> bool:
        """Whether text of this kind goes unread, in which case it is counted."""
        if kind not in self.settings.include:
            self.removed[KINDS.get(kind, kind)] += count
        return kind not in self.settings.include
