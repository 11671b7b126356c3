"""A wrong answer, and how it is told."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from halfspace_verification.conformance.adapter import (
    TOLERANCE,
    Adapter,
    Answer,
    Refusal,
    identical,
)
from halfspace_verification.conformance.operations import Message, Operation, clipped
from halfspace_verification.core.check import Finding, Misbehaved


@dataclass(frozen=True)
class Failure:
    operation: Operation
    request: Message
    clause: str
    cause: str
    wanted: Answer | str
    got: Answer
    more: Mapping[str, object] = field(default_factory=dict)
    first: Message | None = None
    """The request whose answer this one's is held against."""

    @classmethod
    def refused(cls, operation: Operation, request: Message, got: Refusal) -> "Failure":
        return cls(operation, request, "PR-5", "it refused a valid request", "an answer", got)

    @property
    def size(self) -> int:
        return len(self.operation.line(1, self.request))

    def finding(self, adapter: Adapter) -> Finding:
        witness = {"clause": self.clause, "request": adapter.shown(self.operation, self.request)}
        witness |= {"expected": self._shown(self.wanted), "got": self._shown(self.got)}
        if witness["got"].endswith("characters)") and (place := self._first_difference()):
            witness["first difference"] = place
        if self.first:
            witness["first request"] = adapter.shown(self.operation, self.first)
        return Finding(False, self.cause, witness={**witness, **self.more})

    def unless_repeated(self, adapter: Adapter) -> "Failure | None":
        """The failure under PR-6, if its request alone gets another answer."""
        when = "in a fresh process" if adapter.restart() else "when asked again"
        with suppress(Misbehaved):
            (again,) = adapter.ask(self.operation, [self.request])
            if not identical(again, self.got):
                cause = (
                    f"{self.cause} ({self.clause}), but that answer does not repeat {when}, "
                    "so it depends on more than its request"
                )
                more = {**self.more, f"got {when}": self._shown(again)}
                return replace(self, clause="PR-6", cause=cause, more=more)
        return None

    def _shown(self, answer: Answer | str) -> str:
        if isinstance(answer, Refusal):
            return f"an error: {answer.reason}".removesuffix(": ")
        return answer if isinstance(answer, str) else self.operation.shown(answer)

    def _first_difference(self) -> str | None:
        """In answers too long to print whole. Floats that are merely unequal come last."""
        if not (isinstance(self.wanted, dict) and isinstance(self.got, dict)):
            return None
        for name, value in self.wanted.items():
            wanted, got = np.asarray(value), np.asarray(self.got[name])
            if wanted.shape != got.shape:
                return f"{name} has the shape {got.shape}, not {wanted.shape}"
            differs = wanted != got
            if wanted.dtype == float and (far := abs(wanted - got) > TOLERANCE).any():
                differs = far
            if np.any(differs):
                place = np.unravel_index(np.argmax(differs), wanted.shape)
                entry = name + "".join(f"[{index}]" for index in place)
                return f"{entry} is {clipped(got[place], 80)}, not {clipped(wanted[place], 80)}"
        return None
