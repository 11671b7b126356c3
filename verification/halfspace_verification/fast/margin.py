"""The margin of a file (Definition 1.2)."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from halfspace_verification.arrays import Floats, Integers, unit_rows
from halfspace_verification.fast.exact_svm import exact_svm_of_rows
from halfspace_verification.fast.svm_floats import Proposals, propose

MOST_EXACT_PRODUCTS = 10**7
"""An exact solve multiplies about (support size)²·d long integers: a second or two at this."""

FLOAT_ROOM = 1 - 1e-9
"""Rows that were built for exactly a margin may fall this far short of it in floats."""

WORKING_ROWS = 4096


@dataclass(frozen=True)
class Margin:
    value: float | None
    """None if no halfspace through the origin separates the rows."""
    support: list[int]
    """The rows that fix the margin, or whose hull holds the origin."""
    exact: bool


def margin_of(features: Floats, signs: Floats | None = None) -> Margin:
    """With no `signs`, the rows are y·x already."""
    if not (nonzero := features.any(axis=1)).all():
        return Margin(None, [int(nonzero.argmin())], exact=True)
    signs = np.ones(len(features)) if signs is None else signs
    near, proposal = _deciding_rows(features, signs, proved=True)
    rows = features[near] * signs[near, None]
    support = [row for row in proposal.supports[0].tolist() if row >= 0]
    if len(support) ** 2 * rows.shape[1] > MOST_EXACT_PRODUCTS:
        value = float(proposal.margins[0]) if _separates(proposal, rows) else None
        return Margin(value, sorted(near[support].tolist()), exact=False)
    solution = exact_svm_of_rows(rows)
    exact = math.sqrt(solution.margin_squared) if solution.separable else None
    return Margin(exact, sorted(near[list(solution.weights)].tolist()), exact=True)


def has_margin(signed_rows: Floats, tau: Fraction) -> bool:
    """Whether floats find a halfspace with margin τ on the rows."""
    w = _deciding_rows(signed_rows, np.ones(len(signed_rows)), proved=False)[1].vectors[0]
    return bool((unit_rows(signed_rows) @ w).min() >= float(tau) * FLOAT_ROOM)


def margin_at_most(signed_rows: Floats) -> float:
    """No halfspace has a larger margin on the rows: it is the length of a point of their hull."""
    from scipy.optimize import nnls

    units = unit_rows(signed_rows)
    weights = nnls(np.vstack([units.T, np.ones(len(units))]), np.eye(units.shape[1] + 1)[-1])[0]
    return float(np.linalg.norm(weights @ units) / weights.sum())


def _deciding_rows(rows: Floats, signs: Floats, proved: bool) -> tuple[Integers, Proposals]:
    """Some rows that have the same SVM as all of them, and that SVM in floats.

    The exact direction on those rows lies within a proved radius of the float one. Every other
    row clears their least cosine by more than twice that radius, so it changes nothing. Unless
    that has to be `proved`, it is enough that they clear it.
    """
    with np.errstate(over="ignore"):
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    inside = ~((lengths > 1e-100) & (lengths < 1e100))
    inside[:: max(1, len(rows) // WORKING_ROWS)] = True
    while True:
        near = np.flatnonzero(inside)
        # Floats give up on a row of extreme size. A power of two changes no direction.
        signed = rows[near] * signs[near, None]
        powers = np.frexp(np.abs(signed).max(axis=1, keepdims=True))[1]
        proposal = propose(np.ldexp(signed, -powers), np.arange(len(near))[None])
        w, radius = proposal.vectors[0], proposal.radii[0]
        if inside.all() or (radius < 1 and not w.any()):
            return near, proposal
        with np.errstate(all="ignore"):
            cosines = rows @ w * signs / lengths
        least = (unit_rows(signed) @ w).min()
        clear = least + (2 * radius if proved else 0) + 1e-9
        doubtful = np.flatnonzero(~inside & ~(cosines > clear))
        if not len(doubtful):
            return near, proposal
        inside[doubtful[np.argsort(cosines[doubtful])[: len(near)]]] = True


def _separates(proposal: Proposals, rows: Floats) -> bool:
    return bool((rows @ proposal.vectors[0] > 0).all())
