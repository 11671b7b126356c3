"""Witnesses and repairs of the smaller errata. errata.md names the repairs checked elsewhere."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product

import numpy as np
import sympy

from halfspace_reference.algorithm_3 import errs, lift
from halfspace_reference.batches import average
from halfspace_reference.boost_sgd import Candidate, select
from halfspace_reference.net import Net
from halfspace_reference.projection import JLMatrix, jl_matrix
from halfspace_reference.shared import Shared
from halfspace_reference.svm import svm
from halfspace_reference.vectors import Array, exact, example, inner
from halfspace_spec.claim import Claim
from halfspace_spec.claims import errata
from halfspace_spec.expressions import enclose
from halfspace_spec.intervals import Interval, interval
from halfspace_spec.laws.pair import pair_disagreement
from halfspace_spec.parameters.algorithm_2 import SGDParameters
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.target import SMALL, Target
from halfspace_spec.schedules import algorithm_1, algorithm_3
from halfspace_spec.schedules.printed import as_printed
from halfspace_spec.schedules.search import least
from halfspace_verification.checks.witnesses import against, witness_check
from halfspace_verification.core.check import (
    Canary,
    Check,
    ExactCanary,
    ExactCheck,
    Finding,
    SampledCheck,
)
from halfspace_verification.core.exact_checks import (
    Cases,
    Identity,
    identity_check,
    law_within_bound,
)
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.runs.literal import Case, literal_runs
from halfspace_verification.statistics.assertions import AtMost

TENTH = Fraction(1, 10)
OPPOSITE = np.array([[1.0, 0.0], [-1.0, 0.0]])

EPSILON = Fraction(20, 64)
"""At level 1 and 7 bits, a shortfall of 1 adds 1/64 to an estimate, which is then ε/20."""


@checks_for("erratum-no-margin")
def no_margin(setting: Setting) -> Iterator[Check]:
    claim, parameters = setting.claim("erratum-no-margin"), algorithm_1.sharp(SMALL).parameters
    yield witness_check(claim, partial(_inseparable, claim, parameters.batch_size))

    # Half of the batches give e₁ and half give 0, which lie as far apart as the pair's at τ = ½.
    common = 2 ** (-1 / parameters.batch_size)
    case = Case(parameters, SMALL, Finite.of("opposite", OPPOSITE, [common, 1 - common]))
    law = pair_disagreement(Fraction(1, 2), parameters.batches, parameters.rounding)
    assertion = AtMost("disagree", claim.value(rho=SMALL.rho), design=law)
    canary = Canary("ρ = 0.03", AtMost("disagree", 0.03, design=law))
    runs = literal_runs(claim.id, case, chunk=16)
    yield SampledCheck(claim.id, "repair", runs, assertion, canary, law=law)


@checks_for("erratum-net-time", "erratum-net-samples")
def net_size(setting: Setting) -> Iterator[Check]:
    time, samples = setting.claim("erratum-net-time"), setting.claim("erratum-net-samples")
    scaled = errata.tau**2 * errata.NET_AT_LEAST
    yield witness_check(time, partial(_small_margin, time, scaled / errata.L))
    yield witness_check(samples, partial(_small_margin, samples, scaled**2 / errata.L))
    detail = "the sharp schedule's net, τ from 0.5 down to 10⁻⁵, δ down to 10⁻¹²"
    yield law_within_bound(time, "repair", detail, _coarse_nets, too_tight={"C": 2})


@checks_for("erratum-zero-vector")
def zero_vector(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("erratum-zero-vector")
    yield witness_check(claim, partial(_uncounted, claim, [[0, 0]], _strictly_wrong))
    net = list(Net(NetParameters(2, Fraction(1, 2))))
    canary = ExactCanary("ties not counted", lambda _: _uncounted(claim, net, _strictly_wrong))
    yield ExactCheck(claim.id, "repair", lambda _: _uncounted(claim, net, _charged), canary=canary)


@checks_for("erratum-unit-average")
def unit_average(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("erratum-unit-average")
    yield witness_check(claim, partial(_short_average, claim))


@checks_for("erratum-selection")
def selection(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("erratum-selection")
    yield witness_check(claim, partial(_worst_selection, claim))
    mended, tight = claim.with_constants(c=4 * TENTH), claim.with_constants(c=Fraction(39, 100))
    canary = ExactCanary("c = 39/100", lambda _: _worst_selection(tight))
    yield ExactCheck(claim.id, "repair", lambda _: _worst_selection(mended), canary=canary)


@checks_for("erratum-misprints")
def misprints(setting: Setting) -> Iterator[Check]:
    claim, tau, n = setting.claim("erratum-misprints"), Fraction(1, 2), 10
    margin = partial(against, tau * 96 / 100 - tau / 20, 9 / (10 * tau))
    detail = "9/(10τ) exceeds 96τ/100 − τ/20"
    yield witness_check(claim, partial(margin, detail, {"τ": tau}), "witness/margin")
    confidence = partial(against, (TENTH / (10 * n)) ** 2 / 10, TENTH**2 / (1000 * n))
    detail = "δ²/(1000n) exceeds ε′²/10"
    yield witness_check(claim, partial(confidence, detail, {"δ": TENTH, "n": n}), "witness/delta")
    detail = "the margin is 91τ/100; ε′²/10 is δ²/(1000n²); the printed δ_JL costs only δ/100"
    yield identity_check(claim.id, "repair", detail, _mended_formulas)


def _inseparable(claim: Claim, n: int) -> Finding:
    """The first batch is enough. Its SVM depends only on how many of its n points are e₁."""
    points = np.array([example(row) for row in OPPOSITE])
    batches = {ones: points[[0] * ones + [1] * (n - ones)] for ones in range(n + 1)}
    ways = sum(math.comb(n, ones) for ones, batch in batches.items() if not svm(batch).separable)
    witness = {"y·x": "e₁ or −e₁, equally likely", "n": n}
    detail = "the chance that no vector has a positive margin on the first batch"
    return against(claim.enclose(rho=SMALL.rho), Fraction(ways, 2**n), detail, witness)


def _small_margin(claim: Claim, quantity: sympy.Expr) -> Finding:
    """For the claim's constants, whatever they are, find a τ at which it is twice the bound."""

    def at_least(digits: int) -> Interval:
        at = {"epsilon": TENTH, "rho": TENTH, "delta": TENTH, "tau": interval(10) ** -digits}
        return as_printed(claim, quantity, at)

    digits = least(lambda digits: claim.enclose() / at_least(digits), Fraction(1, 2))
    witness = {"τ": f"10^-{digits}", "ε, ρ and δ": TENTH}
    detail = "a lower bound for every net, from the volume of the ball"
    return against(claim.enclose(), at_least(digits), detail, witness)


def _coarse_nets() -> Cases:
    for tau, delta in product(("0.5", "0.01", "1e-5"), ("0.1", "1e-12")):
        target = Target.of(TENTH, tau, TENTH, delta)
        size = algorithm_3.log_size(algorithm_3.sharp(target).parameters.net)
        yield vars(target), size * enclose(errata.tau**2 / errata.L, vars(target))


def _uncounted(
    claim: Claim, points: Iterable[list[int]], counts: Callable[[list[int], Array, JLMatrix], bool]
) -> Finding:
    """Set each point b against one example that lies exactly on the boundary of Aᵀb."""
    A, gaps = jl_matrix(Shared("errata"), 2, 2), {}
    for b in points:
        output = lift(b, A)
        v = output.direction
        x = exact([-v[1], v[0]] if any(v) else [1, 0])
        gaps[tuple(b)] = Fraction(output.is_mistake(x) - counts(b, x, A))
    worst = max(gaps, key=gaps.__getitem__)
    detail = "all the mass lies on one example, with ⟨b, Ax⟩ = 0"
    return against(claim.enclose(), gaps[worst], detail, {"b": worst})


def _strictly_wrong(b: list[int], x: Array, A: JLMatrix) -> bool:
    return bool(inner(exact(b), A.times(x)) < 0)


def _charged(b: list[int], x: Array, A: JLMatrix) -> bool:
    return bool(errs(b, A.times(example(x)), A))


def _short_average(claim: Claim) -> Finding:
    common, rare = example([1, 0]), example([-7, 24])
    z = average((svm(np.array(batch)).vector for batch in ([common], [common, rare])), 2)
    witness = {"batches": "{(1, 0)} and {(1, 0), (−7/25, 24/25)}", "τ": Fraction(3, 5)}
    return against(claim.enclose(), 1 - inner(z, z), "the mean of two SVMs is shorter", witness)


def _worst_selection(claim: Claim) -> Finding:
    excess, excesses, errors = max(_selections())
    witness = {"ε": EPSILON, "excesses, in ε/20": excesses, "errors of estimate, in ε/20": errors}
    detail = "the worst of the pairs of runs"
    found = against(claim.enclose(epsilon=EPSILON), excess * EPSILON / 20, detail, witness)
    return replace(found, instances=len(_selections()))


@cache
def _selections() -> list[tuple[int, tuple[int, ...], tuple[int, ...]]]:
    """Hand `select` two runs, with every excess and every error that is a multiple of ε/20."""
    parameters = SGDParameters(1, level=Fraction(1), mu=TENTH, bits=7, repeats=2, validation=1)
    vectors = [np.array(w, object) for w in ((1, 0), (0, 1))]
    selected = []
    for excesses, errors in product(product(range(21), repeat=2), product(range(-2, 3), repeat=2)):
        if min(excesses) <= 4:
            runs = map(Candidate, vectors, (np.add(excesses, errors) + 2).tolist())
            selected.append((excesses[select(runs, parameters)[1]], excesses, errors))
    return selected


def _mended_formulas() -> list[Identity]:
    tau, delta, n = errata.tau, errata.delta, errata.n
    epsilon_prime = delta / (10 * n)
    return [
        (96 * tau / 100 - tau / 20 - 9 * tau / 10, tau / 100),
        (epsilon_prime**2 / 10, delta**2 / (1000 * n**2)),
        (delta**2 / (1000 * n) / epsilon_prime, delta / 100),
    ]
