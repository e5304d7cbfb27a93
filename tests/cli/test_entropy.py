import csv

import pytest

import wordfield as wf


@pytest.fixture
def folder(tmp_path):
    for name, text in {"verse/cycle": "a b c d " * 30, "prose/pair": "x y " * 10}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / f"{name}.txt").write_text(text)
    return tmp_path


def test_the_ladder_of_one_book(run, folder):
    rows = run("entropy", folder, "--books", "cycle", "--order", 1, "--json").json
    assert [(row["order"], row["entropy"]) for row in rows] == [(0, pytest.approx(2)), (1, 0)]
    assert list(rows[0]) == ["order", "entropy", "seen_once", "held_out"]
    assert "2.000" in run("entropy", folder, "--books", "cycle").out


def test_equal_compares_books_at_the_size_of_the_smallest(run, folder):
    outcome = run("entropy", folder, "--equal", "--order", 0, "--json")
    found = {row["book"]: (row["tokens"], round(row["entropy"], 9)) for row in outcome.json}
    assert found == {"cycle": (20, 2), "pair": (20, 1)}
    assert "the size of pair" in outcome.err


def test_groups_of_unequal_size_get_a_caution(run, folder):
    table = folder / "ladder.csv"
    groups = folder / "verse", folder / "prose"
    outcome = run("entropy", *groups, "--by", "group", "--order", 0, "--csv", table)
    assert "--equal" in outcome.err
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert {row["group"]: row["tokens"] for row in rows} == {"verse": "120", "prose": "20"}


def test_a_text_shorter_than_the_order_says_so(run, tmp_path):
    (tmp_path / "short.txt").write_text("a b a")
    outcome = run("entropy", tmp_path / "short.txt", "--json")
    assert [row["held_out"] for row in outcome.json] == [None] * 3
    assert "long enough for order 3" in outcome.err


def test_a_filtered_model_is_measured_on_the_documents_that_pass(run, planted_file):
    last = wf.load(planted_file).corpus.books[-1]
    filtered = run("entropy", planted_file, "--where", f"book = '{last}'", "--order", 1, "--json")
    alone = run("entropy", planted_file, "--books", last, "--order", 1, "--json")
    assert filtered.json == alone.json
