"""The words that stand near a query or a sense, by logDice and log-likelihood."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, require_at_least
from .._tables import Table, columns_of
from ..corpus import Corpus
from ..corpus._search import document_bounds
from ..model import Model
from ._occurrences import Books, Occurrences, count_in, occurrences, require_one_of

_WIDEST = 100


@dataclass(frozen=True)
class Collocate:
    """A word that stands `count` times in the windows, where chance would give `expected`."""

    word: str
    count: int
    expected: float
    log_dice: float
    log_likelihood: float


class Collocates(list[Collocate], Table):
    """A list of `Collocate` for `query`, which has `total` hits in these `forms`."""

    def __init__(self, rows: list[Collocate], query: str, forms: dict[str, int]) -> None:
        super().__init__(rows)
        self.query, self.forms, self.total = query, forms, sum(forms.values())

    @property
    def columns(self) -> list[str]:
        """The fields of a row."""
        return columns_of(Collocate)


def collocates(
    texts: Corpus | Model,
    query: str,
    window: int = 5,
    *,
    books: Books = None,
    sort: str = "log_dice",
    min_count: int = 1,
    topn: int | None = None,
) -> Collocates:
    """The words within `window` tokens of a query's hits, or of a sense's, strongest first.

    A token in two windows counts once, and no window leaves its document. `sort` is "log_dice",
    "log_likelihood" or "count". A word must be in the windows `min_count` times.

    Raises `WordfieldError` for a bad query, sense or option, and `UnknownWordError` for a word
    that the texts lack.

    >>> [row.word for row in collocates(model, "bank/b", topn=3)]
    ['river', 'shore', 'reed']
    """
    require_one_of("sort", sort, ("log_dice", "log_likelihood", "count"))
    require_at_least(1, window=window, min_count=min_count, topn=1 if topn is None else topn)
    if window > _WIDEST:
        raise WordfieldError(f"A window has at most {_WIDEST} words on each side, not {window:,}.")
    books = books if books is None or isinstance(books, str) else list(books)
    found = occurrences(texts, query, books)
    vocabulary = found.corpus.vocabulary
    near, own = (count_in(found.corpus, _hit_spans(found, width)) for width in (window, 0))
    near -= own
    everywhere = count_in(found.corpus, found.corpus.spans(found.corpus.select(books)))

    words = np.flatnonzero(near >= min_count)
    observed, frequency = near[words], everywhere[words] - own[words]
    inside, total = near.sum(), everywhere.sum() - own.sum()
    expected = frequency * inside / max(total, 1)
    log_dice = 14 + np.log2(2 * observed / (len(found.positions) + everywhere[words]))
    ratio = log_likelihood(observed, inside, frequency, total)
    # A word that shuns the windows has a high log-likelihood too.
    keys = {"log_dice": log_dice, "log_likelihood": np.copysign(ratio, observed - expected)}
    order = np.argsort(-keys.get(sort, observed), kind="stable")
    stopped = vocabulary.stop_words
    columns = (column[order].tolist() for column in (words, observed, expected, log_dice, ratio))
    named = ((vocabulary.types[word], *rest) for word, *rest in zip(*columns, strict=True))
    rows = islice((Collocate(*row) for row in named if row[0] not in stopped), topn)
    return Collocates(list(rows), found.name, found.forms)


def log_likelihood(
    observed: NDArray[np.int64], inside: int, frequency: NDArray[np.int64], total: int
) -> NDArray[np.float64]:
    """Dunning's G² = 2 Σ O ln(O / E), over the four cells of (word, others) by (inside, not)."""
    cells = np.array(
        [
            [observed, inside - observed],
            [frequency - observed, total - inside - frequency + observed],
        ],
        float,
    )
    expected = cells.sum(axis=1, keepdims=True) * cells.sum(axis=0) / max(total, 1)
    ratio = np.divide(cells, expected, out=np.ones_like(cells), where=cells > 0)
    return np.maximum(2 * (cells * np.log(ratio)).sum(axis=(0, 1)), 0)


def _hit_spans(found: Occurrences, window: int) -> NDArray[np.int64]:
    """The hits with `window` tokens on each side, cut so that no token is in two spans."""
    first, last = document_bounds(found.corpus, found.positions)
    stops = np.maximum.accumulate(np.minimum(found.positions + found.lengths + window, last))
    starts = np.maximum(found.positions - window, first)
    starts[1:] = np.maximum(starts[1:], stops[:-1])
    return np.column_stack([starts, stops])
