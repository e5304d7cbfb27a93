"""A pretrained encoder on CoarseWSD and Senseval: senses taught by five examples, and found.

Each word's passages are a corpus of their own. Finding is scored on a random sample. For teaching,
rare senses are topped up, so that each has passages left to score. The first run takes about
three minutes of one core with BERT-base; later runs read the cache.
"""

import lzma
from pathlib import Path
from typing import NamedTuple

import numpy as np
from _common import arguments, report
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score

import wordfield as wf

# The method's constants were chosen on these words, and on no others.
TUNED = {"apple", "bank", "bow", "hood", "spring", "line"}
# For a word: the size of the random sample, and the fewest passages of a sense for teaching.
COARSE_SIZES, SENSEVAL_SIZES = (150, 25), {"line": (250, 40), "hard": (150, 40)}
EXAMPLES, DRAWS = 5, 20


class Use(NamedTuple):
    sense: str
    index: int
    tokens: list[str]


def coarsewsd(folder: Path) -> list[Use]:
    uses = []
    for part in ("train", "test"):
        lines = (folder / f"{part}.data.txt").read_text("utf-8").splitlines()
        senses = (folder / f"{part}.gold.txt").read_text("utf-8").split()
        for line, sense in zip(lines, senses, strict=True):
            index, text = line.split("\t")
            uses.append(Use(sense, int(index), text.split()))
    return uses


def senseval(path: Path) -> list[Use]:
    rows = (
        line.split("\t") for line in lzma.decompress(path.read_bytes()).decode().splitlines()[1:]
    )
    return [Use(sense, int(index), text.split()) for sense, index, text in rows]


def drawn(uses: list[Use], size: int, fewest: int) -> tuple[list[Use], list[Use]]:
    """A random sample of the passages that have the word once, and that sample topped up."""
    single = [use for use in uses if use.tokens.count(use.tokens[use.index]) == 1]
    shuffled = [single[i] for i in np.random.default_rng(0).permutation(len(single))]
    sample, more = shuffled[:size], []
    for sense in sorted({use.sense for use in single}):
        lacking = max(fewest - sum(use.sense == sense for use in sample), 0)
        more += [use for use in shuffled[size:] if use.sense == sense][:lacking]
    return sample, sample + more


def model_of(uses: list[Use]) -> tuple[wf.Model, np.ndarray, np.ndarray]:
    """A model of the passages, and each one's position and true sense."""
    corpus = wf.from_texts([" ".join(use.tokens) for use in uses], min_count=2)
    before = [len(corpus.vocabulary.tokenize(" ".join(use.tokens[: use.index]))) for use in uses]
    return wf.build(corpus), corpus.spans()[:, 0] + before, np.array([use.sense for use in uses])


def tags_at(senses: wf.Senses, positions: np.ndarray) -> np.ndarray:
    rows = senses.positions.searchsorted(positions)
    assert (senses.positions[rows] == positions).all()
    return np.array([sense.label for sense in senses])[senses.labels[rows]]


def found(word: str, uses: list[Use], encoder: str) -> tuple[float, int]:
    model, positions, truth = model_of(uses)
    senses = model.senses(word, encoder=encoder)
    return adjusted_rand_score(truth, tags_at(senses, positions)), len(senses)


def taught(word: str, uses: list[Use], encoder: str) -> float:
    model, positions, truth = model_of(uses)
    senses, scores = model.senses(word, encoder=encoder), []
    for seed in range(DRAWS):
        rng = np.random.default_rng(seed)
        examples = {
            str(sense): rng.choice(positions[truth == sense], EXAMPLES, replace=False)
            for sense in np.unique(truth)
        }
        rest = ~np.isin(positions, list(examples.values()))
        tags = tags_at(senses.teach(examples), positions[rest])
        scores.append(balanced_accuracy_score(truth[rest], tags))
    return float(np.mean(scores))


def summary(name: str, scores: dict[str, float], target: float | None) -> None:
    mean = np.mean(list(scores.values()))
    held_out = np.mean([score for word, score in scores.items() if word not in TUNED])
    figure = f"{mean:.3f} (held-out words: {held_out:.3f})"
    report(name, figure, str(target), None if target is None else mean >= target)


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--encoder", default="english", help="a name on the hub, or a folder")
    options = parser.parse_args()
    root = options.data / "benchmarks"
    folders = sorted(path for path in (root / "coarsewsd").iterdir() if path.is_dir())
    coarse = {path.name: drawn(coarsewsd(path), *COARSE_SIZES) for path in folders}
    fine = {
        word: drawn(senseval(root / "senseval" / f"{word}.tsv.xz"), *sizes)
        for word, sizes in SENSEVAL_SIZES.items()
    }
    for name, words, targets in [
        ("CoarseWSD", coarse, (0.94, 0.62)),
        ("Senseval", fine, (0.87, None)),
    ]:
        accuracies, aris = {}, {}
        for word, (sample, topped_up) in words.items():
            aris[word], count = found(word, sample, options.encoder)
            accuracies[word] = taught(word, topped_up, options.encoder)
            true = len({use.sense for use in sample})
            figures = (
                f"taught {accuracies[word]:.3f}; ARI {aris[word]:.3f}, {count} senses for {true}"
            )
            report(f"  {word}", figures)
        summary(f"{name}, five examples a sense, balanced accuracy", accuracies, targets[0])
        summary(f"{name}, no examples, ARI", aris, targets[1])


if __name__ == "__main__":
    main()
