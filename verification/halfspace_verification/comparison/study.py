"""Find every learner's least samples at one target, and again as d, τ or ε moves."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args

from halfspace_spec.errors import TooCostly
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.empirical import SLACK
from halfspace_verification.comparison import trends
from halfspace_verification.comparison.document import Comparison, Measurement, Rates, Varied
from halfspace_verification.comparison.literal import literal_rates
from halfspace_verification.core import cost
from halfspace_verification.running.runner import Progress
from halfspace_verification.running.trials import Halted
from halfspace_verification.running.workers import Workers, cores
from halfspace_verification.search.growth import sweeps_named, swept
from halfspace_verification.search.least_samples import PROPOSALS
from halfspace_verification.search.searches import (
    DIMENSION,
    Found,
    Named,
    Place,
    Searches,
    chosen,
)

TARGET = Target.of("0.2", "0.5", "0.2", "0.1")

VARIED: tuple[Varied, ...] = get_args(Varied)
DIMENSIONS = 3, 10, 30, 200, 500, 1000

SLOWEST_TIMED, SLOWEST_REPEATED = 2e8, 5e7
"""In nanoseconds of the cost model. A run slower than the first gets that estimate as its time."""


def compare(
    target: Target = TARGET,
    dimension: int = DIMENSION,
    *,
    learners: Sequence[Named] | Named = (),
    file: Path | str | None = None,
    vary: Sequence[str] = ("d",),
    proposals: int = PROPOSALS,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Set the named `learners`, or else all, side by side: proved samples, least samples and time.

    The search for the least samples can take minutes. See docs/comparison.md.

    Functions marked with `@learner` or `@distribution` may stand among the names, and `file` adds
    those of a Python file. All but the times depends on the arguments alone, and not on `jobs`.
    """
    compared, distributions = chosen(learners, file)
    sweeps = sweeps_named(vary, VARIED)
    others = [(target, d) for d in DIMENSIONS if "d" in sweeps]
    others += [(at, dimension) for name in sweeps if name != "d" for at in swept(target, name)]
    where = dict.fromkeys([(target, dimension), *others])
    places = [Place(each, at, d, seed) for each in compared for at, d in where]
    with Workers(jobs=jobs or cores()) as workers:
        searches = Searches(workers, distributions, proposals, jobs, progress)
        found = searches.run(places)

        def measured(place: Place) -> Measurement:
            central = (place.target, place.dimension) == (target, dimension)
            return _measurement(searches, place, found[place], central)

        measurements = searches.together(measured, places)
    comparison = Comparison(
        d=dimension,
        tau=float(target.tau),
        epsilon=float(target.epsilon),
        rho=float(target.rho),
        delta=float(target.delta),
        seed=seed,
        proposals=proposals,
        slack=float(SLACK),
        measurements=measurements,
    )
    comparison.growth = list(trends.growth(comparison, sweeps))
    comparison.crossings = list(trends.crossings(comparison)) if "d" in sweeps else []
    return comparison


def _measurement(searches: Searches, place: Place, found: Found, central: bool) -> Measurement:
    learner, target, d, _ = place
    row = Measurement(learner=learner.id, d=d, tau=float(target.tau), epsilon=float(target.epsilon))
    row.failure, row.broken = found.failure, found.broken
    if (proved := place.proved("sharp")) and learner.cost:
        row.proved = proved.samples
        row.proved_time = cost.duration(learner.cost.seconds(proved, d, tau=target.tau))
    if not (found.least and (parameters := found.parameters)):
        return row
    row.least, row.parameters = parameters.samples, repr(parameters)
    row.knobs = dict(getattr(parameters, "knobs", found.least.choice.shape))
    worst = found.least.worst(target)
    rates = Rates(**{outcome: rate for outcome, (_, rate) in worst.items()})
    row.modelled, row.literal = (rates, None) if learner.model else (None, rates)
    nanoseconds = learner.cost.nanoseconds(parameters, d, None) if learner.cost else 0
    if nanoseconds <= SLOWEST_TIMED:
        with suppress(TooCostly, Halted):
            row.seconds = searches.seconds(place, parameters)
    if row.seconds is None:
        row.refused = cost.duration(learner.cost.seconds(parameters, d)) if learner.cost else None
    elif central and learner.model and nanoseconds <= SLOWEST_REPEATED:
        row.literal = literal_rates(parameters, worst, place, searches.trials(place))
    return row
