"""How ambiguous a word is, as one number, and the words for which it is highest."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from .._errors import require_at_least
from .._progress import Progress, Report, silent
from ._contexts import Contexts, Surroundings, evenly
from ._induction import Induction
from ._places import Places
from ._relatedness import Products

if TYPE_CHECKING:
    from ..corpus import Corpus
    from ..fields import Fields
    from ..markov._vectors import Vectors


def polysemy(corpus: Corpus, vectors: Vectors, fields: Fields | None, word: str) -> float:
    """The chance that two occurrences of the word, drawn at random, are unrelated."""
    word_id = corpus.vocabulary.lookup(word)
    around = Surroundings(corpus, word_id)
    with threadpool_limits(1):
        contexts, _ = Contexts.of(around, evenly(corpus.positions(word_id), 1000), vectors.vectors)
        places = Places.of(word, vectors, None)
        labels = Induction(around.probabilities, places.directions).groups(contexts)
        products = Products.of(contexts, labels, around.probabilities)
    shares = products.sizes / len(contexts)
    return float(shares @ np.clip(1 - products.relatedness(), 0, 1) @ shares)


def most_ambiguous(
    corpus: Corpus,
    vectors: Vectors,
    fields: Fields | None,
    topn: int = 20,
    progress: Report | None = None,
) -> list[tuple[str, float]]:
    """The words of highest `polysemy`, each with its score."""
    require_at_least(0, topn=topn)
    words = [word for word, count in corpus.counts.items() if count >= 50]
    scores = {}
    for word in words:
        scores[word] = polysemy(corpus, vectors, fields, word)
        (progress or silent)(Progress("Ranking words", len(scores), len(words)))
    return sorted(scores.items(), key=lambda item: -item[1])[:topn]
