"""EPUB books. Their "lines" are their paragraphs."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from .._cleaning import prose
from .._dates import date_cells
from .._decoding import ANY_ENCODING, decode
from .._documents import Document, Record
from .._limits import UnreadableError, check_parsed
from .._unpacking import member, open_container
from ._html import html_dialect, parse_html
from ._markup import Element, parse_xml
from ._running_text import paragraphs

_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_PACKAGE = "{http://www.idpf.org/2007/opf}"
_NO_DATE = "0101-01-01"  # As Calibre writes it.


def epub_documents(data: bytes, record: Record, *, exact: bool) -> Iterator[Document]:
    record.format = "EPUB"
    with open_container(data) as archive:
        container = parse_xml(member(archive, "META-INF/container.xml"))
        home = next((file.get("full-path", "") for file in container.iter("{*}rootfile")), "")
        package = parse_xml(member(archive, home))
        texts = _texts(archive, _chapters(package, posixpath.dirname(home), record), record)
        yield Document(prose(texts, record, exact=exact), _cells(package))


def _chapters(package: Element, folder: str, record: Record) -> list[str]:
    """In reading order."""
    pages = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in package.iter("{*}item")
        if not item.get("media-type", "").startswith("image/")
    }
    return [
        pages[entry.get("idref")]
        for entry in package.iter("{*}itemref")
        if entry.get("idref") in pages
        and not (entry.get("linear") == "no" and record.leaves_out("non-linear"))
    ]


def _texts(archive: ZipFile, chapters: list[str], record: Record) -> Iterator[str]:
    if "META-INF/encryption.xml" in archive.namelist():
        locks = parse_xml(archive.read("META-INF/encryption.xml")).iter("{*}CipherReference")
        if {unquote(lock.get("URI", "")) for lock in locks} & set(chapters):
            raise UnreadableError("it is encrypted (DRM). Get a copy that is not.")
    total = 0
    for chapter in chapters:
        source = member(archive, chapter)
        check_parsed(total := total + len(source))
        root = parse_html("".join(decode([source], None, Record(), ANY_ENCODING)))
        yield paragraphs(root, html_dialect(root), record)


def _cells(package: Element) -> list[tuple[str, str]]:
    roles = {
        m.get("refines"): m.text for m in package.iter("{*}meta") if m.get("property") == "role"
    }

    def entries(name: str) -> list[str]:
        """Not a translator or an illustrator, nor the day on which the file was made."""
        return [
            " ".join(entry.text.split())
            for entry in package.iter(_DUBLIN_CORE + name, _DUBLIN_CORE + name.title())
            if entry.text
            and (entry.get(f"{_PACKAGE}role") or roles.get(f"#{entry.get('id')}")) in (None, "aut")
            and entry.get(f"{_PACKAGE}event") not in ("modification", "conversion")
        ]

    dates = [date_cells(text) for text in entries("date") if not text.startswith(_NO_DATE)]
    cells = {
        "title": "".join(entries("title")[:1]),
        "author": "; ".join(entries("creator")),
        **min(filter(None, dates), key=lambda cells: cells["date"], default={}),
        "language": "".join(entries("language")[:1]),
        "publisher": "; ".join(entries("publisher")),
        "keywords": "; ".join(entries("subject")),
    }
    return [(name, cell) for name, cell in cells.items() if cell]
