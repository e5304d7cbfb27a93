"""Is the concordance of a phrase quick, beside the whole run of `similar`?"""

import tempfile
from pathlib import Path

from _common import WORDFIELD, arguments, report, run, timed, wiki_model

import wordfield as wf

PHRASES = ("social security", "prime minister", "of the")
SCREEN = 100


def main() -> None:
    options = arguments(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if (path := options.model) is None:
            wiki_model(options).save(path := Path(folder) / "wiki.wordfield")
        similar = min(run([*WORDFIELD, "similar", path, "bank"], options.threads)[0] for _ in "123")
        report("similar", f"{similar:.2f} s")
        for phrase in PHRASES:
            measure(wf.load(path), phrase, similar)
        seconds, _ = run([*WORDFIELD, "concordance", path, PHRASES[0]], options.threads)
        report("The whole command, which also finds the phrase's senses", f"{seconds:.2f} s")


def measure(model: wf.Model, phrase: str, similar: float) -> None:
    """The first phrase also pays for the imports."""
    lines, finding = timed(lambda: wf.concordance(model, phrase))
    _, reading = timed(lambda: lines[:SCREEN])
    ratio = (finding + reading) / similar
    figure = f"{len(lines):,} hits in {finding:.3f} s, {SCREEN} lines in {reading:.3f} s"
    report(phrase, f"{figure}: {ratio:.2f} of similar", "under a fifth", ratio < 0.2)
    if len(lines) < 10_000:
        report("  Every line", f"{timed(lambda: list(lines))[1] / similar:.2f} of similar")


if __name__ == "__main__":
    main()
