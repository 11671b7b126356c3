"""The values on the way to an answer: its stages as requests, or the quantities of its clause."""

from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from halfspace_reference.boost_sgd import candidates, estimate
from halfspace_reference.sgd import descend, rule_of
from halfspace_reference.svm import svm
from halfspace_reference.vectors import cleared, inner
from halfspace_spec.parameters.algorithm_2 import SGDParameters
from halfspace_spec.parameters.net import NetParameters
from halfspace_spec.parameters.numbers import FRACTION_BITS, WORD_BITS
from halfspace_verification.conformance.adapter import Refusal
from halfspace_verification.conformance.codebook import ExactCodebook
from halfspace_verification.conformance.drawing import batch_size
from halfspace_verification.conformance.exact import objects, sgd_of
from halfspace_verification.conformance.operations import EXACT, Message, Operation

Stage = tuple[Operation, Message, Message]
"""An operation, a request, and the reference's answer."""

Stages = Generator[Stage, None, Message]

REFERENCE = ExactCodebook()


def expected(operation: Operation, request: Message) -> Message | Refusal:
    """The reference's answer to a request that has been read, as an adapter would give it."""
    try:
        return operation.answer.read(getattr(REFERENCE, operation.method)(**request), None)
    except ValueError as error:
        return Refusal(str(error))


def stages(name: str, request: Message) -> Iterator[Stage]:
    """The stages of a valid request, in order. An elementary operation has none."""
    if name in ("algorithm_1", "algorithm_2", "codebook"):
        z = yield from _averaging(request)
        request = request | z
    if name in ("algorithm_1", "algorithm_2", "project_round_lift"):
        matrix = yield from _stage("matrix", request, d=len(request["z"]))
        grid = yield from _stage("grid", request, beta=request["pitch"])
        image = yield from _stage("project", request | matrix)
        point = yield from _stage("round", grid, z=image["image"], beta=request["pitch"])
        yield from _stage("lift", matrix | point)
    if name in ("codebook", "codebook_round"):
        point = yield from _stage("sphere", request)
        for number in range(request["books"]):
            yield from _stage("book", request, number=number, d=len(request["z"]))
            yield from _stage("winner", request | point, number=number)
    if name == "algorithm_3":
        yield from _examples(request)
        yield from _stage("matrix", request, d=len(request["atoms"][0]), kind="gaussian")
        size = REFERENCE.exact_net(request["k"], request["radius"], [])["size"]
        yield from _stage("net", request | (yield from _search(request, size)))
    if name == "finite_learner":
        yield from _search(request, len(request["mistakes"]))
    if name == "matrix":
        draws = "gaussians" if request["kind"] == "gaussian" else "signs"
        yield from _stage(draws, request, label="matrix", count=request["k"] * request["d"])
    for label, count in _words_read(name, request).items():
        yield from _stage("words", request, label=label, count=count)


def intermediate(name: str, request: Message) -> list[dict[str, Any]]:
    """What a vector carries, as JSON values."""
    found = [(each.name, each.answer.write(answer)) for each, _, answer in stages(name, request)]
    found += [(key, _as_text(value)) for key, value in _quantities(name, request).items()]
    return [{"name": key, "value": value} for key, value in found]


def _stage(name: str, known: Message, **more: object) -> Stages:
    operation = EXACT[name]
    request = operation.request.taken_from(known | more)
    answer = expected(operation, request)
    assert not isinstance(answer, Refusal), answer
    yield operation, request, answer
    return answer


def _examples(request: Message) -> Generator[Stage, None, list[list[int]]]:
    examples, bits = {}, request.get("bits", FRACTION_BITS)
    for index in sorted(set(request["indices"])):
        point = {"x": request["atoms"][index], "y": request["labels"][index], "bits": bits}
        examples[index] = (yield from _stage("unit", point))["vector"]
    return [examples[index] for index in request["indices"]]


def _averaging(request: Message) -> Stages:
    examples, n, vectors = (yield from _examples(request)), batch_size(request), []
    learner = "svm" if "batch_size" in request else "boost_sgd"
    for start in range(0, n * request["batches"], n):
        found = yield from _stage(learner, request, examples=examples[start : start + n])
        vectors.append(found["vector"])
    return (yield from _stage("average", {"bits": FRACTION_BITS} | request, vectors=vectors))


def _search(request: Message, size: int) -> Stages:
    yield from _stage("threshold", request)
    return (yield from _stage("order", request, size=size, count=1 << request["log2_draws"]))


def _words_read(name: str, request: Message) -> dict[str, int]:
    if name == "grid":
        return {"offsets": request["k"], "thresholds": request["k"]}
    if name in ("gaussians", "signs"):
        count = request["count"]
        return {request["label"]: count if name == "gaussians" else -(-count // WORD_BITS)}
    if name == "order":
        return {"order/0": -(-request["size"].bit_length() // WORD_BITS) + 1}
    return {"threshold": 2} if name == "threshold" else {}


def _quantities(name: str, request: Message) -> Message:
    if name == "round":
        position = (objects(request["z"]) - request["offsets"]) / request["beta"]
        return {"m": position // 1, "p": 1 - position % 1}
    if name == "unit":
        v = cleared(request["x"]) * request["y"]
        return {"v": v, "norm_squared": inner(v, v)}
    if name == "svm":
        solution = svm(objects(request["examples"]))
        rows = range(len(request["examples"]))
        return {"certificate": [solution.weights.get(row, 0) for row in rows]}
    if name == "sgd":
        return _iterates(request)
    if name == "boost_sgd":
        runs = list(candidates(objects(request["examples"]), sgd_of(request)))
        estimates = [estimate(run, sgd_of(request)) for run in runs]
        return {"results": [run.w for run in runs], "estimates": estimates}
    if name == "net":
        return {"N": NetParameters(request["k"], request["radius"]).norm_limit}
    if name == "average":
        return {"sum": objects(request["vectors"]).sum(axis=0)}
    if name == "lift":
        return {"product": objects(request["point"]) @ objects(request["matrix"])}
    return {}


def _iterates(request: Message) -> Message:
    x = objects(request["examples"])
    rule = rule_of(SGDParameters(len(x), request["s"], request["mu"], request["bits"]))
    (v, total), anchor, after = np.zeros((2, x.shape[1]), object), 1, []
    for row in range(len(x)):
        anchor = descend(v, total, anchor, row + 1, x, [row], rule)
        after.append(v.copy())
    return {"S": rule.level, "G": rule.gain, "v after each step": after, "total": total}


def _as_text(value: Any) -> Any:
    return (
        [_as_text(each) for each in value] if isinstance(value, list | np.ndarray) else str(value)
    )
