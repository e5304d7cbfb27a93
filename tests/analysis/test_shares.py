"""The statistics of trends, on counts whose truth is known."""

from itertools import permutations

import numpy as np
import pytest

from wordfield.analysis._intervals import intervals
from wordfield.analysis._permutation import moments, sums_of, sums_of_groups
from wordfield.analysis._shares import change_p, weights_of
from wordfield.analysis._step import rises

PERIODS = np.arange(10).repeat(8)


def bursty(rng, shares, alike=0.4):
    """Each document has its own share of the second sense, drawn around the given one."""
    uses = np.ceil(rng.lognormal(1.5, 1, len(shares))).astype(int)
    second = rng.binomial(uses, rng.beta(*np.array([shares, 1 - shares]) * (1 / alike - 1)))
    return np.column_stack([uses - second, second])


@pytest.mark.parametrize("groups", [[0, 0, 1, 1], [0, 0, 0, 1, 1, 2, 2]])
def test_the_moments_are_those_of_every_permutation(groups):
    groups, sizes = np.array(groups), np.bincount(groups)
    x = np.random.default_rng(0).exponential(size=(len(groups), 2))
    x -= x.mean(axis=0)
    members = (groups == np.arange(len(sizes))[:, None]) / np.sqrt(sizes)[:, None]
    values = ((members @ x[list(permutations(range(len(x))))]) ** 2).sum(axis=(1, 2))
    exact = values.mean(), values.var(), ((values - values.mean()) ** 3).mean()
    assert moments(sums_of(x), sums_of_groups(sizes), len(x)) == pytest.approx(exact)


def test_bursts_raise_false_alarms_at_the_stated_rate():
    rng = np.random.default_rng(0)
    p = np.array([change_p(bursty(rng, np.full(80, 0.3)), PERIODS, True) for _ in range(600)])
    assert 0.03 <= np.mean(p < 0.05) <= 0.07
    assert 0.4 <= np.median(p) <= 0.6


def test_a_slow_drift_is_found_more_often_in_periods_than_in_categories():
    rng = np.random.default_rng(0)
    draws = [bursty(rng, np.linspace(0.1, 0.6, 10)[PERIODS]) for _ in range(50)]
    timed, plain = (sum(change_p(c, PERIODS, o) < 0.05 for c in draws) for o in (True, False))
    assert timed >= 45
    assert timed > plain


def test_few_documents_prove_little_however_many_their_uses():
    counts, groups = np.array([[900, 0], [900, 0], [0, 900], [0, 900]]), np.array([0, 0, 1, 1])
    assert change_p(counts, groups, False) > 0.16
    assert weights_of(counts) == pytest.approx([1] * 4)
    assert change_p(counts[1:], groups[1:], False) is None
    assert change_p(counts[[0, 1, 0, 1]], groups, False) is None


def test_strata_remove_a_difference_that_is_theirs_and_keep_one_that_is_not():
    rng = np.random.default_rng(0)
    strata = np.arange(2).repeat(50)
    sides = (np.arange(100) % 5 == 0) ^ strata
    theirs = [bursty(rng, 0.1 + 0.7 * strata) for _ in range(200)]
    assert all(change_p(counts, sides, False) < 0.01 for counts in theirs[:10])
    assert 0.02 <= np.mean([change_p(c, sides, False, strata) < 0.05 for c in theirs]) <= 0.08
    assert change_p(bursty(rng, 0.1 + 0.7 * sides), sides, False, strata) < 1e-4


def test_intervals_cover_the_truth_without_being_needlessly_wide():
    rng, truth = np.random.default_rng(0), np.linspace(0.1, 0.6, 10)
    held = []
    for _ in range(100):
        counts = bursty(rng, truth[PERIODS])
        low, high = intervals(counts, counts.sum(axis=1), PERIODS, 11)[..., 1]
        held.append((low[:10] <= truth) & (truth <= high[:10]))
    assert 0.93 <= np.mean(held) <= 0.98
    assert np.isnan([low[10], high[10]]).all()


def test_with_one_use_a_document_the_interval_is_wilsons():
    hits = (np.arange(400) < 100).astype(int)[:, None]
    ends = intervals(hits, np.ones(400, int), np.zeros(400, int), 1)
    assert ends.ravel() == pytest.approx([0.2101, 0.2947], abs=3e-4)


def test_a_step_is_dated_inside_its_interval():
    rng, times = np.random.default_rng(0), np.arange(100)
    steps = [rises(bursty(rng, np.where(times < 60, 0.1, 0.6)), times) for _ in range(60)]
    assert {found[0].sense for found in steps} == {1}
    assert np.mean([s.earliest <= 60 <= s.latest for s, *_ in steps]) >= 0.93
    assert np.median([s.latest - s.earliest for s, *_ in steps]) < 15


def test_the_largest_rise_is_first_though_more_uses_move_at_another_step():
    # The first sense gives way to three others at 20, and the last takes most uses at 40.
    counts = np.repeat([[9, 0, 0, 0, 0], [0, 3, 3, 3, 0], [0, 1, 1, 1, 6]], 20, axis=0)
    first, *others = rises(counts, np.arange(60))
    assert (first.sense, first.later.argmax()) == (4, 40)
    assert first.size < max(split.size for split in others)
