"""What a TEI file says of its text, and of who speaks."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from .._dates import date_cells
from ._markup import Element, name_of

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# The date of the work comes before that of its source, and that before the digital edition's.
_DATES = (
    "creation//date",
    "correspAction[@type='sent']//date",
    "settingDesc//date",
    "listEvent/event",
    "sourceDesc//date",
    "publicationStmt/date",
)
_DATE_ATTRIBUTES = ("when", "when-iso", "value", "from", "notBefore", "notAfter")
_NOT_OF_A_NAME = ("idno", "note", "affiliation", "email", "birth", "death", "date")


def header_cells(member: Element) -> list[tuple[str, str]]:
    own = _headers(member)
    authors = _all(own, "titleStmt/author") or _all(own, "sourceDesc//author")[:1]
    titles = sorted(_all(own, "titleStmt/title"), key=lambda t: t.get("type", "main") != "main")
    languages = [element.get("ident") or element.get("id") for element in _all(own, "language")]
    languages += [element.get(_LANGUAGE) for element in (member, *member.findall("{*}text"))]
    cells = {
        "title": _plain(titles[0]) if titles else "",
        "author": "; ".join(dict.fromkeys(map(_name, authors))),
        **_date(own),
        "language": next(filter(None, languages), ""),
        "keywords": "; ".join(map(_plain, _all(own, "keywords/term"))),
    }
    return [(name, cell) for name, cell in cells.items() if cell]


def _headers(member: Element) -> list[Element]:
    tags = ("{*}teiHeader", "{*}standOff", "included/{*}teiHeader")
    return [header for tag in tags for header in member.findall(tag)]


def _all(headers: list[Element], path: str) -> list[Element]:
    steps = "/".join(step and f"{{*}}{step}" for step in path.split("/"))
    found = [element for header in headers for element in header.findall(f".//{steps}")]
    if path.startswith("titleStmt"):  # A source's description may hold another.
        return [element for element in found if element.getparent() is found[0].getparent()]
    return found


def _date(headers: list[Element]) -> dict[str, str]:
    """The earliest in the first place that has any."""
    for path in _DATES:
        written = (
            next(filter(None, map(element.get, _DATE_ATTRIBUTES)), None) or _plain(element)
            for element in _all(headers, path)
        )
        if dates := [cells for cells in map(date_cells, written) if cells]:
            return min(dates, key=lambda cells: (int(cells["year"]), cells["date"]))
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
    return _plain(next(named, person))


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
