import csv
import json
import re

import numpy as np
import pytest

import wordfield as wf

SWAPPED = {"a0", "b0", "c0", "d0"}


def flagged(result):
    return {row.word for row in result if row.significant}


def test_swapped_words_lead_and_are_the_ones_flagged(swapped):
    assert {row.word for row in swapped[:4]} == SWAPPED == flagged(swapped)
    assert swapped[3].shift > 0.5 > 0.05 > swapped[4].shift
    order = [(not row.significant, -row.shift) for row in swapped]
    assert order == sorted(order)


def test_the_sides_may_change_places(swapped, swapped_corpus):
    other = wf.compare(swapped_corpus, "late", "early")
    assert [(r.word, r.p, r.shift) for r in other] == [(r.word, r.p, r.shift) for r in swapped]


def test_three_books_a_side_prove_nothing_and_it_is_said(swapped_corpus):
    sides = swapped_corpus.books[:3], swapped_corpus.books[-3:]
    result = wf.compare(swapped_corpus, *sides)
    assert (result.row("a0").p, flagged(result)) == (pytest.approx(0.1), set())
    assert "no p-value can be under 0.1" in result.summary
    assert flagged(wf.compare(swapped_corpus, *sides, unit="block")) >= SWAPPED


def test_a_row_holds_its_evidence(swapped, swapped_corpus):
    row = swapped.row("A0")
    assert row.count_a + row.count_b == swapped_corpus.counts["a0"]
    assert [word[0] for word in row.neighbours_a] == ["a"] * 5
    assert [word[0] for word in row.neighbours_b] == ["b"] * 5
    for passages, group, topic in ((row.passages_a, "early", "a"), (row.passages_b, "late", "b")):
        assert {(passage.group, passage.word) for passage in passages} == {(group, "a0")}
        assert len({passage.book for passage in passages}) == 3
        assert all(f" {topic}" in passage.after[:20] for passage in passages)
    assert json.loads(json.dumps(row.details()))["passages_b"][0]["group"] == "late"


def test_sense_shares_change_with_the_meaning(swapped):
    assert swapped.row("a0").sense_change > 0.7
    assert swapped.row("e3").sense_change < 0.2


def test_two_books_of_twenty_thousand_words(book, corpus_of):
    swap = {"a0": "b0", "b0": "a0"}
    corpus = corpus_of(one=[book(0, 20_000)], two=[book(1, 20_000, swap)])
    result = wf.compare(corpus, a=["one 0"], b=["two 0"])
    assert {row.word for row in result[:2]} == set(swap) <= flagged(result)
    assert len(flagged(result)) <= 3
    assert result.unit == "block"
    assert "in 8 units" in result.method


def test_p_values_are_uniform_over_null_splits_of_unequal_groups(book, corpus_of):
    corpus = corpus_of(all=[book(seed, 3000 + 600 * (seed % 5)) for seed in range(20)])
    rng = np.random.default_rng(0)
    rows = []
    for size in (6, 8, 10):
        books = rng.permutation(corpus.books).tolist()
        rows += wf.compare(corpus, books[:size], books[size:])
    p = np.array([row.p for row in rows])
    assert 0.02 < np.mean(p < 0.05) < 0.09
    assert 0.4 < np.mean(p < 0.5) < 0.6
    assert np.mean([row.significant for row in rows]) < 0.01


def test_words_that_each_book_uses_in_its_own_way_have_not_moved(book, corpus_of):
    """Shuffling occurrences, and not books, would flag nearly all of these."""
    names = [f"name{n}" for n in range(16)]
    spare = [f"{topic}{n}" for topic in "abcdefgh" for n in (18, 19)]
    rng = np.random.default_rng(0)
    books = [
        book(seed, rename=dict(zip(spare, rng.permutation(names).tolist(), strict=True)))
        for seed in range(16)
    ]
    result = wf.compare(corpus_of(x=books[:8], y=books[8:]), "x", "y")
    assert sum(result.row(name).p < 0.05 for name in names) <= 2
    assert not flagged(result) & set(names)


def test_a_word_that_only_changed_frequency_has_not_moved(book, corpus_of):
    rarer = {f"{topic}{n}" for topic in "abcdefgh" for n in (0, 1)}
    rng = np.random.default_rng(0)
    late = [
        [word for word in book(seed) if word not in rarer or rng.random() < 0.1]
        for seed in range(10, 20)
    ]
    result = wf.compare(corpus_of(x=[book(seed) for seed in range(10)], y=late), "x", "y")
    rows = [result.row(word) for word in rarer]
    assert all(row.count_a > 5 * row.count_b for row in rows)
    assert not any(row.significant for row in rows)
    assert max(row.shift for row in rows) < 0.05


def test_a_text_has_not_moved_from_its_copy(book, corpus_of):
    with pytest.warns(wf.WordfieldWarning):
        corpus = corpus_of(x=[book(0, 12_000)], y=[book(0, 12_000)])
    result = wf.compare(corpus, "x", "y")
    assert {(row.shift, row.significant) for row in result} == {(0, False)}


def test_the_same_seed_gives_the_same_rows_on_any_number_of_threads(swapped, swapped_corpus):
    assert list(wf.compare(swapped_corpus, "early", "late", threads=3)) == list(swapped)
    one, other = (wf.compare(swapped_corpus, "early", "late", unit="block", seed=k) for k in (0, 1))
    assert list(one) != list(other)
    assert flagged(one) == flagged(other) == SWAPPED


def test_a_model_gives_the_rows_of_its_corpus(planted_model):
    from_model = wf.compare(planted_model, "early", "late")
    assert list(from_model) == list(wf.compare(planted_model.corpus, "early", "late"))
    assert len(from_model.row("bank").senses) == 2


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("olden", "does not occur in late"),
        ("scarce", "its count is 12 in early and 1 in late, and each side needs 10"),
        ("burst", "only 1 of the 6 units .book. of early"),
        ("hapax", "hapax"),
        ("nowhere", "never"),
    ],
)
def test_a_word_without_a_score_says_why(swapped, word, reason):
    assert re.search(reason, swapped.explain(word))
    with pytest.raises(KeyError, match=reason):
        swapped.row(word)


def test_the_method_states_the_control_and_the_error_rate(swapped_corpus):
    result = wf.compare(swapped_corpus, "early", "late", fdr=0.02, seed=7)
    assert result.unscored == 3
    for fact in (
        "in 6 units",
        "unit of evidence is the book",
        "seed 7",
        "false-discovery rate of 2%",
    ):
        assert fact in result.method
    assert result.explain(result[0].word).endswith(f"rank 1 of {len(result)}.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"b": ["late", "early 2"]}, "one side only. On two: early 2"),
        ({"b": []}, "at least one book"),
        ({"b": "lait"}, "No book or group"),
        ({"fdr": 5}, "between 0 and 1"),
        ({"fdr": float("nan")}, "between 0 and 1"),
        ({"seed": -1}, "seed must be 0 or more"),
        ({"min_each": 10**6}, "No word can be compared"),
    ],
)
def test_mistakes_are_named(swapped_corpus, arguments, message):
    with pytest.raises(wf.WordfieldError, match=message):
        wf.compare(swapped_corpus, **{"a": "early", "b": "late", **arguments})


def test_texts_that_cannot_be_compared(book, corpus_of):
    with pytest.raises(wf.WordfieldError, match="Read the texts first"):
        wf.compare("books/", "x", "y")
    with pytest.raises(wf.WordfieldError, match="y has 30 words"):
        wf.compare(corpus_of(x=[book(0)], y=[book(1, 30)]), "x", "y")
    with pytest.raises(wf.WordfieldError, match="No word can be compared"):
        wf.compare(corpus_of(x=[book(0)], y=[[word + "ette" for word in book(1)]]), "x", "y")


def test_the_csv_has_every_row_and_no_formula(book, tmp_path):
    early, late = book(0, 12_000, {"a0": "=1+1"}), book(1, 12_000, {"b0": "=1+1", "a0": "b0"})
    result = wf.compare(wf.from_texts({"@x": early, "y": late}), "@x", "y")
    result.to_csv(tmp_path / "shifts.csv", topn=2)
    with (tmp_path / "shifts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["shift"]) for row in rows] == [row.shift for row in result]
    assert {row["word"] for row in rows[:2]} == {"'=1+1", "b0"}
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
    assert rows[-1]["neighbours_b"].lstrip("'") == ", ".join(result[-1].neighbours_b)
    assert [bool(row["passages_a"] and row["senses"]) for row in rows[:3]] == [True, True, False]
