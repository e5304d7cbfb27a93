"""One sense, as a user sees it."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..corpus import Corpus, Passage
from ..fields import Field, one_peak_places
from ..senses._entry import SURE
from ..senses._word import Word
from ..vectors._contexts import CLOSENESS, OFFSETS, Array

_SHOWN = np.abs(OFFSETS) <= 10  # about as much of a window as a passage shows
_ALIKE = 0.5  # of their words; two passages that share more are one formula
_USES_READ = 400


class Sense:
    """One sense of a word, with its `key`, such as "bank/a", and its `count` of uses.

    It is `fixed` if it is just a set phrase. `stability` is how well it survives other starts of
    the search, and resampling.
    """

    def __init__(
        self, word: Word, index: int, corpus: Corpus, rows: Array, totals: Callable[[], Array]
    ) -> None:
        """`rows` are its uses that `corpus` shows, and `totals` the word's in each group."""
        self._word, self._index, self._corpus, self._rows = word, index, corpus, rows
        self._totals = totals
        self.key = word.keys[index]
        self.count = len(rows)
        self.fixed = bool(word.entry.fixed(index))
        self.stability = word.entry.senses[index].stability

    def __repr__(self) -> str:
        return f"<Sense {self.key}: {self.label}, {self.count:,} uses>"

    @property
    def label(self) -> str:
        """The user's name for it, or else its best substitutes and its typical phrase."""
        return self._word.entry.senses[self._index].name or self._word.labels[self._index]

    @property
    def words(self) -> list[str]:
        """The words that are commoner near this sense than elsewhere."""
        return self._word.spelled(self._word.description.keywords[self._index])

    @property
    def substitutes(self) -> list[str]:
        """Words that could stand in its place."""
        return self._word.spelled(self._word.description.substitutes[self._index])

    @property
    def phrase(self) -> str | None:
        """The word with its most typical neighbour, if it has one."""
        return self._word.phrase(self._index)

    @property
    def share(self) -> float:
        """Its share of the word's uses."""
        return self.count / max(int(self._totals().sum()), 1)

    @cached_property
    def group_shares(self) -> dict[str, float]:
        """Its share of the word's uses in each group of books; zero where the word is absent."""
        counts = group_counts(self._corpus, self._word.hits.positions[self._rows])
        shares = counts / np.maximum(self._totals(), 1)
        return dict(zip(self._corpus.groups, shares.tolist(), strict=True))

    @property
    def field(self) -> Field:
        """Its field, which has one peak."""
        return Field(self._word.fields._shape, self._word.rows[[self._index]], [1.0], [self.key])

    @property
    def location(self) -> Array | None:
        """The place of its peak."""
        fields = self._word.source.fields
        return (
            None
            if fields is None
            else one_peak_places(fields._shape, self._word.rows)[0][self._index]
        )

    @cached_property
    def passages(self) -> list[Passage]:
        """Its five clearest passages."""
        return self._quote(self._clearest(self._rows, 5))

    def _quote(self, rows: Array) -> list[Passage]:
        hits = self._word.hits
        return self._corpus.passages(hits.positions[rows], lengths=hits.lengths[rows])

    def _clearest(self, rows: Array, topn: int) -> Array:
        """The surest of these uses whose visible words show the sense, without near repeats."""
        word, contexts = self._word, self._word.source.contexts
        positions, sure = word.hits.positions[rows], word.entry.confidence[rows] / SURE
        drawn = contexts.sample(positions, max(topn, 4 * _USES_READ))
        drawn = drawn[np.argsort(-sure[drawn].round(1), kind="stable")[: max(topn, _USES_READ)]]
        shown = contexts.windows(positions[drawn], word.hits.lengths[rows[drawn]])[:, _SHOWN]
        keywords = word.description.keywords[self._index]
        found = ((shown[:, :, None] == keywords) * CLOSENESS[_SHOWN, None]).max(axis=1)
        chosen: dict[int, set[int]] = {}
        for row in np.argsort(-(10 * sure[drawn] + found.sum(axis=1)), kind="stable").tolist():
            if len(chosen) == topn:
                break
            own = set(shown[row].tolist())
            if all(len(own & other) <= _ALIKE * len(own | other) for other in chosen.values()):
                chosen[row] = own
        return rows[drawn[list(chosen)]]


def group_counts(corpus: Corpus, positions: Array) -> Array:
    return np.bincount(
        corpus._book_groups[corpus._books_of(positions)], minlength=len(corpus.groups)
    )
