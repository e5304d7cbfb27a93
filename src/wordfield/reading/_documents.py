"""What every format's reader hands on: documents, made of segments of cleaned text.

Every line keeps its number.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, tee
from typing import NamedTuple

from ._apparatus import LONGEST_NOTE, authors_text
from ._settings import ReadLog
from ._tokenizer import HYPHENS, JOIN, WRAP, Token, Tokenizer, pattern, unmarked

_CHUNK = 1 << 19
_TO_LINE_END = re.compile(f"[^\n{JOIN}]*+[\n{JOIN}]|[^\n{JOIN}]+")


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


def prose(texts: Iterable[str], record: ReadLog, line: int = 1) -> Iterator[Segment]:
    """A whole file's text as segments. Text that came tokenized loses nothing."""
    exact = record.settings.tokenized
    chunks = _chunks(texts, exact)
    for text in chunks if exact else authors_text(chunks, record):
        yield Segment(text, line)
        line += text.count("\n") + text.count(JOIN)


def cleaned(parts: Iterable[Segment], record: ReadLog) -> Iterator[Segment]:
    """A segment for each part. They are cleaned as one text, since a licence may span several."""
    ahead, behind = tee(parts)
    whole = prose((f"{part.text}\n" for part in ahead), record)
    pieces = (piece for segment in whole for piece in _TO_LINE_END.findall(segment.text))
    last = None
    for part in behind:
        own, due = [], part.text.count("\n") + 1
        while due:
            own.append(next(pieces))
            due -= own[-1][-1] in ("\n", JOIN)
        text = "".join(own)[:-1]
        if record.settings.tokenized or any(map(str.isalnum, text)):
            yield from [last] if last else ()
            last = part._replace(text=text)
        elif last:  # A row of stars is quoted only as a part of a segment that has words.
            last = last._replace(text=last.text + text)
    yield from [last] if last else ()


def spoken(
    parts: Iterable[Segment], record: ReadLog, cells: Sequence[tuple[str, str]] = ()
) -> Iterator[Document]:
    """A document for each turn of a speaker, and for the text between turns."""
    filled = (part for part in parts if part.text.strip())
    for speaker, turn in groupby(filled, lambda part: part.speaker):
        yield Document(cleaned(turn, record), [*cells, ("speaker", speaker)] if speaker else cells)


def paged(pages: Iterable[str], record: ReadLog, page: int = 1) -> Iterator[Segment]:
    """Pages as segments whose "lines" are the numbers of the pages, from `page` on."""
    record.paged = True
    texts = ("\f" * bool(k) + text.replace("\f", " ") + "\n" for k, text in enumerate(pages))
    for segment in prose(texts, record):
        yield Segment(on_one_line(segment.text).replace("\f", "\n"), page)
        page += segment.text.count("\f")


def on_one_line(text: str) -> str:
    """For text whose line ends are not lines of its file."""
    return text.replace("\n", f" {WRAP}").replace(JOIN, "")


def split_text(text: str, size: int, exact: bool, *, sentences: bool = False) -> Iterator[str]:
    """Cut `text`, between words or if asked sentences, into parts of about `size` characters."""
    start = 0
    while len(text) - start > size:
        limit = _after_a_sentence(text, start, start + size) if sentences else start + size
        stop = _between_words(text, start, limit, exact)
        yield text[start:stop]
        start = stop
    yield text[start:]


def _between_words(text: str, start: int, stop: int, exact: bool) -> int:
    """A place between words, after `start` and as near to `stop` as is safe."""
    if after_space := max(text.rfind(" ", start, stop), text.rfind("\n", start, stop)) + 1:
        origin = max(start, after_space - 200)
        before = text[origin:after_space].rstrip()
        space = max(before.rfind(" "), before.rfind("\n"))
        # A hyphen may carry the last word on.
        return origin + space + 1 if space >= 0 and before[-1] in HYPHENS else after_space
    tokenizer = Tokenizer(exact=exact)
    if found := pattern(f"(?r){tokenizer.gaps}").search(text, start, stop):
        return found.end()
    origin = max(start, stop - 2048)
    spans = tokenizer.spans(text[origin:stop])
    # The last tokens may be cut short, so step back a few.
    places = [place for span in spans for place in span if 0 < place < stop - origin - 32]
    return origin + places[-1] if places else stop


def _after_a_sentence(text: str, start: int, stop: int) -> int:
    """Best after a sentence that ends its line, since neither markup nor a word crosses there."""
    for ending in (".\n", "。\n", "\n"):
        if (found := text.rfind(ending, stop - _CHUNK // 8, stop)) >= 0:
            stop = found + len(ending)
            opened = text.rfind("\n[", max(start, stop - LONGEST_NOTE), stop) + 1
            in_note = opened and text.count("[", opened, stop) > text.count("]", opened, stop)
            return opened if in_note else stop
    return stop


def _chunks(texts: Iterable[str], exact: bool) -> Iterator[str]:
    """Regroup text into chunks whose edges do not depend on how it was encoded."""
    rest = ""
    for text in texts:
        *chunks, rest = split_text(rest + unmarked(text), _CHUNK, exact, sentences=True)
        yield from chunks
    yield rest
