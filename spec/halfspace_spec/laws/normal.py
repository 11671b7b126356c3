"""The standard normal law."""

from fractions import Fraction

from halfspace_spec.intervals import Interval, context


def normal_cdf(x: Fraction | Interval, bits: int = 128) -> Interval:
    """Φ(x) = ½ erfc(−x/√2)."""
    iv = context(bits)
    return iv.erfc(-x / iv.sqrt(2)) / 2
