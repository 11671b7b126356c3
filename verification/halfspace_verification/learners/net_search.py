"""The two learners that search a net: Algorithm 3, and that of Proposition 1.5."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from statistics import NormalDist
from typing import TYPE_CHECKING

from mpmath import ldexp, log, mpf, ncdf

from halfspace_reference.algorithm_3 import OutOfDraws, algorithm_3
from halfspace_reference.halfspace import Halfspace
from halfspace_reference.net import require_rankable
from halfspace_reference.private_learner import private_learner
from halfspace_reference.shared import Shared
from halfspace_spec.errors import TooCostly
from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.finite_class import Window
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.privacy import PrivateParameters
from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules import algorithm_3 as schedules_3
from halfspace_spec.schedules import privacy
from halfspace_spec.schedules.empirical import empirical
from halfspace_verification.core.cost import MATRIX_ENTRY, Cost, Estimate
from halfspace_verification.core.samples import Sample, exact_examples
from halfspace_verification.learners.record import Knobs, Learner, Shape, whole

if TYPE_CHECKING:
    from halfspace_verification.core.check import Experiment
    from halfspace_verification.distributions.finite import Finite
    from halfspace_verification.fast.shared import FastShared

MOST_EXACT_CELLS = 10**8
"""The reference holds its whole sample, as Python integers."""

MOST_LOG2_DRAWS = 20
"""A proved search may be allowed 2^130 draws. One that is still going after 2^20 is given up."""

TYPICAL_DRAWS = 1000
"""The net points that Algorithm 3 is taken to try when the margin is not known."""

TUNED_LOG2_DRAWS = 14
"""The most that a tuned search makes. Each doubling is a further chance for two runs to part."""

DRAWS = {"draws": (0.5, 1.3)}
"""The range of that knob, as a share of the usual log₂ of the draws."""

WINDOW = dict.fromkeys(("start", "end"), (0, 1.28))
"""Shares of ε. They move by equal steps, so that a window that has shrunk to 0 can open again."""

TUNED_DIMENSION = 8
"""A tuned k is this over τ². It costs time but no samples, so it is ample and is no knob."""


class SearchTooLong(TooCostly):
    """No hypothesis passed within the draws that this program makes (clause A3-5)."""


def on_samples(parameters: Algorithm3Parameters, n: int) -> Algorithm3Parameters:
    """The same thresholds on the error rate, with only n examples."""
    j0, j1 = (j * n // parameters.samples for j in (parameters.window.j0, parameters.window.j1))
    return replace(parameters, samples=n, window=Window(j0, j1))


def _exact_3(parameters: Algorithm3Parameters, sample: Sample, shared: Shared) -> Halfspace:
    if (cells := parameters.samples * sample.dimension) > MOST_EXACT_CELLS:
        raise TooCostly(f"this run would hold {cells:,} numbers; the limit is {MOST_EXACT_CELLS:,}")
    examples = exact_examples(sample, parameters.samples)
    return _unless_given_up(parameters, algorithm_3(examples, _cut_short(parameters), shared))


def _fast_3(parameters: Algorithm3Parameters, sample: Sample, shared: "FastShared") -> Halfspace:
    from halfspace_verification.fast.algorithm_3 import fast_algorithm_3

    return _unless_given_up(parameters, fast_algorithm_3(_cut_short(parameters), sample, shared))


def _cut_short(parameters: Algorithm3Parameters) -> Algorithm3Parameters:
    return replace(parameters, log2_draws=min(parameters.log2_draws, MOST_LOG2_DRAWS))


def _unless_given_up(parameters: Algorithm3Parameters, output: Halfspace) -> Halfspace:
    if isinstance(output, OutOfDraws) and parameters.log2_draws > MOST_LOG2_DRAWS:
        raise SearchTooLong(
            f"none of the first 2^{MOST_LOG2_DRAWS} net points passed, and the search could go on "
            f"for 2^{parameters.log2_draws}; the data may lack the margin that was asked for"
        )
    return output


def _exact_private(parameters: PrivateParameters, sample: Sample, shared: Shared) -> Halfspace:
    return private_learner(exact_examples(sample, parameters.samples), parameters, shared)


def _fast_private(parameters: PrivateParameters, sample: Sample, shared: "FastShared") -> Halfspace:
    from halfspace_verification.fast.private_learner import fast_private_learner

    return fast_private_learner(parameters, sample, shared)


def _nanoseconds_3(parameters: Algorithm3Parameters, d: int, tau: Fraction | None) -> Estimate:
    n, k = parameters.samples, parameters.k
    typical = _draws_to_pass(parameters.window.j1 / (2 * n), tau) if tau else TYPICAL_DRAWS
    draws = min(typical, ldexp(1, parameters.log2_draws))
    return n * (20 + k + d + k * d // 20) + MATRIX_ENTRY * k * d + draws * k * (5000 + n // 50)


def _nanoseconds_private(parameters: PrivateParameters, d: int, tau: Fraction | None) -> Estimate:
    """Projecting, and searching: as long as is allowed, if the margin is not known."""
    k, m = parameters.k, parameters.samples
    # A net has about 8^k points, and a poor one is dropped after some 20s examples.
    searched = mpf(2) ** min(parameters.log2_draws, 3 * k)
    if tau:
        searched = min(searched, _draws_to_pass(parameters.scale / m, tau))
    scoring = searched * k * (400 + min(m, 20 * parameters.scale) // 32)
    return m * (20 + k * (d + 16) // 8) + MATRIX_ENTRY * k * d + scoring


def _draws_to_pass(error: float, tau: Fraction) -> Estimate:
    """A heuristic for data crowded at the margin, in the normal approximation.

    A net point that leans toward Aw* by z standard deviations errs on about Φ(−τz) of the data. It
    passes if that is under the allowed `error`, and one point in 1/Φ(−z) leans so far.
    """
    allowed = min(max(error, 1e-300), 0.5)
    return 1 / ncdf(NormalDist().inv_cdf(allowed) / mpf(tau.numerator) * tau.denominator)


def _model(
    parameters: Algorithm3Parameters | PrivateParameters, target: Target, on: "Finite", _: int
) -> "Experiment":
    from halfspace_verification.runs.modelled_net_search import net_search_runs

    return net_search_runs(parameters, target, on)


def _net(target: Target) -> NetParameters:
    return NetParameters(math.ceil(TUNED_DIMENSION / target.tau**2), schedules_3.COARSE_RADIUS)


@lru_cache
def _usual_log2_draws(target: Target, d: int) -> float:
    """A rough estimate. In few dimensions, more of the points pass."""
    crowded = log(_draws_to_pass(float(target.epsilon) / 3, target.tau), 2)
    return float(min(1 + crowded, 3 - d * math.log2(target.tau) / 2))


def _log2_draws(shape: Shape, target: Target, d: int) -> int:
    usual = _usual_log2_draws(target, d)
    if usual > TUNED_LOG2_DRAWS - 2:
        raise TooCostly(f"a run would try about 2^{usual:.0f} points of its net, too many to tune")
    return min(whole(shape["draws"] * usual), TUNED_LOG2_DRAWS)


def _build_3(shape: Shape, target: Target, d: int, size: int) -> Algorithm3Parameters:
    j0, j1 = sorted(math.floor(shape[end] * target.epsilon * size) for end in ("start", "end"))
    return Algorithm3Parameters(size, _net(target), Window(j0, j1), _log2_draws(shape, target, d))


def _build_private(shape: Shape, target: Target, d: int, size: int) -> PrivateParameters:
    scale = 1 + whole(shape["scale"] * target.epsilon * size)
    return PrivateParameters(size, _net(target), scale, _log2_draws(shape, target, d))


ALGORITHM_3 = Learner(
    "algorithm-3",
    "Algorithm 3",
    "theorem-1.6",
    {"paper": schedules_3.paper, "sharp": schedules_3.sharp, "empirical": partial(empirical, 3)},
    _exact_3,
    _fast_3,
    Cost(_nanoseconds_3, lambda p, d: p.k * d, require=lambda p, _: require_rankable(p.net)),
    Knobs({"start": 0.3, "end": 0.98, "draws": 0.95}, _build_3, {**WINDOW, **DRAWS}),
    _model,
    takes=Algorithm3Parameters,
    cut=lambda p, factor: on_samples(p, whole(p.samples / factor)),
)

PRIVATE = Learner(
    "private",
    "Proposition 1.5",
    "proposition-1.5",
    {"sharp": privacy.replicable},
    _exact_private,
    _fast_private,
    Cost(_nanoseconds_private, lambda p, d: p.k * d),
    Knobs({"scale": 0.21, "draws": 1.05}, _build_private, DRAWS),
    _model,
    takes=PrivateParameters,
    cut=lambda p, factor: replace(
        p, samples=whole(p.samples / factor), scale=1 + whole((p.scale - 1) / factor)
    ),
)

LEARNERS = ALGORITHM_3, PRIVATE
