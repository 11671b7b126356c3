"""Correlated sampling, the exponential mechanism, and the stability of both."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product

from numpy.random import Generator

from halfspace_reference.correlated_sampling import (
    correlated_sample,
    exponential_mechanism,
    weight_of,
)
from halfspace_reference.shared import Shared
from halfspace_spec.laws.correlated_sampling import sampled_apart, total_variation
from halfspace_spec.schedules.privacy import spread
from halfspace_verification.core.check import (
    Check,
    Experiment,
    Outcomes,
    bound_check,
    fresh_seed,
    law_check,
)
from halfspace_verification.core.exact_checks import Cases, law_within_bound
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.registry import Setting, checks_for

Weights = Sequence[Fraction]


def tolerance(setting: Setting) -> float:
    """For a law that is sampled through the exact reference, one trial at a time."""
    return 0.05 if setting.full else 0.2


def one_by_one(
    name: str, outcome: str, trial: Callable[[Generator, Shared], bool], **instance: object
) -> Experiment:
    """Each trial runs the reference on a fresh seed."""

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        return {outcome: [trial(rng, Shared(fresh_seed(rng))) for _ in range(trials)]}

    return Experiment(name, draw, 128, instance)


def binomial(m: int, p: Fraction) -> list[Fraction]:
    return [math.comb(m, c) * p**c * (1 - p) ** (m - c) for c in range(m + 1)]


def disagreement(weights: Sequence[Weights], masses: Sequence[Fraction]) -> Fraction:
    """Pr[two runs differ], if a run has `weights[c]` with probability `masses[c]`."""
    pairs = ((c, e) for c in range(len(masses)) for e in range(c))
    return 2 * sum(
        (masses[c] * masses[e] * sampled_apart(weights[c], weights[e]) for c, e in pairs),
        Fraction(0),
    )


@checks_for("correlated-sampling")
def close_distributions(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("correlated-sampling")

    def cases() -> Cases:
        sixths = [_shares(*each) for each in product(range(7), repeat=3) if sum(each) == 6]
        for p, q in product(sixths, repeat=2):
            if p < q:
                yield {"Delta": total_variation(p, q)}, sampled_apart(p, q)

    detail = "every two distributions on three elements with masses in sixths"
    yield law_within_bound(claim, "law-within-bound", detail, cases, {"C": Fraction(99, 100) * 2})

    p, q = _shares(6, 3, 1, 0), _shares(1, 3, 4, 2)

    def apart(_: Generator, shared: Shared) -> bool:
        first, second = (correlated_sample(each.__getitem__, 4, shared) for each in (p, q))
        return first != second

    experiment = one_by_one(claim.id, "apart", apart, p=_shown(p), q=_shown(q))
    law = float(sampled_apart(p, q))
    yield law_check(claim.id, "law", experiment, "apart", law, tolerance(setting) / 2)


@checks_for("exponential-mechanism")
def nearly_cheapest(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("exponential-mechanism")

    def cases() -> Cases:
        for H, s, multiple in product((2, 10, 1000), (2, 5, 100), (1, 4, 16)):
            dear = (H - 1) * weight_of(s * multiple, s)
            yield {"H": H, "s": s, "t": s * multiple}, dear / (1 + dear)

    detail = "one cheapest element, and up to 999 that cost just t more"
    yield law_within_bound(claim, "law-within-bound", detail, cases, {"C": Fraction(99, 100)})

    costs, s, t = (5, 5, 1, 5, 6), 3, 4
    weights = [weight_of(cost, s) for cost in costs]
    law = float(1 - max(weights) / sum(weights))

    def dear(_: Generator, shared: Shared) -> bool:
        return costs[exponential_mechanism(costs.__getitem__, len(costs), s, shared)] >= 1 + t

    experiment = one_by_one(claim.id, "dear", dear, costs=costs, s=s, t=t)
    at, tight = {"H": len(costs), "s": s, "t": t}, {"C": Fraction(1, 4)}
    yield bound_check(
        claim, "bound", experiment, "dear", at=at, design=law, too_tight=tight, law=law
    )
    yield law_check(claim.id, "law", experiment, "dear", law, tolerance(setting))


@checks_for("stable-weights")
def stable_weights(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("stable-weights")

    def weights(m: int, s: int) -> list[Weights]:
        """By the number of heads in m tosses: one element pays for heads, and one for tails."""
        return [[weight_of(heads, s), weight_of(m - heads, s)] for heads in range(m + 1)]

    def cases() -> Cases:
        for m, s, heads in product((1, 4, 12), (3, 8, 30), (Fraction(1, 2), Fraction(1, 5))):
            x = spread(m, Fraction(s, s - 1))
            yield {"x": x}, disagreement(weights(m, s), binomial(m, heads))

    detail = "two elements that pay for the two sides of a coin, over every pair of samples"
    yield law_within_bound(claim, "law-within-bound", detail, cases, {"C": Fraction(1, 2)})

    m, s = 8, 5
    table = weights(m, s)

    def apart(rng: Generator, shared: Shared) -> bool:
        runs = rng.binomial(m, 0.5, 2)
        return len({correlated_sample(table[heads].__getitem__, 2, shared) for heads in runs}) > 1

    experiment = one_by_one(claim.id, "apart", apart, m=m, s=s)
    law = float(disagreement(table, binomial(m, Fraction(1, 2))))
    at, tight = {"x": spread(m, Fraction(s, s - 1))}, {"C": Fraction(1, 4)}
    yield bound_check(
        claim, "bound", experiment, "apart", at=at, design=law, too_tight=tight, law=law
    )


def _shares(*parts: int) -> list[Fraction]:
    return [Fraction(part, sum(parts)) for part in parts]


def _shown(p: Weights) -> str:
    return ", ".join(map(str, p))
