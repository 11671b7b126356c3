"""Many searches for the least samples, as `compare` and `scaling` ask for them."""

import gc
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from mpmath import mpf

from halfspace_spec.catalogue import unknown
from halfspace_spec.errors import BadInput, ParameterOutOfRange, TooCostly
from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.target import Target
from halfspace_verification.core import cost
from halfspace_verification.core.check import fresh_seed
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.core.streams import trial_stream
from halfspace_verification.core.user_code import code_of
from halfspace_verification.distributions.distribution import Distribution, DrawnSample
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.distributions.panel import CONE_DIMENSION, LEAST_DIMENSION, cone
from halfspace_verification.distributions.placing import embedded
from halfspace_verification.distributions.users import UserDistribution
from halfspace_verification.fast.margin import margin_at_most
from halfspace_verification.learners import all_learners
from halfspace_verification.learners.record import Learner
from halfspace_verification.running.runner import Progress
from halfspace_verification.running.tasks import in_order
from halfspace_verification.running.trials import Halted, Trials
from halfspace_verification.running.work import Halt, guarded
from halfspace_verification.running.workers import Workers, cores
from halfspace_verification.runs.cut_short import ZeroIfGivenUp
from halfspace_verification.search.hardest import room_for
from halfspace_verification.search.least_samples import PROPOSALS, Least, NoneFound, Tuner
from halfspace_verification.user_files import Definitions, read_definitions

T = TypeVar("T")

Named: TypeAlias = str | int | Learner[Any] | Distribution

DIMENSION, MOST_DIMENSIONS = 10, 100_000

MODEL_SECONDS = 0.5
"""For one search on a model, on average, where min(δ, ρ)·ε·τ² is 1/200."""

LITERAL_RUNS = 4000
"""For one literal search, about so many runs ÷ min(δ, ρ)."""

MANY_SEARCHES = 8
"""A search on a model mostly holds the interpreter's lock. So many repay the start of processes."""

TIMED_RUNS = 4

STAND_IN_ROWS = 256
"""A model needs a finite distribution, so it gets this many rows of a sampler."""


class Place(NamedTuple):
    learner: Learner[Any]
    target: Target
    dimension: int
    seed: int

    def proved(self, schedule: str) -> Parameters | None:
        """None for a learner that has no such schedule, or that owes no replicability."""
        scheduler = self.learner.schedules.get(schedule) if self.learner.replicable else None
        return scheduler(self.target, self.dimension).parameters if scheduler else None


@dataclass(frozen=True)
class Found:
    """The least samples in one place, or why there are none."""

    parameters: Parameters | None = None
    least: Least | None = None
    failure: str | None = None
    broken: bool = False


def chosen(
    named: Sequence[Named] | Named, file: Path | str | None, boosted: bool = True
) -> tuple[list[Learner[Any]], list[Distribution]]:
    """Ours, all unless some are named; the user's, likewise; and the user's distributions.

    A name that ends in `.py` is taken for a file. Without `boosted`, those of ours that round
    every coordinate must be named.
    """
    given = list(named) if isinstance(named, Iterable) and not isinstance(named, str) else [named]
    if strays := [e for e in given if not isinstance(e, str | int | Learner | Distribution)]:
        raise BadInput(f"{strays[0]!r} must be a name, or be marked with @learner or @distribution")
    names = [str(each) for each in given if isinstance(each, str | int)]
    files = [name for name in names if name.endswith(".py")]
    defined = [Definitions.among(given)]
    for path in dict.fromkeys(map(Path, [*files, file] if file else files)):
        defined.append(read := read_definitions(path))
        if not (read.learners or read.distributions):
            raise BadInput(f"{path} has no function marked with @learner or @distribution")
    ours, theirs = [*all_learners().values()], [e for each in defined for e in each.learners]
    known: dict[str, Learner[Any]] = {}
    for each in (*ours, *theirs):
        if any(known.setdefault(name, each) is not each for name in (each.id, str(each.name))):
            raise BadInput(f"{each.id} would name two learners: rename your function")
    picked = set()
    for name in (name for name in names if name not in files):
        if not (learner := known.get(name.replace("_", "-"))):
            raise unknown("learner", name, known)
        picked.add(learner)
    usual = [e for e in ours if boosted or not e.rounds_every_coordinate]
    learners = [e for e in ours if e in picked] or usual
    learners += [e for e in theirs if e in picked] or theirs
    return learners, [on for each in defined for on in each.distributions]


@dataclass(frozen=True)
class Searches:
    workers: Workers
    distributions: Sequence[Distribution]
    proposals: int
    jobs: int | None
    progress: Progress | None

    def run(self, places: Sequence[Place]) -> dict[Place, Found]:
        """A learner that runs literally goes on from its first place only if it passed there."""
        self._require_sound(places)
        first = {place.learner: place for place in places[::-1] if not place.learner.model}
        self._require_affordable(places, first.values())
        found = dict(
            zip(first.values(), self.together(self._search, [*first.values()]), strict=True)
        )
        failed = {place.learner for place in found if not found[place].least}
        keys = {p: self._key(p) for p in places if p not in found and p.learner not in failed}
        # The widest take the longest, so they start first.
        distinct = sorted(dict.fromkeys(keys.values()), key=lambda place: -place.dimension)
        tuned = [place for place in distinct if place.learner.model and place.learner.replicable]
        if len(tuned) >= MANY_SEARCHES and (count := min(self.jobs or cores(), cores())) > 1:
            self.workers.move_to_processes(count, gc.freeze)
        found |= zip(distinct, self.together(self._search, distinct), strict=True)
        return {place: found.get(keys.get(place, place), Found()) for place in places}

    def together(self, work: Callable[[Place], T], places: Sequence[Place]) -> list[T]:
        return in_order([partial(work, place) for place in places], self.jobs, self.progress)

    def trials(self, place: Place) -> Trials:
        return Trials(self.workers, place.seed, self.jobs)

    def seconds(self, place: Place, parameters: Parameters) -> float:
        """The mean CPU time of a run on the cone, drawing included."""
        return self.trials(place).call(partial(_timed, parameters, *place[1:]), parameters)

    def _key(self, place: Place) -> Place:
        """Once every distribution fits, further dimensions change nothing for most learners."""
        if place.learner.rounds_every_coordinate or not place.learner.model:
            return place
        if any(on.dimension > place.dimension for on in self.distributions):
            return place
        return place._replace(dimension=room_for(place.learner, place.dimension))

    def _search(self, place: Place) -> Found:
        learner, _, d, _ = place
        fitting = [on for on in self.distributions if on.dimension <= max(d, room_for(learner, d))]
        if not learner.model:
            return _found(place, fitting, self.proposals, self.trials(place))
        stand_ins = [self._stand_in(on) for on in fitting]
        found = self.workers.call(partial(_found, place, stand_ins, self.proposals))
        return Found(failure=found.detail, broken=True) if isinstance(found, Halt) else found

    def _stand_in(self, on: Distribution) -> Finite:
        if isinstance(on, Finite):
            return on
        rng = trial_stream(0, on.name, 0)
        rows = self.workers.call(
            partial(guarded, partial(on.draw, rng, STAND_IN_ROWS)), code_of(on)
        )
        if isinstance(rows, Halt):
            raise BadInput(rows.detail)
        return Finite.of(on.name, rows.atoms[rows.indices])

    def _require_sound(self, places: Sequence[Place]) -> None:
        if self.proposals < 0:
            raise ParameterOutOfRange(f"proposals must not be negative, not {self.proposals}")
        if not places:
            raise ParameterOutOfRange("there is nothing to measure")
        if not LEAST_DIMENSION <= (d := places[0].dimension) <= MOST_DIMENSIONS:
            raise ParameterOutOfRange(
                f"dimension must lie from {LEAST_DIMENSION} to {MOST_DIMENSIONS:,}, not {d}"
            )
        for on in self.distributions:
            if on.dimension > d:
                raise BadInput(
                    f"{on.name} does not fit in d = {d}: give --dimension {on.dimension}"
                )
            declared = on.margin if isinstance(on, UserDistribution) else None
            if (most := margin_at_most(self._stand_in(on).atoms)) < (declared or 0) * (1 - 1e-9):
                raise BadInput(f"{on.name} lacks its margin: a sample has at most {most:.3g}")

    def _require_affordable(self, places: Sequence[Place], first: Iterable[Place]) -> None:
        """Trials grow as 1/min(δ, ρ). The work of a model's trial grows about as 1/(ετ²)."""
        literal = {each.learner: LITERAL_RUNS * self._seconds_at_start(each) for each in first}

        def seconds(learner: Learner[Any], t: Target) -> cost.Estimate:
            work = 1 / min(t.delta, t.rho) / (200 * t.epsilon * t.tau**2 if learner.model else 1)
            return mpf(work.numerator) / work.denominator * literal.get(learner, MODEL_SECONDS)

        effort = (1 + self.proposals / PROPOSALS) / 2
        if (total := effort * sum(seconds(*place[:2]) for place in places)) > cost.LIMIT_SECONDS:
            raise TooCostly(
                f"these searches would take about {cost.duration(total)} of one core; the limit is "
                f"{cost.duration(cost.LIMIT_SECONDS)}. Sweep less with --vary, or for proved sizes "
                "use `halfspace plan`"
            )

    def _seconds_at_start(self, place: Place) -> float:
        """0 for a learner that breaks, whose search will say how."""
        learner, target, d, _ = place
        if knobs := learner.knobs:
            with suppress(Halted):
                return self.seconds(place, knobs.build(knobs.start, target, d, knobs.size(target)))
        return 0


def _found(
    place: Place, also_on: Sequence[Distribution], proposals: int, trials: Trials | None = None
) -> Found:
    """A model's chunks are too quick to be worth sharing out, so it needs no `trials`."""
    learner, target, d, seed = place
    if not (knobs := learner.knobs):
        return Found(failure="it has nothing to tune")
    try:
        trials, size = trials or Trials(Workers(), seed, 1), knobs.size(target)
        tuner = Tuner(learner, knobs, lambda _: [target], d, trials, size, also_on, proposals)
        least = tuner.least()
    except (NoneFound, TooCostly) as failure:
        return Found(failure=str(failure))
    except Halted as stop:
        return Found(failure=str(stop), broken=True)
    return Found(tuner.parameters(least.choice, target), least)


def _timed(
    parameters: Parameters, target: Target, d: int, seed: int, implementation: Implementation
) -> float:
    on = embedded(cone(target.tau, min(d, CONE_DIMENSION)), d)
    rng, times = trial_stream(seed, "timing", 0), []
    for _ in range(1 + TIMED_RUNS):
        start = time.thread_time()
        ZeroIfGivenUp(implementation).learn(
            parameters, [DrawnSample.fresh(on, rng)], fresh_seed(rng)
        )
        times.append(time.thread_time() - start)
    return sum(times[1:]) / TIMED_RUNS  # The first run may have to compile.
