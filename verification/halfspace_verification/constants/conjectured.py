"""The best constant of a user's conjecture: the one at which its bound just holds at every point.

Each point has an interval that holds at every number of calls, so the trials may go where they are
needed and stop when they like. docs/constants.md has the method.
"""

import math
from dataclasses import dataclass, field
from functools import partial

from halfspace_verification.conjectures import GAP, MOST_CALLS, Conjecture, Point
from halfspace_verification.constants.inverse import Inverse
from halfspace_verification.constants.search import Forced
from halfspace_verification.core.check import Experiment, Misbehaved
from halfspace_verification.core.samplers import AUDITED_CALLS, VALUE, plain
from halfspace_verification.running.trials import Trials
from halfspace_verification.statistics.budget import ALPHA_EACH
from halfspace_verification.statistics.intervals import narrower
from halfspace_verification.statistics.tally import Tallies, folded

MOST_CALLS_IN_ALL = 2 * MOST_CALLS
"""Over all the points, unless the user gives a number of trials."""


class NoBestConstant(Exception):
    """The bound cannot be solved for this constant. The message gives the reason."""


@dataclass
class _Contender:
    """A point that may be the one that forces the constant."""

    at: Point
    runs: Experiment
    inverse: Inverse
    span: tuple[float, float]
    chunks: int = 0
    centre: float = 0.0
    """The mean of the first chunk. That chunk is not counted, so this is fixed beforehand."""
    tallies: Tallies = field(default_factory=dict)

    @property
    def calls_in_chunk(self) -> int:
        return self.runs.chunk // self.runs.pooled

    def add(self, chunk: Tallies) -> None:
        if self.chunks:
            self.tallies = folded(self.tallies, chunk)
        else:
            self.centre = chunk[VALUE].mean
        self.chunks += 1

    def forced(self, alpha: float, larger_is_better: bool) -> Forced:
        if cause := self.runs.audit and self.runs.audit(self.tallies):
            raise Misbehaved(cause)
        tally, (least, most) = self.tallies[VALUE], self.span
        width, calls = most - least, tally.trials
        total, spread = (tally.mean - least) * calls / width, tally.squares_about(self.centre)
        ends = narrower(total, spread / width**2, calls, alpha)
        low, high = self.inverse.between(least + width * end for end in ends)
        at = {name: plain(value) for name, value in self.at.items()}
        trials = calls * self.runs.pooled
        return Forced(self.inverse(tally.mean), low, high, larger_is_better, at, trials)


def best_constant(
    conjecture: Conjecture, name: str, trials: Trials, most_trials: int | None = None
) -> Forced:
    """Its `instance` is the point that seems to force the most. `most_trials` is for each point."""
    contenders = _contenders(conjecture, name)
    alpha, first = ALPHA_EACH / len(contenders), contenders[0]
    larger_is_better = (first.inverse.sign < 0) == (conjecture.claim.relation == "≤")
    hardest = min if larger_is_better else max
    cap = math.ceil((most_trials or MOST_CALLS * first.runs.pooled) / first.runs.chunk)
    spare = math.inf if most_trials else MOST_CALLS_IN_ALL // first.calls_in_chunk
    chunks = min(cap, math.ceil(AUDITED_CALLS / first.calls_in_chunk))
    while True:
        spare -= _draw_up_to(1 + chunks, contenders, trials)
        found = [each.forced(alpha, larger_is_better) for each in contenders]
        best = hardest(found, key=lambda each: each.estimate)
        low, high = hardest(each.low for each in found), hardest(each.high for each in found)
        contenders = [
            contender
            for contender, each in zip(contenders, found, strict=True)
            if each.low <= high and low <= each.high
        ]
        more = int(min(math.ceil(chunks / 2), cap - chunks, spare / len(contenders)))
        # An interval that lies wholly out of reach will never narrow.
        beyond = any(low == c.inverse.grid[-1] or high == c.inverse.grid[0] for c in contenders)
        if more < 1 or beyond or high - low <= 2 * GAP * abs(best.estimate) < math.inf:
            return Forced(best.estimate, low, high, larger_is_better, best.instance, best.trials)
        chunks += more


def _contenders(conjecture: Conjecture, name: str) -> list[_Contender]:
    claim = conjecture.claim
    if claim.bound is None or name not in {symbol.name for symbol in claim.bound.free_symbols}:
        raise NoBestConstant(f"no bound holds {name}")
    contenders = [
        _Contender(at, conjecture.experiment(at), inverse, conjecture.span)
        for at in conjecture.points
        if (inverse := Inverse.of(claim, name, at)).sign
    ]
    if not contenders:
        raise NoBestConstant(f"at these points the bound does not depend on {name}")
    if len({each.inverse.sign for each in contenders}) > 1:
        raise NoBestConstant(f"the bound rises with {name} at some points, and falls at others")
    if any(len(each.inverse.grid) < 2 for each in contenders):
        raise NoBestConstant(f"the bound turns at the stated {name}; state another value")
    return contenders


def _draw_up_to(chunks: int, contenders: list[_Contender], trials: Trials) -> int:
    """Give each so many chunks, and say how many that took."""
    wanted = [(each, chunk) for each in contenders for chunk in range(each.chunks, chunks)]
    drawn = trials.together([partial(trials.draw, each.runs, chunk) for each, chunk in wanted])
    for (each, _), tallies in zip(wanted, drawn, strict=True):
        each.add(tallies)
    return len(wanted)
