"""Random samples of a word's uses, and how many uses each drawn one stands for."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .._errors import WordfieldError, require_at_least
from ..corpus import Corpus, Periods, binned
from ._sense import Sense

Array = NDArray[Any]

_BATCH, _MOST_TAGGED = 200, 2000  # uses that are tagged in search of a rare sense


class Tagged(Protocol):
    """What sampling and auditing need of `Senses`."""

    word: str
    positions: Array
    _corpus: Corpus
    _word: Any

    @property
    def by_user(self) -> Array: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Sense]: ...
    def labels_at(self, positions: Any) -> Array: ...
    def index(self, sense: Any) -> int: ...
    def _rows_at(self, uses: Any) -> Array: ...


class AuditSample(NamedTuple):
    """`design` has the settings of the draw, and `tagged` the uses that the user had tagged."""

    design: dict[str, Any]
    positions: Array
    weights: Array
    tagged: Array


# `Senses.sample` gives bare positions, and `Senses.audit` has to know how they were drawn.
_recent: deque[tuple[tuple[str, int], AuditSample]] = deque(maxlen=100)


def design_of(
    senses: Tagged,
    count: int,
    sense: Any,
    seed: int,
    by: str | None,
    bin: Any,
    books: Iterable[str] | str | None,
) -> dict[str, Any]:
    """The arguments of `Senses.sample` in one spelling, with the corpus's filter."""
    require_at_least(0, count=count, seed=seed)
    corpus = senses._corpus
    periods = Periods(corpus, by, bin) if by or bin is not None else None
    chosen = [corpus.books[k] for k in corpus.select(books)]
    if not chosen:
        raise WordfieldError("No book is chosen, so there is nothing to draw from.")
    design = {
        "count": int(count),
        "seed": int(seed),
        "sense": None if sense is None else list(senses)[senses.index(sense)].key,
        "by": periods and periods.by,
        "bin": periods and periods.bin,
        "books": chosen if len(chosen) < len(corpus.books) else None,
        "where": filter_of(corpus),
    }
    return {name: value for name, value in design.items() if value is not None}


def filter_of(corpus: Corpus) -> str | None:
    return (corpus.view or {}).get("where")


def in_frame(corpus: Corpus, design: dict[str, Any], positions: Array) -> Array:
    """Which of these uses a sample of this design could have drawn."""
    inside = np.ones(len(positions), bool)
    try:
        if "books" in design:
            books = corpus.select({*design["books"]} & {*corpus.books})
            inside &= np.isin(corpus.books_of(positions), books)
        if design.get("where") not in (None, filter_of(corpus)):
            inside &= corpus.whole.regrouped(where=design["where"]).included(positions)
        if "by" in design:
            inside &= _periods_at(corpus, design, positions) >= 0
    except WordfieldError:  # Its column is gone.
        inside &= "where" not in design
    return inside


def _periods_at(corpus: Corpus, design: dict[str, Any], positions: Array) -> Array:
    codes = binned(corpus, design["by"], design.get("bin")).codes
    return codes[corpus.documents_of(positions)]


def draw(senses: Tagged, design: dict[str, Any]) -> AuditSample:
    """A stratified sample, in an order in which every beginning is one too."""
    rng, count, corpus = np.random.default_rng(design["seed"]), design["count"], senses._corpus
    inside = in_frame(corpus, design, senses.positions)
    uses = rng.permutation(senses.positions[inside & ~senses.by_user])
    one = [senses.index(design["sense"])] if "sense" in design else None
    periods = _periods_at(corpus, design, uses) if "by" in design else np.zeros(len(uses))
    strata: list[tuple[Array, float]] = []
    for own in (uses[periods == period] for period in np.unique(periods)):
        if "by" in design and not one:
            strata.append((own[:count], len(own)))
            continue
        wanted = one or list(range(len(senses)))
        tags = _first_tags(senses, own, wanted, count, len(own) if one else _MOST_TAGGED)
        for found in (own[: len(tags)][tags == index] for index in wanted):
            strata.append((found[:count], len(found) * len(own) / len(tags)))
    rows = [
        ((k + rng.random()) / len(drawn), position, size / len(drawn))
        for drawn, size in strata
        for k, position in enumerate(drawn.tolist())
    ]
    _, positions, weights = np.reshape(sorted(rows), (-1, 3)).T
    sample = AuditSample(
        design, positions.astype(np.int64), weights, senses.positions[senses.by_user]
    )
    _recent.append(((senses.word, corpus.n_tokens), sample))
    return sample


def _first_tags(senses: Tagged, uses: Array, wanted: list[int], count: int, most: int) -> Array:
    """The tags of as many of these uses as it takes to find `count` of each wanted sense."""
    tags = senses.labels_at(uses[:_BATCH])
    most = min(len(uses), max(most, count * len(wanted)))
    while len(tags) < most and np.bincount(tags, minlength=len(senses))[wanted].min() < count:
        tags = np.append(tags, senses.labels_at(uses[len(tags) : len(tags) + _BATCH]))
    return tags


def sample_with(senses: Tagged, positions: Array) -> AuditSample:
    """The latest sample that held these uses. Failing that, they are taken as drawn by sense."""
    for source, sample in reversed(_recent.copy()):
        same = source == (senses.word, senses._corpus.n_tokens)
        if same and np.isin(positions, sample.positions).all():
            return sample
    others = np.setdiff1d(senses.positions[~senses.by_user], positions)
    seen = senses.labels_at(np.random.default_rng(0).permutation(others)[: 2 * _BATCH])
    sizes = np.bincount(seen, minlength=len(senses)) * len(others) / max(len(seen), 1)
    tags = senses.labels_at(positions)
    weights = 1 + sizes[tags] / np.bincount(tags)[tags]
    design = {"where": where} if (where := filter_of(senses._corpus)) else {}
    return AuditSample(design, positions, weights, senses.positions[senses.by_user])
