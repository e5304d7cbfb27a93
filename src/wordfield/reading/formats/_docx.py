"""Word files. Their "lines" are their paragraphs."""

import fnmatch
from collections.abc import Iterator

from .._documents import Record
from .._unpacking import member, open_container
from ._markup import Element, name_of, parse_xml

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


def docx_text(data: bytes, record: Record) -> str:
    """The main text, tables included, as it reads with every tracked change accepted."""
    record.format = "Word"
    with open_container(data) as archive:
        # Word on the web calls the main part document2.xml.
        parts = sorted(fnmatch.filter(archive.namelist(), "word/document*.xml"))
        root = parse_xml(member(archive, parts[0] if parts else "word/document.xml"))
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
