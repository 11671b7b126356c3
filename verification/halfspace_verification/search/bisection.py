"""The quick tests that steer tuning, and the least size of one shape that passes them all."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.empirical import SLACK
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.learners.record import Shape
from halfspace_verification.running.trials import Halted
from halfspace_verification.search.hardest import Outcome, Search, limit_of
from halfspace_verification.search.rates import Sampling

RESOLUTION = 1.04
"""Samples are told apart to within this factor."""


class Choice(NamedTuple):
    shape: Shape
    size: int


class Demand(NamedTuple):
    """On this distribution, the rate of this outcome must keep its limit."""

    target: Target
    on: Distribution
    outcome: Outcome

    @property
    def limit(self) -> float:
        return limit_of(self.target, self.outcome)


@dataclass
class Demands:
    """Those that are known so far. Every choice sees the same random numbers in their tests."""

    search: Callable[[Choice, Target], Search]
    priced_at: Sequence[Target]
    events: int
    """A test runs at most this many trials ÷ the rate's limit."""
    aims: dict[Demand, float] = field(default_factory=dict)
    """What tuning holds each rate to. The demand that failed last comes first."""
    rejected: list[Choice] = field(default_factory=list)
    """Each rules out its shape at its size and under."""
    obstacle: str = ""
    """Why the last choice failed."""
    _samplings: dict[tuple[Parameters, Demand], Sampling] = field(default_factory=dict)

    def add(self, demand: Demand) -> None:
        self.aims = {demand: self.aims.get(demand, self._first_aim(demand))} | self.aims

    def tighten(self, choice: Choice, demand: Demand, fresh: float) -> None:
        """Where tuning saw a lower rate than fresh trials did, it aims lower in proportion."""
        self.add(demand)
        aim = self.aims[demand]
        if self._keeps(choice, demand) and fresh:
            lower = self._sampling(choice, demand).tally.mean * self._first_aim(demand) / fresh
            self.aims[demand] = min(aim, max(lower, aim / 2))
        self._blame(choice, demand, fresh)

    def sized(self, start: Choice, samples: float) -> Choice | None:
        """The least size of this shape that passes, within so many samples.

        Bisection asks one demand at a time, and each raises the floor for the others. Agreement
        goes first: it mostly sets the size, and accuracy may hardly depend on it.
        """
        shape, size = start
        floor, most = self._floor(shape), self.largest(shape, samples).size
        demand: Demand | None = min(self.aims, key=lambda each: each.outcome != "disagree")
        while demand:
            keeps = partial(lambda demand, n: self._keeps(Choice(shape, n), demand), demand)
            if not (found := least_size(keeps, size, RESOLUTION, floor, most)):
                return None
            size, floor, demand = found, found + 1, self._unkept(Choice(shape, found))
        return Choice(shape, size)

    def within(self, shape: Shape, samples: float) -> Choice | None:
        """Like `sized`, for a shape that is likely to fail. One test turns most of those away."""
        most = self.largest(shape, samples)
        return (self.sized(most, samples) or most) if self.passed_by(most) else None

    def passed_by(self, choice: Choice) -> bool:
        return choice.size >= self._floor(choice.shape) and not self._unkept(choice)

    def excess(self, choice: Choice) -> float:
        """The sum of rate ÷ aim over the demands that it fails."""

        def of(demand: Demand) -> float:
            if self._keeps(choice, demand):
                return 0
            tally = self._sampling(choice, demand).tally
            return (tally.mean if tally.trials else 1) / self.aims[demand]

        return sum(map(of, self.aims))

    def samples(self, choice: Choice) -> float:
        # A list, since `geometric_mean` would hide an error that a generator raised.
        each = [self.search(choice, target).parameters.samples for target in self.priced_at]
        return statistics.geometric_mean(each)

    def largest(self, shape: Shape, samples: float) -> Choice:
        """Samples are linear in the size."""
        return Choice(shape, int(samples * 2**20 / self.samples(Choice(shape, 2**20)) + 1e-6))

    def note(self, stop: Halted, choice: Choice) -> None:
        """Code that runs as declared may still refuse, say, ten samples. That fails the choice."""
        search = self.search(choice, self.priced_at[0])
        if stop.halt.hung or search.learner.model:
            raise stop
        self.obstacle = f"with {search.parameters!r}, {stop}"

    def _floor(self, shape: Shape) -> int:
        return 1 + max((each.size for each in self.rejected if each.shape == shape), default=0)

    def _unkept(self, choice: Choice) -> Demand | None:
        if demand := next((each for each in self.aims if not self._keeps(choice, each)), None):
            self.add(demand)
        return demand

    def _keeps(self, choice: Choice, demand: Demand) -> bool:
        try:
            sampling = self._sampling(choice, demand)
            if sampling.seems_under(self.aims[demand], self.events / demand.limit):
                return True
            self._blame(choice, demand, sampling.tally.mean)
        except Halted as stop:
            self.note(stop, choice)
        return False

    def _blame(self, choice: Choice, demand: Demand, rate: float) -> None:
        search = self.search(choice, demand.target)
        parameters = search.parameters
        shown = f"{parameters.samples:,} samples" if search.learner.model else repr(parameters)
        what = "two runs disagree" if demand.outcome == "disagree" else "the error is over ε"
        self.obstacle = (
            f"with {shown}, {what} about {rate:.2g} of the time on "
            f"`{demand.on.name}`, and that must be clearly under {demand.limit / SLACK:.2g}"
        )

    def _sampling(self, choice: Choice, demand: Demand) -> Sampling:
        search = self.search(choice, demand.target)
        if (key := (search.parameters, demand)) not in self._samplings:
            runs = search.experiment(demand.on, demand.outcome)
            self._samplings[key] = Sampling(runs, demand.outcome, search.trials, "tuning")
        return self._samplings[key]

    def _first_aim(self, demand: Demand) -> float:
        """A rate must lie this far under its limit ÷ the slack for a confirmation to show it."""
        return demand.limit / SLACK / (1 + 1.5 / math.sqrt(self.events))


def least_size(
    passes: Callable[[int], bool], start: int, resolution: float, floor: int = 1, most: int = 2**62
) -> int | None:
    """The least size from `floor` to `most` that passes: ever longer steps, and then bisection."""
    low, high, step = floor - 1, min(max(start, floor), most), 1.1
    while high <= low or not passes(high):
        if high >= most:
            return None
        low, high, step = high, min(math.ceil(step * high), most), min(step**2, 16)
    while high > max(low + 1, low * resolution):
        middle = max(low + 1, min(int(high / step), high - 1), math.isqrt(low * high))
        low, high = (low, middle) if passes(middle) else (middle, high)
        step = min(step**2, 16)
    return high
