"""Senses against labelled passages: found with no examples, and taught from five a sense.

    python benchmarks/senses.py DATA LABELLED [SET ...] [--encoder counts --background]

LABELLED holds a table of labelled uses for each set. The senses of "sample", "addresses" and
"novels" are found in those whole corpora. For the other sets the passages are the corpus.
"""

import lzma
from collections import Counter
from pathlib import Path

import numpy as np
from _common import arguments, report, wiki_files
from _labelled import query_and_texts, read_labelled
from scipy.spatial.distance import jensenshannon
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score

import wordfield as wf
from wordfield.senses import Tagger, cluster

ENGLISH = ["sample", "addresses", "novels", "coarsewsd", "senseval", "dwug"]
CORPORA = {"addresses": "sotu.csv.xz", "novels": "novels.csv.xz"}
STARTS, DRAWS, EXAMPLES = 5, 10, 5
BANDS = [0.7, 0.85, 0.95]


def model_of(name, words, options):
    if name == "sample":
        corpus = wf.sample()
    elif name in CORPORA:
        corpus = wf.read(options.data / CORPORA[name])
    else:
        texts = [text for rows in words.values() for text in query_and_texts(rows)[1]]
        if options.background:
            with lzma.open(wiki_files(options.data, 5)[-1], "rt", encoding="utf-8") as file:
                texts += file.read().strip().split("\n\n")
        corpus = wf.from_texts(texts, min_count=3)
    return wf.build(corpus, encoder=options.encoder, effort=0.01)


def starts(senses, texts):
    """The product's tags, and then those from other draws of nine tenths of its sample."""
    yield np.array(senses.assign(texts))
    word, rng = senses._word, np.random.default_rng(0)
    points, owners = word.points_in(texts)
    geometry, sampled, _ = word.reading
    for _ in range(STARTS - 1):
        rows = rng.permutation(len(sampled))[: round(0.9 * len(sampled))]
        labels = cluster(sampled[rows]).cut(geometry.threshold)
        tagger = Tagger.fit(sampled[rows], labels, word.sample.weights[rows], geometry)
        yield tagger.tags(points[owners.searchsorted(np.arange(len(texts)))])[0]


def commonest(labels):
    return Counter(labels.tolist()).most_common(1)[0][1] / len(labels)


def change(labels, periods):
    return jensenshannon(*([np.sum(labels[periods == p] == x) for x in set(labels)] for p in "12"))


def taught(senses, texts, truth):
    """For each draw of examples: the truth of the other passages, their tags and confidence."""
    names = [x for x, n in Counter(truth.tolist()).items() if n >= 2 * EXAMPLES - 1]
    rng, distinct = np.random.default_rng(0), np.unique(texts, return_index=True)[1]
    for _ in range(DRAWS if len(names) > 1 else 0):
        given = {x: rng.permutation(distinct[truth[distinct] == x])[:EXAMPLES] for x in names}
        found = senses.teach({f"is {x}": texts[rows].tolist() for x, rows in given.items()})
        rest = np.setdiff1d(np.flatnonzero(np.isin(truth, names)), [*given.values()])
        chances = found.probabilities(texts[rest].tolist())
        tags = np.array([sense.label.removeprefix("is ") for sense in found])[
            chances.argmax(axis=1)
        ]
        yield truth[rest], tags, chances.max(axis=1)


def calibration(name, pairs):
    right, confidence = map(np.concatenate, zip(*pairs, strict=True))
    bands = np.digitize(confidence, BANDS)
    cells = [
        f"{right[bands == k].mean():.0%} at {confidence[bands == k].mean():.0%}" for k in set(bands)
    ]
    report(f"{name}, tags right by confidence", "; ".join(cells))


def score(name, options, found_right, taught_right):
    """For each start: the mean ARI, the plain words kept whole, and their number."""
    words = read_labelled(options.labelled / f"{name}.tsv.xz")
    model, agreement, whole, changes, balanced = model_of(name, words, options), [], [], [], []
    for word, rows in words.items():
        query, texts = query_and_texts(rows)
        senses, truth = model.senses(query), np.array([row["sense"] for row in rows])
        tags, periods = list(starts(senses, texts)), np.array([row["period"] for row in rows])
        if commonest(truth) <= 0.85:
            agreement.append([adjusted_rand_score(truth, each) for each in tags])
            # A found sense stands for the true one that most of its uses have.
            usual = {
                tag: Counter(truth[tags[0] == tag]).most_common(1)[0][0] for tag in set(tags[0])
            }
            right = truth == [usual[tag] for tag in tags[0]]
            found_right += [(right, senses.probabilities(texts).max(axis=1))] * (len(senses) > 1)
        elif commonest(truth) >= 0.95:
            whole.append([commonest(each) >= 0.9 for each in tags])
        if periods[0]:
            changes.append([change(each, periods) for each in (truth, *tags)])
        if draws := list(taught(senses, np.array(texts), truth)):
            balanced.append(np.mean([balanced_accuracy_score(a, b) for a, b, _ in draws]))
            taught_right += [(a == b, sure) for a, b, sure in draws]
            if word == "grave":
                report("grave, taught: right", f"{np.mean([a == b for a, b, _ in draws]):.1%}")
    figures = (
        f"ARI {np.mean(agreement):.2f} on {len(agreement)} words; taught {np.mean(balanced):.3f}"
    )
    if changes:
        figures += f"; change {spearmanr(changes).statistic[0, 1:].mean():.2f}"
    report(name, figures)
    return np.mean(agreement, axis=0), np.reshape(whole, (-1, STARTS)).sum(axis=0), len(whole)


def main():
    parser = arguments(__doc__, model=False)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("sets", nargs="*", default=ENGLISH)
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--background", action="store_true", help="add 5 million words to passages")
    options, found_right, taught_right = parser.parse_args(), [], []
    scores = [score(name, options, found_right, taught_right) for name in options.sets]
    agreement, whole, plain = zip(*scores, strict=True)
    means = np.mean(agreement, axis=0)
    report("Mean ARI", f"{means.mean():.3f} ({means.min():.3f} to {means.max():.3f} by start)")
    report("Plain words kept whole", f"{np.sum(whole, axis=0).mean():.1f} of {sum(plain)}")
    calibration("Found", found_right)
    calibration("Taught", taught_right)


if __name__ == "__main__":
    main()
