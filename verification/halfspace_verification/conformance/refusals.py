"""What a float program must refuse (clause PR-21)."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from halfspace_verification.conformance.adapter import Adapter, Refusal, identical
from halfspace_verification.conformance.drawing import Draw
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.offers import Needs
from halfspace_verification.conformance.operations import NUMERIC, STATISTICAL, Message, Operation
from halfspace_verification.conformance.ordinary import ordinary
from halfspace_verification.conformance.searching import Effort, listed
from halfspace_verification.core.check import Check

OUT_OF_RANGE = {"beta": (0.0, -0.5), "s": (0.0, 1.5), "mu": (0.0, -1.0), "radius": (0.0, 1.0)}


def refusal_checks(effort: Effort) -> Iterator[Check]:
    for operation in (*NUMERIC.values(), *STATISTICAL.values()):
        # Every well-formed request to project is valid.
        if operation is not STATISTICAL["project"]:
            trial = partial(_refusals, operation)
            yield listed(operation, "refusals", trial, effort, Needs(2, "refusals"), patience=1)


def _refusals(operation: Operation, adapter: Adapter, draw: Draw) -> Iterator[Failure | None]:
    valid = ordinary(operation, adapter.offer, draw)
    (before,) = adapter.ask(operation, [valid])
    if isinstance(before, Refusal):
        yield Failure.refused(operation, valid, before)
    for flaw, change in _flaws(valid):
        request = operation.request.read(valid | change, None)
        got, then = adapter.ask(operation, [request, valid])
        if not isinstance(got, Refusal):
            cause = f"it accepted a request in which {flaw}"
            yield Failure(operation, request, "PR-21", cause, Refusal(""), got)
        cause = "after a refusal, a valid request got another answer than before"
        changed = Failure(operation, valid, "PR-6", cause, before, then, first=request)
        yield None if identical(before, then) else changed


def _flaws(request: Message) -> Iterator[tuple[str, Message]]:
    for field, values in OUT_OF_RANGE.items():
        if field in request:  # The sphere of a codebook may not have these radii either.
            yield from ((f"{field} is {value}", {field: value}) for value in values)
    for field in ("z", "offsets", "thresholds", "labels"):
        if field in request:
            yield f"{field} is too long", {field: np.append(request[field], request[field][0])}
    if "hypotheses" in request:
        yield "the hypotheses are too long", {"hypotheses": np.tile(request["hypotheses"], 2)}
    if "j0" in request:
        yield "j0 exceeds j1", {"j0": request["j1"] + 1}
    if "order" in request:
        yield "a rank is past the class", {"order": [len(request["mistakes"]), *request["order"]]}
    if "atoms" in request:
        yield from _flawed_samples(request)


def _flawed_samples(request: Message) -> Iterator[tuple[str, Message]]:
    field = "samples" if "samples" in request else "indices"
    rows, atoms = request[field], request["atoms"]
    read = np.arange(len(atoms)) == rows.flat[0]
    yield "a row that is read is zero", {"atoms": atoms * np.c_[~read]}
    for label in (0, 2):
        yield f"a label is {label}", {"labels": np.where(read, label, request["labels"])}
    yield "an index is past the atoms", {field: np.where(rows == rows.flat[0], len(atoms), rows)}
    if "batches" in request:
        yield "the sample is too short", {"batches": request["batches"] + 1}
        yield (
            "the sample is one row short",
            {"batches": 2 * request["batches"], field: np.tile(rows, 2)[..., 1:]},
        )
    if "validation" in request:
        unscored = {"repeats": 2, "validation": 0, field: np.tile(rows, 2)}
        yield "several repeats have no validation", unscored
