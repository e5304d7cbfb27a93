import csv
import hashlib

import pytest

import wordfield as wf


@pytest.fixture
def books(tmp_path):
    folder = tmp_path / "books"
    folder.mkdir()
    (folder / "[red]one.txt").write_text("The cat saw the dog at www.a.example", encoding="utf-16")
    (folder / "=1+1.txt").write_text("A cat and the nan", encoding="utf-8")
    (folder / "scan.pdf").write_bytes(b"%PDF-1.7")
    (tmp_path / "stop.txt").write_text("the", encoding="utf-8")
    return folder


def test_json_accounts_for_every_token_and_file(run, books):
    outcome = run(
        "inspect", books, "--min-count", 2, "--stop-words", books.parent / "stop.txt", "--json"
    )
    facts = outcome.json
    assert facts["n_tokens"] == 11
    assert facts["kept"] == {"words": 1, "tokens": 2, "examples": ["cat"]}
    assert (facts["rare"]["tokens"], facts["stopped"]["tokens"]) == (6, 3)
    assert facts["books"][0] == {
        "book": "=1+1",
        "group": "books",
        "documents": 1,
        "tokens": 5,
        "kept": 1,
        "dropped": 4,
        "sample": ["a", "cat", "and", "the", "nan"],
    }
    assert [entry["file"] for entry in facts["skipped"]] == ["books/scan.pdf"]
    assert "Warning: Skipped books/scan.pdf: it is damaged" in outcome.err


def test_the_table_and_the_csv_keep_names_as_text(run, books):
    outcome = run("inspect", books, "--csv", books.parent / "books.csv")
    assert outcome.code == 0
    for expected in (
        "[red]one",
        "the cat saw the dog at",
        "utf-16",
        "web addresses: 1",
        "11 tokens",
    ):
        assert expected in outcome.out
    with (books.parent / "books.csv").open(encoding="utf-8-sig", newline="") as file:
        names = [row["book"] for row in csv.DictReader(file)]
    assert "1+1" in names[0]
    assert not names[0].startswith("=")


def test_with_no_path_it_reads_the_sample(run):
    assert list(run("inspect", "--json").json["groups"]) == ["Shakespeare", "Bible"]


def test_a_model_gives_what_a_methods_section_needs(run, planted_file, planted_folder):
    checksum = hashlib.sha256((planted_folder / "early" / "one.txt").read_bytes()).hexdigest()
    facts = run("inspect", planted_file, "--json").json
    assert wf.load(planted_file).describe().items() <= facts.items()
    assert facts["reading"]["min_count"] == 5
    assert facts["inputs"][0]["sha256"] == checksum
    shown = run("inspect", planted_file).out
    for expected in (checksum, "seed: 0", wf.__version__, "min_count: 5"):
        assert expected in shown
    assert str(planted_folder) not in shown


def test_a_model_is_known_without_its_extension(run, planted_file, tmp_path):
    (tmp_path / "model").write_bytes(planted_file.read_bytes())
    assert run("inspect", tmp_path / "model", "--json").json["reading"]["min_count"] == 5


def test_mistakes_get_one_message(run, books, planted_file):
    for arguments, message in {
        (books / "missing",): "no file or folder",
        (planted_file, "--keep-case"): "--keep-case cannot change a saved model",
        (planted_file, books): "either one model or texts",
        (books, "--stop-words", books / "missing"): "no file called",
        (books, "--scheduler", "nonsense://"): "No Dask scheduler answers",
    }.items():
        outcome = run("inspect", *arguments)
        assert (outcome.code, outcome.out) == (1, "")
        assert message in outcome.err
