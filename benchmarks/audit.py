"""Do the intervals of shares that an audit has corrected cover the truth 93% to 98% of the time?

A sense rises over four periods, and the tags err at another rate in each. Every run has new texts,
new tags and a new audit of 50 passages a period.
"""

import argparse
from typing import NamedTuple

import numpy as np
from _common import report

from wordfield.analysis._intervals import Answers, in_a_period, proportions

# For each period: the rising sense's share, the rate at which it is missed, and the others'.
PERIODS = (0.15, 0.35, 0.05), (0.3, 0.25, 0.1), (0.55, 0.1, 0.2), (0.8, 0.05, 0.35)


class Design(NamedTuple):
    senses: int = 2
    documents: int = 20
    uses: int = 50  # in a document
    correlation: float = 0.0  # of the senses within a document
    audited: int = 50


DESIGNS = {
    "independent uses": Design(),
    "few uses": Design(uses=10),
    "a short audit": Design(audited=20),
    "four senses": Design(senses=4),
    "documents that differ": Design(correlation=0.15),
    "ten documents that differ much": Design(documents=10, correlation=0.3, audited=100),
}


def covered(design: Design, runs: int, rng: np.random.Generator) -> np.ndarray:
    """The shares of intervals that hold the true share: the tags' own, and the corrected."""
    n, hits = design.senses, []
    documents = np.repeat(np.arange(design.documents), design.uses)
    for share, missed, others in PERIODS * runs:
        truth = np.array([share, *[(1 - share) / (n - 1)] * (n - 1)])
        mixes = rng.dirichlet(truth * (1 / max(design.correlation, 1e-9) - 1), design.documents)
        senses = rng.multinomial(1, mixes[documents]).argmax(axis=1)
        wrong = rng.random(len(senses)) < np.where(senses == 0, missed, others)
        tags = np.where(wrong, (senses + rng.integers(1, n, len(senses))) % n, senses)
        counts = np.bincount(documents * n + tags, minlength=design.documents * n).reshape(-1, n)
        tagged = proportions(counts, counts.sum(axis=1), np.zeros(len(counts), int), 1)[:, 0]
        uses = rng.permutation(len(tags))[: design.audited]
        said = np.repeat(np.eye(n)[senses[uses], None], 3, axis=1)
        answers = Answers(uses, np.zeros_like(uses), np.ones(len(uses)), said)
        both = tagged, in_a_period(tags, tags, answers, tagged)
        hits.append([np.mean((low <= truth) & (truth <= high)) for _, low, high in both])
    return np.mean(hits, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    for name, design in DESIGNS.items():
        tagged, mended = covered(design, runs, np.random.default_rng(0))
        figure = f"{mended:.1%} corrected, {tagged:.1%} uncorrected"
        report(name, figure, "93% to 98%", bool(0.93 <= mended <= 0.98))


if __name__ == "__main__":
    main()
