"""Senses on wiki-20M: plain words stay whole, merged words come apart, and a query is quick.

By default two words are merged in the token ids alone, and are split with the vectors that their
contexts already have and no field. --rebuild trains a whole model on the merged text.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from _common import arguments, report, timed, wiki_model
from sklearn.metrics import adjusted_rand_score

import wordfield as wf
from wordfield.senses import find_senses

# Model-labelled as plain. Those after "oxygen" had no part in choosing the method's constants.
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


def merged_senses(model: wf.Model, pairs: list[tuple[str, str]], rebuild: bool) -> list[wf.Senses]:
    """The senses of each first word, after the second has been replaced by it everywhere."""
    corpus, index = model.corpus, model.corpus.vocabulary.index
    becomes = np.arange(len(corpus.vocabulary.types), dtype=np.int32)
    for a, b in pairs:
        becomes[index[b]] = index[a]
    ids = becomes[corpus.ids]
    if rebuild:
        types = np.array(corpus.vocabulary.types, dtype=object)
        texts = (types[ids[start:stop]].tolist() for start, stop in corpus.spans())
        rebuilt = wf.build(wf.from_texts(texts, min_count=10))
        return [rebuilt.senses(a) for a, _ in pairs]
    arrays, header = corpus._to_arrays(text=False)
    merged = wf.Corpus(arrays | {"ids": ids}, header)
    return [find_senses(merged, model.vectors, None, a) for a, _ in pairs]


def first_call(model: wf.Model, path: Path | None) -> float:
    with tempfile.TemporaryDirectory() as folder:
        if path is None:
            model.save(path := Path(folder) / "wiki.wordfield")
        return float(subprocess.check_output([sys.executable, "-c", FIRST_CALL, path]))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rebuild", action="store_true", help="train a model on the merged text")
    options = parser.parse_args()
    model = wiki_model(options)
    words = [word for word in PLAIN if model.corpus.counts.get(word, 0) >= 100]

    found = {word: timed(lambda word=word: model.senses(word)) for word in words}
    split = [word for word, (senses, _) in found.items() if len(senses) > 1]
    whole = 1 - len(split) / len(words)
    report("plain words with one sense", f"{whole:.0%} of {len(words)}", "75%", whole >= 0.75)
    report("  split", ", ".join(split))

    pairs = unrelated_pairs(model, words)
    scores = np.array(
        [
            adjusted_rand_score(model.corpus.ids[senses.positions], senses.labels)
            for senses in merged_senses(model, pairs, options.rebuild)
        ]
    )
    apart = np.mean(scores > 0.5)
    report("merged pairs with ARI above 0.5", f"{apart:.0%} of {len(pairs)}", "80%", apart >= 0.8)
    report("  mean ARI", f"{scores.mean():.2f}")

    seconds = [seconds for _, seconds in found.values()]
    report("senses(word), median", f"{np.median(seconds):.2f} s")
    for name, taken in [
        ("senses(word), slowest", max(seconds)),
        ('senses("bank"), first call in a new process', first_call(model, options.model)),
        ('senses("state"), a very common word', timed(lambda: model.senses("state"))[1]),
    ]:
        report(name, f"{taken:.2f} s", "under 1 s", taken < 1)


if __name__ == "__main__":
    main()
