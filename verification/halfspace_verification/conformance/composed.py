"""The guarantees of the theorems, joined from the checks of their stages.

A whole run at a proved schedule is too long to repeat over a pipe. The spec's proofs need only that
each stage is the spec's, which is what the other checks test.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from halfspace_spec.parameters.target import SMALL
from halfspace_verification.conformance.offers import NEWER, WITHOUT
from halfspace_verification.conformance.state import SAME_PROCESS
from halfspace_verification.core.check import Check
from halfspace_verification.results import Result
from halfspace_verification.verdicts import PASSES, Evidence, Verdict


@dataclass(frozen=True)
class Theorem:
    id: str
    algorithm: str
    parts: str
    """The operations that the algorithm is built from, at any level."""
    more: str = ""

    def rests_on(self, operation: str) -> bool:
        return operation in (self.algorithm, *self.parts.split())


_SHARED = "unit words gaussians normal matrix project lift output"
_AVERAGING = f"{_SHARED} signs grid round project_round_lift average"
_AT_THE_SCHEDULE = f", its rounding also at the k and β for (ε, τ, ρ, δ) = {SMALL}"
_ANY_SOLVER = ". A solver that is not max-margin is owed accuracy only at the `paper` schedule"

_SPARED = (NEWER, f"{WITHOUT} rademacher", f"{WITHOUT} printed", f"{WITHOUT} refusals")
"""A check that is untested for such a cause does not stand in a theorem's way. The schedules use
neither of those two choices, and no proof needs a refusal."""

_CAVEATS = {
    NEWER: ". Protocol 1 leaves inseparable batches and extreme rows untested",
    WITHOUT: ". This is for the parts that it offers",
    SAME_PROCESS: ". That two processes agree is untested",
}
"""What a theorem adds, if the detail of one of its checks begins so."""

THEOREMS = (
    Theorem("theorem-1.3", "algorithm_1", f"{_AVERAGING} svm", _AT_THE_SCHEDULE + _ANY_SOLVER),
    Theorem("theorem-1.4", "algorithm_2", f"{_AVERAGING} sgd boost_sgd", _AT_THE_SCHEDULE),
    Theorem("theorem-1.6", "algorithm_3", f"{_SHARED} net threshold order finite_learner mistakes"),
)


def concluded_from(suite: Sequence[Check], chosen: Container[str]) -> list[Theorem]:
    """Those whose algorithm's own numeric and statistical checks were all chosen."""
    floats = [check for check in suite if not check.name.startswith("exact/")]
    unfinished = {check.claim for check in floats if check.id not in chosen}
    return [theorem for theorem in THEOREMS if theorem.algorithm not in unfinished]


def guarantees(suite: Sequence[Check], results: Sequence[Result], replay: str) -> Iterator[Result]:
    """A result for each theorem that these results conclude.

    It needs the checks of the parts too. The exact level is not needed, since floats cannot meet
    it, but an exact operation that was offered and run must have passed.
    """
    found = {result.check: result for result in results}
    for theorem in concluded_from(suite, found):
        checks = [check for check in suite if theorem.rests_on(check.claim)]
        needed = [check.id for check in checks if not check.name.startswith("exact/")]
        ran = [found[check.id] for check in checks if check.id in found]
        stages = [r for r in ran if r.check in needed or r.verdict is not Verdict.UNTESTED]
        tested = [each for each in stages if not each.detail.startswith(_SPARED)]
        verdict, detail = _concluded(theorem, tested, [n for n in needed if n not in found])
        for start, caveat in _CAVEATS.items() if verdict is Verdict.SUPPORTED else ():
            detail += caveat if any(each.detail.startswith(start) for each in stages) else ""
        yield Result(
            claim=theorem.algorithm,
            check=f"{theorem.algorithm}/statistical/{theorem.id}",
            verdict=verdict,
            expected=Verdict.SUPPORTED,
            evidence=Evidence.COMPOSED,
            implementation=stages[0].implementation,
            instance={},
            replay=replay,
            detail=detail,
        )


def _concluded(
    theorem: Theorem, stages: Sequence[Result], left_out: Sequence[str]
) -> tuple[Verdict, str]:
    """A wrong stage voids the proof. It does not refute the guarantee, which no run has tested."""
    unsettled = [each for each in stages if each.failed or each.verdict not in PASSES]
    unsettled.sort(key=lambda each: (not each.failed, each.verdict is Verdict.INCONCLUSIVE))
    causes = [
        f"the canary of {each.check} survived"
        if each.verdict in PASSES
        else f"{each.check} is {each.verdict}"
        for each in unsettled
    ] + [f"{name} was left out" for name in left_out]
    if not causes:
        return Verdict.SUPPORTED, (
            f"replicability and accuracy follow by the spec's proof from {len(stages)} checks of "
            f"{theorem.algorithm} and its parts{theorem.more}"
        )
    undecided = not left_out and all(each.verdict is Verdict.INCONCLUSIVE for each in unsettled)
    others = f" (one of {len(causes)} checks that did not pass)" if causes[1:] else ""
    verdict = Verdict.INCONCLUSIVE if undecided else Verdict.UNTESTED
    return verdict, f"nothing follows, since {causes[0]}{others}"
