"""EPUB books. Their "lines" are their paragraphs."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote
from zipfile import ZipFile

from .._dates import DIGITAL_ONLY, FIRST_DIGITAL_YEAR, date_cells
from .._documents import Document, Segment, cleaned
from .._limits import PARSED, UnreadableError
from .._settings import ReadLog
from .._unpacking import decoded, member, open_container
from ._html import html_dialect, parse_html
from ._markup import Dialect, Element, Outline, Treatment, paragraphs, parse_xml

_PACKAGE = "{http://www.idpf.org/2007/opf}"
_DATES = "//date | //Date | //*[@property = 'dcterms:created' or @property = 'dcterms:issued']"
# Those who make e-books of works that are out of copyright.
_TRANSCRIBERS = re.compile(r"(?i)gutenberg|standard ?ebooks|wikisource|faded ?page")
_NAVIGATION = "(//nav[not(@*[. = 'landmarks' or . = 'page-list'])])[1]//li"
# As XPath: its item in the manifest, its entries, and the label and the link of each.
_CONTENTS = (
    ("contains(@properties, 'nav')", _NAVIGATION, "*[1]", "a/@href"),
    ("contains(@media-type, 'dtbncx')", "//navpoint", "navlabel", "content/@src"),
)

Target = tuple[str, str]  # A file, and the id of an element in it or else nothing.


def epub_documents(data: bytes, record: ReadLog) -> Iterator[Document]:
    record.format = "EPUB"
    with open_container(data) as archive:
        container = parse_xml(member(archive, "META-INF/container.xml"))
        home = next((file.get("full-path", "") for file in container.iter("rootfile")), "")
        package = parse_xml(member(archive, home))
        items = {_target(home, item.get("href", ""))[0]: item for item in package.iter("item")}
        cells = _cells(package, record)
        contents = _contents(archive, items, cells.get("title", ""))
        parts = _parts(archive, list(_chapters(package, items, record)), contents, record)
        yield Document(cleaned(parts, record), cells.items())


def _target(file: str, link: str) -> Target:
    path, _, fragment = map(unquote, link.partition("#"))
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path)), fragment


def _chapters(package: Element, items: dict[str, Element], record: ReadLog) -> Iterator[str]:
    """In reading order."""
    pages = (p for p, item in items.items() if not item.get("media-type", "").startswith("image/"))
    paths = {items[path].get("id"): path for path in pages}
    for entry in package.iter("itemref"):
        path = paths.get(entry.get("idref"))
        if path and not (entry.get("linear") == "no" and record.leaves_out("non-linear")):
            yield path


def _contents(archive: ZipFile, items: dict[str, Element], title: str) -> dict[Target, str]:
    """The table of contents, of EPUB 3 or else of EPUB 2. A single entry tells nothing."""
    for sign, entries, label, link in _CONTENTS:
        for path in (p for p in archive.namelist() if p in items and items[p].xpath(sign)):
            found = {}
            for entry in parse_html(decoded(member(archive, path), ReadLog())).xpath(entries):
                above = entry.xpath(f"ancestor-or-self::{entry.tag}")
                labels = [step.xpath(f"normalize-space({label})") for step in above]
                inner = [text for text in labels if _letters(text) != _letters(title)]
                found[_target(path, entry.xpath(f"string({link})"))] = ", ".join(inner)
            if len(found) > 1:
                return found
    return {}


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def _listed(contents: dict[Target, str], file: str, html: Dialect, element: Element) -> Treatment:
    """The divisions are those of the table of contents, and not the headings."""
    anchor = "" if element.getparent() is None else element.get("id") or element.get("name") or "#"
    return html(element)._replace(division=contents.get((file, anchor)), heading=None, level=1)


def _parts(
    archive: ZipFile, chapters: list[str], contents: dict[Target, str], record: ReadLog
) -> Iterator[Segment]:
    locked = set()
    if "META-INF/encryption.xml" in archive.namelist():
        locks = parse_xml(archive.read("META-INF/encryption.xml")).iter("CipherReference")
        locked = {unquote(lock.get("URI", "")) for lock in locks}
    if locked.intersection(chapters):
        raise UnreadableError("it is encrypted (DRM). Get a copy that is not.")
    line, outline = 1, Outline()
    sources = PARSED.checked(member(archive, chapter) for chapter in chapters)
    for chapter, source in zip(chapters, sources, strict=True):
        dialect = html_dialect(root := parse_html(decoded(source, ReadLog())))
        dialect = partial(_listed, contents, chapter, dialect) if contents else dialect
        for part in paragraphs(root, dialect, record, outline):
            yield part._replace(line=line)
            line += part.text.count("\n")


def _cells(package: Element, record: ReadLog) -> dict[str, str]:
    def entries(name: str) -> list[str]:
        """Not a translator or an illustrator, unless that person is the author too."""
        found = package.iter(name, name.title())
        own = (e for e in found if e.text and "aut" in (_roles(e, package) or ["aut"]))
        return list(dict.fromkeys(" ".join(entry.text.split()) for entry in own))

    transcribed = _TRANSCRIBERS.search(" ".join(entries("identifier") + entries("publisher")))
    cells = {
        "title": "".join(entries("title")[:1]),
        "author": "; ".join(entries("creator")),
        **_date(package, bool(transcribed), record),
        "language": "".join(entries("language")[:1]),
        "publisher": "; ".join(entries("publisher")),
        "keywords": "; ".join(entries("subject")),
    }
    return {name: cell for name, cell in cells.items() if cell}


def _roles(entry: Element, package: Element) -> list[str]:
    refining = "//*[@refines = concat('#', $id) and @property = 'role']/text()"
    roles = [entry.get(f"{_PACKAGE}role", ""), *package.xpath(refining, id=entry.get("id", ""))]
    return re.findall(r"\w+", " ".join(roles).lower())


def _date(package: Element, transcribed: bool, record: ReadLog) -> dict[str, str]:
    """The work's date. What the standard asks for is the e-book's, which may be far later."""
    dated = []
    for entry in package.xpath(_DATES):
        event = entry.get(f"{_PACKAGE}event") or entry.get("property", "")
        if event not in ("modification", "conversion") and (cells := date_cells(entry.text or "")):
            dated.append((cells, event))
    if not dated:
        return {}
    cells, event = min(dated, key=lambda pair: (int(pair[0]["year"]), pair[0]["date"]))
    if re.search("(?i)original|first", event) or int(cells["year"]) < FIRST_DIGITAL_YEAR:
        return cells
    if transcribed or re.search("ops|epub", event):
        record.warnings.append(DIGITAL_ONLY.format(cells["date"]))
        return {}
    record.warnings.append(
        f"its date, {cells['date']}, is that of this digital edition. If the work is older, "
        "give its year in a --metadata table."
    )
    return cells
