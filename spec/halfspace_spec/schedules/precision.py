"""The charges of the claim `finite-precision`, and the targets that cannot pay them."""

import math
from fractions import Fraction

from halfspace_spec.claims.finite_precision import MARGIN_SHIFT
from halfspace_spec.disagreement import beta_of
from halfspace_spec.errors import ParameterOutOfRange
from halfspace_spec.expressions import enclose
from halfspace_spec.intervals import scientific, upper
from halfspace_spec.parameters.numbers import FRACTION_BITS, WORD_BITS, require_positive
from halfspace_spec.parameters.rounding import Rounding
from halfspace_spec.parameters.target import Target

DEFAULT_DIMENSION = 2**20


class WordSizeTooSmall(ParameterOutOfRange):
    """The spec's fixed word sizes cannot pay for this target (clause SC-3)."""


def truncation(dimension: int, bits: int = FRACTION_BITS) -> Fraction:
    """ζ = ⌈√d⌉/2^bits: truncation moves a vector by less than this."""
    require_positive(dimension=dimension)
    return Fraction(math.isqrt(dimension - 1) + 1, 1 << bits)


def shift_level(target: Target) -> Fraction:
    """q. Markov's inequality divides it by a share of ε, and the result is a share of δ."""
    return target.epsilon * target.delta / 10**6


def margin_shift(rounding: Rounding, q: Fraction) -> Fraction:
    """γ: the margin that rounded Gaussians and a 64-bit grid may take from a point."""
    return upper(enclose(MARGIN_SHIFT, {"k": rounding.k, "beta": beta_of(rounding), "q": q}))


def require_affordable(charge: Fraction, allowance: Fraction, cause: str) -> None:
    if charge > allowance:
        raise WordSizeTooSmall(
            f"the spec's word sizes cannot pay for this target: {cause} "
            f"({scientific(charge)}, where at most {scientific(allowance)} can be spared)"
        )


def require_margin(shift: Fraction, margin: Fraction) -> None:
    require_affordable(
        shift, margin / 4, "tau is too small for the margin lost to Gaussians rounded to 2^-20"
    )


def require_grid(k: int, rho: Fraction) -> None:
    require_affordable(
        Fraction(k, 1 << WORD_BITS),
        rho / 2,
        f"rho is too small for the disagreement that {k} offsets of 64 bits add",
    )
