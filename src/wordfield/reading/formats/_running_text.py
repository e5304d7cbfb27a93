"""The running text of markup, with each word on its line of the source and in its place."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from lxml import etree

from .._apparatus import with_initial
from .._documents import HYPHENS, Part, ReadLog
from .._tokenizer import WRAP
from ._markup import Element
from ._outline import Division, Outline

UNCOUNTED = "\r"  # Stands for WRAP in a tree, which cannot hold that character.
_GAP = "\0"  # Between paragraphs. No parsed text holds this character.
_BLANK = f" \t\n{UNCOUNTED}{_GAP}"
_SPACE = re.compile(r"\s")
_LINE_END = re.compile(r" *\n\s*")
# The start of a word, unless a hyphen may have carried the word before on to it.
_NEW_WORD = re.compile(
    rf"(?:(?<![\s\0])(?<![^\W\d_][{HYPHENS}])[\s\0]++|[。，、！？；]|^[\s\0]*+)(?=\S)"
)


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
    division: Division | None = None  # One that it begins.
    unit: str | None = None  # What it is cited as, such as "paragraph". Empty for a heading.
    number: str = ""  # Of that unit, if the source gives one.
    page: str | None = None  # The page that it begins. Empty if that has no number.


Dialect = Callable[[Element], Treatment]


def running_text(root: Element, dialect: Dialect, record: ReadLog) -> Iterator[Part]:
    """The text under `root`, line for line as in the source, cut at each new speaker or place."""
    for part in _parts(root, dialect, record, Outline()):
        yield part._replace(text=part.text.replace(UNCOUNTED, _GAP).replace(_GAP, f" {WRAP}"))


def paragraphs(
    root: Element, dialect: Dialect, record: ReadLog, outline: Outline | None = None
) -> Iterator[Part]:
    """The text under `root`, with a paragraph to a line. The parts' own lines are not counted."""
    for part in _parts(root, dialect, record, outline):
        *ended, rest = (_LINE_END.sub(f" {WRAP}", block) for block in part.text.split(_GAP))
        text = "".join(f"{block.strip()} \n" for block in ended if block.strip())
        yield part._replace(text=text + rest.lstrip())


def _parts(
    root: Element, dialect: Dialect, record: ReadLog, outline: Outline | None
) -> Iterator[Part]:
    page, around, speakers = _Page(root.sourceline or 1, outline), list[Treatment](), [""]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        how = dialect(element) if event == "start" else around.pop()
        page.meet(how.edge, element.sourceline or 0)
        if event == "end":
            if outline and how.division and not how.division.level:
                outline.close()
            if how.speaker is not None:
                speakers.pop()
                page.cut(speakers[-1])
            if around:
                page.write(element.tail, around[-1].spaceless)
            yield from page.finished
            page.finished.clear()
            continue
        around.append(how)
        if outline:
            _follow(outline, how, dialect)
        if how.speaker is not None:
            speakers.append(how.speaker)
            page.cut(how.speaker)
        unread = how.unread is not None and record.leaves_out(how.unread)
        aside = how.unread is not None and how.edge == "inline"
        if unread or aside or how.text is not None or how.initial:
            content = "".join(element.itertext())
            page.owed += content.count("\n")
            page.initial = how.initial or page.initial
            page.write(how.text)
            if aside and not unread:
                page.held += f" {' '.join(content.split())} "
            walk.skip_subtree()
        else:
            page.write(element.text, how.spaceless)
    page.cut("")
    yield from page.finished


def _follow(outline: Outline, how: Treatment, dialect: Dialect) -> None:
    if how.division:
        head = how.division.head
        parts = () if head is None else paragraphs(head, dialect, ReadLog())
        outline.open(how.division, "".join(part.text for part in parts))
    if how.page is not None:
        outline.page = how.page
    if how.unit is not None:
        outline.begin(how.unit, how.number)


class _Page:
    """Collects text, and puts back the line ends that tags and unread elements took with them."""

    def __init__(self, line: int, outline: Outline | None) -> None:
        self.finished: list[Part] = []
        self.owed = 0
        self.held = ""  # To be written once the word that it interrupts has ended.
        self.initial = ""
        self._parts: list[str] = []
        self._outline, self._line, self._part = outline, line, Part("", line)
        self._joining = self._apart = False

    def cut(self, speaker: str) -> None:
        """What follows is this speaker's."""
        self._parts.append(f"{self.held} ")
        self.held = ""
        self._finish(speaker, self._part.place)

    def _finish(self, speaker: str, place: str) -> None:
        self.finished.append(self._part._replace(text="".join(self._parts)))
        self._parts, self._part = [], Part("", self._line, speaker, place)

    def meet(self, edge: str, line: int) -> None:
        if edge == "join":
            self._join()
        elif edge == "block":
            self._separate(line)
        elif edge == "word":
            self._apart = not self._joining

    def write(self, text: str | None, spaceless: bool = False) -> None:
        if text and spaceless and text.isspace():
            self.owed += text.count("\n")
            return
        if text and self._joining:
            self.owed += text.count("\n", 0, len(text) - len(text.lstrip()))
            text = text.lstrip()
            if text and self.owed:  # A soft hyphen at a line's end is how prose breaks a word.
                text, self.owed = f"\xad\n{text}", self.owed - 1
            self._joining = not text
        if not text:
            return
        if self.initial and not text.isspace():
            text, self.initial = with_initial(self.initial, text), ""
        if self._apart and text[0].isalnum():
            text = f" {text}"
        if (self.owed or self.held) and (space := _SPACE.search(text)):
            due = self.held + "\n" * self.owed
            text, self.owed, self.held = text[: space.start()] + due + text[space.start() :], 0, ""
        place = self._outline.place() if self._outline and text.strip() else self._part.place
        if place != self._part.place:
            before = "".join(self._parts[-20:])
            starts = _NEW_WORD.finditer(before + text, max(len(before.rstrip(_BLANK)) - 1, 0))
            if (at := next((s.end() for s in starts if s.end() >= len(before)), None)) is not None:
                self._append(text[: at - len(before)])
                self._finish(self._part.speaker, place)
                text = text[at - len(before) :]
        self._append(text)

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self._line, self._apart = self._line + text.count("\n"), False

    def _separate(self, line: int) -> None:
        """No word goes on past here, which is at least on this line of the source."""
        if not self._joining:
            self.owed = max(self.owed, line - self._line)
            self._parts.append(self.held + _GAP + "\n" * self.owed)
            self._line, self.owed, self.held = self._line + self.owed, 0, ""

    def _join(self) -> None:
        """The last word goes on after this break."""
        while self._parts and not self._joining:
            last = self._parts.pop()
            kept = last.rstrip(_BLANK)
            line_ends = last.count("\n", len(kept))
            self._line, self.owed = self._line - line_ends, self.owed + line_ends
            if kept:
                self._parts.append(kept.rstrip("-‐⸗¬\xad"))
                self._joining, self._apart = True, False
