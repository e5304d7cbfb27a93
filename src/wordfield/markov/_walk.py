"""Text generated from true order-L contexts, and the stretches of it that are mere copies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .._errors import require_at_least
from ._text import PlaceIds, Text, check_order

_SHORTEST_COPY = 6


@dataclass(frozen=True)
class Stretch:
    """`words[start:stop]` of a walk stand, word for word, in `book` from `line` on."""

    start: int
    stop: int
    book: str
    line: int
    position: int  # of its first word, in the corpus
    page: int | None
    work: str  # with `place`, its citation
    place: str


@dataclass(frozen=True)
class Walk:
    words: list[str]
    copied: list[Stretch]


def traced_walk(text: Text, order: int = 2, length: int = 50, seed: int = 0) -> Walk:
    """The walk of `Markov.walk`, with each run of six or more words that a book has too.

    Such runs may overlap, since one book may take over in the middle of another's words.
    """
    check_order(order)
    corpus, walk, copied = text.corpus, walk_ids(text, order, length, seed), []
    for start, stop, place in _copies(text, walk):
        source = corpus.passages([text.position(place)], width=0)[0]
        cited = source.page, source.work, source.place
        copied.append(Stretch(start, stop, source.book, source.line, source.position, *cited))
    return Walk([corpus.vocabulary.types[word] for word in walk], copied)


def walk_ids(text: Text, order: int, length: int, seed: int) -> list[int]:
    """Each word is the one after a random occurrence of the `order` words before it."""
    require_at_least(0, length=length, seed=seed)
    text.require_run(order)
    rng = np.random.default_rng(seed)
    runs = text.runs(order).cumsum()

    def opening() -> list[int]:
        """A random context of the text, and the word after it."""
        drawn = rng.integers(runs[-1])
        document = runs.searchsorted(drawn, "right")
        stop = text.starts[document] + text.lengths[document] - (runs[document] - drawn) + 1
        return text.tokens[stop - order - 1 : stop].tolist()

    @lru_cache(maxsize=1024)
    def followers(context: tuple[int, ...]) -> PlaceIds:
        words = text.tokens[text.find(context)]
        return words[words != text.end]

    walk: list[int] = []
    while len(walk) < length:
        # Only a context that ends a document has no follower. The walk then starts afresh.
        choices = followers(tuple(walk[-order:])) if walk and order else ()
        walk += [int(choices[rng.integers(len(choices))])] if len(choices) else opening()
    return walk[:length]


def _copies(text: Text, walk: list[int]) -> Iterator[tuple[int, int, int]]:
    """Each copied stretch that lies inside no other: start, stop, and place in the text."""
    covered = 0
    for start in range(len(walk)):
        stop = max(start + _SHORTEST_COPY, covered + 1)
        if stop > len(walk) or not len(after := text.find(walk[start:stop])):
            continue
        while stop < len(walk) and len(longer := after[text.tokens[after] == walk[stop]]):
            after, stop = longer + 1, stop + 1
        yield start, stop, int(after[0]) - (stop - start)
        covered = stop
