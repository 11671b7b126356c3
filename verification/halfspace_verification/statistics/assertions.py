"""What a check asserts about the mean of one outcome, and the verdict that a tally gives."""

from dataclasses import KW_ONLY, dataclass

from halfspace_verification.statistics.budget import ALPHA_EACH, DOUBT
from halfspace_verification.statistics.intervals import (
    anytime,
    clopper_pearson,
    empirical_bernstein,
)
from halfspace_verification.statistics.tally import Tally
from halfspace_verification.verdicts import Verdict


@dataclass(frozen=True)
class _AboutMean:
    outcome: str
    _: KW_ONLY
    span: tuple[float, float] = (0.0, 1.0)
    """Every single outcome lies in this range. The intervals are valid only then."""

    def to_unit(self, value: float) -> float:
        return (value - self.span[0]) / self.width

    def from_unit(self, low: float, high: float) -> tuple[float, float]:
        return self.span[0] + low * self.width, self.span[0] + high * self.width

    @property
    def width(self) -> float:
        return self.span[1] - self.span[0]

    def _anytime(self, tally: Tally) -> tuple[float, float]:
        return self.from_unit(*anytime(self.to_unit(tally.mean) * tally.trials, tally.trials))


@dataclass(frozen=True, kw_only=True)
class _Sequential(_AboutMean):
    design: float
    """The true mean that the trial cap is computed for. It never affects validity."""
    variance: float | None = None
    """The variance designed for. Giving it selects the variance-adaptive interval."""

    def interval(self, tally: Tally) -> tuple[float, float]:
        if self.variance is None:
            return self._anytime(tally)
        spread = tally.squares_about(self.design) / self.width**2
        total = self.to_unit(tally.mean) * tally.trials
        return self.from_unit(*empirical_bernstein(total, spread, tally.trials))


@dataclass(frozen=True)
class AtMost(_Sequential):
    """The mean is at most `bound`."""

    bound: float

    def verdict(self, low: float, high: float) -> Verdict:
        if self.bound >= self.span[1]:
            return Verdict.VACUOUS
        if high <= self.bound:
            return Verdict.SUPPORTED
        return Verdict.REFUTED if low > self.bound else Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class Estimated(AtMost):
    """The probability of an event that each trial can only estimate is at most `bound`.

    An outcome is 0 or 1, and then wrong with probability at most `DOUBT`; or ½, for "cannot tell".
    Each end of the interval counts every ½ against itself, and makes room for the wrong ones.
    """

    def interval(self, tally: Tally) -> tuple[float, float]:
        halves = max(0, round(4 * (tally.total - tally.squares)))
        low = anytime(tally.total - halves / 2, tally.trials, ALPHA_EACH / 2)[0]
        high = anytime(tally.total + halves / 2, tally.trials, ALPHA_EACH / 2)[1]
        return max(0.0, low - DOUBT), min(1.0, high + DOUBT)


@dataclass(frozen=True)
class AtLeast(_Sequential):
    """The mean is at least `bound`."""

    bound: float

    def verdict(self, low: float, high: float) -> Verdict:
        if self.bound <= self.span[0]:
            return Verdict.VACUOUS
        if low >= self.bound:
            return Verdict.SUPPORTED
        return Verdict.REFUTED if high < self.bound else Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class Equals(_Sequential):
    """The mean is `law`. Support means that it is shown to lie within `tolerance` of it."""

    law: float
    tolerance: float

    def verdict(self, low: float, high: float) -> Verdict:
        if not low <= self.law <= high:
            return Verdict.REFUTED
        close = self.law - self.tolerance <= low and high <= self.law + self.tolerance
        return Verdict.SUPPORTED if close else Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class Measure(_AboutMean):
    """Nothing is asserted: the mean over a fixed number of trials, with its interval."""

    trials: int
    binary: bool = True
    """Each outcome is one of the two ends of `span`, so that Clopper–Pearson applies."""
    extensible: bool = False
    """A user's budget of trials may raise `trials`. The whole of it is then spent."""
    detail: str = ""
    """For its result: why nothing is asserted."""

    def interval(self, tally: Tally) -> tuple[float, float]:
        if not self.binary:
            return self._anytime(tally)
        hits = round(self.to_unit(tally.mean) * tally.trials)
        return self.from_unit(*clopper_pearson(hits, tally.trials))


Sequential = AtMost | AtLeast | Equals
Assertion = Sequential | Measure
