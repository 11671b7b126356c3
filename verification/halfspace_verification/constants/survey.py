"""`halfspace constants`, for Python callers."""

import gc
import math
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import sympy
from pydantic import BaseModel

from halfspace_spec import catalogue
from halfspace_spec.claim import Claim
from halfspace_spec.discovery import modules_of
from halfspace_spec.errors import BadInput
from halfspace_verification.conjectures import Conjecture
from halfspace_verification.constants.conjectured import NoBestConstant, best_constant
from halfspace_verification.constants.probe import Probe, Unmeasurable
from halfspace_verification.constants.search import Forced, force
from halfspace_verification.core.check import Misbehaved
from halfspace_verification.results import Displayed, as_text
from halfspace_verification.running.runner import Progress
from halfspace_verification.running.tasks import in_order
from halfspace_verification.running.trials import Halted, Trials
from halfspace_verification.running.work import Halt
from halfspace_verification.running.workers import TIMEOUT, Workers, cores
from halfspace_verification.statistics.budget import ALPHA
from halfspace_verification.user_files import read_definitions
from halfspace_verification.verdicts import Evidence

ROUNDOFF = 1e-6
"""An instance that attains a constant may pass it by this part of it, since it runs in floats."""

NO_PROBE = "no family of instances has been written for this constant"


class Measured(BaseModel):
    """A constant that makes the bound hold is `side` this value, which the instance forces."""

    side: Literal["at least", "at most"]
    estimate: float
    low: float
    high: float
    evidence: Evidence
    trials: int | None
    family: str
    instance: dict[str, str]


class Row(BaseModel):
    claim: str
    constant: str
    printed: str
    proved: str | None
    """None for an erratum, whose constant is the one that fails."""
    proved_value: float | None
    measured: Measured | None
    reason: str = ""
    """Why nothing was measured."""
    stated: float | None = None
    """The value that a user's conjecture gives it. Nothing is then proved."""
    broken: bool = False
    """The conjecture's sampler misbehaved, or a worker was lost, as `reason` says."""

    @property
    def contradicted(self) -> bool:
        """The whole interval lies on the wrong side of the proved constant."""
        if self.measured is None or self.proved_value is None:
            return False
        if self.measured.side == "at least":
            return self.measured.low > self.proved_value * (1 + ROUNDOFF)
        return self.measured.high < self.proved_value * (1 - ROUNDOFF)


class Survey(Displayed, BaseModel):
    format: Literal[1] = 1
    seed: int
    alpha: float = ALPHA
    constants: list[Row]

    @property
    def exit_status(self) -> int:
        return int(any(row.contradicted or row.broken for row in self.constants))


def survey(
    claims: Sequence[str | Conjecture] | str | Conjecture = (),
    *,
    file: Path | str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    trials: int | None = None,
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> Survey:
    """Measure how far the constants of these claims could be improved, with a row for each.

    For a claim of the spec, named by its id, a row has the constant as printed, as proved, and as
    the hardest instance found forces it. For a function marked with `@conjecture`, it has the best
    constant that holds at all the conjecture's points, with an interval. `file` adds the
    conjectures of a Python file. With no claims it measures those, or else the whole spec.

    For a conjecture, `trials` caps the trials at each point, and `timeout` is the seconds that its
    sampler may take for one chunk.
    """
    if trials is not None and not trials >= 1:
        raise BadInput(f"trials must be at least 1, not {trials}")
    if not timeout > 0:
        raise BadInput(f"timeout must be positive, not {timeout}")
    given = [claims] if isinstance(claims, str) or not isinstance(claims, Iterable) else claims
    chosen = _chosen(list(given), file)
    known = probes() if any(isinstance(each, Claim) for each in chosen) else {}
    with Workers(timeout=timeout) as workers:
        # The whole spec takes long, and its probes hold the interpreter's lock.
        if not given and not file and (count := min(jobs or cores(), cores())) > 1:
            workers.move_to_processes(count, gc.freeze)
        source = Trials(workers, seed, jobs)
        tasks = [
            partial(_row, each, name, known.get((each.id, name)), source)
            if isinstance(each, Claim)
            else partial(_conjectured_row, each, name, source, trials)
            for each in chosen
            for name in _claim_of(each).constants
        ]
        return Survey(seed=seed, constants=in_order(tasks, jobs, progress))


def _chosen(given: list[str | Conjecture], file: Path | str | None) -> list[Claim | Conjecture]:
    filed = (
        {each.claim.id: each for each in read_definitions(Path(file)).conjectures} if file else {}
    )
    if not given:
        if file and not any(each.claim.constants for each in filed.values()):
            raise BadInput(f"{file} has no @conjecture with `constants`")
        return [*(filed or catalogue.all_claims()).values()]
    known: dict[str, Claim | Conjecture] = {**catalogue.all_claims(), **filed}
    chosen: dict[str, Claim | Conjecture] = {}
    for each in given:
        if not isinstance(each, str | Conjecture):
            raise BadInput(f"{each!r} must be a claim's id, or be marked with @conjecture")
        if isinstance(each, str) and each not in known:
            raise catalogue.unknown("claim", each, known)
        claim = _claim_of(found := known[each] if isinstance(each, str) else each)
        if not claim.constants:
            raise BadInput(f"{claim.id} has no constant to measure")
        if chosen.setdefault(claim.id, found) is not found:
            raise BadInput(f"two claims have the name {claim.id}")
    return [*chosen.values()]


def _claim_of(subject: Claim | Conjecture) -> Claim:
    return subject if isinstance(subject, Claim) else subject.claim


def probes() -> dict[tuple[str, str], Probe | Unmeasurable]:
    """By claim id and the constant's name."""
    modules = modules_of("halfspace_verification.constants.probes")
    found = (probe for module in modules for probe in module.PROBES)
    return {(claim, probe.constant): probe for probe in found for claim in probe.claims}


def _row(claim: Claim, name: str, probe: Probe | Unmeasurable | None, source: Trials) -> Row:
    best = catalogue.all_claims().get(f"{claim.id}-sharp", claim).constants[name].value
    proved = claim.origin != "erratum"
    measured, reason, broken = None, getattr(probe, "reason", NO_PROBE), False
    if isinstance(probe, Probe):
        forced = source.workers.call(partial(force, claim, probe, source.seed))
        if isinstance(forced, Halt):
            reason, broken = forced.detail, True
        else:
            measured, reason = _measured(forced, probe.family), ""
            assert math.isfinite(measured.high), f"{probe.family} forces nothing finite"
    return Row(
        claim=claim.id,
        constant=name,
        printed=claim.constants[name].printed,
        proved=_written(best) if proved else None,
        proved_value=float(best) if proved else None,
        measured=measured,
        reason=reason,
        broken=broken,
    )


def _conjectured_row(conjecture: Conjecture, name: str, source: Trials, trials: int | None) -> Row:
    stated = conjecture.claim.constants[name].value
    row = partial(
        Row,
        claim=conjecture.claim.id,
        constant=name,
        printed=f"{float(stated):g}",
        proved=None,
        proved_value=None,
        stated=float(stated),
    )
    try:
        forced = best_constant(conjecture, name, source, trials)
    except NoBestConstant as reason:
        return row(measured=None, reason=str(reason))
    except (Halted, Misbehaved) as cause:
        return row(measured=None, reason=str(cause), broken=True)
    return row(measured=_measured(forced, f"the conjecture's points at which {name} matters"))


def _measured(forced: Forced, family: str) -> Measured:
    return Measured(
        side="at most" if forced.larger_is_better else "at least",
        estimate=forced.estimate,
        low=forced.low,
        high=forced.high,
        evidence=Evidence.MONTE_CARLO if forced.trials else Evidence.EXACT,
        trials=forced.trials,
        family=family,
        instance=as_text(forced.instance),
    )


def _written(value: sympy.Expr) -> str:
    """A short ratio as it is, and anything else as a decimal."""
    return str(value) if value.is_Rational and value.q <= 100 else f"{float(value):.5g}"
