"""CoNLL-U treebanks. `# newdoc` starts a document, and the comments beside it describe that."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from .._limits import UnreadableError
from ._split_text import SentencePlace, SplitWord

_COLUMNS = 10
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s*$|[ _]id\b)")
_ENTRY = re.compile(r"#\s*(?:newdoc[ _]|meta::)?([^=]{1,60}?)\s*=(.*)")
# With its translations, such as text_en.
_OF_A_SENTENCE = re.compile(
    r"(?:sent[_ ]|s_|newpar|global\.|translit|text\[).*|text(?:_(?!id)[a-z]{2,3}|_english|_ortho)?"
    r"|speaker|addressee"
)
_CONTRACTION = re.compile(r"([0-9]{1,6})-([0-9]{1,6})")  # Its words follow it.
_TEXT = re.compile(r"#\s*text\s*=(.*)")


def conllu_words(lines: Iterable[str]) -> Iterator[tuple[SentencePlace, SplitWord]]:
    place, comments, rows = SentencePlace(0, {}, 0), list[str](), list[list[str]]()
    for number, line in enumerate(chain(lines, [""]), 1):
        if line.strip() and line[0] != "#":
            if not rows:
                place = place._replace(line=number)
            rows.append(_cells(number, line))
            continue
        if rows:
            if any(map(_NEW_DOCUMENT.match, comments)):
                place = SentencePlace(place.line, _described(comments), place.line)
            text = next((found[1] for found in map(_TEXT.match, comments) if found), "")
            yield from ((place, word) for word in _sentence(rows, text))
            comments, rows = [], []
        comments += [line] * line.startswith("#")


def _sentence(rows: list[list[str]], text: str) -> Iterator[SplitWord]:
    """The words, spelled and spaced as in the sentence's `text` as far as that agrees with them."""
    rest, spaced, text = (row for row in rows if "." not in row[0]), True, f" {text}"
    for row in rest:
        span = _CONTRACTION.fullmatch(row[0])
        words = list(islice(rest, max(int(span[2]) - int(span[1]) + 1, 0))) if span else [row]
        written = [word[1] for word in words]
        if "".join(written) != row[1]:
            written = [row[1]] + [""] * len(words)
        if agrees := text.lstrip().startswith(row[1]):
            spaced = text[:1].isspace()
        text = text.lstrip()[len(row[1]) :] if agrees else ""
        for (_, form, lemma, part_of_speech, *_), shown in zip(words, written, strict=False):
            known = lemma != "_" or form == "_"
            yield SplitWord(
                form, lemma if known else None, part_of_speech == "PUNCT", spaced, shown
            )
            spaced = False
        spaced = "SpaceAfter=No" not in row[9] + "".join(word[9] for word in words[-1:])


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
    names = ((entry[0].partition("=")[0].strip("# \t"), entry) for entry in entries)
    return {e[1]: e[2].strip() for name, e in names if not _OF_A_SENTENCE.fullmatch(name)}
