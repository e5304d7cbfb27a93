"""The default encoder's speed and memory, beside Transformers' float32 BERT-base in the same run.

    python benchmarks/encoder.py

Times are CPU seconds on one thread, with an empty cache.
"""

import os
import tempfile
import time

import numpy as np
from _common import WORDFIELD, report, run

import wordfield as wf
from wordfield._progress import silent
from wordfield.contexts import Pretrained, Uses, full_name
from wordfield.corpus import search

PASSAGES = 200


def cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def peer(name, texts):
    """Passages a second, in batches of like length."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    repository, revision = name.split("@")
    tokenizer, model = (
        k.from_pretrained(repository, revision=revision) for k in (AutoTokenizer, AutoModel)
    )
    texts = sorted(texts, key=lambda text: len(tokenizer(text).input_ids))
    batches = [
        tokenizer(texts[i : i + 8], padding=True, return_tensors="pt")
        for i in range(0, len(texts), 8)
    ]
    with torch.inference_mode():
        model(**batches[0])
        return len(texts) / cpu_seconds(lambda: [model(**batch) for batch in batches])


def main(folder):
    model = wf.build(wf.sample(), encoder="english", effort=0.01)
    model.save(path := f"{folder}/sample.wordfield")
    memory = run([*WORDFIELD, "senses", path, "grave"], threads=2)[1]
    report("Peak memory of `senses`", f"{memory / 1e9:.2f} GB", "2 GB", memory < 2e9)

    os.environ["WORDFIELD_THREADS"] = "1"
    model.senses("bank")  # loads the encoder
    hits, name = search(model.corpus, "hand"), full_name("english")
    rows = np.random.default_rng(0).permutation(len(hits.positions))[:PASSAGES]
    uses, encoder = Uses.in_corpus(model.corpus, hits, rows), Pretrained(name, model.corpus, silent)
    ours = PASSAGES / cpu_seconds(lambda: encoder.encode(uses, silent))
    first = cpu_seconds(lambda: repr(model.senses("the"))) * ours
    report("First senses of the commonest word", f"{first:.0f} passages' time", "400", first <= 400)
    theirs = peer(name, ["".join(quote) for quote in uses.quotes()])
    figure = f"{ours / theirs:.1f} ({ours:.0f} against {theirs:.1f})"
    report("Passages a CPU second, over Transformers'", figure, "5", ours >= 5 * theirs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WORDFIELD_CACHE"] = scratch
        main(scratch)
