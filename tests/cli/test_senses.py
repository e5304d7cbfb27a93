"""`wordfield senses`."""

import csv


def test_the_table_has_shares_by_group_and_passages_follow(run, planted_file):
    result = run("senses", planted_file, "bank", "--top", 2)
    assert result.code == 0
    assert result.out.startswith("bank: 2 senses.")
    assert "in early" in result.out
    assert result.out.count(", line ") == 4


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
        assert set(row["label"].split(", ")) <= set(topics[topic])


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
