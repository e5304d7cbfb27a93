"""What a user does with a word's senses: tag new texts, write tables, edit, and audit."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .. import edits as editing
from .._errors import WordfieldError, counted, require_at_least, some, warn
from .._files import PathLike
from .._progress import Report
from .._tables import Table
from .._workers import one_thread, ranges
from ..contexts import COUNTS, Array, places_of
from ..corpus import Books, Corpus, Passage, UseColumns
from ..edits import LETTER, Edits, Unfitted, unfitted
from ..senses import ASIDE, SURE, Word
from ._audit import Audit, of_answers
from ._inventory import Inventory
from ._sampling import design_of, draw
from ._sense import Sense, Shown, Use, Which, as_list

_LONGEST_NAME = 200


class Senses(Shown):
    """The senses of `word`, commonest first. An edit changes nothing, and returns new Senses.

    A sense is given by its index, key or label. Every method raises WordfieldError for an unknown
    sense or book, or a position at which the word does not stand.

    >>> senses = model.senses("bank")
    >>> model.keep(senses.rename("bank/a", "finance").merge(1, 2))
    """

    _actions: tuple[str, ...] = ()  # the edits that made these, until they are kept

    @cached_property
    def unfitted(self) -> list[Unfitted]:
        """The parts of the user's edits of this word that these texts have no place for."""
        return unfitted(self._word)

    @property
    def origin(self) -> str:
        """Who made the senses, and with what."""
        entry = self._word.entry
        if entry.origin == "taught":
            return f"taught by the user from examples with the encoder {entry.encoder}"
        how = "edited and partly taught" if any(one.examples for one in entry.senses) else "edited"
        edited = f" and {how} by the user" if entry.origin == "edited" else ""
        return f"found by the machine with the encoder {entry.encoder}{edited}"

    def changed_since(self, before: Shown) -> int:
        """How many of the machine's tags have another key after an edit, in all the texts."""
        old, new, machine = before._word, self._word, np.flatnonzero(~self._word.entry.by_user)
        was = dict(enumerate(old.keys))  # A use that was set aside had no key.
        pairs = zip(old.tags_at(machine).tolist(), new.tags_at(machine).tolist(), strict=True)
        return sum(was.get(a) != new.keys[b] for a, b in pairs)

    def _occurs_in(self, text: str) -> bool:
        if not isinstance(text, str):
            raise TypeError(f"A text must be a string, not {type(text).__name__}.")
        return bool(places_of(self._word.hits, self._corpus.vocabulary.tokenize(text)))

    def check_example(self, example: Use | str) -> None:
        """Refuse a position at which the word does not stand, or a text without it."""
        if not isinstance(example, str):
            self._rows_at([example])
        elif not self._occurs_in(example):
            raise WordfieldError(
                f'The example "{example[:200]}" does not have "{self.word}" in it.'
            )

    def probabilities(self, texts: Iterable[str]) -> Array:
        """(texts, senses): the probability of each sense in each new text.

        A text that has the word twice gets the mean. One without it is tagged by all its words,
        with a warning.
        """
        if isinstance(texts, str):
            raise WordfieldError("Give a list of texts: put a single one in brackets.")
        texts = list(texts)
        if lacking := sum(not self._occurs_in(text) for text in texts):
            warn(
                f'"{self.word}" is not in {lacking:,} of the {len(texts):,} texts. '
                "Those are tagged by all their words."
            )
        totals = np.full((len(texts), len(self)), float(len(self) == 1))
        for start, stop in ranges(len(texts), 4096) if len(self) > 1 else ():
            points, owners = self._word.points_in(texts[start:stop])
            with one_thread():
                chances = self._word.tagger.probabilities(points, len(self))
            np.add.at(totals, start + owners, chances)
        return totals / totals.sum(axis=1, keepdims=True)

    def assign(self, texts: Iterable[str]) -> list[int]:
        """The index of the likeliest sense in each new text."""
        return self.probabilities(texts).argmax(axis=1).tolist()

    @property
    def uses(self) -> Table:
        """A table of every use, with its passage, its sense, and whose tag that is."""
        return TaggedUses(self)

    def to_csv(self, path: PathLike) -> None:
        """Write the table of `uses`."""
        self.uses.to_csv(path)

    def to_pandas(self) -> Any:
        """The table of `uses`. `pandas.DataFrame(senses)` has a row for each sense."""
        return self.uses.to_pandas()

    def _repr_html_(self) -> str | None:
        return None if self.pending else SenseTable(self)._repr_html_()

    def _refuse_key(self, name: str) -> None:
        query, _, letter = name.rpartition("/")
        if query == self.word and LETTER.fullmatch(letter):
            raise WordfieldError(
                f'"{name}" has the form of a key, and cannot be a name. The keys are '
                f"{', '.join(self._word.keys)}."
            )

    def _with(self, word: Word, action: str) -> "Senses":
        edited = Senses(word, self._corpus)
        edited._actions = *self._actions, action
        return edited

    def _called(self, index: int) -> str:
        name = self._word.entry.senses[index].name
        return self._word.keys[index] + (f' ("{name}")' if name else "")

    def rename(self, sense: Which, name: str) -> "Senses":
        """Give a sense a label. Raises WordfieldError if it is empty, or another sense's."""
        index, name = self.index(sense), _checked_name(name)
        self._refuse_key(name)
        if self._known(name) not in (None, index):
            raise WordfieldError(f'"{name}" names another sense of "{self.word}". Merge the two?')
        if (key := f"{self.word}/{name.lower()}") in set(self._word.keys) - {self[index].key}:
            raise WordfieldError(f'"{name}" is the letter of {key}. Choose another name.')
        action = f'renaming {self._called(index)} to "{name}"'
        return self._with(editing.rename(self._word, index, name), action)

    def merge(self, sense: Which, *others: Which) -> "Senses":
        """Make one sense of several. The first keeps its key, and the first name stays.

        Raises WordfieldError unless two different senses are given.
        """
        merged = list(dict.fromkeys(map(self.index, (sense, *others))))
        if len(merged) < 2:
            raise WordfieldError("Merging takes two different senses, or more.")
        first, *rest = map(self._called, merged)
        action = f"merging {some(rest)} into {first}"
        if names := [name for i in merged if (name := self._word.entry.senses[i].name)]:
            action += f', under the name "{names[0]}"'
        return self._with(editing.merge(self._word, merged), action)

    def split(self, sense: Which, into: int = 2) -> "Senses":
        """Cut a sense into parts by its contexts. One part keeps the key, and the user's tags.

        Raises WordfieldError if the sense has too few uses for so many parts.
        """
        require_at_least(2, into=into)
        action = f"splitting {self._called(index := self.index(sense))} into {into}"
        return self._with(editing.split(self._word, index, into), action)

    def recut(self, count: int) -> "Senses":
        """So many senses, cut from the same tree. Those that go on keep their keys and names.

        Raises WordfieldError if the word has too few different uses for so many.
        """
        require_at_least(1, count=count)
        return self._with(editing.recut(self._word, count), f"recutting into {count}")

    def retag(self, positions: Iterable[Use], sense: Which, learn: bool = False) -> "Senses":
        """Give these uses a sense. With `learn`, all the machine's tags are then made again.

        Raises WordfieldError for a position at which the word does not stand.
        """
        rows, index = self._rows_at(positions), self.index(sense)
        action = f"tagging {_passages(rows)} as {self._called(index)}"
        return self._with(editing.retag(self._word, rows, index, learn), action)

    def set_aside(self, positions: Iterable[Use]) -> "Senses":
        """Leave these uses out of every sense and count. `restore` or `retag` brings one back.

        Raises WordfieldError if no use would be left.
        """
        action = f"setting {_passages(rows := self._rows_at(positions))} aside"
        return self._with(editing.retag(self._word, rows, ASIDE), action)

    def restore(self, positions: Iterable[Use]) -> "Senses":
        """Give uses that were set aside the machine's tags. Raises WordfieldError for any other."""
        rows = self._rows_at(positions)
        if len(others := self._word.hits.positions[rows][self._word.entry.tags[rows] != ASIDE]):
            raise WordfieldError(f"No use is set aside at position {some([*map(str, others)])}.")
        return self._with(editing.restore(self._word, rows), f"restoring {_passages(rows)}")

    def teach(
        self,
        examples: Mapping[str, Iterable[Use | str]],
        encoder: PathLike | None = None,
        progress: Report | None = None,
        add: bool = False,
    ) -> "Senses":
        """Exactly these senses, each learned from a few positions or texts that have the word.

        A name that is a present key or label goes on from that sense, and needs no examples. With
        `add`, so do all the present senses.
        Raises WordfieldError for an example without the word, or one given for two senses.

        >>> senses.teach({"river": ["a muddy bank"], "finance": [position, "a bank loan"]})
        """
        if not isinstance(examples, Mapping) or not (examples or add):
            raise WordfieldError(
                'Give the examples of each sense: {"river": ["a muddy bank"], ...}'
            )
        lessons = {_checked_name(name): self._lesson(name, each) for name, each in examples.items()}
        given = [x for _, rows, texts in lessons.values() for x in {*rows.tolist(), *texts}]
        known = [lesson.known for lesson in lessons.values() if lesson.known is not None]
        if len(lessons) < len(examples) or len(set(known)) < len(known):
            raise WordfieldError("Two of these names are for one sense.")
        if len(set(given)) < len(given):
            raise WordfieldError("One example is given for two senses.")
        word = self._word.changed(self._word.entry, progress)
        action = "teaching " + (some([f'"{name}"' for name in lessons]) or "the present senses")
        if add:
            kept = [i for i in np.flatnonzero(word.shares()).tolist() if i not in known]
            none = self._rows_at([])
            lessons = {word.keys[i]: editing.Lesson(i, none, ()) for i in kept} | lessons
        chosen = (
            word.encoder if encoder is None else self._inventory.encoder(encoder, word.progress)
        )
        return self._with(editing.teach(word, chosen, lessons), action)

    def _lesson(self, name: str, examples: Iterable[Use | str]) -> editing.Lesson:
        listed = as_list(examples)
        texts = tuple(dict.fromkeys(each for each in listed if isinstance(each, str)))
        for text in texts:
            self.check_example(text)
        known = self._known(name := _checked_name(name))
        if known is None:
            self._refuse_key(name)
        if not listed and (known is None or not self._word.entry.counts()[known]):
            raise WordfieldError(f'The sense "{name}" needs at least one example.')
        positions = [each for each in listed if not isinstance(each, str)]
        return editing.Lesson(known, self._rows_at(positions), texts)

    def least_sure(self, count: int = 10) -> Array:
        """The positions of uses that the user has not tagged, and whose tags would teach most."""
        require_at_least(0, count=count)
        rows = self._tagged_so_far()[0]
        rows = rows[~self._word.entry.by_user[rows]]
        order = np.argsort(self._word.entry.confidence[rows], kind="stable")
        return self._word.hits.positions[rows[order[:count]]]

    def sample(
        self,
        count: int = 20,
        sense: Which | None = None,
        seed: int = 0,
        *,
        by: str | None = None,
        bin: Any = None,
        books: Books = None,
    ) -> Array:
        """The positions of machine-tagged uses at random, in the order in which to `audit` them.

        There are up to `count` from each period of the column `by`, or else from each sense.
        """
        key = None if sense is None else self[self.index(sense)].key
        design = design_of(self._corpus, count, seed, key, by, bin, books)
        return draw(self, design).positions

    def audit(self, judgments: Mapping[int, Any], auditor: str = "") -> Audit:
        """Precision and recall, from answers on some positions of a `sample`.

        An answer is the right sense, "none", or whether the tag is right. Raises WordfieldError
        for a use that the user tagged, which would flatter the machine.
        """
        return of_answers(self, judgments, auditor)


def senses_by_counts(corpus: Corpus, vectors: Array) -> Callable[[str], Senses]:
    """For a corpus that has no model: a function from a query to its senses, by counts."""
    inventory = Inventory(corpus.whole, {"vectors": vectors}, COUNTS, Edits())
    return lambda query: Senses(inventory.word(query), corpus)


class SenseTable(list[Sense], Table):
    """A row for each sense."""


class TaggedUses(Table):
    """A row for each use of a word."""

    def __init__(self, senses: Senses) -> None:
        own = ["sense", "key", "label", "confidence", "tagged_by", "encoder"]
        self._senses, self._columns = senses, UseColumns(senses._corpus, own)

    def __len__(self) -> int:
        return len(self._senses.positions)

    @property
    def columns(self) -> list[str]:
        return self._columns.names

    def records(self) -> Iterator[dict[str, Any]]:
        senses = self._senses
        for start, stop in ranges(len(senses.labels), 1000):
            yield from map(self.record, senses.passages_at(senses.positions[start:stop]))

    __iter__ = records

    def record(self, passage: Passage) -> dict[str, Any]:
        """The row of a use that has been tagged."""
        word = self._senses._word
        entry, row = word.entry, word.hits.positions.searchsorted(passage.position)
        sense = self._senses[index := int(entry.tags[row])]
        return self._columns.record(
            passage,
            **{"sense": index, "key": sense.key, "label": sense.label},
            confidence=round(int(entry.confidence[row]) / SURE, 3),
            tagged_by="user" if entry.by_user[row] else "machine",
            encoder=Path(self._senses.encoder).name,
        )


def _passages(rows: Array) -> str:
    return counted(len(np.unique(rows)), "passage")


def _checked_name(name: object) -> str:
    tidy = " ".join(name.split()) if isinstance(name, str) else ""
    if not 0 < len(tidy) <= _LONGEST_NAME:
        raise WordfieldError(f"A sense's name is a text of 1 to {_LONGEST_NAME} characters.")
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in tidy):
        raise WordfieldError(f"A sense's name has no control characters, but {tidy!r} does.")
    return unicodedata.normalize("NFC", tidy)
