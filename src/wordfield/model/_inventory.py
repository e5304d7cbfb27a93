"""The one inventory of a model: the stored senses, those found on demand, and the user's edits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any

import numpy as np

from .._errors import UnknownWordError, WordfieldError, require_at_least
from .._files import PathLike
from .._progress import Report, silent
from .._query import best
from .._workers import thread_count
from ..corpus import Corpus
from ..corpus._search import Hits, search
from ..corpus._syntax import parse
from ..edits._edits_format import LETTER, Record, revision_of
from ..edits._operations import succeeding
from ..edits._records import from_record, to_record
from ..edits._store import Edits
from ..senses._entry import Entry, Search, Unfitted, letter_of, number_of
from ..senses._source import Source
from ..senses._stored import Stored, find_all, with_fields
from ..senses._word import Word
from ..vectors._contexts import Array
from ..vectors._forms import function_words

_LEAST_RANKED_COUNT, _MOST_RANKED = 50, 10_000
_WORDS_REMEMBERED = 32


class Inventory(Source):
    """Of a corpus without its filter. With no `arrays`, as in format 1, all is found on demand."""

    def __init__(
        self, corpus: Corpus, vectors: Array, arrays: Mapping[str, Array], edits: Edits
    ) -> None:
        super().__init__(corpus, vectors, arrays)
        self.edits = edits
        self._stored = Stored(arrays, corpus.vocabulary.counts, vectors) if arrays else None
        self._hits = lru_cache(_WORDS_REMEMBERED)(self._search)
        self._machine = lru_cache(_WORDS_REMEMBERED)(self._found)
        self._edited: dict[str, Word] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.corpus, self.vectors, self._arrays, self.edits
        return type(self), parts, {"fields": self.fields}

    @property
    def has_stored(self) -> bool:
        return self._stored is not None

    def stored(self, progress: Report | None = None) -> Stored:
        """The senses of all words with enough uses. If none were stored, this finds them."""
        if self._stored is None:
            from ..vectors._cooccurrence import repeatable_algebra

            tables = self.tables
            with repeatable_algebra(thread_count()) as workers:
                arrays = find_all(self.corpus, self.vectors, tables, workers, progress or silent)
            if self.fields is not None:
                arrays = with_fields(arrays, self.fields, self.vectors)
            self._stored = Stored(arrays, self.corpus.vocabulary.counts, self.vectors)
        return self._stored

    def spelling(self, query: str) -> str:
        return parse(self.corpus.vocabulary, query)[0]

    def _spelled(self, text: str) -> str | None:
        """None for a text that is no query."""
        try:
            return self.spelling(text)
        except WordfieldError:
            return None

    def letters_used(self, query: str) -> int:
        return number_of(self.edits.records.get(query, {}).get("next", "a"))

    def _search(self, query: str) -> Hits:
        hits = search(self.corpus, query)
        if not len(hits.positions):
            raise UnknownWordError(
                f'"{query}" was never seen in these texts, though its words were.'
            )
        return hits

    def _found(self, query: str) -> Word:
        hits = self._hits(query)
        if hits.word is None and list(hits.forms) == [query] and hits.lengths[0] == 1:
            self.corpus.vocabulary.lookup(query)  # says why the word is not kept
        if self._stored and hits.word is not None and hits.word < len(self._stored):
            return Word(self, hits, self._stored.entry(hits.word))
        return Word(self, hits, self.find(hits))

    def word(self, query: str, encoder: PathLike | None = None, progress: Report = silent) -> Word:
        """The user's senses if there are any, and else the machine's."""
        query = self.spelling(query)
        if encoder is not None:
            return self._with_encoder(query, encoder, progress)
        record, revision = self.edits.current(query)
        if record is None:
            machines = self._machine(query)
            return machines.changed(machines.entry)
        word = self._edited.get(query)
        if word is None or word.revision != revision:
            word = self._from_record(query, record)
            word.revision, self._edited[query] = revision, word
        return word

    def _from_record(self, query: str, record: Record) -> Word:
        if "senses" in record:
            hits = self._hits(query)
            blank = Word(self, hits, Entry.whole(len(hits.positions), 0, Search()))
            return from_record(self._edited.get(query, blank), record)
        word = self._machine(query)
        return word.changed(replace(word.entry, next_number=word.next_number))

    def _with_encoder(self, query: str, name: PathLike, progress: Report) -> Word:
        """The present senses if this encoder made them. Else other senses, with other letters."""
        encoder = self.encoder(self._hits(query), name, True, progress)
        present = self.word(query)
        entry = present.entry
        if entry.fingerprint != encoder.fingerprint:
            entry = succeeding(present, self.find(present.hits, encoder))
        entry = replace(entry, encoder=encoder.name, fingerprint=encoder.fingerprint)
        return present.changed(entry, encoder)

    def named(self, text: str) -> tuple[Word, int] | None:
        """The sense that bank/b or bank/river names. Raises for a letter that the word lacks."""
        query, _, name = text.strip().rpartition("/")
        vocabulary, letter = self.corpus.vocabulary, name.lower()
        is_word = (
            text in vocabulary.index or vocabulary.tokenizer.normalize(text) in vocabulary.index
        )
        if is_word or not query or (spelled := self._spelled(query)) is None:
            return None
        senses = self.edits.records.get(spelled, {}).get("senses", ())
        by_name = [sense["key"] for sense in senses if sense.get("name") == name]
        if not by_name and not LETTER.fullmatch(letter):
            return None
        try:
            word = self.word(spelled)
        except UnknownWordError:
            return None
        for key in (f"{spelled}/{letter}", *by_name):
            if key in word.keys:
                return word, word.keys.index(key)
        if len(letter) > 1:
            return None
        raise UnknownWordError(
            f'There is no sense "{spelled}/{letter}". The senses are {", ".join(word.keys)}.'
        )

    def keep(self, word: Word) -> None:
        query, own = word.hits.query, word.source is self
        if not own:
            self._hits(query)
        record = to_record(word)
        kept = self.edits.put(query, record, word.revision if own else None)
        if own:
            word.revision = revision_of(kept)
            if kept == record:
                self._edited[query] = word

    def revert(self, query: str) -> None:
        record, revision = self.edits.current(query)
        if "senses" not in (record or {}):
            raise WordfieldError(f'The senses of "{query}" are the machine\'s already.')
        self.edits.put(query, {}, revision)

    def as_recorded(self, query: str) -> str:
        """Edits may be of a query that this corpus would spell in another way."""
        return query if query in self.edits.records else self.spelling(query)

    def revision(self, query: str) -> str:
        return self.edits.current(query)[1]

    def edited(self) -> dict[str, Word | None]:
        """The senses of each query that has edits, or None if it is not in these texts."""
        words: dict[str, Word | None] = {}
        for query in [query for query, record in self.edits.records.items() if "senses" in record]:
            here = self._spelled(query) == query and self.occurs(query)
            words[query] = self.word(query) if here else None
        return words

    def occurs(self, query: str) -> bool:
        try:
            return bool(self._hits(self.spelling(query)))
        except (UnknownWordError, WordfieldError):
            return False

    def unfitted(self) -> list[Unfitted]:
        found: list[Unfitted] = []
        for query, word in self.edited().items():
            absent = Unfitted(query, "", "", "the word is not in these texts")
            found += word.unfitted if word else [absent]
        return found

    def ambiguous(self, progress: Report | None = None) -> list[str]:
        """The queries that have several senses: stored words, commonest first, and edited ones."""
        words, sizes = self.corpus.vocabulary.words, self.stored(progress).sizes
        counts = dict(zip(words, sizes.tolist(), strict=False))
        counts |= {query: len(word.keys) if word else 0 for query, word in self.edited().items()}
        return [query for query, count in counts.items() if count > 1]

    def polysemy(self, word: str) -> float:
        number = self.corpus.vocabulary.lookup(word)
        if self._stored and number < len(self._stored):
            return float(self._stored.polysemy[number])
        entry = self._machine(self.corpus.vocabulary.words[number]).entry
        return float(np.float32(entry.search.polysemy))

    def most_ambiguous(self, topn: int, progress: Report | None) -> list[tuple[str, float]]:
        require_at_least(0, topn=topn)
        vocabulary = self.corpus.vocabulary
        ranked = min(int(np.sum(vocabulary.counts >= _LEAST_RANKED_COUNT)), _MOST_RANKED)
        scores = self.stored(progress).polysemy[:ranked]
        rows = best(scores, topn, range(min(function_words(vocabulary), ranked)))
        return [(vocabulary.words[row], float(scores[row])) for row in rows]

    @cached_property
    def field_rows(self) -> "_Rows":
        return _Rows(self, "fields", attrgetter("rows"))

    @cached_property
    def vector_rows(self) -> "_Rows":
        return _Rows(self, "vectors", attrgetter("description.vectors"))


class _Rows:
    """The senses' rows for one of the model's tables: see `SenseRows`."""

    def __init__(self, inventory: Inventory, table: str, rows_of: Callable[[Word], Array]) -> None:
        self._inventory, self._table, self._rows_of = inventory, table, rows_of
        self._all: tuple[str, list[str], Array] | None = None

    def find(self, text: str) -> tuple[str, Array] | None:
        try:
            named = self._inventory.named(text)
        except UnknownWordError:
            return None
        return named and (named[0].keys[named[1]], self._rows_of(named[0])[named[1]])

    def everything(self) -> tuple[Sequence[str], Array]:
        inventory = self._inventory
        revision = inventory.edits.revision
        if self._all is None or self._all[0] != revision:
            stored, edited = inventory.stored(), inventory.edited()
            sizes = zip(inventory.corpus.vocabulary.words, stored.sizes.tolist(), strict=False)
            senses = [(word, n) for word, size in sizes if size > 1 for n in range(size)]
            keys = [f"{word}/{letter_of(n)}" for word, n in senses if word not in edited]
            rows = [stored.table(self._table)[[word not in edited for word, _ in senses]]]
            for word in edited.values():
                if word and len(word.keys) > 1:
                    keys += word.keys
                    rows.append(self._rows_of(word))
            self._all = revision, keys, np.concatenate(rows)
        return self._all[1:]
