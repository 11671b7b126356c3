"""Algorithms 1 and 2: average a vector from each batch, then project, round and lift."""

from fractions import Fraction
from typing import TYPE_CHECKING

from halfspace_reference.algorithm_1 import algorithm_1
from halfspace_reference.algorithm_2 import algorithm_2
from halfspace_reference.halfspace import Halfspace
from halfspace_reference.shared import Shared
from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.algorithm_2 import (
    WORD_SIZED_BITS,
    Algorithm2Parameters,
    SGDParameters,
)
from halfspace_spec.parameters.rounding import Rounding
from halfspace_spec.parameters.target import Target
from halfspace_verification.core.cost import MATRIX_ENTRY, Cost
from halfspace_verification.core.samples import Sample, exact_examples
from halfspace_verification.learners.record import (
    Knobs,
    Learner,
    Scheduler,
    Shape,
    averaging_model,
    deferred,
    fewer_batches,
    short,
    star_for_batches,
    whole,
)

if TYPE_CHECKING:
    from halfspace_verification.distributions.finite import Finite
    from halfspace_verification.fast.shared import FastShared

Averaging = Algorithm1Parameters | Algorithm2Parameters


def _schedules(number: int) -> dict[str, Scheduler]:
    proved = {name: deferred(f"algorithm_{number}.{name}") for name in ("paper", "sharp")}
    return proved | {"empirical": deferred("empirical.empirical", number)}


def _exact_1(parameters: Algorithm1Parameters, sample: Sample, shared: Shared) -> Halfspace:
    return algorithm_1(exact_examples(sample, parameters.samples), parameters, shared)


def _exact_2(parameters: Algorithm2Parameters, sample: Sample, shared: Shared) -> Halfspace:
    examples = exact_examples(sample, parameters.samples, parameters.sgd.bits)
    return algorithm_2(examples, parameters, shared)


def _fast_1(parameters: Algorithm1Parameters, sample: Sample, shared: "FastShared") -> Halfspace:
    from halfspace_verification.fast.algorithm_1 import fast_algorithm_1

    return fast_algorithm_1(parameters, sample, shared)


def _fast_2(parameters: Algorithm2Parameters, sample: Sample, shared: "FastShared") -> Halfspace:
    from halfspace_verification.fast.algorithm_2 import fast_algorithm_2

    return fast_algorithm_2(parameters, sample, shared)


def _thin_noise(_: Algorithm2Parameters, __: Fraction) -> "Finite":
    from halfspace_verification.distributions.hard import thin_noise

    return thin_noise(8)


def _rounding(shape: Shape, target: Target) -> Rounding:
    return Rounding(whole(shape["k"] / target.tau**2), short(shape["pitch"]))


def _build_1(shape: Shape, target: Target, _: int, size: int) -> Algorithm1Parameters:
    n = whole(shape["batch"] / (target.epsilon * target.tau))
    return Algorithm1Parameters(size, n, _rounding(shape, target))


def _build_2(shape: Shape, target: Target, _: int, size: int) -> Algorithm2Parameters:
    steps = whole(shape["batch"] / (target.epsilon * target.tau))
    level, mu = short(min(shape["level"] * target.tau, 1)), short(shape["mu"] * target.epsilon)
    return Algorithm2Parameters(size, SGDParameters(steps, level, mu), _rounding(shape, target))


def _drawn(parameters: Averaging, d: int) -> int:
    """The shared numbers of the last step. With no projection there is no matrix."""
    return parameters.rounding.k * (d if parameters.rounding.projected else 1)


ALGORITHM_1 = Learner(
    "algorithm-1",
    "Algorithm 1",
    "theorem-1.3",
    _schedules(1),
    _exact_1,
    _fast_1,
    Cost(
        nanoseconds=lambda p, d, _: p.samples * (60 + 4 * d) + MATRIX_ENTRY * _drawn(p, d),
        cells=lambda p, d: p.batch_size * d + _drawn(p, d),
    ),
    Knobs({"batch": 0.87, "k": 7, "pitch": 1.8}, _build_1),
    averaging_model,
    takes=Algorithm1Parameters,
    cut=fewer_batches,
    hard_to_replicate=star_for_batches,
)

ALGORITHM_2 = Learner(
    "algorithm-2",
    "Algorithm 2",
    "theorem-1.4",
    _schedules(2),
    _exact_2,
    _fast_2,
    Cost(
        nanoseconds=lambda p, d, _: p.samples * (20 + 2 * d) + MATRIX_ENTRY * _drawn(p, d),
        cells=lambda p, d: _drawn(p, d),
        # SGD with more fraction bits than a machine word allows runs the reference's own loop.
        never_fast=lambda p: p.sgd.bits > WORD_SIZED_BITS,
    ),
    Knobs({"batch": 5.2, "mu": 2.75, "level": 0.56, "k": 7.5, "pitch": 1.45}, _build_2),
    averaging_model,
    takes=Algorithm2Parameters,
    cut=fewer_batches,
    hard_to_replicate=_thin_noise,
)

LEARNERS = ALGORITHM_1, ALGORITHM_2
