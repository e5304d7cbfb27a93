"""Shares with their 95% intervals: as they were counted, and as audits correct them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ..model import Audit, Senses, Z, evidence, wilson
from ._design import Design
from ._permutation import Floats, Integers

_BY_CHANCE = 1.5  # the design effect that independent uses often show
_WEAKEST = 0.2  # squared correlation of tags and answers that is allowed for


def by_period(design: Design, counts: Integers) -> list[Floats]:
    """Each (periods, kinds): the count; the share and its two ends; the same per million."""
    groups, size = design.cells.group, len(design.names)
    shares = proportions(counts, counts.sum(axis=1), groups, size)
    if counts.shape[1] == 1:
        shares[1:] = shares[0]  # An only kind has all the uses, whatever the documents.
    rates = proportions(counts, design.tokens, groups, size, rates=True)
    return [sums(counts, groups, size).astype(int), *shares, *1e6 * rates]


def proportions(
    hits: Integers, trials: Floats, groups: Integers, size: int, rates: bool = False
) -> Floats:
    """(3, size, kinds): each group's proportion, and its low and high end; NaN if it has no trial.

    `hits` is (documents, kinds), out of each document's `trials`. The interval is Wilson's, for
    the trials divided by a design effect (Korn and Graubard). That is the larger of the group's
    own, and the one that the correlation within documents, pooled over the groups, predicts: a
    group of few documents cannot show how much documents differ. `rates` differ in proportion to
    their size, so for them the coefficient of variation is what is pooled.
    """
    y, n, groups = hits[trials > 0] * 1.0, trials[trials > 0, None] * 1.0, groups[trials > 0]
    documents = np.bincount(groups, minlength=size)[:, None]
    total, squares = (np.maximum(sums(v, groups, size), 1) for v in (n, n * n))
    share = sums(y, groups, size) / total
    freedom = len(n) - int(np.count_nonzero(documents))
    if freedom < max(2, len(n) / 10):
        # Hardly a group has two documents, so their differences must stand for the documents'.
        rho, freedom = _intraclass_correlation(y, n, np.zeros_like(groups), 1), max(len(n) - 1, 1)
    else:
        rho = _intraclass_correlation(y, n, groups, size)
    if rates:
        usual = (total * share**2).sum(axis=0) / np.maximum((total * share).sum(axis=0), 1)
        rho = np.minimum(rho * (share + 2 / total) / np.maximum(usual, 1e-300), 1) * (usual > 0)
    scatter = sums((y - share[groups] * n) ** 2, groups, size)
    own = documents / np.maximum(documents - 1, 1) * scatter / total
    effect = np.maximum(1 + rho * (squares / total - 1), own / np.maximum(share - share**2, 1e-12))
    low, high = wilson(share, scipy.special.stdtrit(freedom, 0.975) ** 2 * effect / total)
    return np.where(documents > 0, [share, low.clip(0, share), high.clip(share, 1)], np.nan)


def sums(values: Floats, groups: Integers, size: int) -> Floats:
    """(size, columns): the sum of each group's rows."""
    return np.column_stack([np.bincount(groups, column, size) for column in values.T])


def _intraclass_correlation(y: Floats, n: Floats, groups: Integers, size: int) -> Floats:
    """Each kind's intraclass correlation, by analysis of variance; 1 if nothing shows it."""
    total = np.maximum(sums(n, groups, size), 1)
    share, documents = sums(y, groups, size) / total, np.bincount(groups, minlength=size)[:, None]
    # A group in which the kind is absent, or is all there is, says nothing of its spread.
    varied = (share > 0) & (share < 1)
    between = ((y - share[groups] * n) ** 2 / n).sum(axis=0)
    within = (y - y * y / n).sum(axis=0)
    freedom = (varied * (documents - 1)).sum(axis=0)
    inner = within / np.maximum((varied * (total - documents)).sum(axis=0), 1)
    reach = (varied * (total - sums(n * n, groups, size) / total)).sum(axis=0)
    outer = np.maximum(between - freedom * inner, 0) / np.maximum(reach, 1e-12)
    return np.where(freedom > 0, outer / np.maximum(outer + inner, 1e-300), 1)


class Answers(NamedTuple):
    """Audit `audits[i]` judged use `uses[i]`. `senses[i]` is (3, senses): see `Judged`."""

    uses: Integers
    audits: Integers
    weights: Floats
    senses: Floats


def corrected(
    audits: Sequence[Audit], senses: Senses, periods: Integers, shares: Floats
) -> tuple[Floats, int]:
    """The corrected shares, NaN in a period that no audit covers, and the passages they rest on.

    This is prediction-powered inference (Angelopoulos and others, 2023), stratified by period and
    tag. The audited passages of one period with one tag show what such uses really mean, and the
    corrected share is the sum over the tags, each weighted by its uses. So errors may differ by
    period, and it does not matter whether the sample was drawn by period or sense.

    `shares` are the tags' `proportions`, and `periods` has that of each of the senses' positions.
    """
    result, read = np.full(shares.shape, np.nan), 0
    given = list(map(evidence, audits))
    for period in range(shares.shape[1] if audits else 0):
        here = periods == period
        positions, by_user, parts = senses.positions[here], senses.by_user[here], []
        earlier = by_user.copy()
        for k, (judged, inside, tagged) in enumerate(given):
            if inside[here].all() and (own := np.isin(judged.positions, positions)).any():
                uses = positions.searchsorted(judged.positions[own])
                said = np.stack([judged.likely, judged.certain, judged.possible], axis=1)[own]
                parts.append((uses, np.full(len(uses), k), judged.weights[own], said))
                earlier &= tagged[here]
        if parts:
            answers = Answers(*map(np.concatenate, zip(*parts, strict=True)))
            tags = senses.labels[here]
            # Tags that were taught from these very passages do not predict them: then the answers
            # alone stand for all the uses that they were drawn from.
            taught = by_user[answers.uses].any()
            strata = np.where(earlier, -1, 0) if taught else np.where(by_user, -1, tags)
            result[:, period] = in_a_period(tags, strata, answers, shares[:, period])
            read += len(np.unique(answers.uses))
    return result, read


def in_a_period(tags: Integers, strata: Integers, answers: Answers, shares: Floats) -> Floats:
    """`strata` has each use's stratum, or -1 where its tag is known to be right.

    The errors of the audit and of having only these texts are independent, and add in squares.
    """
    share, low, high = _among_these_uses(tags, strata, answers)
    p, end = shares[0], np.where(shares[0] > 0.5, shares[1], shares[2])
    effect = (end - p) ** 2 / np.maximum(end * (1 - end), 1e-12) * len(tags) / Z**2
    # Errors hide a part of how far texts differ (Spearman's attenuation).
    both = np.eye(len(p))[tags[answers.uses]], answers.senses[:, 0]
    x, y = (v - np.average(v, axis=0, weights=answers.weights) for v in both)
    xx, xy, yy = (answers.weights @ v + 1e-9 for v in (x * x, x * y, y * y))
    effect += (effect - _BY_CHANCE).clip(0) * (1 / (xy**2 / xx / yy).clip(_WEAKEST, 1) - 1)
    least, most = wilson(share, Z**2 * effect / len(tags))
    below, above = np.hypot(share - low, share - least), np.hypot(high - share, most - share)
    return np.array([share, share - below, share + above]).clip(0, 1)


def _among_these_uses(tags: Integers, strata: Integers, answers: Answers) -> Floats:
    """Each sense's share with its interval, which is a point once every use has been judged."""
    n = answers.senses.shape[2]
    sizes = np.bincount(strata[strata >= 0], minlength=n)
    # A stratum with no answer is taken as tagged, and could be anything.
    means = np.stack([np.eye(n), np.zeros((n, n)), np.ones((n, n))], axis=1)
    effective = np.full(n, 1e-9)
    for stratum in np.unique(strata[answers.uses]):
        uses, audits, w, said = (part[strata[answers.uses] == stratum] for part in answers)
        # Each audit counts by its passages, and a passage that several have judged counts once.
        w = w * np.bincount(audits)[audits] / np.bincount(audits, w)[audits]
        w /= np.bincount(uses)[uses]
        means[stratum] = np.average(said, axis=0, weights=w)
        w = np.bincount(uses, w)
        unread = 1 - np.count_nonzero(w) / sizes[stratum]
        effective[stratum] = w.sum() ** 2 / (w @ w) / max(unread, 1e-9)
    known, weights = np.bincount(tags[strata < 0], minlength=n) / len(tags), sizes / len(tags)
    likely, certain, possible = known + np.tensordot(weights, means, 1)
    below = _margin(means[:, 1], weights, effective)
    above = _margin(1 - means[:, 2], weights, effective)
    return np.array([likely, certain - below, possible + above])


def _margin(p: Floats, weights: Floats, n: Floats) -> Floats:
    """How far the score interval of the sum `weights @ p` reaches below it.

    `p` is (strata, senses), from `n` trials each. The likeliest proportions `q` that have a lower
    sum solve n (p - q) = m w q (1 - q) for some multiplier m, and the score is m times the fall.
    """
    low, high = np.full(p.shape[1], -10.0), np.full(p.shape[1], 30.0)
    for _ in range(25):
        m = np.exp(middle := (low + high) / 2)
        a = np.outer(weights / n, m)
        fall = weights @ (p - 2 * p / (1 + a + np.sqrt((1 - a) ** 2 + 4 * a * (1 - p).clip(0))))
        short = m * fall < Z**2
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return fall
