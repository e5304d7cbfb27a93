"""Scores on the public sets, beside those of gensim with as many numbers a word.

`speed.py --keep FOLDER` leaves a model and a peer there, which this then need not train again.
"""

from pathlib import Path

from _common import arguments, report, train_gensim, wiki_files
from gensim.models import KeyedVectors

import wordfield as wf
from wordfield.vectors import Vectors, unit


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--keep", type=Path, help="a folder for the models, to use again")
    parser.add_argument("--more", action="store_true", help="also other seeds and a random start")
    options = parser.parse_args()
    corpus = wf.read(wiki_files(options.data), min_count=10, threads=options.threads)

    def kept(name, make, load):
        if options.keep and (options.keep / name).exists():
            return load(str(options.keep / name))
        made = make()
        if options.keep:
            made.save(str(options.keep / name))
        return made

    def fields(size):
        shape = {"layers": size // 25 * 2, "locations": size // 5}
        return kept(
            f"{size}.wordfield", lambda: wf.build(corpus, threads=options.threads, **shape), wf.load
        )

    def gensim(size):
        return kept(
            f"{size}.kv", lambda: train_gensim(corpus, options.threads, size)[0], KeyedVectors.load
        )

    def scores(name, subject, folder, protocol="default"):
        """Print the scores of one subject, and return them by model, set and measure."""
        counts = corpus if isinstance(subject, KeyedVectors) else None
        path = options.data / "benchmarks" / folder
        rows = wf.evaluate(subject, path, protocol=protocol, corpus=counts)
        found = {(row.name, row.measure): 100 * row.score for row in rows[::-1]}
        own = [row for row in rows if row.model == rows[0].model]
        for row in own if folder != "sts" else own[-1:]:
            figure = f"{100 * row.score:.1f} ({row.baseline_name}: {100 * row.baseline:.1f})"
            report(f"  {name}, {protocol} protocol, {row.name}, {row.measure}", figure)
        return found

    def compare(title, folder, key, ours, theirs, margin):
        a, b = scores("fields", ours, folder)[key], scores("gensim", theirs, folder)[key]
        report(title, f"{a:.1f}, gensim {b:.1f}", f"gensim {margin:+}", a >= b + margin)

    small, peer = fields(50), gensim(50)
    words = "word-similarity", ("mean", "Spearman")
    compare("Word similarity, 50 parameters", *words, small.fields, peer, 0)
    scores("vectors", small.vectors, words[0])
    scores(
        "50 of their dimensions",
        Vectors(corpus.vocabulary, unit(small.vectors.vectors[:, :50])),
        words[0],
    )
    scores("fields", small.fields, words[0], "paper")
    scores("gensim", peer, words[0], "paper")
    if options.more:
        more = {"seed": 1}, {"seed": 2}, {"start": "random"}
        models = {"seed 0": small} | {
            str(each): wf.build(corpus, threads=options.threads, **each) for each in more
        }
        *seeds, _ = (scores(name, m.fields, words[0])[words[1]] for name, m in models.items())
        theirs, mean = scores("gensim", peer, words[0])[words[1]], sum(seeds) / len(seeds)
        report("Mean of three seeds", f"{mean:.1f}", f"gensim's {theirs:.1f}", mean >= theirs)
        report("Worst seed", f"{min(seeds):.1f}", f"{theirs - 1:.1f}", min(seeds) >= theirs - 1)
    compare("CoarseWSD", "coarsewsd", ("mean", "ARI"), small, peer, 8)
    matched = scores("fields", small, "wordnet-542.txt")["wordnet-542", "matched pairs"]
    scores("gensim", peer, "wordnet-542.txt")
    report("WordNet-542, matched pairs", f"{matched:.1f}", "75", matched >= 75)
    large, peer = fields(100), gensim(100)
    scores("fields of 100", large.fields, words[0])
    scores("gensim 100", peer, words[0])
    for name, subject in (("fields of 100", large.fields), ("gensim 100", peer)):
        for folder in ("sts", "wic"):
            scores(name, subject, folder, "paper")
    compare("STS, 100 parameters", "sts", ("mean", "Pearson"), large.fields, peer, 0)
    compare("WiC, 100 parameters", "wic", ("train", "accuracy"), large.fields, peer, 0)


if __name__ == "__main__":
    main()
