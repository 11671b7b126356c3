"""The kinds of value in a message (clause PR-3): how each is checked, written and described.

On the wire an exact number is a string. A Python object may also give an `int` or a `Fraction`,
and a NumPy array wherever a list is due.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from numbers import Integral
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
)

WIRE = "wire"
"""The validation context of a message that was read from JSON."""

INTEGER = r"^-?[0-9]+$"
RATIONAL = r"^-?[0-9]+(/[0-9]*[1-9][0-9]*)?$"


def _exact(pattern: str, kind: Callable[..., Any], example: str) -> tuple[Any, ...]:
    matches = re.compile(pattern).fullmatch

    def read(value: Any, info: ValidationInfo) -> Any:
        if type(value) is kind and info.context != WIRE:
            return value
        if isinstance(value, str) and matches(value):
            return kind(*map(int, value.split("/"))) if "/" in value else kind(int(value))
        if info.context != WIRE and isinstance(value, Integral) and not isinstance(value, bool):
            return kind(int(value))
        raise ValueError(f'an exact number must be a string such as "{example}"')

    schema = WithJsonSchema({"type": "string", "pattern": pattern})
    return PlainValidator(read), PlainSerializer(str, when_used="json"), schema


def _rectangular(rows: list[list[Any]]) -> list[list[Any]]:
    if len(set(map(len, rows))) != 1:
        raise ValueError("a matrix needs rows, all of one length")
    return rows


def _array(axes: int, dtype: type) -> tuple[Any, ...]:
    def read(value: Any, as_lists: Callable[[Any], Any], info: ValidationInfo) -> Any:
        fits = isinstance(value, np.ndarray) and np.can_cast(value.dtype, dtype)
        if not (fits and np.isfinite(value).all()):
            value = _plain(value, as_lists, info) if dtype is np.int64 else as_lists(value)
        try:
            array: Any = np.array(value, dtype)
        except ValueError:
            raise ValueError("the rows of an array must have one length") from None
        if array.ndim != axes or not array.size:
            raise ValueError(f"this must be a non-empty array with {axes} axes")
        return array

    return WrapValidator(read), PlainSerializer(np.ndarray.tolist, when_used="json")


def _plain(value: Any, handler: Callable[[Any], Any], info: ValidationInfo) -> Any:
    """It wraps whole lists, since a call for each of a million entries would be slow."""
    return handler(value if info.context == WIRE else _without_numpy(value))


def _without_numpy(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [each if type(each) is int else _without_numpy(each) for each in value]
    if isinstance(value, np.ndarray) and value.dtype == object:
        return _without_numpy(value.tolist())
    return value.tolist() if isinstance(value, np.ndarray | np.integer) else value


Integer = Annotated[int, *_exact(INTEGER, int, "-12")]
Rational = Annotated[Fraction, *_exact(RATIONAL, Fraction, "-3/8")]
Integers = Annotated[list[Integer], Field(min_length=1)]
Rationals = Annotated[list[Rational], Field(min_length=1)]
IntegerRows = Annotated[list[Integers], AfterValidator(_rectangular)]
RationalRows = Annotated[list[Rationals], AfterValidator(_rectangular)]

_Whole = Annotated[int, Field(strict=True, ge=0, lt=1 << 31)]
Whole = Annotated[_Whole, WrapValidator(_plain)]
Count = Annotated[int, Field(strict=True, ge=1, lt=1 << 31)]
Bits = Annotated[int, Field(strict=True, ge=1, le=1024)]
_Label = Annotated[int, Field(strict=True, ge=-9, le=9)]
Label = Annotated[_Label, WrapValidator(_plain)]
Labels = Annotated[list[_Label], WrapValidator(_plain)]
Text = Annotated[str, Field(strict=True)]
Kind = Literal["gaussian", "rademacher"]
Form = Literal["mended", "printed"]

Real = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Reals = Annotated[list[Real], *_array(1, np.float64)]
RealRows = Annotated[list[list[Real]], *_array(2, np.float64)]
RealBlocks = Annotated[list[list[list[Real]]], *_array(3, np.float64)]
Wholes = Annotated[list[_Whole], *_array(1, np.int64)]
WholeRows = Annotated[list[list[_Whole]], *_array(2, np.int64)]
