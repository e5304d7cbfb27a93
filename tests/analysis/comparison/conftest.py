"""Books on eight topics, a to h, of 20 words each: "a0" to "h19"."""

import numpy as np
import pytest

import wordfield as wf

WORDS = np.array([[f"{topic}{n}" for n in range(20)] for topic in "abcdefgh"])


def _book(seed, length=6000, rename=None):
    """Stretches of 30 words that each keep to one topic. `rename` plants a change."""
    rng = np.random.default_rng(seed)
    topic = rng.integers(len(WORDS), size=length // 30).repeat(30)
    words = WORDS[topic, rng.integers(20, size=len(topic))]
    glued = np.where(rng.random(len(words)) < 0.25, rng.choice(["the", "of"], len(words)), words)
    return [(rename or {}).get(word, word) for word in glued.tolist()]


def _corpus(**groups):
    """Each argument is a group: a list of books, each a list of words."""
    names = {group: [f"{group} {n}" for n in range(len(books))] for group, books in groups.items()}
    texts = {
        name: " ".join(book)
        for group, books in groups.items()
        for name, book in zip(names[group], books, strict=True)
    }
    return wf.from_texts(texts, groups=names, min_count=5)


@pytest.fixture(scope="session")
def book():
    return _book


@pytest.fixture(scope="session")
def corpus_of():
    return _corpus


@pytest.fixture(scope="session")
def swapped_corpus():
    """In the late books a0 and b0 have changed places, and so have c0 and d0."""
    swap = {"a0": "b0", "b0": "a0", "c0": "d0", "d0": "c0"}
    early = [_book(seed) for seed in range(6)]
    late = [_book(seed, rename=swap) for seed in range(6, 12)]
    for words in early:
        words[100:100] = ["olden", "the"] * 3 + ["scarce", "of"] * 2
    early[0][200:200] = ["burst", "the"] * 12
    late[0][200:200] = ["burst", "the"] * 12 + ["scarce", "hapax"]
    return _corpus(early=early, late=late)


@pytest.fixture(scope="session")
def swapped(swapped_corpus):
    return wf.compare(swapped_corpus, a="early", b="late")
