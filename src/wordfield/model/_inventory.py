"""The one inventory of a model: the senses that its encoder finds, and the user's edits."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .. import edits as editing
from .._errors import UnknownWordError, WordfieldError, some, warn
from .._files import PathLike
from .._progress import Report, ambient
from ..contexts import COUNTS, Array, Encoder, EncoderUnavailable, chosen_encoder
from ..corpus import Corpus, Hits, parse
from ..edits import LETTER, Edits, from_record, revision_of, to_record
from ..fields import Fields, fit_senses
from ..senses import PENDING, Entry, Identity, Word, number_of
from ._found import Found

_OTHER_LETTERS = number_of("n")  # where those of a second encoder's senses begin
_TAGGED_ON_SAVING = 5000  # uses: a minute or two


class Inventory(Found):
    """`fields` is None without a model."""

    def __init__(
        self, corpus: Corpus, arrays: Mapping[str, Array], encoder: str | None, edits: Edits
    ) -> None:
        super().__init__(corpus, arrays, encoder)
        self.edits = edits
        self.fields: Fields | None = None
        self._edited: dict[str, tuple[str, Entry]] = {}  # each with its revision
        self.provisional: dict[str, Entry] = {}  # by counts, while the encoder cannot be had

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.corpus, self._arrays, self._encoder, self.edits
        return Inventory, arguments, {"fields": self.fields}

    def to_arrays(self, progress: Report) -> dict[str, Array]:
        """What has been found, for a file that must give the same tags without the encoder."""
        # A model just built leaves the cache alone, so that the same build gives the same file.
        cached, room, unfinished, taggers = self._arrays.from_file, _TAGGED_ON_SAVING, [], []
        # Counts can tag anywhere, so their words need not be looked at.
        edited, records = self.edited(), self.edits.records
        words = [self.word(q, progress) for q in edited if records[q].get("encoder") != COUNTS]
        for query in self._queries("senses", cached):
            if (entry := self.lookup("senses", query)) and entry.encoder != COUNTS:
                words.append(Word(self, self.hits(query), entry, "", progress))
        for word in sorted(words, key=lambda word: len(word.rows)):
            in_use = word.revision or word.hits.query not in edited
            if in_use and (pending := int(np.sum(word.entry.tags == PENDING))):
                if (room := room - pending) >= 0:
                    with suppress(EncoderUnavailable):
                        word.tags_at(word.rows)
                if PENDING in word.entry.tags:
                    unfinished.append(word.hits.query)
            if word.entry.tagger:
                taggers.append((word.hits, word.entry.tagger))
        if unfinished:
            warn(
                f"Some uses of {some(unfinished)} have no tag yet, and would need the encoder on "
                "another machine. `wordfield senses MODEL WORD` tags the rest."
            )
        return self._for_file(cached, taggers)

    def spelling(self, query: str) -> str:
        return parse(self.corpus.vocabulary, query)[0]

    def as_recorded(self, query: str) -> str:
        """Edits may be of a query that this corpus would spell in another way."""
        return query if query in self.edits.records else self.spelling(query)

    def letters_used(self, query: str) -> int:
        return number_of(self.edits.records.get(query, {}).get("next", "a"))

    def occurs(self, query: str) -> bool:
        try:
            return bool(self.hits(self.spelling(query)))
        except (UnknownWordError, WordfieldError):
            return False

    def _machines_entry(self, hits: Hits, progress: Report) -> Entry:
        query = hits.query
        if hits.word is None and list(hits.forms) == [query] and hits.lengths[0] == 1:
            self.corpus.vocabulary.lookup(query)  # says why the word is not kept
        if entry := self.lookup("senses", query):
            return entry
        encoder = self.encoders.own(progress)
        if not self.encoders.missing:
            entry = Word.found(self, hits, encoder, progress).entry
            self.remember("senses", query, entry)
            return entry
        if query not in self.provisional:
            self.provisional[query] = Word.found(self, hits, encoder, progress).entry
        return self.provisional[query]

    def blank(self, query: str, progress: Report = ambient) -> Word:
        """The uses of a query with no search for their senses."""
        hits = self.hits(query)
        entry = Entry.untagged((Identity(0),), len(hits.positions), self.encoders.name)
        return Word(self, hits, entry, "", progress)

    def word(self, query: str, progress: Report = ambient) -> Word:
        """The user's senses if there are any, and else the machine's."""
        record, revision = self.edits.current(query := self.spelling(query))
        hits = self.hits(query)
        if "senses" not in record:
            entry = self._machines_entry(hits, progress)
            entry = replace(entry, next_number=max(entry.next_number, self.letters_used(query)))
        elif (kept := self._edited.get(query)) and kept[0] == revision:
            entry = kept[1]
        else:
            entry = from_record(self.blank(query, progress), record).entry
            self._edited[query] = revision, entry
        return Word(self, hits, entry, revision, progress)

    def encoder(self, name: PathLike, progress: Report) -> Encoder:
        """One that the user has named just now."""
        return self.encoders.named(chosen_encoder(name, self.corpus), progress, again=True)

    def with_encoder(self, query: str, name: PathLike, progress: Report) -> Word:
        """The present senses if this encoder made them. Else other senses, with other letters."""
        encoder, query = self.encoder(name, progress), self.spelling(query)
        record, revision = self.edits.current(query)
        if self.encoders.is_own(encoder.name) or "senses" in record:
            present = self.word(query, progress)
            if present.entry.fingerprint == encoder.fingerprint:
                return present.changed(replace(present.entry, encoder=encoder.name))
        else:
            present = self.blank(query, progress)
            present.revision = revision
        found = Word.found(self, present.hits, encoder, progress)
        return editing.succeeding(present, found.entry, _OTHER_LETTERS)

    def named(self, text: str) -> tuple[Word, int] | None:
        """The sense that bank/b or bank/river names. Raises for a letter that the word lacks."""
        query, _, name = text.strip().rpartition("/")
        vocabulary, letter = self.corpus.vocabulary, name.lower()
        if not query or vocabulary.index.keys() & {text, vocabulary.tokenizer.normalize(text)}:
            return None
        try:
            query = self.spelling(query)
        except WordfieldError:
            return None
        senses = self.edits.records.get(query, {}).get("senses", ())
        by_name = [sense["key"] for sense in senses if sense.get("name") == name]
        if not by_name and not (LETTER.fullmatch(letter) and (senses or len(letter) == 1)):
            return None
        try:
            word = self.word(query)
        except UnknownWordError:
            return None
        for key in (f"{query}/{letter}", *by_name):
            if key in word.keys:
                return word, word.keys.index(key)
        if len(letter) > 1:
            return None
        raise UnknownWordError(
            f'There is no sense "{query}/{letter}". The senses are {", ".join(word.keys)}.'
        )

    def keep(self, word: Word, action: str) -> None:
        """The senses of another model are kept whatever the revision, if their word is here."""
        query, own = word.hits.query, word.store is self
        self.hits(query)
        record = to_record(word)
        kept = self.edits.put(query, record, word.revision if own else None, action)
        if own:
            word.revision = revision_of(kept)
            if kept == record:
                self._edited[query] = word.revision, word.entry

    def edited(self) -> list[str]:
        """The queries of these texts whose senses the user has edited or taught."""
        queries = [query for query, record in self.edits.records.items() if "senses" in record]
        return [query for query in queries if self.occurs(query) and self.spelling(query) == query]

    def known(self) -> list[str]:
        """The queries whose senses need no search: those found before, and those edited."""
        return sorted({*self._queries("senses"), *self.provisional, *self.edited()})

    def vectors_of(self, word: Word) -> Array:
        return np.array([description.vector for description in word.descriptions])

    def fields_of(self, word: Word) -> Array:
        """The parameters of each sense's field."""
        if self.fields is None:
            raise WordfieldError("A sense's field needs a model: call wordfield.build first.")
        if word.descriptions[0].field is not None:
            return np.array([description.field for description in word.descriptions])
        own = self.corpus.vocabulary.index.get(next(iter(word.hits.forms)), -1)
        vectors = self.vectors_of(word)
        return fit_senses(self.fields, self.vectors, vectors, own)


class InventoryRows:
    """The senses' rows for one of the model's tables, as `_query.SenseRows` asks for them."""

    def __init__(self, inventory: Inventory, rows_of: Callable[[Word], Array]) -> None:
        self._inventory, self._rows_of = inventory, rows_of
        self._words: dict[tuple[str, str], dict[str, Array]] = {}  # by query and revision
        self._all: tuple[object, list[str], Array] = None, [], np.empty(0)

    def _rows(self, word: Word) -> dict[str, Array]:
        if not self._words.get(version := (word.hits.query, word.revision)):
            self._words[version] = dict(zip(word.keys, self._rows_of(word), strict=True))
        return self._words[version]

    def find(self, text: str) -> tuple[str, Array] | None:
        try:
            named = self._inventory.named(text)
        except UnknownWordError:
            return None
        return named and list(self._rows(named[0]).items())[named[1]]

    def everything(self, words: Sequence[str]) -> tuple[Sequence[str], Array]:
        inventory = self._inventory
        queries = sorted({*inventory.known(), *words})
        versions = [(query, inventory.edits.current(query)[1]) for query in queries]
        if self._all[0] != versions:
            rows: dict[str, Array] = {}
            for version in versions:
                if version not in self._words:
                    word = inventory.word(version[0])
                    self._words[version] = self._rows(word) if len(word.keys) > 1 else {}
                if len(self._words[version]) > 1:
                    rows |= self._words[version]
            self._all = versions, list(rows), np.array(list(rows.values()))
        return self._all[1:]
