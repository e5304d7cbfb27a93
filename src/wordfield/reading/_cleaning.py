"""Takes out of prose what the author did not write. Every line keeps its number."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, tee

from ._apparatus import LONGEST_NOTE, without_apparatus, without_emphasis
from ._documents import (
    Document,
    Part,
    ReadLog,
    Segment,
    before_broken_word,
    boundary,
    line_ends_of,
    unmarked,
)
from ._pages import without_heads
from ._tokenizer import JOIN, UNSPACED, WRAP, pattern

_CHUNK = 1 << 19
_MARKER = 200  # Characters of an end marker before the name, indentation included.
_HEADER = 40_000  # A file's front matter ends within this many characters.

_START = r"\*{3} ?START OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,300}\*{3}"
_SMALL_PRINT = r"\*END[* ]THE SMALL PRINT[^\n]{0,99}"
_CREDIT = (
    r"(?:\s*(?:Produced by|(?:This )?E-?(?:text|book) (?:was )?(?:prepared|produced) by)"
    r"[^\n]{0,200}(?=\n)(?:\n[^\n]{1,100}(?=\n)){0,5}(?=\n\n))?"
)
_GUTENBERG = re.compile("G(?:utenberg|UTENBERG)")
_GUTENBERG_FIRST = re.compile(f"(?:{_START}|{_SMALL_PRINT}){_CREDIT}", re.IGNORECASE)
_GUTENBERG_START = re.compile(_START + _CREDIT, re.IGNORECASE)
_GUTENBERG_END = re.compile(
    r"\*{3} ?END OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"|^ *End of (?:the |this )?Project Gutenberg",
    re.IGNORECASE | re.MULTILINE,
)

_AOZORA = re.compile(r"［＃|【テキスト中に現れる記号について】|[一-鿿々]《[ぁ-ゖー]+》")
_AOZORA_LEGEND = re.compile(r"^-{20,}\n【?テキスト中に現れる記号.*?\n-{20,}$", re.M | re.S)
_AOZORA_MARKUP = re.compile(r"｜?《[^》\n]*》|※?［＃[^］\n]*］")
_AOZORA_COLOPHON = re.compile(r"^底本：", re.MULTILINE)

_LINK_TARGET = re.compile(
    r"\]\((?=[/#]|\.\.?/|https?:|mailto:|[\w/-]+\.[a-z]{2,4}[)#\s])"
    r"(?:\\.|[^()\\]|\([^()]{0,200}+\)){1,2000}+\)"
)
_ADDRESS = r"[!#-&(-;=?-~]*[A-Za-z0-9/=#%&]"
# Each after a part of it that is far quicker to look for.
_URLS = {
    "://": re.compile(f"https?://{_ADDRESS}"),
    "www.": re.compile(rf"www\.(?<!\wwww\.)\b{_ADDRESS}"),
}
# The lines of scanned text are often run together, which leaves the hyphen within a line.
_SOFT_HYPHEN = (
    r"[\xad¬](?<=[\p{L}--ʼ]\p{M}*.)"
    r"(?:[ \t\v]*[\n\v][ \t\v]*(?=\p{L})|(?<=\p{L}\p{M}*\p{L}\p{M}*.)(?: +|(?<=¬))(?=\p{Ll}))"
)
# A long line of an unspaced script runs on into the next, even in a double-spaced file.
_WRAP = rf"\n(?<=[^\n]{{9}}{UNSPACED}\p{{M}}*\n)(?:[ \t\u3000]*\n)?[ \t\u3000]*(?={UNSPACED})"
_TO_LINE_END = re.compile(f"[^\n{JOIN}]*+[\n{JOIN}]|[^\n{JOIN}]+")


def prose(
    texts: Iterable[str], record: ReadLog, *, exact: bool, line: int = 1
) -> Iterator[Segment]:
    """A whole file's text as segments. Text that is `exact` loses nothing."""
    cleaner = _Cleaner(record)
    for chunk in _chunks(texts, exact):
        yield Segment(chunk if exact else cleaner.clean(chunk), line)
        line += chunk.count("\n")


def cleaned(parts: Iterable[Part], record: ReadLog, *, exact: bool) -> Iterator[Segment]:
    """A segment for each part. They are cleaned as one text, since a licence may span several."""
    ahead, behind = tee(parts)
    whole = prose((f"{part.text}\n" for part in ahead), record, exact=exact)
    pieces = (piece for segment in whole for piece in _TO_LINE_END.findall(segment.text))
    last = None
    for part in behind:
        own, due = [], part.text.count("\n") + 1
        while due:
            own.append(next(pieces))
            due -= own[-1][-1] in ("\n", JOIN)
        text = "".join(own)[:-1]
        if exact or any(map(str.isalnum, text)):
            yield from [last] if last else ()
            last = Segment(text, part.line, place=part.place)
        elif last:  # A row of stars is quoted only as a part of a segment that has words.
            last = last._replace(text=last.text + text)
    yield from [last] if last else ()


def spoken(
    parts: Iterable[Part], record: ReadLog, cells: Sequence[tuple[str, str]] = (), *, exact: bool
) -> Iterator[Document]:
    """A document for each turn of a speaker, and for the text between turns."""
    filled = (part for part in parts if part.text.strip())
    for speaker, turn in groupby(filled, lambda part: part.speaker):
        segments = cleaned(turn, record, exact=exact)
        yield Document(segments, [*cells, ("speaker", speaker)] if speaker else cells)


def paged(
    pages: Iterable[str], record: ReadLog, *, exact: bool, first: int = 1
) -> Iterator[Segment]:
    """Pages as segments whose "lines" are the numbers of the pages."""
    record.paged, page = True, first
    texts = ("\f" * bool(k) + text.replace("\f", " ") + "\n" for k, text in enumerate(pages))
    for segment in prose(texts, record, exact=exact):
        yield Segment(on_one_line(segment.text).replace("\f", "\n"), page)
        page += segment.text.count("\f")


def on_one_line(text: str) -> str:
    """For text whose line ends are not lines of its file."""
    return text.replace("\n", f" {WRAP}").replace(JOIN, "")


def _chunks(texts: Iterable[str], exact: bool) -> Iterator[str]:
    """Regroup text into chunks whose edges do not depend on how it was encoded."""
    text = ""
    for more in texts:
        text += unmarked(more)
        start = 0
        while len(text) - start > _CHUNK:
            stop = _chunk_end(text, start, start + _CHUNK, exact)
            yield text[start:stop]
            start = stop
        text = text[start:]
    yield text


def _chunk_end(text: str, start: int, stop: int, exact: bool) -> int:
    """Best after a sentence that ends its line, since neither markup nor a word crosses there."""
    for ending in (".\n", "。\n", "\n"):
        if (found := text.rfind(ending, stop - _CHUNK // 8, stop)) >= 0:
            stop = found + len(ending)
            opened = text.rfind("\n[", max(start, stop - LONGEST_NOTE), stop) + 1
            if opened and text.count("[", opened, stop) > text.count("]", opened, stop):
                stop = opened  # A note in brackets goes on past here.
            return before_broken_word(text, start, stop)
    return boundary(text, start, stop, exact)


class _Cleaner:
    """Cleans the chunks of one document, in order."""

    def __init__(self, record: ReadLog) -> None:
        self._record, self._removed = record, record.removed
        self._first = True
        self._in_licence = self._aozora = self._gutenberg = False

    def clean(self, text: str) -> str:
        if self._first:
            text, self._first = self._open(text), False
        if self._in_licence or _may_end_a_book(text):
            text = self._without_licence(text)
        if self._aozora:
            text = self._without_aozora(text)
        if "\f" in text:
            text = without_heads(text, self._record)
        if "]" in text:
            text = self._remove(_LINK_TARGET, text, "link targets", "]")
        for sign, url in _URLS.items():
            text = self._remove(url, text, "web addresses", " ") if sign in text else text
        text = without_emphasis(without_apparatus(text, self._record), gutenberg=self._gutenberg)
        return text if text.isascii() else _join_lines(text)

    def _open(self, text: str) -> str:
        self._aozora = not text.isascii() and _AOZORA.search(text, 0, _HEADER) is not None
        if self._aozora:
            text = _AOZORA_LEGEND.sub(lambda legend: self._blank(legend[0], "Aozora"), text, 1)
        if "*" in text[:_HEADER] and (start := _GUTENBERG_FIRST.search(text, 0, _HEADER)):
            end = _GUTENBERG_END.search(text, 0, start.start())
            if end is None:
                self._gutenberg = True
                return self._blank(text[: start.end()], "Gutenberg") + text[start.end() :]
        return text

    def _without_licence(self, text: str) -> str:
        """Blank from each end marker to the next start: a file may hold several books."""
        parts, at = [], 0
        while at < len(text):
            if self._in_licence:
                found = _GUTENBERG_START.search(text, at)
                stop = found.end() if found else len(text)
                parts.append(self._blank(text[at:stop], "Gutenberg"))
            else:
                found = _GUTENBERG_END.search(text, at)
                stop = found.start() if found else len(text)
                parts.append(text[at:stop])
            self._in_licence ^= found is not None
            at = stop
        return "".join(parts)

    def _without_aozora(self, text: str) -> str:
        """Aozora Bunko's readings, typists' notes and colophon."""
        found = _AOZORA_COLOPHON.search(text)
        stop = found.start() if found and "青空文庫" in text[found.start() :] else len(text)
        body = self._remove(_AOZORA_MARKUP, text[:stop], "Aozora readings and notes", "")
        return body.replace("｜", "") + self._blank(text[stop:], "Aozora")

    def _blank(self, text: str, publisher: str) -> str:
        self._removed[f"lines of {publisher} boilerplate"] += sum(
            bool(line.strip()) for line in text.split("\n")
        )
        return line_ends_of(text) + " "

    def _remove(self, what: re.Pattern[str], text: str, name: str, replacement: str) -> str:
        text, found = what.subn(lambda part: replacement + line_ends_of(part[0]), text)
        self._removed[name] += found
        return text


def _may_end_a_book(text: str) -> bool:
    """Far quicker than a search of the whole text for the end marker."""
    return any(
        _GUTENBERG_END.search(text, max(0, name.start() - _MARKER), name.end())
        for name in _GUTENBERG.finditer(text)
    )


def _join_lines(text: str) -> str:
    """Rejoin the words that hard wrapping broke."""
    if "\xad" in text or "¬" in text:
        text = pattern(_SOFT_HYPHEN).sub(lambda gap: JOIN * gap[0].count("\n"), text)
    return pattern(_WRAP).sub(lambda wrap: JOIN * wrap[0].count("\n"), text)
