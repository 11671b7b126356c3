"""The witnesses of the two errata of Appendix F."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import permutations, product

import numpy as np
from numpy.random import Generator

from halfspace_reference.lemmas.privacy import least_beta
from halfspace_reference.privacy_reduction import privacy_reduction
from halfspace_reference.shared import Shared
from halfspace_spec.claim import Claim
from halfspace_spec.claims import errata
from halfspace_spec.expressions import enclose
from halfspace_spec.intervals import Interval
from halfspace_spec.parameters.privacy import PrivateParameters
from halfspace_spec.schedules.search import least
from halfspace_verification.checks.correlated_sampling import one_by_one
from halfspace_verification.checks.privacy import POINTS, TINY_NET, tiny_law
from halfspace_verification.checks.witnesses import against, witness_check
from halfspace_verification.core.check import Check, ExactCanary, ExactCheck, Finding, SampledCheck
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.statistics.assertions import AtMost
from halfspace_verification.verdicts import Verdict

RHO, DELTA = Fraction(3, 10), Fraction(1, 20)
SUPPORT = 64
LEAK = Fraction(1, 100)


@checks_for("erratum-privacy-range")
def privacy_range(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("erratum-privacy-range")
    yield witness_check(claim, partial(_large_support, claim))

    m = _examples(claim.as_stated)
    instance = {"n": 1, "m": m, "distribution": f"uniform on {SUPPORT} points"}
    runs = one_by_one(claim.id, "disagree", partial(_reduced_runs_differ, m), **instance)
    experiment = replace(runs, chunk=16)
    assertion = AtMost("disagree", claim.value(rho=RHO), design=0.8)
    yield SampledCheck(claim.id, "literal", experiment, assertion, expected=Verdict.REFUTED)


@checks_for("erratum-privacy-source")
def privacy_source(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("erratum-privacy-source")
    yield witness_check(claim, partial(_least_beta, claim, LEAK))
    canary = ExactCanary("a leak of 10⁻⁹", lambda _: _least_beta(claim, Fraction(1, 10**9)))
    yield ExactCheck(claim.id, "repair", lambda _: _least_beta(claim, Fraction(0)), canary=canary)


def _examples(claim: Claim) -> int:
    return math.ceil(Fraction(str(claim.constants["C"].value)) / RHO**2)


def _large_support(claim: Claim) -> Finding:
    """For the claim's constant, whatever it is, find a support on which runs mostly differ."""
    m = _examples(claim)

    def agree(digits: int) -> Interval:
        at = {"m": m, "K": 10**digits, "N": 20 * 10**digits, "delta": DELTA}
        return enclose(errata.SUPPORT_RUNS_AGREE, at)

    digits = least(agree, RHO)
    witness = {"m": m, "K": f"10^{digits}", "N": "20K", "δ": DELTA}
    detail = "a lower bound for every algorithm that names a point of the support"
    return against(claim.enclose(rho=RHO), 1 - agree(digits), detail, witness)


def _reduced_runs_differ(m: int, rng: Generator, shared: Shared) -> bool:
    def its_example(kinds: tuple[int, ...]) -> list[Fraction]:
        return [Fraction(kinds == (output,)) for output in range(SUPPORT)]

    samples = rng.multinomial(m, np.full(SUPPORT, 1 / SUPPORT), 2).tolist()
    first, second = (privacy_reduction(its_example, SUPPORT, S, 1, shared) for S in samples)
    return first != second


def _least_beta(claim: Claim, leak: Fraction) -> Finding:
    """Of the private learner on two examples, if it publishes the first with this probability."""
    kinds, ratio = range(len(POINTS)), PrivateParameters(2, TINY_NET, 2).privacy_ratio

    def law(S: tuple[int, int]) -> list[Fraction]:
        published = [leak * (kind == S[0]) for kind in kinds]
        return [(1 - leak) * p for p in tiny_law(2, tuple(sorted(S)))] + published

    def beta(S: tuple[int, int], neighbour: tuple[int, int]) -> Fraction:
        return least_beta(law(S), law(neighbour), ratio)

    pairs = list(product(permutations(kinds, 2), kinds))
    worst = max(max(beta((a, c), (b, c)), beta((c, a), (c, b))) for (a, b), c in pairs)
    detail = "the worst event, on each pair of neighbouring data sets"
    witness = {"e^α": ratio, "chance of publishing": leak}
    return replace(against(claim.enclose(), worst, detail, witness), instances=2 * len(pairs))
