"""The plain SVM that a model is compared with, and the errors of the comparison.

It is scikit-learn's `LinearSVC()` on standardised features. Importing that would take longer than
all the rest of `learn`, so Newton's method solves it here.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from halfspace_verification.arrays import Floats

MOST_ROWS, MOST_PRODUCTS = 20_000, 1 << 32
"""The SVM reads so many rows at most, and few enough that a step takes about so many products."""

MOST_STEPS = 64

UNEVEN = 1 / 3
"""Classes are uneven if one has less than this share of the rows."""


@dataclass(frozen=True)
class Errors:
    """Of one classifier on some rows. Each pair counts the class −1 and then the class +1."""

    wrong: tuple[int, int]
    sizes: tuple[int, int]

    @classmethod
    def of(cls, margins: Floats, signs: Floats) -> "Errors":
        """A row is wrong unless its margin y·⟨w, x⟩ is positive."""
        first, second = margins[signs < 0] > 0, margins[signs > 0] > 0
        return cls((int((~first).sum()), int((~second).sum())), (len(first), len(second)))

    @property
    def rate(self) -> float:
        return sum(self.wrong) / sum(self.sizes)

    @property
    def balanced(self) -> float:
        """The mean of the error rates of the classes that occur."""
        rates = [wrong / size for wrong, size in zip(self.wrong, self.sizes, strict=True) if size]
        return sum(rates) / len(rates)


@dataclass(frozen=True)
class Comparison:
    """A model, the plain SVM and the commoner class of the training rows, on the same rows."""

    rows: Literal["held-out", "training"]
    """The training rows serve only if none is held out."""
    model: Errors
    plain_svm: Errors
    plain_svm_rows: int
    majority: Errors
    majority_sign: int
    uneven: bool


@dataclass(frozen=True)
class PlainSVM:
    unit: Floats
    centre: Floats
    scale: Floats
    w: Floats
    """For the standardised features, and then the intercept."""
    rows: int

    def margins(self, features: Floats, signs: Floats) -> Floats:
        with np.errstate(all="ignore"):
            centred = features / self.unit
            centred -= self.centre
            scores: Floats = centred @ (self.w[:-1] / self.scale) + self.w[-1]
        return scores * signs

    def left_out_margins(self, features: Floats, signs: Floats) -> Floats:
        """For each of its own rows, the margin in the fit without that row.

        This is exact as long as leaving the row out takes no other row across the margin 1.
        """
        margins = self.margins(features, signs)
        inside = np.flatnonzero(margins[: self.rows] < 1)
        A = _standardised(features[inside] / self.unit, signs[inside], self.centre, self.scale)
        if len(A) < A.shape[1]:
            unexplained = np.diag(np.linalg.inv(_ridged(A))) / 2
        else:
            unexplained = 1 - np.einsum("ij,ij->i", A @ np.linalg.inv(_ridged(A.T)), A)
        margins[inside] = 1 - (1 - margins[inside]) / unexplained
        return margins


def uneven(signs: Floats) -> bool:
    return bool(min(np.mean(signs < 0), np.mean(signs > 0)) < UNEVEN)


def rows_to_fit(d: int) -> int:
    return min(MOST_ROWS, max(MOST_PRODUCTS // d**2, math.isqrt(MOST_PRODUCTS // d)))


def plain_svm(features: Floats, signs: Floats) -> PlainSVM:
    sized = np.array(features, order="F")  # NumPy is slow along a short row.
    unit = np.maximum(sized.max(axis=0), -sized.min(axis=0))
    unit[unit == 0] = 1
    sized /= unit  # No square of these overflows.
    centre, scale = sized.mean(axis=0), sized.std(axis=0)
    scale[scale == 0] = np.inf
    rows = _standardised(sized, signs, centre, scale)
    return PlainSVM(unit, centre, scale, _least_loss(rows), len(rows))


def _standardised(features: Floats, signs: Floats, centre: Floats, scale: Floats) -> Floats:
    rows = np.ones((len(signs), features.shape[1] + 1), order="F")
    np.subtract(features, centre, out=rows[:, :-1])
    rows /= np.append(scale, 1)
    rows *= signs[:, None]
    return rows


def _least_loss(rows: Floats) -> Floats:
    """The w with the least ‖w‖²/2 + Σ max(0, 1 − ⟨w, row⟩)²."""

    def loss(w: Floats, margins: Floats) -> float:
        short = np.maximum(1 - margins, 0)
        return float(w @ w / 2 + short @ short)

    w, margins = np.zeros(rows.shape[1]), np.zeros(len(rows))
    for _ in range(MOST_STEPS):
        A = rows[inside := margins < 1]
        if len(A) < A.shape[1]:
            aim = np.linalg.solve(_ridged(A), np.ones(len(A))) @ A
        else:
            aim = np.linalg.solve(_ridged(A.T), A.sum(axis=0))
        aimed = rows @ aim
        if np.array_equal(aimed < 1, inside):
            return np.asarray(aim)
        before, step = loss(w, margins), 1.0
        while (
            step > 1e-6 and loss(w + step * (aim - w), margins + step * (aimed - margins)) > before
        ):
            step /= 2
        w, margins = w + step * (aim - w), margins + step * (aimed - margins)
    return w


def _ridged(A: Floats) -> Floats:
    return A @ A.T + np.eye(len(A)) / 2
