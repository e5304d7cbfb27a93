"""The files that steer reading: word lists and the metadata table."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .._errors import WordfieldError, some, warn
from ._decoding import LIST_ENCODINGS, decode, lines
from ._documents import Record
from ._settings import Settings
from ._sources import Source, stem
from ._table import Row
from ._unpacking import blocks, naming, open_bytes
from ._values import group_name
from .formats._rows import open_table

_COMMENT = re.compile(r"(?:^|\s)[#|].*")
_LISTED_WORD = re.compile(r'[^\s,;"]+')

Key = tuple[str, ...]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Iterable[bytes], Record]]:
    if not path.is_file():
        raise WordfieldError(f"There is no file called {path}. Check the path.")
    record = Record()
    with open_bytes(path) as stream, naming(path):
        yield blocks(stream, path.stat().st_size), record
    for warning in record.warnings:
        warn(f"{path.name}: {warning}")


def read_words(
    words: str | os.PathLike[str] | Iterable[str] | None, settings: Settings
) -> tuple[str, ...]:
    """A word list, spelled as the corpus will be."""
    if isinstance(words, str | os.PathLike):
        with _opened(Path(words)) as (data, record):
            text = lines(decode(data, None, record, LIST_ENCODINGS))
            words = [word for line in text for word in _listed(line, settings.tokenized)]
    listed = [] if words is None else list(words)
    if not all(isinstance(word, str) for word in listed):
        raise WordfieldError("A word list holds strings only.")
    return tuple(sorted({settings.tokenizer.normalize(word) for word in listed}))


def _listed(line: str, exact: bool) -> list[str]:
    return line.split() if exact else _LISTED_WORD.findall(_COMMENT.sub("", line))


def read_metadata(path: Path, sources: Sequence[Source], settings: Settings) -> dict[Source, str]:
    """The group of each file that the table has a row for, in the table's order."""
    wanted = [settings.group_by or "group"]
    with _opened(path) as (data, record):
        suffix = path.suffix.lower()
        table = open_table(data, suffix, wanted, None, record, LIST_ENCODINGS)
        column = table.column(wanted, "--group-by")
        rows, index = list(table.rows), _index(sources)
        names = _file_column(rows, len(table.columns), index, sources)
        groups: dict[Source, str] = {}
        unmatched = []
        for line, cells in rows:
            source = _only(_matches(cells[names], index), cells[names], line)
            if source is None:
                unmatched.append(f'"{cells[names]}" (line {line:,})')
                continue
            group = group_name(cells[column], settings.bin, line)
            if groups.setdefault(source, group) != group:
                raise WordfieldError(
                    f'line {line:,} puts {source.file} in "{group}", but an earlier line put it '
                    f'in "{groups[source]}". Keep one row for each file.'
                )
        if unmatched:
            record.warnings.append(f"no file was found for {some(unmatched)}.")
    return groups


def _key(parts: Iterable[str]) -> Key:
    return tuple(unicodedata.normalize("NFC", part).strip().casefold() for part in parts)


def _index(sources: Sequence[Source]) -> dict[Key, list[Source]]:
    """The files that each ending of a path, with or without its extensions, could mean."""
    index = defaultdict(list)
    for source in sources:
        *folders, name = source.place
        for spelling in {name, Path(name).stem, stem(name)}:
            key = _key([*folders, spelling])
            for start in range(len(key)):
                index[key[start:]].append(source)
    return dict(index)


def _matches(cell: str, index: dict[Key, list[Source]]) -> list[Source]:
    """The files that share the longest ending with `cell`, which may come from another machine."""
    key = _key(re.split(r"[/\\]", cell))
    endings = (key[start:] for start in range(len(key)))
    return next((index[ending] for ending in endings if ending in index), [])


def _file_column(
    rows: list[Row], width: int, index: dict[Key, list[Source]], sources: Sequence[Source]
) -> int:
    """The column that names the most files."""
    named = [{s for row in rows for s in _matches(row.cells[k], index)} for k in range(width)]
    if sources and not any(named):
        raise WordfieldError(
            f'no column names the files. Add one with names like "{sources[0].place[-1]}".'
        )
    return max(range(width), key=lambda k: len(named[k]))


def _only(matches: list[Source], cell: str, line: int) -> Source | None:
    if len(matches) > 1:
        raise WordfieldError(
            f'"{cell}" on line {line:,} could be {" or ".join(s.file for s in matches[:3])}. '
            "Write it with its folder and extension."
        )
    return matches[0] if matches else None
