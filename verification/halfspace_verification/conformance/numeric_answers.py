"""What the numeric level allows as an answer (clauses PR-10 to PR-12)."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfspace_reference.rounding import Grid, ak_index, ak_round
from halfspace_reference.vectors import exact
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.conformance.adapter import TOLERANCE, Answer, Refusal
from halfspace_verification.conformance.codebook import FloatCodebook
from halfspace_verification.conformance.drawing import batch_size
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.operations import NUMERIC, Message, Operation
from halfspace_verification.conformance.searching import Undecidable

NEAR_TIE = Fraction(1, 1 << 40)
"""In `round`, z may move by this share of β + |z| (clause PR-11)."""

TOO_CLOSE = 1e-6
"""Elsewhere a comparison that is closer than this leaves the case unjudged."""

TOO_SHORT = 1e-3
"""Normalising a shorter vector could magnify a rounding error up to the tolerance."""

FINE = 2.0**-50
"""On so fine a grid either neighbour is far within the tolerance."""


class Wary(FloatCodebook):
    """The true answers, for cases in which no rounding error can turn a comparison."""

    def round(self, z: Floats, grid: Grid) -> Floats:
        _require(grid.beta <= FINE or _settled(z, TOO_CLOSE, grid).all())
        return super().round(z, grid)

    def direction(self, results: Floats) -> Floats:
        _require(np.linalg.norm(results) > TOO_SHORT or not results.any())
        return super().direction(results)

    def inside_margin(self, score: float, s: float) -> bool:
        _require(abs(score - s) > TOO_CLOSE)
        return super().inside_margin(score, s)

    def best(self, results: Floats, estimates: Floats) -> Floats:
        rivals = results[estimates <= estimates.min() + TOO_CLOSE]
        _require((rivals == rivals[0]).all())
        return super().best(results, estimates)

    def numeric_algorithm_3(self, matrix: Floats, hypotheses: Floats, **fields: Any) -> Message:
        x = self.sample(fields, np.unique(fields["indices"])).T
        no_terms = abs(hypotheses) @ abs(matrix) @ abs(x) == 0
        _require((no_terms | (abs(hypotheses @ matrix @ x) > TOO_CLOSE)).all())
        return super().numeric_algorithm_3(matrix, hypotheses, **fields)


MODEL = Wary()


def true_answer(operation: Operation, request: Message) -> Message:
    """Raises `Undecidable` if floats may go either way."""
    return operation.answer.read(getattr(MODEL, operation.method)(**request), None)


def agree(wanted: Message, got: Message, unit: float = 1.0) -> bool:
    """Clause PR-10. A rank has to be equal."""

    def close(true: Any, given: Any) -> bool:
        if not isinstance(true, np.ndarray):
            return bool(true == given)
        allowed = TOLERANCE * max(unit, abs(true).max())
        return true.shape == given.shape and bool((abs(given - true) <= allowed).all())

    return all(close(true, got[field]) for field, true in wanted.items())


def judge(operation: Operation, request: Message, got: Answer) -> Failure | None:
    def failure(clause: str, cause: str, wanted: Message | str) -> Failure:
        return Failure(operation, request, clause, cause, wanted, got)

    if isinstance(got, Refusal):
        return Failure.refused(operation, request, got)
    if operation.name == "round":
        wanted = _nearest_allowed(request, got["point"])
        right = agree(wanted, got, request["beta"])
        return None if right else failure("PR-11", "it is not the right neighbour", wanted)
    if "tau" in request:
        if flaw := _thin(request, got["vector" if operation.name == "svm" else "vectors"]):
            promise = f"norm 1 and margin at least {request['tau'] / 2:.6g} on each separable batch"
            return failure(*flaw, promise)
        if operation.name == "svm":
            return None
        wanted = got | MODEL.numeric_project_round_lift(MODEL.mean(got["vectors"]), **request)
    else:
        wanted = true_answer(operation, request)
    cause = "its answer is outside the tolerance"
    return None if agree(wanted, got) else failure("PR-10", cause, wanted)


def stages(operation: Operation, request: Message) -> Iterator[tuple[Operation, Message]]:
    """The requests for the stages of a request, in order."""

    def stage(name: str, **more: object) -> tuple[Operation, Message]:
        return NUMERIC[name], NUMERIC[name].request.taken_from(request | more)

    if operation.name == "project_round_lift":
        yield stage("project")
        yield stage("round", z=MODEL.project(request["matrix"], request["z"]))
    if operation.name in ("algorithm_1", "algorithm_2"):
        for batch in _batches(request):
            if "tau" in request:
                yield stage("svm", indices=batch)
            else:
                parts = np.split(batch, request["repeats"])
                yield from (stage("sgd", indices=part[: request["steps"]]) for part in parts)
        z = MODEL.mean(MODEL.batch_vectors(request, request["indices"]))
        yield stage("project_round_lift", z=z)
    if operation.name == "algorithm_3":
        x = MODEL.sample(request, request["indices"])
        yield stage("project", z=x[0])
        mistakes = MODEL.mistakes(request["hypotheses"] @ request["matrix"] @ x.T)
        yield stage("finite_learner", mistakes=mistakes, order=np.arange(len(mistakes)))


def _settled(z: Floats, reach: Floats | float, grid: Grid) -> NDArray[np.bool]:
    return np.asarray(ak_index(z - reach, grid) == ak_index(z + reach, grid))


def _nearest_allowed(request: Message, got: Floats) -> Message:
    """Of the one or two results that each coordinate may have, the nearer to the answer."""
    grid = Grid(request["beta"], request["offsets"], request["thresholds"])
    high = (low := ak_round(request["z"], grid)).copy()
    if (near := ~_settled(request["z"], TOLERANCE * (grid.beta + abs(request["z"])), grid)).any():
        z, beta = exact(request["z"][near]), Fraction(grid.beta)
        grid = Grid(beta, exact(grid.offsets[near]), exact(grid.thresholds[near]))
        slack = (abs(z) + np.array(beta)) * np.array(NEAR_TIE)
        low[near], high[near] = ak_round(z - slack, grid), ak_round(z + slack, grid)
    if got.shape != low.shape:
        return {"point": low}
    return {"point": np.where(abs(got - low) <= abs(got - high), low, high)}


def _batches(request: Message) -> Integers:
    """The indices that are read, a row for each batch."""
    if "batches" not in request:
        return np.atleast_2d(request["indices"])
    count, n = request["batches"], batch_size(request)
    return np.reshape(request["indices"][: count * n], (count, n))


def _thin(request: Message, vectors: Floats) -> tuple[str, str] | None:
    """The clause that the batches' vectors break and how, if they do."""
    indices = _batches(request)
    batches = MODEL.sample(request, indices.ravel()).reshape(*indices.shape, -1)
    count, _, d = batches.shape
    if (w := np.atleast_2d(vectors).clip(-2, 2)).shape != (count, d):
        return "PR-12", f"it gave {len(w)} vectors of {w.shape[1]} entries, not {count} of {d}"
    unit = abs(np.linalg.norm(w, axis=1) - 1) <= TOLERANCE
    margins = np.einsum("bnd,bd->bn", batches, w).min(axis=1)
    for number in np.flatnonzero(~unit | (margins < request["tau"] / 2 - TOLERANCE)):
        if MODEL.svm(batches[number]).any():
            flaw = f"has margin {margins[number]:.6g}" if unit[number] else "does not have norm 1"
            return "PR-12", f"the vector of batch {number} {flaw}"
        if w[number].any():
            return "PR-20", f"batch {number} is inseparable, and its vector is not zero"
    return None


def _require(decidable: object) -> None:
    if not decidable:
        raise Undecidable
