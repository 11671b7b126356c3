"""All that a command knows of a learner."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from halfspace_reference.halfspace import Halfspace
from halfspace_reference.shared import Shared
from halfspace_spec.errors import ParameterOutOfRange
from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.target import Target
from halfspace_verification.core.cost import Cost
from halfspace_verification.core.samples import Sample

if TYPE_CHECKING:
    from halfspace_spec.schedules.schedule import Schedule
    from halfspace_verification.core.check import Experiment
    from halfspace_verification.distributions.finite import Finite
    from halfspace_verification.fast.shared import FastShared

P = TypeVar("P", bound=Parameters)

Scheduler = Callable[[Target, int], "Schedule[Any]"]
"""From a target and a dimension to parameters that meet it."""

Shape = Mapping[str, float]
"""A value for each knob."""


@dataclass(frozen=True)
class Knobs(Generic[P]):
    """What a search for the least samples may turn."""

    start: Shape
    build: Callable[[Shape, Target, int, int], P]
    """From knobs, target, dimension and a size to parameters, with samples linear in the size."""
    ranges: Mapping[str, tuple[float, float]] | None = None
    """A knob that has none is positive, in units that suit any target."""
    size: Callable[[Target], int] = lambda _: 1
    """The size at which a search starts."""


def _geometric_simplex(_: object, tau: Fraction) -> "Finite":
    from halfspace_verification.distributions.hard import geometric_simplex

    return geometric_simplex(tau)


@dataclass(frozen=True, repr=False, eq=False)
class Learner(Generic[P]):
    """A learner's module imports the compiler and SciPy only inside its functions, so that a
    plan starts quickly."""

    id: str
    title: str
    claim: str
    """The id of the claim that gives its guarantees."""
    schedules: Mapping[str, Scheduler]
    """By name. `sharp` is the best that is proved."""
    exact: Callable[[P, Sample, Shared], Halfspace]
    fast: Callable[[P, Sample, "FastShared"], Halfspace] | None = None
    """It gives the output of `exact`, which serves where there is none."""
    cost: Cost[P] | None = None
    knobs: Knobs[P] | None = None
    model: Callable[[P, Target, "Finite", int], "Experiment"] | None = None
    """Approximate pairs of runs in so many dimensions, for searches. Literal runs by default."""
    _: KW_ONLY
    takes: type[P]
    """The type of its parameters."""
    replicable: bool = True
    """Whether it claims to be."""
    rounds_every_coordinate: bool = False
    """If not, it has the same law in any subspace that holds the data."""
    cut: Callable[[P, float], P] | None = None
    """The same run on so many times fewer samples."""
    hard_to_replicate: Callable[[P, Fraction], "Finite"] = _geometric_simplex
    """At margin τ, a separable distribution on which it disagrees often, and runs quickly."""
    options: tuple[str, ...] = ()
    """The whole numbers that its schedules take by keyword."""

    def __repr__(self) -> str:
        return f"<learner {self.id}>"

    @property
    def name(self) -> int | str:
        """The paper's number for it, or else its id."""
        number = self.id.removeprefix("algorithm-")
        return int(number) if number.isdecimal() and number != self.id else self.id

    def scheduler(self, name: str, **options: int) -> Scheduler:
        if name not in self.schedules:
            known = ", ".join(self.schedules)
            raise ParameterOutOfRange(f"schedule must be one of {known}, not {name!r}")
        if foreign := sorted(options.keys() - set(self.options)):
            raise ParameterOutOfRange(f"{self.title} has no option {foreign[0]}")
        return partial(self.schedules[name], **options)

    def run_exactly(self, parameters: P, sample: Sample, shared: Shared) -> Halfspace:
        _require_feasible(self.cost, parameters, sample.dimension, True)
        return self.exact(parameters, sample, shared)

    def run(self, parameters: P, sample: Sample, shared: "FastShared") -> Halfspace:
        _require_feasible(self.cost, parameters, sample.dimension, not self.fast)
        return (self.fast or self.exact)(parameters, sample, shared)


@lru_cache
def _require_feasible(cost: Cost[Any] | None, parameters: Parameters, d: int, exact: bool) -> None:
    if cost:
        cost.require_feasible(parameters, d, exact=exact)


def deferred(name: str, *first: object, **options: object) -> Scheduler:
    """The function `module.name` of `halfspace_spec.schedules`, imported when it is first called.

    Schedules load SymPy, which a run on given parameters does not need.
    """
    return partial(_schedule, name, *first, **options)


def _schedule(name: str, /, *arguments: object, **options: object) -> Any:
    return resolve_name(f"halfspace_spec.schedules.{name.replace('.', ':')}")(*arguments, **options)


def fewer_batches(parameters: Any, factor: float) -> Any:
    return replace(parameters, batches=whole(parameters.batches / factor))


def averaging_model(parameters: Any, target: Target, on: "Finite", _: int) -> "Experiment":
    from halfspace_verification.runs.modelled import averaging_runs

    return averaging_runs(parameters, target, on)


def star_for_batches(parameters: Any, tau: Fraction) -> "Finite":
    from halfspace_verification.distributions.hard import star

    return star(tau, parameters.batch_size)


def whole(value: float) -> int:
    """A knob as a count."""
    return max(1, round(value))


def short(value: float | Fraction) -> Fraction:
    """A knob as a decimal of three digits."""
    return Fraction(f"{float(value):.3g}")
