"""hOCR: the pages of a scan, as HTML."""

import re
from functools import partial

from .._apparatus import is_note_mark
from .._cleaning import paged
from .._documents import Document, ReadLog
from .._limits import check_pages
from ._html import BLOCKS, NOT_TEXT
from ._markup import Element, name_of, names, short_text
from ._running_text import Treatment, paragraphs

_LINES = names("ocr_line ocrx_line ocr_header ocr_footer ocr_caption ocr_textfloat ocr_pageno")
_UNREAD = {"ocr_pageno": "numbers", "ocr_header": "heads", "ocr_footer": "heads"}


def hocr_pages(root: Element) -> list[Element]:
    page = "*[contains(concat(' ', @class, ' '), ' ocr_page ')]"
    return root.xpath(f"//{page}[not(ancestor::{page})]")


def hocr_document(pages: list[Element], record: ReadLog, *, exact: bool) -> Document:
    record.format = "hOCR"
    check_pages(len(pages))
    # Tesseract gives the class of a running head to every heading.
    system = " ".join(pages[0].xpath("//meta[@name='ocr-system']/@content")).lower()
    dialect = partial(_treatment, {"ocr_header"} if "tesseract" in system else set())
    number = re.search(r"\bppageno (\d{1,6})\b", pages[0].get("title", ""))
    texts = ("".join(p.text for p in paragraphs(page, dialect, record)) for page in pages)
    return Document(paged(texts, record, exact=exact, first=int(number[1]) + 1 if number else 1))


def _treatment(ignored: set[str], element: Element) -> Treatment:
    name, classes = name_of(element), set(element.get("class", "").split())
    if name == "del":
        return Treatment(unread="variants")
    if name in NOT_TEXT:
        return Treatment(text="")
    if name == "sup" and is_note_mark(short_text(element)):
        return Treatment("word", "numbers")
    if classes & {"ocrx_word", "ocr_word", "alternatives"}:
        return Treatment("inline" if "alternatives" in classes else "word", spaceless=True)
    unread = next((_UNREAD[c] for c in sorted(classes - ignored) if c in _UNREAD), None)
    return Treatment("block" if classes & _LINES or name in BLOCKS else "inline", unread)
