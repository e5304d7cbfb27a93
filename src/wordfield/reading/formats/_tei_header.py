"""What a TEI file says of its text, and of who speaks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from .._dates import date_cells
from .._documents import ReadLog
from ._markup import FIRST_DIGITAL_YEAR, Element, leave_undated, name_of, names

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# Where the date of the work may stand, the best place first. A source is the edition transcribed.
_DATES = (
    "creation//date",
    "origDate",
    "origin//date",
    "creation",
    "correspAction[@type='sent']//date",
    "bibl[@type='firstEdition']//date",
    "settingDesc//date",
    "listEvent/event",
    "sourceDesc//date",
    "docDate",
)
_DATE_ATTRIBUTES = ("when", "when-iso", "value", "from", "from-iso", "notBefore", "notBefore-iso")
# A date within these is that of a person, of a later owner or of a remark.
_NOT_OF_A_WORK = names(
    "author editor respStmt person persName name birth death note availability acquisition "
    "provenance binding additional seriesStmt"
)
_NOT_PRINTED = re.compile(r"(?i)digit|electronic|online|access")
_WIDEST_SPAN = 20  # Years.
_NOT_OF_A_NAME = ("idno", "note", "affiliation", "email", "birth", "death", "date")


def header_cells(member: Element, record: ReadLog) -> list[tuple[str, str]]:
    own = _headers(member)
    authors = _all(own, "titleStmt/author") or _all(own, "sourceDesc//author")[:1]
    titles = sorted(_all(own, "titleStmt/title"), key=lambda t: t.get("type", "main") != "main")
    cells = {
        "title": _plain(titles[0]) if titles else "",
        "author": "; ".join(dict.fromkeys(map(_name, authors))),
        **_date([*own, *member.findall("{*}text/{*}front/{*}titlePage")], record),
        "language": _language(member, _all(own, "language")),
        "keywords": "; ".join(map(_plain, _all(own, "keywords/term"))),
        # Such as ELTeC's <authorGender key="F"/>.
        **{name_of(e): e.get("key") for about in _all(own, "textDesc") for e in about},
    }
    return [(name, cell) for name, cell in cells.items() if cell]


def _language(member: Element, listed: list[Element]) -> str:
    """The one that is used most; else that of the text, the first listed, or that of the file."""
    usages = {e: float(u[0]) for e in listed if (u := re.match(r"[0-9]+", e.get("usage", "")))}
    most = sorted(usages, key=usages.__getitem__, reverse=True)
    codes = [e.get("ident") or e.get("id") for e in (*most, *listed)]
    codes[len(most) : len(most)] = [text.get(_LANGUAGE) for text in member.findall("{*}text")]
    return next(filter(None, [*codes, member.get(_LANGUAGE)]), "")


def _headers(member: Element) -> list[Element]:
    tags = ("{*}teiHeader", "{*}standOff", "included/{*}teiHeader")
    return [header for tag in tags for header in member.findall(tag)]


def _all(headers: list[Element], path: str) -> list[Element]:
    steps = "/".join(step and f"{{*}}{step}" for step in path.split("/"))
    found = [element for header in headers for element in header.findall(f".//{steps}")]
    if path.startswith("titleStmt"):  # A source's description may hold another.
        return [element for element in found if element.getparent() is found[0].getparent()]
    return found


def _date(headers: list[Element], record: ReadLog) -> dict[str, str]:
    """The earliest in the best place that has any. That of a digital edition is never taken."""
    others = []
    for path in (*_DATES, "publicationStmt//date"):
        own = []
        for element in _all(headers, path):
            written = (
                *map(element.get, _DATE_ATTRIBUTES),
                _plain(element),
                element.get("notAfter"),
            )
            cells = next(filter(None, map(date_cells, filter(None, written))), None)
            around = [element, *element.iterancestors()]
            if not cells or _NOT_OF_A_WORK.intersection(map(name_of, around)):
                continue
            sources = (e.get("type") for e in around if name_of(e).startswith("bibl"))
            kind = element.get("type", "") + next(filter(None, sources), "")
            digital = path not in _DATES or _NOT_PRINTED.search(kind)
            if digital and int(cells["year"]) >= FIRST_DIGITAL_YEAR:
                others.append(cells)
            elif not re.search("birth|death", kind):
                own.append((int(cells["year"]), cells, element))
        if own:
            year, cells, element = min(own, key=lambda entry: (entry[0], entry[1]["date"]))
            last = date_cells(element.get("notAfter") or element.get("to") or "").get("year", year)
            if int(last) - year > _WIDEST_SPAN:
                record.warnings.append(f"it is dated {year} to {last}, so {year} is its year.")
            return cells
    if others:
        leave_undated(others[0], record)
    return {}


def _plain(element: Element) -> str:
    return " ".join("".join(_pieces(element)).split())


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if name_of(child) not in _NOT_OF_A_NAME:
            yield " " * (name_of(child) in ("forename", "surname", "nameLink", "lb"))
            yield from _pieces(child)
        yield child.tail or ""


def _name(person: Element) -> str:
    named = (child for child in person if name_of(child) in ("persName", "name"))
    return re.sub(r" ?\([ –-]*\)|[ ,–-]+$", "", _plain(next(named, person)))  # Left by dates.


def speakers(root: Element) -> dict[Element, str]:
    """Who gives each speech: the name in the cast list, or else the commonest heading."""
    speeches = list(root.iter("{*}sp", "{*}u"))
    cast = {
        person.get("xml-id") or person.get("id"): _name(person)
        for person in root.iter("{*}person", "{*}personGrp", "{*}role", "{*}castItem")
        if name_of(person) == "role" or any(name_of(c) in ("persName", "name") for c in person)
    }
    headings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    who = {}
    for speech in speeches:
        heading = "".join(map(_plain, speech.findall("{*}speaker")[:1])).strip(" .:,;—")
        ids = tuple(pointer.rpartition("#")[2] for pointer in speech.get("who", "").split())
        who[speech] = ids or ("", heading.casefold())
        headings[who[speech]].update([heading] if heading else [])

    def name(ids: tuple[str, ...]) -> str:
        if all(cast.get(one) for one in ids):
            return "; ".join(cast[one] for one in ids)
        return max(
            headings[ids], key=headings[ids].__getitem__, default="; ".join(filter(None, ids))
        )

    known = {ids: name(ids) for ids in headings}
    return {speech: known[ids] for speech, ids in who.items()}
