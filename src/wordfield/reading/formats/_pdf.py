"""The text layer of a PDF, by PDFium. Its "lines" are its pages."""

import math
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..._errors import WordfieldError, some
from ..._files import FIGURE_CREATOR
from .._documents import ReadLog
from .._limits import PAGES, PARSED, UnreadableError, damaged
from ._layout import Piece, page_text

_ONE_THREAD = threading.RLock()  # PDFium may not be called from two at once, even for two files.
_HYPHEN = "\x02"  # As PDFium gives one at the end of a line.
# Numbers and the signs for notes are pieces by themselves, since they may be raised.
_PIECE = re.compile(rf"\d+(?:,\d+)*|[*†‡]+|[^\s\d*†‡{_HYPHEN}]+{_HYPHEN}?|{_HYPHEN}")
_OCR = "Run OCR on it, for example with OCRmyPDF."
_MOST_ON_A_PAGE = 200_000  # Characters.


def pdf_pages(data: bytes, record: ReadLog) -> Iterator[str]:
    record.format = "PDF"
    with _ONE_THREAD:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError:
            if raw.FPDF_GetLastError() in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("it has a password. Save a copy without one.") from None
            raise damaged("it does not open as a PDF") from None
        size = len(document)
        # Asked only of a likely file, since others' metadata may not decode.
        creator = FIGURE_CREATOR.encode() in data and document.get_metadata_value("Creator")
    try:
        if creator == FIGURE_CREATOR:
            raise UnreadableError("it is a figure that wordfield drew, not a text.")
        PAGES.check(size)
        total, pictures = 0, []
        for number in range(1, size + 1):
            text = _text(document, number, record)
            pictures += [f"{number:,}"] * (text is None)
            PARSED.check(total := total + len((text or "").strip()))
            yield text or ""
    finally:
        with _ONE_THREAD:
            document.close()
    if not total:
        raise UnreadableError(f"it has no text layer: a scan needs OCR first. {_OCR}")
    if pictures:
        record.warnings.append(f"these pages are pictures with no text: {some(pictures)}. {_OCR}")


def _text(document: Any, number: int, record: ReadLog) -> str | None:
    """None for a page that has a picture and no text."""
    try:
        with _ONE_THREAD, closing(document[number - 1]) as page:  # Which closes its layer too.
            layer = page.get_textpage()
            if layer.count_chars() > _MOST_ON_A_PAGE:
                raise WordfieldError(
                    f"its page {number:,} has over {_MOST_ON_A_PAGE:,} characters, which is the "
                    "limit. Save it as plain text."
                )
            # One for each of PDFium's indices, which its own way to a page's text does not promise.
            codes = (raw.FPDFText_GetUnicode(layer.raw, k) for k in range(layer.count_chars()))
            characters = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
            if not characters.strip():
                return None if any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])) else ""
            turned = _pieces(layer, characters, page.get_bbox(), record)
    except pdfium.PdfiumError:
        raise damaged(f"its page {number:,} does not open") from None
    text = "\n\n".join(page_text(pieces, record) for pieces in turned)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _pieces(layer: Any, characters: str, shown: Any, record: ReadLog) -> list[list[Piece]]:
    """Those of each direction of writing, turned upright. The commonest direction is first."""
    turned = defaultdict(list)
    for found in _PIECE.finditer(characters):
        first, last = raw.FS_RECTF(), raw.FS_RECTF()  # As high as the font, whatever the letter.
        raw.FPDFText_GetLooseCharBox(layer.raw, found.start(), first)
        raw.FPDFText_GetLooseCharBox(layer.raw, found.end() - 1, last)
        left, bottom = min(first.left, last.left), min(first.bottom, last.bottom)
        right, top = max(first.right, last.right), max(first.top, last.top)
        # A line that runs over the right edge is still the author's.
        unseen = right < shown[0] or top < shown[1] or bottom > shown[3]
        if not math.isfinite(left + bottom + right + top) or (
            unseen and record.leaves_out("hidden")
        ):
            continue
        turns = round(raw.FPDFText_GetCharAngle(layer.raw, found.start()) / (math.pi / 2)) % 4
        fall, shift = first.bottom - last.bottom, abs(first.left - last.left)
        if not turns and fall > 0.8 * (first.top - first.bottom) > shift:
            turns = 1  # Upright characters that run down the page.
        for _ in range(turns):
            left, bottom, right, top = -top, left, -bottom, right
        spaced = characters[found.start() - 1 : found.start()].strip() in ("", _HYPHEN)
        turned[turns].append(
            Piece(found[0].replace(_HYPHEN, "-"), left, bottom, right, top, spaced)
        )
    return sorted(turned.values(), key=lambda pieces: -sum(len(piece.text) for piece in pieces))
