"""Sets of every kind, whose answers follow from the planted topics."""

from itertools import combinations

import numpy as np
import pytest


@pytest.fixture(scope="session")
def sets(tmp_path_factory, topics):
    rng = np.random.default_rng(0)
    plain = {name: [word for word in words if word != "bank"] for name, words in topics.items()}
    names = list(plain)

    def sentence(topic, half=slice(None)):
        return "The " + " ".join(rng.choice(plain[topic][half], 5, replace=False)) + " ."

    # Sentences of a pair share no word but "the", so that overlap alone tells nothing.
    drawn = [(a, a if at % 2 else names[names.index(a) - 1]) for at in range(6) for a in names]
    texts = [f"{sentence(a, slice(6))}\t{sentence(b, slice(6, 12))}" for a, b in drawn]
    words = [(word, name) for name in names[:2] for word in plain[name][:6]]
    senses = ["river", "money"] * 10
    files = {
        "pairs.csv": [f"{a},{b},{float(x == y)}" for (a, x), (b, y) in combinations(words, 2)],
        "STS.input.topics.txt": texts,
        "STS.gs.topics.txt": [5 * (a == b) for a, b in drawn],
        "dev.data.txt": [f"the\tN\t0-0\t{text}" for text in texts],
        "dev.gold.txt": ["FT"[a == b] for a, b in drawn],
        "counts.txt": ["bank\t2", "zebra\t3", "otter\t1", "coin\t1", "comet\t1", "spear\t1"],
        "bank/test.data.txt": [f"0\tbank {sentence(topic)}" for topic in senses],
        "bank/test.gold.txt": senses,
    }
    folder = tmp_path_factory.mktemp("sets")
    (folder / "bank").mkdir()
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return folder
