"""Every operation of the protocol, with the fields of its request and of its answer."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_json

from halfspace_verification.conformance import values as v

PROTOCOL = 2
"""The newest version. Each holds all of the one before it (clause PR-17)."""

READABLE = 4000
"""A longer request is not printed whole."""

Level = Literal["exact", "numeric", "statistical"]
LEVELS: tuple[Level, ...] = get_args(Level)

Message = dict[str, Any]
"""The fields of a request or an answer as Python values, without `id`, `op` and `level`."""


class Malformed(Exception):
    """A message does not follow its schema."""


@dataclass(frozen=True, eq=False)
class Shape:
    """The fields of one kind of message. All are required, and no other is allowed."""

    fields: Mapping[str, Any]

    @cached_property
    def model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {name: (kind, ...) for name, kind in self.fields.items()}
        return create_model("Message", __config__=ConfigDict(extra="forbid"), **fields)

    def read(self, message: object, context: str | None = v.WIRE) -> Message:
        try:
            return dict(self.model.model_validate(message, context=context))
        except ValidationError as error:
            first = error.errors(include_url=False)[0]
            place = "".join(f"[{p}]" if isinstance(p, int) else p for p in first["loc"])
            cause = first["msg"].removeprefix("Value error, ")
            given = clipped(repr(first["input"]), 60)
            seen = "" if first["type"] == "missing" else f", but is {given}"
            raise Malformed(f"{clipped(place or 'the message', 60)}: {cause}{seen}") from None

    def write(self, message: Message) -> dict[str, Any]:
        """The message as plain JSON values."""
        return self.model.model_validate(message).model_dump(mode="json")

    def line(self, message: Message, **envelope: object) -> str:
        """The message as JSON text, after the fields of the `envelope`."""
        fields = self.model.model_validate(message).model_dump_json()
        return f"{to_json(envelope).decode()[:-1]},{fields[1:]}"

    def taken_from(self, known: Message) -> Message:
        """A message of this shape, from fields among which are others."""
        return self.read({name: known[name] for name in self.fields}, None)


@dataclass(frozen=True, eq=False)
class Operation:
    level: Level
    name: str
    clauses: tuple[str, ...]
    request: Shape
    answer: Shape
    since: int = 1
    """The first version of the protocol that has it."""

    @property
    def method(self) -> str:
        """The name under which a Python object offers it."""
        return f"{self.level}_{self.name}"

    def line(self, number: int, request: Message) -> str:
        """The request as it is sent."""
        level = {} if self.level == "exact" else {"level": self.level}
        tight = self.request.line(request, id=number, op=self.name, **level)
        # Spaces help only a line that can be read, and `json` takes five times as long.
        return json.dumps(json.loads(tight)) if len(tight) < READABLE else tight

    def shown(self, answer: Message) -> str:
        return clipped(json.dumps(self.answer.write(answer)))


def clipped(value: object, most: int = 400) -> str:
    text = str(value)
    return text if len(text) <= most else f"{text[:most]}… ({len(text):,} characters)"


def _level(
    level: Level, since: int = 1, **rows: tuple[str, Message, Message]
) -> dict[str, Operation]:
    return {
        name: Operation(level, name, tuple(clauses.split()), Shape(request), Shape(answer), since)
        for name, (clauses, request, answer) in rows.items()
    }


_SEED: Message = {"seed": v.Text}
_STREAM = _SEED | {"label": v.Text, "count": v.Count}
_POINTS: Message = {"atoms": v.RationalRows, "labels": v.Labels}
_SAMPLE = _SEED | _POINTS | {"indices": v.Wholes}
_GRID: Message = {"offsets": v.Rationals, "thresholds": v.Rationals}
_ROUNDING: Message = {"k": v.Count, "pitch": v.Rational, "kind": v.Kind}
_LOSS: Message = {"s": v.Rational, "mu": v.Rational, "bits": v.Bits}
_BOOST: Message = {"steps": v.Count, "repeats": v.Count, "validation": v.Whole, "form": v.Form}
_BATCHES: Message = {"batches": v.Count, "batch_size": v.Count}
_WINDOW: Message = {"j0": v.Whole, "j1": v.Whole}
_SEARCH = _WINDOW | {"log2_draws": Annotated[int, Field(strict=True, ge=0, le=16)]}
_NET: Message = {"k": v.Count, "radius": v.Rational}
_DIRECTION: Message = {"direction": v.Integers}
_VALUES: Message = {"values": v.Integers}
_VECTOR: Message = {"vector": v.Integers}
_EXAMPLES: Message = {"examples": v.IntegerRows}
_RANK: Message = {"rank": v.Whole | None}

EXACT = _level(
    "exact",
    read_cell=("N-1", {"text": v.Text}, {"value": v.Rational}),
    read_parameter=("N-2", {"text": v.Text}, {"value": v.Rational}),
    svmlight=("N-6", {"text": v.Text}, _POINTS),
    ceiling=("PR-9", {"factor": v.Rational, "argument": v.Rational}, {"value": v.Integer}),
    unit=("N-3 N-4 A2-2", {"x": v.Rationals, "y": v.Label, "bits": v.Bits}, _VECTOR),
    words=("S-1 S-2 S-3", _STREAM, _VALUES),
    signs=("S-4", _STREAM, _VALUES),
    gaussians=("S-5", _STREAM, _VALUES),
    normal=("S-5", {"words": v.Integers}, {"value": v.Integer}),
    matrix=(
        "J-1 J-2",
        _SEED | {"k": v.Count, "d": v.Count, "kind": v.Kind},
        {"matrix": v.IntegerRows},
    ),
    grid=("R-1", _SEED | {"k": v.Count, "beta": v.Rational}, _GRID),
    project=(
        "J-3",
        {"matrix": v.IntegerRows, "kind": v.Kind, "z": v.Rationals},
        {"image": v.Rationals},
    ),
    round=(
        "R-2 R-3 R-4 R-5",
        {"z": v.Rationals, "beta": v.Rational} | _GRID,
        {"point": v.Rationals},
    ),
    lift=("O-1", {"matrix": v.IntegerRows, "point": v.Rationals}, _DIRECTION),
    project_round_lift=("A1-4", _SEED | {"z": v.Rationals} | _ROUNDING, _DIRECTION),
    svm=("V-1 V-3 V-4 V-5", _EXAMPLES, _VECTOR),
    average=("A1-3 N-5", {"vectors": v.IntegerRows, "bits": v.Bits}, {"z": v.Rationals}),
    sgd=("A2-3 A2-4 A2-5 A2-9", _EXAMPLES | _LOSS, _VECTOR),
    boost_sgd=("A2-6 A2-7", _EXAMPLES | _LOSS | _BOOST, _VECTOR),
    net=("H-1 H-2", _NET | {"ranks": v.Integers}, {"size": v.Integer, "points": v.IntegerRows}),
    threshold=("F-1", _SEED | _WINDOW, {"threshold": v.Whole}),
    order=("F-2", _SEED | {"size": v.Integer, "count": v.Count}, {"ranks": v.Integers}),
    finite_learner=("F-3", _SEED | {"mistakes": v.Wholes} | _SEARCH, _RANK),
    output=(
        "O-1 O-2 O-3",
        {"vector": v.Rationals},
        _DIRECTION | {"digest": v.Text, "weights": v.Rationals},
    ),
    mistakes=("O-4", _DIRECTION | _POINTS, {"mistakes": v.Whole}),
    algorithm_1=("A1-1 A1-2", _SAMPLE | _BATCHES | _ROUNDING, _DIRECTION),
    algorithm_2=("A2-8", _SAMPLE | {"batches": v.Count} | _LOSS | _BOOST | _ROUNDING, _DIRECTION),
    algorithm_3=("A3-1 A3-2 A3-3 A3-4", _SAMPLE | {"n": v.Count} | _NET | _SEARCH, _DIRECTION),
)

_BOOK = _SEED | {"number": v.Whole, "words": v.Count}
_BOOKS: Message = {"books": v.Count, "words": v.Count, "radius": v.Rational}

EXACT |= _level(
    "exact",
    since=2,
    sphere=("CB-1 CB-2", {"z": v.Rationals, "radius": v.Rational}, {"point": v.Rationals}),
    book=("CB-3", _BOOK | {"d": v.Count}, {"matrix": v.IntegerRows}),
    winner=("CB-4", _BOOK | {"point": v.Rationals}, {"word": v.Whole}),
    codebook_round=("CB-5", _SEED | {"z": v.Rationals} | _BOOKS, _DIRECTION),
    codebook=("CB-6", _SAMPLE | _BATCHES | _BOOKS, _DIRECTION),
)

_FLOAT_POINTS: Message = {"atoms": v.RealRows, "labels": v.Labels}
_FLOAT_SAMPLE = _FLOAT_POINTS | {"indices": v.Wholes}
_FLOAT_GRID: Message = {"beta": v.Real, "offsets": v.Reals, "thresholds": v.Reals}
_FLOAT_LOSS: Message = {"s": v.Real, "mu": v.Real}
_GIVEN = {"matrix": v.RealRows} | _FLOAT_GRID
_WEIGHTS: Message = {"weights": v.Reals}

NUMERIC = _level(
    "numeric",
    round=("PR-11 PR-19", {"z": v.Reals} | _FLOAT_GRID, {"point": v.Reals}),
    project=("PR-10", {"matrix": v.RealRows, "z": v.Reals}, {"image": v.Reals}),
    project_round_lift=("PR-10 PR-19", {"z": v.Reals} | _GIVEN, _WEIGHTS),
    svm=("PR-12", _FLOAT_SAMPLE | {"tau": v.Real}, {"vector": v.Reals}),
    sgd=("PR-10", _FLOAT_SAMPLE | _FLOAT_LOSS, {"vector": v.Reals}),
    finite_learner=(
        "PR-10",
        {"mistakes": v.Wholes, "order": v.Wholes, "threshold": v.Whole},
        _RANK,
    ),
    algorithm_1=(
        "PR-12",
        _FLOAT_SAMPLE | {"tau": v.Real} | _BATCHES | _GIVEN,
        {"vectors": v.RealRows} | _WEIGHTS,
    ),
    algorithm_2=(
        "PR-10",
        _FLOAT_SAMPLE | {"batches": v.Count} | _FLOAT_LOSS | _BOOST | _GIVEN,
        _WEIGHTS,
    ),
    algorithm_3=(
        "PR-10",
        _FLOAT_SAMPLE | {"matrix": v.RealRows, "hypotheses": v.RealRows, "threshold": v.Whole},
        _WEIGHTS,
    ),
)

_REPEATS = _SEED | {"repeats": v.Count}
_RUNS = {"seeds": Annotated[list[v.Text], Field(min_length=1)], "samples": v.WholeRows}
_OWN_ROUNDING: Message = {"k": v.Count, "beta": v.Real, "kind": v.Kind}
_OUTPUTS: Message = {"weights": v.RealBlocks}

STATISTICAL = _level(
    "statistical",
    round=(
        "PR-13 PR-14",
        _REPEATS | {"points": v.RealRows, "beta": v.Real},
        {"points": v.RealBlocks},
    ),
    project=(
        "PR-13 PR-15",
        _REPEATS | {"vectors": v.RealRows, "k": v.Count, "kind": v.Kind},
        {"images": v.RealBlocks},
    ),
    algorithm_1=("PR-13 PR-16", _RUNS | _FLOAT_POINTS | _BATCHES | _OWN_ROUNDING, _OUTPUTS),
    algorithm_2=(
        "PR-13 PR-16",
        _RUNS | _FLOAT_POINTS | {"batches": v.Count} | _FLOAT_LOSS | _BOOST | _OWN_ROUNDING,
        _OUTPUTS,
    ),
    algorithm_3=(
        "PR-13 PR-16",
        _RUNS | _FLOAT_POINTS | {"k": v.Count, "radius": v.Real} | _SEARCH,
        _OUTPUTS,
    ),
)

NUMERIC |= _level(
    "numeric",
    since=2,
    codebook_round=("PR-10", {"z": v.Reals, "books": v.RealBlocks, "radius": v.Real}, _WEIGHTS),
)
STATISTICAL |= _level(
    "statistical",
    since=2,
    codebook_round=(
        "PR-13 CB-7",
        _REPEATS | {"vectors": v.RealRows} | _BOOKS | {"radius": v.Real},
        _OUTPUTS,
    ),
)

OPERATIONS: Mapping[Level, Mapping[str, Operation]] = {
    "exact": EXACT,
    "numeric": NUMERIC,
    "statistical": STATISTICAL,
}

ALL = [operation for level in OPERATIONS.values() for operation in level.values()]

_VERSION: Message = {"protocol": v.Count}
_OFFERS = _VERSION | {"name": v.Text, "offers": dict[Level, list[v.Text]]}

HELLO = Operation("exact", "hello", ("PR-4",), Shape(_VERSION), Shape(_OFFERS))
HELLOS = {1: HELLO, 2: replace(HELLO, answer=Shape(_OFFERS | {"without": list[v.Text]}), since=2)}
"""The handshake of each version."""

ERROR = Shape({"error": v.Text})
