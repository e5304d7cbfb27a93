import csv

import pytest


@pytest.mark.parametrize(("flags", "table"), [([], "fields"), (["--vectors"], "vectors")])
def test_a_sum_gets_the_librarys_answer(run, planted_file, planted_model, flags, table):
    rows = run("similar", planted_file, "Bank - 0.5 * river", "--top", 4, "--json", *flags).json
    expected = getattr(planted_model, table).most_similar(["bank", ("river", -0.5)], topn=4)
    assert [(row["word"], row["similarity"]) for row in rows] == expected


def test_the_table_and_the_csv_hold_the_same_rows(run, planted_file, topics, tmp_path):
    shown = run("similar", planted_file, "moon and star", "--top", 5, "--csv", tmp_path / "a.csv")
    _, header, _, *lines = (line.split() for line in shown.out.splitlines())
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        columns, *rows = csv.reader(file)
    assert header == columns == ["word", "similarity"]
    assert lines == [[word, f"{float(score):.3f}"] for word, score in rows]
    assert len({word for word, _ in rows} & set(topics["sky"])) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rivre"], "never seen in these texts. Near spellings: river"),
        ([""], "Give a word"),
        (["river +"], "must follow"),
        (["river - river"], "cancel out"),
        (["river + sky", "--stability"], "single word"),
        (["river", "--csv", "missing/a.csv"], "Cannot write"),
    ],
)
def test_a_mistake_gets_one_message(run, planted_file, arguments, message):
    failed = run("similar", planted_file, *arguments)
    assert (failed.code, failed.out, failed.err.count("\n")) == (1, "", 1)
    assert message in failed.err


def test_the_heading_says_what_ranked_the_table_and_names_the_other(run, planted_file):
    fields, vectors = (run("similar", planted_file, "sky", *f).out for f in ([], ["--vectors"]))
    assert fields.startswith("Ranked by the fields (--vectors ranks by the spectral vectors)")
    assert vectors.startswith("Ranked by the spectral vectors (the default is the fields)")


def test_a_sentences_unknown_words_are_reported(run, planted_file):
    outcome = run("similar", planted_file, "the moon - a Gibbous moon - waxes", "--json")
    assert outcome.err == "Warning: Left out, as not in the vocabulary: gibbous, waxes.\n"
    assert outcome.json == run("similar", planted_file, "the moon a moon", "--json").json


def test_senses_are_listed_with_their_labels_and_a_key_is_a_query(run, planted_file, planted_model):
    rows = run("similar", planted_file, "river", "--senses", "--top", 20, "--json").json
    (row,) = (row for row in rows if row["word"].startswith("bank/"))
    assert row["label"] == planted_model.senses("bank")[row["word"]].label
    near = run("similar", planted_file, f"{row['word']} + boat", "--json").json
    expected = planted_model.fields.most_similar([row["word"], "boat"])
    assert [tuple(each.values()) for each in near] == expected


def test_a_search_gets_one_message(run, planted_file):
    failed = run("similar", planted_file, "{bank}")
    assert (failed.code, failed.err.count("\n")) == (1, 1)
    assert "a query for several forms" in failed.err
