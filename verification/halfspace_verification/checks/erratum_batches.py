"""With the printed B, two runs of Algorithm 1 almost never agree once δ is small."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product

import sympy

from halfspace_spec.claim import Claim
from halfspace_spec.claims import errata
from halfspace_spec.claims.averaging import AVERAGE_AGREEMENT
from halfspace_spec.intervals import Interval, interval, upper
from halfspace_spec.laws.pair import pair_disagreement
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.printed import as_printed, printed
from halfspace_spec.schedules.search import least
from halfspace_verification.checks.witnesses import against, witness_check
from halfspace_verification.core.check import (
    Canary,
    Check,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    SampledCheck,
    law_check,
)
from halfspace_verification.core.exact_checks import Identity, identity_check
from halfspace_verification.distributions.hard import pair
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.in_law import in_law_runs
from halfspace_verification.runs.literal import Case, literal_runs
from halfspace_verification.statistics.assertions import AtMost
from halfspace_verification.verdicts import Verdict

ID = "erratum-batches"

USUAL = {"epsilon": Fraction(1, 10), "tau": Fraction(1, 2), "rho": Fraction(1, 10)}
SMALL = {"epsilon": Fraction(1, 5), "tau": Fraction(7, 10), "rho": Fraction(3, 10)}
"""Literal runs are affordable here, with C2 = 1."""

SELDOM = Fraction(1, 100)


@checks_for(ID)
def exact(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(ID)
    yield witness_check(claim, partial(_seldom_agree, claim))
    detail = "ceilings aside, each term of the bound on agreement tends to 0 as δ → 0"
    yield identity_check(ID, "limit", detail, _limits)
    canary = ExactCanary("one more logarithm, not two", lambda _: _repair(short_by=errata.L))
    yield ExactCheck(ID, "repair/intervals", lambda _: _repair(short_by=1), canary=canary)


@checks_for(ID)
def sampled(setting: Setting) -> Iterator[Check]:
    """These keep their own constants: an override could ask for any number of examples."""
    tolerance = 0.05 if setting.full else 0.15
    for digits in (32, 128, 2048) if setting.full else (128,):
        name, (runs, law) = f"in-law/delta=1e-{digits}", _runs(USUAL, digits)
        yield _refuted(name, runs, law, USUAL["rho"])
        yield law_check(ID, f"law/{name}", runs, "disagree", law, tolerance)
    for digits in (6, 24) if setting.full else (6,):
        name, (runs, law) = f"literal/delta=1e-{digits}", _runs(SMALL, digits, literal=True)
        yield _refuted(name, runs, law, SMALL["rho"])
        if setting.full:
            yield law_check(ID, f"law/{name}", runs, "disagree", law, tolerance=0.15)

    runs, law = _runs(USUAL, 128 if setting.full else 32, batches=errata.MENDED_BATCHES)
    assertion = AtMost("disagree", float(USUAL["rho"]), design=law)
    canary = Canary("ρ/5", replace(assertion, bound=assertion.bound / 5))
    yield SampledCheck(ID, "repair/in-law", runs, assertion, canary, law=law)


def _runs(
    rest: dict[str, Fraction], digits: int, literal: bool = False, batches: sympy.Expr = errata.B
) -> tuple[Experiment, float]:
    """Pairs of runs on the pair distribution at δ = 10^−digits, and their exact law."""
    target = Target(**rest, delta=Fraction(1, 10**digits))
    claim = errata.ERRATUM_BATCHES.with_constants(C2=1) if literal else errata.ERRATUM_BATCHES
    parameters = printed(target, claim, batches)
    case = Case(parameters, target, pair(target.tau, parameters.batch_size))
    runs = literal_runs(ID, case, chunk=8) if literal else in_law_runs(ID, case, chunk=64)
    instance = {
        **case.instance,
        "(ε, τ, ρ, δ)": f"({', '.join(map(str, rest.values()))}, 1e-{digits})",
        **{name: constant.value for name, constant in claim.constants.items()},
    }
    runs = replace(runs, id=f"{ID}/{runs.evidence}/B={parameters.batches}", instance=instance)
    return runs, pair_disagreement(target.tau, parameters.batches, parameters.rounding)


def _refuted(name: str, runs: Experiment, law: float, rho: Fraction) -> SampledCheck:
    assertion = AtMost("disagree", errata.ERRATUM_BATCHES.value(rho=rho), design=law)
    return SampledCheck(ID, name, runs, assertion, expected=Verdict.REFUTED, law=law)


def _at(digits: int) -> dict[str, Interval]:
    return {**USUAL, "delta": interval(10) ** -digits}


def _seldom_agree(claim: Claim) -> Finding:
    """For the claim's constants, whatever they are, find a δ at which 99% of pairs differ."""

    def agreement(digits: int) -> Interval:
        return as_printed(claim, errata.PAIR_AGREES, _at(digits))

    digits = least(agreement, SELDOM)
    witness = {
        **USUAL,
        "delta": f"10^-{digits}",
        **{name: constant.value for name, constant in claim.constants.items()},
    }
    detail = "a lower bound on the chance that two runs differ on the pair distribution"
    return against(claim.enclose(**USUAL), 1 - agreement(digits), detail, witness)


def _limits() -> list[Identity]:
    """The ceilings are left out: each changes its value by a factor that tends to 1."""
    L, gap = sympy.symbols("L gap", positive=True)
    lines = {
        symbol: line.replace(sympy.ceiling, sympy.Id).xreplace({errata.L: L})
        for symbol, line in errata.PRINTED_LINES.items()
    }
    agreement = errata.PAIR_AGREES.xreplace({2 - 2 * errata.tau: gap}).xreplace(lines)
    return [(sympy.Limit(term, L, sympy.oo), 0) for term in sympy.expand(agreement).args]


def _repair(short_by: sympy.Expr) -> Finding:
    """`average-agreement` at the printed k and β, with the mended B divided by `short_by`."""
    cases = list(product((1, 1000), (Fraction(1, 1000), Fraction(1)), (2, 32, 10**6)))
    worst = Fraction(0)
    for C1, C4, digits in cases:
        claim = errata.ERRATUM_BATCHES.with_constants(C1=C1, C4=C4)
        formulas = {"k": errata.k, "beta": errata.beta, "B": errata.MENDED_BATCHES / short_by}
        at = {name: as_printed(claim, formula, _at(digits)) for name, formula in formulas.items()}
        worst = max(worst, upper(AVERAGE_AGREEMENT.enclose(**at, s2=1)))
    detail = "C1 up to 1000, C4 down to 0.001, δ down to 10^-1000000"
    rho = USUAL["rho"]
    return Finding(worst <= rho, detail, float(rho), float(worst), instances=len(cases))
