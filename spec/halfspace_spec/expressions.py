"""Evaluate a claim's SymPy expression in interval arithmetic."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, partial
from types import SimpleNamespace

import sympy

from halfspace_spec.intervals import DEFAULT_BITS, Interval, context, interval, lower, upper
from halfspace_spec.laws.cap import cap

Cap = sympy.Function("Cap")
"""Cap(k, s) in a bound stands for `laws.cap.cap`."""

SYMBOLS = SimpleNamespace(pi=sympy.pi, sqrt=sympy.sqrt, min=partial(sympy.Min, evaluate=False))
"""The arithmetic that makes an expression of a formula in `disagreement`."""

SMALL_POWER = 8
"""Powers up to this one are taken in rationals; a k-th power could have billions of digits."""


def enclose(
    expression: sympy.Expr,
    values: Mapping[str, Fraction | int | Interval],
    bits: int = DEFAULT_BITS,
) -> Interval:
    """An interval that holds the expression's value. `values` is keyed by symbol name."""

    @cache
    def evaluate(node: sympy.Expr) -> Fraction | Interval:
        if node.is_Symbol:
            value = values[node.name]
            return Fraction(value) if isinstance(value, Fraction | int) else interval(value, bits)
        if node.is_Rational:
            return Fraction(node.p, node.q)
        parts = [evaluate(argument) for argument in node.args]
        exact = _exactly(node, parts) if all(isinstance(p, Fraction) for p in parts) else None
        if exact is not None:
            return exact
        return _in_intervals(node, [interval(part, bits) for part in parts], bits)

    return interval(evaluate(expression), bits)


def _exactly(expression: sympy.Expr, parts: list[Fraction]) -> Fraction | None:
    """Rational steps stay rational, so that ⌊64/τ²⌋ at τ = 1/10 is 6400 and no wider."""
    match expression.func:
        case sympy.Add:
            return Fraction(sum(parts))
        case sympy.Mul:
            return Fraction(math.prod(parts))
        case sympy.Pow if parts[0] and parts[1].denominator == 1 and abs(parts[1]) <= SMALL_POWER:
            return parts[0] ** int(parts[1])
        case sympy.floor:
            return Fraction(math.floor(parts[0]))
        case sympy.ceiling:
            return Fraction(math.ceil(parts[0]))
    return None


def _in_intervals(expression: sympy.Expr, parts: list[Interval], bits: int) -> Interval:
    iv = context(bits)
    if expression in (sympy.pi, sympy.E):
        return iv.pi if expression == sympy.pi else iv.exp(1)
    match expression.func:
        case sympy.Add:
            return sum(parts)
        case sympy.Mul:
            return math.prod(parts)
        case sympy.Pow:
            return parts[0] ** parts[1]
        case sympy.exp:
            return iv.exp(*parts)
        case sympy.log:
            return iv.log(*parts)
        case sympy.erfc:
            return iv.erfc(*parts)
        case sympy.Abs:
            return abs(parts[0])
        case sympy.factorial:
            return iv.factorial(*parts)
        case sympy.Min:
            return iv.min(*parts)
        case sympy.Max:
            return iv.max(*parts)
        case sympy.floor | sympy.ceiling:
            whole = math.floor if expression.func == sympy.floor else math.ceil
            return iv.between(whole(lower(parts[0])), whole(upper(parts[0])))
    if expression.func == Cap:
        return cap(round(lower(parts[0])), parts[1], bits)
    raise TypeError(f"no interval rule for {expression.func}")
