"""The two common shapes of a check that does not sample."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

import sympy

from halfspace_spec.claim import Claim
from halfspace_spec.intervals import Interval, as_float, interval, lower, upper
from halfspace_verification.core.check import ExactCanary, ExactCheck, Finding, Proof, Undecided

Point = Mapping[str, Fraction | int]
Identity = tuple[sympy.Expr, sympy.Expr]
Cases = Iterator[tuple[Point, Fraction | Interval]]


def identity_check(
    claim: str, name: str, step: str, identities: Callable[[], Sequence[Identity]]
) -> Proof:
    """A step of the claim's proof: SymPy reduces each left side to its right side.

    The canary adds 1 to a right side.
    """

    def decide(error: int) -> Finding:
        sides = identities()
        for left, right in sides:
            difference = sympy.expand(left - right - error)
            if (difference.is_number and difference.is_nonzero) or sympy.simplify(difference) != 0:
                return Finding(False, f"{left} is not {right}", witness={"difference": difference})
        shown = "; ".join(f"{left} = {right}" for left, right in sides if left != right)
        return Finding(True, shown or step, domain=domain_of(sympy.Tuple(*sides).free_symbols))

    canary = ExactCanary("a right side that is off by 1", lambda _: decide(1))
    return Proof(claim, name, lambda _: decide(0), canary=canary, step=step)


def domain_of(symbols: Iterable[sympy.Symbol]) -> str:
    """What SymPy was allowed to assume of each symbol."""
    names: dict[str, list[str]] = {}
    for symbol in sorted(symbols, key=str):
        sign = "positive " if symbol.is_positive else "non-negative " * bool(symbol.is_nonnegative)
        names.setdefault(sign + ("whole" if symbol.is_integer else "real"), []).append(symbol.name)
    kinds = (f"all {kind} {', '.join(each)}" for kind, each in names.items())
    return "; ".join(kinds) or "it has no free variable"


def bound_at(claim: Claim, **values: sympy.Expr | int) -> sympy.Expr:
    """The claim's bound with expressions in place of its symbols."""
    bound = claim.explicit_bound
    return bound.xreplace({symbol: values[symbol.name] for symbol in bound.free_symbols})


def bound_in(claim: Claim, **values: sympy.Expr | int) -> sympy.Expr:
    """The bound as the spec states it: a user's looser constant must not break an identity."""
    return bound_at(claim.as_stated, **values)


def claim_check(
    claim: Claim, name: str, decide: Callable[[Claim], Finding], too_tight: Point
) -> ExactCheck:
    """`decide` finds that the claim holds. The canary is the claim with constants `too_tight`."""
    description = ", ".join(f"{key} = {value}" for key, value in too_tight.items())
    canary = ExactCanary(description, lambda _: decide(claim.with_constants(**too_tight)))
    return ExactCheck(claim.id, name, lambda _: decide(claim), canary=canary)


def law_within_bound(
    claim: Claim,
    name: str,
    detail: str,
    cases: Callable[[], Iterable[tuple[Point, Fraction | Interval]]],
    too_tight: Point,
) -> ExactCheck:
    """At each point of a grid, the exact value keeps to the claim's bound, in intervals.

    A bound that is met with equality must be rational there. The canary has constants `too_tight`.
    """
    computed: list[tuple[Point, Fraction | Interval]] = []
    at_least = claim.relation == "≥"

    def decide(variant: Claim) -> Finding:
        computed[:] = computed or list(cases())
        ratios, overlapping = [], []
        for at, value in computed:
            bound, law = variant.enclose(**at), interval(value)
            small, large = (bound, law) if at_least else (law, bound)
            if lower(small) > upper(large):
                message = f"the exact value {'is under' if at_least else 'exceeds'} the bound"
                return Finding(False, message, as_float(bound), as_float(law), at, at_least)
            if upper(small) > lower(large) and not _equal(variant, at, value):
                overlapping.append(", ".join(f"{key} = {each}" for key, each in at.items()))
            if lower(large) > 0:
                ratios.append((upper(small) / lower(large), as_float(bound), as_float(law), at))
        if overlapping:
            raise Undecided(f"the exact value cannot be told from the bound at {overlapping[0]}")
        # Show the tightest case, and one where the bound is under 1 if there is any.
        _, bound, law, at = max(ratios, key=lambda each: (each[1] < 1 or at_least, each[0]))
        return Finding(True, detail, bound, law, at, at_least, instances=len(computed))

    return claim_check(claim, name, decide, too_tight)


def _equal(claim: Claim, at: Point, value: Fraction | Interval) -> bool:
    bound = claim.explicit_bound
    exact = bound.xreplace({s: sympy.Rational(at[s.name]) for s in bound.free_symbols})
    return isinstance(value, Fraction) and bool(exact == sympy.Rational(value))
