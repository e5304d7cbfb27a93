"""A pretrained encoder on CoarseWSD and Senseval: senses taught by five examples, and found.

Each word's passages are a corpus of their own, of some 5,000 words. With --wiki they all join the
articles of wiki-04, less the target words, which takes minutes more. Finding is scored on a random
sample. For teaching, rare senses are topped up, so that each has passages left to score. BERT-base
takes about two minutes of one core to encode the passages; later runs read the cache.
"""

import lzma
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from _common import arguments, report, wiki_files
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score

import wordfield as wf

# For a word: the size of the random sample, and the fewest passages of a sense for teaching.
COARSE_SIZES, SENSEVAL_SIZES = (150, 25), {"line": (250, 40), "hard": (150, 40)}
EXAMPLES, DRAWS = 5, 20


class Use(NamedTuple):
    sense: str
    index: int
    tokens: list[str]


class Case(NamedTuple):
    model: wf.Model
    word: str
    positions: np.ndarray
    truth: np.ndarray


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


def cases(samples: dict[str, list[Use]], articles: list[str]) -> dict[str, Case]:
    """For each word a model, and its passages' positions and true senses."""
    if not articles and len(samples) > 1:
        return {word: cases({word: uses}, [])[word] for word, uses in samples.items()}
    texts = [" ".join(use.tokens) for uses in samples.values() for use in uses]
    corpus = wf.from_texts(texts + articles, min_count=5 if articles else 2)
    model, starts = wf.build(corpus, effort=0.01), iter(corpus.spans()[:, 0])  # no field is used
    made = {}
    for word, uses in samples.items():
        before = (corpus.vocabulary.tokenize(" ".join(use.tokens[: use.index])) for use in uses)
        positions = np.array([next(starts) + len(tokens) for tokens in before])
        made[word] = Case(model, word, positions, np.array([use.sense for use in uses]))
    return made


def tags_at(senses: wf.Senses, positions: np.ndarray) -> np.ndarray:
    rows = senses.positions.searchsorted(positions)
    assert (senses.positions[rows] == positions).all()
    return senses.labels[rows]


def found(case: Case, encoder: str) -> float:
    senses = case.model.senses(case.word, encoder=encoder)
    return adjusted_rand_score(case.truth, tags_at(senses, case.positions))


def taught(case: Case, encoder: str) -> float:
    model, word, positions, truth = case
    senses, scores = model.senses(word, encoder=encoder), []
    for seed in range(DRAWS):
        rng = np.random.default_rng(seed)
        examples = {
            f"sense {sense}": rng.choice(positions[truth == sense], EXAMPLES, replace=False)
            for sense in np.unique(truth)
        }
        rest, learned = ~np.isin(positions, list(examples.values())), senses.teach(examples)
        names = np.array([sense.label.removeprefix("sense ") for sense in learned])
        scores.append(
            balanced_accuracy_score(truth[rest], names[tags_at(learned, positions[rest])])
        )
    return float(np.mean(scores))


def summary(
    name: str, scores: dict[str, float], words: Iterable[str], target: float | None
) -> None:
    mean = float(np.mean([scores[word] for word in words]))
    report(name, f"{mean:.3f}", str(target), None if target is None else mean >= target)
    report("  by word", ", ".join(f"{word} {scores[word]:.2f}" for word in words))


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--encoder", default="english", help="a name on the hub, or a folder")
    parser.add_argument("--wiki", action="store_true", help="add 5 million words to the corpus")
    options = parser.parse_args()
    root = options.data / "benchmarks"
    folders = sorted(path for path in (root / "coarsewsd").iterdir() if path.is_dir())
    coarse = {path.name: drawn(coarsewsd(path), *COARSE_SIZES) for path in folders}
    fine = {
        word: drawn(senseval(root / "senseval" / f"{word}.tsv.xz"), *sizes)
        for word, sizes in SENSEVAL_SIZES.items()
    }
    both, articles = coarse | fine, []
    if options.wiki:
        text = lzma.decompress(wiki_files(options.data, 5)[4].read_bytes()).decode()
        articles = re.sub(rf"(?i)\b(?:{'|'.join(both)})s?\b", "", text).split("\n\n")

    topped_up = cases({word: samples[1] for word, samples in both.items()}, articles)
    scores = {word: taught(case, options.encoder) for word, case in topped_up.items()}
    summary("five examples a sense, balanced accuracy, CoarseWSD", scores, coarse, 0.94)
    summary("five examples a sense, balanced accuracy, Senseval", scores, fine, 0.87)
    random = cases({word: samples[0] for word, samples in both.items()}, articles)
    scores = {word: found(case, options.encoder) for word, case in random.items()}
    summary("no examples, ARI, CoarseWSD", scores, coarse, 0.62)
    summary("no examples, ARI, Senseval", scores, fine, None)


if __name__ == "__main__":
    main()
