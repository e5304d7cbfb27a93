"""The test, the intervals and the steps, on counts whose truth is known."""

import numpy as np
import pytest
from scipy.stats import fisher_exact

from wordfield.analysis._intervals import proportions
from wordfield.analysis._permutation import Cells, Tally, permutation_test
from wordfield.analysis._trend import best_steps

PERIODS = np.arange(10).repeat(8)


def bursty(rng, shares, alike=0.4, uses=None):
    """Each document has its own share of the second sense, drawn around the given one."""
    uses = np.ceil(rng.lognormal(1.5, 1, len(shares))).astype(int) if uses is None else uses
    second = rng.binomial(uses, rng.beta(*np.array([shares, 1 - shares]) * (1 / alike - 1)))
    return np.column_stack([uses - second, second])


def cells(groups, units=None, strata=None, ordered=False):
    own = np.arange(len(groups))
    units, strata = own if units is None else units, 0 * own if strata is None else strata
    return Cells(np.array(groups, int), units, strata, ordered)


def p_of(counts, *design, many=False, **more):
    return permutation_test(cells(*design, **more), Tally.of_kinds(counts), many=many).p[0]


@pytest.mark.parametrize(("each", "p"), [(2, 2 / 6), (3, 2 / 20), (5, 2 / 252), (8, 2 / 12_870)])
def test_few_units_prove_little_however_many_their_uses(each, p):
    groups, uses = np.arange(2).repeat(each), 100 * np.arange(1, 2 * each + 1)
    assert p_of(np.eye(2, dtype=int)[groups] * uses[:, None], groups) == pytest.approx(p)


def test_with_one_use_a_unit_the_test_is_fishers():
    groups, senses = np.arange(2).repeat(6), [0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1]
    exact = fisher_exact([[5, 1], [1, 5]]).pvalue
    assert p_of(np.eye(2, dtype=int)[senses], groups) == pytest.approx(exact)
    alike = permutation_test(cells(groups), Tally.of_kinds(np.eye(2, dtype=int)[0 * groups]))
    assert (alike.p[0], alike.tested[0]) == (1, False)


@pytest.mark.parametrize("design", ["sizes", "strata", "authors"])
def test_false_alarms_come_at_the_stated_rate(design):
    rng = np.random.default_rng(0)

    def sizes():
        uses = np.repeat([2, 300], [10, 100])
        return p_of(bursty(rng, np.full(110, 0.3), 1e-4, uses), uses > 2, many=True)

    def strata():
        strata = np.repeat(range(4), [10, 10, 30, 30])
        groups = np.r_[np.arange(20) % 2, np.arange(60) % 30 == 0]
        return p_of(bursty(rng, np.where(strata < 2, 0.5, 0.03)), groups, strata=strata, many=True)

    def authors():
        units = np.arange(20).repeat(2)
        groups = rng.integers(3, size=20)[units] + np.arange(40) % 2
        return p_of(
            bursty(rng, rng.beta(2, 2, 20)[units], 0.02), groups, units, ordered=True, many=True
        )

    draw = {"sizes": sizes, "strata": strata, "authors": authors}[design]
    p = np.array([draw() for _ in range(1000)])
    assert 0.03 <= np.mean(p <= 0.05) <= 0.07


def test_change_is_found_inside_authors_and_between_their_generations():
    rng, units = np.random.default_rng(0), np.arange(24).repeat(2)
    stages, habits = np.arange(48) % 2, rng.uniform(0.05, 0.75, 24)[units]
    counts = bursty(rng, habits + 0.15 * stages, 0.01, np.full(48, 50))
    assert p_of(counts, stages, units) < 0.001 < 0.01 < p_of(counts, stages)
    steady = np.eye(2, dtype=int)[units // 12] * 50
    assert p_of(steady, units // 4 + stages, units, ordered=True) < 0.001


def test_a_slow_drift_is_found_more_often_in_periods_than_in_categories():
    rng = np.random.default_rng(0)
    tallies = [Tally.of_kinds(bursty(rng, np.linspace(0.1, 0.6, 10)[PERIODS])) for _ in range(30)]
    timed, plain = (
        sum(permutation_test(cells(PERIODS, ordered=o), t, many=True).p[0] < 0.05 for t in tallies)
        for o in (True, False)
    )
    assert timed >= 27
    assert timed > plain


def test_one_long_document_does_not_hide_a_clear_difference():
    groups, tokens = np.arange(20) >= 10, np.r_[2800, [250] * 19]
    hits = np.column_stack([6 * groups, tokens // 10, tokens // 5])
    assert permutation_test(cells(groups), Tally.of_rates(hits, tokens)).p[0] < 0.001


@pytest.mark.parametrize("holders", [1, 2, 3])
def test_a_word_of_a_few_texts_does_not_stand_out_among_the_shorter(holders):
    rows = np.arange(40)
    tokens = np.where(rows < 20, 300, 3000) + 3 * rows
    hits = np.column_stack([30.0 * (rows < holders), tokens // 100, 3.0 * (rows < 20)])
    cells = Cells(rows // 20, rows, 0 * rows)
    p = permutation_test(cells, Tally.of_rates(hits, tokens), many=True).p
    assert p[0] > 0.5 ** (holders + 1)  # by chance they are all in that group twice as often
    assert p[2] < 1e-3


def test_the_tail_gives_finer_p_values_and_stays_honest():
    rng, tokens = np.random.default_rng(0), np.full(40, 10_000)
    hits = rng.poisson(rng.gamma(1, 5, (40, 4000)))
    hits[20:, 0] += 30
    p = permutation_test(cells(np.arange(40) >= 20), Tally.of_rates(hits, tokens), many=True).p
    assert p[0] < 0.05 / 4000 < p[1:].min()
    assert np.mean(p <= 0.05) == pytest.approx(0.05, abs=0.012)


def test_intervals_cover_the_truth_without_being_needlessly_wide():
    rng, truth = np.random.default_rng(0), np.linspace(0.1, 0.6, 10)
    held = []
    for _ in range(100):
        counts = bursty(rng, truth[PERIODS])
        low, high = proportions(counts, counts.sum(axis=1), PERIODS, 11)[1:, :, 1]
        held.append((low[:10] <= truth) & (truth <= high[:10]))
    assert 0.93 <= np.mean(held) <= 0.98
    assert np.isnan([low[10], high[10]]).all()


def test_a_low_rate_does_not_get_the_spread_of_a_high_one():
    rng, tokens, truth = np.random.default_rng(0), np.full(80, 50_000), np.geomspace(1e-4, 1e-2, 10)
    draws = rng.poisson(tokens * truth[PERIODS] * rng.gamma(2, 0.5, (100, 80)))
    ends = np.array([proportions(y[:, None], tokens, PERIODS, 10, True)[1:, :, 0] for y in draws])
    assert 0.92 <= np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1])) <= 0.98
    assert np.median(ends[:, 1, 0]) < 2.5 * truth[0]


def test_with_one_use_a_document_the_interval_is_wilsons():
    hits = (np.arange(400) < 100).astype(int)[:, None]
    ends = proportions(hits, np.ones(400, int), np.zeros(400, int), 1)[1:]
    assert ends.ravel() == pytest.approx([0.2101, 0.2947], abs=3e-4)


def test_a_step_is_dated_inside_its_interval():
    rng, times = np.random.default_rng(0), np.arange(100)
    shares, design = np.where(times < 60, 0.1, 0.6), cells(times, ordered=True)
    steps = [best_steps(design, bursty(rng, shares))[0] for _ in range(60)]
    assert {step.rising for step in steps} == {1}
    low, high = np.array([step.interval for step in steps]).T
    assert np.mean((low <= 60) & (high >= 60)) >= 0.93
    assert np.median(high - low) < 15
    assert 0.3 < np.median([step.size for step in steps]) < 0.5


def test_the_largest_rise_is_first_though_more_uses_move_at_another_step():
    # The first sense gives way to three others at 20, and the last takes most uses at 40.
    counts = np.repeat([[9, 0, 0, 0, 0], [0, 3, 3, 3, 0], [0, 1, 1, 1, 6]], 20, axis=0)
    first, *others = best_steps(cells(np.arange(60), ordered=True), counts)
    assert (first.rising, first.at) == (4, 40)
    assert first.size < max(split.size for split in others)


@pytest.mark.parametrize("size", [4, 8])
def test_a_sense_that_flourishes_in_one_middle_period_is_found(size):
    rng, periods = np.random.default_rng(0), np.arange(11).repeat(size)
    shares, uses = np.where(periods == 5, 0.7, 0.05), np.full(len(periods), 30)
    p = [p_of(bursty(rng, shares, 0.1, uses), periods, ordered=True, many=True) for _ in range(20)]
    assert np.median(p) < 0.01


def test_a_few_variable_texts_do_not_stand_out_among_many_steady_ones():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], [10, 100])
    design = np.full(110, 0.4), np.where(groups, 0.02, 0.4), np.full(110, 50)
    p = np.array([p_of(bursty(rng, *design), groups, many=True) for _ in range(1000)])
    assert np.mean(p <= 0.05) <= 0.08
