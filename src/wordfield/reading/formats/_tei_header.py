"""What a TEI file says of its text, and of who speaks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from .._dates import DIGITAL_ONLY, FIRST_DIGITAL_YEAR, date_cells
from .._documents import ReadLog
from ._markup import Element, name_of, names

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
# A mere <date> within these belongs to their wording, as in a title "The Siege of 1453".
_WORDING = names(
    "title series quote q incipit explicit rubric summary publisher orgName placeName term"
)
_NOT_PRINTED = re.compile(r"(?i)digit|electronic|online|access")
_WIDEST_SPAN = 20  # Years.
_REMARKS = names("idno note")
_NOT_OF_A_NAME = _REMARKS | names("affiliation email birth death date")


def header_cells(member: Element, record: ReadLog) -> dict[str, str]:
    tags = ("{*}teiHeader", "{*}standOff", "included/{*}teiHeader")
    own = [header for tag in tags for header in member.findall(tag)]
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
    return {name: cell for name, cell in cells.items() if cell}


def _language(member: Element, listed: list[Element]) -> str:
    """The one that is used most; else that of the text, the first listed, or that of the file."""
    usages = {e: float(u[0]) for e in listed if (u := re.match(r"[0-9]+", e.get("usage", "")))}
    most = sorted(usages, key=usages.__getitem__, reverse=True)
    codes = [e.get("ident") or e.get("id") for e in (*most, *listed)]
    codes[len(most) : len(most)] = [text.get(_LANGUAGE) for text in member.findall("{*}text")]
    return next(filter(None, [*codes, member.get(_LANGUAGE)]), "")


def _all(headers: list[Element], path: str) -> list[Element]:
    steps = "/".join(step and f"{{*}}{step}" for step in path.split("/"))
    found = [element for header in headers for element in header.findall(f".//{steps}")]
    if path.startswith("titleStmt"):  # A source's description may hold another.
        return [element for element in found if element.getparent() is found[0].getparent()]
    return found


def _date(headers: list[Element], record: ReadLog) -> dict[str, str]:
    """The earliest in the best place that has any. That of a digital edition is never taken."""
    digital = []
    for path in (*_DATES, "publicationStmt//date"):
        own = {}
        for element in _all(headers, path):
            text = _plain(element, _NOT_OF_A_NAME | _NOT_OF_A_WORK | _WORDING)
            written = (*map(element.get, _DATE_ATTRIBUTES), text, element.get("notAfter"))
            cells = next(filter(None, map(date_cells, filter(None, written))), None)
            around = [element, *element.iterancestors()]
            foreign = _NOT_OF_A_WORK | _WORDING if name_of(element) == "date" else _NOT_OF_A_WORK
            if not cells or foreign.intersection(map(name_of, around)):
                continue
            sources = (e.get("type") for e in around if name_of(e).startswith("bibl"))
            kind = element.get("type", "") + next(filter(None, sources), "")
            unprinted = path not in _DATES or _NOT_PRINTED.search(kind)
            if unprinted and int(cells["year"]) >= FIRST_DIGITAL_YEAR:
                digital.append(cells["date"])
            elif not re.search("birth|death", kind):
                own[element] = cells
        if own:
            element = min(own, key=lambda e: (int(own[e]["year"]), own[e]["date"]))
            year = own[element]["year"]
            last = date_cells(element.get("notAfter") or element.get("to") or "").get("year", year)
            if int(last) - int(year) > _WIDEST_SPAN:
                record.warnings.append(f"it is dated {year} to {last}, so {year} is its year.")
            return own[element]
    if digital:
        record.warnings.append(DIGITAL_ONLY.format(digital[0]))
    return {}


def _plain(element: Element, without: frozenset[str] = _REMARKS) -> str:
    def pieces(parent: Element) -> Iterator[str]:
        yield parent.text or ""
        for child in parent:
            if name_of(child) not in without:
                yield " " * (name_of(child) in ("forename", "surname", "nameLink", "lb"))
                yield from pieces(child)
            yield child.tail or ""

    return " ".join("".join(pieces(element)).split())


def _name(person: Element) -> str:
    named = next((child for child in person if name_of(child) in ("persName", "name")), person)
    return re.sub(r" ?\([ –-]*\)|[ ,–-]+$", "", _plain(named, _NOT_OF_A_NAME))  # Left by dates.


def speakers(root: Element) -> dict[Element, str]:
    """Who gives each speech: the name in the cast list, or else the commonest heading."""
    cast = {
        person.get("xml-id") or person.get("id"): _name(person)
        for person in root.iter("{*}person", "{*}personGrp", "{*}role", "{*}castItem")
        if name_of(person) == "role" or any(name_of(c) in ("persName", "name") for c in person)
    }
    headings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    who = {}
    for speech in root.iter("{*}sp", "{*}u"):
        heading = "".join(map(_plain, speech.findall("{*}speaker")[:1])).strip(" .:,;—")
        ids = tuple(pointer.rpartition("#")[2] for pointer in speech.get("who", "").split())
        who[speech] = ids or ("", heading.casefold())
        headings[who[speech]].update([heading] if heading else [])

    def name(ids: tuple[str, ...]) -> str:
        if all(map(cast.get, ids)):
            return "; ".join(cast[one] for one in ids)
        return headings[ids].most_common(1)[0][0] if headings[ids] else "; ".join(filter(None, ids))

    return {speech: name(ids) for speech, ids in who.items()}
