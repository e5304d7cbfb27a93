"""What the command and the explorer show of a word's senses, without waiting for every tag."""

from typing import NamedTuple

import numpy as np

from ..contexts import Array
from ..corpus import Books
from ..senses import SURE
from ._senses import UNSURE, Senses


class Estimate(NamedTuple):
    """A sense's uses: counted, or while some tags are pending, estimated from the sample."""

    uses: Array  # in each group of books
    unsure: Array  # likewise
    n_books: int
    largest_book_share: float


def estimates(senses: Senses, books: Books = None) -> list[Estimate]:
    """One for each sense, in these books or groups."""
    shown, on = senses._shown, senses._inside(books)
    read, weights = shown.so_far()
    read, weights, entry = read[on[read]], weights[on[read]], shown.word.entry
    positions, rows = shown.positions[read], shown.rows[read]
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
    shown = senses._shown
    rows = shown.rows[senses._inside(books)]
    if seed is None:
        rows = shown.clearest(index, rows, topn)
    else:
        rows = np.sort(shown.first(index, np.random.default_rng(seed).permutation(rows), topn))
    return shown.word.hits.positions[rows]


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
    pairs = zip(old.tags_at(machine).tolist(), new.tags_at(machine).tolist(), strict=True)
    was = dict(enumerate(old.keys))  # A use that was set aside had no key.
    return sum(was.get(a) != new.keys[b] for a, b in pairs)
