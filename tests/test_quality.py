"""Quality on real text: a slice of the sample, built once.

Each threshold lies between what the product gives and what it gives with one stage switched off.
"""

from itertools import islice

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import wordfield as wf

BOOKS = """Genesis, Exodus, Leviticus, Joshua, Judges, 1 Samuel, 1 Kings, Psalms, Matthew, Hamlet,
    King Lear, Othello, Henry V, As You Like It, Romeo and Juliet"""
KINDS = [
    "two three four five six seven eight ten twenty thirty forty hundred",
    "mother brother sister daughter wife son husband",
    "sheep oxen goats lambs asses camels cattle rams",
    "gold silver brass blue purple scarlet linen",
    "eyes ears lips mouth tongue feet hands",
    "north south east west",
    "eat drink bread wine meat",
]
# Each pair is written as one word, whose two senses are then known for every occurrence.
MERGED = [("cubits", "servant"), ("altar", "lady"), ("offering", "father"), ("tabernacle", "sword")]
PLAIN = ["pharaoh", "atonement", "philistines", "disciples", "unclean", "sockets"]


@pytest.fixture(scope="module")
def books(sample_corpus):
    types, starts = np.array(sample_corpus.vocabulary.types, object), sample_corpus.book_starts
    chosen = sample_corpus.select([name.strip() for name in BOOKS.split(",")])
    return [types[sample_corpus.ids[starts[book] : starts[book + 1]]].tolist() for book in chosen]


@pytest.fixture(scope="module")
def model(books):
    joined = {word: "_".join(pair) for pair in MERGED for word in pair}
    texts = [[joined.get(word, word) for word in book] for book in books]
    return wf.build(wf.from_texts(texts, min_count=10, tokenized=True))


def kinds_kept_apart(table):
    """How often a word is nearer to one of its kind than to one of another: 0.5 by chance."""
    kinds = {word: n for n, kind in enumerate(KINDS) for word in kind.split()}
    wins = []
    for word, kind in kinds.items():
        scores = dict(table.most_similar(word, topn=len(table)))
        own = [scores[other] for other in kinds if kinds[other] == kind and other != word]
        rest = [scores[other] for other in kinds if kinds[other] != kind]
        wins.append(np.greater.outer(own, rest).mean())
    return np.mean(wins)


def test_vectors_keep_kinds_of_words_apart(model):
    assert kinds_kept_apart(model.vectors) > 0.94


def test_fields_keep_kinds_of_words_apart(model):
    assert kinds_kept_apart(model.fields) > 0.93


def test_the_spectral_start_does_much_of_that_before_any_training(model):
    assert kinds_kept_apart(wf.build(model.corpus, effort=1e-9).fields) > 0.85


def test_training_gives_fields_the_nearest_words_of_their_teacher(model):
    words = model.fields.index_to_key[50:1550:15]
    near = [[dict(table.most_similar(w)) for w in words] for table in (model.vectors, model.fields)]
    assert np.mean([len(a.keys() & b.keys()) for a, b in zip(*near, strict=True)]) / 10 > 0.5


def test_and_its_similarities_between_any_two_words(model):
    a, b = np.random.default_rng(0).choice(model.fields.index_to_key, (2, 3000))
    a, b = a[a != b].tolist(), b[a != b].tolist()
    cosines = (model.vectors[a] * model.vectors[b]).sum(axis=1)
    assert np.corrcoef(cosines, model.fields.pair_similarities(a, b))[0, 1] > 0.62


def test_senses_part_two_words_that_are_written_as_one(model, books):
    tokens = np.array([word for book in books for word in book], object)
    found = [model.senses("_".join(pair)) for pair in MERGED]
    scores = [adjusted_rand_score(tokens[senses.positions], senses.labels) for senses in found]
    assert np.mean(scores) > 0.5


def test_words_of_one_meaning_are_left_whole(model):
    assert np.mean([len(model.senses(word)) == 1 for word in PLAIN]) > 0.8


def test_a_passage_is_most_similar_to_the_field_of_its_own_sense(model):
    own, other, texts = [], [], []
    found = map(model.senses, model.fields.index_to_key[100:1000:5])
    for senses in islice((senses for senses in found if len(senses) > 1), 20):
        for index, sense in enumerate(senses):
            for passage in model.corpus.passages(senses.sample(5, index)):
                own.append(sense.field)
                other.append(senses[index - 1].field)
                texts.append(model.fields.sentence(passage.text))
    scores = model.fields.pair_similarities(own + other, 2 * texts).reshape(2, -1)
    assert np.mean(scores[0] > scores[1]) > 0.75
