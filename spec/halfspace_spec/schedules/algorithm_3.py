"""Proved parameters for Algorithm 3. The proofs are in spec/algorithm-3.md."""

import math
from fractions import Fraction

from halfspace_spec.claims.algorithm_3 import COARSE_NET, LEMMA_5_2, LEMMA_B_6
from halfspace_spec.intervals import Interval, context, interval, lower, upper
from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.finite_class import MistakeTest
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.numbers import FRACTION_BITS, GAUSSIAN_BITS, require_positive
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules import finite_class
from halfspace_spec.schedules.finite_class import DRAW_BIAS, amount, log
from halfspace_spec.schedules.precision import DEFAULT_DIMENSION, require_affordable
from halfspace_spec.schedules.schedule import BudgetLine, Schedule
from halfspace_spec.schedules.search import least

KAPPA = Fraction(7, 8)
COARSE_RADIUS = Fraction(121, 250)
"""A point this near to a unit vector has cosine at least √(1 − r²) > κ to it."""

CAP_BITS = 96


def sharp(target: Target, dimension: int = DEFAULT_DIMENSION) -> Schedule[Algorithm3Parameters]:
    """A net of constant radius, and the least k whose best point passes often enough."""
    require_precision(target.tau, dimension)
    delta = target.delta

    def parameters_at(k: int) -> Algorithm3Parameters:
        net = NetParameters(k, COARSE_RADIUS)
        log2_draws = finite_class.enough_draws(log_size(net), delta / 10)
        width = finite_class.least_width(log2_draws, target.rho)
        window = finite_class.window_from(math.ceil(width**2 / 50), width)
        n = finite_class.enough_samples(window, log2_draws, target.epsilon, delta / 100)
        return Algorithm3Parameters(n, net, window, log2_draws)

    def best_point_fails(p: Algorithm3Parameters) -> tuple[Fraction, Fraction]:
        """Markov's inequality on its mistakes: those of the projection, and those of rounding."""
        iv, (j0, j1) = context(), (p.window.j0, p.window.j1)
        markov = upper(p.samples * iv.sqrt(interval(j0 + 2) / (j1 + 3)) / j0) * DRAW_BIAS
        projection, rounding = best_point_errs(p.k, target, dimension)
        return markov * projection, markov * rounding

    def fails_at(k: int) -> Interval:
        return interval(sum(best_point_fails(parameters_at(k))))

    p = parameters_at(least(fails_at, delta * Fraction(89, 100)))
    projection, rounding = best_point_fails(p)
    budget = (
        *_learner_budget(p, target, target.epsilon),
        BudgetLine("delta", "coarse-net", "the net point nearest to Aw* fails", projection),
        BudgetLine("delta", "theorem-1.6", "finite precision", rounding),
    )
    return Schedule("sharp", target, dimension, p, budget)


def paper(target: Target, dimension: int = DEFAULT_DIMENSION) -> Schedule[Algorithm3Parameters]:
    """Section 5 step by step: a (τ/20)-net, and the learner at ε/10, ρ/10 and δ/10."""
    require_precision(target.tau, dimension)
    tau, delta = target.tau, min(target.delta, target.rho, target.epsilon / 2)
    s, n = tau / 100, 0
    enough = 1
    while enough > n:  # k grows with log n, so this ends after a few steps
        n = enough
        epsilon_prime = delta / (10 * n)
        delta_jl = epsilon_prime**2 / 10
        scale = LEMMA_B_6.enclose(k=0, tau=tau)
        k = math.ceil(4 * upper(log(scale / interval(delta_jl))) / (s**2 - s**3))
        net = NetParameters(k, tau / 20)
        log2_draws = finite_class.enough_draws(log_size(net), delta / 10)
        window = finite_class.window_from(1, finite_class.least_width(log2_draws, target.rho / 10))
        enough = math.ceil(20 * window.j1 / target.epsilon)

    p = Algorithm3Parameters(n, net, window, log2_draws)
    distorted = upper(LEMMA_5_2.enclose(k=k, tau=tau, epsilon_prime=epsilon_prime))
    budget = (
        *_learner_budget(p, target, target.epsilon / 10),
        BudgetLine("delta", "lemma-5.2", "A distorts more than ε′ of the population", distorted),
        BudgetLine("delta", "net-margin-chain", "an example lies outside G_A", n * epsilon_prime),
        BudgetLine("delta", "theorem-1.6", "finite precision", 2 * n * delta_jl),
    )
    return Schedule("paper", target, dimension, p, budget)


def best_point_errs(k: int, target: Target, dimension: int) -> tuple[Fraction, Fraction]:
    """Pr[the coarse net's point for Aw* is charged on an example]: for A, and for its rounding."""
    # A smaller margin is a weaker hypothesis, and keeps 1 − τ² well clear of 0.
    tau = min(target.tau, 1 - Fraction(1, 2**24))
    # Each of the three events of the rounding argument gets this probability.
    rare = target.delta * target.epsilon / 10**6
    y = log(1 / rare)
    gamma = _rounding_noise(k, y, dimension) * context().exp(y / k + 0.5)
    kappa = max(KAPPA - upper(gamma) / tau, Fraction(0))
    return amount(COARSE_NET.enclose(CAP_BITS, k=k, tau=tau, kappa=kappa), rare), 3 * rare


def log_size(net: NetParameters) -> Interval:
    """An upper bound on ln|H|, from Σ_z exp(−t‖z‖²) and Poisson summation."""
    iv = context()
    spread = interval(Fraction(2 * net.norm_limit, net.k))
    aliasing = 3 * iv.exp(-(iv.pi**2) * interval(min(lower(spread), Fraction(10))))
    return net.k * ((1 + iv.log(iv.pi * spread)) / 2 + aliasing)


def _learner_budget(
    p: Algorithm3Parameters, target: Target, epsilon: Fraction
) -> tuple[BudgetLine, ...]:
    differ = upper(finite_class.disagreement(p.window, p.log2_draws))
    missed = amount(finite_class.missed(log_size(p.net), p.log2_draws), target.delta)
    bad = finite_class.bad_one_passes(MistakeTest(p.samples, p.window), p.log2_draws, epsilon)
    return (
        BudgetLine("epsilon", "proposition-5.1", "the error of a point that passes", epsilon),
        BudgetLine("rho", "shared-threshold", "the first point to pass differs", differ),
        BudgetLine("delta", "proposition-5.1", "the search misses the best point", missed),
        BudgetLine("delta", "proposition-5.1", "a bad point passes", amount(bad, target.delta)),
    )


def _rounding_noise(k: int, y: Interval, dimension: int) -> Interval:
    """η/√k: outside probability 2e^−y, finite precision moves a score by at most η."""
    return context().sqrt(2 * log(2) + 4 * y / k) * interval(_resolution(dimension))


def _resolution(dimension: int) -> Fraction:
    return Fraction(1, 2 << GAUSSIAN_BITS) + Fraction(4 * dimension, 1 << FRACTION_BITS)


def require_precision(tau: Fraction, dimension: int) -> None:
    require_positive(dimension=dimension)
    cause = "tau is too small for the margin lost to rounded Gaussians and truncated examples"
    require_affordable(_resolution(dimension), tau / 4, cause)
