"""Answers for the panel of senses, and what any answer says of senses and their tags."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model import Estimate, Model, Senses, estimates, revision_shown, shown_uses
from ._quotes import Quotes
from ._wire import Answer, Books, book_names

_PASSAGES = 5


def inventory(found: Senses) -> Answer:
    return {
        "word": found.word,
        "revision": revision_shown(found),
        "senses": [{"key": sense.key, "label": sense.label} for sense in found],
    }


def tagged(found: Senses, positions: NDArray[np.int64]) -> list[Answer]:
    """The hits at some of the senses' positions, with their tags. Only these are read."""
    columns = {
        "position": positions.tolist(),
        "length": found.lengths_at(positions).tolist(),
        "sense": [found[index].key for index in found.labels_at(positions)],
        "confidence": found.confidence_at(positions).round(3).tolist(),
        "byUser": found.by_user[found.positions.searchsorted(positions)].tolist(),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def senses(model: Model, quotes: Quotes, found: Senses, books: Books, random: int = 0) -> Answer:
    """With `random`, the passages are drawn with that seed, and are not the clearest.

    While some uses are `pending`, the counts are estimates from the sample.
    """
    names, saved = book_names(model.corpus, books), quotes.most is not None
    so_far, most = estimates(found, names), _PASSAGES if quotes.most is None else quotes.most
    edited = "senses" in model.edits.records.get(found.word, {})
    # A saved page has passages of every plain word already, for the map.
    plain = len(found) == 1 and not edited and found.word in model.corpus.vocabulary.index

    def described(index: int, own: Estimate) -> Answer:
        sense, passages = found[index], None
        if not (plain and saved):
            seed = random if random and own.uses.any() else None
            passages = quotes(tagged(found, shown_uses(found, index, names, most, seed)))
        return {name: getattr(sense, name) for name in ("key", "label", "phrase", "fixed")} | {
            "stability": None if np.isnan(sense.stability) else round(sense.stability, 2),
            "counts": _by_group(own.uses),
            "spread": {"books": own.n_books, "largest": round(own.largest_book_share, 3)},
            "passages": passages,
        }

    return inventory(found) | {
        "senses": [described(*pair) for pair in enumerate(so_far)],
        "forms": [] if plain else list(found.forms.items()),
        "verdict": found.verdict,
        "encoder": Path(found.encoder).name,
        "pending": found.pending,
        "unsure": _by_group(sum(own.unsure for own in so_far)),
        "aside": len(found.aside),
        "edited": edited,
        # These quote the text, so they stay out of a saved page.
        "unfitted": [] if saved else list(map(str, found.unfitted)),
    }


def _by_group(uses: Any) -> list[tuple[int, int]]:
    return [(group, n) for group, n in enumerate(np.rint(uses).astype(int).tolist()) if n]
