"""The vectors whose cosines the fields are fitted to.

`model.vectors` say what a word is about. They crowd verbs together, since most verbs suit any
topic. So the teacher also has a part for what follows a word, which tells verbs apart.
"""

import numpy as np

from .._workers import Workers, ranges
from ..corpus import Corpus
from ..vectors import BASIS_WORDS, family_blend, next_word_vectors, unit
from ._shape import Floats

_NEXT_WORDS_WEIGHT = 0.7
_HALF_COUNT = 20  # what follows a word of this count gets half that weight
_NEXT_WORDS_DIM = 3 / 8  # of the dimensions of the vectors


def teacher_vectors(corpus: Corpus, vectors: Floats, families: bool, workers: Workers) -> Floats:
    """Unit vectors in no more dimensions than `vectors`. A row of zeros stays so."""
    dim = vectors.shape[1]
    following = next_word_vectors(corpus, max(round(_NEXT_WORDS_DIM * dim), 1), workers)
    if families:
        following = unit(family_blend(corpus.vocabulary.words, vectors) @ following)

    counts = corpus.vocabulary.counts[:, None].astype(np.float32)
    following = following * (_NEXT_WORDS_WEIGHT * counts / (counts + _HALF_COUNT))

    def joined(rows: slice) -> Floats:
        return unit(np.hstack([vectors[rows], following[rows]]))

    common = joined(slice(BASIS_WORDS))
    mean = common.mean(axis=0)
    common -= mean
    _, axes = np.linalg.eigh((common.T @ common).astype(float))
    axes = axes[:, ::-1][:, :dim].astype(np.float32)
    parts = workers.map(
        lambda rows: unit((joined(slice(*rows)) - mean) @ axes), ranges(len(vectors), 2048)
    )
    return np.concatenate(list(parts)) * vectors.any(axis=1, keepdims=True)
