"""Answers for the panel of senses, and what any answer says of senses and their tags."""

import numpy as np
from numpy.typing import NDArray

from ..model import UNSURE, Model, Sense, Senses
from ._quotes import Quotes
from ._wire import Answer, Books, group_counts, in_books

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
    """The hits at some of the senses' positions, with their tags."""
    keys = [sense.key for sense in found]
    return [
        {
            "position": int(found.positions[row]),
            "length": int(found._word.hits.lengths[found._rows[row]]),
            "sense": keys[found.labels[row]],
            "confidence": round(float(found.confidence[row]), 3),
            "byUser": bool(found.by_user[row]),
        }
        for row in found.positions.searchsorted(positions)
    ]


def senses(model: Model, quotes: Quotes, found: Senses, books: Books, random: int = 0) -> Answer:
    """With `random`, the passages are drawn with that seed, and are not the clearest."""
    corpus = model.corpus
    on = in_books(corpus, found.positions, books)
    edited = "senses" in model._inventory.edits.records.get(found.word, {})
    most = _PASSAGES if quotes.most is None else quotes.most
    # A saved page has passages of every plain word already, for the map.
    plain = len(found) == 1 and not edited and found.word in corpus.vocabulary.index

    def passages(sense: Sense, own: NDArray[np.bool_]) -> list[Answer] | None:
        if plain and quotes.most is not None:
            return None
        if random:
            shown = np.sort(np.random.default_rng(random).permutation(found.positions[own])[:most])
        elif own.any() and most:
            shown = found._word.hits.positions[sense._clearest(found._rows[own], most)]
        else:
            return []
        return quotes(tagged(found, shown))

    def described(sense: Sense, own: NDArray[np.bool_]) -> Answer:
        names = "key", "label", "phrase", "fixed"
        return {name: getattr(sense, name) for name in names} | {
            "stability": None if np.isnan(sense.stability) else round(sense.stability, 2),
            "counts": group_counts(corpus, found.positions[own]),
            "passages": passages(sense, own),
        }

    return inventory(found) | {
        "senses": [described(sense, on & (found.labels == i)) for i, sense in enumerate(found)],
        "forms": [] if plain else list(found.forms.items()),
        "verdict": found.verdict,
        "unsure": group_counts(corpus, found.positions[on & (found.confidence < UNSURE)]),
        "aside": len(found.aside),
        "edited": edited,
        # These quote the text, so they stay out of a saved page.
        "unfitted": list(map(str, found.unfitted)) if quotes.most is None else [],
    }
