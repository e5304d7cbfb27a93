"""Files that are not texts: word lists, tables of metadata, and what other packages read."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .._errors import WordfieldError, warn
from .._files import protect
from ._limits import UnreadableError, naming
from ._settings import ReadLog, ReadSettings
from ._sources import suffix_of
from ._unpacking import as_lines, blocks, decode, unpacked
from .formats._tables import RawRow, open_table

# A list of names has too few accents to tell these code pages from that of Western Europe.
_EXCLUDED = ("cp1250", "cp1257", *(f"iso8859-{part}" for part in (2, 3, 4, 10, 13, 14, 16)))
_COMMENT = re.compile(r"(?:^|\s)[#|].*")
_LISTED_WORD = re.compile(r'[^\s,;"]+')


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, unpacking .gz, .bz2 and .xz. No output of this process then replaces it."""
    if not path.is_file():
        raise WordfieldError(f"There is no file called {path}. Check the path.")
    protect(path)
    with naming(path, UnreadableError), path.open("rb") as raw:
        yield unpacked(raw, path.name)


@contextmanager
def _opened(path: Path, record: ReadLog) -> Iterator[Iterator[bytes]]:
    with open_bytes(path) as stream, naming(path):
        yield blocks(stream, path.stat().st_size)
    for warning in record.warnings:
        warn(f"{path.name}: {warning}")


def read_lines(
    path: Path, encoding: str | None = None, excluded: Sequence[str] = ()
) -> Iterator[str]:
    """The lines of a list or a table, each with its newline."""
    record = ReadLog(ReadSettings(encoding=encoding), excluded)
    with _opened(path, record) as data:
        yield from as_lines(decode(data, record))


def read_words(
    words: str | os.PathLike[str] | Iterable[str] | None, settings: ReadSettings
) -> tuple[str, ...]:
    """A word list, spelled as the corpus will be."""
    if isinstance(words, str | os.PathLike):
        text = "".join(read_lines(Path(words), excluded=_EXCLUDED))
        words = text.split() if settings.tokenized else _LISTED_WORD.findall(_COMMENT.sub("", text))
    listed = [] if words is None else list(words)
    if not all(isinstance(word, str) for word in listed):
        raise WordfieldError("A word list holds strings only.")
    return tuple(sorted(set(map(settings.tokenizer.normalize, listed))))


def read_table(path: Path, wanted: Sequence[str]) -> tuple[list[str], list[RawRow]]:
    """The column names and the rows of a table, whose header should have a `wanted` column."""
    record = ReadLog(excluded=_EXCLUDED)
    with _opened(path, record) as data:
        table = open_table(data, suffix_of(path.name), wanted, record)
        rows, names = list(table.rows), table.names()
    return names, [RawRow(line, cells + [""] * (len(names) - len(cells))) for line, cells in rows]
