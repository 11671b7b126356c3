"""The same four tails against their exact laws, at the first size where the bound is 10⁻³⁰."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from halfspace_spec import catalogue
from halfspace_spec.laws.projection import (
    flat_sign_distortion,
    inner_product_distortion,
    norm_distortion,
)
from halfspace_spec.laws.rounding import error_tail
from halfspace_spec.laws.walk import walk_tail
from halfspace_spec.schedules.search import least
from halfspace_verification.core.check import Check
from halfspace_verification.core.exact_checks import Cases, Point, law_within_bound
from halfspace_verification.registry import Setting, checks_for

HALF, NINE_TENTHS = Fraction(1, 2), Fraction(9, 10)


def _first(claim_id: str, level: Fraction, at: Callable[[int], Point]) -> Point:
    """The first instance of a family whose bound, with the spec's constants, is at most `level`."""
    return at(least(lambda size: catalogue.claim(claim_id).enclose(**at(size)), level))


def _rounding(claim_id: str, level: Fraction, full: bool) -> Cases:
    at = _first(claim_id, level, lambda eighths: {"alpha": Fraction(eighths, 8), "beta": 1})
    for root in (6, 8, 12, 16, 24) if full else (6, 8, 12):
        yield {**at, "k": root**2}, error_tail(root**2, Fraction(at["alpha"] * root))


def _walks(claim_id: str, level: Fraction, full: bool) -> Cases:
    plans = [((1,), 1, Fraction(1, 2)), ((1,), 1, Fraction(7, 8))]
    for sizes, sigma, t in plans + [((1,), 1, Fraction(1, 4)), ((3, 4), 5, Fraction(9, 2))] * full:
        at = _first(claim_id, level, partial(_steps, {"t": t, "sigma": sigma, "d": len(sizes)}))
        yield at, walk_tail(int(at["B"]), t, sizes)


def _norms(claim_id: str, level: Fraction, full: bool) -> Cases:
    for epsilon in [HALF, NINE_TENTHS] + [Fraction(1, 10), Fraction(1, 4)] * full:
        at = _first(claim_id, level, partial(_rows, epsilon))
        yield at, norm_distortion(int(at["k"]), epsilon)
    at = _first(claim_id, level, partial(_rows, NINE_TENTHS))
    for d in (2, 3) if full else ():
        yield {**at, "signs, d": d}, flat_sign_distortion(int(at["k"]), NINE_TENTHS, d)


def _inner_products(claim_id: str, level: Fraction, full: bool) -> Cases:
    cosines = (Fraction(-3, 5), Fraction(0), Fraction(24, 25), Fraction(1))
    for epsilon, cosine in product([Fraction(1, 4)] * full + [HALF], cosines[0 if full else 2 :]):
        at = _first(claim_id, level, partial(_rows, epsilon))
        yield {**at, "cosine": cosine}, inner_product_distortion(int(at["k"]), epsilon, cosine)


def _steps(rest: Point, B: int) -> Point:
    return {**rest, "B": B}


def _rows(epsilon: Fraction, pairs: int) -> Point:
    return {"k": 2 * pairs, "epsilon": epsilon}


FAMILIES = {
    "lemma-2.2": (_rounding, "flat x in 36 or more coordinates", Fraction(15, 4)),
    "lemma-2.2-sharp": (_rounding, "flat x in 36 or more coordinates", Fraction(15, 4)),
    "lemma-b.2": (_walks, "random walks with steps of one norm", Fraction(3, 2)),
    "lemma-b.3": (_norms, "Gaussian; in the full profile also signs, on flat x", Fraction(1, 3)),
    "corollary-b.5": (_inner_products, "Gaussian, cosines up to 1", Fraction(7, 20)),
}
"""For each claim: its instances, their description, and a constant c that is too tight."""


@checks_for(*FAMILIES)
def far_tails(setting: Setting) -> Iterator[Check]:
    for claim_id, (cases, detail, c) in FAMILIES.items():
        for digits in (15, 30) if setting.full else (30,):
            grid = partial(cases, claim_id, Fraction(1, 10**digits), setting.full)
            name = f"far-tail/1e-{digits}"
            yield law_within_bound(setting.claim(claim_id), name, detail, grid, {"c": c})
