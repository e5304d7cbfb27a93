"""The build of wiki-20M beside gensim's five epochs, on the same tokens and threads; the kernel.

Our times are of whole processes, from start to exit. gensim's are of its training alone.
"""

import os
import sys
import tempfile
from pathlib import Path

import kernel
from _common import WORDFIELD, arguments, report, run, train_gensim, wiki_files

import wordfield as wf

_GENSIM_QUERY = """
import sys
from gensim.models import KeyedVectors
print(KeyedVectors.load(sys.argv[1]).most_similar("bank"))
"""


def ratio(name: str, ours: float, theirs: float, most: float) -> None:
    figure = f"{ours:.2f} s, {ours / theirs:.2f} of gensim's {theirs:.2f} s"
    report(name, figure, f"at most {most}", ours <= most * theirs)


def measure(data: Path, folder: Path, threads: int) -> None:
    files, model, vectors = wiki_files(data), folder / "50-0.wordfield", folder / "50.kv"
    build = [*WORDFIELD, "build", "-o", model, "--min-count"]
    run([*build, 500, files[0], "--effort", 0.01], threads)  # compiles the kernels
    model.unlink()
    before = sum(os.times()[2:4])
    seconds, memory = run([*build, 10, *files], threads)
    busy = sum(os.times()[2:4]) - before
    peer, peer_seconds, peer_busy = train_gensim(wf.load(model).corpus, threads)
    peer.save(str(vectors))
    ratio("Build wiki-20M", seconds, peer_seconds, 0.1)
    ratio("  in CPU time", busy, peer_busy, 0.1)
    report("  its peak memory", f"{memory / 1e9:.2f} GB", "under 2 GB", memory < 2e9)
    report("  its file", f"{model.stat().st_size / 1e6:.0f} MB")
    queries = [*WORDFIELD, "similar", model, "bank"], [sys.executable, "-c", _GENSIM_QUERY, vectors]
    ratio("similar", *(min(run(query, threads)[0] for _ in range(3)) for query in queries), 1)


if __name__ == "__main__":
    parser = arguments(__doc__, model=False)
    parser.add_argument("--keep", type=Path, help="a folder to leave the model and the peer in")
    options = parser.parse_args()
    kernel.measure()
    with tempfile.TemporaryDirectory() as temporary:
        measure(options.data, options.keep or Path(temporary), options.threads)
