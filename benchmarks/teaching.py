"""Teaching with the built-in contexts: from five examples, from 30 questions, and how fast.

Examples are given in two ways: as new texts to the model of wiki-20M, and as positions in a model
of the labelled passages together with the articles of wiki-04.
"""

import tempfile
from pathlib import Path

import numpy as np
from _common import WORDFIELD, arguments, report, run, timed, wiki_model
from _labelled import Case, Use, articles_without, cases, labelled, summary, tags_at

import wordfield as wf

EXAMPLES, DRAWS, PASSAGES = 5, 10, 1500
FIRST_EXAMPLES, QUESTIONS, SESSIONS = 3, 30, 3


def examples(truth: np.ndarray, count: int, seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    rows = {sense: np.flatnonzero(truth == sense) for sense in np.unique(truth)}
    return {f"sense {sense}": rng.choice(own, count, replace=False) for sense, own in rows.items()}


def named(senses: wf.Senses, tags: np.ndarray) -> np.ndarray:
    return np.array([sense.label.removeprefix("sense ") for sense in senses])[tags]


def balanced(truth: np.ndarray, found: np.ndarray, given: dict[str, np.ndarray]) -> float:
    rest = ~np.isin(np.arange(len(truth)), list(given.values()))
    return np.mean([np.mean(found[rest & (truth == s)] == s) for s in np.unique(truth)]).item()


def by_texts(model: wf.Model, word: str, uses: list[Use]) -> float:
    texts = np.array([" ".join(use.tokens) for use in uses], object)
    truth, scores = np.array([use.sense for use in uses]), []
    for given in (examples(truth, EXAMPLES, seed) for seed in range(DRAWS)):
        taught = model.senses(word).teach({name: texts[rows] for name, rows in given.items()})
        scores.append(balanced(truth, named(taught, taught.assign(texts)), given))
    return float(np.mean(scores))


def taught_at(case: Case, given: dict[str, np.ndarray]) -> wf.Senses:
    lessons = {name: case.positions[rows] for name, rows in given.items()}
    return case.model.senses(case.word).teach(lessons)


def found_in(case: Case, senses: wf.Senses) -> np.ndarray:
    return named(senses, tags_at(senses, case.positions))


def by_positions(case: Case) -> float:
    draws = (examples(case.truth, EXAMPLES, seed) for seed in range(DRAWS))
    return float(
        np.mean([balanced(case.truth, found_in(case, taught_at(case, x)), x) for x in draws])
    )


def errors_after_questions(case: Case, seed: int) -> tuple[float, float]:
    """The share of wrong tags after the tool's questions, and after as many random ones."""
    given = examples(case.truth, FIRST_EXAMPLES, seed)
    chosen = random = taught_at(case, given)
    answers = {
        int(p): f"sense {sense}" for p, sense in zip(case.positions, case.truth, strict=True)
    }
    others = np.delete(case.positions, np.concatenate(list(given.values())))
    for position in np.random.default_rng(seed).choice(others, QUESTIONS, replace=False).tolist():
        random = random.retag([position], answers[position], learn=True)
        asked = next(p for p in chosen.least_sure(len(answers)).tolist() if p in answers)
        chosen = chosen.retag([asked], answers[asked], learn=True)
    return tuple(np.mean(found_in(case, senses) != case.truth) for senses in (chosen, random))


def speed(model: wf.Model, path: Path, threads: int) -> None:
    word = min(model.corpus.counts, key=lambda word: abs(model.corpus.counts[word] - 5000))
    senses = model.senses(word)
    lessons = {"one": senses.positions[:5], "other": senses.positions[-5:]}
    seconds = min(timed(lambda: model.senses(word).teach(lessons))[1] for _ in range(5))
    whole = min(run([*WORDFIELD, "similar", path, word], threads)[0] for _ in range(5))
    figure = f"{seconds * 1000:.0f} ms, {seconds / whole:.2f} of `similar`'s {whole:.2f} s"
    report(f"teaching {len(senses.positions):,} uses", figure, "0.2", seconds < whole / 5)


def main() -> None:
    options = arguments(__doc__).parse_args()
    model, (coarse, fine) = wiki_model(options), labelled(options.data)
    with tempfile.TemporaryDirectory() as folder:
        if (path := options.model) is None:
            model.save(path := Path(folder) / "wiki.wordfield")
        speed(model, path, options.threads)
    samples = {}
    for word, uses in (coarse | fine).items():
        uses = [use for use in uses if use.tokens[use.index] == word]
        samples[word] = [
            uses[i] for i in np.random.default_rng(0).permutation(len(uses))[:PASSAGES]
        ]
    made = cases(samples, articles_without(options.data, samples))
    for way, scores in [
        ("as texts", {word: by_texts(model, word, uses) for word, uses in samples.items()}),
        ("as positions", {word: by_positions(case) for word, case in made.items()}),
    ]:
        summary(f"five examples {way}, balanced accuracy, CoarseWSD", scores, coarse, 0.88)
        summary(f"five examples {way}, balanced accuracy, Senseval", scores, fine, 0.72)
    sessions = [errors_after_questions(c, seed) for c in made.values() for seed in range(SESSIONS)]
    chosen, random = np.mean(sessions, axis=0)
    figure = f"{chosen:.1%} against {random:.1%}, {1 - chosen / random:.0%} fewer"
    report("errors after 30 chosen passages, and 30 random", figure, "25%", chosen <= 0.75 * random)


if __name__ == "__main__":
    main()
