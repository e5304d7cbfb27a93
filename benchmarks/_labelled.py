"""Passages whose senses people have labelled: CoarseWSD and Senseval."""

import lzma
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from _common import report, wiki_files

import wordfield as wf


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


def labelled(data: Path) -> tuple[dict[str, list[Use]], dict[str, list[Use]]]:
    """The uses of each word of CoarseWSD, and of Senseval."""
    root = data / "benchmarks"
    folders = sorted(path for path in (root / "coarsewsd").iterdir() if path.is_dir())
    tables = sorted((root / "senseval").glob("*.tsv.xz"))
    coarse = {path.name: coarsewsd(path) for path in folders}
    return coarse, {path.name.split(".")[0]: senseval(path) for path in tables}


def articles_without(data: Path, words: Iterable[str]) -> list[str]:
    """The articles of wiki-04, less these words and their plurals."""
    text = lzma.decompress(wiki_files(data, 5)[4].read_bytes()).decode()
    return re.sub(rf"(?i)\b(?:{'|'.join(words)})s?\b", "", text).split("\n\n")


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
        # In a few passages the tokeniser reads the word as part of a longer one.
        read, truth = np.isin(positions, corpus.positions(word)), [use.sense for use in uses]
        made[word] = Case(model, word, positions[read], np.array(truth)[read])
    return made


def tags_at(senses: wf.Senses, positions: np.ndarray) -> np.ndarray:
    rows = senses.positions.searchsorted(positions)
    assert (senses.positions[rows] == positions).all()
    return senses.labels[rows]


def summary(
    name: str, scores: dict[str, float], words: Iterable[str], target: float | None
) -> None:
    mean = float(np.mean([scores[word] for word in words]))
    report(name, f"{mean:.3f}", str(target), None if target is None else mean >= target)
    report("  by word", ", ".join(f"{word} {scores[word]:.2f}" for word in words))
