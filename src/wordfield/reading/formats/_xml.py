"""XML of any kind, whose root says how it is read. XInclude reaches only what the user gave."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from copy import deepcopy
from functools import cache
from html.entities import html5
from urllib.parse import unquote

from lxml import etree

from ..._errors import WordfieldError
from .._documents import Document, spoken
from .._limits import MB, PARSED, UnreadableError
from .._settings import ReadLog
from .._sources import Beside
from .._unpacking import decoded
from ._html import html_dialect, parse_html
from ._markup import UNCOUNTED, Element, Treatment, parse_xml, running_text
from ._scans import HOCR_PAGES, alto_document, hocr_document
from ._tei import tei_documents

_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)(\w{2,32});")
# ISO 8879's Greek letters, from U+03B1 on. HTML has the other standard sets.
_GREEK = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh".split()  # noqa: SIM905
_ACCENTS = {"": "", "ac": "\u0301", "di": "\u0308", "dia": "\u0308\u0301"}
_CHARACTERS = {name[:-1]: text for name, text in html5.items() if name.endswith(";")} | {
    f"{case(letter)}{accent}gr": unicodedata.normalize("NFC", case(chr(0x3B1 + k)) + marks)
    for k, letter in enumerate(_GREEK)
    for accent, marks in _ACCENTS.items()
    for case in (str.lower, str.capitalize, str.upper)
}
_PARAGRAPH = Treatment("block", unit="paragraph")
_INCLUDES = [f"{{http://www.w3.org/{year}/XInclude}}include" for year in (2001, 2003)]
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|[/\\]|.*\0")
# An id, or the steps from an id or from the top to a child.
_POINTER = re.compile(
    r"(?:element\(|xpointer\(id\(['\"])?(?P<id>[\w.-]*)(?P<steps>(?:/[1-9][0-9]{0,8})*)['\"]?\)*"
)
_MOST_REPEATS = 10  # How many times the size of its files a document may become.
_DEEPEST_INCLUDE, _MOST_INCLUDES = 16, 20_000


def html_documents(source: str, record: ReadLog) -> Iterable[Document]:
    root = parse_html(source)
    if "ocr_page" in source and (pages := root.xpath(HOCR_PAGES)):
        return [hocr_document(pages, record)]
    record.format = "HTML"
    return spoken(running_text(root, html_dialect(root), record), record)


def xml_documents(source: str, record: ReadLog, beside: Beside) -> Iterable[Document]:
    root = _parsed(source)
    name = root.tag.lower()
    if name == "html":
        return html_documents(source, record)
    if name == "alto":
        return [alto_document(root, record)]
    _Includer(beside, record).fill(root, "", 1)
    etree.strip_tags(root, "included")
    namespace = root.nsmap.get(None) or root.nsmap.get("tei", "")
    if name.startswith("tei") or namespace.startswith("http://www.tei-c.org/"):
        return tei_documents(root, record)
    record.format = "XML"
    record.warnings.append("it is XML but not TEI, so the text of every element was read.")
    return spoken(running_text(root, lambda _: _PARAGRAPH, record), record)


def _parsed(source: str) -> Element:
    # A repeated xml:id should not stop us, and lxml's switch for that makes it load the DTD.
    source = re.sub(r"xml:id(?=\s*=)", "xml-id", source)
    # Older TEI takes &eacute; and its kin from other files, which are never fetched.
    declared = set(re.findall(r"<!ENTITY\s+(\w+)", source))
    if sets := set(re.findall(r"<!ENTITY\s+%\s+([\w.-]+)\s+(?:SYSTEM|PUBLIC)", source)):
        source = re.sub(r"%([\w.-]+);", lambda call: "" if call[1] in sets else call[0], source)

    def spelled(entity: re.Match[str]) -> str:
        if entity[1] in declared or entity[1] not in _CHARACTERS:
            return entity[0]
        return "".join(f"&#{ord(character)};" for character in _CHARACTERS[entity[1]])

    return parse_xml(_ENTITY.sub(spelled, source).encode(), "utf-8")


class _Includer:
    """Fills each xi:include with what it names, which then counts as standing on that one line."""

    def __init__(self, beside: Beside, record: ReadLog) -> None:
        self._beside, self._record = beside, record
        self._source, self._parse = cache(self._read), cache(_parsed)
        self._count = self._size = self._read_size = 0

    def fill(self, root: Element, path: str, depth: int) -> None:
        for element in list(root.iter(*_INCLUDES)):
            # One within a fallback is filled only if that fallback is needed.
            if next(element.iterancestors(*_INCLUDES), None) is None:
                content = self._filling(element, path, depth)
                content.tail = None
                element.tag, element.text, element[:] = "included", None, [content]

    def _filling(self, element: Element, path: str, depth: int) -> Element:
        self._count += 1
        if depth > _DEEPEST_INCLUDE or self._count > _MOST_INCLUDES:
            raise WordfieldError(
                f"its includes go round in a circle, or past the limit of {_DEEPEST_INCLUDE} "
                f"levels or {_MOST_INCLUDES:,} in all. Give the included files themselves."
            )
        try:
            target = _target(element, path)
            content = self._content(element, target)
        except UnreadableError:
            if (fallback := element.find("fallback")) is None:
                raise
            self._record.warnings.append(f"its fallback was read for {element.get('href')}.")
            element.tag = "included"
            self.fill(fallback, path, depth + 1)
            return fallback
        self._size += len(etree.tostring(content, encoding="utf-8", with_tail=False))
        if self._size > MB + _MOST_REPEATS * self._read_size:
            raise WordfieldError(
                f"its includes repeat their text past the limit of {_MOST_REPEATS} times. "
                "Give the included files themselves."
            )
        self.fill(content, target, depth + 1)
        if not content.tag.startswith("TEI"):  # A whole document has lines of its own.
            for inner in content.iter():
                inner.sourceline = 0
                inner.text = inner.text and inner.text.replace("\n", UNCOUNTED)
                inner.tail = inner.tail and inner.tail.replace("\n", UNCOUNTED)
        return content

    def _content(self, element: Element, target: str) -> Element:
        if element.get("parse", "xml") not in ("xml", "application/xml"):
            content = etree.Element("seg")
            content.text = re.sub(r"[\0-\x08\v-\x1f\ufffe\uffff]", " ", self._source(target))
            return content
        own = element.getroottree().getroot()
        root = self._parse(self._source(target)) if element.get("href") else own
        content = deepcopy(_pointed_at(root, element.get("xpointer", "")))
        content.attrib.pop(_BASE, None)
        return content

    def _read(self, target: str) -> str:
        place, data = self._beside(target)
        self._record.parts.append(place)
        self._read_size += len(data)
        PARSED.check(self._read_size)
        return decoded(data, ReadLog())


def _target(element: Element, path: str) -> str:
    bases = [e.get(_BASE) for e in (element, *element.iterancestors())]
    for step in map(unquote, filter(None, [*bases[::-1], element.get("href")])):
        if _ADDRESS.match(step):
            raise UnreadableError(
                f"it includes {step}, and an address or a full path is never followed. Copy that "
                "file into the folder, and include it by its name."
            )
        path = posixpath.join(posixpath.dirname(path), step.replace("\\", "/"))
    return posixpath.normpath(path)


def _pointed_at(root: Element, pointer: str) -> Element:
    if parts := _POINTER.fullmatch(pointer):
        steps = re.sub(r"\d+", r"*[\g<0>]", parts["steps"])
        start = "//*[@xml-id = $id or @id = $id]" if parts["id"] else ""
        if found := root.xpath(start + steps or "/*", id=parts["id"]):
            return found[0]
    raise UnreadableError(
        f'it includes the part "{pointer}", which was not found. Point to it by its xml:id.'
    )
