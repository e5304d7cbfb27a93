"""Cuts prose into segments, less what the author did not write. Every line keeps its number."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, tee

from ._apparatus import LONGEST_NOTE, line_ends_of, without_apparatus, without_emphasis
from ._documents import Document, ReadLog, Segment
from ._pages import without_heads
from ._tokenizer import HYPHENS, JOIN, UNSPACED, WRAP, Tokenizer, pattern, unmarked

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


def prose(texts: Iterable[str], record: ReadLog, line: int = 1) -> Iterator[Segment]:
    """A whole file's text as segments. Text that came tokenized loses nothing."""
    exact = record.settings.tokenized
    chunks = _chunks(texts, exact)
    for text in chunks if exact else _cleaned_chunks(chunks, record):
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


def _between_words(text: str, start: int, stop: int, exact: bool) -> int:
    """A place between words, after `start` and as near to `stop` as is safe."""
    space = max(text.rfind(" ", start, stop), text.rfind("\n", start, stop))
    if space >= start:
        return _before_broken_word(text, start, space + 1)
    tokenizer = Tokenizer(exact=exact)
    if found := pattern(f"(?r){tokenizer.gaps}").search(text, start, stop):
        return found.end()
    origin = max(start, stop - 2048)
    spans = tokenizer.spans(text[origin:stop])
    # The last tokens may be cut short, so step back a few.
    places = [place for span in spans for place in span if 0 < place < stop - origin - 32]
    return origin + places[-1] if places else stop


def _after_a_sentence(text: str, start: int, stop: int, exact: bool) -> int:
    """Best after a sentence that ends its line, since neither markup nor a word crosses there."""
    for ending in (".\n", "。\n", "\n"):
        if (found := text.rfind(ending, stop - _CHUNK // 8, stop)) >= 0:
            stop = found + len(ending)
            opened = text.rfind("\n[", max(start, stop - LONGEST_NOTE), stop) + 1
            if opened and text.count("[", opened, stop) > text.count("]", opened, stop):
                stop = opened  # A note in brackets goes on past here.
            return _before_broken_word(text, start, stop)
    return _between_words(text, start, stop, exact)


def _before_broken_word(text: str, start: int, stop: int) -> int:
    """`stop`, or the start of the word before it if a hyphen may carry that word on."""
    origin = max(start, stop - 200)
    before = text[origin:stop].rstrip()
    space = max(before.rfind(" "), before.rfind("\n"))
    return origin + space + 1 if space >= 0 and before[-1] in HYPHENS else stop


def split(
    text: str, size: int, exact: bool, cut: Callable[[str, int, int, bool], int] = _between_words
) -> Iterator[str]:
    """Cut `text`, between words, into parts of about `size` characters at most."""
    start = 0
    while len(text) - start > size:
        stop = cut(text, start, start + size, exact)
        yield text[start:stop]
        start = stop
    yield text[start:]


def _chunks(texts: Iterable[str], exact: bool) -> Iterator[str]:
    """Regroup text into chunks whose edges do not depend on how it was encoded."""
    rest = ""
    for text in texts:
        *chunks, rest = split(rest + unmarked(text), _CHUNK, exact, _after_a_sentence)
        yield from chunks
    yield rest


def _cleaned_chunks(chunks: Iterable[str], record: ReadLog) -> Iterator[str]:
    aozora = gutenberg = in_licence = False
    for number, text in enumerate(chunks):
        if not number:
            if aozora := not text.isascii() and bool(_AOZORA.search(text, 0, _HEADER)):
                text = _AOZORA_LEGEND.sub(lambda part: _blank(part[0], "Aozora", record), text, 1)
            start = _GUTENBERG_FIRST.search(text, 0, _HEADER) if "*" in text[:_HEADER] else None
            if start and not _GUTENBERG_END.search(text, 0, start.start()):
                text = _blank(text[: start.end()], "Gutenberg", record) + text[start.end() :]
                gutenberg = True
        if in_licence or _may_end_a_book(text):
            text, in_licence = _without_licence(text, in_licence, record)
        if aozora:
            text = _without_aozora(text, record)
        if "\f" in text:
            text = without_heads(text, record)
        if "]" in text:
            text = _remove(_LINK_TARGET, text, "link targets", "]", record)
        for sign, url in _URLS.items():
            text = _remove(url, text, "web addresses", " ", record) if sign in text else text
        text = without_emphasis(without_apparatus(text, record), gutenberg=gutenberg)
        # Rejoin the words that hard wrapping broke.
        if "\xad" in text or "¬" in text:
            text = pattern(_SOFT_HYPHEN).sub(_joins, text)
        yield text if text.isascii() else pattern(_WRAP).sub(_joins, text)


def _may_end_a_book(text: str) -> bool:
    """Far quicker than a search of the whole text for the end marker."""
    return any(
        _GUTENBERG_END.search(text, max(0, name.start() - _MARKER), name.end())
        for name in _GUTENBERG.finditer(text)
    )


def _without_licence(text: str, in_licence: bool, record: ReadLog) -> tuple[str, bool]:
    """Blank from each end marker to the next start, and say whether the licence goes on."""
    parts, at = [], 0
    while at < len(text):
        found = (_GUTENBERG_START if in_licence else _GUTENBERG_END).search(text, at)
        stop = len(text) if not found else found.end() if in_licence else found.start()
        parts.append(_blank(text[at:stop], "Gutenberg", record) if in_licence else text[at:stop])
        at, in_licence = stop, in_licence != bool(found)
    return "".join(parts), in_licence


def _without_aozora(text: str, record: ReadLog) -> str:
    """Aozora Bunko's readings, typists' notes and colophon."""
    found = _AOZORA_COLOPHON.search(text)
    stop = found.start() if found and "青空文庫" in text[found.start() :] else len(text)
    body = _remove(_AOZORA_MARKUP, text[:stop], "Aozora readings and notes", "", record)
    return body.replace("｜", "") + _blank(text[stop:], "Aozora", record)


def _blank(text: str, publisher: str, record: ReadLog) -> str:
    filled = sum(bool(line.strip()) for line in text.split("\n"))
    record.removed[f"lines of {publisher} boilerplate"] += filled
    return line_ends_of(text) + " "


def _remove(what: re.Pattern[str], text: str, name: str, replacement: str, record: ReadLog) -> str:
    text, found = what.subn(lambda part: replacement + line_ends_of(part[0]), text)
    record.removed[name] += found
    return text


def _joins(gap: re.Match[str]) -> str:
    return JOIN * gap[0].count("\n")
