"""Models of two runs, whose cost does not grow with the sample (docs/comparison.md).

Here are those of the learners that average, and what all models share.
They serve searches, which need millions of trials. They are approximate, so no verdict rests on
them; the tests hold them to literal runs.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from halfspace_spec.parameters.algorithm_1 import Algorithm1Parameters
from halfspace_spec.parameters.algorithm_2 import Algorithm2Parameters, SGDParameters
from halfspace_spec.parameters.codebook import CodebookParameters
from halfspace_spec.parameters.target import Target
from halfspace_verification.arrays import Floats
from halfspace_verification.core.check import Experiment, Outcomes
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.core.streams import trial_stream
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.distributions.hard import noise
from halfspace_verification.distributions.panel import ANY_DIMENSION
from halfspace_verification.fast.sgd import boost_sgd_vectors
from halfspace_verification.fast.svm import batch_blocks, batch_vectors
from halfspace_verification.runs.last_step import laws_of
from halfspace_verification.verdicts import Evidence

Averaging = Algorithm1Parameters | Algorithm2Parameters | CodebookParameters

SVM_POOL, SGD_POOL = 16_384, 2048
"""Batches solved to estimate a batch vector's mean and covariance."""

NOISE_POOL = 64
"""Runs of SGD on wide noise, whose lengths hardly vary."""

NOISY_POOL = 256
"""Batches that hold both x and −x are slow to solve, and only their spread matters."""

FEW_ATOMS = 10
"""Past so many, the atoms share the noise of that estimate, and a 16th of the pool is enough."""

COMMON = 64
"""An atom is common if a sample holds it this often on average."""


def endless_noise(parameters: Averaging) -> Experiment:
    """The limit of `noise` in many dimensions, where the 2B batch vectors are orthogonal."""
    squared = 1.0
    if isinstance(parameters, Algorithm2Parameters):
        squared = _squared_length_on_noise(parameters.sgd)
    apart = laws_of(parameters.rounding).apart_on_noise(np.sqrt([2 * squared / parameters.batches]))

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        return {"disagree": np.repeat(apart, trials), "inaccurate": np.zeros(trials)}

    return Experiment("noise-∞", draw, 4096, evidence=Evidence.COMPOSED)


def averaging_runs(
    parameters: Averaging,
    target: Target,
    distribution: Finite,
) -> Experiment:
    """Batches are solved literally. Their average, and the rounding error, are taken as normal."""
    if distribution.dimension == ANY_DIMENSION and distribution is noise(ANY_DIMENSION):
        return endless_noise(parameters)
    pool = f"{target.epsilon}/{target.tau}"  # so that no one lucky pool serves all targets
    batch = (
        parameters.sgd if isinstance(parameters, Algorithm2Parameters) else parameters.batch_size
    )
    last_step = laws_of(parameters.rounding)

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        mean, root = _batch_moments(distribution, batch, pool)
        off = rng.standard_normal((trials, len(mean))) @ root / math.sqrt(parameters.batches)
        # z − z′ has the law of √2·off. Each outcome is judged alone, so one draw serves both.
        gaps = math.sqrt(2) * off
        return {
            "disagree": last_step.apart(mean - gaps / 2, gaps),
            "inaccurate": inaccurate(last_step.outputs(mean + off, rng), distribution, target),
        }

    return Experiment(distribution.name, draw, 512, evidence=Evidence.COMPOSED)


def inaccurate(W: Floats, on: Finite, target: Target) -> NDArray[np.bool_]:
    """For each row of W, whether its halfspace has an error over ε."""
    errors: Floats = (W @ on.units.T <= 0) @ on.probabilities
    return errors > float(target.epsilon) * (1 + 1e-9)  # ε itself is allowed, however rounded


def normal_counts(rng: Generator, m: int, masses: Floats, shape: tuple[int, int]) -> Floats:
    """Multinomial counts. Those of the common atoms are taken as normal, which is much quicker."""
    common = m * masses >= COMMON
    if not common.any():
        return rng.multinomial(m, masses, shape).astype(np.float64)
    shares = masses[common] / masses[common].sum()
    noise = rng.standard_normal((*shape, len(shares))) * np.sqrt(shares)
    noise -= noise.sum(axis=2, keepdims=True) * shares
    if common.all():
        counts: Floats = m * shares + math.sqrt(m) * noise
        return counts
    counts = np.empty((*shape, len(masses)))
    drawn = rng.multinomial(m, [*masses[~common], 0], shape)  # The last takes all that is left.
    rest = drawn[..., -1:]
    counts[..., ~common] = drawn[..., :-1]
    counts[..., common] = rest * shares + np.sqrt(rest) * noise
    return counts


@lru_cache(maxsize=4096)
def _batch_moments(on: Finite, batch: int | SGDParameters, pool: str) -> tuple[Floats, Floats]:
    """The mean of a batch's vector, and a square root of its covariance."""
    sample = DrawnSample.fresh(on, trial_stream(0, f"{pool}/{on.name}", 0))
    count = SVM_POOL if isinstance(batch, int) else SGD_POOL
    count //= 1 if len(on.atoms) <= FEW_ATOMS else 16
    count = min(count, NOISY_POOL) if len(on.opposed) else count
    if isinstance(batch, int):
        vectors = np.vstack([batch_vectors(*b)[0] for b in batch_blocks(sample, count, batch)])
    else:
        vectors = np.vstack(list(boost_sgd_vectors(sample, batch, count))) / 2**batch.bits
    variances, axes = np.linalg.eigh(np.cov(vectors.T))
    return vectors.mean(axis=0), (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T


@lru_cache(maxsize=1024)
def _squared_length_on_noise(sgd: SGDParameters) -> float:
    """An SVM's vector has length 1, but that of SGD is shorter."""
    sample = DrawnSample.fresh(noise(ANY_DIMENSION), trial_stream(0, "noise", 0))
    vectors = np.vstack(list(boost_sgd_vectors(sample, sgd, NOISE_POOL))) / 2**sgd.bits
    return float((vectors**2).sum() / NOISE_POOL)
