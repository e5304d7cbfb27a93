"""The running text of markup, with each word on its line of the source."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from lxml import etree

from .._apparatus import with_initial
from .._documents import Part, Record
from .._tokenizer import WRAP
from ._markup import Element

UNCOUNTED = "\r"  # Stands for WRAP in a tree, which cannot hold that character.
_GAP = "\0"  # Between paragraphs. No parsed text holds this character.
_SPACE = re.compile(r"\s")
_LINE_END = re.compile(r" *\n\s*")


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


Dialect = Callable[[Element], Treatment]


def running_text(root: Element, dialect: Dialect, record: Record) -> Iterator[Part]:
    """The text under `root`, line for line as in the source, and cut where the speaker changes."""
    for part in _parts(root, dialect, record):
        yield part._replace(text=part.text.replace(UNCOUNTED, _GAP).replace(_GAP, f" {WRAP}"))


def paragraphs(root: Element, dialect: Dialect, record: Record) -> str:
    """The text under `root`, with a paragraph to a line."""
    blocks = (p.strip() for part in _parts(root, dialect, record) for p in part.text.split(_GAP))
    return "".join(_LINE_END.sub(f" {WRAP}", block) + " \n" for block in blocks if block)


def _parts(root: Element, dialect: Dialect, record: Record) -> Iterator[Part]:
    page, around, speakers = _Page(root.sourceline or 1), list[Treatment](), [""]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        how = dialect(element) if event == "start" else around.pop()
        page.meet(how.edge, element.sourceline or 0)
        if event == "end":
            if how.speaker is not None:
                yield page.take(speakers.pop())
            if around:
                page.write(element.tail, around[-1].spaceless)
            continue
        around.append(how)
        if how.speaker is not None:
            yield page.take(speakers[-1])
            speakers.append(how.speaker)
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
    yield page.take("")


class _Page:
    """Collects text, and puts back the line ends that tags and unread elements took with them."""

    def __init__(self, line: int) -> None:
        self.owed = 0
        self.held = ""  # To be written once the word that it interrupts has ended.
        self.initial = ""
        self._parts: list[str] = []
        self._first_line = self._line = line
        self._joining = self._apart = False

    def take(self, speaker: str) -> Part:
        """All that was written since the last call."""
        part = Part("".join([*self._parts, self.held, " "]), self._first_line, speaker)
        self._parts, self.held, self._first_line = [], "", self._line
        return part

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
            kept = last.rstrip(f" \t\n{UNCOUNTED}{_GAP}")
            line_ends = last.count("\n", len(kept))
            self._line, self.owed = self._line - line_ends, self.owed + line_ends
            if kept:
                self._parts.append(kept.rstrip("-‐⸗¬\xad"))
                self._joining, self._apart = True, False
