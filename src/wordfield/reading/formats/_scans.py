"""The pages of a scan: as ALTO, with each word in an attribute, or as hOCR, which is HTML."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from .._apparatus import is_note_mark
from .._documents import Document, paged
from .._limits import PAGES
from .._settings import ReadLog
from ._html import BLOCKS, NOT_TEXT
from ._markup import Element, Treatment, names, paragraphs_text, short_text

_MARGINS = {"TopMargin": "heads", "BottomMargin": "heads"}
_MARGINS |= dict.fromkeys(["LeftMargin", "RightMargin", "InnerMargin", "OuterMargin"], "notes")
# The labels that transcribers give to regions. Each group is named for its kind.
_LABEL = re.compile(
    r"(?P<notes>footnote|margin)|(?P<numbers>page.?num|numbering)"
    r"|(?P<heads>running|^header|^footer|catch.?word|quire|signature.?mark)",
    re.IGNORECASE,
)
_COMPOUND = re.compile(r"(?<!\w)(?=(\w+-\w+))")
_LINES = names("ocr_line ocrx_line ocr_header ocr_footer ocr_caption ocr_textfloat ocr_pageno")
_UNREAD = {"ocr_pageno": "numbers", "ocr_header": "heads", "ocr_footer": "heads"}
_HOCR_PAGE = "*[contains(concat(' ', @class, ' '), ' ocr_page ')]"
HOCR_PAGES = f"//{_HOCR_PAGE}[not(ancestor::{_HOCR_PAGE})]"


def alto_document(root: Element, record: ReadLog) -> Document:
    record.format = "ALTO"
    pages = root.findall("Layout/Page")
    PAGES.check(len(pages))
    labels = {tag.get("ID"): _LABEL.search(tag.get("LABEL", "")) for tag in root.findall("Tags/*")}
    kinds = {tag: found.lastgroup for tag, found in labels.items() if found}
    strings = list(root.iter("String"))
    following = dict(pairwise(strings))
    compounds = set(_COMPOUND.findall(" ".join(s.get("CONTENT", "") for s in strings).lower()))

    def hyphen(mark: Element) -> str:
        """The printer's own, unless the two halves have a hyphen within a line too."""
        string = next(mark.itersiblings("String", preceding=True), None)
        if string is None or string not in following or string.get("SUBS_CONTENT"):
            return ""
        first, second = string.get("CONTENT", ""), following[string].get("CONTENT", "")
        pair = _COMPOUND.findall(f"{first}-{second}".lower())
        return "-" if compounds.intersection(pair) or second.istitle() else "\xad"

    def lines(region: Element) -> Iterator[str]:
        for child in region:
            tagged = filter(None, map(kinds.get, child.get("TAGREFS", "").split()))
            kind = _MARGINS.get(child.tag) or next(tagged, None)
            if child.find(".//String") is None or (kind and record.leaves_out(kind)):
                continue
            if child.tag == "TextLine":
                parts = child.iterchildren("String", "HYP")
                line = "".join(hyphen(p) if p.tag == "HYP" else _word(p, record) for p in parts)
                yield line.strip() + "\n"
            else:
                yield from lines(child)

    first = _number(pages[0]) if pages else 1
    return Document(paged(("".join(lines(page)) for page in pages), record, first))


def _number(page: Element) -> int:
    """Tesseract counts from 0, and repeats that number in the page's id."""
    if not re.fullmatch(r"[0-9]{1,6}", number := page.get("PHYSICAL_IMG_NR", "")):
        return 1
    software = page.xpath("string(//softwareName)").lower()
    own = "tesseract" in software and page.get("ID") in (None, f"page_{number}")
    return max(int(number) + own, 1)


def _word(string: Element, record: ReadLog) -> str:
    """With a space before it. Of a broken word, the first half may give the whole."""
    text = " ".join(string.get("CONTENT", "").split())
    whole, part = string.get("SUBS_CONTENT"), string.get("SUBS_TYPE")
    if whole and part == "HypPart2":
        return "" if re.search(r"\W$", whole) else text[len(text.rstrip(".,;:!?")) :]
    raised = "superscript" in string.get("STYLE", "") and is_note_mark(text)
    if raised and record.leaves_out("numbers"):
        return ""
    return f" {whole if whole and part == 'HypPart1' else text}"


def hocr_document(pages: list[Element], record: ReadLog) -> Document:
    record.format = "hOCR"
    PAGES.check(len(pages))
    # Tesseract gives the class of a running head to every heading.
    system = " ".join(pages[0].xpath("//meta[@name='ocr-system']/@content")).lower()
    dialect = partial(_treatment, {"ocr_header"} if "tesseract" in system else set())
    number = re.search(r"\bppageno (\d{1,6})\b", pages[0].get("title", ""))
    texts = (paragraphs_text(page, dialect, record) for page in pages)
    return Document(paged(texts, record, int(number[1]) + 1 if number else 1))


def _treatment(ignored: set[str], element: Element) -> Treatment:
    name, classes = element.tag, set(element.get("class", "").split())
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
