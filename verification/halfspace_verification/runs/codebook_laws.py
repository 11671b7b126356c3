"""The laws of codebook rounding, in floats (spec/codebook.md). Their cost does not grow with M."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.random import Generator
from scipy.special import (
    bdtr,
    gammaincinv,
    log_ndtr,
    ndtr,
    ndtri,
    ndtri_exp,
    owens_t,
)

from halfspace_spec.parameters.codebook import Codebook, CodebookParameters
from halfspace_verification.arrays import Floats
from halfspace_verification.fast.codebook import TILE_CELLS, tiles
from halfspace_verification.fast.shared import FastShared, FloatShared

NODES, _weights = hermegauss(24)
WEIGHTS = _weights / _weights.sum()
"""The mean of a smooth function of a standard normal is its values at NODES times these."""

ROOTS = np.linspace(0.002, 0.999, 48)
ANGLES = math.pi * ROOTS**2

MOST_SUMMED = 32
"""A model takes a sum of more maxima to be normal."""


@dataclass(frozen=True)
class Books:
    """The `Laws` of codebook rounding."""

    step: Codebook

    def apart(self, z: Floats, gaps: Floats) -> Floats:
        rise = self._directions(z + gaps)[..., 0] - self._directions(z)[..., 0]
        return self._across(np.hypot(np.linalg.norm(gaps, axis=1) / float(self.step.radius), rise))

    def apart_on_noise(self, gap: Floats) -> Floats:
        return self._across(gap / float(self.step.radius))

    def outputs(self, z: Floats, rng: Generator) -> Floats:
        m, words, u = self.step.books, self.step.words, self._directions(z)
        if m <= MOST_SUMMED:
            S = best_scores(rng.standard_normal((len(z), m)), words).sum(axis=1)
        else:
            each = best_scores(NODES, words)
            variance = (each - each @ WEIGHTS) ** 2 @ WEIGHTS
            S = rng.normal(m * each @ WEIGHTS, math.sqrt(m * variance), len(z))
        noise = math.sqrt(m) * rng.standard_normal(u.shape)
        sums: Floats = noise + u * (S - (noise * u).sum(axis=1))[:, None]
        return sums[:, 1:]

    def twice(self, z: Floats, rng: Generator) -> tuple[bool, Floats]:
        """Draw each book's winner for the first row, and then whether it wins the second too."""
        m, words = self.step.books, self.step.words
        plane, coordinates = np.linalg.qr(self._directions(z).T)
        # Signs are set so that the first direction is the first axis, and the angle is positive.
        signs = np.where(np.diag(coordinates) < 0, -1, 1)
        plane, (along, across) = plane * signs, coordinates[:, 1] * signs
        scores, sideways = best_scores(rng.standard_normal(m), words), rng.standard_normal(m)
        beaten = _beaten(scores, sideways, np.array(math.atan2(across, along)), words)
        noise = math.sqrt(m) * rng.standard_normal(len(plane))
        total = noise + plane @ (np.array([scores.sum(), sideways.sum()]) - plane.T @ noise)
        return bool((rng.random(m) < beaten).any()), total[1:]

    def cells(self, z: Floats, shared: FloatShared) -> Floats:
        """The best score's word in each book, known by its first entry."""
        u = self._directions(z)
        best, names = np.full((2, self.step.books, len(z)), -math.inf)
        for number in range(self.step.books):
            for words in float_words(shared, number, self.step.words, u.shape[1]):
                scores = u @ words
                winners = scores.argmax(axis=1)
                most = scores[np.arange(len(z)), winners]
                improved = most > best[number]
                best[number, improved] = most[improved]
                names[number, improved] = words[0, winners[improved]]
        cells: Floats = names.T
        return cells

    def _directions(self, z: Floats) -> Floats:
        """u/R. A model's normal z may leave the ball, and is then given no height."""
        inside = z / float(self.step.radius)
        squared = (inside * inside).sum(axis=-1, keepdims=True)
        u = np.concatenate([np.sqrt(np.maximum(1 - squared, 0)), inside], axis=-1)
        directions: Floats = u / np.sqrt(np.maximum(squared, 1))
        return directions

    def _across(self, chord: Floats) -> Floats:
        return winners_differ(2 * np.arcsin(np.minimum(chord / 2, 1)), self.step)


def float_words(shared: FastShared, number: int, words: int, size: int) -> Iterator[Floats]:
    """A book in floats, a few hundred words at a time. Each word is a column."""
    for _, heads in tiles(shared, number, words, size, min(TILE_CELLS, 512 * size)):
        yield ndtri(((np.hstack(list(heads)) >> np.uint64(12)).view(np.int64) + 0.5) * 2.0**-52)


def best_scores(normals: Floats, words: int) -> Floats:
    """The largest of M standard normals, at the quantiles of these."""
    scores: Floats = ndtri_exp(log_ndtr(normals) / float(words))
    return scores


def winners_differ(angles: Floats, step: Codebook) -> Floats:
    """The law of `codebook-winners`."""
    one_book = np.minimum(angles * _rate(step.words)(angles), 1)
    with np.errstate(divide="ignore"):
        some: Floats = -np.expm1(step.books * np.log1p(-one_book))
    return some


def point_lost(step: Codebook, margin: float) -> float:
    """The law of `codebook-margin`, for a few books."""
    m, c = step.books, margin / float(step.radius)
    S = reduce(np.add.outer, [best_scores(NODES, step.words)] * m)
    mass = reduce(np.multiply.outer, [WEIGHTS] * m)
    return float((mass * ndtr(-S * c / math.sqrt(m * (1 - c * c)))).sum())


def on_coin_flips(parameters: CodebookParameters, d: int) -> float:
    """The chance that two runs differ on `Sphere(d)`, to a relative error of order 1/(Bd).

    B(z − z′) is a walk of 2B steps, each uniform on the sphere if its batch is separable and 0
    if not. Its squared length is given the gamma law with the exact mean and variance.
    """
    steps, n = 2 * parameters.batches, parameters.batch_size
    separable = float(bdtr(min(d, n) - 1, n - 1, 0.5)) if n > 1 else 1.0
    if not (mean := steps * separable):
        return 0.0
    scale = 1 - separable + 2 * (steps - 1) * separable / d
    squares = scale * gammaincinv(mean / scale, np.minimum(ndtr(NODES), 1 - 1e-16))
    return float(
        Books(parameters.rounding).apart_on_noise(np.sqrt(squares) / parameters.batches) @ WEIGHTS
    )


@lru_cache
def _rate(words: int) -> Callable[[Floats], Floats]:
    """One book's chance to differ, over the angle."""
    scores = best_scores(NODES, words)[:, None]
    law = _beaten(scores, NODES, ANGLES[:, None, None], words) @ WEIGHTS @ WEIGHTS
    differences = [np.diff(law / ANGLES, order) for order in range(6)]

    def interpolated(angles: Floats) -> Floats:
        """Newton's formula on the six nearest nodes. SciPy's splines take 0.1 s to import."""
        place = (np.sqrt(angles / math.pi) - ROOTS[0]) / (ROOTS[1] - ROOTS[0])
        first = np.clip(place.astype(int) - 2, 0, len(ROOTS) - 6)
        value: Floats = differences[5][first]
        for order in range(4, -1, -1):
            value = differences[order][first] + value * (place - first - order) / (order + 1)
        return value

    return interpolated


def _beaten(x: Floats, sideways: Floats, angle: Floats, words: int) -> Floats:
    """The chance that a winner at (x, sideways) loses in the direction at this angle.

    A rival scores X < x, and beats it if Y > y. Owen's T gives that chance with no loss of digits
    in the far tail.
    """
    cos, sin = np.cos(angle), np.sin(angle)
    y = cos * x + sin * sideways
    rival = (ndtr(-y) - ndtr(-x) + (x * y < 0)) / 2
    rival += owens_t(x, sideways / x) + owens_t(y, (sin * x - cos * sideways) / y)
    with np.errstate(divide="ignore"):
        kept = (float(words) - 1) * np.log1p(-np.clip(rival / ndtr(x), 0, 1))
    beaten: Floats = -np.expm1(kept)
    return beaten
