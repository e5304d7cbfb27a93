"""The spectral vectors: their SVD, their weighting and word families."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

import wordfield as wf
from wordfield._workers import Workers
from wordfield.vectors import _cooccurrence, unit
from wordfield.vectors._cooccurrence import spectral_vectors
from wordfield.vectors._families import with_families
from wordfield.vectors._svd import multiply, right_singular


@pytest.fixture
def workers():
    with Workers(2) as pool:
        yield pool


def test_the_sparse_product_is_scipys(workers):
    # Several bands of columns, several pieces of rows, and rows with no entry.
    rng = np.random.default_rng(0)
    matrix = random_array((1100, 1300), density=0.01, dtype=np.float32, rng=rng).toarray()
    matrix[5], matrix[6] = 0, 1
    dense = rng.standard_normal((1300, 19), np.float32)
    assert np.allclose(multiply(csr_array(matrix), dense, workers), matrix @ dense, atol=1e-3)


def test_the_svd_agrees_with_an_exact_one(workers):
    rng = np.random.default_rng(1)
    left, right = (np.linalg.qr(rng.normal(size=(n, 120)))[0] for n in (300, 200))
    matrix = ((left / np.arange(1, 121)) @ right.T).astype(np.float32)
    _, exact_values, exact = np.linalg.svd(matrix)
    values, vectors = right_singular(csr_array(matrix), 8, workers)
    assert values == pytest.approx(exact_values[:8], rel=1e-3)
    assert np.abs(exact[:8] @ vectors) == pytest.approx(np.eye(8), abs=0.01)
    assert np.array_equal(vectors.max(axis=0), np.abs(vectors).max(axis=0))


def test_the_svd_invents_no_axes_beyond_the_rank(workers):
    matrix = csr_array(np.diag(np.array([2, 0, 3, 0, 0], np.float32)))
    values, vectors = right_singular(matrix, 4, workers)
    assert values == pytest.approx([3, 2], rel=1e-5)
    assert vectors == pytest.approx(np.eye(5)[:, [2, 0]], abs=1e-5)


def test_vectors_have_length_one_and_similarity_is_their_cosine(planted_model):
    vectors = planted_model.vectors
    assert np.linalg.norm(vectors.vectors, axis=1) == pytest.approx(1, abs=1e-5)
    river, sky = vectors[["river", "Sky"]]
    assert np.array_equal(river, vectors.vectors[vectors.key_to_index["river"]])
    assert vectors.similarity("river", "sky") == pytest.approx(river @ sky)


def test_queries_answer_as_gensim_does(planted_model):
    ours = planted_model.vectors
    theirs = pytest.importorskip("gensim.models").KeyedVectors(ours.vector_size)
    theirs.add_vectors(ours.index_to_key, ours.vectors)
    for query in [("bank",), (["bank", "sky"], ["river"]), ([("war", 0.5)], [("sky", 2.0)])]:
        expected = dict(theirs.most_similar(*query))
        assert dict(ours.most_similar(*query)) == pytest.approx(expected, abs=1e-5)
        for options in ({"topn": None}, {"topn": None, "restrict_vocab": 9}):
            found, expected = (each.most_similar(*query, **options) for each in (ours, theirs))
            assert found == pytest.approx(expected, abs=1e-5)


def test_counting_in_bands_changes_nothing(planted_corpus, monkeypatch):
    monkeypatch.setattr(_cooccurrence, "BASIS_WORDS", 40)
    whole = spectral_vectors(planted_corpus)
    monkeypatch.setattr(_cooccurrence, "_BAND_ENTRIES", 200)
    assert len(_cooccurrence._bands(planted_corpus)) > 3
    assert np.array_equal(spectral_vectors(planted_corpus), whole)


def test_a_word_with_no_neighbour_is_like_no_other():
    corpus = wf.from_texts(["a b c d e f a c e b d f", "alone"], min_count=1)
    vectors = spectral_vectors(corpus)
    assert np.isfinite(vectors).all()
    assert not vectors[corpus.vocabulary.index["alone"]].any()


def test_only_endings_that_keep_the_meaning_make_a_family():
    rng = np.random.default_rng(2)
    stems = ["".join(letters) for letters in product("bdfgk", "aeiou", "lmn")]
    meanings, noise, others = unit(rng.normal(size=(3, len(stems), 200)).astype(np.float32))
    plurals = unit(meanings + noise)
    plurals[0] = others[1]  # as "news" is to "new"
    before = np.concatenate([meanings, plurals, others])
    words = [stem + ending for ending in ("", "s", "ow") for stem in stems]
    after = with_families(words, before)

    def cosines(vectors):
        return (vectors[: len(stems)] * vectors[len(stems) : 2 * len(stems)]).sum(axis=1)

    assert (cosines(after) > cosines(before) + 0.1)[1:].all()
    untouched = [0, len(stems), *range(2 * len(stems), len(words))]
    assert after[untouched] == pytest.approx(before[untouched], abs=1e-6)
    assert np.linalg.norm(after, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_rare_pair_of_endings_makes_no_family():
    vectors = unit(np.array([[1, 0], [1, 1]], np.float32))
    assert with_families(["walk", "walked"], vectors) == pytest.approx(vectors)
