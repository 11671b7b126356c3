"""From a good average to a replicable halfspace: what Algorithms 1 and 2 share, sharpened."""

from collections.abc import Callable

from sympy import Expr, Max, Rational, sqrt, symbols

from halfspace_spec import disagreement
from halfspace_spec.claim import Claim, Constant
from halfspace_spec.expressions import SYMBOLS, Cap

PAGE = "averaging.md"

k, beta, B, g, t, h, epsilon, s2, c = symbols("k beta B g t h epsilon s2 c")


def point_error(margin: Expr) -> Expr:
    """Q(g): the chance that projecting and rounding loses a point of this margin."""
    return c * Cap(k, margin / sqrt(1 + k * beta**2 / 6))


def failure(Q: Callable[[Expr], Expr]) -> Expr:
    """F: the chance of error over ε from hinge risk h at level t, for a convex point error Q."""
    spread_out = (Q(t) + 2 * h * (Q(t / 2) - Q(t))) / epsilon
    return Max(spread_out, Q(t) / (epsilon - 2 * h), evaluate=False)


ROW_DISAGREEMENT = disagreement.row_differs(SYMBOLS, c, k, beta, B, s2)

UNIFORMS_TO_GAUSSIAN = {"c": Constant(Rational(13452, 10000))}
"""He, Tkocz and Wyczesany's 1.34511..., rounded up."""

PROJECTED_MARGIN = Claim(
    id="projected-margin",
    title="A margin survives projection and rounding",
    origin="sharpened",
    statement=(
        "A point on which z has margin g is rarely misclassified by Aᵀb. The factor c rests on a "
        "cited tail bound for sums of uniforms (He, Tkocz and Wyczesany); the exact law and the "
        "weaker bound (1 − g²/(1 + kβ²/6))^(k/2) do not."
    ),
    text=PAGE,
    hypotheses=(
        "‖z‖ ≤ 1, ‖x‖ = 1 and ⟨z, x⟩ ≥ g > 0",
        "A has independent N(0, 1/k) entries, and b = AKround(Az, β)",
    ),
    quantity="Pr[⟨b, Ax⟩ ≤ 0]",
    bound=point_error(g),
    constants=UNIFORMS_TO_GAUSSIAN,
    law=(
        "At ‖z‖ = 1 and ⟨z, x⟩ = g, the worst case: (1/π)∫₀^∞ Re[M(a + iy)^k/(a + iy)] dy, with M "
        "the Laplace transform of one row's score. Without rounding it is Cap(k, g)."
    ),
    rests_on=("lemma-2.2-sharp",),
)

HINGE_TO_ERROR = Claim(
    id="hinge-to-error",
    title="Small hinge risk gives small rounded error",
    origin="sharpened",
    statement=(
        "If z has hinge risk at most h at level t, then Aᵀb rarely errs on more than ε of the "
        "population. This takes the place of Lemma 3.1."
    ),
    text=PAGE,
    hypotheses=(
        "‖z‖ ≤ 1 and E(1 − ⟨z, x⟩/t)₊ ≤ h < ε/2, over unit x, with 0 < t ≤ 1",
        "k ≥ 2, A has independent N(0, 1/k) entries, and b = AKround(Az, β)",
    ),
    quantity="Pr[err(Aᵀb) > ε]",
    bound=failure(point_error),
    constants=UNIFORMS_TO_GAUSSIAN,
    rests_on=("projected-margin",),
)

AVERAGE_AGREEMENT = Claim(
    id="average-agreement",
    title="Two averages round to the same point",
    origin="sharpened",
    statement=(
        "Two independent averages of B vectors, projected and rounded with shared randomness, "
        "rarely differ. No logarithm is needed. This takes the place of Lemma 3.2."
    ),
    text=PAGE,
    hypotheses=(
        "z and z′ are means of B vectors each, all i.i.d., with E‖w − Ew‖² ≤ s2",
        "A has independent N(0, 1/k) entries; for signs, c is √2",
        "b = AKround(Az, β) and b′ = AKround(Az′, β), on the same grid",
    ),
    quantity="Pr[b ≠ b′]",
    bound=disagreement.any_of(SYMBOLS, ROW_DISAGREEMENT, k),
    constants={"c": Constant(disagreement.constants(SYMBOLS)["average-agreement"])},
    law="1 − E(1 − ψ(‖z − z′‖/(β√k)))^k, where ψ(s) = E min(1, s|N|) for a standard normal N",
    rests_on=("lemma-2.1-sharp",),
)

CLAIMS = (PROJECTED_MARGIN, HINGE_TO_ERROR, AVERAGE_AGREEMENT)
