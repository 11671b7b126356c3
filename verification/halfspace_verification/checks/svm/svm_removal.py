"""The removal lemma behind the third open question, attacked by enumeration and by search."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import sympy

from halfspace_reference.lemmas.svm_average import svm_removal
from halfspace_reference.vectors import ONE
from halfspace_spec.claim import Claim
from halfspace_spec.intervals import upper
from halfspace_verification.checks.svm.small_supports import SmallSupport, lattice_sets
from halfspace_verification.checks.svm.support_search import climb, removal_score
from halfspace_verification.core.check import Check, Counterexample
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    Point,
    identity_check,
    law_within_bound,
)
from halfspace_verification.registry import Setting, checks_for


@checks_for("svm-removal")
def removal(setting: Setting) -> Iterator[Check]:
    claim, tight = setting.claim("svm-removal"), {"C": Fraction(105, 100)}
    detail = "the bound at N₀, its two ends, and the maximum C"
    yield identity_check(claim.id, "algebra", detail, partial(_removal_identities, claim.as_stated))

    def enumerated() -> Cases:
        return (_tightest(claim, support) for support in lattice_sets(setting.full))

    sizes = range(2, 7 if setting.full else 5)

    def searched() -> Cases:
        found = (climb(partial(removal_score, claim), m, setting.full) for m in sizes)
        return (_tightest(claim, support) for support in found)

    detail = "every removal from every separable small set of some lattice points in the ball"
    yield law_within_bound(claim, "enumeration", detail, enumerated, tight)
    detail = f"every removal from the worst sets of 2 to {sizes[-1]} points that climbing finds"
    yield law_within_bound(claim, "search", detail, searched, tight)


def _tightest(claim: Claim, support: SmallSupport) -> tuple[Point, Fraction]:
    """The removal with the most loss for its weight. The lemma itself must agree on it."""
    tau, weights = support.tau, support.whole.weights
    found = (
        (max(losses), sum(weights.get(i, Fraction(0)) for i in removed), removed)
        for removed, losses in support.removals.items()
    )
    loss, weight, removed = max(found, key=lambda each: each[0] / (each[1] or Fraction(1, ONE)))
    if svm_removal(support.examples, removed, tau, upper(claim.enclose(weight=weight, tau=tau))):
        witness = {"sample": support, "removed": removed, "τ": tau}
        raise Counterexample("a removed point has a loss over the bound", witness)
    return {"weight": weight, "tau": tau}, loss


def _removal_identities(claim: Claim) -> list[Identity]:
    kappa, W, s, y, r, N, N0 = sympy.symbols("kappa W s y r N N0", positive=True)
    xi = 1 + kappa * W
    at_least_n = s**2 * (1 - kappa * y), (kappa * s) ** 2 * (1 + s**2 * y**2)
    root = sympy.sqrt(W**2 + 2 * N - N0)
    at_one = r**2 + sympy.sqrt(2) * r * (1 - r**2)  # r² = 1 − κ
    best = (1 + sympy.sqrt(7)) / (3 * sympy.sqrt(2))
    squared_term = at_least_n[1].subs(s, sympy.sqrt(1 - kappa**2))
    return [
        (s**2 / xi, at_least_n[0].subs(y, W / xi)),
        ((kappa * s**2 / xi) ** 2 * (W**2 + xi**2 / s**2), at_least_n[1].subs(y, W / xi)),
        ((root / N).diff(N) * root * N**2, N0 - N - W**2),
        (squared_term.subs(y, 1 / kappa), 1 - kappa**2),
        (squared_term.subs(y, 1 / (1 + kappa)), 2 * kappa**2 * (1 - kappa)),
        (at_one.diff(r).subs(r, best), sympy.Integer(0)),
        (at_one.subs(r, best), claim.constants["C"].value),
    ]
