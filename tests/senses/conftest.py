"""Senses of planted corpora, from spectral vectors alone."""

import numpy as np
import pytest

import wordfield as wf
from wordfield.edits import Edits
from wordfield.model import Senses
from wordfield.model._inventory import Inventory
from wordfield.vectors import spectral_vectors


class World(Inventory):
    def senses(self, query):
        return Senses(self.word(query), self.corpus)


@pytest.fixture(scope="session")
def passages():
    """So many passages of one of twelve topics, each with `word` in the middle."""

    def passages(topic, count, word=None, style=None):
        rng = np.random.default_rng([topic, count, *f"{word} {style}".encode()])
        texts = []
        for _ in range(count):
            words = [f"t{topic}w{i}" for i in rng.integers(25, size=40)]
            if style:
                words[::2] = [f"{style}{i}" for i in rng.integers(40, size=20)]
            texts.append([*words[:20], *([word] if word else []), *words[20:]])
        return texts

    return passages


@pytest.fixture(scope="session")
def embedded():
    """The inventory of some passages, or of a mapping of books."""

    def embedded(texts, **settings):
        corpus = wf.from_texts(texts, min_count=1, **settings)
        return World(corpus, {"vectors": spectral_vectors(corpus, dim=48)}, "counts", Edits())

    return embedded


@pytest.fixture(scope="session")
def world(passages, embedded):
    """Three senses of "seal" in shares 6:3:1, two of "bat", one of "oxygen", and a rare word."""
    texts = [text for topic in range(12) for text in passages(topic, 70)]
    texts += passages(0, 180, "seal") + passages(1, 90, "seal") + passages(2, 30, "seal")
    texts += passages(3, 100, "bat") + passages(4, 20, "bat") + passages(5, 200, "oxygen")
    texts += passages(6, 10, "rare") + passages(7, 10, "rare") + passages(8, 1, "once")
    return embedded([texts[i] for i in np.random.default_rng(0).permutation(len(texts))])
