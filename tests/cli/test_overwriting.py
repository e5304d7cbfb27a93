"""An output may replace an earlier output, and never an input."""

import shutil
from pathlib import Path

import pytest

import wordfield as wf
from wordfield import _files


def start_afresh():
    """As in a new process."""
    for known in (_files._input_checksums, _files._input_places, _files._outputs):
        known.clear()


@pytest.fixture
def here(planted_file, planted_folder, write, tmp_path, monkeypatch):
    start_afresh()
    monkeypatch.chdir(tmp_path)
    shutil.copy(planted_file, "m.wordfield")
    shutil.copy(planted_folder / "early" / "one.txt", "moved.txt")
    write("early/two.txt", "Corrected since the model was built.")
    write("texts/mine.csv", "id,text\n1,alice sat on the bank\n")
    write("meta.csv", "file,year\none,1\ntwo,2\nthree,3\nfour,4\n")
    write("sets/pairs.csv", "river,water,9\nriver,loan,1\nsun,moon,7\ncash,coin,8\n")
    write("stop.csv", "the\n")
    write("sheet.csv", "right,key,label,position\ny,bank/a,river,17\n")
    write("excel.csv", "My audit\r\nPosition;Key;Notes;Right\r\n17;bank/a;;n\r\n".encode("utf-16"))
    write("work.json", '{\n  "wordfield edits": 1,\n  "words": {}\n}\n')
    shutil.copy(planted_file, "other.model")
    shutil.copy("moved.txt", "taken.metadata.tsv")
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
        "export m.wordfield --format html -o other.model",
        "export m.wordfield --format word2vec -o work.json",
        "concordance texts alice --stop-words stop.csv --csv stop.csv",
        "concordance texts alice --keep-words stop.csv --csv stop.csv",
        "concordance m.wordfield bank --csv sheet.csv",
        "concordance m.wordfield bank --csv excel.csv",
        "export m.wordfield -o taken.tsv",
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


def test_nor_is_a_table_that_was_attached_earlier(run, here):
    assert run("attach", "m.wordfield", "meta.csv").code == 0
    start_afresh()
    assert "is an input" in run("concordance", "m.wordfield", "bank", "--csv", "meta.csv").err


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
    assert run(*command.split()).code == 0
    start_afresh()
    assert run(*command.split()).code == 0


@pytest.mark.parametrize("when", ["built", "loaded", "loaded after the files changed"])
def test_python_spares_all_that_a_model_was_made_of(here, planted_folder, write, when):
    text = (planted_folder / "late" / "four.txt").read_text()[:4000].replace("\n\n", "\n")
    corpus = write("book.csv", "text\n" + text)
    words = {"stop_words": "the\n", "keep_words": "bank\n"}
    lists = {name: write(f"lists/{name}.csv", word) for name, word in words.items()}
    tables = [write(f"lists/{name}.csv", f"file,{name}\nbook,1\n") for name in ("year", "shelf")]
    model = wf.build(wf.read(corpus, metadata=tables[0], **lists)).regroup(metadata=tables[1])
    model.save("b.wordfield")
    inputs = [corpus, *lists.values(), *tables]
    if when != "built":
        start_afresh()
        model = wf.load("b.wordfield")
    if "changed" in when:
        for path in inputs:
            path.write_text(path.read_text() + "more\n")
    writers = [
        model.save,
        lambda path: wf.write_word2vec(model.vectors, path),
        wf.concordance(model, "bank").to_csv,
    ]
    for path in [*inputs, Path("work.json"), Path("sheet.csv")]:
        before = path.read_bytes()
        for writer in writers + [lambda path: wf.write_tagged(model, path)] * (path == corpus):
            with pytest.raises(wf.WordfieldError, match="another name"):
                writer(path)
        assert path.read_bytes() == before


def test_vectors_that_were_read_are_spared_unless_the_program_wrote_them(here, planted_model):
    for _ in range(2):
        wf.write_word2vec(planted_model.vectors, "vectors.txt")
        wf.evaluate("vectors.txt", "sets")
    start_afresh()
    wf.evaluate("vectors.txt", "sets")
    with pytest.raises(wf.WordfieldError, match="is an input"):
        wf.write_word2vec(planted_model.vectors, "vectors.txt")


def test_csv_is_not_written_under_a_workbooks_name(run, here):
    failed = run("concordance", "texts", "alice", "--csv", "x.XLSX")
    assert (failed.code, "Name the file x.csv" in failed.err) == (1, True)
    assert not Path("x.XLSX").exists()
    assert "Wrote 1 line to" in run("concordance", "texts", "alice", "--csv", "x.csv").err
