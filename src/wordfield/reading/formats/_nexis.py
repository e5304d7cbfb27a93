"""Downloads from Nexis: a document for each article, with its fields as metadata.

Nexis Uni has the headline, source, date, fields, "Body", more fields and "End of Document". The
older layout has "1 of 9 DOCUMENTS", the source, date, headline, fields, the text and more fields.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from .._dates import date_cells
from .._documents import Document, Segment, cleaned
from .._settings import ReadLog

_COLUMNS = {
    **dict.fromkeys(["byline", "autor", "auteur"], "byline"),
    **dict.fromkeys(["section", "rubrik", "rubrique"], "section"),
    **dict.fromkeys(["language", "sprache", "langue"], "language"),
    **dict.fromkeys(["headline", "überschrift", "titre"], "title"),
}
_LAST_FIELDS = "load-date|date-chargement|update|publication-type|graphic|grafik|graphique"
_FIELD = re.compile(
    rf"(?i)({'|'.join(_COLUMNS)}|{_LAST_FIELDS}|length|länge|longueur|dateline|highlight|encart"
    r"|source|series|anchors|guests|show|correction(?:-date)?|distribution|notes|url|subject|sujet"
    r"|industry|geographic|person|company|organization|ticker|(?:document-)?type|type-publication"
    r"|journal-code|code-revue|zeitungs-code)\s?:\s*(.*)"
)
_OTHER_FIELD = re.compile(r"[A-ZÄÖÜÉ-]{3,30}: ")
_SIGN = re.compile(r"\n(?i:length|länge|longueur|byline|load-date)\s?:")
_START = re.compile(
    r"(?i)(?:focus - )?\d+ (?:of|van) \d+ documents?(?:en)?|do[ck]ument \d+ (?:von|de|of) \d+"
)
_END = re.compile(
    r"(?i)end of document|fin du document|ende des dokuments|einde van (?:het )?document"
)
_BODY = re.compile(r"Body|Corps|BODY:")
_FOOT = re.compile(
    r"Classification|Graphic|Notes|(?i:load-date:.*)"
    rf"|(?:{_LAST_FIELDS.upper()}|LANGUAGE|SPRACHE|LANGUE): .*"
)
_RIGHTS = re.compile(
    r"(?i)(?:copyright\W+|©\s*)\d{4}.{0,200}|all rights reserved\.?|.{0,9} pdf.{0,30}"
)
_EDITION = re.compile(r"(?i).{0,30}\b(?:[eé]dition|ausgabe)\b.{0,12}")
_BY = re.compile(r"(?i)^(?:by|von|par|door) ")
_LONGEST_HEAD = 40  # Lines.
_WRAPPED = range(60, 82)  # The length of a line that may go on in the next.


class _FieldLine(NamedTuple):
    text: str
    number: int
    centred: bool
    field: str  # The name of the one that it begins or continues, in lower case.


def is_nexis(head: str) -> bool:
    lines = map(str.strip, head.split("\n")) if _SIGN.search(head) else ()
    return any(_START.fullmatch(x) or _END.fullmatch(x) or _BODY.fullmatch(x) for x in lines)


def nexis_documents(text: str, record: ReadLog) -> Iterator[Document]:
    """Whatever is not a headline or a body is counted as a notice."""
    record.format = f"Nexis ({record.format})"
    lines = list(_lines(text))
    starts = [k for k, line in enumerate(lines) if _START.fullmatch(line.text)]
    ends = [k for k, line in enumerate(lines) if _END.fullmatch(line.text)]
    for number, (start, stop) in enumerate(pairwise([*(starts or [-1, *ends]), len(lines)]), 1):
        article = [line for line in lines[start + 1 : stop] if not _END.fullmatch(line.text)]
        head, body, foot = _divided(article)
        cells, headline = _described(head, foot, headline_first=not starts)
        unread = len(head) - len(headline) + len(foot)
        pieces = [headline, body] if record.leaves_out("notices", unread) else [article]
        paper = ", ".join(filter(None, map(cells.get, ("source", "section"))))
        place = paper or f"article {number}"
        parts = [Segment(_joined(piece), piece[0].number, place=place) for piece in pieces if piece]
        if body and "date" not in cells:
            record.warnings.append(f"its article {number:,} has no date that could be read.")
        yield Document(cleaned(parts, record), cells.items())


def _lines(text: str) -> Iterator[_FieldLine]:
    """Those that are not blank. Where fields are named in capitals, no other line is one."""
    capitals, last = "\nLENGTH:" in text or "\nLOAD-DATE:" in text, _FieldLine("", 0, False, "")
    for number, line in enumerate(text.split("\n"), 1):
        if bare := line.strip():
            named = _FIELD.fullmatch(bare)
            field = named[1].lower() if named and (named[1].isupper() or not capitals) else ""
            wrapped = len(last.text) in _WRAPPED and len(bare) < _WRAPPED.stop
            if not field and wrapped and number == last.number + 1 and not _BODY.fullmatch(bare):
                field = last.field
            yield (last := _FieldLine(bare, number, line.startswith("    "), field))


def _joined(lines: list[_FieldLine]) -> str:
    breaks = [" " + "\n" * (b.number - a.number) for a, b in pairwise(lines)]
    return "".join(line.text + end for line, end in zip(lines, [*breaks, "\n\n"], strict=True))


def _divided(
    lines: list[_FieldLine],
) -> tuple[list[_FieldLine], list[_FieldLine], list[_FieldLine]]:
    """The lines above the article's own text, that text, and the lines below it."""
    start = next((k + 1 for k, x in enumerate(lines) if _BODY.fullmatch(x.text)), 0)
    stop = next((k for k, x in enumerate(lines) if k >= start and _FOOT.fullmatch(x.text)), None)
    above, stop = lines[:stop][:_LONGEST_HEAD], len(lines) if stop is None else stop
    if not start:  # Then the text follows the first run of fields, or else the centred lines.
        first = next((k for k, x in enumerate(above) if x.field), None)
        run = takewhile(lambda x: x.field or _OTHER_FIELD.match(x.text), above[first:])
        ends = [k + 1 for k, x in enumerate(run, first or 0) if x.field]
        start = max(ends, default=len(list(takewhile(lambda x: x.centred, above))))
    while stop > start and (lines[stop - 1].field or _RIGHTS.fullmatch(lines[stop - 1].text)):
        stop -= 1
    return lines[:start], lines[start:stop], lines[stop:]


def _described(
    head: list[_FieldLine], foot: list[_FieldLine], *, headline_first: bool
) -> tuple[dict[str, str], list[_FieldLine]]:
    """The article's metadata, and its headline. The source stands just above the date."""
    rights = [k for k, line in enumerate(head) if _RIGHTS.fullmatch(line.text)]
    if headline_first and rights:
        heading = head[: rights[0]]
    else:
        upper = takewhile(lambda line: not line.field and not _BODY.fullmatch(line.text), head)
        heading = [line for k, line in enumerate(upper) if k not in rights]
    # The fullest date, and the nearest to where it belongs: a headline or a cover may have others.
    near = range(len(heading))[:: -1 if headline_first else 1][:4]
    dates = {k: cells for k in near if (cells := date_cells(heading[k].text))}
    usual = min(1 + headline_first, len(heading))
    at = max(dates, key=lambda k: len(dates[k]["date"]), default=usual)
    headline = [x for x in heading[at + 1 :] if not x.centred and not _EDITION.fullmatch(x.text)]
    if headline_first:  # Any more lines than a headline has are those of the cover.
        headline = heading[at - 2 if at > 4 else 0 : max(at - 1, 0)]
    cells = {"source": heading[at - 1].text if at else "", **dates.get(at, {})}
    for field, run in groupby([*head[len(heading) :], *foot], lambda line: line.field):
        first, *more = run
        lines = [first._replace(text=first.text.partition(":")[2].strip()), *more]
        if (name := _COLUMNS.get(field)) == "title":
            headline = lines
        elif name:
            cells.setdefault(name, _BY.sub("", " ".join(line.text for line in lines)))
    return {"title": " ".join(line.text for line in headline), **cells}, headline
