"""CoNLL-U treebanks, by form or by lemma."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from .._documents import Record, Segment, marked, unmarked
from .._limits import UnreadableError
from .._settings import Settings

_COLUMNS = 10
_LONGEST_SEGMENT = 500  # Rows.

Row = tuple[int, list[str]]


def sentences(lines: Iterable[str], settings: Settings, record: Record) -> Iterator[Segment]:
    """A segment for each sentence. Its text shows the forms, even when its tokens are lemmas."""
    record.format = "CoNLL-U"
    for blank, block in groupby(enumerate(lines, 1), lambda entry: not entry[1].strip()):
        rows = (_row(number, line) for number, line in block if not blank and line[0] != "#")
        while sentence := list(islice(rows, _LONGEST_SEGMENT)):
            yield _segment(sentence, settings, record)
    if missing := record.removed.pop("no lemma", 0):
        record.warnings.append(f"{missing:,} words have no lemma, so their forms were read.")


def _row(number: int, line: str) -> Row:
    cells = line.rstrip("\n").split("\t")
    if len(cells) < _COLUMNS or not cells[0][:1].isdigit():
        raise UnreadableError(
            f"line {number:,} is not CoNLL-U, which has a word's number and nine more columns, "
            "with tabs between them. Mend that line."
        )
    return number, cells


def _segment(rows: list[Row], settings: Settings, record: Record) -> Segment:
    normalize = settings.tokenizer.normalize
    shown, tokens = [], []
    for _, (index, form, lemma, part_of_speech, *others) in rows:
        if not index.isdigit():  # A contraction, whose words follow it, or an elided word.
            continue
        unknown = settings.lemma and lemma == "_" != form
        word = normalize(lemma if settings.lemma and not unknown else form)
        wordless = part_of_speech == "PUNCT" or not any(map(str.isalnum, form))
        if not word.strip() or (wordless and not settings.tokenized):
            shown.append(unmarked(form))
        else:
            record.removed["no lemma"] += unknown
            shown.append(marked(form))
            tokens.append(word)
        shown.append("" if "SpaceAfter=No" in others[5] else " ")
    return Segment("".join(shown), rows[0][0], tokens)
