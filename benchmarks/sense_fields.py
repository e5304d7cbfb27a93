"""Sense fields, on the sample and on wiki-20M: a peak is a sense, and a passage finds its own.

Peaks are counted twice: by `Fields.peaks`, and as the local maxima of a fine grid.
"""

import time
from itertools import product

import numpy as np
from _common import arguments, report, wiki_model
from scipy.ndimage import maximum_filter

import wordfield as wf
from wordfield.fields import fit_senses

LEAST_USES = 100
GRID = 200
PASSAGES = 20  # of each sense


def has_a_peak_for_each_sense(model: wf.Model, senses: wf.Senses) -> tuple[bool, float]:
    """Whether it has, and no other; and the height of the lowest over that of the highest."""
    fields, field = model.fields, senses.field
    grid = np.stack(np.meshgrid(*np.linspace(*fields.extent, GRID).T), axis=-1)
    heights = field(grid) + len(senses)
    tops = heights[(heights == maximum_filter(heights, 3)) & (heights > 0.01 * heights.max())]
    named = sorted(str(peak.sense) for peak in fields.peaks(field))
    right = named == sorted(sense.key for sense in senses) and len(tops) == len(senses)
    return right, tops.min() / tops.max()


def recalls(model: wf.Model, words: list[wf.Senses]) -> list[list[float]]:
    """For each word and sense, the share of its random passages most similar to its field."""
    pairs, sizes = [], []
    for senses in words:
        fields = [sense.field for sense in senses]
        for index in range(len(senses)):
            passages = model.corpus.passages(senses.sample(PASSAGES, index))
            pairs += product([model.fields.sentence(each.text) for each in passages], fields)
            sizes.append(len(passages) * len(fields))
    scores = model.fields.pair_similarities(*zip(*pairs, strict=True))
    parts = iter(np.split(scores, np.cumsum(sizes)))
    return [
        [np.mean(next(parts).reshape(-1, n).argmax(axis=1) == index) for index in range(n)]
        for n in map(len, words)
    ]


def measure(name: str, model: wf.Model, most: int) -> None:
    vectors = model.vectors.vectors
    for word, label in enumerate(["the first word", "another"]):
        start = time.process_time()
        fit_senses(model.fields, vectors, vectors[:2], word)
        report(f"{name}, fitting two senses of {label}", f"{time.process_time() - start:.3f} CPU s")

    words = [word for word, count in model.corpus.counts.items() if count >= LEAST_USES]
    drawn = map(model.senses, np.random.default_rng(0).permutation(words).tolist())
    every, ambiguous = [], []
    while len(ambiguous) < most and (senses := next(drawn, None)):
        every += [senses] * (len(every) < most)
        ambiguous += [senses] * (len(senses) > 1)
    for kind, group in (("random words", every), ("words of several senses", ambiguous)):
        right, ratios = np.array([has_a_peak_for_each_sense(model, each) for each in group]).T
        figure = f"{right.mean():.1%} of {len(group)}"
        report(f"{name}, a peak on each sense, {kind}", figure, "98%", right.mean() >= 0.98)
    report(f"{name}, lowest peak over highest, at worst", f"{ratios.min():.2f}")

    found = recalls(model, ambiguous)
    shares = [[sense.share for sense in senses] for senses in ambiguous]
    alike, by_use = np.mean([*map(np.mean, found)]), np.mean([*map(np.dot, found, shares)])
    chance = np.mean([1 / len(senses) for senses in ambiguous])
    for kind, score in (("senses weighed alike", alike), ("weighed by their uses", by_use)):
        figure = f"{score:.1%} (chance {chance:.0%})"
        report(f"{name}, passages nearest their own sense, {kind}", figure, "75%", score >= 0.75)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sample", help="a model of the sample, in place of a new one")
    parser.add_argument("--words", type=int, default=150, help="how many words to try")
    options = parser.parse_args()
    sample = wf.load(options.sample) if options.sample else wf.build(wf.sample())
    measure("The sample", sample, options.words)
    measure("wiki-20M", wiki_model(options), options.words)


if __name__ == "__main__":
    main()
