"""Fitting a field to a sense's vector. A topic's mean vector stands for a sense here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import maximum_filter

import wordfield as wf
from wordfield.fields import Field, Fields, Shape, fit_senses, one_peak_places


def fitted(model, vectors, fields=None):
    """The sum of the fields of one word's senses, and the field of each."""
    fields, keys = fields or model.fields, [f"bank/{letter}" for letter in "abcdefghijkl"]
    word = fields.key_to_index["bank"]
    rows = fit_senses(fields, model.vectors.vectors, vectors, word)
    each = [Field(fields.shape, row[None], [1], [k]) for row, k in zip(rows, keys, strict=False)]
    return sum(each), each


def summits(field, extent):
    """The heights of the local maxima on a fine grid, found without `peaks`."""
    heights = field(np.stack(np.meshgrid(*np.linspace(*extent, 160).T), axis=-1)) - field.rest
    return heights[(heights == maximum_filter(heights, 3)) & (heights > 0.01 * heights.max())]


@pytest.fixture(scope="module")
def topic_vectors(planted_model, topics):
    return np.array([planted_model.vectors[words[:12]].mean(axis=0) for words in topics.values()])


def test_a_senses_peak_and_neighbours_are_its_topics(planted_model, topics, topic_vectors):
    fields, (whole, each) = planted_model.fields, fitted(planted_model, topic_vectors)
    peaks = {peak.sense: peak for peak in fields.peaks(whole)}
    assert sorted(peaks) == ["bank/a", "bank/b", "bank/c", "bank/d"]
    for key, field, words in zip(sorted(peaks), each, topics.values(), strict=True):
        assert {word for word, _ in fields.most_similar(field, topn=8)} <= set(words)
        assert peaks[key].words[0] in words
        (alone,) = fields.peaks(field)
        assert alone.sense == key
        assert alone.location == pytest.approx(peaks[key].location, abs=0.05)
        assert alone.location == pytest.approx(one_peak_places(field.shape, field.rows)[0][0], 0.02)
    assert {peak.sense for peak in fields.peaks("bank")} == {None}


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12))
def test_each_sense_has_one_plain_peak_even_if_they_mean_the_same(
    planted_model, topic_vectors, chosen
):
    whole, _ = fitted(planted_model, topic_vectors[chosen])
    heights = summits(whole, planted_model.fields.extent)
    assert len(heights) == len(chosen)
    assert heights.min() > heights.max() / 2
    assert whole.weights.min() >= 0


@pytest.mark.parametrize("sizes", [(1, 1, 1), (2, 1, 3), (3, 2, 2), (3, 4, 5)], ids=str)
def test_any_shape_gets_a_peak_for_each_sense(planted_model, topic_vectors, sizes):
    shape, vocabulary = Shape(*sizes), planted_model.corpus.vocabulary
    table = np.random.default_rng(0).normal(size=(len(vocabulary), shape.size)).astype(np.float32)
    shape.weights(table)[:] = abs(shape.weights(table))
    fields = Fields.from_table(vocabulary, shape, table)
    whole, _ = fitted(planted_model, topic_vectors[:3], fields)
    assert sorted(peak.sense for peak in fields.peaks(whole)) == ["bank/a", "bank/b", "bank/c"]


def test_the_smallest_model_has_room_and_a_sense_needs_no_vector():
    model = wf.build(wf.from_texts(["a bank of the river " * 10]))
    whole, _ = fitted(model, np.zeros((4, model.vectors.vector_size)))
    assert len(summits(whole, model.fields.extent)) == len(model.fields.peaks(whole)) == 4
