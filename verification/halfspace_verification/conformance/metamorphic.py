"""Changes to a request that must not change its answer, or must change it in a known way.

A failure here compares a program with itself, so it names the symmetry that is broken.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from halfspace_verification.conformance.adapter import Adapter, Refusal
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.exact import objects
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.families import Build, all_families
from halfspace_verification.conformance.numeric_answers import agree, true_answer
from halfspace_verification.conformance.numeric_cases import CASES
from halfspace_verification.conformance.operations import EXACT, NUMERIC, Message, Operation
from halfspace_verification.conformance.searching import Effort, searched
from halfspace_verification.core.check import Check


@dataclass(frozen=True)
class Relation:
    name: str
    clause: str
    change: Callable[[Draw, Message], Message]
    """The fields that differ in the second request."""
    exact: tuple[str, ...]
    numeric: tuple[str, ...]


def _row_order(draw: Draw, request: Message) -> Message:
    if "examples" in request:
        return {"examples": draw.shuffled(request["examples"])}
    indices = request["indices"].tolist()
    n = request.get("batch_size", len(indices))
    batches = draw.shuffled([indices[start : start + n] for start in range(0, len(indices), n)])
    return {"indices": [index for batch in batches for index in draw.shuffled(batch)]}


def _row_scale(draw: Draw, request: Message) -> Message:
    """Powers of 2 keep each entry a binary64 number."""
    factors = [[1 << draw.pick(0, 30)] for _ in request["labels"]]
    return {"atoms": (objects(request["atoms"]) * objects(factors)).tolist()}


def _label_flip(draw: Draw, request: Message) -> Message:
    signs = objects([draw.choice(-1, 1) for _ in request["labels"]])
    atoms = objects(request["atoms"]) * signs[:, None]
    return {"atoms": atoms.tolist(), "labels": (signs * request["labels"]).tolist()}


def _cell_shift(draw: Draw, request: Message) -> Message:
    cells = objects(draw.integers(len(request["z"]), -20, 20))
    return {"z": (objects(request["z"]) + cells * request["beta"]).tolist()}


def _common_scale(draw: Draw, request: Message) -> Message:
    factor = 2.0 ** draw.choice(-100, 100, -30)
    return {field: factor * request[field] for field in ("z", "beta", "offsets")}


_WHOLE = ("algorithm_1", "algorithm_2", "algorithm_3")
_ONE_ANSWER = ("sgd", "algorithm_2", "algorithm_3")
"""Where any solver is allowed, two right answers may differ."""

RELATIONS = (
    Relation("row-order", "N-5", _row_order, ("svm", "algorithm_1", "algorithm_3"), _WHOLE[2:]),
    Relation("row-scale", "N-4", _row_scale, _WHOLE, _ONE_ANSWER),
    Relation("label-flip", "N-4", _label_flip, _WHOLE, _ONE_ANSWER),
    Relation("whole-cell-shift", "R-2", _cell_shift, ("round",), ("round",)),
    Relation("common-scale", "PR-10", _common_scale, (), ("project_round_lift",)),
)


def metamorphic_checks(effort: Effort) -> Iterator[Check]:
    general = {each.operation: each.build for each in all_families() if each.name == "general"}
    pairs = replace(effort, cases=effort.cases // 2)
    for relation in RELATIONS:
        subjects = [(EXACT[name], general[name]) for name in relation.exact]
        subjects += [(NUMERIC[name], CASES[name]["general"]) for name in relation.numeric]
        for operation, build in subjects:
            probe = partial(_pair, relation, operation, build)
            yield searched(operation, relation.name, probe, pairs)


def _pair(
    relation: Relation, operation: Operation, build: Build, adapter: Adapter, draw: Draw
) -> Failure | None:
    first = operation.request.read(build(draw), None)
    second = operation.request.read(first | relation.change(draw, first), None)
    if operation.level == "numeric":
        true_answer(operation, first)  # for its refusal to judge a near-tie
    before, after = adapter.ask(operation, [first, second])
    if isinstance(before, Refusal):
        return Failure.refused(operation, first, before)
    if isinstance(after, Refusal):
        return Failure.refused(operation, second, after)
    wanted = before
    if operation.name == "round" and len(before["point"]) == len(first["z"]):
        moved = np.add(before["point"], np.subtract(second["z"], first["z"]))
        wanted = operation.answer.read({"point": moved}, None)
    unit = first["beta"] if operation.name == "round" else 1
    if agree(wanted, after, unit):
        return None
    more = {"answer to the first": operation.shown(before)}
    cause = f"its answers to two requests disagree under a {relation.name.replace('-', ' ')}"
    return Failure(operation, second, relation.clause, cause, wanted, after, more, first)
