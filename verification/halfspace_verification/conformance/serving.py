"""Put a Python object behind the protocol. It offers `exact_round` by having that method."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from pydantic_core import from_json, to_json

from halfspace_verification.conformance.offers import introduce
from halfspace_verification.conformance.operations import (
    HELLO,
    LEVELS,
    OPERATIONS,
    Malformed,
    clipped,
)

LONGEST_LINE = 1 << 24
"""Bytes in a line, in either direction (clause PR-1)."""


def serve(subject: object, requests: IO[bytes], answers: IO[bytes]) -> None:
    """Answer each line until the input ends."""
    with seldom_collecting():
        for line in _lines(requests):
            answers.write(answer(subject, line) + b"\n")
            answers.flush()


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """A large message is many small lists; a search for cycles in them would take longest."""
    before = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def answer(subject: object, line: bytes) -> bytes:
    """Whatever goes wrong becomes an error answer, so that the next line is still served."""
    number = None
    try:
        request = read_object(line)
        if type(request.get("id")) is not int:
            raise Malformed("a request needs an integer id")
        number = request.pop("id")
        if len(found := _dispatch(subject, number, request)) >= LONGEST_LINE:
            raise Malformed(
                f"the answer has {len(found):,} bytes, and the limit is {LONGEST_LINE:,}"
            )
        return found
    except Exception as error:
        return to_json({"id": number, "error": clipped(error) or type(error).__name__})


def read_object(line: bytes) -> dict[str, Any]:
    if len(line) > LONGEST_LINE:
        raise Malformed(f"the line is longer than {LONGEST_LINE:,} bytes")
    try:
        message = from_json(line, allow_inf_nan=False)
    except ValueError as error:
        raise Malformed(f"the line is not JSON ({error})") from None
    if not isinstance(message, dict):
        raise Malformed("the line is not a JSON object")
    return message


def _dispatch(subject: object, number: int, request: dict[str, Any]) -> bytes:
    name, level = str(request.pop("op", None)), request.pop("level", "exact")
    if name == HELLO.name:
        return to_json({"id": number} | introduce(subject, HELLO.request.read(request)["protocol"]))
    operation = OPERATIONS[level].get(name) if level in LEVELS else None
    if operation is None or not hasattr(subject, operation.method):
        raise Malformed(f"there is no operation {name!r} at the level {level!r}")
    found = getattr(subject, operation.method)(**operation.request.read(request))
    return operation.answer.line(found, id=number).encode()


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Of a line that is too long, only enough is kept to say so."""
    while line := stream.readline(LONGEST_LINE + 1):
        rest = line
        while len(rest) > LONGEST_LINE and not rest.endswith(b"\n"):
            rest = stream.readline(LONGEST_LINE + 1)
        yield line
