"""TEI P4 and P5: a document for each text of a corpus, and for each speech of a play."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate
from typing import Any

from .._apparatus import is_note_mark
from .._cleaning import spoken
from .._dates import DIGITAL_ONLY, FIRST_DIGITAL_YEAR, date_cells
from .._documents import Document, ReadLog
from .._limits import UnreadableError
from . import _markup
from ._markup import Division, Element, Treatment, name_of, names, short_text

_DIVISIONS = names("div div0 div1 div2 div3 div4 div5 div6 div7")
_BLOCKS = _DIVISIONS | names(
    "ab addrLine argument back bibl body byline caesura castItem castList cb cell closer dateline "
    "epigraph figure front fw gb head item l label lb lg list milestone opener p pb postscript row "
    "s salute signed sp speaker text titlePart trailer u"
)
_WORDS = names("desc figDesc index metamark note pause space stage w wit witDetail")
_UNREAD = {
    **dict.fromkeys(["note", "index", "metamark", "wit", "witDetail"], "notes"),
    **dict.fromkeys(["stage", "sound", "camera", "view", "tech"], "stage"),
    **dict.fromkeys(["del", "surplus"], "deletions"),
    **dict.fromkeys(["am", "listApp"], "variants"),
    **dict.fromkeys(["speaker", "castList"], "speakers"),
    **{"fw": "heads", "figDesc": "illustrations", "desc": "descriptions", "rt": "ruby"},
}
_NOTE_DIVISIONS = names("notes footnotes endnotes apparatus")
_SPACELESS = names("app choice included rdgGrp ruby subst w")
_PREFERRED = ("corr", "reg", "expan")
_IN_ATTRIBUTE = {"sic": "corr", "orig": "reg", "abbr": "expan"}  # P4's form of a choice.
_RAISED = re.compile(r"\bsup", re.IGNORECASE)
_OVER_LETTERS = re.compile(r"word|line|page|para|span|sentence|sampling", re.IGNORECASE)
_INHERITED = ("author", "language")
_LONGEST_NUMBER = 20  # Anything longer is an identifier.
_COUNT = re.compile(r"[0-9]{1,9}")
_NUMERAL = re.compile(r"(?:\d+|[IVXLC]+)\.?")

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

Landmarks = dict[Element, dict[str, Any]]
Chooser = Callable[[Element], Element]


def tei_documents(root: Element, record: ReadLog) -> Iterator[Document]:
    record.format = "TEI"
    record.removed["TEI headers"] += sum(1 for _ in root.iter("{*}teiHeader"))
    if not name_of(root).lower().startswith("tei"):  # A chapter in a file of its own.
        members, texts = [root], [(root, root)]
    elif next(root.iter("{*}body"), None) is None:
        raise UnreadableError("it is TEI with no <body>, which is where the text is read from.")
    else:
        members = list(root.iter("{*}TEI", "{*}TEI.2")) or [root]
        texts = [(m, text) for m in members for text in _children(m, ("text", "body"), "included")]
    speaker_of, chosen = _speakers(root), cache(_chosen)
    described = cache(lambda part: _header_cells(part, record if part in members else ReadLog()))
    for member, text in texts:
        dialect = partial(_located, _landmarks(text, speaker_of), chosen)
        cells = dict(described(member))
        for corpus in map(described, member.iterancestors()):
            cells |= {key: corpus[key] for key in _INHERITED if key in corpus and key not in cells}
        yield from spoken(_markup.running_text(text, dialect, record), record, list(cells.items()))


def _children(parent: Element, wanted: tuple[str, ...], wrapper: str) -> Iterator[Element]:
    for child in parent:
        if name_of(child) == wrapper:
            yield from _children(child, wanted, wrapper)
        elif name_of(child) in wanted:
            yield child


def _located(landmarks: Landmarks, chosen: Chooser, element: Element) -> Treatment:
    return _treatment(element, chosen)._replace(**landmarks.get(element, {}))


def _treatment(element: Element, chosen: Chooser) -> Treatment:
    name, parent, kind = name_of(element), name_of(element.getparent()), element.get("type")
    if name == "pc" and element.get("force") == "weak" and element.text in ("-", "‐", "⸗", "¬"):
        return Treatment("join", text="")
    in_word = element.get("break") == "no" or kind in ("inWord", "worddiv") or parent == "w"
    if in_word and name in ("lb", "pb", "cb", "gb", "milestone"):
        return Treatment("join")
    if name == "gap":
        size = " ".join(element.get(key, "") for key in ("unit", "extent", "reason"))
        return Treatment("word" if _OVER_LETTERS.search(size) else "inline", "gaps")
    if name in ("lem", "rdg") or parent == "choice":
        group = next((e for e in element.iterancestors() if name_of(e) != "rdgGrp"), element)
        if element is not chosen(group):
            return Treatment(unread="variants")
    if name in ("hi", "ref", "seg", "num") and _is_mark(element):
        return Treatment("word", "numbers")
    unread = _UNREAD.get(name)
    if name in ("front", "back") and next(element.iterancestors("{*}body"), None) is None:
        unread = "front"
    elif name in _DIVISIONS and kind in _NOTE_DIVISIONS:
        unread = "notes"
    elif name == "app" and element.get("from"):  # Its lemma repeats the text that it points to.
        unread = "variants"
    return Treatment(
        "block" if name in _BLOCKS else "word" if name in _WORDS or unread == "stage" else "inline",
        unread,
        text=element.get(_IN_ATTRIBUTE[name]) if name in _IN_ATTRIBUTE else None,
        spaceless=name in _SPACELESS,
    )


def _chosen(group: Element) -> Element:
    """The corrected reading of a choice, or the lemma of an apparatus entry; or else the first."""
    if name_of(group) == "choice":
        return next((child for child in group if name_of(child) in _PREFERRED), group[0])
    readings = _children(group, ("lem", "rdg"), "rdgGrp")
    return min(readings, key=lambda reading: name_of(reading) != "lem", default=None)


def _is_mark(element: Element) -> bool:
    looks = " ".join(element.get(key, "") for key in ("rend", "rendition", "style", "place"))
    kind, is_link = element.get("type", "").lower(), name_of(element) == "ref"
    noted = is_link and ("note" in kind or kind == "fn")
    if noted or _RAISED.search(looks) or re.search("linenum|line.number", kind + looks.lower()):
        linked = is_link or element.find("{*}ref") is not None
        return is_note_mark(short_text(element), linked=linked)
    return is_link and _markup.follows_closely(element) and is_note_mark(short_text(element))


def _landmarks(text: Element, speaker_of: dict[Element, str]) -> Landmarks:
    """What each element adds to a citation, as fields of its `Treatment`."""
    found: Landmarks = {}
    milestones = text.iter("{*}pb", "{*}milestone")
    pages = [page for page in milestones if page.get("unit", name_of(page)) in ("pb", "page")]
    for page in pages:
        if page.get("ed") == pages[0].get("ed"):  # Another edition's pages may be marked too.
            # The page on which the front matter ends may be the first of the body.
            front = next(page.iterancestors("{*}front"), page)
            found[front] = found[page] = {"page": page.get("n", "").strip("[] ")}
    seen: Counter[tuple[Element, str]] = Counter()
    divided, verses = set[Element](), defaultdict(list)

    def division_of(element: Element) -> Element:
        return next((outer for outer in element.iterancestors() if outer in divided), text)

    for element in text.iter():
        name, number = name_of(element), element.get("n", "")
        if name in _DIVISIONS or (name == "lg" and element.find("{*}head") is not None):
            kind = element.get("subtype" if element.get("type") == "textpart" else "type", "")
            seen[siblings := (division_of(element), kind)] += 1
            divided.add(element)
            found[element] = {"division": _division(element, kind, seen[siblings])}
        elif name == "head" and element.getparent() in divided:
            found[element] = {"unit": ""}
        elif name in ("sp", "u"):
            found[element] = {"unit": "speech", "speaker": speaker_of[element]}
        elif name in ("p", "ab", "l"):
            above = set(map(name_of, element.iterancestors()))
            if name == "l" and "note" not in above:
                verses[division_of(element)].append(element)
            elif above.isdisjoint(("sp", "u", "note", "p")):
                found[element] = {"unit": "paragraph", "number": number[:_LONGEST_NUMBER]}
    for division, lines in verses.items():
        found |= {
            line: {"unit": _markup.VERSE, "number": n} for line, n in _numbered(lines, division)
        }
    return found


def _division(element: Element, kind: str, place: int) -> Division:
    """One with neither a number nor a heading is numbered among those of its kind."""
    head, number = element.find("{*}head"), element.get("n", "")
    if len(number) > _LONGEST_NUMBER or kind in ("edition", "translation"):  # Perseus's whole text.
        kind = number = ""
    heading = str(place) if head is None else short_text(head) or ""
    if not number and kind and _NUMERAL.fullmatch(heading):
        number = heading.rstrip(".")
    return Division(number and f"{kind or 'section'} {number}", head)


def _numbered(lines: list[Element], division: Element) -> Iterator[tuple[Element, str]]:
    """Editions number every fifth verse. With no numbers, only those of a poem are counted."""
    counted = accumulate(int(line.get("part", "I") in "INY") for line in lines)
    entries = [(line, line.get("n", ""), count) for line, count in zip(lines, counted, strict=True)]
    offsets = (int(n) - count for _, n, count in entries if _COUNT.fullmatch(n))
    poem = next(division.iter("{*}p", "{*}sp"), None) is None
    offset = next(offsets, 0 if poem else None)
    for line, n, count in entries:
        offset = int(n) - count if _COUNT.fullmatch(n) else offset
        if n or offset is not None:
            yield line, n or str(count + (offset or 0))


def _header_cells(member: Element, record: ReadLog) -> dict[str, str]:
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


def _speakers(root: Element) -> dict[Element, str]:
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
