"""The text layer of a PDF, by PDFium. Its "lines" are its pages."""

import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..._errors import WordfieldError, some
from ..._files import FIGURE_CREATOR
from .._documents import ReadLog
from .._limits import MOST_ON_A_PAGE, UnreadableError, check_pages, check_parsed
from ._layout import Piece, page_text

_ONE_THREAD = threading.RLock()  # PDFium may not be called from two at once, even for two files.
_HYPHEN = "\x02"  # As PDFium gives one at the end of a line.
# Numbers and the signs for notes are pieces by themselves, since they may be raised.
_PIECE = re.compile(rf"\d+(?:,\d+)*|[*†‡]+|[^\s\d*†‡{_HYPHEN}]+{_HYPHEN}?|{_HYPHEN}")
_OCR = "Run OCR on it, for example with OCRmyPDF."


def pdf_pages(data: bytes, record: ReadLog) -> Iterator[str]:
    record.format = "PDF"
    with _ONE_THREAD:
        document = _opened(data)
        size = len(document)
    try:
        if FIGURE_CREATOR.encode() in data and _creator(document) == FIGURE_CREATOR:
            raise UnreadableError("it is a figure that wordfield drew, not a text.")
        check_pages(size)
        total, pictures = 0, []
        for number in range(1, size + 1):
            text = _text(document, number, record)
            pictures += [f"{number:,}"] * (text is None)
            check_parsed(total := total + len((text or "").strip()))
            yield text or ""
    finally:
        with _ONE_THREAD:
            document.close()
    if not total:
        raise UnreadableError(f"it has no text layer: a scan needs OCR first. {_OCR}")
    if pictures:
        record.warnings.append(f"these pages are pictures with no text: {some(pictures)}. {_OCR}")


def _opened(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError:
        if raw.FPDF_GetLastError() in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("it has a password. Save a copy without one.") from None
        raise _damaged("it") from None


def _creator(document: Any) -> str:
    """Asked only of a likely file, since others' metadata may not decode."""
    with _ONE_THREAD:
        return str(document.get_metadata_value("Creator"))


def _damaged(what: str) -> UnreadableError:
    return UnreadableError(f"{what} is damaged, or not what its name says. Fetch or save it again.")


def _text(document: Any, number: int, record: ReadLog) -> str | None:
    """None for a page that has a picture and no text."""
    try:
        with (
            _ONE_THREAD,
            closing(document[number - 1]) as page,
            closing(page.get_textpage()) as layer,
        ):
            characters = _characters(layer, number)
            if not characters.strip():
                pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
                return "" if next(pictures, None) is None else None
            turned = _pieces(layer, characters, page.get_bbox(), record)
    except pdfium.PdfiumError:
        raise _damaged(f"its page {number:,}") from None
    text = "\n\n".join(page_text(pieces, record) for pieces in turned)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _characters(layer: Any, number: int) -> str:
    """One for each of PDFium's indices, which its own way to a page's text does not promise."""
    size = layer.count_chars()
    if size > MOST_ON_A_PAGE:
        raise WordfieldError(
            f"its page {number:,} has over {MOST_ON_A_PAGE:,} characters, which is the limit. "
            "Save it as plain text."
        )
    codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(size))
    return "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)


def _pieces(layer: Any, characters: str, shown: Any, record: ReadLog) -> list[list[Piece]]:
    """Those of each direction of writing, turned upright. The commonest direction is first."""
    turned: dict[int, list[Piece]] = {}
    sizes: Counter[int] = Counter()
    for found in _PIECE.finditer(characters):
        first, last = (_box(layer, index) for index in (found.start(), found.end() - 1))
        left, bottom = min(first[0], last[0]), min(first[1], last[1])
        right, top = max(first[2], last[2]), max(first[3], last[3])
        off_the_page = right < shown[0] or top < shown[1] or left > shown[2] or bottom > shown[3]
        # A line that runs over the edge is still the author's.
        beside = bottom <= shown[3] and top >= shown[1] and right >= shown[0]
        if not math.isfinite(left + bottom + right + top) or (
            off_the_page and not beside and record.leaves_out("hidden")
        ):
            continue
        turns = round(raw.FPDFText_GetCharAngle(layer.raw, found.start()) / (math.pi / 2)) % 4
        if not turns and first[1] - last[1] > 0.8 * (first[3] - first[1]) > abs(first[0] - last[0]):
            turns = 1  # Upright characters that run down the page.
        for _ in range(turns):
            left, bottom, right, top = -top, left, -bottom, right
        spaced = characters[found.start() - 1 : found.start()] in ("", _HYPHEN) or (
            characters[found.start() - 1].isspace()
        )
        text = found[0].replace(_HYPHEN, "-")
        turned.setdefault(turns, []).append(Piece(text, left, bottom, right, top, spaced))
        sizes[turns] += len(text)
    return [turned[turns] for turns, _ in sizes.most_common()]


def _box(layer: Any, index: int) -> tuple[float, float, float, float]:
    """As high as the font, whatever the letter."""
    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(layer.raw, index, box)
    return box.left, box.bottom, box.right, box.top
