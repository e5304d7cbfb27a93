"""What every format's reader hands on: documents made of segments, and a record of the file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ._tokenizer import CLOSE, JOIN, OPEN, Tokenizer, pattern

_OUR_MARKS = re.compile(f"[{JOIN}{OPEN}{CLOSE}]")


class Segment(NamedTuple):
    """A stretch of text, and the line on which it starts. Segments part between words.

    A text that came already split brings its `tokens`, each of which is `marked` in `text`.
    """

    text: str
    line: int
    tokens: Sequence[str] | None = None


class Document(NamedTuple):
    """A file, a row of a table or a part such as a speech, with the cells of its metadata."""

    segments: Iterable[Segment]
    cells: Iterable[tuple[str, str]] = ()


@dataclass
class Record:
    """What was found while one input was read."""

    format: str = "text"
    encoding: str | None = None
    sha256: str = ""
    removed: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    columns: list[str] = field(default_factory=list)  # Those that each row has a cell of.


def marked(token: str) -> str:
    return f"{OPEN}{unmarked(token)}{CLOSE}"


def unmarked(text: str) -> str:
    """A user's text, rid of the characters that we reserve."""
    return _OUR_MARKS.sub("\ufffd", text) if JOIN in text or OPEN in text or CLOSE in text else text


def split(text: str, size: int, exact: bool) -> Iterator[str]:
    """Cut `text`, between words, into parts of about `size` characters at most."""
    start = 0
    while len(text) - start > size:
        stop = boundary(text, start, start + size, exact)
        yield text[start:stop]
        start = stop
    yield text[start:]


def boundary(text: str, start: int, stop: int, exact: bool) -> int:
    """A place between words, after `start` and as near to `stop` as is safe."""
    space = max(text.rfind(" ", start, stop), text.rfind("\n", start, stop))
    if space >= start:
        return space + 1
    tokenizer = Tokenizer(exact=exact)
    found = pattern(f"(?r){tokenizer.gaps}").search(text, start, stop)
    if found:
        return int(found.end())
    origin = max(start, stop - 2048)
    spans = tokenizer.spans(text[origin:stop])
    # The last tokens may be cut short, so step back a few.
    places = [place for span in spans for place in span if 0 < place < stop - origin - 32]
    return origin + places[-1] if places else stop
