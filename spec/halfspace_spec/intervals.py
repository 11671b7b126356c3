"""Interval arithmetic on Arb, whose every result is a proved enclosure.

Arb's numbers are balls, and a wide ball cannot have one end near 0. So an interval here is two
exact ends, and Arb bounds the image of each. Its precision is one setting for the whole process,
so each step sets it under a lock, and no result depends on what other threads compute.
"""

import math
import operator
import threading
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal
from decimal import Context as DecimalContext
from fractions import Fraction
from typing import Any, TypeAlias

import flint
from flint import acb, arb

Interval: TypeAlias = Any
"""An `Enclosure`. As an argument, a whole number, fraction or float stands for itself."""

DEFAULT_BITS = 256

MOST_EXTRA_BITS = 1 << 16
"""A power whose exponent is longer than this is enclosed loosely, not slowly."""

_ZERO, _INFINITY, _MINUS_INFINITY = arb(0), arb(math.inf), arb(-math.inf)
_PRECISION = threading.Lock()


@dataclass(slots=True, eq=False)
class Enclosure:
    """The reals from `low` to `high`. Arithmetic on it keeps `bits` bits, and rounds outward."""

    low: arb
    high: arb
    bits: int

    def __add__(self, other: Interval) -> Interval:
        y = interval(other, self.bits)
        return _hull(self.bits, operator.add, (self.low, y.low), (self.high, y.high))

    def __sub__(self, other: Interval) -> Interval:
        y = interval(other, self.bits)
        return _hull(self.bits, operator.sub, (self.low, y.high), (self.high, y.low))

    def __mul__(self, other: Interval) -> Interval:
        y = interval(other, self.bits)
        if self.low >= _ZERO and y.low >= _ZERO:
            return _hull(self.bits, operator.mul, (self.low, y.low), (self.high, y.high))
        return _hull(self.bits, operator.mul, *self._corners(y))

    def __truediv__(self, other: Interval) -> Interval:
        y = interval(other, self.bits)
        if y.low <= _ZERO <= y.high:
            return Enclosure(_MINUS_INFINITY, _INFINITY, self.bits)
        return _hull(self.bits, operator.truediv, *self._corners(y))

    def __pow__(self, other: Interval) -> Interval:
        y = interval(other, self.bits)
        if self.low >= _ZERO:
            # A power loses as many bits as its exponent has before the point.
            lost = min(max(_whole_bits(y.low), _whole_bits(y.high)), MOST_EXTRA_BITS)
            power = _hull(self.bits + lost, operator.pow, *self._corners(y))
            return _not_negative(interval(power, self.bits))
        if not (y.low == y.high and y.low.is_integer()):
            raise ValueError("a number that may be negative has only whole powers")
        n = int(lower(y))
        if n < 0:
            return 1 / self**-n
        if n % 2 == 0:
            return abs(self) ** n
        return _hull(self.bits, operator.pow, (self.low, y.low), (self.high, y.low))

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Interval) -> Interval:
        return interval(other, self.bits) - self

    def __rtruediv__(self, other: Interval) -> Interval:
        return interval(other, self.bits) / self

    def __rpow__(self, other: Interval) -> Interval:
        return interval(other, self.bits) ** self

    def __neg__(self) -> Interval:
        return _hull(self.bits, operator.neg, (self.low,), (self.high,))

    def __abs__(self) -> Interval:
        return _not_negative(context(self.bits).max(self, -self))

    def __reduce__(self) -> tuple[Any, ...]:
        """Checks travel to a cluster, and Arb's numbers cannot be pickled."""
        ends = (_binary(end) if end.is_finite() else float(end) for end in (self.low, self.high))
        return _unpickled, (*ends, self.bits)

    @property
    def ctx(self) -> "Context":
        return context(self.bits)

    def _corners(self, other: "Enclosure") -> list[tuple[arb, arb]]:
        ys = (other.low,) if other.low == other.high else (other.low, other.high)
        return [(x, y) for x in (self.low, self.high) for y in ys]


@dataclass(frozen=True)
class Context:
    """Constants and functions at one precision."""

    bits: int

    @property
    def pi(self) -> Interval:
        return _hull(self.bits, arb.pi, ())

    @property
    def euler(self) -> Interval:
        return _hull(self.bits, arb.const_euler, ())

    def between(self, low: Interval, high: Interval) -> Interval:
        """From the lower end of `low` to the upper end of `high`."""
        return Enclosure(interval(low, self.bits).low, interval(high, self.bits).high, self.bits)

    def min(self, *values: Interval) -> Interval:
        return -self.max(*(-interval(value, self.bits) for value in values))

    def max(self, *values: Interval) -> Interval:
        xs = [interval(value, self.bits) for value in values]
        return Enclosure(max(x.low for x in xs), max(x.high for x in xs), self.bits)

    def exp(self, x: Interval) -> Interval:
        return _not_negative(self._monotone(arb.exp, x))

    def log(self, x: Interval) -> Interval:
        if not at_most(0, x):
            raise ValueError("the logarithm of a number that may be negative")
        return self._monotone(arb.log, x)

    def sqrt(self, x: Interval) -> Interval:
        if not at_most(0, x):
            raise ValueError("the square root of a number that may be negative")
        return self._monotone(arb.sqrt, x)

    def arcsin(self, x: Interval) -> Interval:
        return self._monotone(arb.asin, x)

    def erfc(self, x: Interval) -> Interval:
        return _not_negative(self._monotone(arb.erfc, x))

    def beta_distribution(self, a: Fraction, b: Fraction, x: Interval) -> Interval:
        """I_x(a, b), the regularised incomplete beta function."""

        def below(end: arb) -> arb:
            first, second = (arb(each.numerator) / each.denominator for each in (a, b))
            return end.beta_lower(first, second, regularized=True)

        return _not_negative(self._monotone(below, x))

    def erfcinv(self, x: Interval) -> Interval:
        return self._monotone(arb.erfcinv, x)

    def integral(self, entire: Callable[[acb], acb], start: int, end: int, goal: int) -> Interval:
        """Of a function that is analytic in the whole plane. Its width is about 2^−goal."""

        def ball() -> arb:
            width = arb(2) ** -goal
            return acb.integral(
                lambda x, _: entire(x), start, end, abs_tol=width, rel_tol=width
            ).real

        return _hull(self.bits, ball, ())

    def loggamma(self, x: Interval) -> Interval:
        return self._on_a_ball(arb.lgamma, x)

    def factorial(self, x: Interval) -> Interval:
        return self._on_a_ball(arb.fac, x)

    def _monotone(self, function: Callable[[arb], arb], value: Interval) -> Interval:
        x = interval(value, self.bits)
        return _hull(self.bits, function, (x.low,), (x.high,))

    def _on_a_ball(self, function: Callable[[arb], arb], value: Interval) -> Interval:
        x = interval(value, self.bits)
        return _hull(self.bits, lambda low, high: function(low.union(high)), (x.low, x.high))


def context(bits: int = DEFAULT_BITS) -> Context:
    return Context(bits)


def interval(value: Fraction | float | Interval, bits: int = DEFAULT_BITS) -> Interval:
    """An interval of the given precision that holds `value`."""
    if isinstance(value, Enclosure):
        return value if value.bits == bits else Enclosure(value.low, value.high, bits)
    if isinstance(value, float):
        return _hull(bits, arb, (value,))
    top = arb(int(value.numerator))
    if value.denominator == 1:
        return Enclosure(top, top, bits)
    return _hull(bits, operator.truediv, (top, int(value.denominator)))


def _hull(bits: int, function: Callable[..., arb], *points: tuple[Any, ...]) -> Enclosure:
    """Holds the function's value at each point. A ball that is not finite says nothing."""
    low, high = _INFINITY, _MINUS_INFINITY
    with _PRECISION:
        theirs, flint.ctx.prec = flint.ctx.prec, bits
        try:
            for point in points:
                ball = function(*point)
                if not ball.is_finite():
                    return Enclosure(_MINUS_INFINITY, _INFINITY, bits)
                low, high = min(low, ball.lower()), max(high, ball.upper())
        finally:
            flint.ctx.prec = theirs
    return Enclosure(low, high, bits)


def _not_negative(value: Enclosure) -> Enclosure:
    return Enclosure(max(value.low, _ZERO), value.high, value.bits)


def _unpickled(low: Any, high: Any, bits: int) -> Enclosure:
    return Enclosure(arb(low), arb(high), bits)


def at_most(left: Interval, right: Interval) -> bool:
    """Certainly left ≤ right. Unlike `upper`, it is quick on numbers such as e^(−10²⁰)."""
    return bool(interval(left).high <= interval(right).low)


def lower(value: Interval) -> Fraction:
    return _fraction(value.low)


def upper(value: Interval) -> Fraction:
    return _fraction(value.high)


def _fraction(end: arb) -> Fraction:
    if not end.is_finite():
        raise OverflowError("the interval is unbounded")
    mantissa, exponent = _binary(end)
    return Fraction(mantissa << max(exponent, 0), 1 << max(-exponent, 0))


def _binary(end: arb) -> tuple[int, int]:
    mantissa, exponent = end.man_exp()
    return int(mantissa), int(exponent)


def _whole_bits(end: arb) -> int:
    mantissa, exponent = _binary(end) if end.is_finite() else (0, 0)
    return max(mantissa.bit_length() + exponent, 0)


def as_float(value: Interval) -> float:
    """The midpoint, for display and for the design of a statistical test."""
    if not (value.low.is_finite() and value.high.is_finite()):
        return float(value.low) + float(value.high)
    return float(_hull(value.bits, lambda a, b: (a + b) / 2, (value.low, value.high)).high)


def rounded_up(value: Fraction | int, digits: int) -> Decimal:
    """The least decimal of this many digits that is not below `value`. It cannot underflow."""
    return DecimalContext(digits, ROUND_CEILING).divide(value.numerator, value.denominator)


def scientific(value: Fraction | int, digits: int = 3) -> str:
    """An upper bound for display, at any magnitude: `0.0494`, `1.22e+25`."""
    return f"{rounded_up(value, digits):g}"
