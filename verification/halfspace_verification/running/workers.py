"""Where a unit of work runs: on the calling thread, in a process of its own, or on an executor.

Threads start at once but share the interpreter's lock outside our kernels, so a long run moves to
processes. A user's Python may hang or crash, so it always runs in processes, which can be killed.
"""

import io
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeVar

import cloudpickle

from halfspace_spec.errors import BadInput
from halfspace_verification.core.check import Experiment
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.core.user_code import UserFunction, found_again
from halfspace_verification.running.work import Halt, draw_chunk, guarded
from halfspace_verification.statistics.tally import Tallies
from halfspace_verification.verdicts import Verdict

T = TypeVar("T")

TIMEOUT = 60.0
"""The seconds that a user's code may take for one chunk before it is taken to hang."""

WORKER_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "1",
    # Each process salts its hashes afresh, as a second lab's would.
    "PYTHONHASHSEED": "random",
    # loky would take the libraries that a process loads as it goes for a leak, and restart it.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e10",
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Every method blocks, and may be called from many threads at once."""

    def __init__(
        self, executor: Executor | None = None, timeout: float = TIMEOUT, jobs: int | None = None
    ) -> None:
        self._executor, self._timeout = executor, timeout
        self._lock, self._closed = threading.Lock(), False
        most = 2 * cores()  # More processes would only cost memory.
        self._room = threading.Semaphore(min(jobs or most, most))
        self._processes: list[Any] = []
        self._idle: list[Any] = []
        self._waiting: set[Future[Any]] = set()
        self._parcels: dict[str, _Parcel] | None = None
        """The experiments that were sent, by id, once our own work has moved to processes."""

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for future in list(self._waiting) if self._executor else ():
                future.cancel()
            for process in self._processes:
                process.shutdown(kill_workers=True)

    def move_to_processes(self, count: int, prepare: Callable[[], object]) -> None:
        """From now on our own work runs in processes too. So many start now, and call `prepare`.

        It stays on threads where none can start: in a worker of a pool, or with no semaphores.
        """
        from multiprocessing import current_process

        if current_process().daemon:
            return
        with suppress(OSError, NotImplementedError):
            for _ in range(count):
                (process := self._new_process()).submit(prepare)
                self._idle.append(process)
            self._parcels = {}

    def draw(
        self, experiment: Experiment, implementation: Implementation, seed: int, chunk: int
    ) -> Tallies | Halt:
        """One chunk. Users' code draws its first twice, in two processes, which must agree."""
        work = partial(draw_chunk, self._as_sent(experiment), implementation, seed, chunk)
        if chunk or not experiment.code:
            return self.call(work, experiment.code)
        with self._worker() as one:
            first = self._on(one, work, experiment.code)
        if isinstance(first, Halt):
            return first
        again = replace(experiment, draw=experiment.redraw or experiment.draw)
        work = partial(draw_chunk, again, implementation, seed, chunk)
        with self._worker(other_than=one) as other:
            second = self._on(other, work, experiment.code)
        if isinstance(second, Halt) or first == second:
            return second
        return Halt(
            Verdict.BROKEN,
            f"{_names(experiment.code)} gave two results for the same `rng`, in two processes: "
            "all randomness must come from `rng`, and nothing may be kept between calls",
            unrepeatable=True,
        )

    def call(self, work: Callable[[], T], code: tuple[UserFunction, ...] = ()) -> T | Halt:
        """Do `work`, which calls the users' functions `code`."""
        if not code and not self._executor and self._parcels is None:
            return work()
        with self._worker() as worker:
            return self._on(worker, work, code)

    def _as_sent(self, experiment: Experiment) -> Any:
        if self._parcels is None or experiment.code:
            return experiment
        if experiment.id not in self._parcels:
            self._parcels[experiment.id] = _Parcel(_packed(experiment))
        return self._parcels[experiment.id]

    def _on(self, worker: Any, work: Callable[[], T], code: tuple[UserFunction, ...]) -> T | Halt:
        try:
            job = work if worker is self._executor else partial(_unpacked, _packed(work))
            future: Future[T | Halt] = worker.submit(job)
            self._waiting.add(future)
            try:
                return future.result(min(self._timeout, threading.TIMEOUT_MAX) if code else None)
            finally:
                self._waiting.discard(future)
        except BadInput:
            raise
        except TimeoutError:
            future.cancel()
            self._retire(worker)
            cause = f"took over {self._timeout:g} seconds for one chunk of trials"
            return Halt(Verdict.BROKEN, f"{_names(code)} {cause}; see --timeout", hung=True)
        except (Exception, CancelledError, KeyboardInterrupt) as error:
            self._retire(worker)
            return Halt(Verdict.BROKEN, _loss(code, error))

    @contextmanager
    def _worker(self, other_than: Any = None) -> Iterator[Any]:
        if self._executor:
            yield self._executor
            return
        with self._room:
            with self._lock:
                if self._closed:
                    raise CancelledError
                if process := next((each for each in self._idle if each is not other_than), None):
                    self._idle.remove(process)
                else:
                    process = self._new_process()
            try:
                yield process
            finally:
                with self._lock:
                    if process in self._processes:
                        self._idle.append(process)

    def _new_process(self) -> Any:
        """A pool of one, so that a crash or a kill costs no other chunk."""
        from loky import ProcessPoolExecutor

        process = ProcessPoolExecutor(
            1, initializer=_settle, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
        )
        self._processes.append(process)
        return process

    def _retire(self, worker: Any) -> None:
        with self._lock:
            if worker in self._processes:
                self._processes.remove(worker)
                worker.shutdown(kill_workers=True)


class _ByHome(cloudpickle.Pickler):  # type: ignore[misc]
    """A process on this machine runs the user's file once, and is then sent only its names."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, UserFunction) and value.home:
            return found_again, (value.home,)
        return super().reducer_override(value)


@dataclass(frozen=True)
class _Parcel:
    """It arrives as its contents. A process opens it once, and so keeps what they have cached."""

    packed: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _opened, (self.packed,)


@cache
def _opened(packed: bytes) -> Any:
    return pickle.loads(packed)


def _packed(value: object) -> bytes:
    _ByHome(packed := io.BytesIO()).dump(value)
    return packed.getvalue()


def _unpacked(packed: bytes) -> Any:
    return guarded(lambda: pickle.loads(packed)())


def _settle(parent: int) -> None:
    """In a new process: leave Ctrl-C and standard output to the parent, and never outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=watch, daemon=True).start()


def _names(code: tuple[UserFunction, ...]) -> str:
    return " or ".join(each.name for each in code)


def _loss(code: tuple[UserFunction, ...], error: BaseException) -> str:
    if type(error).__name__ == "TerminatedWorkerError":
        return f"{_names(code) or 'the check'} ended its process, by a crash or by os._exit"
    return f"the workers gave a chunk up: {type(error).__name__}: {error}"
