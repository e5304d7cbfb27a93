"""Runs the tutorial, on addresses in which "energy" turns from vigour to fuel in 1946."""

import csv
import json
import re
import shlex
from pathlib import Path

import numpy as np

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
VIGOUR = "enterprise people prosecuted zeal skill courage industry fidelity spirit"
FUEL = "oil gas solar peaceful atomic coal prices sources nuclear"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL)


def download(folder, topics):
    """The files as the source has them. The early addresses are mostly Republican."""
    folder.mkdir(parents=True)
    (folder / "file_list.json").write_text("[]", encoding="utf-8")
    for year in range(1900, 1980):
        rng, late = np.random.default_rng(year), year >= 1946
        themes = [VIGOUR.split() + ["energy"] * (not late), FUEL.split() + ["energy"] * late]
        lines = [
            rng.choice([*words, "the", "and"], 30) for words in [*themes, *topics.values()] * 3
        ]
        party = "Democratic" if (year >= 1940) != (8 <= year % 20 < 12) else "Republican"
        text = " ".join(" ".join(line).capitalize() + "." for line in lines)
        address = {"year": year, "name": f"Speaker {year // 4}", "party": party, "text": text}
        (folder / f"{year}_speaker.json").write_text(json.dumps(address), encoding="utf-8")


def test_the_tutorial_finds_and_dates_the_planted_change(
    run, topics, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    download(tmp_path / "datasets-sotu" / "data", topics)
    joining, example = blocks("python")
    exec(joining, {})
    outcomes = []
    for line in "".join(blocks("sh")).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line)
        outcomes.append(run(*arguments))
        assert (program, outcomes[-1].code) == ("wordfield", 0), f"{line}\n{outcomes[-1].err}"

    with (tmp_path / "changes.csv").open(encoding="utf-8-sig", newline="") as file:
        flagged = [row["word"] for row in csv.DictReader(file) if row["significant"] == "True"]
    assert flagged[0] == "energy"
    *_, trend, frequency, _, plain, like = outcomes
    rise = r'"fuel", rises from \d% to (9\d|100)% of uses at 1946 '
    assert re.search(rise, trend.out)
    assert (tmp_path / "energy.pdf").read_bytes().startswith(b"%PDF")
    assert [outcome for outcome in outcomes if "Warning" in outcome.err] == [plain]
    assert "--within year" in plain.err
    assert ("were not found to differ" in plain.out, "not found" in like.out) == (False, True)
    assert "The unit of evidence is the name" in trend.out
    assert "1946-2021" in frequency.out

    exec(example, {})
    summary, *lines = capsys.readouterr().out.splitlines()
    assert re.search(rise, summary)
    assert [int(line[:4]) >= 1946 for line in lines] == [True] * 5
    assert "<svg" in (tmp_path / "energy.svg").read_text(encoding="utf-8")
