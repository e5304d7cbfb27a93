"""Each step of the comparison, against a case that can be worked by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

import wordfield as wf
from wordfield.analysis.comparison._alignment import align
from wordfield.analysis.comparison._contexts import Cells, Contexts
from wordfield.analysis.comparison._control import deal, p_values
from wordfield.analysis.comparison._sides import Side, estimate
from wordfield.analysis.comparison._units import divide

LENGTHS = st.lists(st.integers(100, 400), min_size=1, max_size=7)


def corpus_of_lengths(lengths):
    return wf.from_texts([[f"w{n}"] * length for n, length in enumerate(lengths)], min_count=1)


@given(LENGTHS, LENGTHS)
def test_units_cover_their_books_exactly_once(one, other):
    corpus = corpus_of_lengths([*one, 50, *other])
    groups = [range(len(one) + 1, len(corpus.books)), range(len(one))]
    units = divide(corpus, groups)
    piece, inside = units.locate(np.arange(corpus.n_tokens))
    for number, books in enumerate(groups):
        found = inside[units.group[units.owner[piece[inside]]] == number]
        assert found.tolist() == [at for span in corpus.spans(books) for at in range(*span)]
    assert np.diff(units.pieces).sum() == sum(one) + sum(other)
    assert np.bincount(units.group).min() >= 5


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [
        ([200] * 5, "5 books"),
        ([200] * 4, "8 blocks"),
        ([20] * 5 + [700], "8 blocks"),
        ([4] * 200, "8 runs of whole books"),
    ],
)
def test_books_stay_whole_when_there_are_enough(lengths, expected):
    corpus = corpus_of_lengths([*lengths, 2400])
    units = divide(corpus, [range(len(lengths)), [len(lengths)]])
    assert units.describe(0) == expected


def test_the_rows_of_a_table_stay_whole(tmp_path):
    rows = "".join(f"{side},{f'{side}{n} ' * 30}\n" for side in "xy" for n in range(6))
    (tmp_path / "rows.csv").write_text("side,text\n" + rows, encoding="utf-8")
    corpus = wf.read(tmp_path / "rows.csv", text_column="text", group_by="side", min_count=1)
    assert divide(corpus, [[0], [1]]).describe(1) == "6 documents"


def test_a_context_stops_at_its_document_and_leaves_out_the_word_itself():
    books = [["p", "x", "q", "q"], ["r", "x", "x"], *(["r"] * n for n in range(3, 11))]
    corpus = wf.from_texts(books, min_count=1)
    index = corpus.vocabulary.index
    contexts = Contexts(corpus, np.eye(4, dtype=np.float32), divide(corpus, [range(10)]))
    p, q, r = (contexts._table[index[word]] for word in "pqr")
    cells = contexts.cells(np.array([index["x"]]))
    assert cells.counts[:3, 0].tolist() == [1, 2, 0]
    expected = [5 * p + (5 + 4) * q, (5 + 4) * r / 2, 0 * r]
    np.testing.assert_allclose(cells.means[:3, 0], expected, atol=1e-5)


def test_a_burst_counts_for_no_more_than_five_occurrences():
    cells = Cells(np.array([[10**6], [1]]), np.array([[[0.0]], [[6.0]]], np.float32))
    assert estimate(cells, np.ones((1, 2), bool)).place.item() == pytest.approx(1, abs=1e-4)


def test_the_noise_is_the_mean_squared_error_of_the_place():
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 9, (8, 3000))
    spread = np.sqrt(0.2 + 0.8 / np.maximum(counts, 1))[..., None]
    means = (3 + spread * rng.normal(size=(8, 3000, 6))).astype(np.float32)
    side = estimate(Cells(counts, means), np.ones((1, 8), bool))
    assert side.noise.mean() == pytest.approx(((side.place - 3) ** 2).sum(-1).mean(), rel=0.03)


def test_alignment_removes_what_all_words_share_and_keeps_what_a_few_do():
    rng = np.random.default_rng(0)
    a = rng.normal(size=(1, 200, 6))
    moved = a.copy()
    moved[0, :10] += 5
    twist = 0.2 * rng.normal(size=(6, 6))
    many = np.full((1, 200), 50.0)
    sides = [Side(x, 0 * many, many, many, many) for x in (a, moved @ expm(twist - twist.T) + 2)]
    x, y = align(*sides, min_each=10).apply(sides[0].place, sides[1].place)
    distances = np.linalg.norm(x - y, axis=-1)[0]
    assert distances[10:].max() < 0.15
    np.testing.assert_allclose(distances[:10], 5 * np.sqrt(6), rtol=0.02)


def test_shuffles_keep_the_group_sizes_and_never_repeat_the_real_split():
    real = np.arange(10) < 5
    splits = deal(real, 2000, seed=0)
    assert splits[0].tolist() == real.tolist()
    assert set(splits.sum(axis=1)) == {5}
    assert set(splits[1:, :5].sum(axis=1)) == {1, 2, 3, 4}


def test_pooling_gives_finer_p_values_than_a_words_own_shuffles_could():
    rng = np.random.default_rng(0)
    freedom = np.tile(rng.uniform(5, 60, 3000), (101, 1))
    ratio = rng.chisquare(freedom) * rng.uniform(0.1, 10, 3000)
    ratio[0, 0] *= 50
    ratio[1:40, 1:500] = np.nan
    p = p_values(ratio, freedom)
    assert p[0] < 0.05 / 2000
    assert np.mean(p < 0.05) == pytest.approx(0.05, abs=0.012)
