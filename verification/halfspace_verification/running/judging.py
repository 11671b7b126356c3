"""Turn evidence into a result: when a check may stop, and what it then says."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from halfspace_spec.intervals import rounded_up
from halfspace_verification.core.check import Check, ExactCheck, Finding, Proof, SampledCheck
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.results import CanaryResult, Result, as_text
from halfspace_verification.running.work import Halt
from halfspace_verification.statistics.assertions import (
    Assertion,
    AtLeast,
    AtMost,
    Equals,
    Measure,
    Sequential,
)
from halfspace_verification.statistics.power import smallest_excess, trials_needed, trials_to_decide
from halfspace_verification.statistics.tally import Tallies
from halfspace_verification.verdicts import Evidence, Verdict

MOST_CHUNKS = 1 << 13
"""A bound that sits on the design value has no trial cap, so it ends inconclusive here."""


REFUTATIONS = {AtLeast: "lies under the bound", Equals: "excludes the law"}

Replay = Callable[[str, bool], str]
"""How to repeat a check, given its id and whether it ran the implementation under test."""


def trial_cap(check: SampledCheck, trials: float = math.inf) -> int:
    """A user's number of `trials` raises the cap where it is larger."""
    if isinstance(check.assertion, Measure):
        needed = check.assertion.trials
        trials = trials if check.assertion.extensible else math.inf
    else:
        needed = check.cap or min(
            max(map(trials_needed, _sequential(check))), MOST_CHUNKS * check.experiment.chunk
        )
    return needed if trials == math.inf else max(needed, math.ceil(trials))


@dataclass(frozen=True)
class Judge:
    implementation: Implementation
    replay: Replay
    trials: float = math.inf
    """The user's budget for each check."""

    def subject(self, check: Check) -> Implementation:
        """The implementation that the check runs against."""
        source = check.experiment if isinstance(check, SampledCheck) else check
        return source.implementation or self.implementation

    def halted(self, check: Check, halt: Halt) -> Result:
        return self._result(check, halt.verdict, detail=halt.detail, witness=halt.witness)

    def exact(self, check: ExactCheck, finding: Finding, survived: bool) -> Result:
        canary = check.canary and CanaryResult(
            description=check.canary.description, fate="survived" if survived else "refuted"
        )
        passed = Verdict.PROVED if isinstance(check, Proof) else Verdict.CHECKED
        return self._result(
            check,
            passed if finding.holds else Verdict.REFUTED,
            detail=finding.detail,
            instances=finding.instances,
            domain=finding.domain,
            assumes=list(finding.assumes),
            bound=finding.bound,
            relation="at least" if finding.at_least else "at most",
            estimate=finding.value,
            witness=as_text(finding.witness),
            canary=canary,
        )

    def sampled(self, check: SampledCheck, tallies: Tallies, out_of_budget: bool) -> Result | None:
        """The result on the trials so far, or None if the check needs more of them."""
        assertion, canary = check.assertion, check.canary
        for each in [assertion] + ([canary.assertion] if canary else []):
            if halt := _invalid(each, tallies):
                return self.halted(check, halt)
        experiment = check.experiment
        if cause := experiment.audit and experiment.audit(tallies):
            return self.halted(check, Halt(Verdict.BROKEN, cause))
        drawn = tallies[assertion.outcome].trials * experiment.pooled
        capped = drawn >= trial_cap(check, self.trials)
        if isinstance(assertion, Measure):
            done = capped or out_of_budget
            return self._sampled(check, Verdict.MEASURED, tallies, None) if done else None

        verdict = _verdict(assertion, tallies)
        fate = _verdict(canary.assertion, tallies) if canary else Verdict.REFUTED
        waiting = verdict is Verdict.SUPPORTED and fate is Verdict.INCONCLUSIVE
        if (waiting or verdict is Verdict.INCONCLUSIVE) and not (capped or out_of_budget):
            return None
        if waiting and not capped:
            verdict = Verdict.INCONCLUSIVE
        survived = verdict is Verdict.SUPPORTED and fate is not Verdict.REFUTED
        if canary is None:
            return self._sampled(check, verdict, tallies, None)
        outcome = CanaryResult(
            description=canary.description,
            fate="survived" if survived else "refuted" if fate is Verdict.REFUTED else "undecided",
        )
        return self._sampled(check, verdict, tallies, outcome)

    def _sampled(
        self, check: SampledCheck, verdict: Verdict, tallies: Tallies, canary: CanaryResult | None
    ) -> Result:
        assertion, cap = check.assertion, trial_cap(check, self.trials)
        tally, pooled = tallies[assertion.outcome], check.experiment.pooled
        trials = tally.trials * pooled
        low, high = assertion.interval(tally)
        figures: dict[str, Any] = {"law": check.law}
        if isinstance(assertion, AtMost | AtLeast):
            figures["bound"] = assertion.bound
        if isinstance(assertion, AtLeast):
            figures["relation"] = "at least"
        if isinstance(assertion, Equals):
            figures |= {"law": assertion.law, "tolerance": assertion.tolerance}
        if isinstance(assertion, Measure):
            figures["detail"] = assertion.detail
        else:
            figures["smallest_excess"] = smallest_excess(assertion, max(1, cap // pooled))
        if verdict is Verdict.REFUTED:
            claimed = REFUTATIONS.get(type(assertion), "lies over the bound")
            figures["detail"] = f"the interval for the mean of '{assertion.outcome}' {claimed}"
            seen = {"sum of outcomes": f"{tally.total * pooled:.10g}", "trials": trials}
            figures["witness"] = as_text({**check.experiment.instance, **seen})
        if verdict is Verdict.INCONCLUSIVE:
            figures |= _what_would_decide(check, tallies)
        return self._result(
            check,
            verdict,
            estimate=tally.mean,
            low=low,
            high=high,
            trials=trials,
            trial_cap=cap,
            canary=canary,
            beside={caption: tallies[name].mean for caption, name in check.beside.items()},
            **figures,
        )

    def _result(self, check: Check, verdict: Verdict, **fields: Any) -> Result:
        source = check.experiment if isinstance(check, SampledCheck) else check
        unaided = "spec" if source.evidence is Evidence.SYMBOLIC else "reference"
        ran = source.operations or source.implementation
        return Result(
            claim=check.claim,
            check=check.id,
            verdict=verdict,
            expected=check.expected,
            evidence=source.evidence,
            implementation=self.subject(check).name if ran else unaided,
            instance=as_text(source.instance),
            step=check.step if isinstance(check, ExactCheck) else "",
            replay=self.replay(check.id, bool(source.operations) and not source.implementation),
            **fields,
        )


def _sequential(check: SampledCheck) -> list[Sequential]:
    assert not isinstance(check.assertion, Measure)
    return [check.assertion] + ([check.canary.assertion] if check.canary else [])


def _what_would_decide(check: SampledCheck, tallies: Tallies) -> dict[str, Any]:
    undecided = (e for e in _sequential(check) if _verdict(e, tallies) is Verdict.INCONCLUSIVE)
    needs = [trials_to_decide(each, tallies[each.outcome]) for each in undecided]
    if None in needs:
        return {"detail": "the mean is too near the bound for any number of trials to decide"}
    trials = int(rounded_up(max(filter(None, needs)) * check.experiment.pooled, digits=2))
    detail = f"about {trials:,} trials would decide it, if the mean is as measured"
    return {"detail": f"{detail}: try --trials {trials}", "trials_to_decide": trials}


def _verdict(assertion: Sequential, tallies: Tallies) -> Verdict:
    return assertion.verdict(*assertion.interval(tallies[assertion.outcome]))


def _invalid(assertion: Assertion, tallies: Tallies) -> Halt | None:
    """An outcome outside its span voids the interval, and breaks the claim that gave the span."""
    name, (least, most) = assertion.outcome, assertion.span
    if name not in tallies or not tallies[name].trials:
        return Halt(Verdict.BROKEN, f"the experiment gave no outcome named '{name}'")
    tally = tallies[name]
    if least <= tally.least and tally.most <= most:
        return None
    detail = f"'{name}' must lie in [{least:g}, {most:g}] in every trial"
    return Halt(Verdict.REFUTED, detail, as_text({"least": tally.least, "most": tally.most}))
