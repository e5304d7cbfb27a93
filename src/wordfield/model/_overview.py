"""What the command and the explorer show of a word's senses, without waiting for every tag."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ..contexts import COUNTS, Array
from ..corpus import Books, Corpus
from ..edits import Edits
from ..senses import SURE
from ._audit import Audit, of_sheet
from ._inventory import Inventory
from ._senses import UNSURE, Senses


class Estimate(NamedTuple):
    """A sense's uses: counted, or while some tags are pending, estimated from the sample."""

    uses: Array  # in each group of books
    unsure: Array  # likewise
    n_books: int
    largest_book_share: float


def estimates(senses: Senses, books: Books = None) -> list[Estimate]:
    """One for each sense, in these books or groups."""
    shown, (rows, weights) = senses._shown, senses._shown.so_far()
    inside, entry = np.isin(rows, shown.rows_in(books)), shown.word.entry
    rows, weights = rows[inside], weights[inside]
    positions = shown.word.hits.positions[rows]
    unsure = weights * (entry.confidence[rows] < UNSURE * SURE)
    return [
        Estimate(
            shown.in_groups(positions[own], weights[own]),
            shown.in_groups(positions[own], unsure[own]),
            *shown.spread(positions[own], weights[own]),
        )
        for own in entry.tags[rows] == np.arange(len(senses))[:, None]
    ]


def shown_uses(senses: Senses, index: int, books: Books, topn: int, seed: int | None) -> Array:
    """The positions of a sense's clearest uses among those read, or with a `seed` random ones."""
    shown, rows = senses._shown, senses._shown.rows_in(books)
    if seed is None:
        return shown.word.hits.positions[shown.clearest(index, rows, topn)]
    return shown.word.hits.positions[shown.at_random(index, rows, topn, seed)]


def revision_shown(senses: Senses) -> str:
    """The revision of their word's edits at which these senses were read."""
    return senses._word.revision


def origin_of(senses: Senses) -> str:
    """Who made the senses, and with what."""
    entry = senses._word.entry
    encoder = f" with the encoder {entry.encoder}"
    if entry.origin == "taught":
        return f"taught by the user from examples{encoder}"
    how = "edited and partly taught" if any(sense.examples for sense in entry.senses) else "edited"
    return f"found by the machine{encoder}" + f" and {how} by the user" * (entry.origin == "edited")


def changed_tags(before: Senses, after: Senses) -> int:
    """How many of the machine's tags have another key after an edit, in all the texts."""
    old, new = before._word, after._word
    machine = new.rows[~new.entry.by_user]
    before_keys = np.array([*old.keys, ""])  # A use that was set aside had no key.
    was = before_keys[np.minimum(old.tags_at(machine), len(old.keys))]
    return int(np.sum(was != np.array(new.keys)[new.tags_at(machine)]))


def audit_of_sheet(senses: Senses, tags: Mapping[int, str], auditor: str) -> Audit:
    """This person's audit of the sample in which these positions had the tags with these keys."""
    return of_sheet(senses._shown, tags, auditor)


def senses_by_counts(corpus: Corpus, vectors: Array) -> Callable[[str], Senses]:
    """For a corpus that has no model: a function from a query to its senses, by counts."""
    inventory = Inventory(corpus.whole, {"vectors": vectors}, COUNTS, Edits())
    return lambda query: Senses(inventory.word(query), corpus)
