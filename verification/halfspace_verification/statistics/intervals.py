"""Confidence intervals for the mean of independent draws in [0, 1]. None is approximate.

Each misses with probability at most α, both sides together. docs/statistics.md has the proofs.
"""

import math
from collections.abc import Callable

from scipy.special import betainc, betaincc

from halfspace_verification.statistics.budget import ALPHA_EACH
from halfspace_verification.statistics.divergence import means_near

BETS = tuple(2 ** (-j / 2) for j in range(1, 41))
"""The stakes λ of the empirical Bernstein bound, each with an equal share of α."""

TAIL_ERROR = 1e-7
"""The relative error allowed to SciPy's binomial tails. The tests hold them to it with Arb."""


def clopper_pearson(hits: int, trials: int, alpha: float = ALPHA_EACH) -> tuple[float, float]:
    """For draws of 0 or 1, with the number of trials fixed in advance. It is rounded outward.

    The tails are inverted here because SciPy's inverse beta is wrong in places: 1.17 fails at a
    shape of 1000.
    """
    misses, level = trials - hits, alpha / 2 * (1 - TAIL_ERROR)
    low = _edge(lambda p: betainc(hits, misses + 1, p) <= level, 0.0) if hits else 0.0
    high = _edge(lambda p: betaincc(hits + 1, misses, p) <= level, 1.0) if misses else 1.0
    return low, high


def _edge(excluded: Callable[[float], bool], outside: float) -> float:
    """The last float that is excluded, going in from this end of [0, 1]."""
    inside = 1 - outside
    while (middle := (inside + outside) / 2) not in (inside, outside):
        inside, outside = (inside, middle) if excluded(middle) else (middle, outside)
    return outside


def anytime(total: float, trials: int, alpha: float = ALPHA_EACH) -> tuple[float, float]:
    """Robbins's Beta(½, ½) mixture. It holds at every number of trials at once."""
    total = min(max(total, 0.0), trials)
    rest = trials - total
    mixture = math.lgamma(total + 0.5) + math.lgamma(rest + 0.5) - math.lgamma(trials + 1)
    best_fit = sum(part * math.log(part / trials) for part in (total, rest) if part / trials > 0)
    regret = best_fit - mixture + math.log(math.pi)
    return means_near(total / trials, (regret - math.log(alpha)) / trials)


def empirical_bernstein(
    total: float, spread: float, trials: int, alpha: float = ALPHA_EACH
) -> tuple[float, float]:
    """Also valid at every number of trials, and narrower than `anytime` for a small variance.

    `spread` is Σ (x − c)², for any centre c in [0, 1] that was fixed before the draws.
    """
    level = math.log(2 * len(BETS) / alpha)
    radius = min((level - (math.log1p(-bet) + bet) * spread) / bet for bet in BETS) / trials
    return max(0.0, total / trials - radius), min(1.0, total / trials + radius)


def narrower(total: float, spread: float, trials: int, alpha: float) -> tuple[float, float]:
    """What `anytime` and `empirical_bernstein` both allow, for draws of unknown variance."""
    both = anytime(total, trials, alpha / 2), empirical_bernstein(total, spread, trials, alpha / 2)
    lows, highs = zip(*both, strict=True)
    return max(lows), min(highs)
