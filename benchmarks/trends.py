"""Is a trend's test honest, does it find drift, do its intervals cover, and is it quick?"""

import csv
import lzma
import tempfile
import warnings
from pathlib import Path

import numpy as np
from _common import arguments, report, timed

import wordfield as wf
from wordfield.analysis._intervals import intervals

SHUFFLES, PAIRS, USES, PERIODS = 10, 30, 600, 10
# The words beside which each word's newer sense stands, and the years in which it is known to rise:
# social and national security, the Soviet Union, and energy as fuel.
HISTORY = {
    "security": ("social security | national security", 1930, 1960),
    "union": ("soviet union", 1935, 1960),
    "energy": ("atomic|nuclear|clean|solar energy | energy policy|prices|sources", 1940, 1980),
}


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--parts", nargs="+", default=["coverage", "addresses", "drift"])
    options = parser.parse_args()
    table = options.data / "sotu.csv.xz"
    if "coverage" in options.parts:
        coverage()
    if "addresses" in options.parts:
        wf.build(wf.read(table, where="year < 1820"))  # so that compiling is not timed
        corpus, reading = timed(lambda: wf.read(table, threads=options.threads))
        model, building = timed(lambda: wf.build(corpus, threads=options.threads))
        speed(model, reading + building)
        history(model)
        shuffled(model)
        parties(model, options.threads)
    if "drift" in options.parts:
        drift(options.data / "wiki" / "wiki-00.txt.xz", options.threads)


def speed(model: wf.Model, build: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder) / "sotu.wordfield")
        ranking, seconds = timed(lambda: wf.trends(wf.load(path), by="year", bin=20))
        figure = f"{seconds:.2f} s for {len(ranking):,} words, {seconds / build:.2f} builds"
        report("trends", f"{figure} ({build:.1f} s)", "under half a build", seconds < build / 2)
        opened = wf.load(path)
        _, seconds = timed(lambda: opened.regroup(by="party", where="year >= 1900").corpus.groups)
    figure = f"{seconds:.4f} s, {seconds / build:.4f} builds"
    report("regroup", figure, "under a twentieth of a build", seconds < build / 20)


def history(model: wf.Model) -> None:
    ranking = wf.trends(model, by="year", bin=20)
    report("The addresses", ranking.summary)
    flagged = {found.word: found for found in ranking if found.significant}
    for word, (phrases, first, last) in HISTORY.items():
        target = f"flagged, with the sense of {phrases} rising in {first} to {last}"
        if word not in flagged:
            report(word, wf.trend(model, word, by="year", bin=20).summary, target, False)
            continue
        found, starts = flagged[word], model.corpus.find(phrases)
        inside = np.isin(found.senses.positions, np.concatenate([starts, starts + 1]))
        keys = {found.senses[label].key for label in _usual(found.senses.labels[inside])}
        met = any(c.rising in keys and first <= int(c.at) <= last for c in found.changes)
        report(word, f"q = {found.q:.1e}. {found.summary}", target, met)


def _usual(labels: np.ndarray) -> list[int]:
    """The senses that hold a quarter of these uses or more."""
    return np.flatnonzero(np.bincount(labels) >= len(labels) / 4).tolist()


def shuffled(model: wf.Model) -> None:
    years, rng = model.corpus.metadata["year"], np.random.default_rng(0)
    p, flagged = [], []
    for _ in range(SHUFFLES):
        with tempfile.TemporaryDirectory() as folder:
            rows = zip(years, rng.permutation(years), strict=True)
            lines = ["year,dealt", *(f"{year},{new}" for year, new in dict(rows).items())]
            (table := Path(folder) / "dealt.csv").write_text("\n".join(lines), encoding="utf-8")
            ranking = wf.trends(model.regroup(metadata=table), by="dealt", bin=20)
        p += [found.p for found in ranking]
        flagged.append(sum(found.significant for found in ranking))
    low = [np.mean(np.array(p) < level) for level in (0.05, 0.01, 0.001)]
    figure = f"{low[0]:.1%} of {len(p):,} (p < 0.01: {low[1]:.2%}; p < 0.001: {low[2]:.3%})"
    report(f"Years shuffled {SHUFFLES} times, p < 0.05", figure, "3% to 7%", 0.03 <= low[0] <= 0.07)
    figure = f"{np.mean(flagged):.2f} words a shuffle, {max(flagged)} at most"
    report("Years shuffled, flagged", figure, "about none", np.mean(flagged) < 0.5)


def parties(model: wf.Model, threads: int) -> None:
    sides = model.regroup(by="party"), "Democratic", "Republican"
    with warnings.catch_warnings(action="ignore", category=wf.WordfieldWarning):
        plain = wf.compare(*sides, threads=threads)
    report("Democrats against Republicans", f"{plain.summary}. {plain.warning}")
    report("Within 20 years", wf.compare(*sides, within="year", bin=20, threads=threads).summary)
    way = wf.trace(model.regroup(by="year", bin=40), "security", threads=threads)
    report("A path by 40 years", way.summary)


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
                low, high = intervals(rng.binomial(uses, own)[:, None], uses, periods, PERIODS)
                held.append((low[:, 0] <= truth) & (truth <= high[:, 0]))
                tokens, rate = uses * 2000, truth / 1000
                own = rate[periods] * rng.gamma(1 / alike - 1 + 0.4, size=len(uses))
                hits = rng.poisson(tokens * own / (1 / alike - 1 + 0.4))
                low, high = intervals(hits[:, None], tokens, periods, PERIODS, True)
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
            rows = ((k, " ".join(words[a:b])) for k, (a, b) in zip(periods, spans, strict=True))
            csv.writer(file).writerows([("period", "text"), *rows])
        model = wf.build(wf.read(table, min_count=10, threads=threads), threads=threads)
    ranking = wf.trends(model, by="period")
    flagged = {found.word for found in ranking if found.significant}
    split = [word for word in planted if len(model.senses(word)) > 1]
    found = len(flagged & set(planted))
    figure = f"{found} of {len(planted)}; {len(split)} have two senses or more"
    report("Drifting merged words flagged by trends", figure, "9 of 10", found >= 0.9 * PAIRS)
    alone = sum(wf.trend(model, word, by="period").p < 0.05 for word in planted)
    report("Asked for one by one, p < 0.05", f"{alone} of {PAIRS}", "9 of 10", alone >= 0.9 * PAIRS)
    report("Missed", ", ".join(pair for word, pair in planted.items() if word not in flagged))
    report("Other words flagged", f"{len(flagged) - found} of {len(ranking) - len(split):,}")


if __name__ == "__main__":
    main()
