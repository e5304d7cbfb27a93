"""How time and memory grow from 4 to 40 million tokens, and where the time goes."""

import json
import lzma
import sys
import tempfile
from pathlib import Path

from _common import arguments, report, run, wiki_files

_BUILD = """
import json, sys, time, wordfield as wf
from wordfield.fields import Shape
from wordfield.model import memory_needed
seconds, last = {}, time.perf_counter()
def progress(now):
    global last
    seconds[now.stage] = seconds.get(now.stage, 0) - last + (last := time.perf_counter())
corpus = wf.read(sys.argv[2:], min_count=10, progress=progress)
wf.build(corpus, progress=progress).save(sys.argv[1] + ".wordfield")
size = corpus.n_tokens, len(corpus.vocabulary), memory_needed(corpus, Shape(2, 4, 10))
open(sys.argv[1], "w").write(json.dumps([*size, seconds]))
"""


def build(files: list[Path], record: Path, threads: int) -> tuple[float, float]:
    seconds, memory = run([sys.executable, "-c", _BUILD, record, *files], threads)
    tokens, words, estimate, stages = json.loads(record.read_text())
    figure = f"{seconds:.0f} s, peak {memory / 1e9:.2f} GB (estimated {estimate / 1e9:.2f})"
    report(f"{tokens / 1e6:.1f}M tokens, {words:,} words", figure)
    report("  by stage", ", ".join(f"{name} {time:.1f}" for name, time in stages.items()))
    return seconds, memory


def measure(data: Path, threads: int) -> None:
    files = wiki_files(data, 8)
    with tempfile.TemporaryDirectory() as temporary:
        # A tenth of each file, so that both runs can read as many files at once.
        tenths = [Path(temporary) / file.name for file in files]
        for file, tenth in zip(files, tenths, strict=True):
            text = lzma.decompress(file.read_bytes())
            tenth.write_bytes(lzma.compress(text[: text.index(b"\n", len(text) // 10)], preset=1))
        small, _ = build(tenths, Path(temporary) / "small", threads)
        large, memory = build(files, Path(temporary) / "large", threads)
    report("Ten times the text", f"{large / small:.1f} times", "at most 11", large <= 11 * small)
    report("Peak memory at 40M", f"{memory / 1e9:.2f} GB", "under 3 GB", memory < 3e9)


if __name__ == "__main__":
    options = arguments(__doc__, model=False).parse_args()
    measure(options.data, options.threads)
