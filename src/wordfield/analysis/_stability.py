"""How often a word's neighbours survive when the corpus is drawn again from its own parts."""

from collections.abc import Sequence

import numpy as np

from .._errors import WordfieldError
from .._progress import Progress, Report, silent
from .._query import best
from .._workers import Workers
from ..corpus import Corpus
from ..vectors import spectral_vectors, with_families
from ._design import FEWEST_TOKENS, between

_LARGE = 10_000_000  # tokens


def neighbour_stability(
    corpus: Corpus,
    word: str,
    neighbours: Sequence[str],
    *,
    families: bool = True,
    seed: int = 0,
    progress: Report | None = None,
) -> list[float]:
    """For each of a word's n neighbours, the share of resamples in which it is in the nearest n.

    Units are drawn with replacement, and the vectors made again from the start. Keeping the
    axes of the whole corpus would be far quicker, but makes neighbours look safer than they are.
    """
    report = progress or silent
    target, *others = (corpus.vocabulary.lookup(each) for each in (word, *neighbours))
    if corpus.n_tokens < FEWEST_TOKENS:
        raise WordfieldError(f"{corpus.n_tokens} words are too few to resample. Give more text.")
    design = between(corpus, [corpus.books])
    owner, units = design.cells.unit[design.cell], design.group_units[0]
    resamples = 10 if corpus.n_tokens > _LARGE else 20
    draws = np.random.default_rng(seed).integers(units, size=(resamples, units))
    survived = np.zeros(len(others))
    stage = f"Resampling {units} units ({design.unit}) {resamples} times"
    report(Progress(stage, 0, resamples))
    with Workers() as workers:
        for done, draw in enumerate(draws, 1):
            spans = np.concatenate([design.spans[owner == number] for number in draw])
            vectors = spectral_vectors(corpus, spans, workers=workers)
            if families:
                vectors = with_families(corpus.vocabulary.words, vectors)
            cosines = vectors @ vectors[target]
            nearest = best(cosines, len(others), without=[target])
            # A word that the resample lacks has a vector of zeros, and no neighbours.
            survived += np.isin(others, nearest[cosines[nearest] != 0])
            report(Progress(stage, done, resamples))
    return (survived / resamples).tolist()
