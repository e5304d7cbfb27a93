"""Vertical files (VRT), as CWB, Korp and Sketch Engine read them: a word or a tag on each line."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from .._limits import check_columns, check_depth
from ._split_text import SentencePlace, SplitWord

_HEAD = 2000  # Lines from which the column of lemmas is told.
_TAG = re.compile(r"<(/?)([^\W\d][\w:.-]*+)((?:\s[^\n]*?)?)(/?)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_DECLARATION = re.compile(r"<!--\s*(?:#vrt\s+)?positional.attributes:(.*)-->", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,30};")
_DOCUMENTS = {"text", "doc", "document", "article", "file", "speech", "sp", "u"}
_SENTENCES = {"s", "sentence", "p", "paragraph", "l", "head"}
_NO_LEMMA = {"", "_", "-", "--", "<unknown>", "@card@", "@ord@", "__UNDEF__"}
_PART_OF_SPEECH = re.compile(r"(?<=.)-[a-z]$")  # As in Sketch Engine's "fox-n".
_CLOSING = re.compile(r"[.,;:!?)\]]+")


def vertical_words(lines: Iterable[str]) -> Iterator[tuple[SentencePlace, SplitWord]]:
    rest = (line.strip(" \n") for line in lines)
    head = list(islice(rest, _HEAD))
    lemma_of = _lemma_column(head)
    structure, place, spaced = _Structure(), SentencePlace(0, {}, 0), True
    for number, line in enumerate(chain(head, rest), 1):
        if tag := _tag(line):
            closing, name, attributes, empty = tag.groups()
            spaced &= name != "g"
            if not empty and (
                structure.close(name) if closing else structure.open(name, attributes)
            ):
                place = SentencePlace(number, structure.cells(), 0)
            elif name in _SENTENCES:
                place = place._replace(line=0)
        elif not line.strip():
            place = place._replace(line=0)
        elif not line.startswith(("<!--", "<?")):
            if not place.line or (number - place.line > 200 and line[0] in ".!?"):
                place = place._replace(line=number)
            cells = _unescaped(line).split("\t")
            spaced &= not _CLOSING.fullmatch(cells[0])
            yield place, SplitWord(cells[0], lemma_of(cells), spaced=spaced)
            spaced = True


def _tag(line: str) -> re.Match[str] | None:
    return _TAG.fullmatch(line.rstrip("\t")) if line[:1] == "<" else None


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


class _Structure:
    """The open elements that describe the text. Opening and closing say if a document ends."""

    def __init__(self) -> None:
        self._open: list[tuple[str, dict[str, str]]] = []

    def open(self, name: str, attributes: str) -> bool:
        within = any(outer in _DOCUMENTS for outer, _ in self._open)
        if name not in _DOCUMENTS and (within or name in _SENTENCES or not attributes.strip()):
            return False
        self.close(name)  # In this format no element holds another of its name.
        found = _ATTRIBUTE.findall(attributes)
        check_columns(len(found))
        self._open.append((name, {key: _unescaped("".join(value)) for key, *value in found}))
        check_depth(len(self._open))
        return True

    def close(self, name: str) -> bool:
        names = [outer for outer, _ in self._open]
        if name in names:
            del self._open[names.index(name) :]
        return name in names

    def cells(self) -> dict[str, str]:
        """Where two elements have one attribute, the outer one's is named as in CWB: text_id."""
        cells: dict[str, str] = {}
        for name, attributes in reversed(self._open):
            cells |= {f"{name}_{k}" if k in cells else k: v for k, v in attributes.items()}
        return cells


def _lemma_column(head: list[str]) -> Callable[[list[str]], str | None]:
    """The column that is declared so; or else one that begins as the forms do, yet differs most."""
    rows = [line.split("\t") for line in head if line[:1].isalpha()]
    declared = next((found[1].split() for found in map(_DECLARATION.match, head) if found), [])
    named = [k for k, name in enumerate(declared) if name.rstrip("/") in ("lemma", "lempos", "hw")]

    def share(k: int, alike: Callable[[str, str], bool]) -> float:
        return sum(len(r) > k and alike(r[0].lower(), r[k].lower()) for r in rows) / len(rows)

    columns = range(1, min(max(map(len, rows), default=0), 30))
    likely = [k for k in columns if share(k, lambda form, cell: form[:2] == cell[:2]) > 0.5]
    column = min(named[:1] or likely, key=lambda k: rows and share(k, str.__eq__), default=None)
    if column is None:
        return lambda cells: None
    tagged = bool(rows) and share(column, lambda _, cell: bool(_PART_OF_SPEECH.search(cell))) > 0.5

    def lemma_of(cells: list[str]) -> str | None:
        lemma = cells[column].strip(" |").partition("|")[0] if len(cells) > column else ""
        return None if lemma in _NO_LEMMA else _PART_OF_SPEECH.sub("", lemma) if tagged else lemma

    return lemma_of
