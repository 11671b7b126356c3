"""Draw pairs of boosted runs from their law, at a cost that grows with neither m nor 2^d.

A round depends only on how often it sees each atom, which is multinomial. Two runs are followed
only while they agree, and a foam is entered at the first stage that matters (spec/boosting.md).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from halfspace_reference.boosting import measure
from halfspace_reference.rounding import centre_round
from halfspace_spec.errors import TooCostly
from halfspace_spec.intervals import scientific
from halfspace_spec.parameters.boosting import BoostingParameters, Cells
from halfspace_verification.arrays import Floats
from halfspace_verification.core.check import Experiment, Outcomes
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.runs.literal import OPPOSITE, VERSION, Case
from halfspace_verification.verdicts import Evidence

Flags = NDArray[np.bool_]

LARGEST_ROUND = 2**53
"""Past this, the multinomial sampler's floats no longer resolve single examples."""


def boxes_twice(z: Floats, other: Floats, rng: Generator) -> tuple[Floats, Flags]:
    """For each row, on cells of side 1: the centre of z, and whether `other` has another."""
    offsets = rng.random(z.shape)
    centres = centre_round(z, 1.0, offsets)
    return centres, np.asarray((np.abs(other - centres) > 0.5).any(axis=1))


def foams_twice(z: Floats, other: Floats, rng: Generator) -> tuple[Floats, Flags]:
    """The same for foams, drawn from the first stage at which either point stops."""
    centres, apart = z - _bump_errors(z.shape, rng), np.ones(len(z), bool)
    waiting = np.arange(len(z))
    while len(waiting):
        # Propose a stage at which one point, chosen by a coin, stops. If the other stops too,
        # the stage could have been proposed in two ways, so half of those are thrown back.
        first = rng.random(len(waiting)) < 0.5
        gap = (other[waiting] - z[waiting]) * np.where(first, 1, -1)[:, None]
        error = _bump_errors(gap.shape, rng)
        cell = np.rint(error + gap)
        ratio = _log_bump(error + gap - cell) - _log_bump(error)
        both = -rng.exponential(size=len(waiting)) < ratio
        kept = ~both | (rng.random(len(waiting)) < 0.5)
        # Where z does not stop, the centre drawn above stands for its later stages.
        own_error = np.where(first[:, None], error, error + gap - cell)
        stops = kept & (first | both)
        centres[waiting[stops]] = z[waiting[stops]] - own_error[stops]
        apart[waiting[kept]] = (~both | cell.any(axis=1))[kept]
        waiting = waiting[~kept]
    return centres, apart


def weak_twice(cells: Cells, z: Floats, other: Floats, rng: Generator) -> tuple[Floats, Flags]:
    """The weak hypothesis for z, and whether that for `other` differs, on cells of side 1."""
    centres, apart = (foams_twice if cells == Cells.FOAM else boxes_twice)(z, other, rng)
    return centres / np.linalg.norm(centres, axis=1, keepdims=True), apart


def boost_twice(
    parameters: BoostingParameters,
    distribution: Finite,
    rng: Generator,
    trials: int,
    weak: Callable[[Cells, Floats, Floats, Generator], tuple[Floats, Any]] = weak_twice,
    counts: Callable[[Generator, int, Floats, tuple[int, int]], Any] = Generator.multinomial,
) -> tuple[Floats, Floats]:
    """For each trial: 1 if the runs differ, and the first run's W.

    A model brings its own `counts`, and a `weak` that may give a chance in place of 0 or 1.
    """
    if (m := parameters.round_size) > LARGEST_ROUND:
        raise TooCostly(
            f"an in-law round of {scientific(m)} examples is past the limit of "
            f"{scientific(LARGEST_ROUND)}"
        )
    atoms, W = distribution.units, np.zeros((trials, distribution.dimension))
    agree, running = np.ones(trials), np.arange(trials)
    for _ in range(parameters.rounds):
        M = measure(W[running] @ atoms.T, float(parameters.rate))
        weights = M * counts(rng, m, distribution.probabilities, (2, len(running))) / m
        mass = weights.sum(axis=2)
        # The query's answer is at most `stop` just when the mass is under this.
        edge = float(parameters.stop) + float(parameters.width) * (rng.random(len(running)) - 0.5)
        goes_on, other_goes_on = mass >= edge
        agree[running] *= goes_on == other_goes_on
        if not len(running := running[goes_on]):
            break
        z, other = (weights / mass[..., None])[:, goes_on] @ atoms / float(parameters.side)
        w, apart = weak(parameters.cells, z, other, rng)
        agree[running] *= 1 - apart
        W[running] += w
    return 1 - agree, W


def in_law_boosting(claim: str, case: Case, chunk: int) -> Experiment:
    """The outcomes of `literal_runs`, drawn from their law."""
    parameters, distribution = case.parameters, case.distribution
    assert isinstance(parameters, BoostingParameters) and isinstance(distribution, Finite)

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        differ, W = boost_twice(parameters, distribution, rng, trials)
        epsilon, within = float(case.target.epsilon), distribution.mass_within
        return {
            "disagree": differ > 0,
            "inaccurate": [within(w, 0) > epsilon for w in W],
            OPPOSITE: [within(-w, 0) > (1 - epsilon) / 2 for w in W],
        }

    return Experiment(
        f"{claim}/{case.name}/in-law", draw, chunk, case.instance, Evidence.IN_LAW, version=VERSION
    )


def _bump_errors(shape: tuple[int, ...], rng: Generator) -> Floats:
    """Beta(3, 3) − ½, as half the first coordinate of a uniform unit vector in R⁷."""
    u, v = rng.random((2, *shape))
    errors: Floats = np.sqrt(1 - u**0.4) * np.cos(np.pi * v) / 2
    return errors


def _log_bump(error: Floats) -> Floats:
    """The logarithm of `cell_rounding.bump`, whose value underflows in many dimensions."""
    with np.errstate(divide="ignore"):
        logarithm: Floats = 2 * np.log1p(-4 * error * error).sum(axis=-1)
    return logarithm
