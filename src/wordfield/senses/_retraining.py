"""Tagging a word's uses again, from those whose senses are known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..corpus._search import Hits
from ..vectors._contexts import Array, Contexts
from ._encoder import Encoder
from ._entry import ASIDE, Entry
from ._tagger import NO_PHRASE, Tagger
from ._teaching import corrected, examples_of, learn, refit, retagged

_KEPT_EXAMPLES = 40  # of a sense that is taught without new ones
_LEAST_SHARE = 0.05  # that is expected of a sense which the user adds to the machine's
_NEVER = -9.0  # the bias of a sense that takes no use


def retrain(
    contexts: Contexts,
    hits: Hits,
    encoder: Encoder,
    entry: Entry,
    phrases: Sequence[list[int]],
    carried: Sequence[int] = (),
) -> Entry:
    """Tag every use that is not the user's again, from the user's tags and examples.

    A sense with neither, or that is `carried`, is also taught by the uses that it has now.
    """
    rows, shares = np.flatnonzero(entry.by_user & (entry.tags != ASIDE)), entry.counts()
    for sense, identity in enumerate(entry.senses):
        taught = identity.examples or sense in entry.tags[rows]
        if taught:
            shares[sense] = max(shares[sense], _LEAST_SHARE * len(entry.tags))
        if sense in carried or not taught or entry.origin != "taught":
            own = np.flatnonzero((entry.tags == sense) & ~entry.by_user)
            drawn = contexts.sample(hits.positions[own], _KEPT_EXAMPLES)
            rows = np.append(rows, own[drawn])
    tagger = fitted(encoder, entry, rows, phrases, None if entry.origin == "taught" else shares)
    return retagged(encoder, entry, tagger, entry.by_user)


def adjust(encoder: Encoder, entry: Entry, tagger: Tagger) -> Entry:
    """Move the machine's tagger only as far as the user's tags ask, and tag the rest with it."""
    uses, labels = examples_of(
        encoder, entry, np.flatnonzero(entry.by_user & (entry.tags != ASIDE))
    )
    tagger = corrected(tagger, uses, labels, encoder.learning.correction)
    return retagged(encoder, entry, tagger, entry.by_user)


def fitted(
    encoder: Encoder,
    entry: Entry,
    rows: Array,
    phrases: Sequence[list[int]],
    shares: Array | None,
) -> Tagger:
    """A tagger from the tags at `rows` and the example texts, which are few if `shares` is None.

    A sense with no example takes no use, but for those in its set `phrases`.
    """
    uses, labels = examples_of(encoder, entry, rows)
    known = np.union1d(labels, [sense for sense, own in enumerate(phrases) if own]).astype(np.intp)
    labels, phrases = known.searchsorted(labels), [phrases[sense] for sense in known]
    if shares is None:
        tagger = _within(learn(encoder, uses, labels, len(known)), phrases)
    else:
        tagger = refit(encoder, uses, labels, shares[known], phrases)
    return with_idle_senses(tagger.renumbered(known), len(entry.senses))


def _within(tagger: Tagger, phrases: Sequence[list[int]]) -> Tagger:
    """The tagger, with the senses that have set `phrases` confined to them."""
    pairs = [
        (i, code) for i, own in enumerate(tagger.owners) for code in phrases[own] or [NO_PHRASE]
    ]
    each, codes = np.array(pairs).T
    return replace(
        tagger,
        centres=tagger.centres[each],
        biases=tagger.biases[each],
        owners=tagger.owners[each],
        phrases=codes,
    )


def with_idle_senses(tagger: Tagger, count: int) -> Tagger:
    """The tagger for `count` senses, of which those that it lacked take no use."""
    idle = np.setdiff1d(np.arange(count), tagger.owners)
    return replace(
        tagger,
        centres=np.pad(tagger.centres, [(0, len(idle)), (0, 0)]),
        biases=np.pad(tagger.biases, (0, len(idle)), constant_values=_NEVER),
        owners=np.append(tagger.owners, idle),
        phrases=np.pad(tagger.phrases, (0, len(idle)), constant_values=NO_PHRASE),
    ).renumbered(np.arange(count))
