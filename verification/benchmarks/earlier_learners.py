"""Whole runs of the boosted and the private learners, against the cost of drawing their samples."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count

from algorithm_1 import drawing_seconds
from frame import Row, cpu_seconds

from halfspace_spec.parameters.boosting import BoostingParameters, Cells
from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.target import SMALL
from halfspace_spec.schedules.privacy import replicable
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.implementations import Fast


def rows() -> Iterator[Row]:
    tau, never = SMALL.tau, Fraction(1, 10**6)
    for cells in Cells:
        boosting = BoostingParameters(cells, 4, 10**5, Fraction(1, 10), tau, never, never)
        yield run(f"boosting with {cells} cells", boosting)
    yield run("Proposition 1.5", replicable(SMALL).parameters)


def run(name: str, parameters: Parameters) -> Row:
    sample, seeds = DrawnSample(Band(SMALL.tau, 10), 1), count()

    def learn() -> None:
        Fast().learn(parameters, [sample], str(next(seeds)))

    learn()
    floor = drawing_seconds(sample, parameters.samples)
    work = f"{name}, {parameters.samples:,} samples of {sample.distribution.name}"
    return Row(work, cpu_seconds(learn, 1), "drawing them", floor, floor=True)
