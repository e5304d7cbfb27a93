"""Scores on the public sets, beside those of gensim with as many numbers a word.

`speed.py --keep FOLDER` leaves a model and a peer there, which this then need not train again.
"""

from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from _common import arguments, report, train_gensim, wiki_files
from gensim.models import KeyedVectors

import wordfield as wf

PARTS = ["words", "sentences", "peaks", "encoder", "senses"]


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--keep", type=Path, help="a folder for the models, to use again")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pairs", type=int, default=60, help="of words, whose senses are found")
    options = parser.parse_args()
    sets = options.data / "benchmarks"

    def kept(name, make, load):
        if options.keep and (options.keep / name).exists():
            return load(str(options.keep / name))
        made = make()
        if options.keep:
            made.save(str(options.keep / name))
        return made

    @cache
    def model(size=50, seed=0):
        def make():
            first = (size, seed) == (50, 0)
            corpus = wf.read(wiki_files(options.data), min_count=10) if first else model().corpus
            shape = {"layers": size // 25 * 2, "locations": size // 5}
            return wf.build(corpus, seed=seed, threads=options.threads, **shape)

        return kept(f"{size}-{seed}.wordfield", make, wf.load)

    def gensim(size):
        def make():
            return train_gensim(model().corpus, options.threads, size)[0]

        return kept(f"{size}.kv", make, KeyedVectors.load)

    def scores(name, subject, path, last=0, **more):
        """Print one subject's scores, or only the `last` few, and return the very last."""
        counts = model().corpus if isinstance(subject, KeyedVectors) else None
        rows = wf.evaluate(subject, sets / path, corpus=counts, **more)
        for row in rows[-last:]:
            figure = f"{100 * row.score:.1f} ({row.baseline_name}: {100 * row.baseline:.1f})"
            report(f"  {name}, {row.name}, {row.measure}, {row.covered} items", figure)
        return 100 * rows[-1].score

    def beside(title, ours, theirs, margin):
        figure = f"{ours:.1f}, gensim {theirs:.1f}"
        report(title, figure, f"gensim {margin:+}", ours >= theirs + margin)

    if "words" in options.only:
        seeds = [scores(f"seed {n}", model(50, n).fields, "word-similarity") for n in range(3)]
        scores("vectors", model().vectors, "word-similarity")
        theirs = scores("gensim", gensim(50), "word-similarity")
        beside("Word similarity at 50 numbers, mean of three seeds", fmean(seeds), theirs, 1.5)
    if "sentences" in options.only:
        both = {"fields": model(100).fields, "gensim": gensim(100)}
        for path, last in (("word-similarity", 1), ("sts", 1), ("wic", 2)):
            found = (scores(name, subject, path, last) for name, subject in both.items())
            beside(f"{path} at 100 numbers", *found, 0)
    if "peaks" in options.only:
        scores("peaks of word fields", model().fields, "wordnet-542.txt")
        scores("gensim's neighbours", gensim(50), "wordnet-542.txt")
    if "encoder" in options.only:
        found = scores("contexts", model(), "wic/dev.data.txt", 1)
        report("WiC by the default encoder", f"{found:.1f}", "65", found >= 65)
    if "senses" in options.only:
        peaks_of_senses(model(), sets / "wordnet-542.txt", options.pairs)


def peaks_of_senses(model: wf.Model, path: Path, most: int) -> None:
    """Random polysemous words, each with an unused plain word of its frequency."""
    rows, counts = [line.split() for line in path.read_text().splitlines()], model.corpus.counts
    several, plain = ([w for w, n in rows if w in counts and (n == "1") == one] for one in (0, 1))
    wins = []
    for word in np.random.default_rng(0).permutation(several).tolist():
        gaps = abs(np.log([counts[other] / counts[word] for other in plain]))
        if gaps.min() < 0.2 and len(wins) < most:
            pair = word, plain.pop(gaps.argmin())
            a, b = (len(model.fields.peaks(model.senses(each).field)) for each in pair)
            wins.append((np.sign(a - b) + 1) / 2)
            report(f"  {pair[0]} {a}, {pair[1]} {b}", f"{np.mean(wins):.2f} so far")
    figure = f"{np.mean(wins):.2f} ± {np.std(wins) / len(wins) ** 0.5:.2f}, of {len(wins)} pairs"
    report("Peaks of sense fields, matched pairs", figure, "0.80", np.mean(wins) >= 0.8)


if __name__ == "__main__":
    main()
