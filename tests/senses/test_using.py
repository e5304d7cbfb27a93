"""What a user does with the senses of a model's word."""

import csv

import numpy as np
import pytest

import wordfield as wf

TEXTS = ["The otter swam to the BANK of the river.", "a bank loan, with interest"]


@pytest.fixture(scope="module")
def bank(planted_model):
    return planted_model.senses("Bank")


@pytest.fixture(scope="module")
def river_and_money(bank, topics):
    homes = [set(sense.words[:3]) for sense in bank]
    return [next(i for i, h in enumerate(homes) if h <= set(topics[t])) for t in ("river", "money")]


def test_new_sentences_get_their_sense(bank, river_and_money):
    assert len(bank) == 2
    assert bank.assign(iter(TEXTS)) == river_and_money
    assert bank.assign([]) == []


def test_a_text_without_the_word_is_tagged_with_a_warning(bank, river_and_money):
    with pytest.warns(wf.WordfieldWarning, match="not in 3 of the 3"):
        assert bank.assign(["river boat", "cash loan", ""])[:2] == river_and_money


def test_one_string_is_not_taken_for_a_list_of_letters(bank):
    with pytest.raises(wf.WordfieldError, match="list of texts"):
        bank.assign(TEXTS[0])


def test_shares_add_up_over_books_and_groups(bank, planted_corpus):
    assert sum(bank.counts()) == planted_corpus.counts["bank"]
    by_book = [bank.counts(book) for book in planted_corpus.books]
    assert np.sum(by_book, axis=0).tolist() == [sense.count for sense in bank]
    for group in ("early", "late"):
        assert [sense.group_shares[group] for sense in bank] == bank.shares(group)
    assert bank.shares([]) == [0, 0]


def test_passages_can_be_found_again_by_book_and_line(bank, planted_corpus, planted_folder):
    for index in range(2):
        passages = bank.passages(index, books="late", topn=3)
        assert len(passages) == 3
        for passage in passages:
            name = passage.book.split("/")[-1]
            lines = (planted_folder / "late" / f"{name}.txt").read_text("utf-8").split("\n")
            assert passage.word + passage.after.split(".")[0] in lines[passage.line - 1]
            assert bank.labels[bank.positions == passage.position] == index
    with pytest.raises(wf.WordfieldError, match="no sense 2"):
        bank.passages(2)


def test_each_sense_lies_among_the_words_of_its_topic(bank, river_and_money, planted_model, topics):
    for index, topic in zip(river_and_money, ("river", "money"), strict=True):
        there = planted_model.fields.responding(bank[index].location, 3)
        assert {word for word, _ in there} <= set(topics[topic])


def test_every_occurrence_is_exported(bank, tmp_path):
    bank.to_csv(tmp_path / "bank.csv")
    with (tmp_path / "bank.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["position"]) for row in rows] == bank.positions.tolist()
    assert [row["label"] for row in rows] == [bank[index].label for index in bank.labels]


def test_a_loaded_model_gives_the_same_senses(bank, planted_file):
    again = wf.load(planted_file).senses("bank")
    assert again.labels.tolist() == bank.labels.tolist()
    assert [(s.label, s.stability) for s in again] == [(s.label, s.stability) for s in bank]


def test_an_unknown_word_is_a_key_error(planted_model):
    for query in (planted_model.senses, planted_model.polysemy):
        with pytest.raises(KeyError, match="Near spellings: bank"):
            query("banck")
