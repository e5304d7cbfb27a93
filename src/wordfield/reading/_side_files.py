"""The files that steer reading: word lists and the metadata table."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .._errors import WordfieldError, warn
from ._decoding import decode, lines
from ._documents import ReadLog
from ._settings import ReadSettings
from ._sources import suffix_of
from ._table import Row
from ._unpacking import blocks, naming, open_bytes
from .formats._rows import open_table

_COMMENT = re.compile(r"(?:^|\s)[#|].*")
_LISTED_WORD = re.compile(r'[^\s,;"]+')


def require_file(path: Path) -> None:
    if not path.is_file():
        raise WordfieldError(f"There is no file called {path}. Check the path.")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Iterable[bytes], ReadLog]]:
    require_file(path)
    record = ReadLog()
    with open_bytes(path) as stream, naming(path):
        yield blocks(stream, path.stat().st_size), record
    for warning in record.warnings:
        warn(f"{path.name}: {warning}")


def read_words(
    words: str | os.PathLike[str] | Iterable[str] | None, settings: ReadSettings
) -> tuple[str, ...]:
    """A word list, spelled as the corpus will be."""
    if isinstance(words, str | os.PathLike):
        with _opened(Path(words)) as (data, record):
            text = lines(decode(data, None, record))
            words = [word for line in text for word in _listed(line, settings.tokenized)]
    listed = [] if words is None else list(words)
    if not all(isinstance(word, str) for word in listed):
        raise WordfieldError("A word list holds strings only.")
    return tuple(sorted({settings.tokenizer.normalize(word) for word in listed}))


def _listed(line: str, exact: bool) -> list[str]:
    return line.split() if exact else _LISTED_WORD.findall(_COMMENT.sub("", line))


@contextmanager
def read_table(
    path: Path, wanted: Sequence[str]
) -> Iterator[tuple[list[str], list[Row], list[str]]]:
    """A metadata table's column names and rows, and a list for warnings about it."""
    with _opened(path) as (data, record):
        table = open_table(data, suffix_of(path.name), wanted, None, record)
        rows = list(table.rows)
        names = table.names()
        padded = [Row(line, cells + [""] * (len(names) - len(cells))) for line, cells in rows]
        yield names, padded, record.warnings
