"""The files that steer reading: word lists and the metadata table."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._errors import WordfieldError, warn
from ._documents import ReadLog
from ._limits import naming
from ._settings import ReadSettings
from ._sources import suffix_of
from ._unpacking import blocks, open_bytes, open_text
from .formats._rows import open_table
from .formats._tables import Row

# A list of names has too few accents to tell these code pages from that of Western Europe.
_EXCLUDED = ("cp1250", "cp1257", *(f"iso8859-{part}" for part in (2, 3, 4, 10, 13, 14, 16)))
_COMMENT = re.compile(r"(?:^|\s)[#|].*")
_LISTED_WORD = re.compile(r'[^\s,;"]+')


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise WordfieldError(f"There is no file called {path}. Check the path.")


def read_words(
    words: str | os.PathLike[str] | Iterable[str] | None, settings: ReadSettings
) -> tuple[str, ...]:
    """A word list, spelled as the corpus will be."""
    if isinstance(words, str | os.PathLike):
        _require_file(Path(words))
        with open_text(words, excluded=_EXCLUDED) as lines:
            text = "".join(lines)
        words = text.split() if settings.tokenized else _LISTED_WORD.findall(_COMMENT.sub("", text))
    listed = [] if words is None else list(words)
    if not all(isinstance(word, str) for word in listed):
        raise WordfieldError("A word list holds strings only.")
    return tuple(sorted(set(map(settings.tokenizer.normalize, listed))))


def read_table(path: Path, wanted: Sequence[str]) -> tuple[list[str], list[Row]]:
    """The column names and the rows of a table, whose header should have a `wanted` column."""
    _require_file(path)
    record = ReadLog()
    with open_bytes(path) as stream, naming(path):
        data = blocks(stream, path.stat().st_size)
        table = open_table(data, suffix_of(path.name), wanted, record, _EXCLUDED)
        rows, names = list(table.rows), table.names()
    for warning in record.warnings:
        warn(f"{path.name}: {warning}")
    return names, [Row(line, cells + [""] * (len(names) - len(cells))) for line, cells in rows]
