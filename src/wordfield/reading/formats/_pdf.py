"""The text layer of a PDF, by PDFium, in reading order. Its "lines" are its pages.

Distances are in ems: the height of the page's usual type.
"""

import math
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby, pairwise, starmap
from statistics import median, median_low
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from ..._errors import WordfieldError, some
from ..._files import FIGURE_CREATOR
from .._apparatus import is_initial, is_note_mark, with_initial
from .._limits import PAGES, PARSED, UnreadableError, damaged
from .._settings import ReadLog

_ONE_THREAD = threading.RLock()  # PDFium may not be called from two at once, even for two files.
_HYPHEN = "\x02"  # As PDFium gives one at the end of a line.
# Numbers and the signs for notes are pieces by themselves, since they may be raised.
_PIECE = re.compile(rf"\d+(?:,\d+)*|[*†‡]+|[^\s\d*†‡{_HYPHEN}]+{_HYPHEN}?|{_HYPHEN}")
_OCR = "Run OCR on it, for example with OCRmyPDF."
_MOST_ON_A_PAGE = 200_000  # Characters.

_GUTTER = 0.7  # The narrowest space between columns.
_COLUMN = 5  # The narrowest column of prose: anything less is a table's, or a margin.
_MOST_COLUMNS = 8
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufefc]")


class _Piece(NamedTuple):
    """A word or a part of one. `spaced` says whether a space stands before it."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    spaced: bool

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class _Run:
    """Words that follow closely on one line."""

    def __init__(self, pieces: list[_Piece]) -> None:
        self.pieces = pieces
        self.left = min(piece.left for piece in pieces)
        self.right = max(piece.right for piece in pieces)
        self.main = max(pieces, key=lambda piece: (len(piece.text), piece.height))


_Runs = list[_Run]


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
    text = "\n\n".join(_page_text(pieces, record) for pieces in turned)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _pieces(layer: Any, characters: str, shown: Any, record: ReadLog) -> list[list[_Piece]]:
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
        finite = math.isfinite(left + bottom + right + top)
        if not finite or (unseen and record.leaves_out("hidden")):
            continue
        turns = round(raw.FPDFText_GetCharAngle(layer.raw, found.start()) / (math.pi / 2)) % 4
        fall, shift = first.bottom - last.bottom, abs(first.left - last.left)
        if not turns and fall > 0.8 * (first.top - first.bottom) > shift:
            turns = 1  # Upright characters that run down the page.
        for _ in range(turns):
            left, bottom, right, top = -top, left, -bottom, right
        spaced = characters[found.start() - 1 : found.start()].strip() in ("", _HYPHEN)
        text = found[0].replace(_HYPHEN, "-")
        turned[turns].append(_Piece(text, left, bottom, right, top, spaced))
    return sorted(turned.values(), key=lambda pieces: -sum(len(piece.text) for piece in pieces))


def _page_text(pieces: list[_Piece], record: ReadLog) -> str:
    """A blank line sets off the top and the bottom line, where the page does."""
    em = median(piece.height for piece in pieces) or 1
    backward = 2 * sum(bool(_RIGHT_TO_LEFT.match(p.text)) for p in pieces) > len(pieces)
    rows = _rows(_with_initials(_runs(pieces), em), em)
    wide = 0.6 * em + median_low([0, *starmap(_gap, pairwise(rows))])
    head = [rows.pop(0), []] if len(rows) > 1 and _gap(*rows[:2]) > wide else []
    foot = [[], rows.pop()] if len(rows) > 1 and _gap(*rows[-2:]) > wide else []
    rows = [*head, *_in_order(rows, em, backward, _MOST_COLUMNS), *foot]
    lines = [row and _line(row, em, backward) for row in rows]
    return "\n".join(_without_notes(lines, record))


def _runs(pieces: list[_Piece]) -> _Runs:
    runs = [pieces[:1]]
    for last, piece in pairwise(pieces):
        low, high = sorted([last.height, piece.height])
        level = min(last.top, piece.top) - max(last.bottom, piece.bottom) > 0.3 * low
        gap = max(piece.left - last.right, last.left - piece.right)
        if not level or gap >= _GUTTER * high or (high > 1.8 * low and is_initial(last.text)):
            runs.append([])
        runs[-1].append(piece)
    return list(map(_Run, runs))


def _with_initials(runs: list[_Run], em: float) -> list[_Run]:
    """Give each drop capital to the top line beside it."""
    large = [r for r in runs if len(r.pieces) == 1 and r.main.height > 1.8 * em]
    for capital in [run for run in large if is_initial(run.main.text)][:20]:
        box = capital.main
        beside = [
            run
            for run in runs
            if -0.5 * em < run.left - box.right < 2 * em
            and box.bottom < run.main.bottom < box.top - 0.2 * box.height
            and run.main.height < box.height / 1.8
        ]
        if beside:
            pieces = max(beside, key=lambda run: run.main.top).pieces
            pieces[0] = pieces[0]._replace(text=with_initial(box.text, pieces[0].text))
            runs = [run for run in runs if run is not capital]
    return runs


def _rows(runs: list[_Run], em: float) -> list[_Runs]:
    rows: list[_Runs] = []
    for run in sorted(runs, key=lambda run: -run.main.middle):
        first = rows[-1][0].main if rows else run.main
        reach = 0.45 * min(em, max(first.height, run.main.height))
        if rows and first.middle - run.main.middle < reach:
            rows[-1].append(run)
        else:
            rows.append([run])
    return rows


def _line(row: _Runs, em: float, backward: bool) -> _Runs:
    """In the order of reading. Runs that were drawn apart but stand together become one."""
    first, *others = sorted(row, key=lambda run: run.left, reverse=backward)
    groups = [list(first.pieces)]
    for before, run in pairwise([first, *others]):
        gap = max(run.left - before.right, before.left - run.right)
        if gap > 1.5 * em:
            groups.append([])
        groups[-1] += [run.pieces[0]._replace(spaced=abs(gap) > 0.1 * em), *run.pieces[1:]]
    return list(map(_Run, groups))


def _gap(upper: _Runs, lower: _Runs) -> float:
    return min(run.main.bottom for run in upper) - max(run.main.top for run in lower)


def _in_order(rows: list[_Runs], em: float, backward: bool, most: int) -> list[_Runs]:
    """Cut at the gutter that has the most text beside it, then look for more in each part."""
    runs = [run for row in rows for run in row]
    edges = Counter(round(run.left - _GUTTER * em / 2) for run in runs).most_common(8)
    edges += Counter(round(run.right + _GUTTER * em / 2) for run in runs).most_common(8)
    cuts = {x: list(_stretches(rows, x, em)) for x, uses in edges if uses > 1 and most > 1}
    scores = {x: sum(len(part) for columns, part in cut if columns) for x, cut in cuts.items()}
    if not any(scores.values()):
        return rows
    x = max(scores, key=scores.__getitem__)
    ordered = []
    for columns, joined in groupby(cuts[x], lambda stretch: stretch[0]):
        parts = [[row for _, part in joined for row in part]]
        if columns:
            inside = [run for row in parts[0] for run in row]
            sides = [r for r in inside if r.left <= x], [r for r in inside if r.left > x]
            parts = [_rows(side, em) for side in sides]
        for part in parts[::-1] if backward else parts:
            ordered += _in_order(part, em, backward, most - 1)
    return ordered


def _stretches(rows: list[_Runs], x: float, em: float) -> Iterator[tuple[bool, list[_Runs]]]:
    """The rows, parted where they cross `x`, and whether each part is two columns."""
    for crossing, group in groupby(rows, lambda row: any(r.left <= x <= r.right for r in row)):
        part = list(group)
        runs = [run for row in part for run in row]
        sides = [r for r in runs if r.right < x], [r for r in runs if r.left > x]
        lines = min(sum(run.right - run.left > _COLUMN * em for run in side) for side in sides)
        if crossing or lines < 2:
            yield False, part
        else:
            # Wide spaces in two lines of justified text may meet by chance.
            gutter = min(r.left for r in sides[1]) - max(r.right for r in sides[0])
            yield gutter > (_GUTTER if lines > 2 else 2) * em, part


def _without_notes(lines: list[_Runs], record: ReadLog) -> Iterator[str]:
    """A footnote begins with a mark that stands above it, and small type then ends its column."""
    marks: set[str] = set()
    left_out = False
    for line, low in zip(lines, _small_to_the_foot(lines), strict=True):
        if low and (first := line[0].pieces[0].text) in marks:
            marks.remove(first)
            left_out = record.leaves_out("notes")
        left_out &= low
        if not left_out:
            yield "    ".join("".join(_words(run, marks, record)) for run in line)


def _small_to_the_foot(lines: list[_Runs]) -> list[bool]:
    """Whether each line, and all below it in its column, is in smaller type than the body."""
    heights = [max((run.main.height for run in line), default=0) for line in lines]
    # Notes may fill most of a page, and headings never do.
    sizes = sorted(p.height for line in lines for run in line for p in run.pieces for _ in p.text)
    body = sizes[int(0.8 * len(sizes))]
    flags, below = [False] * len(lines), True
    for k in reversed(range(len(lines))):
        after = lines[k + 1] if k + 1 < len(lines) else []
        lowest = not after or not lines[k] or after[0].main.middle > lines[k][0].main.middle
        flags[k] = below = 0 < heights[k] < 0.95 * body and (below or lowest)
    return flags


def _words(run: _Run, marks: set[str], record: ReadLog) -> Iterator[str]:
    """Adds the run's note marks to `marks`."""
    main = run.main
    for k, piece in enumerate(run.pieces):
        raised = piece.bottom > main.bottom + 0.2 * main.height and piece.height < 0.9 * main.height
        marked = (raised or piece.text[0] in "*†‡") and is_note_mark(piece.text)
        if marked and k:
            marks.update(piece.text.split(","))
        if not (marked and raised):
            yield " " * (piece.spaced and k > 0) + piece.text
        elif record.leaves_out("numbers"):
            yield " " * any(after.text[0].isalnum() for after in run.pieces[k + 1 : k + 2])
        else:
            yield f" {piece.text} "
