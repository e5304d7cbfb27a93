"""The machine's senses: against people's labels, on words with known answers, and their speed.

Two words are merged in the token ids alone, and are split with the tables that the model has.
"""

import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from _common import arguments, report, timed, wiki_model
from _labelled import Use, articles_without, cases, labelled, summary, tags_at
from sklearn.metrics import adjusted_rand_score

import wordfield as wf
from wordfield.corpus._search import search
from wordfield.edits import Edits
from wordfield.model._inventory import Inventory

# Model-labelled as plain. None is among the words that the method's constants were fitted to.
PLAIN = """oxygen chlorine ammonia magnesium asthma cholera leukemia hormone genome mammal reptile
    maize tobacco timber caffeine lava sediment humidity latitude archipelago irrigation trumpet
    clarinet accordion melody playwright journalist historian philosopher mathematician astronomer
    synagogue baptism treaty legislature constituency monarchy ammunition torpedo aviation diesel
    turbine voltage neutron isotope integer encryption noun consonant wages mortgage exports
    golf rugby stadium cousin cemetery suburb bombing earthquakes""".split()  # noqa: SIM905
PAIRS = 25
UNRELATED = 0.15  # the most cosine
FIRST_CALL = """import sys, time, wordfield
model = wordfield.load(sys.argv[1])
start = time.perf_counter()
model.senses("bank")
print(time.perf_counter() - start)"""


def unrelated_pairs(model: wf.Model, words: list[str]) -> list[tuple[str, str]]:
    """Pairs within a factor of three in count, with no word in two of them."""
    counts, pairs = model.corpus.counts, []
    left = np.random.default_rng(0).permutation(words).tolist()
    while left and len(pairs) < PAIRS:
        a = left.pop()
        for b in left:
            if 1 / 3 < counts[a] / counts[b] < 3 and model.vectors.similarity(a, b) < UNRELATED:
                left.remove(b)
                pairs.append((a, b))
                break
    return pairs


def merged_tags(model: wf.Model, pairs: list[tuple[str, str]]) -> list[tuple[np.ndarray, ...]]:
    """Word, tag and confidence at each use, once the second of a pair is spelled as the first."""
    corpus, index = model.corpus, model.corpus.vocabulary.index
    becomes = np.arange(len(corpus.vocabulary.types), dtype=np.int32)
    for a, b in pairs:
        becomes[index[b]] = index[a]
    arrays, header = corpus.to_arrays(text=False)
    merged = wf.Corpus(arrays | {"ids": becomes[corpus.ids]}, header)
    inventory = Inventory(merged, model.vectors.vectors, {}, Edits())
    inventory.tables = model._inventory.tables
    found = [wf.Senses(inventory.word(a), merged) for a, _ in pairs]
    return [(corpus.ids[s.positions], s.labels, s.confidence) for s in found]


def assigned(model: wf.Model, word: str, uses: list[Use]) -> tuple[np.ndarray, ...]:
    """True sense, tag and confidence of each passage."""
    chances = model.senses(word).probabilities([" ".join(use.tokens) for use in uses])
    return np.array([use.sense for use in uses]), chances.argmax(axis=1), chances.max(axis=1)


def calibration(name: str, words: list[tuple[np.ndarray, ...]]) -> None:
    """A tag is right if the use has the true sense that most uses with that tag have."""
    right = []
    for truth, tags, _ in words:
        truth = np.unique(truth, return_inverse=True)[1]
        counts = np.zeros((tags.max() + 1, truth.max() + 1))
        np.add.at(counts, (tags, truth), 1)
        right.append(counts.argmax(axis=1)[tags] == truth)
    right, sure = np.concatenate(right), np.concatenate([sure for _, _, sure in words])
    bands = [(0, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1)]
    parts = [(low < sure) & (sure <= high) for low, high in bands]
    figures = (f"{right[part].mean():.0%} at {sure[part].mean():.2f}" for part in parts)
    report(f"right tags by confidence, {name}", ", ".join(figures))


def against_labels(model: wf.Model, data: Path) -> None:
    coarse, fine = labelled(data)
    tagged = {word: assigned(model, word, uses) for word, uses in (coarse | fine).items()}
    scores = {word: adjusted_rand_score(*each[:2]) for word, each in tagged.items()}
    summary("CoarseWSD, ARI", scores, coarse, 0.48)
    summary("Senseval, ARI, tagged", scores, fine, 0.5)
    calibration("CoarseWSD", [tagged[word] for word in coarse])
    calibration("Senseval", [tagged[word] for word in fine])
    for name, articles, target in [
        ("found among other text", articles_without(data, fine), 0.4),
        ("found in a word's passages alone", [], None),
    ]:
        scores = {
            word: adjusted_rand_score(truth, tags_at(built.senses(word), positions))
            for built, word, positions, truth in cases(fine, articles).values()
        }
        summary(f"Senseval, ARI, {name}", scores, fine, target)


def known_answers(model: wf.Model) -> None:
    words = [word for word in PLAIN if model.corpus.counts.get(word, 0) >= 100]
    split = [word for word in words if len(model.senses(word)) > 1]
    whole = len(words) - len(split)
    report("plain words with one sense", f"{whole} of {len(words)}", "48", whole >= 48)
    report("  split", ", ".join(split))
    merged = merged_tags(model, unrelated_pairs(model, words))
    scores = np.array([adjusted_rand_score(*each[:2]) for each in merged])
    apart = int(np.sum(scores > 0.5))
    report("merged pairs with ARI above 0.5", f"{apart} of {len(scores)}", "all", apart == PAIRS)
    report("  mean ARI", f"{scores.mean():.2f}")
    calibration("merged pairs", merged)


def agreement(words: list[list[np.ndarray]]) -> float:
    """The mean ARI of two taggings, over the words that either splits."""
    pairs = [pair for tags in words for pair in combinations(tags, 2)]
    return float(np.mean([adjusted_rand_score(a, b) for a, b in pairs if a.any() or b.any()]))


def addresses(data: Path) -> None:
    corpus = wf.read(data / "sotu.csv.xz")
    model, other = (wf.build(corpus, seed=seed, effort=0.01) for seed in (0, 1))
    words = [word for word, count in corpus.counts.items() if count >= 100]
    same = agreement([[m.senses(word).labels for m in (model, other)] for word in words])
    report("addresses, ARI of two seeds' tags", f"{same:.2f}", "0.85", same >= 0.85)
    find = model._inventory.finder.find
    starts = [[find(search(corpus, w), seed=seed).tags for seed in (0, 1)] for w in words[::2]]
    report(
        "  the same for other starts of the search, which no seed sets", f"{agreement(starts):.2f}"
    )
    early = model.regroup(where="year < 1920")
    for phrase in ("social security", "soviet union"):
        word = phrase.split()[1]
        sense = np.bincount(tags_at(model.senses(word), corpus.find(phrase) + 1)).argmax()
        share = early.senses(word).shares()[sense]
        report(f'uses before 1920 in the sense of "{phrase}"', f"{share:.1%}", "3%", share < 0.03)


def first_call(model: wf.Model, path: Path | None) -> float:
    with tempfile.TemporaryDirectory() as folder:
        if path is None:
            model.save(path := Path(folder) / "wiki.wordfield")
        return float(subprocess.check_output([sys.executable, "-c", FIRST_CALL, path]))


def main() -> None:
    options = arguments(__doc__).parse_args()
    model = wiki_model(options)
    seconds = [timed(lambda w=w: model.senses(w))[1] for w in model.vectors.index_to_key[:9000:90]]
    report("senses(word), median", f"{np.median(seconds) * 1000:.0f} ms")
    report("  the first call in a new process", f"{first_call(model, options.model) * 1000:.0f} ms")
    known_answers(model)
    against_labels(model, options.data)
    addresses(options.data)


if __name__ == "__main__":
    main()
