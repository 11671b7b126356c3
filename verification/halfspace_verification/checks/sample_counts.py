"""Theorems 1.3, 1.4 and 1.6: the samples of each sharp schedule, against its bound."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from halfspace_spec.parameters.target import Target
from halfspace_spec.schedules.precision import DEFAULT_DIMENSION
from halfspace_verification.core.check import Check
from halfspace_verification.core.exact_checks import Cases, law_within_bound
from halfspace_verification.learners import learner_named
from halfspace_verification.registry import Setting, checks_for

CORNERS = tuple(product(("0.99", "1e-4"), ("0.99", "1e-5"), ("0.99", "0.1"), ("0.99", "1e-9")))

TIGHTEST = ("0.99", "0.01", "0.01", "1e-100")
"""The bounds are nearest to the counts where ε is near 1 and the rest are small."""


@checks_for("theorem-1.3")
def algorithm_1(setting: Setting) -> Iterator[Check]:
    yield _count(setting, "theorem-1.3", "sample-count", 1, too_tight=75)


@checks_for("theorem-1.4")
def algorithm_2(setting: Setting) -> Iterator[Check]:
    yield _count(setting, "theorem-1.4", "sample-count", 2, too_tight=825)


@checks_for("theorem-1.6")
def algorithm_3(setting: Setting) -> Iterator[Check]:
    yield _count(setting, "theorem-1.6", "samples", 3, too_tight=30)


def _count(setting: Setting, theorem: str, name: str, algorithm: int, too_tight: int) -> Check:
    def cases() -> Cases:
        for target in (Target.of(*values) for values in (*CORNERS, TIGHTEST)):
            schedule = learner_named(algorithm).scheduler("sharp")(target, DEFAULT_DIMENSION)
            yield vars(target), Fraction(schedule.parameters.samples)

    detail = "the sharp schedule, from 0.99 down to ε = 10⁻⁴, τ = 10⁻⁵, ρ = 0.01 and δ = 10⁻¹⁰⁰"
    return law_within_bound(setting.claim(theorem), name, detail, cases, {"C": too_tight})
