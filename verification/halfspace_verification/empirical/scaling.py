"""`halfspace scaling`: how the least samples grow as ε, τ or ρ shrinks (docs/constants.md)."""

import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from halfspace_spec.errors import ParameterOutOfRange
from halfspace_spec.parameters.target import SMALL, Target
from halfspace_spec.schedules.exponents import exponent
from halfspace_spec.table_1_1 import TABLE_1_1
from halfspace_verification.learners.record import Learner
from halfspace_verification.results import Displayed
from halfspace_verification.running.runner import Progress
from halfspace_verification.running.workers import Workers, cores
from halfspace_verification.search.growth import power, sweeps_named, swept
from halfspace_verification.search.least_samples import PROPOSALS
from halfspace_verification.search.searches import DIMENSION, Named, Place, Searches, chosen

BASE = SMALL
VARIED = "epsilon", "tau", "rho"

REPEATS, MOST_REPEATS = 4, 100

SEEDS_APART = 1 << 32
"""The first repeat has the seed itself, so it finds what `compare` finds."""


class Point(BaseModel):
    value: float
    target: str
    least: list[int | None]
    """One for each independent search."""
    paper: int | None = None
    sharp: int | None = None
    parameters: str | None = None
    """Those of the first search."""
    failure: str | None = None
    """Why a search found nothing."""
    broken: bool = False

    @property
    def found(self) -> list[int]:
        return [each for each in self.least if each]

    @property
    def median(self) -> int | None:
        return round(statistics.median(self.found)) if self.found else None


class Exponent(BaseModel):
    """Samples grow as (1/varied)^exponent. A slope is null where the figures span too little."""

    algorithm: int | str
    varied: str
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    sharp_here: float | None
    """The same fit to the sharp schedule, which shows what logarithms add over this range."""
    limits: dict[str, str]
    """The exponent as the parameter tends to 0: in Table 1.1 (`printed`), and by schedule."""
    points: list[Point]


class Scaling(Displayed, BaseModel):
    format: Literal[1, 2] = 2
    seed: int
    repeats: int
    d: int | None = None
    confidence: float
    """The least and greatest of the slopes hold their law's median with this probability."""
    exponents: list[Exponent]


def scaling(
    algorithms: Sequence[Named] | Named = (),
    *,
    file: Path | str | None = None,
    dimension: int = DIMENSION,
    vary: Sequence[str] = VARIED,
    repeats: int = REPEATS,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Scaling:
    """Measure how fast the least samples grow as ε, τ or ρ shrinks, as exponents.

    It takes the named learners, or else all but the boosted, and searches at many targets, which
    can take minutes. See docs/constants.md.

    Functions marked with `@learner` or `@distribution` may stand among the names, and `file` adds
    those of a Python file. Each repeat searches every target afresh, and gives one slope a sweep.
    """
    learners, distributions = chosen(algorithms, file, boosted=False)
    if not 2 <= repeats <= MOST_REPEATS:
        raise ParameterOutOfRange(f"repeats must lie from 2 to {MOST_REPEATS}, not {repeats}")
    sweeps = {name: swept(BASE, name) for name in sweeps_named(vary, VARIED)}
    seeds = [seed + repeat * SEEDS_APART for repeat in range(repeats)]
    targets = dict.fromkeys(target for each in sweeps.values() for target in each)
    places = [Place(each, t, dimension, s) for each in learners for s in seeds for t in targets]
    with Workers(jobs=jobs or cores()) as workers:
        found = Searches(workers, distributions, PROPOSALS, jobs, progress).run(places)

    def point(learner: Learner[Any], varied: str, target: Target) -> Point:
        here = [Place(learner, target, dimension, each) for each in seeds]
        results = [found[each] for each in here]
        proved = {name: here[0].proved(name) for name in ("paper", "sharp")}
        return Point(
            value=getattr(target, varied),
            target=str(target),
            least=[each.parameters.samples if each.parameters else None for each in results],
            parameters=repr(results[0].parameters) if results[0].parameters else None,
            failure=next((each.failure for each in results if each.failure), None),
            broken=any(each.broken for each in results),
            **{name: each.samples for name, each in proved.items() if each},
        )

    exponents = [
        fitted(learner, varied, [point(learner, varied, target) for target in sweep])
        for learner in learners
        for varied, sweep in sweeps.items()
    ]
    confidence = 1 - 2 / 2**repeats
    return Scaling(
        seed=seed, repeats=repeats, d=dimension, confidence=confidence, exponents=exponents
    )


def fitted(learner: Learner[Any], varied: str, points: list[Point]) -> Exponent:
    x, name = [1 / point.value for point in points], learner.name
    limits = {"printed": TABLE_1_1[learner.id][varied]} if learner.id in TABLE_1_1 else {}
    if learner.model and isinstance(name, int):
        limits |= {schedule: exponent(name, schedule, varied) for schedule in learner.schedules}
    fit = Exponent(
        algorithm=name,
        varied=varied,
        sharp_here=power(x, [point.sharp for point in points]),
        limits={schedule: str(value) for schedule, value in limits.items()},
        points=points,
    )
    runs = zip(*(point.least for point in points), strict=True)
    slopes = [slope for run in runs if (slope := power(x, run)) is not None]
    if len(slopes) == len(points[0].least):
        fit.estimate, fit.low, fit.high = statistics.median(slopes), min(slopes), max(slopes)
    return fit
