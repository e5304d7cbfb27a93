"""The tables by which `Contexts` encodes a use, and by which a word's substitutes are found.

`topic_mean`, `topic_axes`   turn a word's vector into its part of a topic
`neighbours`                 the grammar that each common word gives from each nearest place
`grammar_mean`               the grammar of an average place
`syntax`                     for every word, a vector that is near those of its part of speech
`topics`, `grammars`         the mean context of each common word
"""

import numpy as np
from scipy.sparse import csr_array, hstack

from .._workers import Workers, ranges
from ..corpus import Corpus
from ..markov._counts import count_pairs
from ._compiled_contexts import CompiledContexts
from ._contexts import Array, Contexts, to_bytes, weighted_sums
from ._cooccurrence import smoothed_ppmi
from ._svd import multiply, right_singular
from ._vectors import unit

_TOPIC_SIZE, _GRAMMAR_SIZE, _SYNTAX_SIZE = 128, 32, 64
_COMMON_WORDS, _COMMON_COUNT, _FEWEST_COMMON = 8000, 15, 500
_FEWEST_AXES = 16
_BACKGROUND_WINDOWS, _PROFILE_WINDOWS = 3000, 60
_DAMPING = 0.35  # the power of its variance that an axis is divided by; 0.5 would whiten it


def context_tables(corpus: Corpus, vectors: Array, workers: Workers) -> dict[str, Array]:
    """All the tables. They depend on no seed, no grouping and no number of threads."""
    counts = corpus.vocabulary.counts
    common = int(np.clip(np.sum(counts >= _COMMON_COUNT), _FEWEST_COMMON, _COMMON_WORDS))
    common = min(common, len(counts))
    tables = _grammar(corpus, common, workers)
    tables |= _topic(Contexts(corpus, vectors, tables))
    return tables | _profiles(CompiledContexts(corpus, vectors, tables), common, workers)


def _grammar(corpus: Corpus, common: int, workers: Workers) -> dict[str, Array]:
    """The SVD of the smoothed PPMI of words, and of the common words at each nearest place."""
    n_words, blocks = len(corpus.vocabulary), list[csr_array]()
    for distance in ([1], [0, 1]):
        pairs = count_pairs(corpus.ids, corpus.spans(), n_words, distance, workers)
        blocks = [pairs[:common].T.tocsr(), *blocks, pairs[:, :common]]
    del pairs
    rows = hstack(blocks, format="csr")
    del blocks
    rows = smoothed_ppmi(rows)
    values, right = right_singular(rows[:common], _SYNTAX_SIZE + 1, workers)
    # The first component says how common a word is.
    values, right = values[1:], right[:, 1:]
    right = np.pad(right, [(0, 0), (0, _SYNTAX_SIZE - len(values))])
    values = np.pad(values, (0, _SYNTAX_SIZE - len(values)), constant_values=1)
    places = (right * values**0.5)[:, :_GRAMMAR_SIZE].reshape(4, common, -1).swapaxes(0, 1)
    syntax = multiply(rows, right * values**-0.5, workers)
    return {"neighbours": np.ascontiguousarray(to_bytes(places)), "syntax": to_bytes(syntax)}


def _topic(contexts: Contexts) -> dict[str, Array]:
    """Any two passages differ most in style, and those few axes would cut every word in two."""
    leading = np.pad(unit(contexts.vectors[:, :_TOPIC_SIZE]), [(0, 1), (0, 0)])
    chances = contexts.probabilities * contexts.rarities
    mean = chances @ leading / chances.sum()
    positions = np.flatnonzero(contexts.corpus.ids % 16 == 0)
    positions = positions[:: 1 + len(positions) // (200 * _BACKGROUND_WINDOWS)]
    positions = positions[contexts.sample(positions, _BACKGROUND_WINDOWS)]
    windows = contexts.windows(positions, np.ones_like(positions))
    sums = weighted_sums(windows, contexts.rarities[windows], leading - mean)
    variances, axes = np.linalg.eigh(sums.T @ sums)
    # The floor keeps a vocabulary too small to fill the axes from losing its real ones.
    usual = max(np.median(variances), 1e-3 * variances[-1], 1e-20)
    # In a vocabulary of a few words the broadest contrast is the only one.
    damping = _DAMPING * min(len(variances) / _FEWEST_AXES, 1)
    return {
        "topic_mean": mean,
        "topic_axes": axes * np.maximum(variances / usual, 1) ** -damping,
        "grammar_mean": contexts.neighbours[:-1].sum(axis=1).T
        @ contexts.probabilities[: len(contexts.neighbours) - 1],
    }


def _profiles(contexts: Contexts, common: int, workers: Workers) -> dict[str, Array]:
    positions, bounds = contexts.corpus._index.by_word

    def mean_context(word: int) -> Array:
        own = positions[bounds[word] : bounds[word + 1]]
        own = own[contexts.sample(own, _PROFILE_WINDOWS)]
        windows = contexts.windows(own, np.ones_like(own))
        weights = contexts.weights(windows)
        weights[word] = 0
        return contexts.sums(windows, weights).mean(axis=0)

    parts = workers.map(lambda part: [*map(mean_context, range(*part))], ranges(common, 200))
    topics, grammars = np.hsplit(np.concatenate(list(parts)), [contexts.topic_size])
    return {
        "topics": to_bytes(topics),
        "grammars": to_bytes(grammars - contexts.tables["grammar_mean"]),
    }
