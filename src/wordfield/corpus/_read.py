"""The three ways to a corpus: from files, from Python objects, and the bundled sample."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from .._errors import WordfieldError
from .._files import PathLike, protect
from .._progress import Report, silent
from .._workers import Workers
from ..reading import (
    MAX_WORDS,
    ReadSettings,
    checked_bin,
    checked_kinds,
    checked_language,
    find,
    read_words,
)
from ._assemble import assemble
from ._attach import MetadataSource, files_of, sources_of
from ._corpus import Corpus
from ._inputs import read_files, read_texts
from ._metadata import Origin
from ._view import columns_to_group_by, names_of

TextOrTokens = str | Iterable[str]
WordList = PathLike | Iterable[str]
WordLists = tuple[WordList | None, WordList | None]  # The stop list and the keep list.

_SAMPLE = Path(__file__).parent / "sample"
SAMPLE_FOLDERS = (_SAMPLE / "Shakespeare", _SAMPLE / "Bible")


def read(
    paths: PathLike | Iterable[PathLike] | Iterable[Iterable[str]],
    *,
    min_count: int | None = None,
    max_words: int = MAX_WORDS,
    stop_words: WordList | None = None,
    keep_words: WordList | None = None,
    keep_case: bool = False,
    tokenized: bool = False,
    encoding: str | None = None,
    lemma: bool = False,
    text_column: str | None = None,
    metadata: PathLike | Sequence[PathLike] | None = None,
    group_by: str | Sequence[str] | None = None,
    bin: int | str | None = None,
    where: str | None = None,
    language: str | None = None,
    include: str | Iterable[str] | None = None,
    threads: int | None = None,
    client: Any = None,
    progress: Report | None = None,
) -> Corpus:
    """Read files, folders and zip archives. A file is a book, and a folder groups its books.

    Lists of tokens in place of paths are passed to `from_texts`.

    Args:
        min_count: Keep words that occur this often. By default from 1 to 10, by corpus size.
        max_words: Keep at most this many words, the most frequent.
        stop_words: Words, or the path of a file of words, never to keep.
        keep_words: Words, or the path of a file of words, to keep however rare they are.
        keep_case: Count "Rose" and "rose" as two words.
        tokenized: Split at white space only, and keep every token exactly as it is.
        encoding: The encoding of the texts. By default it is detected, file by file.
        lemma: Read the lemmas of CoNLL-U and vertical files, not their word forms.
        text_column: The column of a table that holds the text.
        metadata: A table with a row for each file, a pattern on the files' names such as
            "{year}_{author}", or a list of those. "table.csv#id" joins on the column "id".
        group_by: The column, or the columns, whose values name the groups.
        bin: Group numbers into ranges this wide, or dates by "year", "month" or "day".
        where: Read only the documents that pass this filter, such as "year >= 1900".
        language: The texts' language, as a code such as "tr", where words depend on it.
        include: Kinds of text to read that are otherwise left out, such as "notes" or "stage".
        threads: How many files to read at once. The result does not depend on it.
        client: A Dask client, whose workers then read the files. They must see the same paths.
        progress: Called with a `Progress` as the work goes on.

    Returns a `Corpus`. Raises `WordfieldError`, with the file and the cause, for input that
    cannot be read; in a folder, such a file is skipped with a `WordfieldWarning`.

    >>> corpus = read("speeches.csv", group_by="year", bin=10)
    """
    by, lists = names_of(group_by), (stop_words, keep_words)
    tables = sources_of(metadata, by)
    columns_to_group_by(by, bin, [])
    settings = ReadSettings(
        min_count=min_count,
        max_words=max_words,
        keep_case=keep_case,
        tokenized=tokenized,
        encoding=encoding,
        lemma=lemma,
        text_column=text_column,
        group_by=by[0] if len(by) == 1 else tuple(by) or None,
        bin=checked_bin(bin),
        where=where,
        language=checked_language(language),
        include=checked_kinds(include),
    )
    items: Any = [paths] if isinstance(paths, str | os.PathLike) else paths
    if not isinstance(items, Mapping):
        rest = iter(items)
        first = next(rest, None)
        if first is None:
            raise WordfieldError("Nothing to read: 0 tokens. Give a file or a folder of texts.")
        items = chain([first], rest)
        if isinstance(first, str | os.PathLike):
            with Workers(threads, client) as workers:
                return _from_files(items, settings, lists, tables, workers, progress or silent)
    if tables or by or where:
        raise WordfieldError(
            "where, metadata and group_by are for files. Use from_texts(groups=...)."
        )
    return _from_objects(items, {}, settings, lists)


def from_texts(
    texts: Iterable[TextOrTokens] | Mapping[str, TextOrTokens],
    *,
    groups: Mapping[str, Iterable[str]] | None = None,
    min_count: int | None = None,
    max_words: int = MAX_WORDS,
    stop_words: WordList | None = None,
    keep_words: WordList | None = None,
    keep_case: bool = False,
    tokenized: bool = False,
    language: str | None = None,
    include: str | Iterable[str] | None = None,
) -> Corpus:
    """Make a corpus of strings, which are tokenised, or of token lists, which are kept exactly.

    A mapping names its books. Otherwise they are "book 1", "book 2" and so on, but more than
    1,000 texts become the documents of a single book. `groups` maps group names to book names;
    a book that it leaves out is a group by itself. The other settings are those of `read`.
    Returns a `Corpus`, and raises `WordfieldError` if there are no words, or a text is neither.

    >>> from_texts({"one": "A cat.", "two": "A dog."}).counts["a"]
    2
    """
    settings = ReadSettings(
        min_count,
        max_words,
        keep_case,
        tokenized,
        language=checked_language(language),
        include=checked_kinds(include),
    )
    return _from_objects(texts, groups or {}, settings, (stop_words, keep_words))


def sample(**settings: Any) -> Corpus:
    """The `Corpus` of Shakespeare and the King James Bible, with the settings of `read`."""
    return read(SAMPLE_FOLDERS, **settings)


def _from_files(
    paths: Iterable[Any],
    settings: ReadSettings,
    lists: WordLists,
    tables: list[MetadataSource],
    workers: Workers,
    progress: Report,
) -> Corpus:
    settings, side_files = _with_lists(settings, lists)
    side_files += files_of(tables)
    names = [table if isinstance(table, str) else table.name for table in tables]
    settings = replace(settings, metadata=", ".join(names) or None)
    sources, passed_over = find(list(map(_path, paths)), side_files)
    shard, origins = read_files(sources, settings, workers, progress), []
    for source, record in zip(sources, shard.records, strict=True):
        origins.append(Origin(source.file, source.place, source.book, source.group, record.columns))
        if not record.failure:
            protect(source.path)
            for part in record.parts:
                protect(Path(source.path.absolute().anchor, *part))
    return assemble(shard, origins, settings, passed_over, tables)._read_with(side_files)


def _path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise WordfieldError("Give either paths or lists of tokens, not a mixture of the two.")
    if path == "":
        raise WordfieldError("An empty path was given. Name a file or a folder.")
    return Path(path)


def _from_objects(
    texts: Any, groups: Mapping[str, Iterable[str]], settings: ReadSettings, lists: WordLists
) -> Corpus:
    if not isinstance(groups, Mapping):
        raise TypeError('groups maps each group to its books, as in {"plays": ["Hamlet"]}.')
    shard, names = read_texts(texts, settings)
    known, group_of = set(names), dict[str, str]()
    for group, books in groups.items():
        for book in map(str, [books] if isinstance(books, str) else books):
            if book not in known:
                raise WordfieldError(f'The group "{group}" names "{book}", which is not a book.')
            if group_of.setdefault(book, str(group)) != str(group):
                raise WordfieldError(f'"{book}" is in two groups. Put each book in one.')
    if any(record.format == "tokens" for record in shard.records):
        settings = replace(settings, tokenized=True)
    settings, side_files = _with_lists(settings, lists)
    origins = [Origin(name, (name,), name, group_of.get(name, name)) for name in names]
    return assemble(shard, origins, settings, order=list(group_of.values()))._read_with(side_files)


def _with_lists(settings: ReadSettings, lists: WordLists) -> tuple[ReadSettings, list[Path]]:
    """The settings with the words of the lists, and the files that gave those."""
    stop, keep = (read_words(words, settings) for words in lists)
    files = [Path(words) for words in lists if isinstance(words, str | os.PathLike)]
    return replace(settings, stop_words=stop, keep_words=keep), files
