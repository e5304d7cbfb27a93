"""The training kernels against their NumPy twins, and the twins against finite differences."""

import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
import twin

import wordfield as wf
from wordfield._compile import aligned_zeros
from wordfield._lanes import constant
from wordfield._workers import Workers
from wordfield.fields import Shape
from wordfield.fields._examples import GROUP, Neighbourhoods, TextRuns, word_ranges
from wordfield.fields._moves import move
from wordfield.fields._planar import field_values, two_way_integrals
from wordfield.fields._start import spectral_start
from wordfield.fields._teacher import teacher_vectors
from wordfield.fields.kernels import _peak_axis
from wordfield.fields.kernels._blocks import constants, padded
from wordfield.fields.kernels._training import (
    FITTING,
    SKIP_GRAM,
    TEACHER_UNIT,
    Scratch,
    descend,
    set_gradients,
    teacher_table,
)
from wordfield.vectors import unit

SLOTS, SETS, WORDS = 4, 32, 128
PLAN = np.array([(i, j, i % 2) for i, j in combinations(range(SLOTS), 2)], np.int32)
DEFAULT, ODD = Shape(2, 4, 10), Shape(3, 2, 5)
CASES = [(DEFAULT, True), (DEFAULT, False), (ODD, False)]


def words(shape):
    """Random parameters and teacher's vectors, each with a last row for the blank."""
    rng = np.random.default_rng(0)
    rows = rng.normal(0, 0.7, (WORDS + 1, shape.size)).astype(np.float32)
    shape.weights(rows)[:] = abs(shape.weights(rows))
    shape.weights(rows)[::3, 0] = 0  # which must still get a gradient
    teacher = rng.normal(size=(WORDS + 1, 8))
    teacher = np.rint(teacher / np.linalg.norm(teacher, axis=1)[:, None] * TEACHER_UNIT)
    return rows, teacher.astype(np.int8)


def run_kernel(shape, on_axis, objective, sets, plan=PLAN):
    rows, teacher = words(shape)
    table, teacher = padded(shape, rows), teacher_table(teacher[:-1] / TEACHER_UNIT)
    out, losses = aligned_zeros(*sets.shape, table.shape[1]), aligned_zeros(SETS)
    scratch, form = (
        Scratch.of(shape, sets.shape[1], table.shape[1]),
        (constants(shape), constant(on_axis)),
    )
    set_gradients(table, teacher, sets, plan, objective, out, losses, scratch, *form)
    return losses, out[..., : shape.size]


@pytest.mark.parametrize("objective", [FITTING, SKIP_GRAM])
@pytest.mark.parametrize(("shape", "on_axis"), CASES)
def test_the_kernel_agrees_with_its_twin(shape, on_axis, objective):
    rows, teacher = words(shape)
    sets = np.random.default_rng(0).permutation(WORDS).astype(np.int32).reshape(SETS, SLOTS)
    losses, gradients = run_kernel(shape, on_axis, objective, sets)
    jobs = [
        (shape, rows[ids].astype(float), teacher[ids] / TEACHER_UNIT, PLAN, objective, on_axis)
        for ids in sets
    ]
    assert losses == pytest.approx([twin.loss(*job) for job in jobs], rel=2e-3)
    for at in (0, 7, 31):
        expected = twin.gradients(*jobs[at])
        np.testing.assert_allclose(gradients[at], expected, atol=3e-3 * abs(expected).max())


def test_the_kernel_finds_the_teachers_cosine_for_any_pair_that_a_plan_names():
    rows, teacher = words(DEFAULT)
    sets = np.random.default_rng(0).permutation(WORDS)[(np.c_[:SETS] + np.r_[:16])].astype(np.int32)
    for pair in combinations(range(16), 2):
        plan = np.array([(*pair, 0)], np.int32)
        losses, _ = run_kernel(DEFAULT, True, FITTING, sets, plan)
        last = rows[sets[-1]].astype(float), teacher[sets[-1]] / TEACHER_UNIT
        assert losses[-1] == pytest.approx(twin.loss(DEFAULT, *last, plan, FITTING, True), abs=0.01)


@pytest.mark.parametrize("objective", [FITTING, SKIP_GRAM])
@pytest.mark.parametrize(("shape", "on_axis"), CASES)
def test_gradients_are_the_finite_differences_of_the_loss(shape, on_axis, objective):
    rows, teacher = (array[:SLOTS].astype(float) for array in words(shape))
    rest = teacher / TEACHER_UNIT, PLAN, objective, on_axis
    gradients = twin.gradients(shape, rows, *rest)
    for step in np.random.default_rng(1).normal(0, 1e-6, (5, *rows.shape)):
        change = twin.loss(shape, rows + step, *rest) - twin.loss(shape, rows - step, *rest)
        assert change / 2 == pytest.approx((gradients * step).sum(), rel=1e-4)


def test_blanks_and_a_word_with_itself_teach_nothing():
    sets = np.full((SETS, SLOTS), WORDS, np.int32)
    sets[:8, :2] = sets[8:, 0] = 5
    losses, gradients = run_kernel(DEFAULT, True, FITTING, sets)
    assert not losses.any()
    assert not gradients.any()


def test_descent_agrees_with_its_twin_however_it_is_shared_out():
    rng = np.random.default_rng(0)
    start = np.abs(rng.standard_normal((2, 9, 16), np.float32))
    ids, gradients = rng.integers(8, size=30, dtype=np.int32), rng.standard_normal((30, 16), "f")
    rates = np.float32([[0.8], [0.1], [1.5]]).repeat(16, axis=1), np.float32(0.5)
    expected, whole, shared = start.copy(), start.copy(), start.copy()
    twin.descend(expected, ids, gradients, *rates)
    descend(whole, ids, gradients.copy(), *rates, 0, 1)
    for part in (2, 0, 1):
        descend(shared, ids, gradients, *rates, part, 3)
    np.testing.assert_allclose(whole, expected, rtol=1e-4)
    np.testing.assert_array_equal(whole, shared)


def test_a_processor_without_wide_vectors_gets_the_same_gradients(tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    test = f"{__file__}::test_the_kernel_agrees_with_its_twin[shape0-True-objective0]"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    result = subprocess.run(command, env=os.environ | plain, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout


def test_an_axis_has_a_peak_at_each_peak_and_no_ridges():
    peaks = [
        _peak_axis.AxisPeak(1, 0, place, height) for place, height in [(0, 4), (10, 2), (-10, 0)]
    ]
    row = np.concatenate([*peaks, _peak_axis.PeakAxis(1, 2, 3, 4, 1), np.zeros(30)])
    layers = DEFAULT.layers(_peak_axis.as_layers(DEFAULT, row[None]))[0]
    on_peaks, on_lines = [[1, 2], [7, 10]], [[-11, -14], [-7, 8], [15, 4]]
    assert field_values(layers, np.array(on_peaks, float)) == pytest.approx([3, 1], abs=0.02)
    assert field_values(layers, np.array(on_lines, float)) == pytest.approx(-1, abs=1e-3)


def test_true_layers_give_nearly_the_integrals_that_were_trained():
    rng = np.random.default_rng(0)
    rows = rng.uniform(1, 2, (2, 500, DEFAULT.size))
    DEFAULT.layers(rows)[..., :-1, 2:4] *= [0.3, 5]  # high peaks, near the locations
    trained = twin.axis_integrals(DEFAULT, *rows)
    true = two_way_integrals(DEFAULT, *(_peak_axis.as_layers(DEFAULT, side) for side in rows))
    # Pair by pair, and without the total weight, beside which any error in the peaks looks small.
    rises = true + DEFAULT.weights(rows).sum(axis=(0, 2))
    assert np.median(abs(rises / trained - 1)) < 0.01
    np.testing.assert_allclose(rises, trained, rtol=0.04)


def test_no_run_of_words_crosses_from_one_document_to_the_next():
    corpus = wf.from_texts([list("abc" * 40), list("xyz" * 40)], min_count=1)
    rng = np.random.default_rng(0)
    runs = TextRuns(corpus, rng)
    seen = [{corpus.vocabulary.words[i] for i in run if i != runs.blank} for run in runs(rng, 500)]
    assert {"a", "b", "c"} in seen
    assert all(run <= set("abc") or run <= set("xyz") for run in seen)


def test_a_word_of_one_passage_has_a_narrower_range_than_one_as_common_throughout():
    text = ["name"] * 100 + (["plain"] + ["the"] * 98) * 100
    corpus = wf.from_texts([text], min_count=1, tokenized=True)
    found = dict(zip(corpus.vocabulary.words, word_ranges(corpus).tolist(), strict=True))
    assert found == {"name": 10, "plain": 100, "the": 990}


def clusters(n, size):
    """Unit vectors, `size` of them about each of n directions at right angles."""
    noise = np.random.default_rng(0).normal(0, 0.03, (n * size, n))
    return unit(np.eye(n).repeat(size, axis=0) + noise).astype(np.float32)


def test_a_neighbourhood_keeps_to_its_cluster_and_rare_words_come_up_too():
    rng, counts = np.random.default_rng(0), np.tile([1000, 5], 40)
    groups = Neighbourhoods(clusters(4, 20), counts, rng, Workers(1))(rng, 5000)
    assert groups.shape == (5000, GROUP)
    assert (groups // 20 == groups[:, :1] // 20).all()
    drawn = np.bincount(groups.ravel(), minlength=80)
    assert drawn.all()
    assert drawn[::2].mean() > 2 * drawn[1::2].mean()


def test_a_move_gives_a_word_a_peak_and_a_location_at_a_topic_that_it_lacked():
    teacher, workers = clusters(12, 30), Workers(1)
    rows = spectral_start(DEFAULT, teacher, np.random.default_rng(0), workers)
    teacher[0] = unit(teacher[0] + teacher[200])
    theirs = rows[180:210]

    def each_way():
        layers = DEFAULT.layers(_peak_axis.as_layers(DEFAULT, rows[[0, 200]]))
        home, points = DEFAULT.locations(theirs)[:, 0], DEFAULT.locations(rows[0])
        on_their_peak = DEFAULT.weights(rows[0]) @ (field_values(layers[1], points) + 1)
        return np.array([np.median(field_values(layers[0], home)) + 1, on_their_peak])

    assert (each_way() < [1, 0.5]).all()
    move(DEFAULT, rows, teacher, workers, peaks=True)
    assert (each_way() > [2, 1]).all()


def test_the_teacher_parts_words_of_one_topic_by_what_follows_them():
    rng = np.random.default_rng(0)
    verbs = {"to": ["want", "hope", "try"], "that": ["say", "think", "know"]}
    phrases = [[verb, after] for after, some in verbs.items() for verb in some]
    text = [
        word
        for at in rng.integers(6, size=3000)
        for word in (*phrases[at], *(f"w{n}" for n in rng.integers(40, size=2)))
    ]
    corpus = wf.from_texts([text, ["alone"]], min_count=1, tokenized=True)
    index = corpus.vocabulary.index
    vectors = unit(rng.standard_normal((len(index), 32), np.float32))
    vectors[[index[verb] for verb, _ in phrases]], vectors[index["alone"]] = vectors[0], 0
    teacher = teacher_vectors(corpus, vectors, False, Workers(1))
    want, hope, say = (teacher[index[word]] for word in ("want", "hope", "say"))
    assert want @ hope > 0.95 > 0.85 > want @ say
    assert not teacher[index["alone"]].any()


def test_fields_are_the_same_on_any_threads(planted_corpus, topics):
    one, three = (wf.build(planted_corpus, threads=threads).fields for threads in (1, 3))
    assert np.array_equal(one.table, three.table)
    assert all(set(dict(one.most_similar(name, topn=5))) <= set(topics[name]) for name in topics)
