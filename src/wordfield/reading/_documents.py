"""What every format's reader hands on: documents made of segments, and a record of the file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .._errors import WordfieldError
from ._tokenizer import BREAK, CLOSE, JOIN, OPEN, Tokenizer, pattern

MAY_JOIN = "\u2060"  # Unseen, and at a line's end a hyphen like any other.
HYPHENS = f"-‐⸗\xad¬{MAY_JOIN}"

_OUR_MARKS = JOIN + OPEN + CLOSE + BREAK
_NOT_LINE_END = re.compile(r"[^\n\f]+")

Token = str | tuple[str, str]  # A word, or a word with its lemma.
# Text that is not the author's, and is left out unless it is asked for: the name that --include
# takes, and the one under which reports count it.
KINDS = {
    "notes": "notes",
    "numbers": "note marks, page and line numbers",
    "heads": "running heads",
    "speakers": "speakers' names",
    "stage": "stage directions",
    "variants": "alternative readings",
    "deletions": "deletions",
    "hidden": "hidden text",
    "ruby": "ruby annotations",
    "illustrations": "illustrations",
    "front": "front and back matter",
    "non-linear": "non-linear items",
    "menus": "navigation menus",
    "notices": "notices and fields of exports",
    "markup": "tags and entities in cells",
}


class Segment(NamedTuple):
    """A stretch of text, and the line on which it starts. Segments part between words.

    A text that came already split brings its `tokens`, each of which is `marked` in `text`.
    Where its file has better than lines to cite by, its `place` is such as "chapter 3, page 41".
    """

    text: str
    line: int
    tokens: Sequence[Token] | None = None
    place: str = ""


class Part(NamedTuple):
    """Text that is yet to be cleaned, the line on which it starts, who says it, and its place."""

    text: str
    line: int
    speaker: str = ""
    place: str = ""


class Document(NamedTuple):
    """A file, a row of a table or a part such as a speech, with the cells of its metadata."""

    segments: Iterable[Segment]
    cells: Iterable[tuple[str, str]] = ()


@dataclass
class ReadLog:
    """What was found while one input was read."""

    format: str = "text"
    encoding: str | None = None
    sha256: str = ""
    removed: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    columns: list[str] = field(default_factory=list)  # Those that each row has a cell of.
    paged: bool = False  # Whether its "lines" are pages.
    parts: list[tuple[str, ...]] = field(default_factory=list)  # The other files that it includes.
    include: Sequence[str] = ()

    def leaves_out(self, kind: str, count: int = 1) -> bool:
        """Whether text of this kind goes unread, in which case it is counted."""
        if kind not in self.include:
            self.removed[KINDS.get(kind, kind)] += count
        return kind not in self.include


def marked(token: str) -> str:
    return f"{OPEN}{unmarked(token)}{CLOSE}"


def unmarked(text: str) -> str:
    """A user's text, rid of the characters that we reserve."""
    for mark in _OUR_MARKS:
        text = text.replace(mark, "\ufffd")
    return text


def line_ends_of(text: str) -> str:
    """What must stay of removed text, for lines and pages to keep their numbers."""
    return _NOT_LINE_END.sub("", text)


def split(text: str, size: int, exact: bool) -> Iterator[str]:
    """Cut `text`, between words, into parts of about `size` characters at most."""
    start = 0
    while len(text) - start > size:
        stop = boundary(text, start, start + size, exact)
        yield text[start:stop]
        start = stop
    yield text[start:]


def before_broken_word(text: str, start: int, stop: int) -> int:
    """`stop`, or the start of the word before it if a hyphen may carry that word on."""
    origin = max(start, stop - 200)
    before = text[origin:stop].rstrip()
    if not before.endswith(tuple(HYPHENS)):
        return stop
    space = max(before.rfind(" "), before.rfind("\n"))
    return origin + space + 1 if space >= 0 else stop


def boundary(text: str, start: int, stop: int, exact: bool) -> int:
    """A place between words, after `start` and as near to `stop` as is safe."""
    space = max(text.rfind(" ", start, stop), text.rfind("\n", start, stop))
    if space >= start:
        return before_broken_word(text, start, space + 1)
    tokenizer = Tokenizer(exact=exact)
    found = pattern(f"(?r){tokenizer.gaps}").search(text, start, stop)
    if found:
        return int(found.end())
    origin = max(start, stop - 2048)
    spans = tokenizer.spans(text[origin:stop])
    # The last tokens may be cut short, so step back a few.
    places = [place for span in spans for place in span if 0 < place < stop - origin - 32]
    return origin + places[-1] if places else stop


def checked_kinds(include: str | Iterable[str] | None) -> tuple[str, ...]:
    """Kinds may come as a list, or with commas between them."""
    given = [include] if isinstance(include, str) else include or ()
    kinds = {kind.strip().lower() for item in given for kind in str(item).split(",")}
    if unknown := sorted(kinds - {*KINDS, "all"}):
        raise WordfieldError(f'--include takes {", ".join(KINDS)} or all, not "{unknown[0]}".')
    return tuple(kind for kind in KINDS if kinds & {kind, "all"})
