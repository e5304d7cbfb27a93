"""What each edit does, and what follows it."""

import csv
import json
import pickle

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wordfield as wf

EXAMPLES = {"river": ["the otter on the bank of the stream"], "money": ["a bank loan in cash"]}


def keys(senses):
    return sorted(sense.key for sense in senses)


def test_an_edit_changes_nothing_until_it_is_kept(model, bank, state):
    before = state(bank)
    edited = bank.rename(0, "money").retag(bank.positions[:3], 1).split(0).merge(0, 1)
    assert state(bank) == state(model.senses("bank")) == before != state(edited)
    model.keep(edited)
    assert state(model.senses("Bank")) == state(edited)


def test_a_sense_is_an_index_a_key_a_letter_a_label_or_itself(named):
    for sense in (1, np.int64(1), "bank/b", "b", "river", named[1]):
        assert named.rename(sense, " the \n shore ")["bank/b"].label == "the shore"


def test_merging_keeps_the_first_key_and_adds_the_probabilities(named):
    three = named.split("money")
    merged = three.merge("bank/c", "money")
    assert [(s.key, s.label, s.count) for s in merged] == [
        ("bank/c", "money", 160),
        ("bank/b", "river", 120),
    ]
    apart = three.probabilities(EXAMPLES["money"])[0, [s.label != "river" for s in three]]
    assert merged.probabilities(EXAMPLES["money"])[0, 0] == pytest.approx(apart.sum(), abs=1e-5)
    assert merged.merge(0, 1).confidence.tolist() == [1] * 280


def test_splitting_finds_the_two_meanings_and_the_users_part_keeps_the_key(bank, truth):
    whole, river = bank.merge(0, 1), bank.positions[truth(bank) == "river"]
    parts = whole.retag(river[:1], 0).split(0)
    assert parts.positions[parts.labels == 1].tolist() == river.tolist()
    assert [sense.key for sense in parts] == ["bank/c", "bank/a"]
    assert parts.assign([*EXAMPLES["money"], *EXAMPLES["river"]]) == [0, 1]
    by_text = bank.teach({"water": EXAMPLES["river"]}).split("water")
    assert by_text["water"].count == 120


def test_teaching_gives_exactly_the_named_senses(bank, truth, tags):
    river = bank.positions[truth(bank) == "river"]
    taught = bank.teach({"river": river[:2], "money": EXAMPLES["money"]})
    assert tags(taught).tolist() == truth(bank).tolist()
    assert keys(taught) == ["bank/c", "bank/d"]
    assert taught.positions[taught.by_user].tolist() == river[:2].tolist()
    again = taught.teach({"river": river[2:3], "money": []})
    assert (keys(again), again.by_user.sum()) == (keys(taught), 3)
    assert not np.isin(again.least_sure(300), river[:3]).any()


def test_uses_set_aside_leave_every_count_and_can_come_back(model, bank):
    aside = bank.set_aside(bank.positions[:5])
    model.keep(aside)
    assert aside.aside.tolist() == bank.positions[:5].tolist()
    assert sum(aside.counts()) == len(aside.positions) == 275
    assert sum(sense.share for sense in aside) == pytest.approx(1)
    assert sum(len(wf.concordance(model, key)) for key in keys(aside)) == 275
    assert len(aside.retag(aside.aside[:1], 0).positions) == 276


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["retag", "learn", "aside", "merge", "split", "teach", "undo"]),
        st.integers(0, 279),
        st.integers(0, 99),
    ),
    min_size=4,
    max_size=10,
)


@given(STEPS)
@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_no_edit_overrules_a_users_tag_or_gives_a_key_twice(built, state, steps):
    model, said, earlier, seen = built(), {}, [], {"bank/a", "bank/b"}
    everywhere = model.corpus.find("bank").tolist()
    for action, use, number in steps:
        now, at, before = model.senses("bank"), everywhere[use], dict(said)
        one, other = now[number % len(now)], now[(number + 1) % len(now)]
        if action == "undo" and earlier:
            model.undo("bank")
            said = earlier.pop()
        elif action in ("retag", "learn"):
            edited, said[at] = now.retag([at], one, learn=action == "learn"), one.key
        elif action == "aside":
            edited, said[at] = now.set_aside([at]), None
        elif action == "merge" and one is not other:
            edited = now.merge(one, other)
            said = {p: one.key if key == other.key else key for p, key in said.items()}
        elif action == "split" and one.count > 20:
            edited = now.split(one)
        elif action == "teach":
            name = f"new {len(seen)}"
            edited = now.teach({s.key: [] for s in now if s.count} | {name: [at]})
            said[at] = edited[name].key
        else:
            continue
        if action != "undo":
            assert not (set(keys(edited)) - set(keys(now))) & seen
            seen |= set(keys(edited))
            earlier += [before] * (state(edited) != state(now))
            model.keep(edited)
            model.inventory._edited.clear()  # so that they are read from their record
            assert state(model.senses("bank")) == state(edited)
        now = model.senses("bank")
        mine = zip(now.positions[now.by_user].tolist(), now.labels[now.by_user], strict=True)
        assert {p: now[i].key for p, i in mine} | dict.fromkeys(now.aside.tolist()) == said
        assert (now.confidence[now.by_user] == 1).all()


def test_a_key_is_not_given_again_after_undo_revert_or_from_older_senses(model, bank, state):
    model.keep(bank.split(0))
    model.undo("bank")
    assert state(model.senses("bank")) == state(bank)
    model.keep(model.senses("bank").split(0))
    model.revert("bank")
    assert state(model.senses("bank")) == state(bank)
    assert keys(bank.split(1)) == ["bank/a", "bank/b", "bank/e"]
    model.undo("bank")
    assert keys(model.senses("bank")) == ["bank/a", "bank/b", "bank/d"]


def test_tags_of_a_sense_that_teaching_leaves_out_are_listed_until_tagged_anew(model, named, state):
    at = named.positions[:2]
    with pytest.warns(wf.WordfieldWarning, match="2 of your tags"):
        taught = named.retag(at, "river").teach({"wet": EXAMPLES["river"], "money": []})
    model.keep(taught)
    assert [each.reason for each in model.unfitted] == ['its sense "river" is gone'] * 2
    assert len(taught.retag(at[:1], "wet").unfitted) == 1


def test_everything_follows_an_edit(model, bank, named, tmp_path):
    moved = bank.positions[bank.labels == 0][:30]
    model.keep(named.retag(moved, "river").split("money"))
    now = model.senses("bank")
    assert (now[0].label, now[0].share) == ("river", 150 / 280)
    assert sorted(peak.sense for peak in model.fields.peaks(now.field)) == keys(now)
    assert not np.array_equal(now["river"].field.locations, bank[1].field.locations)
    for table in (model.fields, model.vectors):
        assert "bank/c" in table
        assert table.most_similar("bank/c", topn=1)
    assert np.array_equal(model.fields["bank/b"].locations, now["river"].field.locations)
    assert "bank/c" in dict(model.vectors.most_similar("loan", topn=200, senses=True))
    compared = wf.compare(model, "ash", "cedar").row("bank")
    assert [sense.label for sense in compared.senses] == [sense.label for sense in now]
    now.to_csv(tmp_path / "bank.csv")
    with (tmp_path / "bank.csv").open(encoding="utf-8-sig", newline="") as file:
        users = [row for row in csv.DictReader(file) if row["tagged_by"] == "user"]
    assert [(int(row["position"]), row["key"]) for row in users] == [(p, "bank/b") for p in moved]
    model.revert("bank")
    assert "bank/c" not in model.fields
    assert "bank/c" not in dict(model.vectors.most_similar("loan", topn=200, senses=True))


def test_a_filtered_model_shares_its_edits_and_counts_only_its_books(model, bank):
    part = model.regroup(where="book = cedar")
    own = part.senses("bank")
    assert np.isin([*own.least_sure(500), *own.sample(500)], own.positions).all()
    part.keep(own.set_aside(own.positions[:1]).merge(0, 1))
    assert (part.senses("bank").counts(), model.senses("bank").counts()) == ([119], [279])
    model.keep(model.senses("bank").set_aside(bank.positions[:1]))
    assert len(part.senses("bank").aside) == 1


@pytest.mark.parametrize("query", ["{bank:en}", "the bank", "otter|comet", "ban*", "otter"])
def test_any_query_can_be_taught_and_read_back(path, query, state):
    model = wf.load(path)
    found = model.senses(query)
    taught = found.teach({"one": found.positions[:2], "two": found.positions[2:4]})
    model.keep(
        taught.retag(found.positions[4:5], "one", learn=True).set_aside(found.positions[5:6])
    )
    model.save(path)
    again = wf.load(path)
    assert state(again.senses(query)) == state(model.senses(query))
    assert again.senses(query).by_user.sum() == 5
    assert taught["two"].key in again.fields


def test_a_word_of_two_uses_can_be_edited(book):
    texts = [book("ash"), "the otter seal swam", "a loan seal of cash", "an otter oddity"]
    model = wf.build(wf.from_texts(texts, min_count=1), effort=0.02)
    seal = model.senses("seal")
    taught = seal.teach({"animal": seal.positions[:1], "stamp": seal.positions[1:]})
    assert (taught.counts(), len(taught.least_sure()), len(taught.sample())) == ([1, 1], 0, 0)
    emptied = taught.retag(seal.positions, "animal", learn=True)
    model.keep(emptied)
    assert emptied.counts() == [2, 0]
    assert emptied.assign(["a loan seal of cash"]) == [0]
    assert (emptied[1].passages, emptied[1].share) == ([], 0)
    assert np.isfinite(emptied.field.locations).all()
    with pytest.raises(wf.WordfieldError, match="too few different uses"):
        model.senses("oddity").split(0)


MISTAKES = {
    "has no sense 2": lambda s: s.rename(2, "x"),
    'no sense "nope"': lambda s: s.retag(s.positions[:1], "nope"),
    "names another sense": lambda s: s.rename(0, "river"),
    "form of a key": lambda s: s.rename(0, "bank/q"),
    "cannot be a name": lambda s: s.teach({"bank/q": ["a bank"]}),
    "1 to 200 characters": lambda s: s.rename(0, " "),
    "control characters": lambda s: s.rename(0, "a\ud800"),
    "two different senses": lambda s: s.merge(0, "money"),
    "2 or more": lambda s: s.split(0, into=1),
    "up to 100 senses": lambda s: s.split(0, into=100),
    "at position -1, 3, 10000000000000000000000": lambda s: s.retag([-1, 3, 10**22], 0),
    "by its position, not by 30.0": lambda s: s.set_aside([30.0]),
    "every use aside": lambda s: s.set_aside(s.positions),
    'does not have "bank"': lambda s: s.teach({"x": ["a loan"]}),
    "at least one example": lambda s: s.teach({"x": []}),
    "given for two senses": lambda s: s.teach({"x": ["a bank"], "y": ["a bank"]}),
    "for one sense": lambda s: s.teach({"river": [], "bank/b": []}),
    "examples of each sense": lambda s: s.teach({}),
    "True or False": lambda s: s.audit({int(s.positions[0]): "maybe"}),
    "some of these are yours": lambda s: s.retag([30], 0).audit({30: True}),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(named, message):
    with pytest.raises(wf.WordfieldError, match=message):
        MISTAKES[message](named)


def test_nothing_to_undo_or_revert_is_said(model):
    for step, message in [(model.undo, "no edit"), (model.revert, "machine's already")]:
        with pytest.raises(wf.WordfieldError, match=message):
            step("bank")


def test_what_a_user_is_given_is_no_part_of_the_model(model, named, state):
    model.keep(named)
    given_out = model.senses("bank")
    before, place = state(given_out), given_out[0].location.tolist()
    arrays = given_out.positions, given_out.labels, given_out.confidence, given_out.by_user
    for array in (
        *arrays,
        given_out.least_sure(),
        given_out[0].location,
        given_out.field.locations,
    ):
        array[...] = 1
    given_out.unfitted.append("x")
    given_out.forms.clear()
    now = model.senses("bank")
    assert (state(now)[:-1], now.unfitted, now.forms) == (before[:-1], [], {"bank": 280})
    assert now[0].location.tolist() == place


def test_senses_that_are_taught_without_examples_outlast_a_wrong_answer(named, truth, tags):
    taught = named.teach({"money": [], "river": [], "odd": ["a comet bank in the sky at night"]})
    river = named.positions[truth(named) == "river"]
    answered = taught.retag(river[:1], "money", learn=True)
    assert (tags(answered) == "money")[truth(answered) == "money"].mean() > 0.9


def test_a_name_stands_wherever_a_key_does(model, named):
    model.keep(named.rename("money", "pay"))
    assert model.vectors.most_similar("Bank/river") == model.vectors.most_similar("bank/b")
    assert [len(wf.concordance(model, f"bank/{name}")) for name in ("pay", "river")] == [160, 120]


def test_senses_can_be_pickled(model, named, state):
    senses, one = pickle.loads(pickle.dumps((named, named["river"])))
    assert (one.label, one.share, one.passages) == ("river", 120 / 280, named["river"].passages)
    expected = state(named.split(0))
    model.keep(senses.split(0))
    assert state(model.senses("bank")) == expected


def test_a_sense_added_to_the_machines_takes_few_of_their_uses(named):
    odd = named.positions[named.labels == 0][:1]
    assert named.teach({"money": [], "river": [], "odd": odd})["odd"].count < 20


def test_a_set_phrase_of_schema_1_keeps_its_uses(path, edits_file):
    phrase = {"key": "bank/x", "name": "phrase", "phrases": [{"before": "the"}]}
    senses = [
        {"key": f"bank/{k}", "examples": EXAMPLES[n]} for k, n in zip("yz", EXAMPLES, strict=True)
    ]
    record = {"senses": [phrase, *senses], "next": "a"}
    edits_file.write_text(json.dumps({"wordfield edits": 1, "words": {"bank": record}}))
    model = wf.load(path)
    model.keep(model.senses("bank").rename("bank/y", "renamed"))
    model.save(path)
    for each in (model, wf.load(path)):
        found = each.senses("bank")
        in_phrase = each.corpus.find("the bank") + 1
        assert set(found.labels_at(in_phrase)) == {found.index(found["phrase"])}


def test_a_phrase_has_the_form_that_stands_in_it(book):
    texts = {name: book(name) for name in ("ash", "beech")}
    texts["ash"] = texts["ash"].replace(" otter ", " otters swim ")
    texts["beech"] = texts["beech"].replace(" loan ", " otter ").replace(" debt ", " otter ")
    found = wf.build(wf.from_texts(texts), effort=0.1, threads=1).senses("otter*")
    assert list(found.forms) == ["otter", "otters"]
    swimming = next(sense for sense in found if "swim" in (sense.phrase or ""))
    assert swimming.phrase == "otters swim"
    assert "otters swim" in swimming.label


def test_a_second_edit_of_the_same_stale_senses_is_refused_in_memory_too(model, bank):
    assert model.keep(tagged := bank.retag(bank.positions[:3], 1)) == "tagging 3 passages as bank/b"
    with pytest.raises(wf.EditConflict, match="since these were read"):
        model.keep(bank.rename(0, "money"))
    assert model.keep(tagged.rename(0, "money")) == 'renaming bank/a to "money"'
    assert model.senses("bank").by_user.sum() == 3


def test_a_typed_example_that_stands_in_the_corpus_is_read_there(model, bank):
    at = [int(bank.positions[bank.labels == k][5]) for k in (0, 1)]
    dry, wet = (passage.text for passage in bank.passages_at(at, 3))
    taught = bank.teach({"dry": [dry.upper()], "wet": [wet]})
    points, labels = taught._word.examples(np.arange(0))
    assert points[labels == taught.index("dry")] == pytest.approx(model.points("bank", at[:1]))
    assert not taught.by_user.any()
    # A tag of the user's is not contradicted, and the word alone stands for no use.
    retagged = taught.retag(at[:1], "wet").teach({"dry": ["bank"], "wet": []})
    assert len(retagged._word.examples(np.arange(0))[1]) == 3
