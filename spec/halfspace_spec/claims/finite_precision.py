"""What rounded Gaussians, 64-bit grids and truncated vectors cost."""

from sympy import exp, log, sqrt, symbols

from halfspace_spec.claim import Claim
from halfspace_spec.claims.averaging import UNIFORMS_TO_GAUSSIAN, failure, point_error
from halfspace_spec.disagreement import ETA, WORD_STEP, row_surcharge
from halfspace_spec.expressions import SYMBOLS

k, beta, B, gamma, q = symbols("k beta B gamma q")

_y = log(1 / q) / k
LONGEST = 1 + sqrt(2 * _y)
"""R: a vector of k independent 1-sub-Gaussians is longer than R√k with probability at most q."""

SHORTEST_SQUARED = exp(-2 * sqrt(_y) - 2 * _y)
"""l: χ²_k is below lk with probability at most q."""

_pitch = beta * sqrt(k)
MARGIN_SHIFT = (ETA * LONGEST + 2 * WORD_STEP * _pitch) / sqrt(SHORTEST_SQUARED) + (
    ETA * LONGEST * ((1 + ETA) * LONGEST + _pitch) / SHORTEST_SQUARED
)
"""γ: the margin that a point loses to finite precision."""

SHIFT_FAILS = 4 * q
"""The chance that a point loses more than γ."""

ROW_SURCHARGE = row_surcharge(SYMBOLS, k, beta, B)
"""What finite precision adds to the chance that two runs differ in one row."""

FINITE_PRECISION = Claim(
    id="finite-precision",
    title="The price of finite precision",
    origin="sharpened",
    statement=(
        "With Gaussians rounded to 2⁻²⁰ and a grid drawn from 64-bit words, a point loses at most "
        "γ of its margin, except with probability 4q, so hinge-to-error holds with Q(g − γ) + 4q "
        "for Q(g). Each row's chance of disagreement rises by at most 2⁻²¹√(2/B)/(β√k) + 2⁻⁶⁴. "
        "Truncating a unit vector to 64 bits moves it by less than 2⁻⁶⁴√d."
    ),
    text="finite-precision.md",
    hypotheses=(
        "those of hinge-to-error, with the matrix and grid that the shared stream gives",
        "0 < q < 1, y = ln(1/q)/k, R = 1 + √(2y), l = exp(−2√y − 2y), η = 2⁻²¹ and p = β√k",
        "(ηR + 2⁻⁶³p)/√l + ηR((1 + η)R + p)/l ≤ γ < t/2",
    ),
    quantity="Pr[err(Aᵀb) > ε]",
    bound=failure(lambda margin: point_error(margin - gamma) + SHIFT_FAILS),
    constants=UNIFORMS_TO_GAUSSIAN,
    rests_on=("hinge-to-error", "average-agreement"),
)

CLAIMS = (FINITE_PRECISION,)
