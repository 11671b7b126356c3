"""Keep the workers busy until every check has its result."""

import hashlib
import math
import shlex
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from halfspace_spec.errors import BadInput, ParameterOutOfRange
from halfspace_verification.core.check import Check, ExactCheck, Experiment, SampledCheck
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.core.user_code import digest_of, is_ours
from halfspace_verification.results import Result
from halfspace_verification.running.checkpoint import Checkpoint
from halfspace_verification.running.judging import Judge, Replay
from halfspace_verification.running.series import Series
from halfspace_verification.running.work import Halt, decide
from halfspace_verification.running.workers import TIMEOUT, Workers, cores
from halfspace_verification.statistics.budget import INTERVALS
from halfspace_verification.statistics.tally import Tallies
from halfspace_verification.verdicts import Verdict

Progress = Callable[[int, int], None]
"""Told how many checks are done, and how many there are."""


@dataclass(frozen=True)
class Resources:
    """What a run may use. Only `seconds`, `trials` and `timeout` can change a result."""

    jobs: int | None = None
    """Chunks at work at once; by default, one for each core."""
    executor: Executor | None = None
    """Where they run; by default on this machine's threads or processes."""
    seconds: float = math.inf
    trials: float = math.inf
    """For each check, in place of its own cap. It is rounded up to whole chunks."""
    checkpoint: Path | None = None
    timeout: float = TIMEOUT
    """The seconds that a user's code may take for one chunk."""
    note: Callable[[str], None] = warnings.warn
    """Told what the user should know, though it changes no result."""

    def __post_init__(self) -> None:
        for name, value in (
            ("jobs", self.jobs),
            ("seconds", self.seconds),
            ("trials", self.trials),
            ("timeout", self.timeout),
        ):
            if value is not None and not value > 0:
                raise ParameterOutOfRange(f"{name} must be positive, not {value}")


def run(
    checks: Sequence[Check],
    implementation: Implementation,
    seed: int = 0,
    resources: Resources | None = None,
    replay: str | Replay = "{}",
    progress: Progress | None = None,
    workers: Workers | None = None,
) -> list[Result]:
    """One result for each check, in their order. A `replay` text has {} where an id goes."""
    require_budget(checks)
    resources = resources or Resources()
    jobs = resources.jobs or cores()
    judge = Judge(implementation, replay if callable(replay) else command(replay), resources.trials)
    results: dict[str, Result] = {}
    with ExitStack() as stack:
        # The workers are the parallelism; BLAS threads on top of them only compete.
        stack.enter_context(threadpool_limits(1))
        threads = ThreadPoolExecutor(jobs)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        workers = workers or stack.enter_context(Workers(resources.executor, resources.timeout))
        checkpoint = None
        if path := resources.checkpoint:
            checkpoint = stack.enter_context(closing(Checkpoint(path, seed, resources.note)))
        work = _Run(checks, judge, seed, workers, checkpoint)
        for result in work.results(threads, jobs, time.monotonic() + resources.seconds):
            results[result.check] = result
            if progress:
                progress(len(results), len(checks))
    return [results[check.id] for check in checks]


def command(template: str) -> Replay:
    return lambda check, _: template.replace("{}", shlex.quote(check), 1)


def require_budget(checks: Sequence[Check]) -> None:
    if intervals_of(checks) > INTERVALS:
        raise BadInput(f"the error budget covers {INTERVALS} intervals, not {intervals_of(checks)}")


def intervals_of(checks: Sequence[Check]) -> int:
    """A canary about the check's own outcome reads the same interval, but is counted apart."""
    return sum(1 + bool(check.canary) for check in checks if isinstance(check, SampledCheck))


class _Run:
    def __init__(
        self,
        checks: Sequence[Check],
        judge: Judge,
        seed: int,
        workers: Workers,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.judge, self.seed, self.workers, self.checkpoint = judge, seed, workers, checkpoint
        self.sampled = [check for check in checks if isinstance(check, SampledCheck)]
        self.exact = deque(check for check in checks if isinstance(check, ExactCheck))
        by_id: dict[str, Series] = {}
        for check in self.sampled:
            fresh = Series(check.experiment, [], judge)
            by_id.setdefault(check.experiment.id, fresh).undecided.append(check)
        self.series = deque(by_id.values())
        self.at_work: dict[Future[Any], ExactCheck | tuple[Series, int]] = {}
        for series in self.series if checkpoint else ():
            subject = judge.subject(series.undecided[0])
            if checkpoint and is_ours(subject) and not series.experiment.code:
                series.key = checkpoint.key(series.experiment, subject.name)

    def results(self, executor: Executor, jobs: int, deadline: float) -> Iterator[Result]:
        while self._unfinished():
            if time.monotonic() >= deadline:
                yield from self._run_out()
                break
            while len(self.at_work) < jobs and self._start_one(executor, deadline < math.inf):
                pass
            timeout = min(1.0, max(0.0, deadline - time.monotonic()))
            for future in wait(self.at_work, timeout, FIRST_COMPLETED).done:
                yield from self._finish(self.at_work.pop(future), future.result())
        for future in self.at_work:
            future.cancel()

    def _unfinished(self) -> bool:
        return bool(self._exact_left() or any(series.undecided for series in self.series))

    def _exact_left(self) -> list[ExactCheck]:
        started = (task for task in self.at_work.values() if isinstance(task, ExactCheck))
        return [*started, *self.exact]

    def _start_one(self, executor: Executor, in_turns: bool) -> bool:
        """Start work that is sure to be needed if there is any, or else a chunk that may be.

        A worker keeps to one experiment, whose caches it has filled, unless they go `in_turns`
        so that each has some trials when the time runs out.
        """
        wanting = (each for each in self.series if each.wants_more and not self._unnamed(each))
        series = min(wanting, key=lambda each: each.ahead, default=None)
        # Exact checks share their caches, and on threads the interpreter's lock: so one at a time.
        one_at_work = any(isinstance(task, ExactCheck) for task in self.at_work.values())
        if self.exact and (series is None or not one_at_work):
            check = self.exact.popleft()
            work = partial(decide, check, self.judge.subject(check))
            self.at_work[executor.submit(self.workers.call, work)] = check
            return True
        if series is None:
            return False
        if in_turns:
            self.series.remove(series)
            self.series.append(series)
        experiment, number = series.experiment, series.started
        series.started += 1
        future: Future[Any]
        if self.checkpoint and series.key and (stored := self.checkpoint.load(series.key, number)):
            future = Future()
            future.set_result(stored)
        else:
            subject = self.judge.subject(series.undecided[0])
            future = executor.submit(self.workers.draw, experiment, subject, self.seed, number)
        self.at_work[future] = series, number
        return True

    def _finish(self, task: ExactCheck | tuple[Series, int], found: Any) -> list[Result]:
        if isinstance(task, ExactCheck):
            halted = isinstance(found, Halt)
            return [self.judge.halted(task, found) if halted else self.judge.exact(task, *found)]
        series, number = task
        if self.checkpoint and series.undecided and not isinstance(found, Halt):
            subject = self.judge.subject(series.undecided[0])
            series.key = series.key or self.checkpoint.key(
                series.experiment, subject.name, _tie(series.experiment, subject, found)
            )
            self.checkpoint.save(series.key, number, found)
        results = series.receive(number, found)
        if series.halt and (series.halt.hung or series.halt.unrepeatable) and results:
            return self._give_up(series.experiment, series.halt)
        return results

    def _unnamed(self, series: Series) -> bool:
        """Whether its first chunk, on which its name in the checkpoint rests, is still at work."""
        return bool(self.checkpoint and series.started and not series.key)

    def _give_up(self, failed: Experiment, halt: Halt) -> list[Result]:
        """Every check of the same code, finished or not, so that timing decides nothing."""
        for series in self.series:
            if series.experiment.code == failed.code:
                series.undecided = []
        same = (check for check in self.sampled if check.experiment.code == failed.code)
        return [self.judge.halted(check, halt) for check in same]

    def _run_out(self) -> Iterator[Result]:
        for check in self._exact_left():
            yield self.judge.halted(check, Halt(Verdict.INCONCLUSIVE, "the time ran out"))
        for series in self.series:
            yield from series.run_out()


def _tie(experiment: Experiment, subject: Implementation, first_chunk: Tallies) -> str:
    """Users' code is known by its source, and by its first chunk: it may also read other files."""
    sources = [each.digest for each in experiment.code]
    sources += [] if is_ours(subject) else [digest_of(type(subject))]
    return hashlib.sha256(repr((sources, first_chunk)).encode()).hexdigest()
