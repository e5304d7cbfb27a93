"""`wordfield senses`."""

import csv
import re
from pathlib import Path

import pytest

import wordfield as wf

FORMAT_1 = Path(__file__).parents[1] / "model" / "data" / "format-1.wordfield"


def test_the_table_has_shares_by_group_and_passages_follow(run, planted_file):
    result = run("senses", planted_file, "bank", "--top", 2)
    assert result.code == 0
    assert result.out.startswith("bank: 2 senses.")
    assert "in early" in result.out
    assert result.out.count(", paragraph ") == 4


def test_json_holds_what_python_gives(run, planted_file, planted_model):
    record = run("senses", planted_file, "bank", "--json").json
    assert record["polysemy"] == planted_model.polysemy("bank")
    for shown, sense in zip(record["senses"], planted_model.senses("bank"), strict=True):
        assert (shown["label"], shown["share"]) == (sense.label, sense.share)
        assert shown["location"] == sense.location.tolist()
        assert [p["text"] for p in shown["passages"]] == [p.text for p in sense.passages[:3]]


def test_sentences_are_assigned(run, planted_file, topics):
    texts = ["--assign", "the river bank", "--assign", "a bank loan"]
    rows = run("senses", planted_file, "bank", *texts, "--json").json
    for row, topic in zip(rows, ("river", "money"), strict=True):
        assert row["label"].split(", ")[0] in topics[topic]
        assert row["probabilities"][row["key"]] > 0.5
        assert sum(row["probabilities"].values()) == pytest.approx(1, abs=0.002)


def test_csv_has_every_occurrence(run, planted_file, planted_corpus, tmp_path):
    assert run("senses", planted_file, "bank", "--csv", tmp_path / "bank.csv").code == 0
    with (tmp_path / "bank.csv").open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == planted_corpus.counts["bank"]


def test_without_a_word_the_most_ambiguous_are_listed(run, planted_file, planted_model):
    rows = run("senses", planted_file, "--top", 2, "--json").json
    assert [(row["word"], row["polysemy"]) for row in rows] == planted_model.most_ambiguous(2)


def test_mistakes_get_a_message(run, planted_file):
    for arguments, message in [(["banck"], "never seen"), (["--assign", "a"], "needs the word")]:
        result = run("senses", planted_file, *arguments)
        assert result.code != 0
        assert message in result.err


def test_shares_are_shown_for_any_number_of_groups(run, planted_folder, tmp_path):
    paragraphs = (planted_folder / "early" / "one.txt").read_text().split("\n\n")
    with (tmp_path / "texts.csv").open("w", newline="") as file:
        rows = [(f"g{i % 13:02}", text) for i, text in enumerate(paragraphs)]
        csv.writer(file).writerows([("part", "text"), *rows, ("none", "sky star moon")])
    model = wf.build(wf.read(tmp_path / "texts.csv"), effort=0.02)
    model.save(tmp_path / "m.wordfield")
    out = run("senses", tmp_path / "m.wordfield", "bank", "--group-by", "part").out
    senses = model.regroup("part").senses("bank")
    lines = [line.split() for line in out.splitlines()]
    for group in (f"g{i:02}" for i in range(13)):
        shares = [f"{share:.0%}" for share in senses.shares(group)]
        assert [group, str(sum(senses.counts(group))), *shares] in lines
    assert ["none", "0", "-", "-"] in lines


def test_random_passages_follow_the_seed_and_begin_with_their_positions(
    run, planted_file, planted_model
):
    def positions(*flags):
        out = run("senses", planted_file, "bank", *flags).out
        return list(map(int, re.findall(r"^  (\d+)  [01]\.\d\d  ", out, re.MULTILINE)))

    bank = planted_model.senses("bank")
    assert positions("--random") == [
        p.position for i in (0, 1) for p in bank.passages(i, None, 3, 0)
    ]
    assert positions() != positions("--random") != positions("--random", "--seed", 1)


def test_a_query_shows_its_forms_and_a_key_shows_its_word(run, planted_file, planted_corpus):
    forms = {word: planted_corpus.counts[word] for word in ("otter", "comet")}
    assert run("senses", planted_file, "otter|comet", "--json").json["forms"] == forms
    assert f"otter {forms['otter']:,}" in run("senses", planted_file, "otter|comet").out
    assert run("senses", planted_file, "bank/b").out.startswith("bank: 2 senses.")


def test_a_filter_counts_only_its_books(run, planted_file, planted_corpus):
    where = f'book = "{planted_corpus.books[0]}"'
    shown = run("senses", planted_file, "bank", "--where", where, "--json").json
    assert 0 < shown["count"] < planted_corpus.counts["bank"] / 2


def test_a_model_of_format_1_is_like_any_other(run):
    shown = run("senses", FORMAT_1, "bank")
    assert (shown.out.splitlines()[0], shown.err) == ("bank: 2 senses.", "")
