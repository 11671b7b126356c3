"""Definition F.1 and Proposition F.3, on a private learner that is small enough to enumerate."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, combinations_with_replacement, product

import numpy as np
from numpy.random import Generator

from halfspace_reference.algorithm_3 import lift
from halfspace_reference.lemmas.privacy import definition_f_1
from halfspace_reference.net import net_of
from halfspace_reference.privacy_reduction import privacy_reduction, subsampled_law
from halfspace_reference.private_learner import output_law
from halfspace_reference.projection import JLMatrix, jl_matrix
from halfspace_reference.shared import Shared
from halfspace_reference.vectors import example
from halfspace_spec.claim import Claim
from halfspace_spec.intervals import as_float, lower
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.privacy import PrivateParameters
from halfspace_spec.schedules import privacy
from halfspace_spec.schedules.finite_class import log
from halfspace_verification.checks.correlated_sampling import binomial, disagreement
from halfspace_verification.core.check import (
    Canary,
    Check,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    Outcomes,
    SampledCheck,
    fresh_seed,
)
from halfspace_verification.core.exact_checks import Cases, Point, law_within_bound
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.statistics.assertions import AtMost

TINY_NET = NetParameters(2, Fraction(9, 10))
OUTPUTS = net_of(TINY_NET).size

POINTS = ((1, 0), (-3, 4), (-1, 0), (1, -2))
"""Rows y·x. The first two have a margin; the third is the first under the other label."""

TWO_POINTS = Finite.of("two-points", np.array(POINTS[:2], float))


@cache
def _matrix() -> JLMatrix:
    return jl_matrix(Shared("example"), 2, 2)


@cache
def tiny_law(scale: int, kinds: tuple[int, ...]) -> Sequence[Fraction]:
    """The private learner on the twelve-point net with one fixed matrix, on these `POINTS`."""
    S = np.array([example(POINTS[kind]) for kind in kinds])
    return output_law(S, PrivateParameters(len(kinds), TINY_NET, scale), _matrix())


@checks_for("definition-f.1")
def neighbours(setting: Setting) -> Iterator[Check]:
    claim, sizes = setting.claim("definition-f.1"), (1, 2, 3, 8 if setting.full else 5)

    def decide(variant: Claim) -> Finding:
        findings = [_on_neighbours(variant, n, scale) for n, scale in product(sizes, (2, 3, 10))]
        worst = max(findings, key=lambda f: (not f.holds, (f.value or 1) / (f.bound or 1)))
        return replace(worst, instances=sum(each.instances or 0 for each in findings))

    halved = claim.with_constants(C=Fraction(1, 2))
    canary = ExactCanary("half of α", lambda _: decide(halved))
    instance = {"examples": sizes, "s": (2, 3, 10), "points": POINTS, "outputs": OUTPUTS}
    yield ExactCheck(
        claim.id, "neighbours", lambda _: decide(claim), canary=canary, instance=instance
    )


def _on_neighbours(claim: Claim, n: int, scale: int) -> Finding:
    bound = claim.enclose(alpha=log(PrivateParameters(n, TINY_NET, scale).privacy_ratio))
    kinds, largest, tried = range(len(POINTS)), Fraction(1), 0
    for rest in combinations_with_replacement(kinds, n - 1):
        for changed in combinations(kinds, 2):
            tried += 1
            p, q = (tiny_law(scale, tuple(sorted((*rest, kind)))) for kind in changed)
            largest = max(largest, *(max(a / b, b / a) for a, b in zip(p, q, strict=True)))
            if definition_f_1(p, q, lower(bound)):
                witness = {"s": scale, "common points": rest, "the other point": changed}
                detail = "an event tells two neighbouring data sets apart"
                return Finding(False, detail, as_float(bound), float(largest), witness)
    detail = "every event, on every two neighbouring data sets of the points"
    at = {"s": scale, "examples": n}
    return Finding(True, detail, as_float(bound), float(largest), at, instances=tried)


@checks_for("proposition-f.3")
def reduction(setting: Setting) -> Iterator[Check]:
    claim, law = setting.claim("proposition-f.3"), partial(tiny_law, 2)
    ratio = PrivateParameters(1, TINY_NET, 2).privacy_ratio

    def x(n: int, m: int) -> Point:
        return {"x": privacy.spread(m, privacy.subsampled_ratio(ratio, n, m))}

    def cases() -> Cases:
        for n, m in ((1, 4), (1, 12), (2, 16)):
            mixed = [subsampled_law(law, OUTPUTS, (c, 0, m - c), n) for c in range(m + 1)]
            yield x(n, m), disagreement(mixed, binomial(m, Fraction(1, 2)))

    detail = "the private learner on a point with a random label, over every pair of samples"
    yield law_within_bound(claim, "replicability/exact", detail, cases, {"C": Fraction(1, 8)})
    canary = ExactCanary("the law on one example fewer", lambda _: _keeps_the_law(1))
    yield ExactCheck(claim.id, "accuracy/exact", lambda _: _keeps_the_law(0), canary=canary)

    # On n examples the private learner fails with probability 0.158, and δ is twice that.
    n, delta = 4, 0.32
    m = privacy.reduction_samples(n, ratio, Fraction(3, 10))
    wrong = [TWO_POINTS.error(lift(point, _matrix())) > 0 for point in net_of(TINY_NET)]

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        def pair_of_runs(size: int) -> list[int]:
            shared, counts = Shared(fresh_seed(rng)), rng.binomial(size, 0.5, 2).tolist()
            return [privacy_reduction(law, OUTPUTS, (c, size - c), n, shared) for c in counts]

        proved, weakened = (
            np.array([pair_of_runs(size) for _ in range(trials)]) for size in (m, n)
        )
        return {
            "disagree": proved[:, 0] != proved[:, 1],
            "inaccurate": np.take(wrong, proved[:, 0]),
            "spoiled": weakened[:, 0] != weakened[:, 1],
        }

    instance = {"n": n, "m": m, "e^α": ratio, "distribution": TWO_POINTS.name}
    experiment = Experiment(claim.id, draw, 32, instance)
    agrees = AtMost("disagree", claim.value(**x(n, m)), design=0.02)
    laws = [subsampled_law(law, OUTPUTS, (c, n - c), n) for c in range(n + 1)]
    rate = float(disagreement(laws, binomial(n, Fraction(1, 2))))
    unreduced = Canary("ρ/10, with m = n", AtMost("spoiled", 0.03, design=rate))
    yield SampledCheck(claim.id, "replicability/literal", experiment, agrees, unreduced)
    accurate = AtMost("inaccurate", delta, design=0.16)
    tight = Canary("δ/10", replace(accurate, bound=delta / 10))
    yield SampledCheck(claim.id, "accuracy/literal", experiment, accurate, tight)


def _keeps_the_law(fewer: int) -> Finding:
    """Averaged over the sample, the reduction has the output law of the private algorithm."""
    masses, law = (Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)), partial(tiny_law, 2)

    def samples(size: int) -> Iterator[tuple[tuple[int, ...], Fraction]]:
        orders = Counter(tuple(sorted(each)) for each in product(range(3), repeat=size))
        for kinds, ways in orders.items():
            yield kinds, ways * math.prod((masses[kind] for kind in kinds), start=Fraction(1))

    sizes = (2, 2), (2, 6), (3, 5)
    for n, m in sizes:
        private = sum(p * np.array(law(kinds)) for kinds, p in samples(n - fewer))
        reduced = sum(
            p * np.array(subsampled_law(law, OUTPUTS, [*map(kinds.count, range(3))], n))
            for kinds, p in samples(m)
        )
        if not np.array_equal(private, reduced):
            return Finding(False, "the two output laws differ", witness={"n": n, "m": m})
    detail = "the two output laws are equal, on three points and for m up to 6"
    return Finding(True, detail, instances=len(sizes))
