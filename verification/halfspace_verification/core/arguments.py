"""Check the numbers and generators that users give to the steps and the distributions."""

from numpy.random import Generator

from halfspace_spec.errors import BadInput, ParameterOutOfRange
from halfspace_spec.parameters.numbers import read_number, require_positive


def whole(name: str, value: int, least: int = 1) -> int:
    number = read_number(name, value)
    if number.denominator != 1 or number < least:
        raise ParameterOutOfRange(f"{name} must be a whole number, at least {least}, not {value}")
    return int(number)


def positive(name: str, value: float) -> float:
    number = read_number(name, value)
    require_positive(**{name: number})
    return float(number)


def generator(rng: Generator) -> Generator:
    if not isinstance(rng, Generator):
        raise BadInput(f"rng must be a generator such as numpy.random.default_rng(0), not {rng!r}")
    return rng
