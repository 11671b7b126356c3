"""The net: its covering radius, and the margin and the error of the point that Aw* goes to."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, product

import numpy as np
import sympy
from numpy.random import Generator

from halfspace_reference.lemmas.net import KEPT_MARGIN, coarse_net, net_margin_chain, net_radius
from halfspace_reference.vectors import Array, exact, inner
from halfspace_spec.claim import Claim
from halfspace_spec.intervals import upper
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.rounding import MatrixKind
from halfspace_spec.schedules.algorithm_3 import COARSE_RADIUS, KAPPA
from halfspace_verification.arrays import Floats
from halfspace_verification.checks.redecide import matrix_of, redecide
from halfspace_verification.core.check import (
    Check,
    Experiment,
    Finding,
    Outcomes,
    bound_check,
    fresh_seed,
)
from halfspace_verification.core.exact_checks import Identity, claim_check, identity_check
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.registry import Setting, checks_for

TAU = Fraction(7, 10)


@checks_for("net-radius")
def covering_radius(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("net-radius")
    detail = "the squared distance next to 0 is convex, and is s² and ks²/4 at its two ends"
    yield identity_check(claim.id, "algebra", detail, _radius_identities)
    fine = range(1, 5 if setting.full else 4)
    nets = [NetParameters(k, TAU / 20) for k in fine]
    nets += [NetParameters(k, COARSE_RADIUS) for k in (4, 9, 16)]

    def decide(variant: Claim) -> Finding:
        tried = 0
        for net in nets:
            distance = upper(variant.enclose(r=net.radius))
            for v in _farthest_points(net):
                tried += 1
                if net_radius(v, net, distance):
                    witness = {"net": net, "v": v.tolist()}
                    return Finding(False, "a point is rounded too far", witness=witness)
        domain = f"r = 0.7/20 with k ≤ {fine[-1]}, and r = 0.484 with k = 4, 9, 16"
        return Finding(True, f"0 and every cell corner, up to symmetry: {domain}", instances=tried)

    yield claim_check(claim, "corners", decide, {"C": Fraction(99, 100)})


@checks_for("net-margin-chain")
def margin_chain(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("net-margin-chain")
    detail = "the chain's first step, and 96τ/100 − τ/20 = 9τ/10 + τ/100"
    yield identity_check(claim.id, "algebra", detail, _chain_identities)

    def decide(variant: Claim) -> Finding:
        cases = list(product((Fraction(1, 10), TAU), (2, 4, 16), range(1, 60)))
        for tau, k, t in cases:
            u = np.sin(t * np.arange(1, k + 1) ** 2)
            Aw, Ax = exact(u), exact(_worst_point(u, tau))
            if net_margin_chain(Aw, Ax, tau, upper(variant.enclose(tau=tau))):
                witness = {"τ": tau, "Aw*": u.tolist(), "Ax": [float(entry) for entry in Ax]}
                return Finding(False, "the net point loses too much margin", witness=witness)
        detail = "directions, each with the point that suffers most"
        return Finding(True, detail, instances=len(cases))

    yield claim_check(claim, "worst-points", decide, {"C": Fraction(1, 30)})


@checks_for("coarse-net")
def coarse(setting: Setting) -> Iterator[Check]:
    k, kind, tau = 36, MatrixKind.GAUSSIAN, Fraction(5, 13)
    net, vectors = NetParameters(k, COARSE_RADIUS), np.array([[1.0, 0.0], [5.0, 12.0]])

    def draw(implementation: Implementation, rng: Generator, trials: int) -> Outcomes:
        seed = fresh_seed(rng)
        Aw, Ax = implementation.project(vectors, k, kind, seed, trials).swapaxes(0, 1)
        wrong = ~(inner(_rounded(Aw, net), Ax) > 0)

        def lemma(trial: int) -> bool:
            A = matrix_of(seed, trial, k, 2, kind)
            return coarse_net(A.times(exact(vectors[0])), A.times(exact(vectors[1])), net)

        if implementation.follows_stream:
            redecide(wrong, lemma, seed)
        return {"wrong": wrong}

    at = {"k": Fraction(k), "tau": tau, "kappa": KAPPA}
    runs = Experiment("coarse-net", draw, 4096, {**at, "r": net.radius}, operations=("project",))
    claim, too_tight = setting.claim("coarse-net"), {"C": Fraction(1, 3)}
    yield bound_check(claim, "bound", runs, "wrong", at=at, design=0.011, too_tight=too_tight)


def _farthest_points(net: NetParameters) -> Iterator[Array]:
    """0, and the corners of the grid's cells in the ball, with sorted positive entries."""
    half_side = net.radius / math.isqrt(max(net.k, 4))
    yield exact([0] * net.k)
    odd = range(1, math.floor(1 / half_side) + 1, 2)
    limit = math.floor(1 / half_side**2)
    for corner in combinations_with_replacement(odd, net.k):
        if sum(entry * entry for entry in corner) <= limit:
            yield exact(corner) * half_side


def _rounded(directions: Floats, net: NetParameters) -> Floats:
    """The grid point nearest to each direction's unit vector, in floats."""
    side = math.sqrt(net.spacing_squared)
    units = directions / np.linalg.norm(directions, axis=-1, keepdims=True)
    points: Floats = np.rint(units / side) * side
    return points


def _worst_point(direction: Floats, tau: Fraction) -> Floats:
    """It has margin just over 96τ/100, and otherwise points against the rounding error."""
    u, h = (
        direction / np.linalg.norm(direction),
        _rounded(direction, NetParameters(len(direction), tau / 20)),
    )
    away, cosine = (h @ u) * u - h, float(KEPT_MARGIN * tau) + 1e-9
    point: Floats = cosine * u + math.sqrt(1 - cosine**2) * away / np.linalg.norm(away)
    return point


def _radius_identities() -> list[Identity]:
    a, s, k = sympy.symbols("a s k", positive=True)
    distance = (s - a) ** 2 + (k - 1) * a**2
    return [
        (distance.diff(a, 2), 2 * k),
        (distance.subs(a, 0), s**2),
        (distance.subs(a, s / 2), k * s**2 / 4),
    ]


def _chain_identities() -> list[Identity]:
    u, h, x, tau = sympy.symbols("u h x tau")
    return [(h * x, u * x - (u - h) * x), (96 * tau / 100 - tau / 20, 9 * tau / 10 + tau / 100)]
