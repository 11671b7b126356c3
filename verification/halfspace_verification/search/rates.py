"""Two ways to hold a rate to a bound: a quick one that steers a search, and one that confirms."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from halfspace_spec.schedules.empirical import SLACK
from halfspace_verification.core.check import Experiment
from halfspace_verification.running.trials import Trials
from halfspace_verification.statistics.divergence import divergence
from halfspace_verification.statistics.intervals import anytime, narrower
from halfspace_verification.statistics.tally import Tally
from halfspace_verification.verdicts import Evidence

CLEAR = 5.0
"""A search stops sampling once its `worth` × KL(average ‖ aim) passes this."""

AMPLE = {"disagree": 4, "inaccurate": 1}
"""A test ends once its trials are worth so many times the most that it may run. The samples go as
the square of a rate of disagreement, so that rate needs the finer measure."""


@dataclass(frozen=True)
class Rate:
    experiment: str
    """The distribution's name."""
    outcome: str
    limit: float
    estimate: float
    low: float
    high: float
    trials: int

    @property
    def confirmed(self) -> bool:
        return self.high * SLACK <= self.limit


def worth(tally: Tally) -> float:
    """The trials of 0 or 1 that would give the same standard error. It only steers a search.

    The 1 stands for an extreme outcome that is yet to be seen.
    """
    return tally.trials * (
        1 + (tally.total - tally.squares) / (tally.squares_about(tally.mean) + 1)
    )


@dataclass
class Sampling:
    """The trials of one outcome so far. They depend on `stream` and the seed alone."""

    runs: Experiment
    outcome: str
    trials: Trials
    stream: str
    chunk: int = 1
    """The next to draw. Users' code draws chunk 0 twice, to show that it has no hidden state."""
    tally: Tally = field(default_factory=Tally)

    def fixed(self, trials: int) -> Tally:
        return next(tally for tally in self._looks() if tally.trials >= trials)

    def seems_under(self, aim: float, most: float) -> bool:
        for tally in self._looks():
            coins = worth(tally)
            if tally.trials >= most or coins >= AMPLE[self.outcome] * most:
                break
            if coins * divergence(min(tally.mean, 1), aim) > CLEAR:
                break
        return self.tally.mean <= aim

    def settled(self, name: str, limit: float, most: float, alpha: float) -> Rate:
        """Sample until the interval lies under limit ÷ the slack, or over it, or for `most` trials.

        The interval misses with probability at most `alpha`, whenever the sampling stops.
        """
        for tally in self._looks():
            low, high = self._interval(tally, limit / SLACK, alpha)
            if tally.trials >= most or not low * SLACK <= limit < high * SLACK:
                break
        return Rate(name, self.outcome, limit, tally.mean, low, high, tally.trials)

    def _interval(self, tally: Tally, centre: float, alpha: float) -> tuple[float, float]:
        """A model's outcomes may be chances. Bernstein's bound gains from their small variance."""
        if self.runs.evidence is not Evidence.COMPOSED:
            return anytime(tally.total, tally.trials, alpha)
        return narrower(tally.total, tally.squares_about(centre), tally.trials, alpha)

    def _looks(self) -> Iterator[Tally]:
        runs = replace(self.runs, id=f"{self.stream}/{self.runs.id}/{self.outcome}")
        while True:
            if self.tally.trials:
                yield self.tally
            chunks = range(self.chunk, self.chunk + 1 + self.chunk // 4)
            for drawn in self.trials.together([partial(self.trials.draw, runs, c) for c in chunks]):
                self.tally += drawn[self.outcome]
            self.chunk = chunks.stop
