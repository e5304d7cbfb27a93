import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordfield._workers import Workers
from wordfield.markov import _counts
from wordfield.markov._counts import count_pairs


def by_hand(ids, spans, n_words, weights):
    counts = np.zeros((n_words, n_words), int)
    for start, stop in spans:
        for at in range(start, stop):
            for other, weight in zip(ids[at + 1 : stop], weights, strict=False):
                if ids[at] < n_words and other < n_words:
                    counts[ids[at], other] += weight
    return counts


@given(
    documents=st.lists(st.tuples(st.lists(st.integers(0, 80), max_size=40), st.booleans())),
    weights=st.lists(st.integers(0, 5), min_size=1, max_size=8),
    shard=st.integers(1, 60),
    threads=st.integers(1, 3),
)
def test_counts_are_exact_however_the_text_is_cut(documents, weights, shard, threads):
    ids = np.array([token for tokens, _ in documents for token in tokens], np.int32)
    edges = np.cumsum([0] + [len(tokens) for tokens, _ in documents])
    spans = np.column_stack([edges[:-1], edges[1:]])[[chosen for _, chosen in documents]]
    expected = by_hand(ids, spans, 70, weights)
    with pytest.MonkeyPatch.context() as patch, Workers(threads) as workers:
        patch.setattr(_counts, "_TOKENS_AT_ONCE", shard)
        patch.setattr(_counts, "_SMALLEST_SHARD", 1)
        ahead = count_pairs(ids, spans, 70, weights, workers)
        around = count_pairs(ids, spans, 70, weights, workers, both_ways=True, n_contexts=64)
        apart = count_pairs(ids, spans, 70, [1, 3], both_ways=True, apart=True, n_contexts=50)
    near, far = by_hand(ids, spans, 70, [1]), by_hand(ids, spans, 70, [0, 3])
    assert np.array_equal(
        apart.toarray(), np.hstack([c[:, :50] for c in (far.T, near.T, near, far)])
    )
    assert np.array_equal(ahead.toarray(), expected)
    assert np.array_equal(around.toarray(), (expected + expected.T)[:, :64])
    assert around.has_canonical_format


def test_a_rare_word_keeps_its_neighbours_apart():
    ids, spans = np.array([0, 9, 1], np.int32), np.array([[0, 3]])
    assert count_pairs(ids, spans, 2, [1]).nnz == 0
    assert count_pairs(ids, spans, 2, [1, 1]).toarray().tolist() == [[0, 1], [0, 0]]
