"""A pretrained encoder on CoarseWSD and Senseval: senses taught by five examples, and found.

Each word's passages are a corpus of their own, of some 5,000 words. With --wiki they all join the
articles of wiki-04, less the target words, which takes minutes more. Finding is scored on a random
sample. For teaching, rare senses are topped up, so that each has passages left to score. BERT-base
takes about two minutes of one core to encode the passages; later runs read the cache.
"""

import numpy as np
from _common import arguments
from _labelled import Case, Use, articles_without, cases, labelled, summary, tags_at
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score

# For a word: the size of the random sample, and the fewest passages of a sense for teaching.
COARSE_SIZES, SENSEVAL_SIZES = (150, 25), {"line": (250, 40), "hard": (150, 40)}
EXAMPLES, DRAWS = 5, 20


def drawn(uses: list[Use], size: int, fewest: int) -> tuple[list[Use], list[Use]]:
    """A random sample of the passages that have the word once, and that sample topped up."""
    single = [use for use in uses if use.tokens.count(use.tokens[use.index]) == 1]
    shuffled = [single[i] for i in np.random.default_rng(0).permutation(len(single))]
    sample, more = shuffled[:size], []
    for sense in sorted({use.sense for use in single}):
        lacking = max(fewest - sum(use.sense == sense for use in sample), 0)
        more += [use for use in shuffled[size:] if use.sense == sense][:lacking]
    return sample, sample + more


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


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--encoder", default="english", help="a name on the hub, or a folder")
    parser.add_argument("--wiki", action="store_true", help="add 5 million words to the corpus")
    options = parser.parse_args()
    nouns, others = labelled(options.data)
    coarse = {word: drawn(uses, *COARSE_SIZES) for word, uses in nouns.items()}
    fine = {word: drawn(others[word], *sizes) for word, sizes in SENSEVAL_SIZES.items()}
    both = coarse | fine
    articles = articles_without(options.data, both) if options.wiki else []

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
