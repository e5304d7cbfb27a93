"""The steps of reading, in order. Imported on first use, as they need the heavy libraries."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import WordfieldError
from .._progress import Report
from .._workers import Workers
from ..reading._settings import Settings
from ..reading._side_files import read_metadata, read_words
from ..reading._sources import find
from ._assemble import assemble, filled_parts
from ._corpus import Corpus
from ._grouping import assign_files, assign_texts
from ._merge import merge
from ._tasks import read_shards
from ._texts import read_texts


class WordLists(NamedTuple):
    """The stop list and the keep list, each as words, a path or None."""

    stop: Any
    keep: Any

    @property
    def paths(self) -> list[Path]:
        return [Path(words) for words in self if isinstance(words, str | os.PathLike)]

    def added_to(self, settings: Settings) -> Settings:
        stop, keep = (read_words(words, settings) for words in self)
        return replace(settings, stop_words=stop, keep_words=keep)


def from_files(
    paths: Iterable[Any],
    settings: Settings,
    lists: WordLists,
    metadata: str | os.PathLike[str] | None,
    workers: Workers,
    progress: Report,
) -> Corpus:
    settings = lists.added_to(settings)
    tables = [] if metadata is None else [Path(metadata)]
    sources, passed_over = find([_path(path) for path in paths], lists.paths + tables)
    groups = None
    if tables:
        settings = replace(settings, metadata=tables[0].name)
        groups = read_metadata(tables[0], sources, settings)
    shard = merge(read_shards(sources, settings, workers, progress))
    assigned = assign_files(
        {k: shard.parts[k] for k in filled_parts(shard)}, sources, groups, settings
    )
    return assemble(shard, [source.file for source in sources], assigned, settings, passed_over)


def _path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise WordfieldError("Give either paths or lists of tokens, not a mixture of the two.")
    if path == "":
        raise WordfieldError("An empty path was given. Name a file or a folder.")
    return Path(path)


def from_objects(
    texts: Any, groups: Mapping[str, Iterable[str]] | None, settings: Settings, lists: WordLists
) -> Corpus:
    shard, names, settings = read_texts(texts, settings)
    assigned = assign_texts({k: shard.parts[k] for k in filled_parts(shard)}, names, groups or {})
    return assemble(shard, names, assigned, lists.added_to(settings), [])
