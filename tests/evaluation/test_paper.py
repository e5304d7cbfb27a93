"""The paper's protocols, against their definitions written out in full."""

from functools import reduce
from operator import add

import numpy as np
import pytest

import wordfield as wf
from wordfield.evaluation import _paper, _subjects
from wordfield.evaluation._subjects import FieldSubject, OutsideLexicon, VectorSubject

FIRST = ["river boat", "the loan of a bank", "star", "war war sword"]
SECOND = ["fish and otter", "moon", "star unheard", "river boat"]


@pytest.fixture
def gaps(planted_model, monkeypatch):
    """d between whole sentence fields, which the protocol never builds."""
    monkeypatch.setattr(_paper, "_ROWS_AT_ONCE", 3)
    monkeypatch.setattr(_subjects, "_WORDS_AT_ONCE", 5)
    fields, counts = planted_model.fields, planted_model.corpus.counts
    sentences = []
    for text in FIRST + SECOND:
        words = [word for word in text.split() if word in fields]
        weights = np.array([0.001 / (0.001 + counts[w] / sum(counts.values())) for w in words])
        shares = (weights / weights.sum()).tolist()
        sentences.append(reduce(add, (s * fields[w] for s, w in zip(shares, words, strict=True))))
    sim = np.array([[a @ b for b in sentences] for a in sentences])
    return sim - np.add.outer(sim.diagonal(), sim.diagonal()) / 2


def predicted(protocol, model):
    encode = model.corpus.vocabulary.encode
    return protocol(FieldSubject(model.fields), [*map(encode, FIRST)], [*map(encode, SECOND)])


def test_standard_scores(planted_model, gaps):
    mean, deviation = gaps.mean(axis=1), gaps.std(axis=1)
    z = (gaps - np.add.outer(mean, mean) / 2) / np.sqrt(np.outer(deviation, deviation))
    found = predicted(_paper.standardised, planted_model)
    np.testing.assert_allclose(found, z.diagonal(len(FIRST)), atol=1e-3)


def test_rescaled_sentences(planted_model, gaps):
    size = np.abs(gaps).mean(axis=1)
    expected = np.exp(gaps / np.sqrt(np.outer(size, size))).diagonal(len(FIRST))
    np.testing.assert_allclose(predicted(_paper.rescaled, planted_model), expected, atol=1e-3)


def test_dbscan_counts_the_clusters_around_a_word(monkeypatch):
    monkeypatch.setattr(_paper, "_NEIGHBOURHOOD", 31)
    noise = np.random.default_rng(0).normal(scale=0.002, size=(40, 4))
    clusters = np.repeat(np.eye(4), 10, axis=0) + noise
    vectors = np.vstack([[1, 1, 1, -1], clusters])
    lexicon = OutsideLexicon([f"w{at}" for at in range(len(vectors))], None)
    assert _paper.sense_count(VectorSubject(lexicon, vectors), 0) == 3


def test_a_neighbourhood_is_where_the_field_is_highest(planted_model):
    fields = planted_model.fields
    places = np.array(
        [field.locations[field.weights.argmax()] for field in map(fields.__getitem__, fields)]
    )
    chosen = FieldSubject(fields).neighbourhood(
        fields.key_to_index["bank"], np.arange(len(fields)), 9
    )
    np.testing.assert_allclose(fields["bank"](chosen), np.sort(fields["bank"](places))[:-10:-1])


def test_the_protocol_adds_the_measures_of_the_paper(planted_model, sets):
    scores = wf.evaluate(planted_model.fields, sets / "counts.txt", protocol="paper")
    assert [score.measure for score in scores] == ["accuracy", "Pearson", "matched pairs", "AUC"]
    (words,) = wf.evaluate(planted_model.fields, sets / "pairs.csv", protocol="paper")
    assert words.score > 0.8
