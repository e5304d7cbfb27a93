"""What the readers of markup share: its running text, with each word on its line of the source."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from lxml import etree

from ..._errors import WordfieldError
from .._documents import Record
from .._limits import DEEPEST_MARKUP, UnreadableError

Element = Any

_GAP = "\0"  # Between paragraphs. No parsed text holds this character.


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


@dataclass(frozen=True)
class Dialect:
    """Which elements stand between words, and under what name an element is left unread."""

    separates: Callable[[str], bool]
    unread: Callable[[Element], str | None]


def name_of(element: Element) -> str:
    """An element's name without its namespace; empty for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    """Parse without reaching for any other file, or for the network."""
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise too_deep() from None
        if "amplification" in error.msg or "XML_PARSE_HUGE" in error.msg:
            raise WordfieldError(
                "an entity or a single stretch of text in it is past the limit of 10 MB, or "
                "expands without end. Save it as plain text."
            ) from None
        advice = "Mend it in an XML editor."
        if "Entity" in error.msg:
            advice = "Entities in other files are never loaded: put their text in this one."
        raise UnreadableError(f"it is not well-formed XML ({error.msg}). {advice}") from None


def too_deep() -> WordfieldError:
    return WordfieldError(
        f"its elements are nested past the depth limit ({DEEPEST_MARKUP}). Save it as plain text."
    )


def running_text(
    roots: Iterable[Element], dialect: Dialect, record: Record, *, by_paragraph: bool = False
) -> str:
    """The text under `roots`: line for line as in the source, or else a paragraph to a line."""
    page = _Page()
    for root in roots:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if element.get("break") == "no":
                page.join()
            elif dialect.separates(name_of(element)):
                page.separate(element.sourceline or 0)
            if event == "end":
                page.write(element.tail if element is not root else None)
            elif reason := dialect.unread(element):
                record.removed[reason] += 1
                page.owed += sum(text.count("\n") for text in element.itertext())
                walk.skip_subtree()
            else:
                page.write(element.text)
    text = "".join(page.parts)
    if not by_paragraph:
        return text.replace(_GAP, " ")
    paragraphs = (" ".join(paragraph.split()) for paragraph in text.split(_GAP))
    return "".join(f"{paragraph} \n" for paragraph in paragraphs if paragraph)


class _Page:
    """Collects text, and puts back the line ends that tags and unread elements took with them."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.owed = 0
        self._line = 1
        self._joining = False

    def write(self, text: str | None) -> None:
        if text and self._joining:
            self.owed += text.count("\n", 0, len(text) - len(text.lstrip()))
            text = text.lstrip()
            if text and self.owed:  # A soft hyphen at a line's end is how prose breaks a word.
                text, self.owed = f"\xad\n{text}", self.owed - 1
            self._joining = not text
        if text:
            if text[0].isspace():
                text, self.owed = "\n" * self.owed + text, 0
            self.parts.append(text)
            self._line += text.count("\n")

    def separate(self, line: int) -> None:
        """No word goes on past here, which is at least on this line of the source."""
        if not self._joining:
            self.owed = max(self.owed, line - self._line)
            self.parts.append(_GAP + "\n" * self.owed)
            self._line, self.owed = self._line + self.owed, 0

    def join(self) -> None:
        """The last word goes on after this break."""
        while self.parts and not self._joining:
            last = self.parts.pop()
            kept = last.rstrip(f" \t\n{_GAP}")
            line_ends = last.count("\n", len(kept))
            self._line, self.owed = self._line - line_ends, self.owed + line_ends
            if kept:
                self.parts.append(kept.rstrip("-¬\xad"))
                self._joining = True
