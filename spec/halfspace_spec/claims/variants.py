"""Two variants of the last step that need fewer samples. Neither is in the paper."""

from sympy import Expr, Integer, exp, symbols

from halfspace_spec import disagreement
from halfspace_spec.claim import Claim, Constant
from halfspace_spec.claims.averaging import failure
from halfspace_spec.expressions import SYMBOLS

PAGE = "variants.md"

C, c, alpha, beta, gamma, d, B, s2 = symbols("C c alpha beta gamma d B s2", positive=True)


def lost_to_the_grid(margin: Expr) -> Expr:
    """The chance that rounding takes this much from an inner product with a short vector."""
    return exp(-c * margin**2 / beta**2)


UNPROJECTED_FAILURE = failure(lambda margin: lost_to_the_grid(margin - gamma))
"""Pr[err(b) > ε] with no projection. It needs t/2 − γ ≥ β/√(2c), where γ = 2⁻⁶³β√d."""

CENTRE_ROUNDING = Claim(
    id="centre-rounding",
    title="Centre rounding needs half the batches",
    origin="sharpened",
    statement=(
        "Rounding to the nearest point of a randomly shifted grid separates two points exactly as "
        "often as AKround does, and its error has half the variance. So β may grow by √2, and "
        "Algorithm 1 keeps both guarantees with half the batches, in real arithmetic."
    ),
    text=PAGE,
    hypotheses=("z and x lie in ℝᵏ, and ‖x‖ ≤ 1", "offsets are independent, uniform on [0, β)"),
    quantity="Pr[|⟨f(z), x⟩ − ⟨z, x⟩| > α]",
    bound=C * lost_to_the_grid(alpha),
    constants={"C": Constant(Integer(2)), "c": Constant(Integer(6))},
    law="the errors f(z)ᵢ − zᵢ are independent and uniform on [−β/2, β/2), whatever z is",
    rests_on=("lemma-2.1-sharp", "hinge-to-error", "average-agreement", "svm-average"),
)

NO_PROJECTION = Claim(
    id="no-projection",
    title="In few dimensions, round the average itself",
    origin="sharpened",
    statement=(
        "With no projection, two averages round apart with a probability of order √(d/B)/β, and a "
        "point of margin g is lost with probability at most exp(−6g²/β²) (3 for 6 with AKround). "
        "So Algorithm 1 needs O(d·log(1/(εδ))/(ρτ)²) batches, which is fewer while d is small."
    ),
    text=PAGE,
    hypotheses=(
        "z and z′ in ℝᵈ are means of B vectors each, all i.i.d., with E‖w − Ew‖² ≤ s2",
        "b and b′ are their roundings on one random grid of side β, by either scheme",
    ),
    quantity="Pr[b ≠ b′]",
    bound=disagreement.no_projection(SYMBOLS, C, d, beta, B, s2),
    constants={"C": Constant(disagreement.constants(SYMBOLS)["no-projection"])},
    law="1 − E ∏ᵢ (1 − min(1, |zᵢ − z′ᵢ|/β))",
    rests_on=("lemma-2.1-sharp", "lemma-2.2-sharp", "centre-rounding", "svm-average"),
)

CLAIMS = (CENTRE_ROUNDING, NO_PROJECTION)
