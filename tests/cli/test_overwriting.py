"""An output may replace an earlier output, and never an input."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def here(planted_file, planted_folder, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(planted_file, "m.wordfield")
    shutil.copy(planted_folder / "early" / "one.txt", "moved.txt")
    write("early/two.txt", "Corrected since the model was built.")
    write("texts/mine.csv", "id,text\n1,alice sat on the bank\n")
    write("meta.csv", "file,year\none,1\ntwo,2\nthree,3\nfour,4\n")
    write("sets/pairs.csv", "river,water,9\nriver,loan,1\nsun,moon,7\ncash,coin,8\n")
    Path("same.csv").hardlink_to("texts/mine.csv")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "concordance texts/mine.csv alice --csv texts/../texts/mine.csv",
        "concordance texts/mine.csv alice --csv same.csv",
        "inspect texts --csv texts/mine.csv",
        "senses m.wordfield bank --metadata meta.csv --csv meta.csv",
        "tag m.wordfield --metadata meta.csv -o meta.csv",
        "export m.wordfield -o moved.txt",
        "export m.wordfield -o early/two.txt",
        "export m.wordfield --format html -o m.wordfield.edits.json",
        "build moved.txt -o moved.txt",
        "evaluate m.wordfield sets/pairs.csv --csv sets/pairs.csv",
        "evaluate m.wordfield sets --csv sets/pairs.csv",
    ],
)
def test_an_input_is_not_written_over(run, here, command):
    def files():
        return {path: path.read_bytes() for path in here.rglob("*") if path.is_file()}

    before, failed = files(), run(*command.split())
    assert (failed.code, files()) == (1, before)
    assert "Give the output another name" in failed.err


@pytest.mark.parametrize(
    "command",
    [
        "concordance texts alice --csv texts/lines.csv",
        "export m.wordfield -o early/vectors.txt",
        "plot moved.txt texts -o texts/map.pdf",
        "evaluate m.wordfield sets --csv sets/scores.csv",
    ],
)
def test_an_earlier_output_is_replaced(run, here, command):
    assert [run(*command.split()).code for _ in range(2)] == [0, 0]


def test_csv_is_not_written_under_a_workbooks_name(run, here):
    failed = run("concordance", "texts", "alice", "--csv", "x.XLSX")
    assert (failed.code, "Name the file x.csv" in failed.err) == (1, True)
    assert not Path("x.XLSX").exists()
    assert "Wrote 1 line to" in run("concordance", "texts", "alice", "--csv", "x.csv").err
