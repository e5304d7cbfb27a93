"""The files that steer reading: word lists and the metadata table."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._errors import WordfieldError, warn
from ._decoding import open_text
from ._documents import ReadLog
from ._settings import ReadSettings
from ._sources import suffix_of
from ._table import Row
from ._unpacking import blocks, naming, open_bytes
from .formats._rows import open_table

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
        with open_text(words) as text:
            words = [word for line in text for word in _listed(line, settings.tokenized)]
    listed = [] if words is None else list(words)
    if not all(isinstance(word, str) for word in listed):
        raise WordfieldError("A word list holds strings only.")
    return tuple(sorted({settings.tokenizer.normalize(word) for word in listed}))


def _listed(line: str, exact: bool) -> list[str]:
    return line.split() if exact else _LISTED_WORD.findall(_COMMENT.sub("", line))


def read_table(path: Path, wanted: Sequence[str]) -> tuple[list[str], list[Row]]:
    """The column names and the rows of a table, whose header should have a `wanted` column."""
    _require_file(path)
    record = ReadLog()
    with open_bytes(path) as stream, naming(path):
        data = blocks(stream, path.stat().st_size)
        table = open_table(data, suffix_of(path.name), wanted, None, record)
        rows, names = list(table.rows), table.names()
    for warning in record.warnings:
        warn(f"{path.name}: {warning}")
    return names, [Row(line, cells + [""] * (len(names) - len(cells))) for line, cells in rows]
