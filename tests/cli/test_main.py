"""What all commands share: their start, their streams and the way they fail."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import wordfield as wf
from wordfield._progress import Progress
from wordfield.cli import _output

TINY_MODEL = Path(__file__).parents[1] / "model" / "data" / "format-1.wordfield"
HEAVY = {"numba", "llvmlite", "scipy", "sklearn", "matplotlib", "starlette", "lxml", "dask"}


def wordfield(*arguments, stdout=subprocess.PIPE, **variables):
    return subprocess.run(
        [sys.executable, "-m", "wordfield", *map(str, arguments)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"PYTHONUNBUFFERED": ""} | variables,
    )


def imported_by(*arguments):
    child = wordfield(*arguments, PYTHONPROFILEIMPORTTIME="1")
    assert child.returncode == 0
    packages = {line.split("|")[-1].strip().split(".")[0] for line in child.stderr.splitlines()}
    assert "typer" in packages
    return packages


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {*HEAVY, "numpy"}


def test_a_query_imports_nothing_that_only_training_needs(planted_file):
    assert not imported_by("similar", planted_file, "bank") & {*HEAVY, "zstandard"}


def test_version(run):
    assert run("--version").out == f"wordfield {wf.__version__}\n"


def test_queries_and_output_work_in_a_locale_that_is_not_utf8():
    child = wordfield("similar", TINY_MODEL, "CAFÉ", "--json", LC_ALL="C")
    assert len(json.loads(child.stdout)) == 8
    child = wordfield("similar", TINY_MODEL, "coin", LC_ALL="C", PYTHONIOENCODING="cp1252")
    assert "café" in child.stdout


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_is_no_cause_for_a_message(flags):
    reader, writer = os.pipe()
    os.close(reader)
    child = wordfield("similar", TINY_MODEL, "river", *flags, stdout=writer)
    os.close(writer)
    assert (child.returncode, child.stderr) == (1, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_the_output_gets_one_message():
    with Path("/dev/full").open("w") as full:
        child = wordfield("similar", TINY_MODEL, "river", "--json", stdout=full)
    assert (child.returncode, child.stderr) == (1, "Error: No space left on device.\n")


TAKING_MODELS = [
    ["similar", "MODEL", "bank"],
    ["senses", "MODEL", "bank"],
    ["plot", "MODEL", "bank", "-o", "bank.png"],
    ["export", "MODEL", "-o", "vectors.txt"],
    ["build", "MODEL", "-o", "again"],
    *([name, "MODEL"] for name in ("explore", "inspect", "compare", "entropy", "walk")),
]


@pytest.mark.parametrize("command", TAKING_MODELS, ids=lambda command: command[0])
def test_a_missing_or_truncated_model_gets_one_message(run, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cut.wordfield").write_bytes(TINY_MODEL.read_bytes()[:-100])
    for name, message in [("cut.wordfield", "is truncated"), ("no.wordfield", "does not exist")]:
        failed = run(*(name if word == "MODEL" else word for word in command))
        assert (failed.code, failed.out, failed.err.count("\n")) == (1, "", 1)
        assert failed.err.startswith(f"Error: {name} {message}")


@pytest.mark.parametrize("command", ["entropy", "compare", "inspect", "senses", "similar"])
def test_csv_taken_for_a_switch_does_not_overwrite_the_input(run, command, tmp_path):
    (tmp_path / "book.txt").write_text("Years of work.")
    failed = run(command, "--csv", tmp_path / "book.txt")
    assert failed.code == 1
    assert "exists and is not a .csv file" in failed.err
    assert (tmp_path / "book.txt").read_text() == "Years of work."


def test_a_scheduler_without_a_port_gets_one_message(planted_folder):
    child = wordfield("inspect", planted_folder, "--scheduler", "127.0.0.1")
    assert (child.returncode, child.stderr.count("\n")) == (1, 1)
    assert "missing port" in child.stderr


def test_a_books_words_cannot_command_the_terminal_or_the_table(capsys):
    _output.print_text(["\x07title", [{"word": "\x1b[2J[bold]x:bell:", "count": 1234}]])
    title, *_, row = capsys.readouterr().out.splitlines()
    assert (title, row.split()) == ("\ufffdtitle", ["\ufffd[2J[bold]x:bell:", "1,234"])


def test_json_has_null_for_a_number_that_does_not_exist(capsys):
    _output.print_json({"nan": [float("nan"), float("inf"), "nan"]})
    assert json.loads(capsys.readouterr().out) == {"nan": [None, None, "nan"]}


def test_a_log_shows_stage_loss_and_time_left(capsys, monkeypatch):
    with monkeypatch.context() as patch, _output.progress_bar() as report:
        patch.setattr(_output.time, "monotonic", iter([0, 1, 20]).__next__)
        for done in (0, 1, 25):
            report(Progress("Training", done, 100, 0.5))
    lines = ["Training: loss 0.5000", "Training: 25%, loss 0.5000, 60 s left"]
    assert capsys.readouterr().err.splitlines() == lines


@pytest.mark.parametrize(
    "line",
    [
        "collocates bank --group-by book",
        "collocates bank --unit book",
        "concordance bank --seed 3",
        "concordance bank --group-by book",
        "concordance bank --scheduler unused",
        "entropy --seed 3",
        "entropy --group-by book",
        "export -o x.txt --passages 1",
        "plot bank --group-by book",
        "senses --seed 0",
        "senses bank --assign bank --top 2",
        "similar bank --seed 3",
        "trend bank --no-bands",
        "compare --greyscale",
        "walk --group-by book",
    ],
)
def test_a_flag_with_no_effect_is_an_error(line, run, planted_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, *rest = line.split()
    outcome = run(name, planted_file, *rest)
    flag = [word for word in rest if word.startswith("--")][-1]
    assert (outcome.code, outcome.out) == (1, "")
    assert f"{flag} has no effect" in outcome.err


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("build missing -o m --start", "spectral random"),
        ("entropy missing --by", "book group"),
        ("export missing -o x --format", "html word2vec word2vec-binary projector"),
        ("evaluate missing missing --protocol", "default paper"),
    ],
)
def test_flags_take_their_choices_and_no_others(line, choices, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    statuses = [run(*line.split(), choice).code for choice in [*choices.split(), "unheard-of"]]
    assert statuses == [1] * len(choices.split()) + [2]  # 1 for the missing file, 2 for the flag


def test_errors_have_builtin_bases_and_the_version_has_a_flag(run):
    assert issubclass(wf.WordfieldError, ValueError)
    assert issubclass(wf.UnknownWordError, KeyError)
    assert issubclass(wf.WordfieldWarning, UserWarning)
    assert run("--version").out == f"wordfield {wf.__version__}\n"
