"""Every result gives the same flat columns to pandas, CSV, JSON and a notebook."""

import csv
import dataclasses
import sys

import pandas as pd
import pytest

import wordfield as wf
from wordfield._tables import write_csv

RESULTS = {
    "concordance": lambda model: wf.concordance(model, "bank"),
    "collocates": lambda model: wf.collocates(model, "bank"),
    "trend": lambda model: wf.trend(model, "bank"),
    "frequency": lambda model: wf.frequency(model, ["bank", "star"]),
    "metadata": lambda model: model.corpus.metadata,
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_is_one_table_everywhere(kind, history, table, tmp_path):
    result = RESULTS[kind](history)
    frame, records = result.to_pandas(), list(result.records())
    assert len(frame) == len(records) > 0
    pd.testing.assert_frame_equal(pd.DataFrame(result), frame)
    assert {tuple(row) for row in records} == {tuple(frame.columns)}
    kinds = {type(value) for row in records for value in row.values()}
    assert kinds <= {str, int, float, bool, type(None)}
    result.to_csv(tmp_path / "rows.csv")
    written = [{k: v.removeprefix("'") for k, v in r.items()} for r in table(tmp_path / "rows.csv")]
    assert written == [{k: "" if v is None else str(v) for k, v in r.items()} for r in records]
    # Before version 3.1, pandas copies every field of a dataclass, however large.
    if dataclasses.is_dataclass(row := next(iter(result))):
        assert dataclasses.asdict(row) == records[0]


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
