import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from halfspace_verification.statistics.assertions import AtMost, Equals, Measure
from halfspace_verification.statistics.budget import ALPHA_EACH
from halfspace_verification.statistics.divergence import averages_near, divergence, means_near
from halfspace_verification.statistics.intervals import (
    anytime,
    clopper_pearson,
    empirical_bernstein,
    narrower,
)
from halfspace_verification.statistics.power import MOST_TRIALS, smallest_excess, trials_needed
from halfspace_verification.statistics.tally import Tally
from halfspace_verification.verdicts import Verdict

probabilities = st.floats(0.001, 0.999)


def coins(hits, trials):
    return Tally(trials, hits, hits, 0, 1)


def chance_of(verdict, assertion, p, trials):
    """Exactly, by summing the binomial law."""
    hits = np.arange(trials + 1)
    masses = stats.binom.pmf(hits, trials, p)
    likely = hits[masses > 1e-16].tolist()
    given_ = (
        h for h in likely if assertion.verdict(*assertion.interval(coins(h, trials))) is verdict
    )
    return sum(masses[h] for h in given_)


def test_a_run_spends_one_in_a_million_over_1024_intervals():
    assert ALPHA_EACH == 1e-6 / 1024


@given(st.lists(st.floats(-5, 5), min_size=1), st.lists(st.floats(-5, 5)))
def test_tallies_add(first, second):
    tally, x = Tally.of(first) + Tally.of(second), np.array(first + second)
    assert (tally.trials, tally.least, tally.most) == (len(x), x.min(), x.max())
    assert tally.mean == pytest.approx(x.mean(), abs=1e-9)
    assert tally.squares_about(1.5) == pytest.approx(((x - 1.5) ** 2).sum(), abs=1e-9)


def test_nan_lies_outside_every_range():
    assert Tally.of([0.5, math.nan]) == Tally(2, least=-math.inf, most=math.inf)


@given(st.floats(0, 1), probabilities)
def test_divergence_is_scipy_s(p, q):
    assert divergence(p, q) == pytest.approx(stats.entropy([p, 1 - p], [q, 1 - q]), abs=1e-12)


@given(st.floats(0.2, 0.8), st.floats(1e-6, 0.2))
def test_the_inverses_land_just_outside_the_budget(centre, budget):
    for edges, spent in (
        (means_near(centre, budget), lambda edge: divergence(centre, edge)),
        (averages_near(centre, budget), lambda edge: divergence(edge, centre)),
    ):
        assert edges[0] < centre < edges[1]
        assert all(budget <= spent(edge) <= budget * (1 + 1e-5) for edge in edges)


@pytest.mark.parametrize("hits", [0, 1, 17, 39, 40])
def test_clopper_pearson_is_scipy_s(hits):
    expected = stats.binomtest(hits, 40).proportion_ci(0.99)
    assert clopper_pearson(hits, 40, 0.01) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("alpha", [0.05, ALPHA_EACH])
def test_clopper_pearson_covers_exactly(alpha):
    low, high = np.array([clopper_pearson(hits, 120, alpha) for hits in range(121)]).T
    p = np.linspace(0.001, 0.999, 999)[:, None]
    missed = (stats.binom.pmf(np.arange(121), 120, p) * ((p < low) | (p > high))).sum(axis=1)
    assert alpha / 3 < missed.max() <= alpha


@pytest.mark.parametrize("alpha", [0.05, ALPHA_EACH])
def test_the_anytime_interval_covers_at_all_times_at_once(alpha):
    """The exact chance of ever missing, by carrying the law of the paths that have not yet."""
    p, alive = np.array([0.02, 0.1, 0.3, 0.5, 0.93])[:, None], np.ones((5, 1))
    missed = np.zeros(5)
    for n in range(1, 130):
        alive = np.pad(alive * (1 - p), ((0, 0), (0, 1))) + np.pad(alive * p, ((0, 0), (1, 0)))
        low, high = np.array([anytime(hits, n, alpha) for hits in range(n + 1)]).T
        out = (p < low) | (p > high)
        missed += (alive * out).sum(axis=1)
        alive[out] = 0
    assert alpha / 10 < missed.max() <= alpha


@pytest.mark.parametrize(("total", "trials"), [(3, 10), (40.5, 1000), (12, 10**8)])
def test_the_anytime_interval_ends_where_the_mixture_reaches_one_over_alpha(total, trials):
    for m in anytime(total, trials, 0.001):
        prior = special.betaln(total + 0.5, trials - total + 0.5) - special.betaln(0.5, 0.5)
        wealth = prior - total * math.log(m) - (trials - total) * math.log1p(-m)
        assert wealth == pytest.approx(math.log(1000), abs=1e-4)


@pytest.mark.parametrize(("a", "b"), [(0.05, 2), (30, 30)])
def test_both_sequential_intervals_cover_a_bounded_mean_in_simulation(a, b):
    x, mean = np.random.default_rng(1).beta(a, b, (100, 2048)), a / (a + b)
    misses = np.zeros((2, len(x)), bool)
    for n in 2 ** np.arange(1, 12):
        for path, draws in enumerate(x[:, :n]):
            spread = ((draws - 0.4) ** 2).sum()
            both = anytime(draws.sum(), n, 0.1), empirical_bernstein(draws.sum(), spread, n, 0.1)
            misses[:, path] |= [not low <= mean <= high for low, high in both]
    assert misses.mean(axis=1).max() <= 0.1


def test_empirical_bernstein_has_bernstein_s_width():
    n, variance, alpha = 10**7, 0.01, 1e-4
    low, high = empirical_bernstein(0.5 * n, variance * n, n, alpha)
    width = math.sqrt(2 * variance * math.log(80 / alpha) / n)
    assert width < high - 0.5 < 1.03 * width and low == pytest.approx(1 - high)
    assert empirical_bernstein(1, 0, 2) == (0, 1)


@pytest.mark.parametrize(
    ("assertion", "interval", "verdict"),
    [
        (AtMost("x", 0.3, design=0), (0.1, 0.3), Verdict.SUPPORTED),
        (AtMost("x", 0.3, design=0), (0.3, 0.4), Verdict.INCONCLUSIVE),
        (AtMost("x", 0.3, design=0), (0.31, 0.4), Verdict.REFUTED),
        (AtMost("x", 1.0, design=0), (0.1, 0.2), Verdict.VACUOUS),
        (AtMost("x", 1.0, design=0, span=(0, 2)), (0.1, 0.2), Verdict.SUPPORTED),
        (Equals("x", 0.5, 0.25, design=0), (0.25, 0.75), Verdict.SUPPORTED),
        (Equals("x", 0.5, 0.25, design=0), (0.24, 0.5), Verdict.INCONCLUSIVE),
        (Equals("x", 0.5, 0.25, design=0), (0.5, 0.76), Verdict.INCONCLUSIVE),
        (Equals("x", 0.5, 0.25, design=0), (0.51, 0.52), Verdict.REFUTED),
        (Equals("x", 0.5, 0.25, design=0), (0.48, 0.49), Verdict.REFUTED),
    ],
)
def test_verdicts(assertion, interval, verdict):
    assert assertion.verdict(*interval) is verdict


def test_a_span_rescales_each_interval():
    x = np.array([1.0] * 300 + [0.0] * 700)
    wide, span = Tally.of(4 * x - 1), (-1, 3)
    for assertion, unit in (
        (Measure("x", 1000, span=span), clopper_pearson(300, 1000)),
        (Measure("x", 1000, binary=False, span=span), anytime(300, 1000)),
        (AtMost("x", 0, design=1, span=span), anytime(300, 1000)),
        (AtMost("x", 0, design=1, span=span, variance=3), empirical_bernstein(300, 250, 1000)),
    ):
        assert assertion.interval(wide) == pytest.approx(4 * np.array(unit) - 1)


@pytest.mark.parametrize(
    ("assertion", "verdict"),
    [
        (AtMost("x", 0.3, design=0.14), Verdict.SUPPORTED),
        (AtMost("x", 0.1, design=0.0), Verdict.SUPPORTED),
        (AtMost("x", 0.01, design=0.1), Verdict.REFUTED),
        (Equals("x", 0.4, 0.1, design=0.4), Verdict.SUPPORTED),
        (AtMost("x", 0.2, design=0.05, variance=0.0475), Verdict.SUPPORTED),
    ],
)
def test_the_trial_cap_is_enough_and_not_lavish(assertion, verdict):
    cap = trials_needed(assertion)
    assert chance_of(verdict, assertion, assertion.design, cap) >= 1 - 5e-7
    assert chance_of(verdict, assertion, assertion.design, int(0.6 * cap)) < 1 - 5e-7


def test_a_design_on_the_bound_has_no_cap():
    assert trials_needed(AtMost("x", 0.3, design=0.3)) == MOST_TRIALS


@pytest.mark.parametrize(
    ("assertion", "claimed", "sides"),
    [(AtMost("x", 0.1, design=0.05), 0.1, [1]), (Equals("x", 0.7, 0.1, design=0.7), 0.7, [1, -1])],
)
def test_the_smallest_excess_is_seen_and_not_overstated(assertion, claimed, sides):
    excess = smallest_excess(assertion, 2000)

    def power(size):
        return min(chance_of(Verdict.REFUTED, assertion, claimed + s * size, 2000) for s in sides)

    assert power(excess) >= 1 - 1e-6 > power(0.85 * excess)


def test_too_few_trials_see_no_excess():
    assert smallest_excess(AtMost("x", 0.5, design=0.1), 5) is None


def test_an_end_of_empirical_bernstein_is_where_the_best_of_forty_bets_wins():
    bets = 0.5 ** (np.arange(1, 41) / 2)
    for trials, spread in ((100, 0.1), (5000, 900), (10**9, 10**8), (10**13, 2 * 10**12)):
        radius = empirical_bernstein(trials / 2, spread, trials, 0.01)[1] - 0.5
        log_wealth = bets * trials * radius + (np.log1p(-bets) + bets) * spread
        assert log_wealth.max() == pytest.approx(math.log(2 * 40 / 0.01), rel=1e-6)


def test_the_narrower_of_two_intervals_gives_each_half_of_the_budget():
    """With the whole budget, each wealth below would be half as large."""
    bets, trials, alpha = 0.5 ** (np.arange(1, 41) / 2), 5000, 0.01
    radius = narrower(trials / 2, 1.0, trials, alpha)[1] - 0.5
    log_wealth = bets * trials * radius + np.log1p(-bets) + bets
    assert log_wealth.max() == pytest.approx(math.log(2 * 40 * 2 / alpha), rel=1e-6)

    heads = trials // 2  # Coin flips have the largest spread, so the mixture is the narrower.
    high = narrower(heads, heads, trials, alpha)[1]
    mixture = special.betaln(heads + 0.5, heads + 0.5) - special.betaln(0.5, 0.5)
    log_wealth = mixture - heads * math.log(high * (1 - high))
    assert log_wealth == pytest.approx(math.log(2 / alpha), rel=1e-4)


def chance_with_two_values(verdict, assertion, mean, p, trials):
    """Exactly, for outcomes of the designed variance that take their higher value with chance p."""
    gap = math.sqrt(assertion.variance / (p * (1 - p)))
    low, high = mean - p * gap, mean + (1 - p) * gap
    assert assertion.span[0] <= low and high <= assertion.span[1]
    law = stats.binom(trials, p)
    hits = np.arange(law.ppf(1e-12), law.isf(1e-12) + 1)
    tallies = (
        Tally(trials, h * high + (trials - h) * low, h * high**2 + (trials - h) * low**2)
        for h in hits
    )
    return law.pmf(hits) @ [assertion.verdict(*assertion.interval(t)) == verdict for t in tallies]


NARROW = [
    AtMost("x", 1.53, design=1.5, variance=0.04, span=(-2, 6)),
    AtMost("x", 0.102, design=0.1, variance=0.0004, span=(0, 0.3)),
    Equals("x", -0.5, 0.05, design=-0.5, variance=0.02, span=(-3, 2)),
]


@pytest.mark.parametrize("assertion", NARROW)
def test_the_cap_for_a_small_variance_is_enough_and_not_lavish(assertion):
    """The hardest outcomes of a given variance jump, rarely, to the end of their span."""
    jump = assertion.span[1] - assertion.design - 1e-9
    p = assertion.variance / (assertion.variance + jump**2)

    def chance(trials):
        return chance_with_two_values(Verdict.SUPPORTED, assertion, assertion.design, p, trials)

    cap = trials_needed(assertion)
    assert chance(cap) >= 1 - 5e-7 > chance(int(0.6 * cap))


@pytest.mark.parametrize("assertion", NARROW)
@pytest.mark.parametrize("trials", [3000, 30_000])
def test_the_excess_for_a_small_variance_is_seen_and_not_overstated(assertion, trials):
    claimed = assertion.bound if isinstance(assertion, AtMost) else assertion.law

    def power(excess):
        return chance_with_two_values(Verdict.REFUTED, assertion, claimed + excess, 0.5, trials)

    excess = smallest_excess(assertion, trials)
    assert power(excess) >= 1 - 1e-6 > power(0.6 * excess)
