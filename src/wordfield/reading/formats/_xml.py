"""XML of any kind. Its root element says how it is read."""

import re
import unicodedata
from collections.abc import Iterable
from html.entities import html5

from .._cleaning import spoken
from .._documents import Document, ReadLog
from .._opening import Beside
from ._alto import alto_document
from ._hocr import hocr_document, hocr_pages
from ._html import html_dialect, parse_html
from ._markup import Element, name_of, parse_xml
from ._running_text import Treatment, running_text
from ._tei import tei_documents
from ._xinclude import include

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


def html_documents(source: str, record: ReadLog, *, exact: bool) -> Iterable[Document]:
    root = parse_html(source)
    if "ocr_page" in source and (pages := hocr_pages(root)):
        return [hocr_document(pages, record, exact=exact)]
    record.format = "HTML"
    return spoken(running_text(root, html_dialect(root), record), record, exact=exact)


def xml_documents(
    source: str, record: ReadLog, beside: Beside, *, exact: bool
) -> Iterable[Document]:
    root = _parsed(source)
    name = name_of(root).lower()
    if name == "html":
        return html_documents(source, record, exact=exact)
    if name == "alto":
        return [alto_document(root, record, exact=exact)]
    include(root, beside, _parsed, record)
    if name.startswith("tei") or root.tag.startswith("{http://www.tei-c.org/"):
        return tei_documents(root, record, exact=exact)
    record.format = "XML"
    record.warnings.append("it is XML but not TEI, so the text of every element was read.")
    return spoken(running_text(root, lambda _: _PARAGRAPH, record), record, exact=exact)


def _parsed(source: str) -> Element:
    # A repeated xml:id should not stop us, and lxml's switch for that makes it load the DTD.
    source = re.sub(r"xml:id(?=\s*=)", "xml-id", source)
    return parse_xml(_without_entity_sets(source).encode(), "utf-8")


def _without_entity_sets(source: str) -> str:
    """Older TEI takes &eacute; and its kin from other files, which are never fetched."""
    declared = set(re.findall(r"<!ENTITY\s+(\w+)", source))
    sets = set(re.findall(r"<!ENTITY\s+%\s+([\w.-]+)\s+(?:SYSTEM|PUBLIC)", source))

    def spelled(entity: re.Match[str]) -> str:
        if entity[1] in declared or entity[1] not in _CHARACTERS:
            return entity[0]
        return "".join(f"&#{ord(character)};" for character in _CHARACTERS[entity[1]])

    if sets:
        source = re.sub(r"%([\w.-]+);", lambda call: "" if call[1] in sets else call[0], source)
    return _ENTITY.sub(spelled, source)
