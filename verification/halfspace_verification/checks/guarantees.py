"""The two guarantees of a learner, tested on whole runs. Every theorem's checks are built here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, update_wrapper
from typing import Any

from halfspace_spec.claim import Claim
from halfspace_verification.core.check import Canary, Check, Experiment, SampledCheck
from halfspace_verification.distributions import real
from halfspace_verification.distributions.distribution import Known
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.learners import all_learners
from halfspace_verification.learners.record import Learner
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.literal import (
    FIRST_EXAMPLE,
    OPPOSITE,
    PLAIN_SVM,
    UNSHARED,
    Case,
    literal_runs,
)
from halfspace_verification.statistics.assertions import AtMost, Estimated, Measure
from halfspace_verification.statistics.budget import LEAST_SLACK
from halfspace_verification.verdicts import Evidence

BASELINE = {"plain SVM": PLAIN_SVM}

MEASURED_TRIALS = 256
"""On a user's data. An event that is never seen then has an interval that ends under 0.1."""

SCORING_ONLY = "the opposite halfspace (a test of the scoring only)"
"""It is inaccurate wherever the learner is accurate, so it cannot show that the data is hard."""


def checks_for_every_learner(build: Callable[[Learner[Any], Setting], Iterable[Check]]) -> None:
    """Register checks of the claim of each learner that claims replicability."""
    for each in all_learners().values():
        if each.replicable:
            checks_for(each.claim)(update_wrapper(partial(build, each), build))


def replicability_check(
    claim: Claim, case: Case, experiment: Experiment, design: float, too_tight: float = 1 / 8
) -> SampledCheck:
    """Two runs disagree with probability at most ρ. The canary's ρ is `too_tight` × `design`."""
    assertion = AtMost("disagree", float(case.target.rho), design=design)
    tight = AtMost("disagree", design * too_tight, design=design)
    canary = Canary(f"ρ = {tight.bound:.2g}", tight)
    name = f"replicability/{case.name}"
    return SampledCheck(claim.id, name, experiment, assertion, canary, beside=BASELINE)


def accuracy_check(claim: Claim, case: Case, experiment: Experiment, design: float) -> SampledCheck:
    """The error exceeds ε with probability at most δ. The canary is a learner whose error does."""
    delta = float(case.target.delta)
    assertion, canary = AtMost("inaccurate", delta, design=design), _opposite_canary(AtMost, delta)
    if case.first_example_fails and experiment.evidence is Evidence.MONTE_CARLO:
        wrong = AtMost(FIRST_EXAMPLE, delta, design=0.99)
        canary = Canary("a learner that returns its first example", wrong)
    return SampledCheck(claim.id, f"accuracy/{case.name}", experiment, assertion, canary)


def _opposite_canary(kind: type[AtMost], delta: float) -> Canary:
    wrong = kind(OPPOSITE, min(delta, (1 - delta) / 2), design=1 - delta)
    return Canary(SCORING_ONLY, wrong)


def plain_svm_canary(case: Case) -> Canary:
    return Canary("a plain SVM", AtMost(PLAIN_SVM, float(case.target.rho), design=0.9))


def measured_checks(
    claim: Claim, case: Case, experiment: Experiment, trials: int, users_data: bool = False
) -> Iterator[SampledCheck]:
    """Both rates, with nothing claimed: for parameters or data that no theorem covers."""
    why = (
        f"Your rows lack the margin τ = {float(case.target.tau):g}, so there are rates but no "
        "verdicts. --target sets another τ, and a larger --trials narrows the intervals."
    )
    rate = partial(Measure, trials=trials, extensible=users_data, detail=why * users_data)
    name = f"replicability/{case.name}"
    yield SampledCheck(claim.id, name, experiment, rate("disagree"), beside=BASELINE)
    yield SampledCheck(claim.id, f"accuracy/{case.name}", experiment, rate("inaccurate"))


def both_guarantees(
    claim: Claim, case: Case, runs: Experiment, canary: Canary | None
) -> Iterator[SampledCheck]:
    """Where nothing is known of the rates beforehand. `runs` must have the outcome `OPPOSITE`.

    `canary` is for replicability. Accuracy is owed only on a distribution with margin τ.
    """
    rho, delta = float(case.target.rho), float(case.target.delta)
    agreement = AtMost("disagree", rho, design=rho / LEAST_SLACK)
    yield SampledCheck(claim.id, f"replicability/{case.name}", runs, agreement, canary)
    if case.distribution.has_margin(case.target.tau):
        kind = AtMost if isinstance(case.distribution, Known) else Estimated
        accuracy = kind("inaccurate", delta, design=delta / LEAST_SLACK)
        reversal = _opposite_canary(kind, delta)
        yield SampledCheck(claim.id, f"accuracy/{case.name}", runs, accuracy, reversal)


def unshared_canary(case: Case) -> Canary:
    rho = float(case.target.rho)
    return Canary("runs that do not share their seed", AtMost(UNSHARED, rho, design=(1 + rho) / 2))


def real_populations(setting: Setting) -> list[Finite]:
    """The user's data, or else the two built-in sets in the full profile."""
    if setting.population:
        return [setting.population]
    return [real.digits(), real.iris()] if setting.full else []


def on_population(
    claim: Claim, case: Case, setting: Setting, chunk: int, trials: int
) -> Iterator[SampledCheck]:
    """Real verdicts on data with margin τ. On other data, both rates over so many trials."""
    if not case.distribution.has_margin(case.target.tau):
        return measured_checks(
            claim, case, literal_runs(claim.id, case, chunk), trials, bool(setting.population)
        )
    runs = literal_runs(claim.id, case, max(chunk, 2))
    checks = both_guarantees(claim, case, runs, unshared_canary(case))
    return (replace(e, beside=BASELINE) if "replicability/" in e.name else e for e in checks)
