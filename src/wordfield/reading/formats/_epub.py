"""EPUB books. Their "lines" are their paragraphs."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from .._decoding import ANY_ENCODING, decode
from .._documents import Record
from .._limits import UnreadableError, check_parsed
from .._unpacking import member, open_container
from ._html import html_text
from ._markup import parse_xml


def epub_text(data: bytes, record: Record) -> Iterator[str]:
    """The chapters, in reading order."""
    with open_container(data) as archive:
        total = 0
        for chapter in _chapters(archive):
            source = member(archive, chapter)
            check_parsed(total := total + len(source))
            page = "".join(decode([source], None, Record(), ANY_ENCODING))
            yield html_text(page, record, by_paragraph=True)
    record.format = "EPUB"


def _chapters(archive: ZipFile) -> list[str]:
    container = parse_xml(member(archive, "META-INF/container.xml"))
    home = next((file.get("full-path", "") for file in container.iter("{*}rootfile")), "")
    package = parse_xml(member(archive, home))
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
