"""The quick route to a map, held to the exact one."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

import wordfield as wf
from wordfield.markov import WEIGHTINGS, MapCache, count_pairs


def exact_points(corpus, books, order, weighting):
    chain, points = wf.Markov(corpus, order, books), np.zeros((len(corpus.counts), 31))
    rows = [corpus.vocabulary.index[word] for word in chain.words]
    points[rows] = chain.embed(32, weighting)[:, 1:]
    return points


def named(corpus, view, values):
    words = [corpus.vocabulary.words[word] for word in view.word_ids]
    return dict(zip(words, values.tolist(), strict=True))


@pytest.mark.parametrize("order", [1, 8])
@pytest.mark.parametrize("books", [(0, 1, 2), (0, 2), (1,), ()])
def test_every_way_to_a_states_counts_gives_the_plain_counts(planted_corpus, books, order):
    spans, n_words = planted_corpus.spans(books), len(planted_corpus.vocabulary)
    plain = count_pairs(planted_corpus.ids, spans, n_words, [1] * order)
    counts = MapCache(planted_corpus)._count(books, order)
    assert (counts.nnz, (counts != plain).nnz) == (plain.nnz, 0)
    # Another type would mean compiling the kernels a second time.
    assert counts.data.dtype == counts.indices.dtype == counts.indptr.dtype == np.int32


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_a_state_is_aligned_through_all_books_and_the_orders_below(planted_corpus, weighting):
    cache, anchor = MapCache(planted_corpus), None
    for books, order in [(None, 1), (None, 2), (None, 3), ("late", 3)]:
        points = exact_points(planted_corpus, books, order, weighting)
        anchor = points if anchor is None else points @ orthogonal_procrustes(points, anchor)[0]
        view = cache.view(books, order, weighting)
        assert view.xy == pytest.approx(anchor[view.word_ids, :2], abs=2e-3 * abs(anchor).max())


def test_the_first_map_of_the_sample_is_components_two_and_three(sample_corpus):
    view = MapCache(sample_corpus).view()
    exact = wf.Markov(sample_corpus).embed()[:, 1:3]
    assert view.xy == pytest.approx(exact, abs=1e-4)
    assert {"and", "of", "the"} <= {word for axis in view.axes for end in axis for word in end}


def test_the_picture_depends_on_neither_click_order_nor_threads(planted_corpus):
    states = [(b, o, w) for b in (None, "early", "three") for o in (1, 3) for w in WEIGHTINGS[::2]]
    forward, mixed = MapCache(planted_corpus), MapCache(planted_corpus)
    with ThreadPoolExecutor(4) as pool:
        views = list(pool.map(lambda state: mixed.view(*state), states[::-1]))[::-1]
    for state, view in zip(states, views, strict=True):
        assert np.array_equal(forward.view(*state).xy, view.xy)
    assert mixed.view(["two", "one"], 3) is mixed.view("early", 3)


def test_only_a_word_that_changed_moves():
    rng = np.random.default_rng(0)
    follows = {f"w{i}": [f"n{j}" for j in rng.choice(8, 3)] for i in range(30)}
    pairs = [[word, after] for word, nexts in follows.items() for after in nexts]
    changed = [["w0", "n7"]] * 6 + pairs[3:]
    # Rare words keep the pairs apart.
    books = {
        name: [word for i, pair in enumerate(rows) for word in (*pair, f"{name}{i}")]
        for name, rows in {"a": pairs, "b": changed}.items()
    }
    corpus = wf.from_texts(books, min_count=2)
    before, after = MapCache(corpus).view("a"), MapCache(corpus).view()
    moved = named(corpus, after, np.linalg.norm(after.xy - before.xy, axis=1))
    assert moved.pop("w0") > 5 * max(moved.values())


def test_shares_counts_and_labels_come_from_the_enabled_books():
    books = {"a": "x s x s x s x s", "b": "y s y s", "off": "s z s z"}
    corpus = wf.from_texts(books, groups={book.upper(): [book] for book in books}, min_count=1)
    view = MapCache(corpus).view(["a", "b"])
    assert named(corpus, view, view.counts) == {"s": 6, "x": 4, "y": 2}
    assert named(corpus, view, view.source) == {"s": 0, "x": 0, "y": 1}
    assert view.groups.tolist() == [0, 1]
    assert named(corpus, view, view.lean) == {"s": 0, "x": 1, "y": 1}
    # 4 log 3, 6 log 1.5, 2 log 3
    assert named(corpus, view, view.label_rank) == {"x": 0, "s": 1, "y": 2}


def test_an_axis_names_the_next_words_that_drive_it(planted_corpus):
    view = MapCache(planted_corpus).view(order=4, weighting="hellinger")
    chain = wf.Markov(planted_corpus, 4)
    for position, (low, high) in zip(view.xy.T, view.axes, strict=True):
        for end, sign in ((low, -1), (high, 1)):
            pull = chain.transitions.toarray()[:, chain.next_words.index(end[0])]
            assert sign * np.corrcoef(position, pull)[0, 1] > 0.5


def test_neighbours_share_a_topic(planted_corpus, topics):
    moon = planted_corpus.vocabulary.index["moon"]
    found = MapCache(planted_corpus).neighbours(moon, None, 4, "ppmi", topn=11)
    assert {word for word, _ in found} == set(topics["sky"]) - {"moon"}
    assert [cosine for _, cosine in found] == sorted((c for _, c in found), reverse=True)


def test_the_table_of_neighbours_is_a_full_sort(planted_corpus):
    cache, ids = MapCache(planted_corpus), np.arange(len(planted_corpus.vocabulary))
    units = exact_points(planted_corpus, None, 1, "ppmi")
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    cosines = units @ units.T - 9 * np.eye(len(ids))
    found, values = cache.neighbour_table(ids, None, 1, "ppmi", 2)
    assert values == pytest.approx(np.sort(cosines)[:, :-3:-1], abs=1e-3)
    assert values == pytest.approx(np.take_along_axis(cosines, found, 1), abs=1e-3)


def test_the_table_of_next_words_breaks_ties_by_frequency_and_pads_a_short_row():
    corpus = wf.from_texts(["a c a b a d a d b b"], min_count=1)
    a, b, c, d = map(corpus.vocabulary.index.get, "abcd")
    ids, shares = MapCache(corpus).next_word_table(np.array([a, c]), None, 1, 3)
    assert ids.tolist() == [[d, b, c], [a, -1, -1]]
    assert shares.tolist() == [[0.5, 0.25, 0.25], [1, 0, 0]]


def test_rare_followers_take_their_share_of_the_next_words():
    corpus = wf.from_texts(["a b a b a rare a odd a b", "b a"], min_count=2)
    cache, a = MapCache(corpus), corpus.vocabulary.index["a"]
    assert cache.next_words(a, None, 1) == [("b", 3 / 5)]
    assert cache.next_words(a, None, 2) == [("a", 4 / 9), ("b", 3 / 9)]


def test_many_groups_take_no_table_of_words_by_groups():
    texts = {f"b{n}": [f"w{n}", f"w{n + 1}", "the"] for n in range(2000)}
    corpus = wf.from_texts(texts, groups={f"g{b}": [b] for b in texts}, min_count=1)
    cache = MapCache(corpus)
    cache.neighbours(0, None, 1, "probability")
    tracemalloc.start()
    view = cache.view()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert named(corpus, view, view.source)["w0"] == 0
    assert peak < 2000 * 2000


def test_next_words_and_a_word_that_is_absent():
    corpus = wf.from_texts({"one": "a b a b a c a b", "two": "x y x"}, min_count=1)
    cache, index = MapCache(corpus), corpus.vocabulary.index
    assert cache.next_words(index["a"], None, 1) == [("b", 0.75), ("c", 0.25)]
    assert cache.next_words(index["a"], "two", 1) == []
    assert cache.neighbours(index["a"], "two", 1, "probability") == []
    assert cache.view("two").word_ids.tolist() == [index["x"], index["y"]]


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize(
    ("texts", "books", "size"),
    [(["a b a"], [], 0), (["a"], None, 0), (["a a a"], None, 1), (["a b a", "c d c"], None, 4)],
)
def test_next_to_nothing_still_gives_a_map(texts, books, size, weighting):
    view = MapCache(wf.from_texts(texts, min_count=1)).view(books, 8, weighting)
    assert view.xy.shape == (size, 2)
    assert view.lean.shape == view.source.shape == view.label_rank.shape == (size,)
    assert np.isfinite(view.xy).all()


def test_many_groups_take_little_more_memory_than_one():
    rows = np.random.default_rng(0).integers(2000, size=(2000, 10))
    texts = {f"row {n}": [f"w{word}" for word in row] for n, row in enumerate(rows)}
    peaks = []
    for groups in ({"all": list(texts)}, {name.upper(): [name] for name in texts}):
        cache = MapCache(wf.from_texts(texts, groups=groups, min_count=1))
        tracemalloc.start()
        cache.view()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
