"""The answer to the third open question, attacked by enumeration, by search and by sampling."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import accumulate, groupby, product

import numpy as np
import sympy
from numpy.random import Generator

from halfspace_reference.lemmas.svm_average import hinge, svm_average, svm_hinge_moments
from halfspace_reference.vectors import exact
from halfspace_spec.claim import Claim
from halfspace_spec.intervals import interval, upper
from halfspace_verification.arrays import Floats
from halfspace_verification.checks.svm.small_supports import (
    SmallSupport,
    lattice_sets,
    named_supports,
)
from halfspace_verification.checks.svm.support_search import climb, moment_score, quantile_score
from halfspace_verification.core.check import (
    Check,
    Counterexample,
    Experiment,
    Outcomes,
    bound_check,
    law_check,
)
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    Point,
    identity_check,
    law_within_bound,
)
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.core.quantile_checks import quantile_check
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.distributions.hard import simplex
from halfspace_verification.registry import Setting, checks_for

TAU, ATOMS, BATCH_SIZE = Fraction(1, 2), 16, 12
HALF: Point = {"C": Fraction(1, 2)}
"""Two atoms and n = 1 need C/2 = 0.528, so a search that cannot refute this is too weak."""


@checks_for("svm-hinge-moments")
def moments(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("svm-hinge-moments")
    detail = "there are (n + 1)⋯(n + p)/p! sets of p among n + p points"
    yield identity_check(claim.id, "algebra", detail, _moment_identities)

    def enumerated() -> Cases:
        for support, n in product(named_supports(), (1, 2, 3, 5, 8, 20)):
            yield from _moments(claim, support, n)

    def searched() -> Cases:
        grid = ((2, 3, 5), (1, 2, 4, 100), (1, 2, 4)) if setting.full else ((3,), (1, 30), (1, 2))
        for m, n, p in product(*grid):
            found = climb(partial(moment_score, claim, n, p), m, setting.full)
            yield from _moments(claim, found, n)

    detail = "pairs, stars and simplices, over all samples of n ≤ 20, for p ≤ 6"
    yield law_within_bound(claim, "enumeration", detail, enumerated, HALF)
    detail = "the worst atoms and masses that climbing finds for each n and p, over all samples"
    yield law_within_bound(claim, "search", detail, searched, HALF)
    detail = "the proof's mean over left-out p-sets, on every separable small set of lattice points"
    left_out = partial(_left_out, setting.full)
    yield law_within_bound(claim, "each-sample", detail, left_out, {"C": Fraction(105, 100)})
    detail = "atoms τe₀ + √(1 − τ²)e_j that are never drawn twice, for n ≤ 10¹² and τ ≥ 10⁻⁴"
    yield law_within_bound(claim, "many-atoms", detail, _many_atoms, {"C": Fraction(49, 100)})

    def draw(implementation: Implementation, rng: Generator, trials: int) -> Outcomes:
        return {"risk": _risks(_batch_vectors(implementation, rng, trials))}

    instance = {"distribution": f"simplex of {ATOMS}", "τ": TAU, "n": BATCH_SIZE}
    experiment = Experiment("svm-hinge-risk", draw, 1024, instance, operations=("svm",))
    at: Point = {"n": BATCH_SIZE, "tau": TAU, "p": 1}
    law = _simplex_risk()
    # The risk of an SVM on a simplex is under 1, so the span need not be the hinge's own.
    tighter = {"C": Fraction(1, 5)}
    yield bound_check(
        claim, "bound/p=1", experiment, "risk", at=at, design=law, too_tight=tighter, law=law
    )
    yield law_check(claim.id, "law/p=1", experiment, "risk", law, tolerance=0.15)


@checks_for("svm-average")
def average(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("svm-average")
    detail = "the Chernoff exponent of an exponential variable, and its inverse"
    yield identity_check(claim.id, "algebra", detail, _average_identities)

    def enumerated() -> Cases:
        for support, n in product(named_supports(), (1, 4)):
            for B in (1, 2, 5, 12) if len(support.masses) == 2 else (1, 2):
                yield from _quantiles(support, n, B)

    def searched() -> Cases:
        grid = ((2, 3, 4), (1, 2, 50), (1, 2)) if setting.full else ((3,), (1, 30), (1, 2))
        for m, n, B in product(*grid):
            found = climb(partial(quantile_score, claim, n, B), m, setting.full)
            yield from _quantiles(found, n, B)

    detail = "every quantile over all samples, on pairs, stars and simplices, for B ≤ 12"
    yield law_within_bound(claim, "enumeration", detail, enumerated, HALF)
    detail = "every quantile, on the worst atoms and masses that climbing finds for each n and B"
    yield law_within_bound(claim, "search", detail, searched, HALF)

    B = 4

    def risks(
        implementation: Implementation, rng: Generator, trials: int
    ) -> tuple[Floats, Callable[[float], bool]]:
        z = _batch_vectors(implementation, rng, trials * B).reshape(trials, B, -1).mean(axis=1)
        points = np.array([exact(atom) for atom in _simplex().units])
        given = exact(z[0]), points, np.array(_simplex().masses), TAU
        return _risks(z), lambda bound: svm_average(*given, Fraction(bound))

    yield quantile_check(
        claim,
        f"bound/B={B}",
        risks,
        at={"n": BATCH_SIZE, "B": B, "tau": TAU, "delta": Fraction(1, 10)},
        too_tight={"C": Fraction(1, 20)},
        instance={"distribution": f"simplex of {ATOMS}"},
        operations=("svm",),
    )


def _moments(claim: Claim, support: SmallSupport, n: int) -> Cases:
    law = support.hinge_law(n)
    for p in range(1, 7):
        at: Point = {"n": n, "p": p, "tau": support.tau}
        if svm_hinge_moments(law, p, upper(claim.enclose(**at))):
            raise Counterexample("a moment is over the bound", {"distribution": support, **at})
        yield at, sum((chance * risk**p for risk, chance in law), Fraction(0))


def _left_out(full: bool) -> Cases:
    """F_p(S) over its number of terms. The proof bounds it for each sample, not just on average.

    The bound is proportional to τ^(−2p), so one set for each size and p is the tightest.
    """
    for size, same_size in groupby(lattice_sets(full), lambda support: len(support.examples)):
        supports = list(same_size)
        for p in range(1, size):
            means = ((_mean_product(support, p), support.tau) for support in supports)
            mean, tau = max(means, key=lambda each: each[0] * each[1] ** (2 * p))
            yield {"n": size - p, "p": p, "tau": tau}, mean


def _mean_product(support: SmallSupport, p: int) -> Fraction:
    products = [math.prod(losses) for losses in support.removals.values() if len(losses) == p]
    return Fraction(sum(products), len(products))


def _many_atoms() -> Cases:
    """The SVM of n such atoms is their mean, and each fresh atom has the same loss under it."""
    for n, tau in product((10**j for j in range(13)), (Fraction(1, 10**j) for j in range(1, 5))):
        norm = interval(tau**2 + (1 - tau**2) / n) ** 0.5
        yield {"n": n, "p": 1, "tau": tau}, 1 - interval(tau) / norm


def _quantiles(support: SmallSupport, n: int, B: int) -> Cases:
    """The claim holds for every δ just when each risk h is within the bound at δ = Pr[H ≥ h]."""
    risks, chances = zip(*support.hinge_law(n, B), strict=True)
    for risk, delta in zip(risks, accumulate(chances), strict=True):
        yield {"n": n, "B": B, "tau": support.tau, "delta": delta}, risk


def _simplex() -> Finite:
    return simplex(TAU, Fraction(1, ATOMS + 1))


def _batch_vectors(implementation: Implementation, rng: Generator, count: int) -> Floats:
    return implementation.svm(_simplex().atoms[rng.integers(ATOMS, size=(count, BATCH_SIZE))])


def _risks(vectors: Floats) -> Floats:
    losses: Floats = hinge(vectors[:, None], _simplex().units, float(TAU))
    return losses @ _simplex().probabilities


def _simplex_risk() -> float:
    """E H_τ in closed form. With j atoms seen, the SVM is their mean, and only the rest lose."""
    m, n, t2, total = ATOMS, BATCH_SIZE, float(TAU) ** 2, 0.0
    for j in range(1, n + 1):
        onto = sum((-1) ** i * math.comb(j, i) * (j - i) ** n for i in range(j))
        margin = math.sqrt(t2 + (1 - t2) * (m - j) / (j * (m - 1)))
        loss = 1 - (t2 - (1 - t2) / (m - 1)) / (margin * float(TAU))
        total += math.comb(m, j) * onto / m**n * (m - j) / m * loss
    return total


def _moment_identities() -> list[Identity]:
    n, p = sympy.symbols("n p", positive=True, integer=True)
    ordered = sympy.binomial(n + p, p) * sympy.factorial(p)
    return [(ordered, sympy.factorial(n + p) / sympy.factorial(n))]


def _average_identities() -> list[Identity]:
    s, u, r = sympy.symbols("s u r", positive=True)
    exponent = -sympy.log(1 - s) - s * (1 + u)
    (best,) = sympy.solve(exponent.diff(s), s)
    excess = r + r**2 / 2
    gap = excess - sympy.log(1 + excess) - r**2 / 2
    return [
        (best, u / (1 + u)),
        (sympy.exp(exponent.subs(s, best) + u), 1 + u),
        (gap.diff(r), r**2 / 2 / (1 + excess)),
    ]
