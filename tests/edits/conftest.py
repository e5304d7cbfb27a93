"""Small models in which the meaning of every use of "bank" is known."""

import pickle
import shutil
from functools import cache

import numpy as np
import pytest

import wordfield as wf

BOOKS = {
    "ash": ("river", "money", "sky"),
    "beech": ("river", "money", "war"),
    "cedar": ("river", "money", "money", "sky"),
    "delta": ("river", "sky", "war"),
    "elm": ("money", "war"),
    "fir": ("sky", "war"),
}
FIRST = "ash", "beech", "cedar"


@pytest.fixture(scope="session")
def book(topics):
    """A book's paragraphs. "bank" stands once in each of those on the river or on money."""

    @cache
    def book(name):
        rng, paragraphs = np.random.default_rng(list(name.encode())), []
        for topic in BOOKS[name] * 40:
            own = [word for word in topics[topic] if word != "bank"]
            words = rng.choice([*own, *own, "the", "of", "and", "a", "in", "to"], 61).tolist()
            words[30] = "bank" if "bank" in topics[topic] else words[30]
            paragraphs.append(" ".join(words))
        return "\n\n".join(paragraphs) + "\n\n"

    return book


@pytest.fixture(scope="session")
def built(book):
    """A model of these books that has no edits, and that no other test holds."""

    @cache
    def pickled(names, seed, min_count):
        corpus = wf.from_texts({name: book(name) for name in names}, min_count=min_count)
        return pickle.dumps(wf.build(corpus, seed=seed, effort=0.1, threads=1))

    return lambda *names, seed=0, min_count=2: pickle.loads(
        pickled(names or FIRST, seed, min_count)
    )


@pytest.fixture
def model(built):
    return built()


@pytest.fixture(scope="session")
def saved(built, tmp_path_factory):
    path = tmp_path_factory.mktemp("editing") / "m.wordfield"
    built().save(path)
    return path


@pytest.fixture
def path(saved, tmp_path):
    return shutil.copy(saved, tmp_path) and tmp_path / saved.name


@pytest.fixture
def edits_file(path):
    return path.with_name(path.name + ".edits.json")


@pytest.fixture(scope="session")
def truth(topics):
    """The planted meaning at each of the positions of some senses."""

    def truth(senses):
        passages = senses._corpus.passages(senses.positions)
        wet = [len({*passage.text.split()} & {*topics["river"]}) > 1 for passage in passages]
        return np.where(wet, "river", "money")

    return truth


@pytest.fixture(scope="session")
def tags():
    """The label at each of the positions of some senses."""
    return lambda senses: np.array([sense.label for sense in senses])[senses.labels]


@pytest.fixture
def bank(model):
    """The machine's senses, of which money has 160 uses and the river 120."""
    found = model.senses("bank")
    assert [sense.count for sense in found] == [160, 120]
    return found


@pytest.fixture
def named(bank):
    return bank.rename("bank/a", "money").rename("bank/b", "river")


@pytest.fixture(scope="session")
def state():
    """All that a user can see of some senses' tags."""

    def state(senses):
        arrays = senses.positions, senses.labels, senses.confidence, senses.by_user, senses.aside
        listed = [(sense.key, sense.label, sense.words) for sense in senses]
        return [*(array.tolist() for array in arrays), listed, senses.verdict, senses.unfitted]

    return state
