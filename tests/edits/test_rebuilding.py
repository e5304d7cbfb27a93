"""Edits outlive the model in which they were made."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

FORMAT_1 = Path(__file__).parents[1] / "model" / "data" / "format-1.wordfield"
FIRST = "ash", "beech", "cedar"


def users(senses):
    """The user's tags, by their passages."""
    mine, quote = senses.by_user, senses._corpus.passages
    labels = [senses[i].label for i in senses.labels[mine]] + [None] * len(senses.aside)
    passages = quote([*senses.positions[mine], *senses.aside])
    return {(p.book, p.text): label for p, label in zip(passages, labels, strict=True)}


@pytest.fixture
def edited(model, named, truth, path):
    """In each book a use of money is tagged as the river, and in the last one is set aside."""
    money = named.positions[truth(named) == "money"]
    senses = named.retag(money[[0, 50, 100]], "river").set_aside(money[-1:])
    model.keep(senses)
    model.save(path)
    return senses


@pytest.fixture
def rebuilt(built, path):
    def rebuilt(*names, **settings):
        built(*names, **settings).save(path)
        return wf.load(path)

    return rebuilt


def test_edits_survive_saving_a_lone_copy_and_pickling(model, edited, path, tmp_path, state):
    shutil.copy(path, tmp_path / "alone")
    for again in (wf.load(path), wf.load(tmp_path / "alone"), pickle.loads(pickle.dumps(model))):
        senses = again.senses("bank")
        assert state(senses) == state(edited)
        assert np.array_equal(senses.field.locations, edited.field.locations)
        assert np.array_equal(senses.probabilities(["a bank"]), edited.probabilities(["a bank"]))


def test_a_rename_alone_leaves_the_other_labels_and_the_fields(model, bank, path, state):
    model.keep(bank.rename(0, "money"))
    model.save(path)
    again = wf.load(path).senses("bank")
    assert state(again) == state(bank.rename(0, "money"))
    assert again.field.locations == pytest.approx(bank.field.locations, abs=1e-3)


@pytest.mark.parametrize(
    ("names", "settings"),
    [
        (("delta", *FIRST[::-1], "elm"), {}),
        (FIRST, {"seed": 1}),
        (FIRST, {"min_count": 300}),  # which "bank" does not reach
    ],
)
def test_edits_survive_a_rebuild(edited, rebuilt, truth, tags, names, settings):
    model = rebuilt(*names, **settings)
    senses = model.senses("bank")
    assert {s.key: s.label for s in senses} == {"bank/a": "money", "bank/b": "river"}
    assert (users(senses), model.unfitted) == (users(edited), [])
    assert (tags(senses) == truth(senses))[~senses.by_user].all()
    assert senses[senses.assign(["the otter on the bank of the stream"])[0]].label == "river"
    assert np.isfinite(senses.field.locations).all()


def test_a_rebuild_takes_over_what_only_the_old_file_carried(edited, edits_file, rebuilt):
    edits_file.unlink()
    assert users(rebuilt(seed=1).senses("bank")) == users(edited)
    edits_file.unlink()
    assert users(rebuilt().senses("bank")) == users(edited)


def test_senses_can_be_kept_in_another_model(edited, built):
    other = built("delta", *FIRST[::-1], "elm")
    other.keep(edited)
    assert users(other.senses("bank")) == users(edited)


def test_tags_in_absent_books_are_listed_and_come_back_after_further_edits(edited, rebuilt, path):
    fewer = rebuilt("ash", "beech")
    absent = [
        ("bank/b", "the passage is not in these texts"),
        ("", "the passage is not in these texts"),
    ]
    assert [(each.sense, each.reason) for each in fewer.unfitted] == absent
    fewer.keep(fewer.senses("bank").merge("money", "river"))
    fewer.save(path)
    assert len(wf.load(path).unfitted) == 2
    whole = rebuilt()
    assert users(whole.senses("bank")) == {k: v and "money" for k, v in users(edited).items()}
    assert whole.unfitted == []


def test_when_no_passage_is_left_the_senses_stay_beside_the_machines(
    edited, rebuilt, path, truth, tags
):
    other = rebuilt("delta", "elm")
    senses = other.senses("bank")
    assert [(s.key, s.count) for s in senses][-2:] == [("bank/a", 0), ("bank/b", 0)]
    assert sum(senses.counts()) == 80
    assert [each.text for each in other.unfitted][:2] == ["money", "river"]
    other.keep(senses.retag(senses.positions[:1], 0, learn=True))
    other.save(path)
    assert len(wf.load(path).unfitted) == len(other.unfitted) == 6
    back = rebuilt().senses("bank")
    assert users(back) == users(edited)
    assert (tags(back) == truth(back))[~back.by_user].all()


def test_the_edits_of_a_word_that_is_gone_are_listed_and_kept(edited, rebuilt, path, state):
    without = rebuilt("fir")
    assert list(map(str, without.unfitted)) == ["bank: the word is not in these texts"]
    assert "bank/a" not in without.fields
    without.keep(without.senses("comet").rename(0, "a star"))
    without.save(path)
    assert state(rebuilt().senses("bank")) == state(edited)


@pytest.mark.filterwarnings("ignore:Duplicate books")
def test_one_of_several_identical_passages_keeps_its_own_tag(book, path):
    formula = ("the loan " * 4 + "bank " + "the river " * 4) * 3

    def build(**books):
        wf.build(wf.from_texts(books, min_count=2), effort=0.02).save(path)
        return wf.load(path)

    model = build(one=formula + book("ash"), two=formula)
    model.keep(model.senses("bank").set_aside(model.corpus.find("bank")[[1, -1]]))
    model.save(path)
    for books, expected in [
        ({"two": formula, "new": formula, "one": formula + book("ash")}, [2, 7]),
        ({"uno": formula + book("ash"), "dos": formula}, [1, -1]),
        ({"uno": formula + book("ash")}, []),
    ]:
        model = build(**books)
        assert model.senses("bank").aside.tolist() == model.corpus.find("bank")[expected].tolist()
        assert len(model.unfitted) == 2 - len(expected)


def test_a_model_of_format_1_is_edited_and_then_upgraded(tmp_path, state):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    model = wf.load(path)
    model.use_edits(f"{path}.edits.json")
    at = model.corpus.find("bank")
    model.keep(taught := model.senses("bank").teach({"one": at[:1], "two": at[-1:]}))
    assert path.read_bytes() == FORMAT_1.read_bytes()
    assert state(wf.load(path).senses("bank")) == state(taught)
    model.save(tmp_path / "new")
    assert state(wf.load(tmp_path / "new").senses("bank")) == state(taught)
