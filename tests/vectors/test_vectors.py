"""The spectral vectors: their SVD, their weighting and word families."""

from itertools import product

import numpy as np
import pytest

import wordfield as wf
from wordfield.vectors import _cooccurrence, unit
from wordfield.vectors._cooccurrence import spectral_vectors
from wordfield.vectors._families import with_families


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
