"""The checks of size at the exact and numeric levels."""

from collections.abc import Callable, Iterator
from functools import partial

from halfspace_verification.conformance.adapter import Adapter
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.exact_level import compare
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.numeric_answers import judge
from halfspace_verification.conformance.operations import EXACT, NUMERIC, Message, Operation
from halfspace_verification.conformance.searching import Effort, decidable, listed
from halfspace_verification.conformance.sizes import climb, exact, ladder, numeric
from halfspace_verification.conformance.sizes.plans import SHARP, planned
from halfspace_verification.conformance.stages import expected
from halfspace_verification.core.check import Check

PLAN_PATIENCE = 40
"""A run at a plan reads millions of examples, and may take so many times the time-out."""


def size_checks(effort: Effort) -> Iterator[Check]:
    for level, axes in ((EXACT, exact.AXES), (NUMERIC, numeric.AXES)):
        for axis in axes:
            sizes, operation = ladder(effort.full, axis.quick, axis.most), level[axis.operation]
            trial = partial(climb, partial(_at_size, operation, axis.build), sizes)
            yield listed(operation, f"large/{axis.name}", trial, effort)
        for name in SHARP if effort.full else ():
            trial = partial(_at_the_plan, level[name])
            yield listed(level[name], "large/plan", trial, effort, patience=PLAN_PATIENCE)


def _at_size(
    operation: Operation, build: numeric.Sized, adapter: Adapter, draw: Draw, n: int
) -> Failure | None:
    return decidable(partial(_case, operation, adapter, partial(build, draw, n)))


def _at_the_plan(operation: Operation, adapter: Adapter, draw: Draw) -> Iterator[Failure | None]:
    build = partial(planned, operation.name, operation.level, draw)
    yield decidable(partial(_case, operation, adapter, build))


def _case(operation: Operation, adapter: Adapter, build: Callable[[], Message]) -> Failure | None:
    request = operation.request.taken_from(build())
    if operation is not EXACT["matrix"]:  # whose checks are named for their kind
        request = adapter.offer.fitted(operation, request)
    (got,) = adapter.ask(operation, [request])
    if operation.level == "numeric":
        return judge(operation, request, got)
    clauses = " or ".join(operation.clauses)
    return compare(operation, clauses, request, expected(operation, request), got)
