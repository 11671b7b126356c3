"""The learner `codebook`: replicability and accuracy of whole runs, at its sharp schedule."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from halfspace_spec.parameters.codebook import CodebookParameters
from halfspace_spec.parameters.target import LARGE, MEDIUM, SMALL, Target
from halfspace_spec.schedules.codebook import sharp
from halfspace_verification.checks.guarantees import (
    accuracy_check,
    replicability_check,
    unshared_canary,
)
from halfspace_verification.core.check import (
    Check,
    ExactCanary,
    ExactCheck,
    Finding,
    law_check,
    under_fault,
)
from halfspace_verification.distributions.adversaries import tight_simplex
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.hard import simplex, star
from halfspace_verification.distributions.sphere import Sphere
from halfspace_verification.faults.schedules import TOO_FEW_BATCHES, Altered
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.codebook_laws import on_coin_flips
from halfspace_verification.runs.in_law import in_law_runs
from halfspace_verification.runs.literal import GUARANTEES, Case, literal_runs
from halfspace_verification.verdicts import Evidence

ID = "codebook"

STAR_DISAGREEMENT = {SMALL: 0.125, MEDIUM: 0.068, LARGE: 0.0425}
"""The rates that the trial caps are designed for. No verdict depends on them."""

COIN_FLIPS = {SMALL: 100, MEDIUM: 100, LARGE: 1 << 15}
"""Dimensions in which nearly every batch is separable, so that its vector has length 1."""

HALF_THE_BATCHES = Altered("half-the-batches", lambda p: replace(p, batches=p.batches // 2))
TOO_SMALL_A_BOOK = Altered(
    "too-small-a-book", lambda p: replace(p, rounding=replace(p.rounding, words=16))
)
TOO_LARGE_A_RADIUS = Altered(
    "too-large-a-radius",
    lambda p: replace(p, rounding=replace(p.rounding, radius=2 * p.rounding.radius)),
)


def _hard_cases(target: Target) -> tuple[Case, Case]:
    """The star, and a simplex."""
    p, tau = sharp(target).parameters, target.tau
    atoms = (simplex if target == LARGE else tight_simplex)(tau, target.epsilon)
    spokes = star(tau, p.batch_size, 0.2 if target == LARGE else 0.3)
    return Case(p, target, spokes), Case(p, target, atoms)


@checks_for(ID)
def literal(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(ID)
    for target in (SMALL, MEDIUM) if setting.full else ():
        on_star, on_simplex = _hard_cases(target)
        runs = literal_runs(ID, on_star, chunk=16)
        yield (agreement := replicability_check(claim, on_star, runs, STAR_DISAGREEMENT[target]))
        runs = literal_runs(ID, on_simplex, chunk=32, runs=1)
        yield (accuracy := accuracy_check(claim, on_simplex, runs, float(target.delta) / 8))
        if target == SMALL:
            yield under_fault(agreement, TOO_FEW_BATCHES, design=0.5)
            yield under_fault(accuracy, TOO_SMALL_A_BOOK, design=0.3)
            yield under_fault(accuracy, TOO_LARGE_A_RADIUS, design=0.3)

    for d in (5, 20, 100) if setting.full else ():
        case = Case(sharp(SMALL).parameters, SMALL, Band(SMALL.tau, d))
        runs = literal_runs(ID, case, chunk=8)
        # Runs here disagree too rarely to refute a smaller ρ cheaply.
        yield replace(replicability_check(claim, case, runs, 0.02), canary=unshared_canary(case))
        yield accuracy_check(claim, case, runs, design=0.005)


@checks_for(ID)
def in_law(setting: Setting) -> Iterator[Check]:
    claim = setting.claim(ID)
    for target in (MEDIUM, LARGE) if setting.full else ():
        on_star, on_simplex = _hard_cases(target)
        runs = in_law_runs(ID, on_star, chunk=128)
        agreement = replicability_check(claim, on_star, runs, STAR_DISAGREEMENT[target])
        runs = in_law_runs(ID, on_simplex, chunk=128)
        accuracy = accuracy_check(claim, on_simplex, runs, float(target.delta) / 8)
        yield from (replace(each, name=f"in-law/{each.name}") for each in (agreement, accuracy))


@checks_for(ID)
def coin_flips(setting: Setting) -> Iterator[Check]:
    """The bound is so nearly met here that runs are held to the law, and the law to ρ."""
    canary = ExactCanary("a hundredth fewer batches", lambda _: _under_rho(Fraction(99, 100)))
    yield ExactCheck(
        ID, "coin-flips/law-under-rho", lambda _: _under_rho(1), Evidence.FLOATS, canary
    )

    tiny = CodebookParameters(8, 3, replace(sharp(MEDIUM).parameters.rounding, books=1, words=64))
    runs = literal_runs(f"{ID}/law", Case(tiny, SMALL, Sphere(20)), 64, scores=GUARANTEES)
    law = on_coin_flips(tiny, 20)
    yield law_check(
        ID, "coin-flips/few-batches", runs, "disagree", law, 0.1 if setting.full else 0.25
    )

    if setting.full:
        p, d = sharp(SMALL).parameters, COIN_FLIPS[SMALL]
        case, law = Case(p, SMALL, Sphere(d)), on_coin_flips(p, d)
        runs = literal_runs(ID, case, chunk=8, scores=GUARANTEES)
        yield law_check(ID, f"coin-flips/law/{case.name}", runs, "disagree", law, 0.2)
        agreement = replicability_check(setting.claim(ID), case, runs, law, too_tight=1 / 2)
        yield (agreement := replace(agreement, law=law, beside={}))
        halved = on_coin_flips(replace(p, batches=p.batches // 2), d)
        yield under_fault(agreement, HALF_THE_BATCHES, design=halved)


def _under_rho(share: Fraction | int) -> Finding:
    laws = {}
    for target, d in COIN_FLIPS.items():
        p = sharp(target).parameters
        laws[target] = law = on_coin_flips(replace(p, batches=int(share * p.batches)), d)
        if law > target.rho:
            at = {"target": target, "d": d}
            return Finding(False, "the law exceeds ρ", float(target.rho), law, at)
    shown = ", ".join(f"{law:.4g} ≤ {float(target.rho):g}" for target, law in laws.items())
    return Finding(
        True,
        f"the law, with a gamma law for the squared gap between the averages: {shown}",
        instances=len(laws),
    )
