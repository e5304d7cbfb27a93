"""Senses by a pretrained encoder, through the public interface: found, taught, kept and opened."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import wordfield as wf

RIVER = "Boat and ferry in the river bank mud, reed and water"
MONEY = "Loan of cash to the credit bank fund, debt and interest"


@pytest.fixture
def model(planted_file):
    return wf.load(planted_file)


def by_the_river(model, senses, topics):
    """For each use, whether its paragraph is about rivers. Uses near two topics count as either."""
    passages = model.corpus.passages(senses.positions, width=8)
    words = [model.corpus.vocabulary.tokenize(passage.text) for passage in passages]
    river, money = (
        np.array([sum(word in topics[topic] for word in each) for each in words])
        for topic in ("river", "money")
    )
    return river > money


def test_the_planted_senses_are_found(model, tiny_bert, topics):
    reports = []
    senses = model.senses("bank", encoder=tiny_bert, progress=reports.append)
    assert len(senses) == 2 and senses.encoder == str(tiny_bert)
    done = [report.done for report in reports]
    assert done == sorted(done) and done[-1] == reports[-1].total == len(senses.positions)
    river, money = senses.assign([RIVER, MONEY])
    assert (
        np.mean(senses.labels == np.where(by_the_river(model, senses, topics), river, money)) > 0.9
    )
    assert set(senses[river].words[:3]) <= set(topics["river"])
    assert min(sense.stability for sense in senses) > 0.9

    again = model.senses("bank", encoder=str(tiny_bert))
    assert [sense.key for sense in again] == [sense.key for sense in senses]
    assert (again.labels == senses.labels).all()
    assert not {sense.key for sense in senses} & {sense.key for sense in model.senses("bank")}


def test_a_plain_word_stays_whole(planted_folder, tiny_bert):
    """Each paragraph is a document here, as the tiny BERT would read on into the next topic."""
    paragraphs = (planted_folder / "early" / "one.txt").read_text("utf-8").split("\n\n")
    model = wf.build(wf.from_texts(paragraphs))
    counts = [len(model.senses(word, encoder=tiny_bert)) for word in ("comet", "sword", "bank")]
    assert counts == [1, 1, 2]


def test_a_query_for_several_words_comes_apart(model, tiny_bert):
    senses = model.senses("the comet|sword", encoder=tiny_bert)
    comets = np.isin(senses.positions, model.corpus.find("the comet"))
    assert (
        len(senses) == 2 and np.mean(comets == (senses.labels == senses.labels[comets][0])) > 0.95
    )


def test_teaching_takes_texts_and_positions(model, tiny_bert, topics):
    built_in = model.senses("bank")
    river = by_the_river(model, built_in, topics)
    examples = {"river": [RIVER], "money": built_in.positions[~river][:5]}
    taught = built_in.teach(examples, encoder=tiny_bert)
    assert taught.encoder == str(tiny_bert) and taught.by_user.sum() == 5
    index = [sense.label for sense in taught].index("river")
    assert np.mean((taught.labels == index) == river) > 0.9
    long = "tax " * 500 + "fish, water and mud " * 6 + RIVER + " willow" * 20 + " coin" * 500
    chances = taught.probabilities([RIVER, MONEY, long])[:, index]
    assert chances[0] > 0.9 and chances[1] < 0.1 and chances[2] > 0.9
    with pytest.warns(wf.WordfieldWarning, match="not in 2 of the 2"):
        chances = taught.probabilities(["fish and otter", ""])
    assert chances[0, index] > 0.9 and np.allclose(chances.sum(axis=1), 1)


def test_edits_go_on_with_the_encoder(model, tiny_bert):
    senses = model.senses("bank", encoder=tiny_bert)
    position = senses.positions[senses.labels == 0][0]
    edited = senses.split(0).merge(1, 2).retag([position], 1, learn=True)
    assert len(edited) == 2 and edited.encoder == senses.encoder
    assert edited.positions[edited.by_user].tolist() == [position]


def test_kept_senses_open_and_show_without_the_extra(model, tiny_bert, tmp_path):
    senses = model.senses("bank", encoder=tiny_bert)
    model.keep(senses)
    model.save(tmp_path / "kept.wordfield")
    opened = wf.load(tmp_path / "kept.wordfield").senses("bank")
    assert (opened.confidence == senses.confidence).all()
    assert (opened.probabilities([RIVER, MONEY]) == senses.probabilities([RIVER, MONEY])).all()
    script = """import sys
sys.modules.update(torch=None, transformers=None, huggingface_hub=None)
import wordfield as wf
model = wf.load(sys.argv[1])
senses = model.senses("bank")
print(senses, senses.counts(), senses[0].passages[0], len(model.fields.peaks(senses.field)))
model.keep(senses.rename(0, "first"))
try:
    senses.assign(["a new bank"])
except ImportError as error:
    print(error)"""
    command = [sys.executable, "-X", "utf8", "-c", script, tmp_path / "kept.wordfield"]
    shown, error = subprocess.check_output(command, encoding="utf-8").splitlines()
    assert shown == f"{senses} {senses.counts()} {senses[0].passages[0]} 2"
    assert "wordfield[transformers]" in error


def test_an_encoder_is_the_same_under_another_name(model, tiny_bert):
    model.keep(model.senses("bank", encoder=tiny_bert).rename(0, "first"))
    assert model.senses("bank", encoder="someone/tiny")[0].label == "first"


def test_a_saved_model_downloads_nothing(model, downloads, tmp_path):
    model.keep(model.senses("bank", encoder="someone/tiny").rename(0, "first"))
    model.save(tmp_path / "kept.wordfield")
    shutil.rmtree(tmp_path / "hub")
    downloads.clear()
    opened = wf.load(tmp_path / "kept.wordfield")
    with pytest.raises(wf.WordfieldError, match="not on this machine"):
        opened.senses("bank").assign([RIVER])
    assert not downloads
    asked = opened.senses("bank", encoder="someone/tiny")
    assert asked[0].label == "first" and sorted(asked.assign([RIVER, MONEY])) == [0, 1]


def test_other_weights_under_the_same_name_are_not_mixed_in(model, own_bert, tmp_path):
    model.keep(model.senses("bank", encoder=own_bert).rename(0, "first"))
    model.save(tmp_path / "kept.wordfield")
    weights = load_file(own_bert / "model.safetensors")
    weights["embeddings.word_embeddings.weight"] *= -1
    save_file(weights, own_bert / "model.safetensors", {"format": "pt"})
    opened = wf.load(tmp_path / "kept.wordfield")
    with pytest.raises(wf.WordfieldError, match="has changed"):
        opened.senses("bank").assign([RIVER])
    assert opened.senses("bank", encoder=own_bert)[0].label != "first"


@pytest.mark.parametrize("extra", [True, False])
def test_senses_carry_over_to_more_books(
    model, planted_folder, tiny_bert, topics, tmp_path, without_the_extra, extra
):
    fewer = wf.build(wf.read([planted_folder / "early"], min_count=5))
    fewer.use_edits(tmp_path / "edits.json")
    fewer.keep(fewer.senses("bank").teach({"river": [RIVER], "money": [MONEY]}, encoder=tiny_bert))
    if not extra:
        without_the_extra()
    model.use_edits(tmp_path / "edits.json")
    senses = model.senses("bank")
    index = [sense.label for sense in senses].index("river")
    assert np.mean((senses.labels == index) == by_the_river(model, senses, topics)) > 0.9
    assert senses.encoder == str(tiny_bert)
    assert ["built-in contexts" in str(each) for each in model.unfitted] == [True] * (not extra)


def test_a_bad_encoder_changes_nothing(model, tmp_path):
    before = repr(model.senses("bank"))
    with pytest.raises(wf.WordfieldError, match="no folder"):
        model.senses("bank", encoder=tmp_path / "missing")
    with pytest.raises(TypeError, match="a name or a folder, not bool"):
        model.senses("bank", encoder=True)
    assert repr(model.senses("bank")) == before
