"""Every result gives the same flat columns to pandas, CSV, JSON and a notebook."""

import csv
import dataclasses
import pickle
import sys

import pandas as pd
import pytest

import wordfield as wf
from wordfield._tables import write_csv

SIDES = "--group-by party --a Red --b =Blue"


def audited(model):
    audit = model.audit("bank", 2, by="sense")
    model.keep(audit := audit.answer(dict.fromkeys(audit.positions, True)))
    return audit


# Each result, the command that gives it, and where its rows stand in that command's JSON.
RESULTS = {
    "concordance": (lambda m: wf.concordance(m, "bank"), "concordance bank", "lines"),
    "collocates": (lambda m: wf.collocates(m, "bank"), "collocates bank", "rows"),
    "periods": (lambda m: wf.collocates(m, "bank", by="year"), "collocates bank --by year", "rows"),
    "keywords": (
        lambda m: wf.keywords(m.regroup("party"), "Red", "=Blue"),
        f"keywords {SIDES}",
        "rows",
    ),
    "compare": (
        lambda m: wf.compare(m.regroup("party"), "Red", "=Blue"),
        f"compare {SIDES}",
        "rows",
    ),
    "trend": (lambda m: wf.trend(m, "bank"), "trend bank", "rows"),
    "trends": (wf.trends, "trend", "rows"),
    "frequency": (lambda m: wf.frequency(m, ["bank", "star"]), "frequency bank star", "rows"),
    "uses": (lambda m: m.senses("bank").uses, "senses bank", None),
    "audit": (audited, None, None),
    "metadata": (lambda m: m.corpus.metadata, None, None),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_is_one_table_everywhere(kind, history, history_file, run, table, tmp_path):
    make, command, rows = RESULTS[kind]
    result = make(history)
    frame, records = result.to_pandas(), list(result.records())
    assert len(frame) == len(records) > 0
    # Older versions of pandas sort the columns of rows that are mappings.
    pd.testing.assert_frame_equal(pd.DataFrame(result), frame, check_like=pd.__version__ < "3.1")
    assert {tuple(row) for row in records} == {tuple(frame.columns)}
    kinds = {type(value) for row in records for value in row.values()}
    assert kinds <= {str, int, float, bool, type(None)}
    result.to_csv(tmp_path / "rows.csv")
    written = [{k: v.removeprefix("'") for k, v in r.items()} for r in table(tmp_path / "rows.csv")]
    expected = [{k: "" if v is None else str(v) for k, v in r.items()} for r in records]
    slow = 20 * (kind == "compare")  # rows whose senses and passages only the file holds
    assert (list(written[0]), written[slow:]) == (list(frame), expected[slow:])
    if kind in ("trend", "frequency"):
        assert (result._repr_html_(), result._repr_png_()[0][:4]) == (None, b"\x89PNG")
    else:
        assert result._repr_html_().startswith("<table")
    if command:
        name, *flags = command.split()
        printed = run(name, history_file, *flags, "--json", "--csv", tmp_path / "own.csv").json
        assert (tmp_path / "own.csv").read_bytes() == (tmp_path / "rows.csv").read_bytes()
        if rows:
            first = (printed[0] if name == "collocates" else printed)[rows][0]
            assert set(first) == set(frame)
            assert first in records or slow
    # Before version 3.1, pandas copies every field of a dataclass, however large.
    if dataclasses.is_dataclass(row := next(iter(result))):
        assert dataclasses.asdict(row) == records[0]


def test_senses_have_a_row_each(history):
    senses = history.senses("bank")
    assert pd.DataFrame(senses).key.tolist() == [sense.key for sense in senses]


def test_uses_carry_their_metadata_unguarded(history):
    frame = pd.DataFrame(wf.concordance(history.regroup("party"), "bank"))
    assert (frame.year[4], frame.party[4]) == (1901, "=Blue")
    assert set(frame["metadata.group"]) == {"speeches"} != set(frame.group)
    assert "metadata.group" not in wf.concordance(history, "bank").columns


def test_an_empty_result_keeps_its_columns(history):
    for find in (wf.concordance, wf.collocates):
        assert list(find(history, "bank bank bank").to_pandas()) == find(history, "bank").columns


def test_a_notebook_shows_the_first_rows_as_text():
    html = wf.concordance(wf.from_texts(["a <img src=x> b " * 50], min_count=1), "a")._repr_html_()
    assert html.count("<tr>") == 21
    assert "&lt;img" in html and "<img" not in html


def test_pandas_is_optional(history, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(wf.WordfieldError, match="pip install pandas"):
        wf.collocates(history, "bank").to_pandas()


def test_the_csv_guards_formulas_and_spares_prose(tmp_path):
    prose = ["-baiting", "--and so, he said!", "- it's über", "-"]
    formulas = [
        "=a",
        " +b",
        "@c",
        "-2+3",
        "-A1",
        "-SUM(a)",
        "-cmd|' /c x'!a",
        "-a&b",
        "－a",
        "\t=1",
    ]
    write_csv(tmp_path / "t.csv", [{"x": text} for text in prose + formulas])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["x"] for row in csv.DictReader(file)] == prose + ["'" + f for f in formulas]


@pytest.mark.parametrize("kind", ["collocates", "periods", "keywords", "frequency"])
def test_a_pickled_table_of_counts_holds_no_text(kind, history):
    result = RESULTS[kind][0](history)
    pickled = pickle.dumps(result)
    assert b"Corpus" not in pickled
    again = pickle.loads(pickled)
    assert (list(again), again.method) == (list(result), result.method)
