"""The promise to two labs: an answer depends on its request alone (clause PR-6).

Requests are sent, the program is started again, and they are sent in the opposite order. Many
differ from their neighbour in one field, which shows a cache whose key leaves that field out.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from halfspace_verification.conformance.adapter import Adapter, Answer, identical
from halfspace_verification.conformance.failure import Failure
from halfspace_verification.conformance.operations import ALL, Message, Operation
from halfspace_verification.conformance.ordinary import ordinary
from halfspace_verification.conformance.program import Program
from halfspace_verification.conformance.searching import Effort, decidable, exact_check
from halfspace_verification.conformance.sizes import numeric
from halfspace_verification.core.check import Check, Finding, Misbehaved, Untested

NAME = "same-again"
SAME_PROCESS = "it gives the same answers in another order; no fresh process was tried"

CHAINS = 4

LONG = 1279
"""Numeric requests of this size go too, since code keeps threads and caches for large ones."""

APART = 1.1
"""Seconds between two starts, so that a seed taken from the clock differs."""

NEIGHBOURS: dict[str, Callable[[Any], Any]] = {
    "seed": lambda seed: seed[:-1] + "01"[seed.endswith("0")],
    "seeds": lambda seeds: seeds[::-1],
    "label": lambda label: "offsets" if label == "matrix" else "matrix",
    "kind": lambda kind: "rademacher" if kind == "gaussian" else "gaussian",
    "form": lambda form: "printed" if form == "mended" else "mended",
    "labels": lambda labels: [-y for y in labels],
    **dict.fromkeys(("beta", "pitch", "mu"), lambda value: 2 * value),
    "s": lambda s: s * 3 / 4,
    "radius": lambda radius: radius * 3 / 4 if radius < 1 else 2 * radius,  # a net's, or a sphere's
    **dict.fromkeys(
        ("k", "d", "number", "count", "j1", "threshold", "log2_draws"), lambda value: value + 1
    ),
    **dict.fromkeys(("z", "thresholds", "indices", "samples", "order"), lambda row: row[::-1]),
    **dict.fromkeys(("matrix", "examples", "hypotheses", "points"), lambda rows: rows[::-1]),
    "atoms": lambda atoms: [row[::-1] for row in atoms],
}
"""For a field, another value that keeps the request valid."""

Outcome = Finding | Misbehaved | Untested


@dataclass
class Recital:
    """One restart of a program serves the checks of all the `operations`."""

    effort: Effort
    operations: Sequence[Operation] = ()
    _found: WeakKeyDictionary[Adapter, dict[Operation, Outcome]] = field(
        default_factory=WeakKeyDictionary
    )

    def checks(self) -> Iterator[Check]:
        for operation in ALL:
            yield exact_check(operation, NAME, partial(self._decide, operation))

    def restrict(self, chosen: Sequence[Check]) -> None:
        ids = {check.id for check in chosen}
        self.operations = [each for each in ALL if f"{each.name}/{each.level}/{NAME}" in ids]

    def _decide(self, operation: Operation, adapter: Adapter) -> Finding:
        found = self._found.setdefault(adapter, {})
        if operation not in found:
            others = self.operations if isinstance(adapter, Program) else ()
            offered = [each for each in others if each.method in adapter.offer.methods]
            found |= self._recite(adapter, offered or [operation])
        if isinstance(outcome := found.pop(operation), Finding):
            return outcome
        raise outcome

    def _recite(
        self, adapter: Adapter, operations: Sequence[Operation]
    ) -> dict[Operation, Outcome]:
        found: dict[Operation, Outcome] = {}
        heard: dict[Operation, tuple[list[Message], list[Answer]]] = {}
        begun = time.monotonic()
        for operation in operations:
            try:
                requests = list(self._requests(operation, adapter))
                heard[operation] = requests, adapter.ask(operation, requests)
            except (Misbehaved, Untested) as error:
                found[operation] = error
        if heard and isinstance(adapter, Program):
            time.sleep(max(0, begun + APART - time.monotonic()))
        fresh = adapter.restart()
        for operation, (requests, before) in reversed(heard.items()):
            try:
                after = adapter.ask(operation, requests[::-1])[::-1]
                found[operation] = _compared(adapter, operation, requests, before, after, fresh)
            except Misbehaved as error:
                found[operation] = error
        return found

    def _requests(self, operation: Operation, adapter: Adapter) -> Iterator[Message]:
        draw = self.effort.draw(operation, NAME)
        for _ in range(CHAINS):
            yield from _chain(operation, adapter, ordinary(operation, adapter.offer, draw))
        for axis in numeric.AXES if operation.level == "numeric" else ():
            if axis.operation == operation.name and min(axis.quick, axis.most) >= LONG:
                large = decidable(partial(axis.build, draw, LONG))
                yield from _chain(operation, adapter, operation.request.taken_from(large))


def _chain(operation: Operation, adapter: Adapter, request: Message) -> Iterator[Message]:
    """The request, and then with one more field changed each time."""
    yield (request := operation.request.read(adapter.offer.fitted(operation, request), None))
    for key, other in NEIGHBOURS.items():
        if key in request and not (key == "kind" and "matrix" in request):
            changed = adapter.offer.fitted(operation, request | {key: other(request[key])})
            yield (request := operation.request.read(changed, None))


def _compared(
    adapter: Adapter,
    operation: Operation,
    requests: Sequence[Message],
    before: Sequence[Answer],
    after: Sequence[Answer],
    fresh: bool,
) -> Finding:
    where = "in a fresh process, in another order" if fresh else "in another order"
    changed = [
        each for each in zip(requests, before, after, strict=True) if not identical(*each[1:])
    ]
    if not changed:
        same = f"it gives the same {len(requests)} answers {where}"
        return Finding(True, same if fresh else SAME_PROCESS, instances=len(requests))
    cause = f"{len(changed)} of {len(requests)} requests got another answer when sent {where}"
    request, wanted, got = changed[0]
    return Failure(operation, request, "PR-6", cause, wanted, got).finding(adapter)
