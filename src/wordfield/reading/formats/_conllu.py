"""CoNLL-U treebanks. `# newdoc` starts a document, and the comments beside it describe that."""

import re
from collections.abc import Iterable, Iterator

from .._limits import UnreadableError
from ._split_text import Place, Word

_COLUMNS = 10
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s*$|[ _]id\b)")
_ENTRY = re.compile(r"#\s*(?:newdoc[ _]|meta::)?([^=]{1,60}?)\s*=(.*)")
_OF_A_SENTENCE = re.compile(r"sent|text|newpar|s_|global\.|translit|speaker|addressee")


def conllu_words(lines: Iterable[str]) -> Iterator[tuple[Place, Word]]:
    place, spaced, glued_from = Place(0, {}, 0), True, ""
    comments: list[str] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            place = place._replace(line=0)
            continue
        if line[0] == "#":
            comments.append(line)
            continue
        index, form, lemma, part_of_speech, *others = _cells(number, line)
        if any(map(_NEW_DOCUMENT.match, comments)):
            place = Place(number, _described(comments), number)
        place, comments = place if place.line else place._replace(line=number), []
        glued = "SpaceAfter=No" in others[5]
        if index.isdigit():
            known = lemma != "_" or form == "_"
            yield place, Word(form, lemma if known else None, part_of_speech == "PUNCT", spaced)
            spaced, glued_from = (
                not glued and index != glued_from,
                glued_from * (index != glued_from),
            )
        elif glued and "-" in index:  # A contraction, whose words follow it.
            glued_from = index.partition("-")[2]


def _cells(number: int, line: str) -> list[str]:
    cells = line.rstrip("\n").split("\t")
    if len(cells) < _COLUMNS or not cells[0][:1].isdigit():
        raise UnreadableError(
            f"line {number:,} is not CoNLL-U, which has a word's number and nine more columns, "
            "with tabs between them. Mend that line."
        )
    return cells


def _described(comments: list[str]) -> dict[str, str]:
    entries = filter(None, map(_ENTRY.match, comments))
    return {e[1]: e[2].strip() for e in entries if not _OF_A_SENTENCE.match(e[0].lstrip("# "))}
