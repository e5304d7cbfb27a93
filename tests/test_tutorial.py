"""Runs the tutorial's own commands, on books in which "car" turns from war to travel."""

import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")

GUTENBERG = """\ufeffThe Project Gutenberg eBook of Book {year}

This ebook is for the use of anyone anywhere, boilerplate included.

*** START OF THE PROJECT GUTENBERG EBOOK BOOK {year} ***

{text}

*** END OF THE PROJECT GUTENBERG EBOOK BOOK {year} ***

More boilerplate.
"""
TEI = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc><titleStmt><title>Boilerplate {year}</title></titleStmt></fileDesc></teiHeader>
<text><body><p>{text}<note>boilerplate</note></p></body></text>
</TEI>
"""


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL)


def story(year, topics):
    rng = np.random.default_rng(year)
    travel = ["road", "wheel", "journey", "driver", "garage", "petrol", "mile", "speed"]
    late = year >= 1870
    themes = [topics["sky"], topics["money"], topics["river"]]
    themes += [topics["war"] + ["car"] * (not late), travel + ["car", "motor"] * late]
    lines = [rng.choice([*themes[n % 5], "the", "of", "and"], 24) for n in rng.permutation(150)]
    return "\n".join(" ".join(line).capitalize() + "." for line in lines)


@pytest.fixture
def desk(tmp_path, topics, monkeypatch):
    """The folder that the tutorial describes, with the spreadsheet as Excel saves it."""
    (tmp_path / "books").mkdir()
    rows = blocks("csv")[0].splitlines()[:1]
    for n, year in enumerate(range(1805, 1945, 10)):
        name, form = (f"ENG{year}0.xml", TEI) if n % 3 == 0 else (f"pg{n}.txt", GUTENBERG)
        text = form.format(year=year, text=story(year, topics))
        (tmp_path / "books" / name).write_text(text, encoding="utf-8", newline="\r\n")
        rows.append(f"{name},Brontë {n},{year},{'late' if year >= 1870 else 'early'}")
    (tmp_path / "books.csv").write_text("\n".join(rows), encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_commands_find_the_planted_change(desk, run, topics):
    printed = {}
    for line in "".join(blocks("sh")).splitlines():
        program, *arguments = shlex.split(line)
        outcome = run(*arguments)
        assert (program, outcome.code) == ("wordfield", 0), f"{line}\n{outcome.err}"
        assert "Warning" not in outcome.err
        printed[line] = outcome.out

    def output_of(part):
        return next(out for line, out in printed.items() if part in line)

    first = table(desk / "shifts.csv")[0]
    assert (first["word"], first["significant"], first["group_a"]) == ("car", "True", "early")
    assert set(first["neighbours_a"].split(", ")) <= set(topics["war"])
    assert table(desk / "again.csv")[0]["shift"] == first["shift"]
    assert (desk / "shifts.pdf").read_bytes().startswith(b"%PDF")
    assert (desk / "car.png").read_bytes().startswith(b"\x89PNG")
    assert "does not occur in early" in output_of("--word motor")
    assert re.search(r"1850-1899.*\n.*1900-1949", output_of("--trace"))
    assert '"car" moved' in output_of("--a 1800-1849")
    header = output_of("shifts.csv").splitlines()[1]
    assert all(name in header for name in re.findall(r"`([a-z ]+)`(?=,| \|)", TUTORIAL))


def test_the_python_example(desk, capsys):
    names = {}
    exec(blocks("python")[0], names)
    assert re.match(r"car \S+ True", capsys.readouterr().out)
    assert "boilerplate" not in names["corpus"].vocabulary.types
    assert table(desk / "python.csv")[0]["word"] == "car"
    assert "<svg" in (desk / "python.svg").read_text(encoding="utf-8")
