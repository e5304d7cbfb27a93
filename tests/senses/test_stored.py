"""What a build stores is what the search finds, whatever the seed and the threads."""

import numpy as np
import pytest

import wordfield as wf
from wordfield.edits import Edits
from wordfield.model import Senses
from wordfield.model._inventory import Inventory
from wordfield.vectors._compiled_contexts import CompiledContexts


def facts(senses):
    each = [(s.key, s.label, s.words, s.phrase, s.fixed, round(s.stability, 5)) for s in senses]
    return senses.verdict, each, senses.labels.tolist(), senses.confidence.tolist()


@pytest.mark.parametrize("word", ["bank", "river", "the"])
def test_stored_senses_equal_those_found_on_demand(planted_file, word):
    model = wf.load(planted_file)
    unstored = Inventory(model.corpus, model.vectors.vectors, {}, Edits())
    unstored.fields = model.fields
    stored, found = model.senses(word), Senses(unstored.word(word), model.corpus)
    assert facts(stored) == facts(found)
    np.testing.assert_allclose(stored.field.layers, found.field.layers, atol=1e-4)


def test_reading_senses_works_nothing_out(planted_file, monkeypatch):
    monkeypatch.setattr("wordfield.senses._finding.Finder.__init__", None)
    senses = wf.load(planted_file).senses("bank")
    assert [len(sense.passages) for sense in senses] == [5, 5]
    assert senses.assign(["river boat bank"]) != senses.assign(["loan cash bank"])


def test_another_seed_and_other_threads_give_the_same_senses(planted_model):
    other = wf.build(planted_model.corpus, seed=3, threads=1, effort=0.01)
    assert facts(other.senses("bank")) == facts(planted_model.senses("bank"))


def test_a_stored_tag_is_what_its_passage_gets_as_a_new_text(planted_model):
    senses, corpus = planted_model.senses("bank"), planted_model.corpus
    texts = [p.text for p in corpus.passages(senses.positions, width=30)]
    once = [i for i, text in enumerate(texts) if text.lower().count("bank") == 1]
    chances = senses.probabilities([texts[i] for i in once])
    assert len(once) > 5
    assert chances.argmax(axis=1).tolist() == senses.labels[once].tolist()
    np.testing.assert_allclose(chances.max(axis=1), senses.confidence[once], atol=0.003)


def test_the_compiled_encoder_equals_the_plain_one(world):
    plain = world.contexts
    compiled = CompiledContexts(plain.corpus, plain.vectors, plain.tables)
    positions = np.r_[0:90, plain.corpus.n_tokens - 50 : plain.corpus.n_tokens - 2]
    lengths = np.where(np.isin(positions + 1, plain.corpus.spans()), 1, 1 + positions % 2)
    windows = plain.windows(positions, lengths)
    weights = plain.weights(windows)
    assert (compiled.windows(positions, lengths) == windows).all()
    np.testing.assert_allclose(compiled.weights(windows), weights, rtol=1e-3)
    np.testing.assert_allclose(
        compiled.sums(windows, weights), plain.sums(windows, weights), atol=2e-3
    )


def test_an_answer_moves_the_machines_tagger_only_as_far_as_it_disagrees(world):
    senses = world.senses("seal")
    first = senses.positions[senses.labels == 0]
    mixed = [f"t0w{i} t1w{i} seal t2w{i} t0w{i + 1}" for i in range(20)]
    agreed = senses.retag(first[:1], 0, learn=True)
    np.testing.assert_allclose(agreed.probabilities(mixed), senses.probabilities(mixed), atol=0.02)
    disagreed = senses.retag(first[:5], 1, learn=True)
    # From all of the first sense's topic to all of the second's: the border between them moves.
    sweep = [[f"t{int(i < n)}w{i}" for i in range(24)] for n in range(25)]
    sweep = [" ".join([*text[::2], "seal", *text[:0:-2]]) for text in sweep]
    before, after = (each.probabilities(sweep)[:, 1].mean() for each in (senses, disagreed))
    assert after > before + 0.02
