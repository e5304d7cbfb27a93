"""The steps of reading, in order. Imported on first use, as they need the heavy libraries."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import WordfieldError
from .._files import protect
from .._progress import Report
from .._workers import Workers
from ..reading import ReadSettings, find, read_words
from ._assemble import assemble
from ._attach import MetadataSource, files_of
from ._corpus import Corpus
from ._grouping import Origin
from ._tasks import read_shards
from ._texts import read_texts


class WordLists(NamedTuple):
    """The stop list and the keep list, each as words, a path or None."""

    stop: Any
    keep: Any

    @property
    def paths(self) -> list[Path]:
        return [Path(words) for words in self if isinstance(words, str | os.PathLike)]

    def added_to(self, settings: ReadSettings) -> ReadSettings:
        stop, keep = (read_words(words, settings) for words in self)
        return replace(settings, stop_words=stop, keep_words=keep)


def from_files(
    paths: Iterable[Any],
    settings: ReadSettings,
    lists: WordLists,
    metadata: list[MetadataSource],
    workers: Workers,
    progress: Report,
) -> Corpus:
    settings = lists.added_to(settings)
    tables = files_of(metadata)
    sources, passed_over = find([_path(path) for path in paths], lists.paths + tables)
    names = [source if isinstance(source, str) else source.name for source in metadata]
    settings = replace(settings, metadata=", ".join(names) or None)
    shard = read_shards(sources, settings, workers, progress)
    origins = [Origin(source.file, source.place, source.book, source.group) for source in sources]
    for source, record in zip(sources, shard.records, strict=True):
        if not record.failure:
            protect(source.path)
            for part in record.parts:
                protect(Path(source.path.absolute().anchor, *part))
    corpus = assemble(shard, origins, settings, passed_over, metadata)
    return corpus._read_with(lists.paths + tables)


def _path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise WordfieldError("Give either paths or lists of tokens, not a mixture of the two.")
    if path == "":
        raise WordfieldError("An empty path was given. Name a file or a folder.")
    return Path(path)


def from_objects(
    texts: Any, groups: Mapping[str, Iterable[str]] | None, settings: ReadSettings, lists: WordLists
) -> Corpus:
    shard, names, settings = read_texts(texts, settings)
    group_of = _groups_of_books(names, groups or {})
    origins = [Origin(name, (name,), name, group_of.get(name, name)) for name in names]
    corpus = assemble(shard, origins, lists.added_to(settings), order=list(group_of.values()))
    return corpus._read_with(lists.paths)


def _groups_of_books(names: list[str], groups: Mapping[str, Iterable[str]]) -> dict[str, str]:
    group_of: dict[str, str] = {}
    known = set(names)
    if not isinstance(groups, Mapping):
        raise TypeError('groups maps each group to its books, as in {"plays": ["Hamlet"]}.')
    for group, books in groups.items():
        for book in map(str, [books] if isinstance(books, str) else books):
            if book not in known:
                raise WordfieldError(f'The group "{group}" names "{book}", which is not a book.')
            if group_of.setdefault(book, str(group)) != str(group):
                raise WordfieldError(f'"{book}" is in two groups. Put each book in one.')
    return group_of
