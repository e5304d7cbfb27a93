"""What counts as one piece of evidence.

Words come in bursts and authors have habits, so two occurrences by one author are not two.
"""

from collections.abc import Container

import numpy as np

from ..corpus import Corpus, classes, role, time_column
from ._permutation import Floats, Integers

BLOCK = "block"
FEWEST_UNITS = 3
_MANY_VALUES = 10  # fewer are kinds of text, such as genres or centuries, and not its sources
_BLOCK_WORDS = 10_000  # longer than most articles and chapters
_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 32


def units_of(
    corpus: Corpus,
    unit: str | None,
    groups: Integers,
    tested: Container[str],
    ordered: bool,
    within: str | None,
    fewest: int,
) -> tuple[str, Integers]:
    """The name of the unit, given or chosen, and each document's unit.

    Columns rank by how much they would inflate the variance of a difference between the `groups`,
    which favours the coarsest. Authors and titles, known by their header, get a start. A document
    with no value in the first column goes by the next, or else stands alone.
    """
    own, used, time = np.arange(len(groups)), groups >= 0, time_column(corpus)
    if unit == BLOCK or (unit == "document" and unit not in corpus.metadata):
        return unit, own
    groups, found = np.unique(groups[used], return_inverse=True)[1], []
    for name in corpus.metadata:
        labels, values, sorts = classes(corpus, name)
        units = numbered(np.where(values < 0, -1 - own, values)[used])
        sizes, each = np.bincount(units), np.bincount(np.unique([groups, units], axis=1)[0])
        # With a unit for each group, as when two authors are compared, there would be no test.
        if sizes.max() < 2 or len(sizes) < FEWEST_UNITS or (each.max() < 2 and not ordered):
            continue
        if each.min() < fewest or (name.casefold() == (within or "").casefold() and name != time):
            continue
        # The books of a table are its files or its groups, and no titles.
        kind = None if labels == corpus.books else role(name)
        effect = _inflation(units, groups, ordered)
        many = len(np.unique(values[used & (values >= 0)])) >= _MANY_VALUES
        if kind == "author":
            found.append((5 * max(effect, 1), kind, name, values))
        elif kind and effect > 1:
            found.append((2 * effect, kind, name, values))
        elif sorts and many and effect > 1 and (name == time or name.casefold() in tested):
            found.append((effect, "time", name, values))
        elif not sorts and many and effect > 2 and 4 * sizes.max() < len(units):
            found.append((1.5 * effect, "author under another header", name, values))
    if any(kind == "author" for _, kind, _, _ in found):
        found = [column for column in found if column[1] in ("author", "title", "time")]
    ranked = [(name, values) for _, _, name, values in sorted(found, key=lambda c: -c[0])]
    if unit:
        ranked.insert(0, (unit, classes(corpus, unit).codes))
    for _, values in reversed(ranked):
        own = np.where(values < 0, own, own.max() + 1 + values)
    return ranked[0][0] if ranked else "book" if len(corpus.books) == len(own) else "document", own


def _inflation(units: Integers, groups: Integers, ordered: bool) -> float:
    """The design effect of these units on a difference of groups, if their documents were alike."""
    share, sizes = np.bincount(groups) / len(groups), np.bincount(units)
    pairs = np.unique([units, groups], axis=1, return_counts=True)[1]
    squares = pairs @ pairs - 2 * sizes[units] @ share[groups] + share @ share * (sizes @ sizes)
    effect, time = squares / (len(groups) * (1 - share @ share) + 1e-9), groups - groups.mean()
    return max(effect, ordered * (np.bincount(units, time) ** 2).sum() / (time @ time + 1e-9))


def in_blocks(
    spans: Integers, units: Integers, inside: Floats
) -> tuple[Integers, Integers, Integers]:
    """Cut the spans that are `inside` into blocks of one length, each a unit.

    Gives all the spans in order, the one that each comes from, and their units.
    """
    edges = np.append(0, np.diff(spans[inside]).cumsum())
    count = np.clip(edges[-1] // _BLOCK_WORDS, _FEWEST_BLOCKS, _MOST_BLOCKS)
    blocks = np.arange(count + 1) * edges[-1] // count
    cuts = np.union1d(edges, blocks)
    piece = edges.searchsorted(cuts[:-1], "right") - 1
    parts = np.column_stack([cuts[:-1], cuts[1:]]) + (spans[inside, 0] - edges[:-1])[piece, None]
    spans = np.vstack([spans[~inside], parts])
    source = np.append(np.flatnonzero(~inside), np.flatnonzero(inside)[piece])
    units = np.append(units[~inside], units.max() + blocks.searchsorted(cuts[:-1], "right"))
    order = spans[:, 0].argsort()
    return spans[order], source[order], units[order]


def joined(units: Integers, kinds: Integers, most: int) -> Integers:
    """About `most` units, numbered from 0: runs of those that begin in the same of the `kinds`.

    More would cost time and add nothing. A kind that has few units keeps them all.
    """
    units = numbered(units)
    if units.max() < most:
        return units
    kind = numbered(kinds[np.unique(units, return_index=True)[1]])
    rank, sizes = ranks(kind, np.arange(len(kind))), np.bincount(kind)
    runs = np.minimum(sizes, max(most // len(sizes), _FEWEST_BLOCKS))
    return numbered((kind * len(kind) + rank * runs[kind] // sizes[kind])[units])


def ranks(kinds: Integers, values: Floats) -> Integers:
    """The rank of each value among those of its kind, from 0."""
    order, rank = np.lexsort((values, kinds)), np.empty_like(kinds)
    rank[order] = np.arange(len(kinds)) - kinds[order].searchsorted(kinds[order])
    return rank


def numbered(values: Integers) -> Integers:
    """From 0, in the order in which they first come."""
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]
