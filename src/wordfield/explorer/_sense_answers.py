"""Answers for the panel of senses, and what any answer says of senses and their tags."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..model import UNSURE, Model, Sense, Senses
from ..senses import SURE
from ._quotes import Quotes
from ._wire import Answer, Books, in_books

_PASSAGES = 5


def senses_of(model: Model, text: str) -> Senses:
    """The senses of a query, or those that a key is one of."""
    named = model._sense(text)
    return named[0] if named else model.senses(text)


def edits_revision(model: Model) -> str:
    """Changes with every edit, whichever tab or program made it."""
    return model._inventory.edits.revision


def inventory(found: Senses) -> Answer:
    return {
        "word": found.word,
        "revision": found._word.revision,
        "senses": [{"key": sense.key, "label": sense.label} for sense in found],
    }


def tagged(found: Senses, positions: NDArray[np.int64]) -> list[Answer]:
    """The hits at some of the senses' positions, with their tags. Only these are read."""
    word, rows = found._word, found._rows_at(positions)
    return [
        {
            "position": int(word.hits.positions[row]),
            "length": int(word.hits.lengths[row]),
            "sense": word.keys[tag],
            "confidence": round(int(word.entry.confidence[row]) / SURE, 3),
            "byUser": bool(word.entry.by_user[row]),
        }
        for row, tag in zip(rows, word.tags_at(rows), strict=True)
    ]


def senses(model: Model, quotes: Quotes, found: Senses, books: Books, random: int = 0) -> Answer:
    """With `random`, the passages are drawn with that seed, and are not the clearest.

    While some uses are `pending`, the counts are estimates from the sample.
    """
    corpus, shown, word = model.corpus, found._shown, found._word
    on = in_books(corpus, found.positions, books)
    read, weights = shown.so_far()
    read, weights = read[on[read]], weights[on[read]]
    positions, tags = found.positions[read], word.entry.tags[shown.rows[read]]
    edited = "senses" in model.edits.records.get(found.word, {})
    most = _PASSAGES if quotes.most is None else quotes.most
    # A saved page has passages of every plain word already, for the map.
    plain = len(found) == 1 and not edited and found.word in corpus.vocabulary.index

    def counts(own: NDArray[np.bool_]) -> list[tuple[int, int]]:
        totals = np.rint(shown.in_groups(positions[own], weights[own])).astype(int).tolist()
        return [(group, total) for group, total in enumerate(totals) if total]

    def passages(index: int) -> list[Answer] | None:
        if plain and quotes.most is not None:
            return None
        if random and index in tags:
            shuffled = np.random.default_rng(random).permutation(shown.rows[on])
            rows = np.sort(shown.first(index, shuffled, most))
        else:
            rows = shown.clearest(index, shown.rows[on], most)
        return quotes(tagged(found, word.hits.positions[rows]))

    def described(index: int, sense: Sense) -> Answer:
        own = tags == index
        n_books, largest = shown.spread(positions[own], weights[own])
        return {name: getattr(sense, name) for name in ("key", "label", "phrase", "fixed")} | {
            "stability": None if np.isnan(sense.stability) else round(sense.stability, 2),
            "counts": counts(own),
            "spread": {"books": n_books, "largest": round(largest, 3)},
            "passages": passages(index),
        }

    return inventory(found) | {
        "senses": [described(*pair) for pair in enumerate(found)],
        "forms": [] if plain else list(found.forms.items()),
        "verdict": found.verdict,
        "encoder": Path(found.encoder).name,
        "pending": found.pending,
        "unsure": counts(word.entry.confidence[shown.rows[read]] < UNSURE * SURE),
        "aside": len(found.aside),
        "edited": edited,
        # These quote the text, so they stay out of a saved page.
        "unfitted": list(map(str, found.unfitted)) if quotes.most is None else [],
    }
