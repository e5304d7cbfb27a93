"""What a TEI text is cited by: its divisions, pages, speeches, paragraphs and verses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from ._markup import Element, name_of, names, short_text
from ._outline import VERSE, Division

DIVISIONS = names("div div0 div1 div2 div3 div4 div5 div6 div7")
_LONGEST_NUMBER = 20  # Anything longer is an identifier.
_COUNT = re.compile(r"[0-9]{1,9}")
_NUMERAL = re.compile(r"(?:\d+|[IVXLC]+)\.?")

Landmarks = dict[Element, dict[str, Any]]


def landmarks(text: Element) -> Landmarks:
    """What each element adds to a citation, as fields of its `Treatment`."""
    found: Landmarks = {}
    breaks = [
        b for b in text.iter("{*}pb", "{*}milestone") if b.get("unit", name_of(b)) in ("pb", "page")
    ]
    for page in breaks:
        if page.get("ed") == breaks[0].get("ed"):  # Another edition's pages may be marked too.
            # The page on which the front matter ends may be the first of the body.
            front = next(page.iterancestors("{*}front"), page)
            found[front] = found[page] = {"page": page.get("n", "").strip("[] ")}
    seen: Counter[tuple[Element, str]] = Counter()
    divided, verses = set[Element](), defaultdict(list)

    def division_of(element: Element) -> Element:
        return next((outer for outer in element.iterancestors() if outer in divided), text)

    for element in text.iter():
        name, parent, number = name_of(element), element.getparent(), element.get("n", "")
        if name in DIVISIONS or (name == "lg" and element.find("{*}head") is not None):
            kind = element.get("subtype" if element.get("type") == "textpart" else "type", "")
            seen[siblings := (division_of(element), kind)] += 1
            divided.add(element)
            found[element] = {"division": _division(element, kind, seen[siblings])}
        elif name == "head" and parent in divided:
            found[element] = {"unit": ""}
        elif name in ("sp", "u"):
            found[element] = {"unit": "speech"}
        elif name in ("p", "ab", "l"):
            above = set(map(name_of, element.iterancestors()))
            if name == "l" and "note" not in above:
                verses[division_of(element)].append(element)
            elif above.isdisjoint(("sp", "u", "note", "p")):
                found[element] = {"unit": "paragraph", "number": number[:_LONGEST_NUMBER]}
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
