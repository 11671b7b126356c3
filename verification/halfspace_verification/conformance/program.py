"""Another program behind the protocol. When it misbehaves it is ended, and started afresh."""

import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import count
from threading import Lock

from halfspace_spec.errors import BadInput
from halfspace_verification.conformance.adapter import Adapter, Answer, Refusal
from halfspace_verification.conformance.operations import (
    ERROR,
    HELLO,
    HELLOS,
    PROTOCOL,
    Malformed,
    Message,
    Operation,
    clipped,
)
from halfspace_verification.conformance.process import Log, Process, TimedOut
from halfspace_verification.conformance.serving import read_object
from halfspace_verification.core.check import Misbehaved

DEFAULT_TIMEOUT = 15.0

PATIENCE = 3
"""An operation is given up after so many mishaps or one time-out; all, after so many time-outs."""


class Program(Adapter):
    def __init__(
        self, command: Sequence[str], timeout: float = DEFAULT_TIMEOUT, log: Log | None = None
    ) -> None:
        if not command:
            raise BadInput("name the program to test: halfspace conform -- ./your-program")
        if isinstance(command, str):
            raise BadInput(f"give the command as a list of words, such as {command.split()}")
        if not 0 < timeout <= 86400:
            raise BadInput(f"the time-out must be over 0 and at most 86400 seconds, not {timeout}")
        self.command, self.timeout = list(command), timeout
        self._log: Log = log or (lambda mark, line: None)
        self.name = clipped(shlex.join(command), 80)
        self._process: Process | None = None
        self._numbers, self._newest = count(), PROTOCOL
        self._mishaps: Counter[Operation] = Counter()
        self._timeouts, self._answered, self._closed, self._lock = 0, 0, False, Lock()

    def greet(self) -> None:
        """A program of version 1 need not expect a higher number, so it gets a second chance."""
        with self._lock:
            try:
                self._running()
            except Misbehaved as first:
                if self._timeouts:
                    raise
                self._stop()
                self._newest = 1
                try:
                    self._running()
                except Misbehaved:
                    raise first from None

    def close(self) -> None:
        """End the program and all that it started, even while a request is waiting."""
        self._closed = True
        if self._lock.locked() and (busy := self._process):
            busy.kill()
        with self._lock:
            self._stop()

    def restart(self) -> bool:
        """The next request starts it again."""
        with self._lock:
            self._stop()
        return True

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            try:
                process.end()
            finally:
                process.close()

    def _exchange(self, operation: Operation, requests: Sequence[Message]) -> list[Answer]:
        with self._lock:
            if self._closed or max(self._timeouts, self._mishaps[operation]) >= PATIENCE:
                raise Misbehaved("not asked, since the program has misbehaved too often")
            process = self._running()
            process.timeout = self.timeout * self.patience
            return self._converse(process, operation, requests)

    def _running(self) -> Process:
        if self._process is None:
            try:
                self._process = Process(self.command, self.timeout, self._log)
            except OSError as error:
                raise BadInput(f"cannot run {self.command[0]!r}: {error.strerror}") from None
            (hello,) = self._converse(self._process, HELLO, [{"protocol": self._newest}])
            if isinstance(hello, Refusal):
                raise Misbehaved(f"it refused the handshake: {hello.reason}")
            if (version := hello["protocol"]) > self._newest:
                raise Misbehaved(f"it speaks protocol {version}, and this is {self._newest}")
            self._accept(hello)
            self._answered = 0
        return self._process

    def _converse(
        self, process: Process, operation: Operation, requests: Sequence[Message]
    ) -> list[Answer]:
        numbers = [next(self._numbers) for _ in requests]
        lines = list(map(operation.line, numbers, requests))
        answers: list[Answer] = []
        try:
            for line in process.exchange([each.encode() for each in lines]):
                answers.append(_read(line, numbers[len(answers)], operation))
        except Misbehaved as mishap:
            self._process = None
            process.close()
            self._timeouts += isinstance(mishap, TimedOut)
            self._mishaps[operation] += PATIENCE if isinstance(mishap, TimedOut) else 1
            request, cause = requests[len(answers)], str(mishap)
            later = operation is not HELLO and (self._answered or answers)
            if later and not isinstance(mishap, TimedOut) and self._answers(operation, request):
                cause += ". A fresh process answers this request, so earlier ones mattered (PR-6)"
            shown = self.shown(operation, request, 400)
            raise Misbehaved(f"{cause}\n  request = {shown}{process.complaints()}") from None
        self._answered += len(answers)
        return answers

    def _answers(self, operation: Operation, request: Message) -> bool:
        """Whether a fresh process answers the request. A mishap here is not counted again."""
        mishaps = self._mishaps[operation]
        try:
            return not self._closed and bool(self._converse(self._running(), operation, [request]))
        except Misbehaved:
            self._mishaps[operation] = mishaps
            return False


def _read(line: bytes, number: int, operation: Operation) -> Answer:
    try:
        message = read_object(line)
    except Malformed as error:
        raise Misbehaved(
            f"it printed junk, as {error}; logs belong on standard error\n"
            f"  line = {clipped(line[:400].decode(errors='replace'), 200)!r}"
        ) from None
    got = message.pop("id", None)
    if type(got) is not int or got != number:
        raise Misbehaved(f"it answered with the id {clipped(repr(got), 40)} where {number} was due")
    if operation is HELLO and type(version := message.get("protocol")) is int:
        operation = HELLOS.get(version, HELLOS[PROTOCOL if "without" in message else 1])
    try:
        if "error" in message:
            return Refusal(clipped(ERROR.read(message)["error"]))
        return operation.answer.read(message)
    except Malformed as error:
        raise Misbehaved(f"its answer breaks the schema of {operation.name}: {error}") from None
