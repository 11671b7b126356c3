"""`halfspace plan`: a schedule for a target, with what a run of it would cost."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from halfspace_spec.errors import BadInput, ParameterOutOfRange, TooCostly
from halfspace_spec.floor import floor
from halfspace_spec.intervals import scientific
from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.numbers import Number, read_number
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.best_rho import best_rho
from halfspace_spec.schedules.precision import DEFAULT_DIMENSION
from halfspace_spec.schedules.schedule import Schedule
from halfspace_verification.core.cost import Estimate
from halfspace_verification.learners import learner_named
from halfspace_verification.learners.record import Learner
from halfspace_verification.results import Displayed

TIMED_DIMENSION = 100
"""With no dimension given, the schedule holds up to 2²⁰ features and the time is for this many.

The samples of a learner that rounds every coordinate grow with d, so its plan is for this many too.
"""

MOST_DIGITS = 1000
"""Whole numbers are written out in full, so longer ones are refused."""


@dataclass(frozen=True, repr=False)
class Plan(Displayed):
    """`seconds` is the estimate for one run on one core, on `timed_dimension` features."""

    learner: Learner[Any]
    schedule: Schedule[Parameters]
    seconds: Estimate | None
    timed_dimension: int
    available_samples: int | None
    """The number of samples that ρ was fitted to, if the plan was made backwards."""

    @property
    def algorithm(self) -> int | str:
        return self.learner.name

    @property
    def floor(self) -> int:
        """No replicable learner meets the target with fewer samples. 0 if none is known or owed."""
        schedule = self.schedule
        return floor(schedule.target, schedule.dimension) if self.learner.replicable else 0


def plan(
    algorithm: int | str,
    *,
    epsilon: Number,
    tau: Number,
    delta: Number,
    rho: Number | None = None,
    samples: Number | None = None,
    schedule: str = "sharp",
    dimension: Number | None = None,
    words: Number | None = None,
) -> Plan:
    """Find how many samples a learner needs, and the parameters to run it with.

    The target is error `epsilon` on data with margin `tau`, except with probability `delta`, while
    two runs differ with probability at most `rho`. Give `samples` in place of `rho` to find the
    best ρ that they buy. The result's `schedule.parameters` has the samples and the parameters.

    `algorithm` is 1, 2 or 3, or the id of another learner. `words` sizes a book of `codebook`.
    """
    learner = learner_named(algorithm)
    options = {} if words is None else {"words": _read_count("words", words)}
    scheduler = learner.scheduler(schedule, **options)
    widest = TIMED_DIMENSION if learner.rounds_every_coordinate else DEFAULT_DIMENSION
    d = None if dimension is None else _read_count("dimension", dimension)

    def schedule_at(rho: Number) -> Schedule[Parameters]:
        return scheduler(Target.of(epsilon, tau, rho, delta), d or widest)

    if rho is not None and samples is None:
        available, found = None, schedule_at(rho)
    elif samples is not None and rho is None:
        if not learner.replicable:
            raise BadInput(f"no number of samples makes the learner {learner.id} replicable")
        available = _read_count("samples", samples)
        found = best_rho(schedule_at, available)
    else:
        raise BadInput("give exactly one of rho and samples")
    if found.parameters.samples >= 10**MOST_DIGITS:
        raise TooCostly(
            f"the schedule needs {scientific(found.parameters.samples)} samples; "
            f"plans stop at 1e{MOST_DIGITS}"
        )
    timed = d or TIMED_DIMENSION
    seconds = learner.cost and learner.cost.seconds(found.parameters, timed, tau=found.target.tau)
    return Plan(learner, found, seconds, timed, available)


def _read_count(name: str, value: Number) -> int:
    number: Fraction = read_number(name, value)
    if number.denominator != 1 or not 0 < number < 10**MOST_DIGITS:
        raise ParameterOutOfRange(
            f"{name} must be a whole number from 1 up to 1e{MOST_DIGITS}, not {value}"
        )
    return int(number)
