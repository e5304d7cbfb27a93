"""Parses markup, and gives its running text, with each word on its line and in its place."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from lxml import etree

from ..._errors import WordfieldError
from .._apparatus import is_note_mark, with_initial
from .._documents import Segment
from .._limits import UnreadableError
from .._settings import ReadLog
from .._tokenizer import HYPHENS, WRAP

Element = Any

VERSE = "l."
# The parsers' own limits.
TOO_DEEP = (
    "its elements are nested past the depth limit (256 for XML, 2,048 for HTML). Save it as plain "
    "text."
)
UNCOUNTED = "\r"  # Stands for WRAP in a tree, which cannot hold that character.
_GAP = "\0"  # Between paragraphs. No parsed text holds this character.
_BLANK = f" \t\n{UNCOUNTED}{_GAP}"
_SPACE = re.compile(r"\s")
_LINE_END = re.compile(r" *\n\s*")
# The start of a word, unless a hyphen may have carried the word before on to it.
_NEW_WORD = re.compile(
    rf"(?:(?<![\s\0])(?<![^\W\d_][{HYPHENS}])[\s\0]++|[。，、！？；]|^[\s\0]*+)(?=\S)"
)
_SHORT = 40
_LONGEST_HEADING = 60
_MOST_LEVELS = 3
_NUMERAL = re.compile(r"\d+|[IVXLC]+")


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def short_text(element: Element) -> str | None:
    """An element's text, if it is no longer than a label or a number."""
    text = ""
    for more in element.itertext():
        if len((text := text + more).strip()) > _SHORT:
            return None
    return text.strip()


def is_mark(element: Element, link: str, *, raised: bool, internal: bool) -> bool:
    """Whether it marks a note: it is raised, or it is an internal `link` that is set on a word."""
    previous, parent = element.getprevious(), element.getparent()
    if parent is None or not (raised or internal):
        return False
    text = short_text(element)
    if raised:
        holder = parent if short_text(parent) == text else element
        return is_note_mark(text, linked=next(holder.iter(link), None) is not None)
    before = (parent.text or " ") if previous is None else (previous.tail or "")
    return not before[-1:].isspace() and is_note_mark(text)


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    """Parse without reaching for any other file, or for the network. Tags lose their namespaces."""
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise WordfieldError(TOO_DEEP) from None
        if "amplification" in error.msg or "XML_PARSE_HUGE" in error.msg:
            raise WordfieldError(
                "an entity or a single stretch of text in it is past the limit of 10 MB, or "
                "expands without end. Save it as plain text."
            ) from None
        advice = "Mend it in an XML editor."
        if "Entity" in error.msg:
            advice = "Entities in other files are never loaded: put their text in this one."
        raise UnreadableError(f"it is not well-formed XML ({error.msg}). {advice}") from None
    for element in root.iter(etree.Element):
        if "XInclude}include" not in (tag := element.tag):
            element.tag = tag.rpartition("}")[2]
    return root


class Treatment(NamedTuple):
    """How an element is read.

    Its `edge` says what it does to the text around it: "inline" nothing, "word" ends a word,
    "block" ends a paragraph, and "join" carries the last word on.
    """

    edge: Literal["inline", "word", "block", "join"] = "inline"
    unread: str | None = None  # The kind of text that it holds, if that is not the author's.
    text: str | None = None  # Read in the place of its content.
    initial: str | None = None  # A drop capital, which begins the next word.
    spaceless: bool = False  # White space between its children is layout, not text.
    speaker: str | None = None
    division: str | None = None  # The name of one that it begins, such as "act 1", or empty.
    heading: Element = None  # Of that division.
    level: int = 0  # It ends at the next of this level or above; with none, where the element does.
    unit: str | None = None  # What it is cited as, such as "paragraph". Empty for a heading.
    number: str = ""  # Of that unit, if the source gives one.
    page: str | None = None  # The page that it begins. Empty if that has no number.


Dialect = Callable[[Element], Treatment]


class _Division(NamedTuple):
    level: int
    label: str
    counts: Counter[str]


class Outline:
    """Where a reader has got to, in the terms of a citation: "act 1, scene 2, page 9"."""

    def __init__(self) -> None:
        self._open = [_Division(0, "", Counter())]
        self._page, self._unit, self._number = "", "paragraph", ""

    def enter(self, how: Treatment, dialect: Dialect) -> None:
        if how.division is not None:
            while 0 < how.level <= self._open[-1].level:
                self._open.pop()
            label = _label(how.division, how.heading, dialect)
            counts = Counter[str]() if label else self._open[-1].counts
            self._open.append(_Division(how.level, label, counts))
        if how.page is not None:
            self._page = how.page
        if how.unit is not None:
            self._unit, self._number = how.unit, how.number

    def leave(self, how: Treatment) -> None:
        if how.division is not None and not how.level:
            self._open.pop()

    def place(self) -> str:
        """Of the text that is written next. A page is easier to find than a paragraph."""
        if self._unit and not self._number:  # It is counted only once it proves to hold text.
            self._open[-1].counts[self._unit] += 1
            self._number = str(self._open[-1].counts[self._unit])
        steps = [division.label for division in self._open if division.label][-_MOST_LEVELS:]
        if self._page:
            steps.append(f"page {self._page}")
        if self._unit == VERSE or (self._unit and not self._page):
            steps.append(f"{self._unit} {self._number}")
        return ", ".join(steps) or "heading"


def _label(name: str, head: Element, dialect: Dialect) -> str:
    """The name and the heading, unless one says all that the other does."""
    heading = "" if head is None else paragraphs_text(head, dialect, ReadLog())
    heading = " ".join(heading.split()).strip(" .:,")
    if len(heading) > _LONGEST_HEADING:
        heading = heading[:_LONGEST_HEADING].rsplit(" ", 1)[0] + "…"
    if not name or name.split()[0].casefold() in heading.casefold():
        return f"section {heading}" if _NUMERAL.fullmatch(heading) else heading
    return f"{name}: {heading}" if heading and not _NUMERAL.fullmatch(heading) else name


def running_text(root: Element, dialect: Dialect, record: ReadLog) -> Iterator[Segment]:
    """The text under `root`, line for line as in the source, cut at each new speaker or place."""
    for part in _parts(root, dialect, record, Outline()):
        yield part._replace(text=part.text.replace(UNCOUNTED, _GAP).replace(_GAP, f" {WRAP}"))


def paragraphs(
    root: Element, dialect: Dialect, record: ReadLog, outline: Outline | None
) -> Iterator[Segment]:
    """The text under `root`, with a paragraph to a line. The parts' own lines are not counted."""
    for part in _parts(root, dialect, record, outline):
        *ended, rest = (_LINE_END.sub(f" {WRAP}", block) for block in part.text.split(_GAP))
        text = "".join(f"{block.strip()} \n" for block in ended if block.strip())
        yield part._replace(text=text + rest.lstrip())


def paragraphs_text(root: Element, dialect: Dialect, record: ReadLog) -> str:
    return "".join(part.text for part in paragraphs(root, dialect, record, None))


def _parts(
    root: Element, dialect: Dialect, record: ReadLog, outline: Outline | None
) -> Iterator[Segment]:
    writer, around, speakers = _Writer(root.sourceline or 1, outline), list[Treatment](), [""]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        how = dialect(element) if event == "start" else around.pop()
        writer.meet(how.edge, element.sourceline or 0)
        if event == "end":
            if outline:
                outline.leave(how)
            if how.speaker is not None:
                speakers.pop()
                writer.cut(speakers[-1])
            if around:
                writer.write(element.tail, around[-1].spaceless)
            yield from writer.finished
            writer.finished.clear()
            continue
        around.append(how)
        if outline:
            outline.enter(how, dialect)
        if how.speaker is not None:
            speakers.append(how.speaker)
            writer.cut(how.speaker)
        unread = how.unread is not None and record.leaves_out(how.unread)
        aside = how.unread is not None and how.edge == "inline"
        if unread or aside or how.text is not None or how.initial:
            content = "".join(element.itertext())
            writer.owed += content.count("\n")
            writer.initial = how.initial or writer.initial
            writer.write(how.text)
            if aside and not unread:
                writer.held += f" {' '.join(content.split())} "
            walk.skip_subtree()
        else:
            writer.write(element.text, how.spaceless)
    writer.cut("")
    yield from writer.finished


class _Writer:
    """Collects text, and puts back the line ends that tags and unread elements took with them."""

    def __init__(self, line: int, outline: Outline | None) -> None:
        self.finished: list[Segment] = []
        self.owed = 0  # Line ends.
        self.held = ""  # To be written once the word that it interrupts has ended.
        self.initial = ""
        self._texts: list[str] = []
        self._outline, self._line, self._part = outline, line, Segment("", line)
        self._joining = self._apart = False

    def cut(self, speaker: str) -> None:
        """What follows is this speaker's."""
        self._texts.append(f"{self.held} ")
        self.held = ""
        self._finish(speaker, self._part.place)

    def _finish(self, speaker: str, place: str) -> None:
        self.finished.append(self._part._replace(text="".join(self._texts)))
        self._texts, self._part = [], Segment("", self._line, None, place, speaker)

    def meet(self, edge: str, line: int) -> None:
        """Pass the start or the end of an element, which is at least on this line of the source."""
        if edge == "word":
            self._apart = not self._joining
        elif edge == "block" and not self._joining:
            self.owed = max(self.owed, line - self._line)
            self._texts.append(self.held + _GAP + "\n" * self.owed)
            self._line, self.owed, self.held = self._line + self.owed, 0, ""
        while edge == "join" and self._texts and not self._joining:  # Back to the last word.
            last = self._texts.pop()
            kept = last.rstrip(_BLANK)
            line_ends = last.count("\n", len(kept))
            self._line, self.owed = self._line - line_ends, self.owed + line_ends
            if kept:
                self._texts.append(kept.rstrip("-‐⸗¬\xad"))
                self._joining, self._apart = True, False

    def write(self, text: str | None, spaceless: bool = False) -> None:
        if not text:
            return
        if text.isspace() and (spaceless or self._joining):
            self.owed += text.count("\n")
            return
        if self._joining:
            self.owed += text.count("\n", 0, len(text) - len(text.lstrip()))
            text, self._joining = text.lstrip(), False
            if self.owed:  # A soft hyphen at a line's end is how prose breaks a word.
                text, self.owed = f"\xad\n{text}", self.owed - 1
        if self.initial and not text.isspace():
            text, self.initial = with_initial(self.initial, text), ""
        if self._apart and text[0].isalnum():
            text = f" {text}"
        if (self.owed or self.held) and (space := _SPACE.search(text)):
            due = self.held + "\n" * self.owed
            text, self.owed, self.held = text[: space.start()] + due + text[space.start() :], 0, ""
        place = self._outline.place() if self._outline and text.strip() else self._part.place
        if place != self._part.place:
            before = "".join(self._texts[-20:])
            starts = _NEW_WORD.finditer(before + text, max(len(before.rstrip(_BLANK)) - 1, 0))
            if (at := next((s.end() for s in starts if s.end() >= len(before)), None)) is not None:
                self._append(text[: at - len(before)])
                self._finish(self._part.speaker, place)
                text = text[at - len(before) :]
        self._append(text)

    def _append(self, text: str) -> None:
        self._texts.append(text)
        self._line, self._apart = self._line + text.count("\n"), False
