"""Models of two runs of the boosted learners, and of a plain SVM.

They serve the search for the least samples. No verdict rests on them.
"""

import math
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.special import erf

from halfspace_spec.parameters.boosting import BoostingParameters, Cells
from halfspace_spec.parameters.target import Target
from halfspace_verification.arrays import Floats
from halfspace_verification.core.check import Experiment, Outcomes
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.distributions.placing import embedded
from halfspace_verification.fast.svm import batch_vectors
from halfspace_verification.runs.in_law_boosting import boost_twice
from halfspace_verification.runs.last_step import any_of, psi
from halfspace_verification.runs.modelled import inaccurate, normal_counts
from halfspace_verification.verdicts import Evidence

EXACT_DIMENSIONS = 16
"""Up to here boosted runs are drawn from their law. Beyond, rounding is taken as normal."""

ERROR_VARIANCE = {Cells.BOX: 1 / 12, Cells.FOAM: 1 / 28}
"""Of one coordinate's rounding error, on cells of side 1."""


def boosting_runs(parameters: BoostingParameters, target: Target, on: Finite, d: int) -> Experiment:
    """Runs on `embedded(on, d)`."""

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        if d <= EXACT_DIMENSIONS:
            differ, W = boost_twice(parameters, seen := embedded(on, d), rng, trials)
        else:
            weak = partial(_normal_weak, d)
            differ, W = boost_twice(parameters, seen := on, rng, trials, weak, normal_counts)
        return {"disagree": differ, "inaccurate": inaccurate(W, seen, target)}

    return Experiment(on.name, draw, 256, evidence=Evidence.COMPOSED)


def _normal_weak(
    d: int, cells: Cells, z: Floats, other: Floats, rng: Generator
) -> tuple[Floats, Floats]:
    """`weak_twice` in the span of the atoms, with the chance of differing in place of a coin.

    The other dimensions only lengthen the centre.
    """
    variance, gap = ERROR_VARIANCE[cells], np.linalg.norm(z - other, axis=1)
    centres = z + math.sqrt(variance) * rng.standard_normal(z.shape)
    lengths = np.sqrt((centres**2).sum(axis=1, keepdims=True) + variance * (d - z.shape[1]))
    if cells == Cells.BOX:
        apart = any_of(psi(gap / math.sqrt(d)), d)
    else:
        distance = erf(math.sqrt(5) * gap)  # between two normals of Fisher information 40
        apart = 2 * distance / (1 + distance)
    return centres / lengths, apart


def svm_runs(samples: int, target: Target, on: Finite) -> Experiment:
    """Literal runs of one SVM. It owes no replicability, so it is never said to disagree."""

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        batches = on.draw(rng, trials * samples).indices.reshape(trials, samples)
        W, _radii = batch_vectors(on.atoms, batches, math.inf)
        return {"disagree": np.zeros(trials), "inaccurate": inaccurate(W, on, target)}

    return Experiment(on.name, draw, 256)
