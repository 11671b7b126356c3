"""Seeded faults: right implementations with one thing wrong, by which the suite is measured."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from types import SimpleNamespace
from typing import Any

from halfspace_spec.discovery import modules_of
from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.adapter import InProcess
from halfspace_verification.conformance.codebook import ExactCodebook, FloatCodebook
from halfspace_verification.conformance.operations import ALL, PROTOCOL, Message, Operation


class Kind(StrEnum):
    SCALE = "JL scale missing or wrong"
    OVERFLOW = "a parameter overflows or is rounded down"
    FEW_BITS = "too few random bits"
    GRID_POINT = "a value on the grid moves"
    REUSED = "one draw serves many coordinates"
    TRUNCATION = "truncation for floor"
    SHARED_STREAM = "workers share a stream"
    DRAW_ORDER = "same seed, other numbers"
    SUMMATION = "the order of a sum matters"
    UNCONVERGED = "short row indices, or an unconverged solver"
    LIBRARY_SVM = "a library SVM for the hard margin"
    STEPS = "wrong averaging or step size"
    LABELS = "a label convention flips the sign"
    LOADER = "the loader changes the data"
    FLOATS = "too short a float"
    LAW = "a draw has the wrong law"
    SEED = "the seed does not fix the randomness"
    PAPER = "a step of the paper is changed or left out"
    EDGE = "an edge case is mishandled"
    SIZE = "it goes wrong past some size"
    STATE = "an answer depends on the process, or on earlier requests"
    SAME_OUTPUT = "one grid point gives different floats"
    REFUSAL = "an invalid request is accepted"


AVERAGING = "algorithm_1 algorithm_2"
ALGORITHMS = f"{AVERAGING} algorithm_3"
LIFTING = f"project_round_lift {AVERAGING}"

Step = Callable[..., Floats]
"""The right method, as the one that replaces it is given it."""

Right = Callable[[Message], Message]
Wrong = Callable[[Right, Message], Message]
"""Answers a request, with the right operation at hand."""


@dataclass(frozen=True)
class Fault:
    name: str
    kind: Kind
    operations: tuple[Operation, ...]
    """All that the faulty implementation offers."""
    steps: Mapping[str, Callable[..., Any]]
    """Methods to replace. Each is given the right method as its first argument."""

    @property
    def exact(self) -> bool:
        return self.operations[0].level == "exact"

    @property
    def id(self) -> str:
        return f"{'exact' if self.exact else 'float'}/{self.name}"

    def subject(self) -> object:
        base = ExactCodebook() if self.exact else FloatCodebook()
        for step, wrong in self.steps.items():
            setattr(base, step, partial(wrong, getattr(base, step)))
        methods = {each.method: getattr(base, each.method) for each in self.operations}
        return SimpleNamespace(name=self.name, protocol=PROTOCOL, **methods)

    def adapter(self) -> InProcess:
        adapter = InProcess(self.subject(), self.subject)
        adapter.greet()
        return adapter


def given(field: str, change: Callable[..., object]) -> Wrong:
    """One field of the request is changed."""
    return lambda right, request: right(request | {field: change(request[field])})


def answering(field: str, change: Callable[..., object]) -> Wrong:
    """One field of the answer is changed."""

    def wrong(right: Right, request: Message) -> Message:
        answer = right(request)
        return answer | {field: change(answer[field])}

    return wrong


def excusing(answer: Callable[[Message], Message]) -> Wrong:
    """A request that has to be refused gets this answer."""

    def wrong(right: Right, request: Message) -> Message:
        try:
            return right(request)
        except ValueError:
            return answer(request)

    return wrong


def exact_fault(name: str, kind: Kind, operations: str, wrong: Wrong) -> Fault:
    def method(right: Callable[..., Message], **request: object) -> Message:
        return wrong(lambda changed: right(**changed), request)

    chosen = tuple(o for o in ALL if o.level == "exact" and o.name in operations.split())
    return Fault(name, kind, chosen, {each.method: method for each in chosen})


def float_fault(name: str, kind: Kind, operations: str, **steps: Callable[..., Any]) -> Fault:
    """It offers the operations at both the numeric and the statistical level."""
    chosen = tuple(o for o in ALL if o.level != "exact" and o.name in operations.split())
    return Fault(name, kind, chosen, steps)


def all_faults() -> dict[str, Fault]:
    return {each.id: each for module in modules_of(__name__) for each in module.FAULTS}
