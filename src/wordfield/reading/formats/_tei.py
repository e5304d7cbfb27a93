"""TEI P4 and P5: a document for each text of a corpus, and for each speech of a play."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any

from .._dates import DIGITAL_ONLY, FIRST_DIGITAL_YEAR, date_cells
from .._documents import Document, spoken
from .._limits import UnreadableError
from .._settings import ReadLog
from ._markup import VERSE, Dialect, Element, Treatment, is_mark, names, running_text, short_text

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
_PREFERRED = ("corr", "reg", "expan", "lem")
_IN_ATTRIBUTE = {"sic": "corr", "orig": "reg", "abbr": "expan"}  # P4's form of a choice.
_RAISED = re.compile(r"\bsup", re.IGNORECASE)
_LINE_NUMBER = re.compile("linenum|line.number", re.IGNORECASE)
_OVER_LETTERS = re.compile(r"word|line|page|para|span|sentence|sampling", re.IGNORECASE)
_INHERITED = ("author", "language")
_LONGEST_NUMBER = 20  # Anything longer is an identifier.
_COUNT = re.compile(r"[0-9]{1,9}")
_NUMERAL = re.compile(r"(?:\d+|[IVXLC]+)\.?")

_HEADER = "(teiHeader | standOff | text/front/titlePage)"
_LANGUAGES = f"{_HEADER}//language"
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

Landmarks = dict[Element, dict[str, Any]]  # What each adds to a citation, as fields of a Treatment.


def tei_documents(root: Element, record: ReadLog) -> Iterator[Document]:
    record.format = "TEI"
    record.removed["TEI headers"] += len(root.findall(".//teiHeader"))
    whole = root.tag.lower().startswith("tei")  # Or else a chapter in a file of its own.
    if whole and root.find(".//body") is None:
        raise UnreadableError("it is TEI with no <body>, which is where the text is read from.")
    speeches, of_corpus = _speeches(root), cache(lambda corpus: _header_cells(corpus, ReadLog()))
    for member in list(root.iter("TEI", "TEI.2") if whole else ()) or [root]:
        cells = _header_cells(member, record)
        for corpus in map(of_corpus, member.iterancestors()):
            cells |= {key: corpus[key] for key in _INHERITED if key in corpus and key not in cells}
        for text in member.iterchildren("text", "body") if whole else [root]:
            parts = running_text(text, _dialect(text, speeches), record)
            yield from spoken(parts, record, list(cells.items()))


def _dialect(text: Element, speeches: Landmarks) -> Dialect:
    variants, landmarks = _variants(text), _landmarks(text)

    def treatment(element: Element) -> Treatment:
        how = Treatment(unread="variants") if element in variants else _treatment(element)
        landmark = landmarks.get(element) or speeches.get(element)
        return how._replace(**landmark) if landmark else how

    return treatment


def _treatment(element: Element) -> Treatment:
    name, kind = element.tag, element.get("type")
    if name == "pc" and element.get("force") == "weak" and element.text in ("-", "‐", "⸗", "¬"):
        return Treatment("join", text="")
    if name in ("lb", "pb", "cb", "gb", "milestone"):
        in_word = element.get("break") == "no" or kind in ("inWord", "worddiv")
        if in_word or list(element.iterancestors("w")):
            return Treatment("join")
    if name == "gap":
        size = " ".join(element.get(key, "") for key in ("unit", "extent", "reason"))
        return Treatment("word" if _OVER_LETTERS.search(size) else "inline", "gaps")
    if name in ("hi", "ref", "seg", "num") and _is_mark(element):
        return Treatment("word", "numbers")
    unread = _UNREAD.get(name)
    if name in ("front", "back") and not element.xpath("ancestor::body"):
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


def _variants(root: Element) -> set[Element]:
    """All but the corrected reading of each choice, or an apparatus's lemma, or else the first."""
    groups = defaultdict(list)
    for reading in [*root.iterfind(".//choice/*"), *root.iter("lem", "rdg")]:
        group = next((outer for outer in reading.iterancestors() if outer.tag != "rdgGrp"), root)
        groups[group].append(reading)
    chosen = {min(group, key=lambda e: e.tag not in _PREFERRED) for group in groups.values()}
    return set().union(*groups.values()) - chosen


def _is_mark(element: Element) -> bool:
    looks = " ".join(element.get(key, "") for key in ("rend", "rendition", "style", "place"))
    kind, is_link = element.get("type", "").lower(), element.tag == "ref"
    noted = is_link and ("note" in kind or kind == "fn")
    raised = noted or bool(_RAISED.search(looks) or _LINE_NUMBER.search(kind + looks))
    return is_mark(element, "ref", raised=raised, internal=is_link)


def _landmarks(text: Element) -> Landmarks:
    found: Landmarks = {}
    pages = [e for e in text.iter("pb", "milestone") if e.get("unit", e.tag) in ("pb", "page")]
    for page in pages:
        if page.get("ed") == pages[0].get("ed"):  # Another edition's pages may be marked too.
            # The page on which the front matter ends may be the first of the body.
            front = next(page.iterancestors("front"), page)
            found[front] = found[page] = {"page": page.get("n", "").strip("[] ")}
    seen: Counter[tuple[Element, str]] = Counter()
    verses: dict[Element, list[Element]] = {text: []}  # Of each division.
    for element in text.iter(*_DIVISIONS, "lg", "head", "p", "ab", "l"):
        name, above = element.tag, list(element.iterancestors())
        division = next((outer for outer in above if outer in verses), text)
        within = {outer.tag for outer in above}
        if name in _DIVISIONS or (name == "lg" and element.find("head") is not None):
            kind = element.get("subtype" if element.get("type") == "textpart" else "type", "")
            seen[division, kind] += 1
            verses[element], found[element] = [], _division(element, kind, seen[division, kind])
        elif name == "head" and "division" in found.get(element.getparent(), {}):
            found[element] = {"unit": ""}
        elif name == "l" and "note" not in within:
            verses[division].append(element)
        elif name in ("p", "ab") and within.isdisjoint(("sp", "u", "note", "p")):
            found[element] = {"unit": "paragraph", "number": element.get("n", "")[:_LONGEST_NUMBER]}
    for division, lines in verses.items():
        found |= {line: {"unit": VERSE, "number": n} for line, n in _numbered(lines, division)}
    return found


def _division(element: Element, kind: str, place: int) -> dict[str, Any]:
    """One with neither a number nor a heading is numbered among those of its kind."""
    head, number = element.find("head"), element.get("n", "")
    if len(number) > _LONGEST_NUMBER or kind in ("edition", "translation"):  # Perseus's whole text.
        kind = number = ""
    heading = str(place) if head is None else short_text(head) or ""
    if not number and kind and _NUMERAL.fullmatch(heading):
        number = heading.rstrip(".")
    return {"division": number and f"{kind or 'section'} {number}", "heading": head}


def _numbered(lines: list[Element], division: Element) -> Iterator[tuple[Element, str]]:
    """Editions number every fifth verse. With no numbers, only those of a poem are counted."""
    counted = accumulate(int(line.get("part", "I") in "INY") for line in lines)
    entries = [(line, line.get("n", ""), count) for line, count in zip(lines, counted, strict=True)]
    offsets = (int(n) - count for _, n, count in entries if _COUNT.fullmatch(n))
    poem = next(division.iter("p", "sp"), None) is None
    offset = next(offsets, 0 if poem else None)
    for line, n, count in entries:
        offset = int(n) - count if _COUNT.fullmatch(n) else offset
        if n or offset is not None:
            yield line, n or str(count + (offset or 0))


def _header_cells(member: Element, record: ReadLog) -> dict[str, str]:
    def stated(name: str) -> list[Element]:
        """In the first statement of a title, since a source's description may hold another."""
        return list(member.xpath(f"({_HEADER}//titleStmt[{name}])[1]/{name}"))

    authors = stated("author") or member.xpath(f"({_HEADER}//sourceDesc//author)[1]")
    titles = sorted(stated("title"), key=lambda title: title.get("type", "main") != "main")
    cells = {
        "title": _plain(titles[0]) if titles else "",
        "author": "; ".join(dict.fromkeys(map(_name, authors))),
        **_date(member, record),
        "language": _language(member),
        "keywords": "; ".join(map(_plain, member.xpath(f"{_HEADER}//keywords/term"))),
        # Such as ELTeC's <authorGender key="F"/>.
        **{about.tag: about.get("key") for about in member.xpath(f"{_HEADER}//textDesc/*")},
    }
    return {name: cell for name, cell in cells.items() if cell}


def _language(member: Element) -> str:
    """The one that is used most; else that of the text, the first listed, or that of the file."""
    listed = [(e.get("usage", ""), e.get("ident") or e.get("id")) for e in member.xpath(_LANGUAGES)]
    usages = {code: int(share[0]) for usage, code in listed if (share := _COUNT.match(usage))}
    codes = sorted(usages, key=usages.__getitem__, reverse=True) + member.xpath("text/@xml:lang")
    codes += [code for _, code in listed] + member.xpath("@xml:lang")
    return str(next(filter(None, codes), ""))


def _date(member: Element, record: ReadLog) -> dict[str, str]:
    """The earliest in the best place that has any. That of a digital edition is never taken."""
    digital = []
    for path in (*_DATES, "publicationStmt//date"):
        own = {}
        for element in member.xpath(f"{_HEADER}//{path}"):
            text = _plain(element, _NOT_OF_A_NAME | _NOT_OF_A_WORK | _WORDING)
            written = (*map(element.get, _DATE_ATTRIBUTES), text, element.get("notAfter"))
            cells = next(filter(None, map(date_cells, filter(None, written))), None)
            around = [element, *element.iterancestors()]
            foreign = _NOT_OF_A_WORK | _WORDING if element.tag == "date" else _NOT_OF_A_WORK
            if not cells or any(outer.tag in foreign for outer in around):
                continue
            sources = (e.get("type") for e in around if e.tag.startswith("bibl"))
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
            if child.tag not in without:
                yield " " * (child.tag in ("forename", "surname", "nameLink", "lb"))
                yield from pieces(child)
            yield child.tail or ""

    return " ".join("".join(pieces(element)).split())


def _name(person: Element) -> str:
    named = next((child for child in person if child.tag in ("persName", "name")), person)
    return re.sub(r" ?\([ –-]*\)|[ ,–-]+$", "", _plain(named, _NOT_OF_A_NAME))  # Left by dates.


def _speeches(root: Element) -> Landmarks:
    """Who gives each speech: the name in the cast list, or else the commonest heading."""
    cast = {
        person.get("xml-id") or person.get("id"): _name(person)
        for person in root.iter("person", "personGrp", "role", "castItem")
        if person.tag == "role" or any(c.tag in ("persName", "name") for c in person)
    }
    headings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    who = {}
    for speech in root.iter("sp", "u"):
        heading = "".join(map(_plain, speech.findall("speaker")[:1])).strip(" .:,;—")
        ids = tuple(pointer.rpartition("#")[2] for pointer in speech.get("who", "").split())
        who[speech] = ids or ("", heading.casefold())
        headings[who[speech]].update([heading] if heading else [])

    def name(ids: tuple[str, ...]) -> str:
        if all(map(cast.get, ids)):
            return "; ".join(cast[one] for one in ids)
        return headings[ids].most_common(1)[0][0] if headings[ids] else "; ".join(filter(None, ids))

    return {speech: {"unit": "speech", "speaker": name(ids)} for speech, ids in who.items()}
