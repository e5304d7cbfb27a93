"""Every speed and memory target of `build`, with gensim on the same text and threads.

Our times are of whole processes, from start to exit. gensim's are of its training alone. With
--quick, gensim runs one epoch of wiki-20M, whose time is multiplied by five, and nothing is scored.
"""

import sys
import tempfile
from pathlib import Path

import kernel
import scale
from _common import WORDFIELD, arguments, report, run, train_gensim, wiki_files

import wordfield as wf

_VECTORS_ONLY = """
import sys, wordfield as wf
from wordfield.vectors._cooccurrence import spectral_vectors
from wordfield.vectors._families import with_families
corpus = wf.read(sys.argv[1:], min_count=10)
with_families(corpus.vocabulary.words, spectral_vectors(corpus))
"""
_GENSIM_QUERY = """
import sys
from gensim.models import KeyedVectors
print(KeyedVectors.load(sys.argv[1]).most_similar("bank"))
"""


def ratio(name: str, ours: float, theirs: float, most: float) -> None:
    figure = f"{ours:.2f} s, {ours / theirs:.2f} of gensim's {theirs:.2f} s"
    report(name, figure, f"at most {most}", ours <= most * theirs)


def sample(folder: Path, threads: int) -> None:
    command = [*WORDFIELD, "build", "-o", folder / "sample.wordfield"]
    run(command, threads)  # the first run compiles the kernels
    ratio("Build the sample", run(command, threads)[0], train_gensim(wf.sample(), threads)[1], 1)


def wiki(data: Path, folder: Path, threads: int, quick: bool) -> None:
    files, model, vectors = wiki_files(data), folder / "50.wordfield", folder / "50.kv"
    build, memory = run([*WORDFIELD, "build", *files, "--min-count", 10, "-o", model], threads)
    built = wf.load(model)
    peer, seconds = train_gensim(built.corpus, threads, epochs=1 if quick else 5)
    five_epochs = seconds * (5 if quick else 1)
    peer.save(str(vectors))
    ratio("Build wiki-20M", build, five_epochs, 0.15)
    report("  its peak memory", f"{memory / 1e9:.2f} GB", "under 2 GB", memory < 2e9)
    report("  its file", f"{model.stat().st_size / 1e6:.0f} MB")
    queries = [*WORDFIELD, "similar", model, "bank"], [sys.executable, "-c", _GENSIM_QUERY, vectors]
    ratio("similar", *(min(run(query, threads)[0] for _ in range(5)) for query in queries), 1)
    if quick:
        return
    alone, _ = run([sys.executable, "-c", _VECTORS_ONLY, *files], threads)
    report("From reading to model.vectors", f"{alone:.2f} s, {alone / five_epochs:.2f} of gensim's")

    def score(subject: object) -> float:
        return 100 * wf.evaluate(subject, data / "benchmarks" / "word-similarity")[-1].score

    fields, spectral, theirs = score(built.fields), score(built.vectors), score(peer)
    report("Vectors' word similarity", f"{spectral:.1f}", f"above {theirs:.1f}", spectral > theirs)
    report("Fields' word similarity", f"{fields:.1f}", f"above {theirs:.1f}", fields > theirs)
    # A run that falls short of the fields shows that gensim needs longer than that.
    for epochs in range(1, 6):
        shorter, seconds = train_gensim(built.corpus, threads, epochs=epochs)
        reached = score(shorter)
        report(f"  gensim with epochs={epochs}", f"{reached:.1f} in {seconds:.0f} s")
        if reached >= fields or seconds > 1.5 * build:
            break
    ratio("Time to the fields' score (gensim's at the least)", build, seconds, 1)


def main() -> None:
    parser = arguments(__doc__, model=False)
    parser.add_argument("--keep", type=Path, help="a folder to leave the model and the peer in")
    parser.add_argument("--quick", action="store_true", help="only the builds and a query")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        sample(Path(temporary), options.threads)
        wiki(options.data, options.keep or Path(temporary), options.threads, options.quick)
    if not options.quick:
        kernel.measure()
        scale.measure(options.data, options.threads)


if __name__ == "__main__":
    main()
