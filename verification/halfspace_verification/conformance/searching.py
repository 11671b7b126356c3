"""Look for a failing case among fresh draws, and have Hypothesis shrink it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from halfspace_verification.conformance.adapter import Adapter, Answer, Refusal, adapter_of
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.offers import NOTHING, LeftOut, Needs
from halfspace_verification.conformance.operations import Message, Operation
from halfspace_verification.conformance.shrinking import Enough, shrunk
from halfspace_verification.core.check import (
    Counterexample,
    ExactCheck,
    Finding,
    Misbehaved,
    Untested,
)
from halfspace_verification.core.implementation import Implementation

T = TypeVar("T")

MOST_UNDECIDABLE = 1000
ALL_NEAR_TIES = "nearly every case sat so near a tie that it could not be judged"

FIRST_STAGE = "first stage that diverged"


@dataclass(frozen=True)
class Effort:
    seed: int = 0
    cases: int = 25
    """Fresh cases for each check."""
    shrink: bool = True
    """Whether a failure is shrunk and explained, for a person to read."""
    full: bool = False

    def draw(self, operation: Operation, name: str) -> Draw:
        """The cases of one check, which depend on no other."""
        return Draw.seeded(f"{self.seed}\n{operation.method}\n{name}")


class Undecidable(Exception):
    """Raised by a probe whose case sits so near a tie that floats may go either way."""


def decidable(attempt: Callable[[], T]) -> T:
    """Try until a case can be judged."""
    for _ in range(MOST_UNDECIDABLE):
        with suppress(Undecidable):
            return attempt()
    raise Untested(ALL_NEAR_TIES)


Probe = Callable[[Adapter, Draw], Failure | None]
"""Build one case, ask for its answer, and judge it."""


Explain = Callable[[Adapter, Failure], Failure]

Trial = Callable[[Adapter, Draw], Iterable[Failure | None]]
"""Ask for a fixed list of cases, and judge each."""

LARGE = 4
"""A large request may take so many times the time-out."""


def reported(
    adapter: Adapter, failure: Failure, effort: Effort, explain: Explain = lambda _, found: found
) -> Finding:
    if effort.shrink:
        failure = failure.unless_repeated(adapter) or explain(adapter, failure)
    return failure.finding(adapter)


def listed(
    operation: Operation,
    name: str,
    trial: Trial,
    effort: Effort,
    needs: Needs = NOTHING,
    patience: int = LARGE,
) -> ExactCheck:
    """The cases come in a fixed order, the smallest first, so a failure is not shrunk."""

    def decide(adapter: Adapter) -> Finding:
        judged, adapter.patience = 0, patience
        try:
            for failure in trial(adapter, effort.draw(operation, name)):
                if failure:
                    return reported(adapter, failure, effort)
                judged += 1
        finally:
            adapter.patience = 1
        return Finding(True, f"it is right on these {judged} cases", instances=judged)

    return exact_check(operation, name, decide, needs)


def searched(
    operation: Operation,
    name: str,
    probe: Probe,
    effort: Effort,
    explain: Explain = lambda _, failure: failure,
    needs: Needs = NOTHING,
) -> ExactCheck:
    """Cases that choose a part which is left out are passed over."""

    def decide(adapter: Adapter) -> Finding:
        obstacle = Untested(ALL_NEAR_TIES)
        draw, judged = effort.draw(operation, name), 0
        for _ in range(effort.cases + MOST_UNDECIDABLE):
            try:
                failure = probe(adapter, draw)
            except (Undecidable, LeftOut) as error:
                obstacle = error if isinstance(error, LeftOut) else obstacle
                continue
            if failure:
                if effort.shrink:
                    failure = shrunk(partial(_attempt, probe, adapter), failure, effort.seed)
                return reported(adapter, failure, effort, explain)
            if (judged := judged + 1) == effort.cases:
                detail = f"it is right on these {judged} generated cases"
                return Finding(True, detail, instances=judged)
        raise obstacle

    return exact_check(operation, name, decide, needs)


def _attempt(probe: Probe, adapter: Adapter, draw: Draw) -> Failure | None:
    """While shrinking, the wrong answer that is in hand stands whatever else goes wrong."""
    try:
        return probe(adapter, draw)
    except (Undecidable, LeftOut, Counterexample):
        return None
    except Misbehaved:
        raise Enough from None


Stages = Callable[[Operation, Message], Iterable[tuple[Operation, Message]]]
Judge = Callable[[Operation, Message, Answer], Failure | None]


def with_first_stage(stages: Stages, judge: Judge, adapter: Adapter, failure: Failure) -> Failure:
    """Ask for each stage alone, on the right input to it, and descend into a wrong one."""
    if isinstance(failure.wanted, Refusal):
        return failure
    asked, skipped = False, set()
    for stage, request in stages(failure.operation, failure.request):
        if stage.method not in adapter.offer.methods or adapter.offer.lacks(stage, request):
            skipped.add(stage.name)
            continue
        asked = True
        with suppress(Undecidable):
            if wrong := judge(stage, request, *adapter.ask(stage, [request])):
                deeper = with_first_stage(stages, judge, adapter, wrong).more
                if "stage request" not in deeper:
                    seen = wrong.finding(adapter).witness
                    deeper = {
                        FIRST_STAGE: f"{stage.name} ({', '.join(stage.clauses)})",
                        **{f"stage {key}": seen[key] for key in ("request", "expected", "got")},
                    }
                return replace(failure, more=deeper)
    if skipped:
        unknown = f"none that is offered; offer {', '.join(sorted(skipped))} to learn more"
        return replace(failure, more={FIRST_STAGE: unknown})
    joined = "none when asked alone, so the fault is in how they are joined"
    return replace(failure, more={FIRST_STAGE: joined}) if asked else failure


def exact_check(
    operation: Operation, name: str, decide: Callable[[Adapter], Finding], needs: Needs = NOTHING
) -> ExactCheck:
    def if_offered(implementation: Implementation) -> Finding:
        adapter = adapter_of(implementation)
        adapter.offer.require(operation, needs)
        return decide(adapter)

    full_name = f"{operation.level}/{name}"
    return ExactCheck(operation.name, full_name, if_offered, operations=(operation.method,))
