"""Codebook rounding: a last step that needs no projection and no grid. It is not in the paper."""

from sympy import Expr, Rational, erfc, sqrt, symbols

from halfspace_spec import disagreement
from halfspace_spec.claim import Claim, Constant
from halfspace_spec.claims.averaging import failure
from halfspace_spec.expressions import SYMBOLS

PAGE = "codebook.md"

C, m, R, B, g, theta, gamma = symbols("C m R B g theta gamma", positive=True)
mu, a, sigma = symbols("mu a sigma", positive=True)


def some_book_differs(angle: Expr) -> Expr:
    return disagreement.codebook_winners(SYMBOLS, C, m, mu, angle)


def point_lost(margin: Expr) -> Expr:
    """Q(g). With C = ½ it is a normal tail."""
    c = margin / R
    # SymPy is slow to take the root of one quotient.
    return C * erfc(a * c * sqrt(m / 2) / sqrt(1 - (1 - sigma**2) * c**2))


SQUARED_CHORD = disagreement.squared_chord(R, B)

FAILURE = failure(lambda margin: point_lost(margin - gamma))
"""Pr[err > ε]. It needs γ < t/2 and m·a² ≥ 3."""

_BOOKS = "there are m books of M independent standard normal words"
_MEAN = "μ is the mean of the largest of M standard normals"
_CROSSING = {"C": Constant(disagreement.constants(SYMBOLS)["codebook-winners"])}

CODEBOOK_WINNERS = Claim(
    id="codebook-winners",
    title="Two nearby directions choose the same words",
    origin="sharpened",
    statement=(
        "Two directions at an angle θ have different best words in a book with probability at most "
        "θμ/√π, in any dimension. Since μ ≤ √(2 ln M), a large book costs little."
    ),
    text=PAGE,
    hypotheses=(_BOOKS, _MEAN, "u and u′ are at an angle θ"),
    quantity="Pr[some book has different winners for u and u′]",
    bound=some_book_differs(theta),
    constants=_CROSSING,
    law="1 − (M·E Φ₂(X, Y; cos θ)^(M−1))^m, for standard normal X and Y with correlation cos θ",
)

CODEBOOK_AGREEMENT = Claim(
    id="codebook-agreement",
    title="Two averages choose the same words",
    origin="sharpened",
    statement=(
        "Two independent averages of B vectors, put on a sphere of radius R, are at a mean angle "
        "of about √(2/B)/R at most. So B = O((mμ/(Rρ))²) batches give the same output."
    ),
    text=PAGE,
    hypotheses=(
        _BOOKS,
        _MEAN,
        "z and z′ are means of B vectors each, all i.i.d. and of norm at most 1",
        "(B − 1)(R² − 1) ≥ 4",
    ),
    quantity="Pr[the two outputs differ]",
    bound=some_book_differs(disagreement.mean_angle(SYMBOLS, R, B)),
    constants=_CROSSING,
    law="the mean of the law of codebook-winners over the angle between u(z) and u(z′)",
    rests_on=("codebook-winners",),
)

CODEBOOK_MARGIN = Claim(
    id="codebook-margin",
    title="A margin survives codebook rounding",
    origin="sharpened",
    statement=(
        "A point on which z has margin g is misclassified by the sum of the winners with a "
        "probability that falls like exp(−m·ln M·g²/R²). It rests on no cited tail bound."
    ),
    text=PAGE,
    hypotheses=(
        _BOOKS,
        "a is the median of the largest of M standard normals, and σ = 2^(1−1/M)·exp(a²/2)/M",
        "‖z‖ ≤ 1 < R, ‖x‖ = 1 and ⟨z, x⟩ ≥ g > 0",
    ),
    quantity="Pr[⟨output, x⟩ ≤ 0]",
    bound=point_lost(g),
    constants={"C": Constant(Rational(1, 2))},
    law="E Φ(−Sc/√(m(1 − c²))), where c = ⟨z, x⟩/R and S is a sum of m maxima of M normals",
)

CODEBOOK = Claim(
    id="codebook",
    title="Codebook rounding makes a replicable learner",
    origin="sharpened",
    statement=(
        "The learner is ρ-replicable, and with probability at least 1 − δ its error is at most ε. "
        "It reads Õ(m·ε⁻¹τ⁻⁴ρ⁻²) samples, where m·ln M = Õ(τ⁻²): from τ⁻⁶/ln M with books of "
        "polynomial size, down to τ⁻⁴ with one book of exponential size."
    ),
    text=PAGE,
    hypotheses=(
        "ε, τ, ρ and δ lie in (0, 1), and m, R, n and B come from the sharp schedule for M",
        "for accuracy, 𝒟 has linear margin τ; replicability holds for every 𝒟",
    ),
    law="on coin-flip labels, the chance of disagreement is an integral over a random walk",
    rests_on=(
        "definition-1.1",
        "definition-1.2",
        "svm-average",
        "hinge-to-error",
        "codebook-agreement",
        "codebook-margin",
    ),
)

CLAIMS = (CODEBOOK_WINNERS, CODEBOOK_AGREEMENT, CODEBOOK_MARGIN, CODEBOOK)
