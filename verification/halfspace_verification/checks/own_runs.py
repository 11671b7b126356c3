"""A run at a user's target, or of a user's learners and distributions. It goes in three stages:
what is assumed of the distributions, the searches, and the checks that rest on both."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from halfspace_spec.errors import BadInput
from halfspace_spec.parameters.target import SMALL, Target
from halfspace_verification.checks import at_target, premises, users_learners
from halfspace_verification.core.check import Check, SampledCheck
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.distributions.hard import simplex
from halfspace_verification.distributions.named import named_distributions
from halfspace_verification.distributions.users import UserDistribution
from halfspace_verification.distributions.witnesses import stored
from halfspace_verification.learners import all_learners
from halfspace_verification.learners.record import Learner
from halfspace_verification.learners.users import UserLearner
from halfspace_verification.registry import Setting, only, select
from halfspace_verification.results import Result, StoredDistribution, among
from halfspace_verification.running.judging import Judge, Replay
from halfspace_verification.running.runner import Progress, Resources, require_budget, run
from halfspace_verification.running.trials import Halted, Trials
from halfspace_verification.running.work import Halt
from halfspace_verification.running.workers import Workers
from halfspace_verification.search.hardest import GUARANTEE, Search
from halfspace_verification.verdicts import Verdict


@dataclass
class OwnRuns:
    setting: Setting
    seed: int
    resources: Resources
    subject: Implementation
    replay: Replay
    workers: Workers
    progress: Progress | None
    _started: float = field(default_factory=time.monotonic)
    _settled: dict[str, Result] = field(default_factory=dict)
    _found: dict[str, StoredDistribution] = field(default_factory=dict)

    @property
    def target(self) -> Target:
        return self.setting.target or SMALL

    def results(self, names: Sequence[str]) -> list[Result]:
        """Every check is listed, and a bad name or too large a run refused, before any trial."""
        aliases = {each.id: each.claim for each in all_learners().values()}
        names = [e if e in self.setting.definitions else aliases.get(e, e) for e in names]
        every = list(self._checks(names))
        checks = only(every, names)
        if not checks:
            raise BadInput("a distribution needs a learner to be put under: name a theorem")
        if twice := [name for name, n in Counter(each.id for each in checks).items() if n > 1]:
            raise BadInput(f"{twice[0]} would name two checks: rename your distribution")
        users = [each for each in self.setting.distributions if isinstance(each, UserDistribution)]
        used = [each for each in users if any(self._rests_on(check, each) for check in checks)]
        first = [check for each in used for check in premises.premises(each)]
        checks = [*first, *(check for check in checks if check.id not in {e.id for e in first})]
        require_budget(checks)
        self._run(first, len(checks))
        for each in used:
            self._withdraw_unfounded(each, checks)
        for learner in self.setting.learners:
            checks = self._search(learner, checks)
        self._run(checks, len(checks))
        claims = {check.id: check.claim for check in (*first, *every)}.values()
        results = among(claims, (self._settled[check.id] for check in checks))
        return [r.model_copy(update={"distribution": self._found.get(r.check)}) for r in results]

    def _checks(self, names: Sequence[str]) -> Iterator[Check]:
        setting, target = self.setting, self.target
        named = dict.fromkeys(setting.claim(name.partition("/")[0]).id for name in names)
        ours = {each.claim: each for each in all_learners().values()}
        if not names:
            named = dict.fromkeys(setting.own_claims)
            if setting.target and not (setting.learners or setting.conjectures):
                named |= {claim: None for claim, e in ours.items() if isinstance(e.name, int)}
        theirs = {each.name: each for each in setting.distributions}
        learners = {each.id: each for each in setting.learners}
        for claim in named:
            if claim in learners:
                yield from self._of_users_learner(learners[claim])
            elif isinstance(distribution := theirs.get(claim), UserDistribution):
                yield from premises.premises(distribution)
            elif claim in ours:
                yield from self._of_our_learner(ours[claim], target)
            elif setting.target and claim not in setting.definitions:
                raise BadInput(f"a target applies to {', '.join(ours)}, not to {claim}")
            else:
                yield from select([claim], setting)

    def _of_our_learner(self, learner: Learner[Any], target: Target) -> Iterator[Check]:
        if self.setting.target:
            yield from at_target.on_our_distributions(learner, target, self.setting)
        else:
            yield from select([learner.claim], self.setting)
        for each in self.setting.distributions:
            yield from at_target.on_users_distribution(learner, target, each, self.setting)

    def _of_users_learner(self, learner: UserLearner) -> Iterator[Check]:
        """Until the search has run, any distribution holds the place of the one that it finds."""
        setting, target, claim = self.setting, self.target, self.setting.claim(learner.id)
        samples = learner.parameters(target).samples
        everywhere: list[Distribution] = [
            *named_distributions(target, samples, self.seed, setting.profile).values(),
            *setting.distributions,
            *filter(None, [setting.population]),
        ]
        checks = [
            check
            for each in everywhere
            for check in users_learners.on_distribution(claim, learner, target, each)
        ]
        stand_in = simplex(target.tau, SMALL.epsilon)
        for outcome, guarantee in GUARANTEE.items():
            yield from (check for check in checks if check.name.startswith(f"{guarantee}/"))
            yield users_learners.on_found(claim, learner, target, outcome, stand_in)

    def _search(self, learner: UserLearner, checks: Sequence[Check]) -> list[Check]:
        target, listed = self.target, {check.id for check in checks}
        ids = {each: users_learners.found_id(learner, target, each) for each in GUARANTEE}
        if not listed & set(ids.values()):
            return list(checks)
        deadline = self._started + self.resources.seconds
        trials = Trials(self.workers, self.seed, self.resources.jobs, deadline=deadline)
        try:
            # Both outcomes are always sought, so that a replay of one check finds what it found.
            found = Search(learner, learner.parameters(target), target, trials).hardest(list(ids))
        except Halted as stop:
            lost = [
                c
                for c in checks
                if c.claim == learner.id and (stop.halt.hung or c.id in ids.values())
            ]
            self._settle(lost, stop.halt)
            return list(checks)
        claim = self.setting.claim(learner.id)
        made = {ids[o]: users_learners.on_found(claim, learner, target, o, found[o]) for o in ids}
        self._found |= {ids[outcome]: stored(found[outcome]) for outcome in ids}
        return [made.get(check.id, check) for check in checks]

    def _withdraw_unfounded(self, distribution: UserDistribution, checks: Sequence[Check]) -> None:
        """Nothing is said of a learner on a distribution that is not what it was declared to be."""
        for premise, guarantees in (
            (premises.INDEPENDENCE, ("accuracy/", "replicability/")),
            (premises.MARGIN, ("accuracy/",)),
        ):
            result = self._settled.get(f"{distribution.name}/{premise}")
            if result and result.verdict is not Verdict.SUPPORTED:
                resting = (each for each in checks if self._rests_on(each, distribution))
                open_ended = result.verdict is Verdict.INCONCLUSIVE
                verdict = Verdict.INCONCLUSIVE if open_ended else Verdict.UNTESTED
                halt = Halt(verdict, f"it rests on {result.check}, which is {result.verdict}")
                self._settle([each for each in resting if each.name.startswith(guarantees)], halt)

    def _rests_on(self, check: Check, distribution: UserDistribution) -> bool:
        return isinstance(check, SampledCheck) and distribution.code in check.experiment.code

    def _settle(self, checks: Sequence[Check], halt: Halt) -> None:
        judge = Judge(self.subject, self.replay)
        self._settled = {check.id: judge.halted(check, halt) for check in checks} | self._settled

    def _run(self, checks: Sequence[Check], total: int) -> None:
        left = self._started + self.resources.seconds - time.monotonic()
        resources, before = replace(self.resources, seconds=max(left, 1e-9)), len(self._settled)

        def progress(done: int, _: int) -> None:
            if self.progress:
                self.progress(before + done, total)

        progress(0, total)
        waiting = [check for check in checks if check.id not in self._settled]
        results = run(
            waiting, self.subject, self.seed, resources, self.replay, progress, self.workers
        )
        self._settled |= {result.check: result for result in results}
