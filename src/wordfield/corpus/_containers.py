"""EPUB and Word files: zip archives of markup. Their "lines" are their paragraphs."""

import fnmatch
import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from ._decoding import ANY_ENCODING, decode
from ._documents import Record
from ._limits import UnreadableError, check_parsed
from ._markup import Element, html_text, name_of, parse_xml
from ._unpacking import open_container

# What stands for a character in a run of Word text.
_WORD_MARKS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_WORD_UNREAD = {
    "del": "tracked deletions",
    "moveFrom": "tracked deletions",
    "rt": "ruby annotations",
    "footnoteReference": "notes",
    "endnoteReference": "notes",
    "commentReference": "comments",
    "Fallback": None,  # A second copy of a text box, for old versions of Word.
}


def epub_text(data: bytes, record: Record) -> Iterator[str]:
    """The chapters, in reading order."""
    with open_container(data) as archive:
        total = 0
        for chapter in _chapters(archive):
            source = _member(archive, chapter)
            check_parsed(total := total + len(source))
            page = "".join(decode([source], None, Record(), ANY_ENCODING))
            yield html_text(page, record, by_paragraph=True)
    record.format = "EPUB"


def _chapters(archive: ZipFile) -> list[str]:
    container = parse_xml(_member(archive, "META-INF/container.xml"))
    home = next((file.get("full-path", "") for file in container.iter("{*}rootfile")), "")
    package = parse_xml(_member(archive, home))
    pages = {
        item.get("id"): posixpath.join(posixpath.dirname(home), unquote(item.get("href", "")))
        for item in package.iter("{*}item")
        if not item.get("media-type", "").startswith("image/")
    }
    spine = [entry.get("idref") for entry in package.iter("{*}itemref")]
    chapters = [posixpath.normpath(pages[name]) for name in spine if name in pages]
    if "META-INF/encryption.xml" in archive.namelist():
        locks = parse_xml(archive.read("META-INF/encryption.xml")).iter("{*}CipherReference")
        if {unquote(lock.get("URI", "")) for lock in locks} & set(chapters):
            raise UnreadableError("it is encrypted (DRM). Get a copy that is not.")
    return chapters


def _member(archive: ZipFile, name: str) -> bytes:
    try:
        return archive.read(name)
    except (KeyError, NotImplementedError):
        raise UnreadableError(
            f"it is damaged, or not what its name says: {name or 'a part'} is missing from it. "
            "Fetch or save it again."
        ) from None


def docx_text(data: bytes, record: Record) -> str:
    """The main text, tables included, as it reads with every tracked change accepted."""
    record.format = "Word"
    with open_container(data) as archive:
        # Word on the web calls the main part document2.xml.
        parts = sorted(fnmatch.filter(archive.namelist(), "word/document*.xml"))
        root = parse_xml(_member(archive, parts[0] if parts else "word/document.xml"))
    return "".join(_word_text(root, record))


def _word_text(element: Element, record: Record) -> Iterator[str]:
    name = name_of(element)
    if name in _WORD_UNREAD:
        if reason := _WORD_UNREAD[name]:
            record.removed[reason] += 1
    elif name == "t":
        yield (element.text or "").replace("\n", " ")
    else:
        yield " " if name == "txbxContent" else _WORD_MARKS.get(name, "")
        for child in element:
            yield from _word_text(child, record)
        if name == "p":
            yield " \n"
