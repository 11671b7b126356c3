"""Proposition 5.1 and its two ingredients."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import permutations, product

import numpy as np
from numpy.random import Generator

from halfspace_reference.finite_class import (
    Mistakes,
    Search,
    lazy_order,
    r_learner_agnostic,
    r_learner_finite,
    shuffled_order,
)
from halfspace_reference.net import net_of
from halfspace_reference.shared import Shared
from halfspace_spec.intervals import as_float, context, interval, lower
from halfspace_spec.parameters.finite_class import Window
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.schedules import finite_class as schedules
from halfspace_verification.arrays import Floats
from halfspace_verification.core.check import (
    Canary,
    Check,
    ExactCanary,
    ExactCheck,
    Experiment,
    Finding,
    Outcomes,
    SampledCheck,
    bound_check,
    fresh_seed,
    law_check,
)
from halfspace_verification.core.exact_checks import Cases, law_within_bound
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.registry import Setting, checks_for
from halfspace_verification.statistics.assertions import AtMost

EPSILON, RHO, DELTA = Fraction(1, 5), Fraction(3, 10), Fraction(1, 10)
SIZE = 64

Learner = Callable[[Callable[[int], Mistakes], Shared], int | Search]
"""Its first argument draws a fresh sample of a given size."""


def ladder(size: int) -> Floats:
    """Steps from 0 to 1, evenly spaced in ln(rank), so that every threshold splits the class."""
    steps: Floats = np.log(np.arange(1, size + 1)) / math.log(size)
    return steps


def class_runs(name: str, errors: Floats, learner: Learner, **instance: object) -> Experiment:
    """Two runs with one seed. An example is a uniform x, on which h errs if x < errors[h]."""
    masses = np.diff(errors, prepend=0, append=1)

    def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
        def sample(n: int) -> Mistakes:
            counts: list[int] = np.cumsum(rng.multinomial(n, masses)).tolist()
            return counts.__getitem__

        disagree, excess = [], []
        for shared in (Shared(fresh_seed(rng)) for _ in range(trials)):
            first, second = learner(sample, shared), learner(sample, shared)
            disagree.append(first != second)
            excess.append(1.0 if isinstance(first, Search) else errors[first] - errors[0])
        return {
            "disagree": disagree,
            "inaccurate": np.array(excess) > float(EPSILON),
            "over a quarter": np.array(excess) > float(EPSILON / 4),
        }

    return Experiment(f"finite-class/{name}", draw, 256, {"|H|": len(errors), **instance})


def first_to_pass(
    n: int,
    size: int,
    window: Window,
    log2_draws: int,
    sample: Callable[[int], Mistakes],
    shared: Shared,
) -> int | Search:
    return r_learner_finite(sample(n), lazy_order(shared, size, log2_draws), window, shared)


@checks_for("shared-threshold")
def shared_threshold(setting: Setting) -> Iterator[Check]:
    claim = setting.claim("shared-threshold")
    canary = ExactCanary("half of c", lambda _: _binomial_inequality(Fraction(1, 2)))
    step = "φ(1 − φ) ≤ c·P(j) for a binomial, with c ≤ ½√(π(j + 3/2))"
    yield ExactCheck(
        claim.id, "binomial", lambda _: _binomial_inequality(Fraction(1)), canary=canary, step=step
    )

    n, window = 10**5, Window(2, 573)  # W = 24 − 2
    for name, errors, log2_draws, design in (
        ("one-hypothesis", np.array([169 / n]), 0, 0.026),
        ("ladder", ((2 + 22 * ladder(SIZE)) ** 2 - 2) / n, 8, 0.1),
    ):
        learner = partial(first_to_pass, n, len(errors), window, log2_draws)
        runs = class_runs(name, errors, learner, n=n, window=window, D=2**log2_draws)
        at = {"Lambda": sum(Fraction(1, t + 1) for t in range(2**log2_draws)), "W": 22}
        too_tight = {"C": Fraction(1, 16)}
        yield bound_check(claim, name, runs, "disagree", at=at, design=design, too_tight=too_tight)


@checks_for("proposition-5.1")
def sample_size(setting: Setting) -> Iterator[Check]:
    def cases() -> Cases:
        grid = Fraction(9, 10), Fraction(1, 5), Fraction(1, 10**12)
        for size, epsilon, rho, delta in product((1, 2, 64, 10**90), grid, grid, grid):
            n = schedules.realizable(size, epsilon, rho, delta).test.samples
            yield {"H": size, "epsilon": epsilon, "rho": rho, "delta": delta}, Fraction(n)

    claim, detail = setting.claim("proposition-5.1"), "|H| up to 1e90; ε, ρ and δ down to 1e-12"
    yield law_within_bound(claim, "samples", detail, cases, too_tight={"C": Fraction(3, 2)})


@checks_for("proposition-5.1")
def guarantees(_: Setting) -> Iterator[Check]:
    plan = schedules.realizable(SIZE, EPSILON, RHO, DELTA)
    halves = schedules.agnostic(SIZE, EPSILON, RHO, DELTA)
    n, window, m = plan.test.samples, plan.test.window, halves.half

    def agnostic(sample: Callable[[int], Mistakes], shared: Shared) -> int | Search:
        order = lazy_order(shared, SIZE, halves.log2_draws)
        return r_learner_agnostic((sample(m), sample(m)), m, SIZE, order, EPSILON, shared)

    def with_bad_half(excess: Floats) -> Floats:
        return np.concatenate([excess, np.full(SIZE // 2, 1.001 * float(EPSILON))])

    steps, target = ladder(SIZE // 2), {"(ε, ρ, δ)": "(0.2, 0.3, 0.1)"}
    realizable = partial(first_to_pass, n, SIZE, window, plan.log2_draws)
    low, high = with_bad_half(steps**2 * window.j1 / n), with_bad_half(0.05 + 0.1 * steps)
    high[0] = 0
    for name, runs, design in (
        ("realizable", class_runs("realizable", low, realizable, n=n, **target), 0.055),
        ("agnostic", class_runs("agnostic", 0.4 + high, agnostic, n=2 * m, **target), 0.015),
    ):
        agree = AtMost("disagree", float(RHO), design=design)
        canary = Canary(f"ρ = {design / 8:.2g}", AtMost("disagree", design / 8, design=design))
        yield SampledCheck("proposition-5.1", f"replicability/{name}", runs, agree, canary)
        accurate = AtMost("inaccurate", float(DELTA), design=0.02)
        canary = Canary("ε/4 in place of ε", AtMost("over a quarter", float(DELTA), design=0.2))
        yield SampledCheck("proposition-5.1", f"accuracy/{name}", runs, accurate, canary)


@checks_for("lazy-drawing")
def lazy_drawing(_: Setting) -> Iterator[Check]:
    canary = ExactCanary("draws that favour one rank", lambda _: _joint_law([0, 0, 1, 2, 3]))
    yield ExactCheck("lazy-drawing", "joint-law", lambda _: _joint_law(range(4)), canary=canary)

    net = net_of(NetParameters(3, Fraction(1, 2)))
    samples = np.array([[[3, 1, 0], [1, -2, 1]], [[3, 1, 0], [0, 2, 1]]])
    mistakes = (samples @ np.array(list(net)).T <= 0).sum(axis=1)
    G, G_prime = mistakes == 0
    law = (G ^ G_prime).sum() / (G | G_prime).sum()

    def runs(name: str, order: Callable[[Shared], Iterable[int]]) -> Experiment:
        def differ(shared: Shared) -> bool:
            first, second = (
                r_learner_finite(each.__getitem__, order(shared), Window(0, 0), shared)
                for each in mistakes
            )
            return first != second

        def draw(_: Implementation, rng: Generator, trials: int) -> Outcomes:
            return {"disagree": [differ(Shared(fresh_seed(rng))) for _ in range(trials)]}

        return Experiment(f"lazy-drawing/{name}", draw, 512, {"k": 3, "|H|": net.size})

    for name, order in (
        ("lazy", partial(lazy_order, size=net.size, log2_draws=10)),
        ("enumerated", partial(shuffled_order, size=net.size)),
    ):
        yield law_check("lazy-drawing", f"law/{name}", runs(name, order), "disagree", law)


def _binomial_inequality(factor: Fraction) -> Finding:
    """Step 3 of the proof, in rationals, and its bound on c in intervals."""
    iv, worst, tried = context(), Fraction(0), 0
    for n, p in product((1, 2, 9, 40, 120), (Fraction(1, 50), Fraction(1, 5), Fraction(9, 10))):
        phi, tried = Fraction(0), tried + n + 1
        for j in range(n + 1):
            c = factor * Fraction(4**j, math.comb(2 * j + 1, j))
            mass = math.comb(n, j) * p**j * (1 - p) ** (n - j)
            phi += mass
            worst = max(worst, phi * (1 - phi) / (c * mass))
            if worst > 1 or c > lower(iv.sqrt(iv.pi * (j + 1.5)) / 2):
                return Finding(False, "an inequality fails", witness={"n": n, "p": p, "j": j})
    detail = "every j, at 15 binomials up to n = 120"
    return Finding(True, detail, 1.0, as_float(interval(worst)), instances=tried)


def _joint_law(ranks: Sequence[int]) -> Finding:
    """The outputs for all 15 passing sets at once, over all draws that show every hypothesis."""
    tables = [table for table in product((0, 1), repeat=4) if 0 in table]
    shared, window = Shared(""), Window(0, 0)

    def law(orders: Iterable[Sequence[int]]) -> dict[tuple[int | Search, ...], Fraction]:
        seen: Counter[tuple[int | Search, ...]] = Counter()
        for order, times in Counter(orders).items():
            outputs = (r_learner_finite(t.__getitem__, order, window, shared) for t in tables)
            seen[tuple(outputs)] += times
        return {outputs: Fraction(times, seen.total()) for outputs, times in seen.items()}

    lazy = law(draws for draws in product(ranks, repeat=5) if len(set(draws)) == 4)
    same = lazy == law(permutations(range(4)))
    verb = "has" if same else "does not have"
    detail = f"given that 5 draws show all 4 ranks, the output {verb} a shuffle's law"
    return Finding(same, detail, instances=len(tables))
