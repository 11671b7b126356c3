"""The two boosted learners of Table 1.1."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from halfspace_reference.boosting import boosted_learner
from halfspace_reference.cell_rounding import STAGES_PER_DIMENSION, require_small_foam
from halfspace_reference.halfspace import Halfspace
from halfspace_reference.shared import Shared
from halfspace_spec.parameters.boosting import BoostingParameters, Cells
from halfspace_spec.parameters.target import Target
from halfspace_verification.core.cost import Cost, Estimate
from halfspace_verification.core.samples import Sample, exact_examples
from halfspace_verification.learners.record import Knobs, Learner, Shape, deferred, short, whole

if TYPE_CHECKING:
    from halfspace_verification.core.check import Experiment
    from halfspace_verification.distributions.finite import Finite
    from halfspace_verification.fast.shared import FastShared


def _exact(parameters: BoostingParameters, sample: Sample, shared: Shared) -> Halfspace:
    return boosted_learner(exact_examples(sample, parameters.samples), parameters, shared)


def _fast(parameters: BoostingParameters, sample: Sample, shared: "FastShared") -> Halfspace:
    from halfspace_verification.fast.boosting import fast_boosting

    return fast_boosting(parameters, sample, shared)


def _nanoseconds(parameters: BoostingParameters, d: int, _: Fraction | None) -> Estimate:
    """If no round stops early."""
    from mpmath import mpf

    stages = mpf(float(STAGES_PER_DIMENSION)) ** d if parameters.cells == Cells.FOAM else 0
    return parameters.samples * (15 + d) + parameters.rounds * (3000 * stages + 1500 * (d + 80))


def _require_few_stages(parameters: BoostingParameters, d: int) -> None:
    if parameters.cells == Cells.FOAM:
        require_small_foam(d)


def _build(cells: Cells, shape: Shape, target: Target, d: int, size: int) -> BoostingParameters:
    from halfspace_verification.runs.modelled_rivals import ERROR_VARIANCE

    tau = float(target.tau)
    side = shape["noise"] * tau / math.sqrt(ERROR_VARIANCE[cells])
    # Rounding lengthens a weak hypothesis before it is normalised, and the rate makes up for it.
    rate = shape["rate"] * math.sqrt(1 + d * shape["noise"] ** 2)
    rounds, stop = whole(shape["rounds"] / tau), short(min(shape["stop"] * target.epsilon, 0.6))
    return BoostingParameters(cells, rounds, size, short(side), short(rate), stop, stop)


def _model(parameters: BoostingParameters, target: Target, on: "Finite", d: int) -> "Experiment":
    from halfspace_verification.runs.modelled_rivals import boosting_runs

    return boosting_runs(parameters, target, on, d)


def _pair(_: BoostingParameters, tau: Fraction) -> "Finite":
    from halfspace_verification.distributions.hard import pair

    return pair(tau, 1)


def _boosted(cells: Cells, title: str) -> Learner[BoostingParameters]:
    return Learner(
        str(cells),
        title,
        f"ilps-{cells}",
        {"sharp": deferred("boosting.proved", cells=cells)},
        _exact,
        _fast,
        Cost(_nanoseconds, lambda _, d: 16 * d, require=_require_few_stages),
        Knobs({"rounds": 1, "noise": 0.35, "rate": 2.2, "stop": 0.8}, partial(_build, cells)),
        _model,
        takes=BoostingParameters,
        cut=lambda p, factor: replace(p, round_size=whole(p.round_size / factor)),
        rounds_every_coordinate=True,
        hard_to_replicate=_pair,
    )


LEARNERS = _boosted(Cells.FOAM, "Boosted foams"), _boosted(Cells.BOX, "Boosted boxes")
