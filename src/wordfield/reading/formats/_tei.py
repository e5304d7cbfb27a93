"""TEI P4 and P5: a document for each text of a corpus, and for each speech of a play."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from .._apparatus import is_note_mark
from .._cleaning import spoken
from .._documents import Document, ReadLog
from .._limits import UnreadableError
from ._markup import Element, follows_closely, name_of, names, short_text
from ._running_text import Dialect, Treatment, running_text
from ._tei_header import header_cells, speakers
from ._tei_places import DIVISIONS, Landmarks, landmarks

_BLOCKS = names(
    "ab addrLine argument back bibl body byline caesura castItem castList cb cell closer dateline "
    "div div0 div1 div2 div3 div4 div5 div6 div7 epigraph figure front fw gb head item l label lb "
    "lg list milestone opener p pb postscript row s salute signed sp speaker text titlePart "
    "trailer u"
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
_SPACELESS = names("app choice included rdgGrp ruby subst")
_PREFERRED = ("corr", "reg", "expan")
_IN_ATTRIBUTE = {"sic": "corr", "orig": "reg", "abbr": "expan"}  # P4's form of a choice.
_RAISED = re.compile(r"\bsup", re.IGNORECASE)
_OVER_LETTERS = re.compile(r"word|line|page|para|span|sentence|sampling", re.IGNORECASE)
_INHERITED = ("author", "language")
_MEMBERS = ("{*}TEI", "{*}TEI.2")


def tei_documents(root: Element, record: ReadLog, *, exact: bool) -> Iterator[Document]:
    record.format = "TEI"
    record.removed["TEI headers"] += sum(1 for _ in root.iter("{*}teiHeader"))
    if not name_of(root).lower().startswith("tei"):  # A chapter in a file of its own.
        members, texts = [root], [(root, root)]
    elif next(root.iter("{*}body"), None) is None:
        raise UnreadableError("it is TEI with no <body>, which is where the text is read from.")
    else:
        members = list(root.iter(*_MEMBERS)) or [root]
        texts = [(member, text) for member in members for text in _texts(member)]
    read = partial(_treatment, speakers(root), cache(_chosen))
    described = cache(lambda part: header_cells(part, record if part in members else ReadLog()))
    for member, text in texts:
        parts = running_text(text, partial(_located, read, landmarks(text)), record)
        cells = dict(described(member))
        for corpus in member.iterancestors():
            cells |= {k: v for k, v in described(corpus) if k in _INHERITED and k not in cells}
        yield from spoken(parts, record, list(cells.items()), exact=exact)


def _texts(parent: Element) -> Iterator[Element]:
    for child in parent:
        if name_of(child) in ("text", "body"):
            yield child
        elif name_of(child) == "included":
            yield from _texts(child)


def _located(read: Dialect, places: Landmarks, element: Element) -> Treatment:
    return read(element)._replace(**places.get(element, {}))


def _treatment(
    speaker_of: dict[Element, str], chosen: Callable[[Element], Element], element: Element
) -> Treatment:
    name, parent = name_of(element), element.getparent()
    if _carries_on(element):
        return Treatment("join", text="" if name == "pc" else None)
    if name == "gap":
        size = " ".join(element.get(key, "") for key in ("unit", "extent", "reason"))
        return Treatment("word" if _OVER_LETTERS.search(size) else "inline", "gaps")
    if parent is not None and _is_variant(element, parent, chosen):
        return Treatment(unread="variants")
    if name in ("hi", "ref", "seg", "num") and _is_mark(element):
        return Treatment("word", "numbers")
    unread = _UNREAD.get(name)
    if name in ("front", "back") and next(element.iterancestors("{*}body"), None) is None:
        unread = "front"
    elif name in DIVISIONS and element.get("type") in _NOTE_DIVISIONS:
        unread = "notes"
    elif name == "app" and element.get("from"):  # Its lemma repeats the text that it points to.
        unread = "variants"
    return Treatment(
        "block" if name in _BLOCKS else "word" if name in _WORDS or unread == "stage" else "inline",
        unread,
        text=element.get(_IN_ATTRIBUTE[name]) if name in _IN_ATTRIBUTE else None,
        spaceless=name in _SPACELESS or name == "w",
        speaker=speaker_of.get(element),
    )


def _carries_on(element: Element) -> bool:
    name = name_of(element)
    if name == "pc":
        return element.get("force") == "weak" and element.text in ("-", "‐", "⸗", "¬")
    if name not in ("lb", "pb", "cb", "gb", "milestone"):
        return False
    in_word = name_of(element.getparent()) == "w" if element.getparent() is not None else False
    return in_word or element.get("break") == "no" or element.get("type") in ("inWord", "worddiv")


def _is_variant(element: Element, parent: Element, chosen: Callable[[Element], Element]) -> bool:
    if name_of(parent) != "choice":
        if name_of(element) not in ("lem", "rdg"):
            return False
        while name_of(parent) == "rdgGrp" and parent.getparent() is not None:
            parent = parent.getparent()
    return element is not chosen(parent)


def _chosen(group: Element) -> Element:
    """The corrected reading of a choice, or the lemma of an apparatus entry; or else the first."""
    if name_of(group) == "choice":
        return next((child for child in group if name_of(child) in _PREFERRED), group[0])
    return next(_readings(group, "lem"), next(_readings(group, "rdg"), None))


def _readings(group: Element, name: str) -> Iterator[Element]:
    for child in group:
        if name_of(child) == "rdgGrp":
            yield from _readings(child, name)
        elif name_of(child) == name:
            yield child


def _is_mark(element: Element) -> bool:
    looks = " ".join(element.get(key, "") for key in ("rend", "rendition", "style", "place"))
    kind = element.get("type", "").lower()
    noted = name_of(element) == "ref" and ("note" in kind or kind == "fn")
    if noted or _RAISED.search(looks) or re.search("linenum|line.number", kind + looks.lower()):
        linked = name_of(element) == "ref" or element.find("{*}ref") is not None
        return is_note_mark(short_text(element), linked=linked)
    pointing = name_of(element) == "ref" and follows_closely(element)
    return pointing and is_note_mark(short_text(element))
