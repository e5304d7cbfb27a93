"""How often the test gives p <= 0.05 where nothing changed, design by design."""

import csv
import lzma
import tempfile
import warnings
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
from _common import arguments, report

import wordfield as wf
from wordfield.analysis._permutation import Cells, Tally, permutation_test

DRAWS, DEALS, WORDS = 2000, 10, 60
rng = np.random.default_rng(0)


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--parts", nargs="+", default=["designs", "chapters", "authors", "compare"])
    options = parser.parse_args()
    warnings.simplefilter("ignore", wf.WordfieldWarning)
    if "designs" in options.parts:
        for name, draw in DESIGNS.items():
            rate(name, [draw() for _ in range(DRAWS)])
        periods = np.arange(11).repeat(4)
        shares = np.where(periods == 5, 0.7, 0.05)
        p = [p_of(periods, 3 * skewed(44), shares, 0.1, ordered=True) for _ in range(DRAWS // 10)]
        report(
            "Found: a rise from 5% to 70% in the middle period only",
            f"{np.mean(np.array(p) <= 0.05):.0%}",
        )
    if "chapters" in options.parts:
        dealt("30 novels as 300 chapters", chapters(options.data / "novels.csv.xz"), "title")
    if "authors" in options.parts:
        dealt("233 addresses by 43 presidents", wf.read(options.data / "sotu.csv.xz"), "president")
    if "compare" in options.parts:
        halves(wf.build(wf.sample(), encoder="counts"))


def rate(name: str, p: list[float], more: str = "") -> None:
    low = np.mean(np.array(p) <= 0.05)
    figure = f"{low:.1%} of {len(p):,}{more}"
    met = 0.03 <= low <= 0.07 or min(p) > 0.05
    report(name, figure, "3% to 7%, or none where 5% cannot be reached", met)


def p_of(groups, uses, shares, alike=0.0, units=None, strata=None, ordered=False) -> float:
    """Each cell draws its own share around the given one, with this intraclass correlation."""
    own, shares = np.arange(len(groups)), np.broadcast_to(shares, len(groups))
    if np.any(alike):
        shares = rng.beta(shares * (1 / alike - 1), (1 - shares) * (1 / alike - 1))
    second = rng.binomial(uses, shares)
    cells = Cells(
        groups, own if units is None else units, 0 * own if strata is None else strata, ordered
    )
    return permutation_test(cells, Tally.of_kinds(np.column_stack([uses - second, second]))).p[0]


def sides(a: int, b: int) -> np.ndarray:
    return np.repeat([0, 1], [a, b])


def skewed(size: int) -> np.ndarray:
    return np.ceil(rng.lognormal(2, 1, size)).astype(int)


def spanning() -> float:
    spans = rng.integers(1, 4, 40)
    units = np.arange(40).repeat(spans)
    periods = rng.integers(8, size=40)[units] + np.arange(len(units)) - units.searchsorted(units)
    habits = rng.beta(1.2, 2.8, 40)[units]
    return p_of(periods, skewed(len(units)), habits, 0.02, units, ordered=True)


def stages() -> float:
    units, stage = np.divmod(np.arange(48), 4)
    return p_of(stage, skewed(48), rng.beta(1, 2, 12)[units], 0.02, units, ordered=True)


STRATA = np.repeat(range(7), [10] * 3 + [20] * 4)
LOPSIDED = np.r_[np.arange(30) % 2, np.arange(80) % 20 > 0]
DESIGNS: dict[str, Callable[[], float]] = {
    "Three documents against three": lambda: p_of(sides(3, 3), skewed(6), 0.4, 0.5),
    "Eight against eight": lambda: p_of(sides(8, 8), skewed(16), 0.4, 0.3),
    "10 documents of 2 uses against 100 of 300": lambda: p_of(
        sides(10, 100), np.repeat([2, 300], [10, 100]), 0.3
    ),
    "The same, with bursts": lambda: p_of(sides(10, 100), np.repeat([2, 300], [10, 100]), 0.3, 0.1),
    "Strata: mixed in the even ones, rare in the lopsided": lambda: p_of(
        LOPSIDED, skewed(110), np.where(STRATA < 3, 0.5, 0.03), 0.1, strata=STRATA
    ),
    "40 short documents and two long ones": lambda: p_of(
        np.arange(42) % 2, np.repeat([4, 2000], [40, 2]), 0.4, 0.2
    ),
    "Ten periods whose documents grow longer": lambda: p_of(
        np.arange(100) // 10, 2 * 2 ** (np.arange(100) // 14), 0.2, 0.05, ordered=True
    ),
    "40 authors who span up to three periods": spanning,
    "12 authors at each of four stages": stages,
    "10 documents that vary much against 100 that vary little": lambda: p_of(
        sides(10, 100), np.full(110, 50), 0.4, np.repeat([0.4, 0.02], [10, 100])
    ),
    "The same, with 5 against 50": lambda: p_of(
        sides(5, 50), np.full(55, 50), 0.4, np.repeat([0.4, 0.02], [5, 50])
    ),
}


def chapters(path: Path) -> wf.Corpus:
    """The first 30,000 words of every third novel, in ten rows."""
    csv.field_size_limit(2**30)
    with lzma.open(path, "rt", encoding="utf-8", newline="") as file:
        novels = [(row["title"], row["text"].split()) for row in csv.DictReader(file)][::3][:30]
    rows = [
        (title, " ".join(words[3000 * k : 3000 * (k + 1)]))
        for title, words in novels
        for k in range(10)
    ]
    with tempfile.TemporaryDirectory() as folder:
        return wf.read(table(folder, [("title", "text"), *rows]))


def table(folder: str, rows: list) -> Path:
    with (path := Path(folder) / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def dealt(name: str, corpus: wf.Corpus, source: str) -> None:
    """Deal years at random to the sources, and leave the unit to be chosen."""
    model = wf.build(corpus, encoder="counts")
    several = (word for word in list(corpus.counts)[200:] if len(model.senses(word)) > 1)
    words = list(islice(several, WORDS))
    sources, p, found, flagged = list(dict.fromkeys(corpus.metadata[source])), [], [], []
    for _ in range(DEALS):
        years = zip(sources, rng.integers(1800, 1920, len(sources)), strict=True)
        with tempfile.TemporaryDirectory() as folder:
            anew = model.regroup(metadata=f"{table(folder, [(source, 'dealt'), *years])}#{source}")
        p += [wf.trend(anew, word, by="dealt", bin=20).p for word in words]
        ranking = wf.trends(anew, by="dealt", bin=20, words=words)
        flagged.append(sum(each.significant for each in ranking))
        found.append(ranking.unit)
    rate(
        name, p, f"; units chosen: {set(found)}; trends flags {sum(flagged)} words in {DEALS} deals"
    )


def halves(model: wf.Model) -> None:
    for a, b in ((6, 6), (10, 40), (54, 54)):
        p, flagged = [], []
        for _ in range(DEALS):
            books = rng.permutation(model.corpus.books).tolist()
            result = wf.compare(model, books[:a], books[a : a + b])
            p += [row.p for row in result]
            flagged.append(sum(row.significant for row in result))
        more = f"; {sum(flagged)} flagged, in {np.count_nonzero(flagged)} of {DEALS} deals"
        rate(f"compare: {a} of the sample's books at random against {b}", p, more)


if __name__ == "__main__":
    main()
