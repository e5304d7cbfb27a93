"""The running text of HTML, TEI and other XML, with each word on its line of the source."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html.entities import html5
from typing import Any

from lxml import etree

from .._errors import WordfieldError
from ._documents import Record
from ._limits import DEEPEST_MARKUP, UnreadableError

Element = Any

_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)(\w{2,32};)")
_GAP = "\0"  # Between paragraphs. No parsed text holds this character.


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HTML_BLOCKS = _words(
    "address article aside blockquote body br caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html img legend li main nav ol "
    "option p pre section summary table td th title tr ul"
)
_HTML_UNREAD = _words("iframe math noscript script select style svg template title")
_TEI_BLOCKS = _words(
    "ab argument bibl body byline caesura castItem cb cell closer dateline div div1 div2 div3 "
    "div4 epigraph figure fw gap head item l label lb lg list milestone note opener p pb row s "
    "salute signed sp space speaker stage trailer u w"
)
_TEI_UNREAD = {
    "note": "notes",
    "fw": "running heads",
    "del": "deletions",
    "figDesc": "descriptions",
    "desc": "descriptions",
}
_TEI_PREFERRED = ("corr", "reg", "expan", "lem")


@dataclass(frozen=True)
class Dialect:
    """Which elements stand between words, and under what name an element is left unread."""

    separates: Callable[[str], bool]
    unread: Callable[[Element], str | None]


def name_of(element: Element) -> str:
    """An element's name without its namespace; empty for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _html_unread(element: Element) -> str | None:
    name = name_of(element)
    roles = {*element.get("class", "").split(), *element.get("epub:type", "").split()}
    if roles & {"pagenum", "pagebreak", "noteref", "fnanchor"}:
        return "page numbers and note marks"
    if name in ("rt", "rp"):
        return "ruby annotations"
    if name == "nav":
        return "navigation menus"
    return "titles, scripts and styles" if name in _HTML_UNREAD else None


def _tei_unread(element: Element) -> str | None:
    parent = element.getparent()
    if parent is not None and name_of(parent) in ("choice", "app"):
        readings = (child for child in parent if name_of(child) in _TEI_PREFERRED)
        if element is not next(readings, parent[0]):
            return "alternative readings"
    return _TEI_UNREAD.get(name_of(element))


_HTML = Dialect(_HTML_BLOCKS.__contains__, _html_unread)
_TEI = Dialect(_TEI_BLOCKS.__contains__, _tei_unread)
_OTHER = Dialect(lambda name: True, lambda element: None)


def html_text(source: str, record: Record, *, by_paragraph: bool = False) -> str:
    """What a browser would show as the text of the page."""
    record.format = "HTML"
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # The parser drops whatever follows the end of the page; a browser shows it.
    root = etree.fromstring(re.sub(r"(?i)</(?:html|body) *>", "", source).encode() or b" ", parser)
    # It also gives up in silence on what is nested too deeply.
    if any("depth" in entry.message for entry in parser.error_log.filter_from_fatals()):
        raise _too_deep()
    return running_text([] if root is None else [root], _HTML, record, by_paragraph=by_paragraph)


def xml_text(source: str, record: Record) -> str:
    """The body of a TEI document, without its notes; of other XML, all the text."""
    # A repeated xml:id should not stop us, and lxml's switch for that makes it load the DTD.
    source = source.replace(" xml:id=", " xml-id=")
    root = parse_xml(_spell_out_entities(source).encode(), "utf-8")
    if name_of(root) == "html":
        return html_text(source, record)
    if not name_of(root).lower().startswith("tei"):
        record.format = "XML"
        record.warnings.append("it is XML but not TEI, so the text of every element was read.")
        return running_text([root], _OTHER, record)
    record.format = "TEI"
    record.removed["TEI headers"] += sum(1 for _ in root.iter("{*}teiHeader"))
    record.removed["front and back matter"] += sum(1 for _ in root.iter("{*}front", "{*}back"))
    outside = ("{*}body", "{*}teiHeader", "{*}front", "{*}back")
    bodies = [b for b in root.iter("{*}body") if next(b.iterancestors(*outside), None) is None]
    if not bodies:
        raise UnreadableError("it is TEI with no <body>, which is where the text is read from.")
    return running_text(bodies, _TEI, record)


def _spell_out_entities(source: str) -> str:
    """Older TEI takes &eacute; and its kin from a DTD, which is never fetched."""
    declared = {f"{name};" for name in re.findall(r"<!ENTITY\s+(\w+)", source)}

    def spelled(entity: re.Match[str]) -> str:
        if entity[1] in declared or entity[1] not in html5:
            return entity[0]
        return "".join(f"&#{ord(character)};" for character in html5[entity[1]])

    return _ENTITY.sub(spelled, source)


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
            raise _too_deep() from None
        if "amplification" in error.msg or "XML_PARSE_HUGE" in error.msg:
            raise WordfieldError(
                "an entity or a single stretch of text in it is past the limit of 10 MB, or "
                "expands without end. Save it as plain text."
            ) from None
        advice = "Mend it in an XML editor."
        if "Entity" in error.msg:
            advice = "Entities in other files are never loaded: put their text in this one."
        raise UnreadableError(f"it is not well-formed XML ({error.msg}). {advice}") from None


def _too_deep() -> WordfieldError:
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
