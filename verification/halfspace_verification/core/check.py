"""A check: an instance of a claim, and a way to get evidence about it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from numpy.random import Generator
from numpy.typing import ArrayLike

from halfspace_spec.claim import Claim
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.statistics.assertions import (
    Assertion,
    AtMost,
    Equals,
    Measure,
    Sequential,
)
from halfspace_verification.statistics.tally import Tallies
from halfspace_verification.verdicts import Evidence, Verdict

if TYPE_CHECKING:
    from halfspace_verification.core.user_code import UserFunction

Outcomes = Mapping[str, ArrayLike]
"""For each named outcome, its value in each trial of a chunk. Trials are independent."""


class Counterexample(Exception):
    """Raised by a check that meets an exact violation. The verdict is `refuted`."""

    def __init__(self, detail: str, witness: Mapping[str, object] | None = None) -> None:
        super().__init__(detail)
        self.witness = dict(witness or {})


class Undecided(Exception):
    """Raised by an exact check whose intervals are too wide. The verdict is `inconclusive`."""


class Misbehaved(Exception):
    """The code under test crashed or broke its contract. That is not a wrong answer."""


class Untested(Exception):
    """Raised by an implementation that does not offer an operation."""


@dataclass(frozen=True)
class Experiment:
    """A source of trials. Checks that name the same experiment id share its trials."""

    id: str
    draw: Callable[[Implementation, Generator, int], Outcomes]
    """Run this many trials, with all randomness taken from the generator."""
    chunk: int
    """Trials to a call of `draw`. Aim at 10 to 100 ms, and at a small part of the trials needed."""
    instance: Mapping[str, object] = field(default_factory=dict)
    """The parameters, as they are to be shown."""
    evidence: Evidence = Evidence.MONTE_CARLO
    operations: tuple[str, ...] = ()
    """The methods of the implementation that `draw` calls. With none, it runs the reference."""
    implementation: Implementation | None = None
    """Run against this one, a seeded fault say, whatever the rest of the run is testing."""
    version: int = 1
    """Raise it when `draw` changes, so that the chunks in older checkpoints are drawn again."""
    code: tuple["UserFunction", ...] = ()
    """The users' functions that `draw` calls."""
    redraw: Callable[[Implementation, Generator, int], Outcomes] | None = None
    """Another way to the outcomes of `draw`, for the chunk that users' code must draw twice."""
    pooled: int = 1
    """Trials that are averaged into each value of an outcome, since they may be dependent."""
    audit: Callable[[Tallies], str | None] | None = None
    """From all the trials so far, a reason not to trust them, if there is one."""


@dataclass(frozen=True)
class Canary:
    """A false assertion that the check's own trials must refute, which shows that they can."""

    description: str
    assertion: Sequential


@dataclass(frozen=True)
class SampledCheck:
    claim: str
    name: str
    experiment: Experiment
    assertion: Assertion
    canary: Canary | None = None
    """Required wherever `supported` is expected."""
    expected: Verdict = Verdict.SUPPORTED
    law: float | None = None
    """The exact value, where one is known, to show beside a bound."""
    beside: Mapping[str, str] = field(default_factory=dict)
    """Other outcomes whose plain averages are shown with the result, by their captions."""
    cap: int | None = None
    """The trial cap, if it is not the one that the assertions' design values give."""

    def __post_init__(self) -> None:
        if isinstance(self.assertion, Measure):
            object.__setattr__(self, "expected", Verdict.MEASURED)

    @property
    def id(self) -> str:
        return f"{self.claim}/{self.name}"


@dataclass(frozen=True)
class Finding:
    """What an exact check found: at its worst instance, `value` against `bound`."""

    holds: bool
    detail: str
    """What was settled and on which instances, or what went wrong."""
    bound: float | None = None
    value: float | None = None
    witness: Mapping[str, object] = field(default_factory=dict)
    at_least: bool = False
    """Whether `bound` is a lower bound."""
    instances: int | None = None
    """How many were tried. Every finding that holds must say, unless it is a `Proof`'s."""
    domain: str = ""
    """The values that a `Proof` speaks of."""
    assumes: tuple[str, ...] = ()
    """The textbook facts that a `Proof` takes on trust."""


@dataclass(frozen=True)
class ExactCanary:
    description: str
    decide: Callable[[Implementation], Finding]


@dataclass(frozen=True)
class ExactCheck:
    """A check that does not sample. If its finding holds, the verdict is `checked`."""

    claim: str
    name: str
    decide: Callable[[Implementation], Finding]
    evidence: Evidence = Evidence.EXACT
    canary: ExactCanary | None = None
    expected: Verdict = Verdict.CHECKED
    instance: Mapping[str, object] = field(default_factory=dict)
    operations: tuple[str, ...] = ()
    implementation: Implementation | None = None
    step: str = ""
    """If it is about one step of the claim's proof, and not the claim: that step's statement."""

    @property
    def id(self) -> str:
        return f"{self.claim}/{self.name}"


@dataclass(frozen=True)
class Proof(ExactCheck):
    """The only check that can be `proved`. Only the builders in `core` make one."""

    evidence: Evidence = Evidence.SYMBOLIC
    expected: Verdict = Verdict.PROVED


Check = SampledCheck | ExactCheck


def lies_under(check_id: str, name: str) -> bool:
    """The name is the id, or its start up to a slash. With no `@target` it means every target."""
    start = name.rstrip("/") + "/"
    return any(f"{each}/".startswith(start) for each in (check_id, re.sub("@[^/]*", "", check_id)))


def fresh_seed(rng: Generator) -> str:
    """A seed for shared randomness that no other trial has."""
    return rng.bytes(16).hex()


def bound_check(
    claim: Claim,
    name: str,
    experiment: Experiment,
    outcome: str,
    *,
    at: Mapping[str, Fraction | int],
    design: float,
    too_tight: Mapping[str, Fraction | int],
    span: tuple[float, float] = (0.0, 1.0),
    law: float | None = None,
) -> SampledCheck:
    """The outcome's mean is at most the claim's bound `at` these values of its symbols.

    The canary is the same bound with the constants `too_tight`.
    """
    assertion = AtMost(outcome, claim.value(**at), design=design, span=span)
    tight = replace(assertion, bound=claim.with_constants(**too_tight).value(**at))
    canary = Canary(", ".join(f"{key} = {value}" for key, value in too_tight.items()), tight)
    return SampledCheck(claim.id, name, experiment, assertion, canary, law=law)


def law_check(
    claim: str, name: str, experiment: Experiment, outcome: str, law: float, tolerance: float = 0.05
) -> SampledCheck:
    """The outcome's probability is `law`, to a relative `tolerance`.

    The canary is a law that is off by twice the tolerance.
    """
    assertion = Equals(outcome, law, law * tolerance, design=law)
    wrong = replace(assertion, law=law * (1 - 2 * tolerance))
    canary = Canary(f"a law {2 * tolerance:.0%} lower", wrong)
    return SampledCheck(claim, name, experiment, assertion, canary, law=law)


def under_fault(check: SampledCheck, fault: Implementation, design: float) -> SampledCheck:
    """The same check against a faulty implementation, whose mean is `design`. It must refute."""
    assert not isinstance(check.assertion, Measure)
    suffix = f"/fault:{fault.name}"
    return replace(
        check,
        name=check.name + suffix,
        experiment=replace(check.experiment, id=check.experiment.id + suffix, implementation=fault),
        assertion=replace(check.assertion, design=design),
        canary=None,
        expected=Verdict.REFUTED,
    )
