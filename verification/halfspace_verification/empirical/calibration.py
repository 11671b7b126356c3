"""`halfspace calibrate`: fit the constants of each empirical schedule (clause EM-3)."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from fractions import Fraction
from functools import partial
from itertools import cycle, product
from operator import attrgetter
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy.stats.qmc import Halton

from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.empirical import MEASURED, SLACK, Constants, Range, fitted, parameters
from halfspace_verification.distributions.panel import ANY_DIMENSION
from halfspace_verification.learners import learner_named
from halfspace_verification.learners.record import Knobs, Shape
from halfspace_verification.running.runner import Progress
from halfspace_verification.running.tasks import in_order
from halfspace_verification.running.trials import Trials
from halfspace_verification.running.workers import Workers
from halfspace_verification.search.bisection import Choice
from halfspace_verification.search.least_samples import ALPHA, Tuner
from halfspace_verification.search.rates import Rate

EVENTS = {1: 400, 2: 400, 3: 150}
FINALISTS = 2

UNIT = Fraction(1, 1000)
"""The constants are whole multiples of this."""

INSIDE = 24
"""Targets inside the range."""

JUST_UNDER = Fraction(998, 1000)
"""At this multiple of ε = 1/m, a distribution can have m atoms that each outweigh ε."""

GRID = 10**5
"""A target beside a jump is made of whole multiples of 1/this."""

Route = Sequence[tuple[str, str]]
"""In turn, each named part of a target is lowered until the named parameter is about to step up."""

_ROUNDING = ("delta", "rounding.k"), ("rho", "batches")
_LEAST_DELTA = "delta", "batch_size"  # it never steps, so δ goes to the end of the range
_CLIFF = _LEAST_DELTA, ("tau", "batch_size"), ("rho", "batches")
_AVERAGING = (
    _ROUNDING,
    (("tau", "batch_size"), *_ROUNDING),
    (("epsilon", "batch_size"), *_ROUNDING),
    _CLIFF,
    (_LEAST_DELTA, ("tau", "rounding.k"), ("rho", "batches")),
)
_SEARCHING = (
    (("delta", "k"), ("tau", "log2_draws"), ("rho", "window")),
    (("epsilon", "log2_draws"), ("rho", "window")),
)
ROUTES: dict[int, Sequence[Route]] = {1: _AVERAGING, 2: _AVERAGING, 3: _SEARCHING}


class Confirmed(BaseModel):
    """At one target, the worst of each rate over those found, on fresh trials of the models."""

    target: str
    samples: int
    disagree: Rate
    inaccurate: Rate


class Fit(BaseModel):
    algorithm: int
    a: Fraction
    m: Fraction
    b: Fraction
    c: Fraction
    confirmed: list[Confirmed]


class Calibration(BaseModel):
    format: Literal[1] = 1
    seed: int
    proved: Literal[False] = False
    slack: float = float(SLACK)
    alpha: float = ALPHA
    """For each algorithm."""
    fits: list[Fit]


def calibrate(
    seed: int = 0, jobs: int | None = None, progress: Progress | None = None
) -> Calibration:
    """Algorithm 3 takes the longest, so it starts first."""
    with Workers() as workers:
        tasks = [partial(fit, each, MEASURED[each], Trials(workers, seed, 1)) for each in (3, 2, 1)]
        return Calibration(seed=seed, fits=in_order(tasks, jobs, progress)[::-1])


def fit(algorithm: int, measured: Range, trials: Trials) -> Fit:
    """Tune the constants, from the stored ones, at the jumps beside the corners and inside."""
    ends = (dict.fromkeys(reversed(side)) for side in measured.sides.values())
    corners = [_under_a_reciprocal(Target(*values), measured) for values in product(*ends)]
    inner = list(zip(_inside(measured), cycle(ROUTES[algorithm])))
    if algorithm == 1:
        # Its batches are so small that each step is a cliff, and the way to one leaves 1/m behind.
        cliffs = [(replace(corners[0], tau=each.tau), _CLIFF) for each, _ in inner]
        inner = cliffs + inner + [(each, _ROUNDING) for each, _ in inner]
    starts = [*product(corners, ROUTES[algorithm]), *inner]

    def targets(choice: Choice) -> list[Target]:
        jumps = (beside_jumps(algorithm, _constants(*choice), *each, measured) for each in starts)
        return list(dict.fromkeys([*jumps, measured.easiest]))

    tuner = tuner_of(algorithm, targets, trials)
    least, rows = tuner.least(), []
    for target in targets(least.choice):
        worst = {outcome: rate for outcome, (_, rate) in least.worst(target).items()}
        samples = tuner.parameters(least.choice, target).samples
        rows.append(Confirmed(target=str(target), samples=samples, **worst))
    a, m, b, c = astuple(_constants(*least.choice))
    return Fit(algorithm=algorithm, a=a, m=m, b=b, c=c, confirmed=rows)


def tuner_of(
    algorithm: int, targets: Callable[[Choice], Sequence[Target]], trials: Trials
) -> Tuner:
    """The formulas' a, m and b are the knobs, and c is the size."""
    *shape, c = astuple(fitted(algorithm))
    knobs = Knobs(
        dict(zip("amb", map(float, shape), strict=True)),
        lambda shape, target, _, size: parameters(algorithm, target, _constants(shape, size)),
    )
    tuner = Tuner(learner_named(algorithm), knobs, targets, ANY_DIMENSION, trials, int(c / UNIT))
    return replace(tuner, events=EVENTS[algorithm], finalists=FINALISTS)


def _constants(shape: Shape, size: int) -> Constants:
    a, m, b = (max(round(shape[name] / UNIT), 1) * UNIT for name in "amb")
    return Constants(a, m, b, size * UNIT)


def beside_jumps(
    algorithm: int, constants: Constants, target: Target, route: Route, measured: Range
) -> Target:
    """A harder target of the range, at which rounding up to whole numbers leaves least to spare."""

    def lowered(target: Target, name: str, parameter: str) -> Target:
        def at(steps: int) -> Target:
            return replace(target, **{name: Fraction(steps, GRID)})

        def value(at: Target) -> object:
            return attrgetter(parameter)(parameters(algorithm, at, constants))

        low, high = (int(getattr(end, name) * GRID) for end in (measured.hardest, target))
        now = value(target)
        return at(low + bisect_left(range(low, high), True, key=lambda x: value(at(x)) == now))

    for name, parameter in route:
        target = lowered(target, name, parameter)
    return target


def _under_a_reciprocal(target: Target, measured: Range) -> Target:
    """Lower ε to just under the next 1/m, if the range reaches so far."""
    epsilon = Fraction(int(JUST_UNDER * GRID / math.ceil(1 / target.epsilon)), GRID)
    return replace(target, epsilon=max(epsilon, measured.hardest.epsilon))


def _inside(measured: Range) -> list[Target]:
    """ε goes round the values just under each 1/m. The rest are Halton's points, on a log scale."""
    (least, most), *sides = measured.sides.values()
    wholes = range(math.ceil(1 / most), math.ceil(1 / least))
    low, high = np.array(sides, float).T
    points = low * (high / low) ** Halton(3, scramble=False).random(INSIDE + 1)[1:]
    return [
        _under_a_reciprocal(Target.of(Fraction(1, m), *(f"{x:.3g}" for x in point)), measured)
        for m, point in zip(cycle(wholes), points)
    ]
