"""A corpus: token ids, and the books, groups and documents that they fall into."""

import hashlib
import json
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, counted, require_at_least
from .._files import file_checksum, protect_sources
from .._workers import ranges
from ..reading import checked_bin
from ._index import PositionIndex
from ._metadata import Metadata, MetadataTable, pack_columns
from ._passages import Citations, Passage
from ._search import search
from ._text import TextStore
from ._view import AS_READ, View, columns_to_group_by, names_of
from ._vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Books = Iterable[str] | str | None  # The names of books or groups; None is all.

_CHUNK = 1 << 22
_WORD_ARRAYS = ("ids", "words", "other_words", "counts", "document_starts", "book_starts", "lines")
# The other arrays, after the entry of the header that promises them.
_PROMISED = {
    "columns": ("metadata_cells", "metadata_codes"),
    "has_lemmas": ("lemmas", "lemma_ids"),
    "has_places": ("place_starts", "places"),
}


class Corpus:
    """Texts as token ids. Made by `read`, `from_texts` or `sample`, or by `Model.regroup`.

    A filter hides documents from the books, groups, metadata, counts and searches. The `ids`,
    `n_tokens` and `vocabulary` stay whole, so that a position means the same with any filter.
    """

    def __init__(
        self,
        arrays: Mapping[str, NDArray[Any]],
        header: Mapping[str, Any],
        like: "Corpus | None" = None,
    ) -> None:
        """`like` is a corpus of the same tokens, whose vocabulary and index are shared."""
        self._arrays, self._header, self._like = arrays, header, like
        self.view: dict[str, Any] | None = header.get("view")
        self._view = View(arrays, header)
        self.n_tokens: int = header["n_tokens"]
        self.vocabulary: Vocabulary = (
            like.vocabulary if like else Vocabulary(arrays, header["settings"])
        )

    def __repr__(self) -> str:
        shown = f"{self.book_sizes.sum():,} of " if self.filtered else ""
        return (
            f"<Corpus: {shown}{self.n_tokens:,} tokens, {len(self.vocabulary):,} words kept, "
            f"{counted(len(self.books), 'book')} in {counted(len(self.groups), 'group')}>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.to_arrays(text=True)

    @property
    def books(self) -> list[str]:
        """The names of the books."""
        return self._view.books.names

    @property
    def groups(self) -> dict[str, list[str]]:
        """The books of each group."""
        return self._view.books.groups

    @property
    def metadata(self) -> Metadata:
        """Each column's name, and its value for each document."""
        return self._view.metadata

    @cached_property
    def counts(self) -> Mapping[str, int]:
        """How often each kept word occurs, most frequent first."""
        counts = self.book_counts().sum(axis=0) if self.filtered else self.vocabulary.counts
        pairs = zip(self.vocabulary.words, counts.tolist(), strict=True)
        return MappingProxyType(dict(sorted(pairs, key=lambda pair: -pair[1])))

    @cached_property
    def ids(self) -> NDArray[np.int32]:
        """Every token in order, read-only. An id below `len(vocabulary)` is a kept word."""
        return np.asarray(self._arrays["ids"])

    @cached_property
    def book_starts(self) -> NDArray[np.int64]:
        """The position of each book's first token, and then the number of tokens.

        Raises `WordfieldError` if regrouping has scattered the books or hidden a part of them.
        """
        steps = np.diff(self.document_books, prepend=-1)
        if len(steps) < len(self.document_starts) - 1 or (steps < 0).any():
            raise WordfieldError(
                "After this regrouping the books do not follow each other in ids, so they have no "
                "book_starts. Use spans(books), which gives each of their documents."
            )
        return np.append(self.spans()[steps > 0, 0], self.n_tokens)

    @cached_property
    def document_starts(self) -> NDArray[np.int64]:
        """The position of each document's first token, hidden ones too, and then `n_tokens`."""
        return np.asarray(self._arrays["document_starts"])

    @property
    def has_text(self) -> bool:
        """Whether passages have their original spelling: a model can be saved without it."""
        return bool(self._header["has_text"])

    def select(self, names: Books) -> list[int]:
        """The sorted indices of the books that these book or group names cover; None is all.

        Raises `WordfieldError`, with near names, for a name that is neither.
        """
        if names is None:
            return list(range(len(self.books)))
        names = [names] if isinstance(names, str) else names
        return sorted({book for name in names for book in self._view.books.called(name)})

    def spans(self, books: Sequence[int] | None = None) -> NDArray[np.int64]:
        """The (start, stop) in `ids` of each document of these books."""
        documents = self._view.documents
        if books is not None:
            documents = documents[self._view.books.documents_in(books)]
        return np.column_stack([self.document_starts[documents + k] for k in (0, 1)])

    def book_counts(self) -> "csr_array":
        """How often each kept word occurs in each book: (books, words)."""
        return self._book_counts

    @cached_property
    def _book_counts(self) -> "csr_array":
        return word_counts(self, self.spans(), self.document_books, len(self.books))

    def positions(self, word: str | int) -> NDArray[np.int64]:
        """Where in `ids` a word occurs, given the word or its id.

        Raises `UnknownWordError`, with the reason, for a word that is not kept.
        """
        word_id = self.vocabulary.lookup(word) if isinstance(word, str) else word
        positions = self._index.of(int(word_id))
        return positions[self.included(positions)] if self.filtered else positions

    def positions_of(self, ids: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The positions of many words, given their ids, and which of them stands at each."""
        positions, which = self._index.of_many(ids)
        shown = self.included(positions)
        return positions[shown], which[shown]

    def find(self, query: str) -> NDArray[np.int64]:
        """The sorted positions in `ids` at which a query's hits begin.

        A query is a word, a phrase, alternatives (`bear|bore`), a pattern (`bear*`) or a lemma
        (`{bear}`); `case:May` matches case. Raises `WordfieldError` if it cannot be parsed.

        >>> corpus.passages(corpus.find("social security")[:5])
        """
        return search(self, query).positions

    def regrouped(
        self,
        by: str | Sequence[str] | None = None,
        where: str | None = None,
        bin: int | str | None = None,
        metadata: Any = None,
    ) -> "Corpus":
        """The same ids and positions under other groups, a narrower filter, or more columns.

        With no `by` the groups stay. An empty `where` lifts the filter.
        """
        from ._attach import attached, files_of, sources_of  # Readers are slow to import.

        old, view, names = self._view, dict(self.view or AS_READ), names_of(by)
        arrays, header, added = dict[str, NDArray[Any]](), dict[str, Any](), list[str]()
        if sources := sources_of(metadata, names):
            known, added = attached(old.stored, old.as_read.columns(), sources, old.inputs)
            spelled = [*old.stored, *list(known)[len(old.stored) :]]  # Spelled as they were.
            arrays, header["columns"] = pack_columns(
                [replace(known._column(n), name=n) for n in spelled]
            )
        if bin is not None and not names:
            names = view["by"] or names_of(self._header["settings"]["group_by"])
        if names := columns_to_group_by(names, bin, added):
            view |= {"by": names, "bin": checked_bin(bin)}
        if where is not None:
            both = where and view["where"]
            view["where"] = f"({view['where']}) and ({where})" if both else where or None
        header["view"] = None if view == AS_READ else view
        digest = hashlib.sha256(json.dumps([self.fingerprint, header], sort_keys=True).encode())
        for array in arrays.values():
            digest.update(array.data)
        header = {**self._header, **header, "fingerprint": digest.hexdigest()}
        corpus = Corpus(ChainMap(arrays, self._arrays), header, self._like or self)  # type: ignore[arg-type]
        corpus._view.check(filter=bool(where), groups=bool(by or metadata))
        return corpus._read_with(files_of(sources))

    def unmatched(self, table: MetadataTable) -> list[str]:
        """The rows of a metadata table that describe no file or document of this corpus."""
        from ._join import best_join

        return best_join(table, self._view.known, self._view.inputs)[0].unmatched

    def _read_with(self, side_files: Iterable[Path]) -> "Corpus":
        """Note the word lists and tables that went into a new corpus, and protect its sources."""
        if files := [{"file": path.name, "sha256": file_checksum(path)} for path in side_files]:
            files = self._header.get("side_files", []) + files
            self._header = {**self._header, "side_files": files}
        protect_sources(self._header)
        return self

    @property
    def filtered(self) -> bool:
        """Whether a filter hides documents."""
        return bool(self.view and self.view["where"])

    @cached_property
    def whole(self) -> "Corpus":
        """The corpus without its filter."""
        return self.regrouped(where="") if self.filtered else self

    def included(self, positions: NDArray[Any]) -> NDArray[np.bool_]:
        """Which of these positions the filter lets through."""
        if self.filtered:
            return self.documents_of(positions) >= 0
        return np.ones(np.shape(positions), bool)

    def documents_of(self, positions: NDArray[Any]) -> NDArray[np.int64]:
        """The row of `spans` and of the metadata that holds each position, or -1 if hidden."""
        documents = self.document_starts.searchsorted(positions, "right") - 1
        return self._view.rows[documents] if self.filtered else documents

    def books_of(self, positions: NDArray[Any]) -> NDArray[np.int64]:
        """The index of the book that holds each position, or -1 if it is hidden."""
        documents = self.documents_of(positions)
        return np.where(documents < 0, -1, self.document_books[documents])

    def lines_of(self, positions: NDArray[Any]) -> NDArray[Any]:
        """The line of its file on which each position stands."""
        firsts, numbers = self._arrays["lines"]
        return np.asarray(numbers[firsts.searchsorted(positions, "right") - 1])

    @property
    def document_books(self) -> NDArray[np.int64]:
        """The index of each document's book."""
        return self._view.books.of_documents

    @cached_property
    def book_sizes(self) -> NDArray[np.int64]:
        """The tokens of each book."""
        return np.bincount(self.document_books, np.diff(self.spans())[:, 0]).astype(np.int64)

    @property
    def book_groups(self) -> NDArray[np.int64]:
        """The index of each book's group."""
        return self._view.books.group_codes

    @cached_property
    def _index(self) -> PositionIndex:
        if self._like:
            return self._like._index
        return PositionIndex(self.ids, len(self.vocabulary.type_counts))

    def passages(
        self, positions: Iterable[int], width: int = 12, lengths: Iterable[int] | None = None
    ) -> list[Passage]:
        """The `Passage` around each position: up to `width` words each way, in one document.

        With `lengths`, each passage's `word` is a phrase of so many tokens. Raises
        `WordfieldError` for a position outside the corpus.

        >>> print(corpus.passages(corpus.positions("beginning"), width=2)[0])
        Genesis, line 1: In the beginning God created
        """
        require_at_least(0, width=width)
        starts = [int(position) for position in positions]
        sizes = [1] * len(starts) if lengths is None else list(map(int, lengths))
        asked = list(zip(starts, sizes, strict=True))
        # In order of position, each block of text is unpacked once.
        found = {hit: self._passage(hit[0], width, hit[1]) for hit in sorted(set(asked))}
        return [found[hit] for hit in asked]

    def quote(self, first: int, position: int, last: int, end: int) -> tuple[str, str, str]:
        """The text from token `first` to token `last`, cut before `position` and after `end`."""
        if self.has_text:
            return self._store.quote(first, position, last, end)
        words = [self.vocabulary.types[i] for i in self.ids[first : last + 1]]
        k, n = position - first, end + 1 - first
        return " ".join([*words[:k], ""]), " ".join(words[k:n]), " ".join(["", *words[n:]])

    def _passage(self, position: int, width: int, length: int) -> Passage:
        if not 0 <= position < self.n_tokens:
            raise WordfieldError(f"Position {position} is outside 0 to {self.n_tokens - 1}.")
        document = int(self.document_starts.searchsorted(position, "right")) - 1
        if self._view.rows[document] < 0:
            return self.whole._passage(position, width, length)
        start, stop = self.document_starts[document : document + 2].tolist()
        end = min(position + max(length, 1), stop) - 1
        window = max(position - width, start), position, min(end + width, stop - 1), end
        return self._citations.passage(position, document, self.quote(*window))

    @cached_property
    def _citations(self) -> Citations:
        return Citations(self._arrays, self._header, self._view)

    @cached_property
    def _lemmas(self) -> tuple[list[str], NDArray[np.int32]] | None:
        """The lemmas that the files gave, and each token's index among them, or -1."""
        if not self._header.get("has_lemmas"):
            return None
        return json.loads(self._arrays["lemmas"].tobytes()), np.asarray(self._arrays["lemma_ids"])

    @cached_property
    def _store(self) -> TextStore:
        return TextStore(self._arrays, self.vocabulary.tokenizer)

    def describe(self) -> dict[str, Any]:
        """How the corpus was read: its settings, each input with its checksum, what was skipped."""
        facts = {key: self._header[key] for key in ("settings", "inputs", "skipped")}
        return deepcopy(facts | ({"regrouped": self.view} if self.view else {}))

    @cached_property
    def texts_checksum(self) -> str:
        """A hash of the files' contents and of the filter that they were read with, and no more."""
        checksums = sorted(entry["sha256"] for entry in self._header["inputs"])
        where = self._header["settings"].get("where")
        return hashlib.sha256(ascii([checksums, where]).encode()).hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the tokens, books, groups, inputs and settings: the key for caches."""
        if "fingerprint" in self._header:
            return str(self._header["fingerprint"])
        # What was skipped may be a build's own checkpoint, which must not make it another job.
        read = {k: v for k, v in self._header.items() if k not in ("skipped", "side_files")}
        digest = hashlib.sha256(json.dumps(read, sort_keys=True).encode())
        for array in self._token_arrays().values():
            digest.update(array.data)
        return digest.hexdigest()

    def _token_arrays(self) -> dict[str, NDArray[Any]]:
        others = (name for key in _PROMISED if self._header.get(key) for name in _PROMISED[key])
        return {name: self._arrays[name] for name in (*_WORD_ARRAYS, *others)}

    def to_arrays(self, text: bool = True) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
        """The corpus as arrays and a JSON header. Without `text`, passages show bare tokens."""
        arrays, text = self._token_arrays(), text and self.has_text
        if text:
            joins = ["joins"] if self._header.get("n_joins") else []
            arrays |= {name: self._arrays[name] for name in ("text", "frames", "blocks", *joins)}
        return arrays, {**self._header, "has_text": text, "fingerprint": self.fingerprint}


def word_counts(corpus: Corpus, spans: NDArray[Any], rows: NDArray[Any], size: int) -> "csr_array":
    """(size, kept words): the counts in each of these ordered spans, added to its row."""
    from scipy.sparse import csr_array

    n_types, ends = len(corpus.vocabulary.type_counts), spans.ravel()
    total = csr_array((size, n_types), dtype=np.int64)
    for start, stop in ranges(corpus.n_tokens, _CHUNK):
        # A row of ones for each stretch between two ends, which the product sums.
        edges = np.union1d(ends[(start < ends) & (ends < stop)], [start, stop])
        ones = np.ones(stop - start, np.int32), corpus.ids[start:stop], np.int32(edges - start)
        passed = ends.searchsorted(edges[:-1], "right")
        inside = np.flatnonzero(passed % 2)
        pairs = np.int32(rows[passed[inside] // 2]), np.int32(inside)
        members = csr_array((np.ones(len(inside), np.int32), pairs), (size, len(passed)))
        total += members @ csr_array(ones, (len(passed), n_types))
    return total[:, : len(corpus.vocabulary)].sorted_indices()


def position_index(corpus: Corpus) -> PositionIndex:
    """Where each word stands, hidden documents included."""
    return corpus._index
