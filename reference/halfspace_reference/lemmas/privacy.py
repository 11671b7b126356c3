"""Definition F.1, on a finite set of outputs."""

from collections.abc import Sequence
from fractions import Fraction


def definition_f_1(
    p: Sequence[Fraction], q: Sequence[Fraction], ratio: Fraction, beta: Fraction = Fraction(0)
) -> bool:
    """Some event tells p from q: they are not (α, β)-indistinguishable, where e^α = `ratio`."""
    return least_beta(p, q, ratio) > beta


def least_beta(p: Sequence[Fraction], q: Sequence[Fraction], ratio: Fraction) -> Fraction:
    """The worst event holds just the outputs whose probabilities differ by more than the ratio."""
    zero = Fraction(0)
    return max(
        sum((max(a - ratio * b, zero) for a, b in zip(first, second, strict=True)), zero)
        for first, second in ((p, q), (q, p))
    )
