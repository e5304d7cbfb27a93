"""ALTO: the pages of a scan, with each word in an attribute."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .._apparatus import is_note_mark
from .._cleaning import paged
from .._documents import Document, ReadLog
from .._limits import check_pages
from ._markup import Element, name_of

_MARGINS = {"TopMargin": "heads", "BottomMargin": "heads"}
_MARGINS |= dict.fromkeys(["LeftMargin", "RightMargin", "InnerMargin", "OuterMargin"], "notes")
# The labels that transcribers give to regions. Each group is named for its kind.
_LABEL = re.compile(
    r"(?P<notes>footnote|margin)|(?P<numbers>page.?num|numbering)"
    r"|(?P<heads>running|^header|^footer|catch.?word|quire|signature.?mark)",
    re.IGNORECASE,
)
_COMPOUND = re.compile(r"(?<!\w)(?=(\w+-\w+))")


def alto_document(root: Element, record: ReadLog, *, exact: bool) -> Document:
    record.format = "ALTO"
    pages = root.findall("{*}Layout/{*}Page")
    check_pages(len(pages))
    reader = _AltoReader(root, record)
    texts = ("".join(reader.lines(page)) for page in pages)
    return Document(paged(texts, record, exact=exact, first=_number(pages[0]) if pages else 1))


def _number(page: Element) -> int:
    """Tesseract counts from 0, and repeats that number in the page's id."""
    if not re.fullmatch(r"[0-9]{1,6}", number := page.get("PHYSICAL_IMG_NR", "")):
        return 1
    software = page.xpath("string(//*[local-name() = 'softwareName'])").lower()
    own = "tesseract" in software and page.get("ID") in (None, f"page_{number}")
    return max(int(number) + own, 1)


class _AltoReader:
    def __init__(self, root: Element, record: ReadLog) -> None:
        self._record = record
        tags = {t.get("ID"): _LABEL.search(t.get("LABEL", "")) for t in root.findall("{*}Tags/*")}
        self._kinds = {tag: found.lastgroup for tag, found in tags.items() if found}
        strings = list(root.iter("{*}String"))
        self._next = dict(pairwise(strings))
        words = " ".join(string.get("CONTENT", "") for string in strings)
        self._compounds = set(_COMPOUND.findall(words.lower()))

    def lines(self, region: Element) -> Iterator[str]:
        for child in region:
            if next(child.iter("{*}String"), None) is None or self._is_unread(child):
                continue
            if name_of(child) == "TextLine":
                yield "".join(map(self._text, child)).strip() + "\n"
            else:
                yield from self.lines(child)

    def _is_unread(self, region: Element) -> bool:
        kinds = [_MARGINS.get(name_of(region))]
        kinds += map(self._kinds.get, region.get("TAGREFS", "").split())
        return any(self._record.leaves_out(kind) for kind in [*filter(None, kinds)][:1])

    def _text(self, element: Element) -> str:
        name, text = name_of(element), " ".join(element.get("CONTENT", "").split())
        if name == "HYP":
            return self._hyphen(next(element.itersiblings("{*}String", preceding=True), None))
        if name != "String":
            return ""
        whole, part = element.get("SUBS_CONTENT"), element.get("SUBS_TYPE")
        if whole and part == "HypPart2":
            return "" if re.search(r"\W$", whole) else text[len(text.rstrip(".,;:!?")) :]
        raised = "superscript" in element.get("STYLE", "") and is_note_mark(text)
        if raised and self._record.leaves_out("numbers"):
            return ""
        return f" {whole if whole and part == 'HypPart1' else text}"

    def _hyphen(self, string: Element) -> str:
        """The printer's own, unless the two halves have a hyphen within a line too."""
        if string not in self._next or string.get("SUBS_CONTENT"):
            return ""
        first, second = (s.get("CONTENT", "") for s in (string, self._next[string]))
        pair = _COMPOUND.findall(f"{first}-{second}".lower())
        return "-" if self._compounds.intersection(pair) or second.istitle() else "\xad"
