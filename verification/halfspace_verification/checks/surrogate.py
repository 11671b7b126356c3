"""The surrogate loss, the Jensen step and the erratum of Lemma 4.2, all in exact rationals."""

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import sympy

from halfspace_reference.boost_sgd import Candidate, select
from halfspace_reference.lemmas import surrogate as bad
from halfspace_reference.surrogate import Objective, surrogate
from halfspace_reference.vectors import Array, exact
from halfspace_spec.claim import Claim
from halfspace_spec.laws.witness_pair import WitnessPair
from halfspace_spec.parameters.algorithm_2 import Form, SGDParameters
from halfspace_verification.core.check import Check, ExactCanary, ExactCheck, Finding
from halfspace_verification.core.exact_checks import bound_at, claim_check
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.verdicts import Verdict

Cases = Iterator[tuple[bool, Mapping[str, object]]]
"""For each case, whether the bad event happened, and the inputs."""

LEVELS = [Fraction(1, 100), Fraction(1, 2), Fraction(1)]
DIRECTIONS = [exact(v) / 5 for v in ((5, 0), (-5, 0), (3, 4), (-4, 3), (0, -5))]
BALL = [exact([0, 0])] + [v / divisor for v in DIRECTIONS for divisor in (4, 2, 1)]
MASSES = exact([1, 2, 3, 4, 5]) / 15
DOMAIN = "a rational grid of the unit disc, at levels 1/100, 1/2 and 1"

EPSILON = Fraction(1, 10)
WITNESSES = [WitnessPair.of(m, EPSILON / 5) for m in (200, 20, 4)]
"""τ is 400/40001, 40/401 and 8/17."""


@checks_for("surrogate-range", "surrogate-lipschitz", "surrogate-convexity", "jensen-step")
def properties(setting: Setting) -> Iterator[Check]:
    yield _never(setting.claim("surrogate-range"), _range, C=Fraction(199, 100))
    yield _never(setting.claim("surrogate-lipschitz"), _lipschitz, C=Fraction(199, 100))
    yield _never(setting.claim("surrogate-convexity"), _convexity, c=Fraction(51, 100))
    yield _never(setting.claim("jensen-step"), _jensen, C=Fraction(99, 100))


@checks_for("erratum-normalisation")
def normalisation(setting: Setting) -> Iterator[Check]:
    claim, witness = setting.claim("erratum-normalisation"), WITNESSES[0]
    instance = {"τ": witness.tau, "ε": EPSILON}
    yield ExactCheck(
        claim.id,
        "witness",
        lambda _: _cost_of_normalising(claim, witness),
        expected=Verdict.REFUTED,
        instance=instance,
    )
    canary = ExactCanary("the printed form", lambda _: _stays_optimal(Form.PRINTED))
    yield ExactCheck(claim.id, "repair", lambda _: _stays_optimal(Form.MENDED), canary=canary)


def _never(claim: Claim, cases: Callable[[Claim], Cases], **too_tight: Fraction) -> ExactCheck:
    def decide(variant: Claim) -> Finding:
        count = 0
        for happened, inputs in cases(variant):
            if happened:
                return Finding(False, "the bad event happens", witness=inputs)
            count += 1
        return Finding(True, f"no bad event on {DOMAIN}", instances=count)

    return claim_check(claim, "enumeration", decide, too_tight)


def _bound(claim: Claim, **at: Fraction) -> Fraction:
    """These bounds are met with equality, so an interval around them would not do."""
    value = bound_at(claim, **{name: sympy.Rational(each) for name, each in at.items()})
    return Fraction(value.p, value.q)


def _range(claim: Claim) -> Cases:
    for s in LEVELS:
        bound = _bound(claim, s=s)
        landmarks = [exact([s / 2, 0]), exact([s, 0])]
        for w, x in product(BALL + landmarks, BALL):
            yield bad.surrogate_range(w, x, s, bound), {"w": list(w), "x": list(x), "s": s}


def _lipschitz(claim: Claim) -> Cases:
    for s in LEVELS:
        bound = _bound(claim, s=s)
        for (w, v), x in product(combinations(BALL, 2), DIRECTIONS):
            inputs = {"w": list(w), "w′": list(v), "x": list(x), "s": s}
            yield bad.surrogate_lipschitz(w, v, x, s, bound), inputs


def _convexity(claim: Claim) -> Cases:
    mu, part = Fraction(1, 50), Fraction(1, 3)
    bound = _bound(claim, mu=mu)
    for s, (w, v) in product(LEVELS, combinations(BALL, 2)):
        f = Objective(np.array(DIRECTIONS), MASSES, s, mu)
        inputs = {"w": list(w), "w′": list(v), "λ": part, "s": s, "μ": mu}
        yield bad.surrogate_convexity(f, w, v, part, bound), inputs


def _jensen(claim: Claim) -> Cases:
    bound, triples = _bound(claim), combinations_with_replacement(BALL[::3], 3)
    for s, mu, vectors in product(LEVELS, (Fraction(0), Fraction(1, 50)), triples):
        f = Objective(np.array(DIRECTIONS), MASSES, s, mu)
        inputs = {"vectors": [list(w) for w in vectors], "s": s, "μ": mu}
        yield bad.jensen_step(f, vectors, bound), inputs


def _objective(pair: WitnessPair) -> Objective:
    return Objective(np.array(pair.points), np.array(pair.masses), pair.tau, pair.mu)


def _cost_of_normalising(claim: Claim, pair: WitnessPair) -> Finding:
    f = _objective(pair)
    cost, bound = (
        bad.erratum_normalisation(f, f.points[0], pair.tau),
        _bound(claim, epsilon=EPSILON),
    )
    witness = {
        "points": f.points.tolist(),
        "masses": f.masses.tolist(),
        "w": list(pair.tau * f.points[0]),
        "f(w)": f(pair.tau * f.points[0]),
        "f(w/‖w‖)": f(f.points[0]),
    }
    detail = f"normalising an ε/10-optimal w adds {float(cost / EPSILON):.3g}ε to the objective"
    return Finding(cost <= bound, detail, float(bound), float(cost), witness, instances=1)


def _stays_optimal(form: Form) -> Finding:
    """Hand each witness to the last step of boostSGD, as if SGD had found it."""
    for pair in WITNESSES:
        f, parameters = _objective(pair), SGDParameters(1, pair.tau, pair.mu, form=form)
        one = 1 << parameters.bits
        found: Array = np.array([math.ceil(pair.tau * one), 0], object)
        w = exact(select([Candidate(found, 0)], parameters)) / one
        if bad.lemma_4_2(f, w, f(np.array(pair.minimiser)), EPSILON):
            return Finding(False, "the result is not ε-optimal", witness={"τ": pair.tau})
        short = exact(found) / one
        if any(
            surrogate(f.points[0], f.points, f.level)
            > surrogate(short, f.points, f.level) / short[0]
        ):
            return Finding(False, "h(w/‖w‖) exceeds h(w)/‖w‖", witness={"τ": pair.tau})
    detail = "unnormalised, the witnesses stay ε-optimal; and h(w/‖w‖) ≤ h(w)/‖w‖"
    return Finding(True, detail, instances=len(WITNESSES))
