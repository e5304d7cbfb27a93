"""The training kernels against their NumPy twins, and the twins against finite differences."""

import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
import twin

import wordfield as wf
from wordfield._workers import Workers
from wordfield.fields import Shape
from wordfield.fields._examples import GROUP, Neighbourhoods, Runs
from wordfield.fields._planar import field_values, two_way_integrals
from wordfield.fields.kernels import _peak_axis
from wordfield.fields.kernels._blocks import constants, padded
from wordfield.fields.kernels._lanes import LANES, aligned_zeros, constant
from wordfield.fields.kernels._training import (
    TEACHER_UNIT,
    Objective,
    Scratch,
    descend,
    teacher_table,
    tile_gradients,
)

SLOTS, WORDS = 3, 3 * LANES
PLAN = np.array([(i, j, i) for i, j in combinations(range(SLOTS), 2)], np.int32)
FITTING, SKIP_GRAM = (Objective(*np.float32([6, 0.35, 2.5, share])) for share in (0, 0.3))
DEFAULT, ODD = Shape(2, 4, 10), Shape(3, 2, 5)
CASES = [(DEFAULT, True), (DEFAULT, False), (ODD, False)]


def words(shape):
    """Random parameters and teacher's vectors, each with a last row for the blank."""
    rng = np.random.default_rng(0)
    rows = rng.normal(0, 0.7, (WORDS + 1, shape.size)).astype(np.float32)
    teacher = rng.normal(size=(WORDS + 1, 8))
    teacher = np.rint(teacher / np.linalg.norm(teacher, axis=1)[:, None] * TEACHER_UNIT)
    return rows, teacher.astype(np.int16)


def run_kernel(shape, on_axis, objective, tile):
    rows, teacher = words(shape)
    table = padded(shape, rows)
    out = aligned_zeros(1, SLOTS, LANES, table.shape[1])
    scratch = Scratch.of(SLOTS, table.shape[1], len(PLAN))
    form = constants(shape), constant(on_axis)
    teacher = teacher_table(teacher[:-1] / TEACHER_UNIT)
    loss = tile_gradients(table, teacher, tile[None], PLAN, objective, out, scratch, *form)
    return loss, out[0, ..., : shape.size]


@pytest.mark.parametrize("objective", [FITTING, SKIP_GRAM])
@pytest.mark.parametrize(("shape", "on_axis"), CASES)
def test_the_kernel_agrees_with_its_twin(shape, on_axis, objective):
    rows, teacher = words(shape)
    tile = np.arange(WORDS, dtype=np.int32).reshape(SLOTS, LANES)
    loss, gradients = run_kernel(shape, on_axis, objective, tile)
    lanes = [
        (shape, rows[ids].astype(float), teacher[ids] / TEACHER_UNIT, PLAN, objective, on_axis)
        for ids in tile.T
    ]
    assert loss == pytest.approx(sum(twin.loss(*lane) for lane in lanes), rel=1e-3)
    for lane in (0, 7, 15):
        expected = twin.gradients(*lanes[lane])
        np.testing.assert_allclose(gradients[:, lane], expected, atol=3e-3 * abs(expected).max())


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
    tile = np.full((SLOTS, LANES), WORDS, np.int32)
    tile[:2, :8] = tile[0, 8:] = 5
    loss, gradients = run_kernel(DEFAULT, True, FITTING, tile)
    assert loss == 0
    assert not gradients.any()


def test_descent_agrees_with_its_twin_however_it_is_shared_out():
    rng = np.random.default_rng(0)
    start = np.abs(rng.standard_normal((2, 9, 16), np.float32))
    limits = [np.full(16, value, np.float32) for value in (0.4, 0.1, 1.5)]
    job = rng.integers(9, size=60, dtype=np.int32), rng.standard_normal((60, 16), np.float32)
    expected, whole, shared = start.copy(), start.copy(), start.copy()
    twin.descend(expected, *job, *limits)
    descend(whole, *job, *limits, 0, 1)
    for part in (2, 0, 1):
        descend(shared, *job, *limits, part, 3)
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
    rows = rng.uniform(0.5, 2, (2, 500, DEFAULT.size))
    trained = twin.axis_integrals(DEFAULT, *rows)
    true = two_way_integrals(DEFAULT, *(_peak_axis.as_layers(DEFAULT, side) for side in rows))
    assert abs(true - trained).max() < 0.01 * abs(trained).max()


def test_no_run_of_words_crosses_from_one_document_to_the_next():
    corpus = wf.from_texts([list("abc" * 40), list("xyz" * 40)], min_count=1)
    rng = np.random.default_rng(0)
    runs = Runs(corpus, rng)
    seen = [{corpus.vocabulary.words[i] for i in run if i != runs.blank} for run in runs(rng, 500)]
    assert {"a", "b", "c"} in seen
    assert all(run <= set("abc") or run <= set("xyz") for run in seen)


def test_a_neighbourhood_keeps_to_its_cluster():
    rng = np.random.default_rng(0)
    vectors = (np.eye(4).repeat(20, axis=0) + rng.normal(0, 0.05, (80, 4))).astype(np.float32)
    groups = Neighbourhoods(vectors, np.full(80, 10), Workers(1))(rng, 200)
    assert groups.shape == (200, GROUP)
    assert (groups // 20 == groups[:, :1] // 20).all()
