"""A table in which "bank" turns from rivers to money in 1950, and "star" keeps its two senses."""

import csv

import numpy as np
import pytest

import wordfield as wf

YEARS = [*range(1900, 1930), *range(1940, 1970), "n.d."]


def speech(seed, year, topics):
    rng = np.random.default_rng(seed)
    lines = []
    for name in rng.permutation([*topics] * 2):
        words = rng.choice([w for w in topics[name] if w not in ("bank", "star")] + ["the"], 30)
        if name == ("money" if year == "n.d." or year >= 1950 else "river"):
            words[[8, 21]] = "bank"
        if name in ("sky", "war") and rng.random() < 0.7:
            words[15] = "star"
        lines.append(" ".join(words).capitalize() + ".")
    return "\n\n".join(lines)


@pytest.fixture(scope="session")
def history_file(topics, tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    with (folder / "speeches.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [
            (year, ["Red", "=Blue"][k % 2], "old" if k < 40 else "new", speech(k, year, topics))
            for k, year in enumerate(YEARS)
        ]
        csv.writer(file).writerows([("year", "party", "age", "text"), *rows])
    wf.build(wf.read(folder / "speeches.csv", min_count=5)).save(folder / "history.wordfield")
    return folder / "history.wordfield"


@pytest.fixture
def history(history_file):
    """Opened afresh, so that a test may edit it."""
    return wf.load(history_file)


@pytest.fixture(scope="session")
def banks(history_file, topics):
    """The keys of the two senses of "bank"."""
    senses = wf.load(history_file).senses("bank")
    assert len(senses) == 2
    return {name: s.key for s in senses for name in topics if s.words[0] in topics[name]}


@pytest.fixture(scope="session")
def table():
    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read
