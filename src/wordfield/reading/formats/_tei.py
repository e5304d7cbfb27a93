"""TEI P4 and P5: a document for each text of a corpus, and for each speech of a play."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate
from typing import Any

from .._apparatus import is_note_mark
from .._cleaning import spoken
from .._documents import Document, ReadLog
from .._limits import UnreadableError
from ._markup import (
    VERSE,
    Division,
    Element,
    Treatment,
    follows_closely,
    name_of,
    names,
    running_text,
    short_text,
)
from ._tei_header import header_cells, speakers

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

Landmarks = dict[Element, dict[str, Any]]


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
    speaker_of, chosen = speakers(root), cache(_chosen)
    described = cache(lambda part: header_cells(part, record if part in members else ReadLog()))
    for member, text in texts:
        parts = running_text(text, partial(_located, _landmarks(text), speaker_of, chosen), record)
        cells = dict(described(member))
        for corpus in member.iterancestors():
            cells |= {
                k: v for k, v in described(corpus).items() if k in _INHERITED and k not in cells
            }
        yield from spoken(parts, record, list(cells.items()))


def _children(parent: Element, wanted: tuple[str, ...], wrapper: str) -> Iterator[Element]:
    for child in parent:
        if name_of(child) == wrapper:
            yield from _children(child, wanted, wrapper)
        elif name_of(child) in wanted:
            yield child


def _located(
    landmarks: Landmarks,
    speaker_of: dict[Element, str],
    chosen: Callable[[Element], Element],
    element: Element,
) -> Treatment:
    how = _treatment(element, chosen)
    return how._replace(speaker=speaker_of.get(element), **landmarks.get(element, {}))


def _treatment(element: Element, chosen: Callable[[Element], Element]) -> Treatment:
    name, kind = name_of(element), element.get("type")
    if name == "pc" and element.get("force") == "weak" and element.text in ("-", "‐", "⸗", "¬"):
        return Treatment("join", text="")
    if name in ("lb", "pb", "cb", "gb", "milestone") and (
        element.get("break") == "no"
        or kind in ("inWord", "worddiv")
        or name_of(element.getparent()) == "w"
    ):
        return Treatment("join")
    if name == "gap":
        size = " ".join(element.get(key, "") for key in ("unit", "extent", "reason"))
        return Treatment("word" if _OVER_LETTERS.search(size) else "inline", "gaps")
    if name in ("lem", "rdg") or name_of(element.getparent()) == "choice":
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
    return is_link and follows_closely(element) and is_note_mark(short_text(element))


def _landmarks(text: Element) -> Landmarks:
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
        name = name_of(element)
        if name in _DIVISIONS or (name == "lg" and element.find("{*}head") is not None):
            kind = element.get("subtype" if element.get("type") == "textpart" else "type", "")
            seen[siblings := (division_of(element), kind)] += 1
            divided.add(element)
            found[element] = {"division": _division(element, kind, seen[siblings])}
        elif name == "head" and element.getparent() in divided:
            found[element] = {"unit": ""}
        elif name in ("sp", "u"):
            found[element] = {"unit": "speech"}
        elif name in ("p", "ab", "l"):
            above = set(map(name_of, element.iterancestors()))
            if name == "l" and "note" not in above:
                verses[division_of(element)].append(element)
            elif above.isdisjoint(("sp", "u", "note", "p")):
                found[element] = {
                    "unit": "paragraph",
                    "number": element.get("n", "")[:_LONGEST_NUMBER],
                }
    for division, lines in verses.items():
        found |= {line: {"unit": VERSE, "number": n} for line, n in _numbered(lines, division)}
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
