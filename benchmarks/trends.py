"""Do a trend's intervals cover, what does discovery find, and does it find planted drift?"""

import csv
import lzma
import tempfile
from pathlib import Path

import numpy as np
from _common import arguments, report, timed

import wordfield as wf
from wordfield.analysis._intervals import proportions

PAIRS, USES, PERIODS = 30, 600, 10
# Words of the addresses that were chosen as having one meaning.
PLAIN = ["citizens", "congress", "farmers", "money", "peace", "people", "taxes", "women"]


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--parts", nargs="+", default=["coverage", "sotu", "novels", "drift"])
    options = parser.parse_args()
    if "coverage" in options.parts:
        coverage()
    for name in {"sotu", "novels"} & {*options.parts}:
        model = wf.build(wf.read(options.data / f"{name}.csv.xz"), threads=options.threads)
        ranking, seconds = timed(lambda model=model: wf.trends(model, by="year"))
        report(f"Discovery in {name}, in {seconds:.0f} s", ranking.summary)
        for found in ranking[:20]:
            report(found.word, f"shift {found.shift:.2f}, q = {found.q:.2g}. {found.what}")
        if name == "sotu":
            flagged = [t.word for t in wf.trends(model, by="year", words=PLAIN) if t.significant]
            report("Plain words flagged", f"{flagged}", "one at most", len(flagged) <= 1)
    if "drift" in options.parts:
        drift(options.data / "wiki" / "wiki-00.txt.xz", options.threads)


def coverage() -> None:
    """Documents have skewed numbers of uses, and each its own share, drawn around the period's."""
    rng = np.random.default_rng(0)
    truth = np.linspace(0.1, 0.6, PERIODS)
    for documents in (3, 10, 30):
        for alike in (0.1, 0.5, 0.9):
            periods, held, rates = np.arange(PERIODS).repeat(documents), [], []
            for _ in range(300):
                uses = np.ceil(rng.lognormal(1.2, 1, len(periods))).astype(int)
                own = rng.beta(*np.array([truth, 1 - truth])[:, periods] * (1 / alike - 1))
                _, low, high = proportions(rng.binomial(uses, own)[:, None], uses, periods, PERIODS)
                held.append((low[:, 0] <= truth) & (truth <= high[:, 0]))
                tokens, rate = uses * 2000, truth / 1000
                own = rate[periods] * rng.gamma(1 / alike - 1 + 0.4, size=len(uses))
                hits = rng.poisson(tokens * own / (1 / alike - 1 + 0.4))
                _, low, high = proportions(hits[:, None], tokens, periods, PERIODS, True)
                rates.append((low[:, 0] <= rate) & (rate <= high[:, 0]))
            name = f"Coverage, {documents} documents a period, correlation {alike}"
            figure = f"shares {np.mean(held):.1%}, uses per million {np.mean(rates):.1%}"
            report(name, figure, "92%", min(np.mean(held), np.mean(rates)) >= 0.92)


def drift(path: Path, threads: int) -> None:
    """Merge random pairs of words, in articles dealt out to periods.

    Each period's merged word takes 60 uses at random, a share of them from the second word. The
    other uses of both words keep their spelling.
    """
    rng = np.random.default_rng(0)
    articles = lzma.decompress(path.read_bytes()).decode().split("\n\n")
    corpus = wf.from_texts(articles, min_count=10)
    spans, words = corpus.spans(), np.array(corpus.vocabulary.types, object)[corpus.ids]
    periods = rng.permutation(len(spans)) % PERIODS
    counts, period_of = corpus.vocabulary.counts, periods.repeat(np.diff(spans)[:, 0])
    each, planted = USES // PERIODS, {}
    frequent = rng.permutation(np.flatnonzero((counts >= USES) & (counts <= 5 * USES))).tolist()
    usable = (
        [at[period_of[at] == k] for k in range(PERIODS)] for at in map(corpus.positions, frequent)
    )
    usable = (places for places in usable if min(map(len, places)) >= each)
    for number, pair in zip(range(PAIRS), zip(usable, usable, strict=False), strict=False):
        planted[f"merged{number}"] = "+".join(words[places[0][0]] for places in pair)
        for k, share in enumerate(np.linspace(0.1, 0.6, PERIODS)):
            sizes = each - round(each * share), round(each * share)
            for places, size in zip(pair, sizes, strict=True):
                words[rng.choice(places[k], size, replace=False)] = f"merged{number}"
    with tempfile.TemporaryDirectory() as folder:
        with (table := Path(folder) / "drift.csv").open("w", encoding="utf-8", newline="") as file:
            texts = (" ".join(words[a:b]) for a, b in spans)
            years = 1800 + 10 * periods + rng.integers(10, size=len(periods))
            rows = zip(periods, years, texts, strict=True)
            csv.writer(file).writerows([("period", "year", "text"), *rows])
        model = wf.build(wf.read(table, min_count=10, threads=threads), encoder="counts")
    # Documents of one year are one unit; with only their periods, there are ten units in all.
    for axis in ({"by": "year", "bin": 10}, {"by": "period"}):
        ranking = wf.trends(model, **axis)
        flagged = {found.word for found in ranking if found.significant}
        first = sum(found.word in planted for found in ranking[:PAIRS])
        found = len(flagged & set(planted))
        report(f"By {axis['by']}", f"{first} planted in the first {PAIRS}, {found} flagged")
        report("  Other words flagged", f"{len(flagged) - found} of {ranking.screened - PAIRS:,}")
        alone = sum(wf.trend(model, word, **axis).p < 0.05 for word in planted)
        report("  One by one, p < 0.05", f"{alone} of {PAIRS}", "9 of 10", alone >= 0.9 * PAIRS)


if __name__ == "__main__":
    main()
