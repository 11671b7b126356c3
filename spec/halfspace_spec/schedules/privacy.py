"""Proved parameters for Propositions F.2, F.3 and 1.5. The proofs are in spec/privacy.md."""

import math
from fractions import Fraction
from functools import lru_cache

from halfspace_spec.claims.privacy import STABLE_WEIGHTS
from halfspace_spec.intervals import Interval, interval, upper
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.numbers import require_positive
from halfspace_spec.parameters.privacy import PrivateParameters
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules import algorithm_3
from halfspace_spec.schedules.finite_class import DRAW_BIAS, log
from halfspace_spec.schedules.precision import DEFAULT_DIMENSION
from halfspace_spec.schedules.schedule import BudgetLine, Schedule
from halfspace_spec.schedules.search import least

THETA = Fraction(1, 5)
"""The best net point may err on this share of ε, on the sample."""

NET_SHARE = Fraction(9, 10)
"""The share of δ for the event that it errs on more."""


def private(
    target: Target, alpha: Fraction, dimension: int = DEFAULT_DIMENSION
) -> Schedule[PrivateParameters]:
    """Proposition F.2: (α, 0)-private and accurate. The target's ρ plays no part."""
    require_positive(alpha=alpha)
    # The ratio (s/(s − 1))² is at most e^α, since ln(1 + u) ≤ u.
    return _accurate(target, math.ceil(2 / alpha) + 1, dimension)


@lru_cache(maxsize=1024)
def replicable(target: Target, dimension: int = DEFAULT_DIMENSION) -> Schedule[PrivateParameters]:
    """Proposition 1.5: the least scale at which the same learner is also ρ-replicable."""

    def spread_at(scale: int) -> Fraction:
        return spread(_accurate(target, scale, dimension).parameters.samples, _step(scale))

    scale = least(lambda s: interval(spread_at(s)), _largest_spread(target.rho), start=2)
    accurate = _accurate(target, scale, dimension)
    differ = min(upper(STABLE_WEIGHTS.enclose(x=spread_at(scale))), target.rho)
    line = BudgetLine("rho", "stable-weights", "the two runs take different draws", differ)
    return Schedule("sharp", target, dimension, accurate.parameters, (*accurate.budget, line))


def reduction_samples(n: int, privacy_ratio: Fraction, rho: Fraction) -> int:
    """Proposition F.3: the m for an algorithm on n examples with e^α = `privacy_ratio`."""
    return least(
        lambda m: interval(spread(m, subsampled_ratio(privacy_ratio, n, m))),
        _largest_spread(rho),
        start=n,
    )


def subsampled_ratio(privacy_ratio: Fraction, n: int, m: int) -> Fraction:
    """The e^α of an algorithm that is run on a random n of m examples."""
    return 1 + (privacy_ratio - 1) * n / m


def spread(m: int, r: Fraction) -> Fraction:
    """The x of `stable-weights`."""
    return m * (r - 1) ** 2 / (4 * r)


def _step(scale: int) -> Fraction:
    return Fraction(scale, scale - 1)


def _largest_spread(rho: Fraction) -> Fraction:
    """The x at which the bound of `stable-weights` is ρ."""
    C = STABLE_WEIGHTS.constants["C"].value
    return rho**2 / (Fraction(C.p, C.q) ** 2 + rho**2)


def _accurate(target: Target, scale: int, dimension: int) -> Schedule[PrivateParameters]:
    epsilon, rest = target.epsilon, target.delta * (1 - NET_SHARE)
    net, misses = _net(target, dimension)
    exponent = upper(algorithm_3.log_size(net) + log(DRAW_BIAS**2 / rest))
    m = math.ceil(exponent / (epsilon * (Fraction(1, scale) - THETA / (scale - 1))))
    budget = (
        BudgetLine("epsilon", "exponential-mechanism", "the error of the point drawn", epsilon),
        BudgetLine("delta", "coarse-net", "the net point nearest to Aw* errs often", misses),
        BudgetLine("delta", "exponential-mechanism", "a bad point is drawn", rest),
    )
    return Schedule("sharp", target, dimension, PrivateParameters(m, net, scale), budget)


@lru_cache(maxsize=1024)
def _net(target: Target, dimension: int) -> tuple[NetParameters, Fraction]:
    """The coarse net of Algorithm 3, and the chance that its best point errs on over θε."""
    algorithm_3.require_precision(target.tau, dimension)

    def misses(k: int) -> Interval:
        q = sum(algorithm_3.best_point_errs(k, target, dimension))
        return interval(q / (THETA * target.epsilon))

    k = least(misses, target.delta * NET_SHARE)
    return NetParameters(k, algorithm_3.COARSE_RADIUS), upper(misses(k))
