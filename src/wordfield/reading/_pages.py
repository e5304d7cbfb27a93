"""Finds running heads and page numbers: the lines that recur at the edges of nearby pages."""

import re
from typing import NamedTuple

from ._settings import ReadLog

_NEAR = 6  # Pages each way. A head changes with the chapter, and left and right pages differ.
_DEEPEST = 3  # Lines at one edge.
_LONGEST = 120
_NUMBER = re.compile(r"\d{1,5}")
_LETTERS = re.compile(r"[^\W\d_]+")
_AT_AN_END = re.compile(r"^\W*(\d{1,5})\b|\b(\d{1,5})\W*$")
_ROMAN = re.compile(r"\W*(?=[ivxl])(xl|l?x{0,3})(ix|iv|v?i{0,3})\W*")
_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx")
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


class _EdgeLine(NamedTuple):
    place: int
    words: str
    numbers: tuple[int, ...]
    offsets: frozenset[int]  # A number at either end, less the index of the page.
    apart: bool  # Set off from the body by a blank line, wide spaces or capitals.


_Edge = list[_EdgeLine]


def without_heads(text: str, record: ReadLog) -> str:
    """Blank the running heads and the numbers of the pages between form feeds."""
    pages = [page.split("\n") for page in text.split("\f")]
    edges = [[_edge(lines, k, step) for step in (1, -1)] for k, lines in enumerate(pages)]
    for k, lines in enumerate(pages):
        near = {j - k: edges[j] for j in range(max(0, k - _NEAR), min(len(pages), k + _NEAR + 1))}
        del near[0]
        found = {line.place: line for side in (0, 1) for line in _heads(edges[k][side], side, near)}
        # A page that would be left with no words has no head, unless it stands apart.
        wordy = sum(bool(_LETTERS.search(line)) for line in lines)
        has_body = wordy > sum(bool(line.words) for line in found.values())
        for line in found.values():
            is_head = has_body or line.apart or not line.words
            if is_head and record.leaves_out("heads" if line.words else "numbers"):
                lines[line.place] = ""
    return "\f".join("\n".join(lines) for lines in pages)


def _edge(lines: list[str], page: int, step: int) -> _Edge:
    """The outermost lines, from the top if `step` is 1, and from the bottom if it is -1."""
    filled = [k for k, line in enumerate(lines) if line.strip()][::step]
    edge = []
    for place, k in enumerate(filled[: _DEEPEST + 1]):
        line = lines[k].strip()
        if len(" ".join(line.split())) > _LONGEST:
            break
        if roman := _ROMAN.fullmatch(line):
            line = str(10 * _TENS.index(roman[1]) + _ONES.index(roman[2]))
        ends = frozenset(int(a or b) - page for a, b in _AT_AN_END.findall(line))
        gap = place + 1 < len(filled) and abs(filled[place + 1] - k) > 1
        apart = (gap or "  " in line or line.isupper()) and line[-1] not in "?!:\"'”’"
        words = "".join(_LETTERS.findall(line)).casefold()
        edge.append(_EdgeLine(k, words, tuple(map(int, _NUMBER.findall(line))), ends, apart))
    return edge


def _heads(edge: _Edge, side: int, near: dict[int, list[_Edge]]) -> _Edge:
    heads: _Edge = []
    for depth, line in enumerate(edge):
        repeats = sum(
            any(_same(line, other, distance) for other in edges[side])
            for distance, edges in near.items()
        )
        outermost = (edge[0] for edges in near.values() for edge in edges if edge)
        counting = sum(bool(line.offsets & other.offsets) for other in outermost)
        if not line.words:
            head = bool(line.numbers) and (repeats or counting) > 0
        else:
            # Left and right pages may each have their own, which is then on half of them.
            first = line.apart and not any(outer.words for outer in heads)
            often = repeats >= max(2, len(near) // 3)
            head = often or (first and (repeats > 0 or (not depth and counting >= 2)))
        if not head:
            break
        heads.append(line)
    # So many lines in common are text that repeats, such as a refrain or a form.
    return heads if len(heads) <= _DEEPEST else [line for line in heads[:1] if not line.words]


def _same(line: _EdgeLine, other: _EdgeLine, distance: int) -> bool:
    """The same words, with numbers that stay as they are or count the pages."""
    if line.words != other.words or len(line.numbers) != len(other.numbers):
        return False
    steps = {b - a for a, b in zip(line.numbers, other.numbers, strict=True)}
    return steps <= {0, distance}
