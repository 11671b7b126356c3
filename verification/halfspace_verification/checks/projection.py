"""Lemmas B.3 and B.4 and Corollary B.5, for both kinds of JL matrix."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, product

import numpy as np
import sympy
from numpy.random import Generator
from numpy.typing import NDArray

from halfspace_reference.lemmas.projection import corollary_b_5, lemma_b_3, lemma_b_4
from halfspace_reference.projection import JLMatrix
from halfspace_reference.vectors import exact
from halfspace_spec.intervals import as_float, interval
from halfspace_spec.laws.projection import (
    flat_sign_distortion,
    inner_product_distortion,
    norm_distortion,
)
from halfspace_spec.parameters.rounding import MatrixKind
from halfspace_verification.arrays import Floats
from halfspace_verification.checks.redecide import matrix_of, redecide
from halfspace_verification.core.check import (
    Check,
    Experiment,
    Outcomes,
    bound_check,
    fresh_seed,
    law_check,
)
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    Point,
    identity_check,
    law_within_bound,
)
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.registry import Setting, checks_for

GAUSSIAN, RADEMACHER = MatrixKind.GAUSSIAN, MatrixKind.RADEMACHER

EPSILON = Fraction(49, 100)
"""No squared norm that signs can give sits exactly on 1 ± ε, where floats would decide."""

TOO_FAST = {"c": 1}
LAW_TOLERANCE = 0.1


def projections(
    name: str,
    vectors: Floats,
    k: int,
    kind: MatrixKind,
    event: Callable[[Floats], NDArray[np.bool_]],
    lemma: Callable[[JLMatrix], bool],
) -> Experiment:
    """Outcome 'distorted': `event` of the projected vectors, which `lemma` decides exactly."""
    d = vectors.shape[1]

    def draw(implementation: Implementation, rng: Generator, trials: int) -> Outcomes:
        seed = fresh_seed(rng)
        distorted = event(implementation.project(vectors, k, kind, seed, trials))
        if implementation.follows_stream:
            redecide(distorted, lambda trial: lemma(matrix_of(seed, trial, k, d, kind)), seed)
        return {"distorted": distorted}

    instance = {"matrix": kind, "k": k, "ε": EPSILON, "vectors": vectors.tolist()}
    chunk = (1 << 19) // (k * d)
    return Experiment(f"projections/{name}/{kind}", draw, chunk, instance, operations=("project",))


def norms(x: Floats, k: int, kind: MatrixKind) -> Experiment:
    def event(images: Floats) -> NDArray[np.bool_]:
        return _distorted(images[:, 0], x)

    return projections("norm", x[None], k, kind, event, partial(lemma_b_3, exact(x), EPSILON))


def distances(name: str, points: Floats, k: int, kind: MatrixKind) -> Experiment:
    def event(images: Floats) -> NDArray[np.bool_]:
        pairs = combinations(range(len(points)), 2)
        each = [_distorted(images[:, i] - images[:, j], points[i] - points[j]) for i, j in pairs]
        return np.asarray(np.any(each, axis=0))

    lemma = partial(lemma_b_4, [exact(point) for point in points], EPSILON)
    return projections(name, points, k, kind, event, lemma)


def inner_products(z: Floats, x: Floats, k: int, kind: MatrixKind) -> Experiment:
    def event(images: Floats) -> NDArray[np.bool_]:
        change = np.einsum("tk,tk->t", images[:, 0], images[:, 1]) - z @ x
        return np.asarray(~(change**2 <= float(EPSILON) ** 2 * (z @ z) * (x @ x)))

    lemma = partial(corollary_b_5, exact(z), exact(x), EPSILON)
    return projections("inner-product", np.array([z, x]), k, kind, event, lemma)


@checks_for("lemma-b.3")
def distributional(setting: Setting) -> Iterator[Check]:
    claim, k = setting.claim("lemma-b.3"), 32
    detail = "the Chernoff exponent of χ², and the polynomial steps of both tails"
    yield identity_check(claim.id, "algebra", detail, _chernoff_identities)
    detail = "Gaussian, k from 2 to 2048; signs, flat x, k up to 64; ε from 0.1 to 0.9"
    yield law_within_bound(claim, "law-within-bound", detail, _norm_grid, {"c": Fraction(1, 2)})
    for kind, x, exact_law in (
        (GAUSSIAN, np.array([3.0, -4.0]), norm_distortion(k, EPSILON)),
        (RADEMACHER, np.array([1.0, -1.0] * 4), flat_sign_distortion(k, EPSILON, 8)),
    ):
        experiment, law = norms(x, k, kind), as_float(interval(exact_law))
        at: Point = {"k": k, "epsilon": EPSILON}
        name = f"bound/{kind}"
        yield bound_check(
            claim, name, experiment, "distorted", at=at, design=law, too_tight=TOO_FAST, law=law
        )
        yield law_check(claim.id, f"law/{kind}", experiment, "distorted", law, LAW_TOLERANCE)


@checks_for("lemma-b.4")
def finite_set(setting: Setting) -> Iterator[Check]:
    from scipy.linalg import hadamard

    claim, k = setting.claim("lemma-b.4"), 72
    detail = "two tails for each pair make |T|(|T| − 1) tails"
    yield identity_check(claim.id, "algebra", detail, _pair_identities)
    detail = "Gaussian; the exact law of one pair times the number of pairs, |T| up to 1000"
    yield law_within_bound(claim, "law-within-bound", detail, _set_grid, {"c": Fraction(1, 2)})
    # Differences that are far from parallel make the union bound nearly tight.
    points = hadamard(16, np.float64)[:4]
    at: Point = {"k": k, "epsilon": EPSILON, "points": len(points)}
    for kind, design in ((GAUSSIAN, 0.026), (RADEMACHER, 0.015)):
        experiment, name = distances("spread", points, k, kind), f"bound/{kind}"
        yield bound_check(
            claim, name, experiment, "distorted", at=at, design=design, too_tight=TOO_FAST
        )
    line = distances("line", np.array([[0.0], [1.0], [-2.5]]), 16, GAUSSIAN)
    law = as_float(norm_distortion(16, EPSILON))
    yield law_check(claim.id, "law/line", line, "distorted", law, LAW_TOLERANCE)


@checks_for("corollary-b.5")
def inner_product(setting: Setting) -> Iterator[Check]:
    claim, k = setting.claim("corollary-b.5"), 40
    detail = "the polarisation and parallelogram identities"
    yield identity_check(claim.id, "algebra", detail, _polarisation_identities)
    detail = "Gaussian, k from 2 to 512, cosines from −1 to 1, ε from 0.1 to 0.9"
    yield law_within_bound(claim, "law-within-bound", detail, _cosine_grid, {"c": Fraction(1, 2)})
    # The variance of ⟨Az, Ax⟩ grows with the cosine, which is 24/25 here.
    z, x = np.array([3.0, 4.0]), np.array([8.0, 6.0])
    law = as_float(inner_product_distortion(k, EPSILON, Fraction(24, 25)))
    gaussian = inner_products(z, x, k, GAUSSIAN)
    at: Point = {"k": k, "epsilon": EPSILON}
    check = partial(bound_check, claim, outcome="distorted", at=at, too_tight={"c": Fraction(3, 2)})
    yield check("bound/gaussian", gaussian, design=law, law=law)
    yield law_check(claim.id, "law/gaussian", gaussian, "distorted", law, LAW_TOLERANCE)
    signs = inner_products(np.ones(8), np.array([1.0] * 7 + [0.5]), k, RADEMACHER)
    yield check("bound/rademacher", signs, design=0.016)


def _distorted(images: Floats, x: Floats) -> NDArray[np.bool_]:
    change = np.einsum("tk,tk->t", images, images) - x @ x
    return np.asarray(~(np.abs(change) <= float(EPSILON) * (x @ x)))


def _chernoff_identities() -> list[Identity]:
    h, e = sympy.symbols("h epsilon", positive=True)
    upper = -sympy.log(1 - 2 * h) / 2 - h * (1 + e)
    (best,) = sympy.solve(upper.diff(h), h)
    gap = e - e**2 / 2 + e**3 / 3 - sympy.log(1 + e)
    u = e / 2 - 3 * e**2 / 8
    lower = -u - u**2 / 2 - e**3 * (1 - 9 * e / 4) / 24 + e * (1 - e) / 2
    return [
        (sympy.exp(2 * upper.subs(h, best)), (1 + e) * sympy.exp(-e)),
        (gap.diff(e), e**3 / (1 + e)),
        (lower + e**2 / 4 - e**3 / 6, -(e**3) * (8 - 9 * e) / 384),
        ((3 * h**2 / 2 - h * e).subs(h, e / 3) + e**2 / 4 - e**3 / 6, e**2 * (1 - 2 * e) / 12),
    ]


def _pair_identities() -> list[Identity]:
    i, size = sympy.symbols("i size", positive=True, integer=True)
    return [(2 * sympy.summation(size - i, (i, 1, size)), size * (size - 1))]


def _polarisation_identities() -> list[Identity]:
    """Both are sums over coordinates, so one coordinate settles every dimension."""
    z, x = sympy.symbols("z x")
    plus, minus = (z + x) ** 2, (z - x) ** 2
    return [(plus - minus, 4 * z * x), (plus + minus, 2 * z**2 + 2 * x**2)]


TENTHS = [Fraction(tenths, 10) for tenths in (1, 3, 5, 9)]


def _norm_grid() -> Cases:
    for k, epsilon in product((2, 8, 32, 128, 512, 2048), TENTHS):
        yield {"k": k, "epsilon": epsilon}, norm_distortion(k, epsilon)
    for k, epsilon, d in product((1, 7, 64), TENTHS, (2, 3, 6)):
        yield {"k": k, "epsilon": epsilon}, flat_sign_distortion(k, epsilon, d)


def _set_grid() -> Cases:
    for k, epsilon in product((8, 64, 512), TENTHS):
        one_pair = norm_distortion(k, epsilon)
        for size in (2, 10, 1000):
            yield {"k": k, "epsilon": epsilon, "points": size}, one_pair * size * (size - 1) / 2


def _cosine_grid() -> Cases:
    for k, epsilon, halves in product((2, 32, 512), TENTHS, range(-2, 3)):
        yield (
            {"k": k, "epsilon": epsilon},
            inner_product_distortion(k, epsilon, Fraction(halves, 2)),
        )
