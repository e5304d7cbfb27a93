"""Random samples of a word's uses, and how many uses each drawn one stands for."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from .._errors import WordfieldError, require_at_least
from ..contexts import Array
from ..corpus import Books, Corpus, Periods, binned
from ..edits import Json
from ._sense import Shown

_BATCH, _MOST_TAGGED = 200, 2000  # uses that are tagged in search of a rare sense


class AuditSample(NamedTuple):
    """`design` has the settings of the draw, and `tagged` the uses that the user had tagged."""

    design: Json
    positions: Array
    weights: Array
    tagged: Array


# `Senses.sample` gives bare positions, and `Senses.audit` has to know how they were drawn.
_recent: deque[tuple[tuple[str, int], AuditSample]] = deque(maxlen=100)


def design_of(
    corpus: Corpus, count: int, seed: int, key: str | None, by: str | None, bin: Any, books: Books
) -> Json:
    """The arguments of `Senses.sample` in one spelling, with the corpus's filter."""
    require_at_least(0, count=count, seed=seed)
    periods = Periods(corpus, by, bin) if by or bin is not None else None
    chosen = [corpus.books[k] for k in corpus.select(books)]
    if not chosen:
        raise WordfieldError("No book is chosen, so there is nothing to draw from.")
    design = {
        "count": int(count),
        "seed": int(seed),
        "sense": key,
        "by": periods and periods.by,
        "bin": periods and periods.bin,
        "books": chosen if len(chosen) < len(corpus.books) else None,
        "where": filter_of(corpus),
    }
    return {name: value for name, value in design.items() if value is not None}


def filter_of(corpus: Corpus) -> str | None:
    return (corpus.view or {}).get("where")


def in_frame(corpus: Corpus, design: Json, positions: Array) -> Array:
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


def _periods_at(corpus: Corpus, design: Json, positions: Array) -> Array:
    codes = binned(corpus, design["by"], design.get("bin")).codes
    return codes[corpus.documents_of(positions)]


def draw(shown: Shown, design: Json) -> AuditSample:
    """A stratified sample, in an order in which every beginning is one too."""
    rng, count, keys = np.random.default_rng(design["seed"]), design["count"], shown._word.keys
    inside = in_frame(shown._corpus, design, shown.positions)
    uses = rng.permutation(shown.positions[inside & ~shown.by_user])
    one = [keys.index(design["sense"])] if "sense" in design else None
    periods = _periods_at(shown._corpus, design, uses) if "by" in design else np.zeros(len(uses))
    strata: list[tuple[Array, float]] = []
    for own in (uses[periods == period] for period in np.unique(periods)):
        if "by" in design and not one:
            strata.append((own[:count], len(own)))
            continue
        # As many uses are tagged as it takes to find `count` of each wanted sense.
        wanted, tags = one or list(range(len(keys))), shown.labels_at(own[:_BATCH])
        most = len(own) if one else min(len(own), max(_MOST_TAGGED, count * len(keys)))
        while len(tags) < most and np.bincount(tags, minlength=len(keys))[wanted].min() < count:
            tags = np.append(tags, shown.labels_at(own[len(tags) : len(tags) + _BATCH]))
        for found in (own[: len(tags)][tags == index] for index in wanted):
            strata.append((found[:count], len(found) * len(own) / len(tags)))
    rows = [
        ((k + rng.random()) / len(drawn), position, size / len(drawn))
        for drawn, size in strata
        for k, position in enumerate(drawn.tolist())
    ]
    _, order, weights = np.reshape(sorted(rows), (-1, 3)).T
    sample = AuditSample(design, order.astype(np.int64), weights, shown.positions[shown.by_user])
    _recent.append(((shown.word, shown._corpus.n_tokens), sample))
    return sample


def sample_with(shown: Shown, positions: Array) -> AuditSample:
    """The latest sample that held these uses. Failing that, they are taken as drawn by sense."""
    for source, sample in reversed(_recent.copy()):
        same = source == (shown.word, shown._corpus.n_tokens)
        if same and np.isin(positions, sample.positions).all():
            return sample
    others = np.setdiff1d(shown.positions[~shown.by_user], positions)
    seen = shown.labels_at(np.random.default_rng(0).permutation(others)[: 2 * _BATCH])
    sizes = np.bincount(seen, minlength=len(shown._word.keys)) * len(others) / max(len(seen), 1)
    tags = shown.labels_at(positions)
    weights = 1 + sizes[tags] / np.bincount(tags)[tags]
    design = {"where": where} if (where := filter_of(shown._corpus)) else {}
    return AuditSample(design, positions, weights, shown.positions[shown.by_user])
