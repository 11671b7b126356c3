"""`halfspace conform`, for Python callers."""

import json
import shlex
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from functools import cache
from pathlib import Path

from halfspace_spec.errors import BadInput
from halfspace_verification import registry
from halfspace_verification.conformance.adapter import Adapter, InProcess
from halfspace_verification.conformance.composed import concluded_from, guarantees
from halfspace_verification.conformance.exact_level import exact_checks
from halfspace_verification.conformance.metamorphic import metamorphic_checks
from halfspace_verification.conformance.numeric_level import numeric_checks
from halfspace_verification.conformance.operations import ALL, LEVELS, Level
from halfspace_verification.conformance.program import DEFAULT_TIMEOUT, Program
from halfspace_verification.conformance.refusals import refusal_checks
from halfspace_verification.conformance.report import (
    ConformanceReport,
    handshake_failure,
    report_of,
)
from halfspace_verification.conformance.request_files import RequestFiles
from halfspace_verification.conformance.same_output import same_output_checks
from halfspace_verification.conformance.searching import Effort
from halfspace_verification.conformance.serving import seldom_collecting
from halfspace_verification.conformance.sizes.checks import size_checks
from halfspace_verification.conformance.state import Recital
from halfspace_verification.conformance.statistical import statistical_checks
from halfspace_verification.conformance.subjects import as_object
from halfspace_verification.conformance.transcript import Transcript, TranscriptLost
from halfspace_verification.core.check import Check, Misbehaved
from halfspace_verification.files import require_safe
from halfspace_verification.registry import Profile
from halfspace_verification.running.runner import Progress, Resources, run

CASES = {"quick": 25, "full": 250}

Replay = Callable[[Sequence[str], Sequence[Level]], str]
"""From `only` and `levels` to the call that runs them on the same implementation."""

CHECK = "{}"
"""Where the runner puts a check's id."""


def checks_of(
    profile: Profile = "quick",
    seed: int = 0,
    only: Sequence[str] = (),
    levels: Sequence[Level] = LEVELS,
    shrink: bool = True,
) -> list[Check]:
    """The suite. A check's id is its operation, its level and its name, joined by slashes."""
    if profile not in CASES or not set(levels) <= set(LEVELS):
        raise BadInput(f"the profiles are {', '.join(CASES)}; the levels are {', '.join(LEVELS)}")
    effort = Effort(seed, CASES[profile], shrink, profile == "full")
    recital = Recital(effort)
    checks = [*exact_checks(effort), *numeric_checks(effort), *metamorphic_checks(effort)]
    if "statistical" in levels:
        checks += statistical_checks(profile, effort)
    checks += [*same_output_checks(effort), *refusal_checks(effort), *size_checks(effort)]
    checks += recital.checks()
    order = list(dict.fromkeys(operation.name for operation in ALL))
    chosen = [check for check in checks if check.name.partition("/")[0] in levels]
    chosen.sort(key=lambda check: order.index(check.claim))
    recital.restrict(chosen := registry.only(chosen, _names(only)))
    return chosen


def conform(
    subject: object,
    *,
    profile: Profile = "quick",
    seed: int = 0,
    only: Sequence[str] = (),
    levels: Sequence[Level] = LEVELS,
    progress: Progress | None = None,
) -> ConformanceReport:
    """Test another implementation of the paper's steps against the specification.

    `subject` has methods named like `exact_round` and `numeric_svm`, or is a bare function that
    stands for one of them. The report has a verdict for each check. See docs/conformance.md.
    """
    checks, replay = checks_of(profile, seed, only, levels), replay_in_process(profile, seed)
    adapter = InProcess(as_object(subject, checks))
    return _with_guarantees(adapter, checks, profile, seed, replay, progress, only, levels)


def conform_program(
    command: Sequence[str],
    *,
    profile: Profile = "quick",
    seed: int = 0,
    only: Sequence[str] = (),
    levels: Sequence[Level] = LEVELS,
    timeout: float = DEFAULT_TIMEOUT,
    transcript: Path | str | None = None,
    progress: Progress | None = None,
) -> ConformanceReport:
    """Test a program that speaks the protocol. It has ended by the time this returns.

    If the transcript fails on the way, the run goes on, and `TranscriptLost` carries its report.
    """
    replay = _replay_of_program(command, profile, seed, timeout)
    checks = checks_of(profile, seed, only, levels)
    record = Transcript(Path(transcript)) if transcript else None
    require_safe([record.output] if record else [])
    with (
        closing(record) if record else nullcontext(),
        closing(Program(command, timeout, record.log if record else None)) as program,
    ):
        report = _with_guarantees(program, checks, profile, seed, replay, progress, only, levels)
    if record and record.failure:
        raise TranscriptLost(record.failure, report)
    return report


def replay_in_process(profile: Profile, seed: int) -> Replay:
    def replay(only: Sequence[str], levels: Sequence[Level]) -> str:
        chosen = "" if set(levels) == set(LEVELS) else f", levels={json.dumps(list(levels))}"
        names = json.dumps(list(only), ensure_ascii=False)
        return f'conform(subject, only={names}{chosen}, profile="{profile}", seed={seed})'

    return replay


def _replay_of_program(
    command: Sequence[str], profile: Profile, seed: int, timeout: float
) -> Replay:
    options = (
        ("profile", profile, "quick"),
        ("seed", seed, 0),
        ("timeout", timeout, DEFAULT_TIMEOUT),
    )

    def replay(only: Sequence[str], levels: Sequence[Level]) -> str:
        words = [f"--only {name if name == CHECK else shlex.quote(name)}" for name in only]
        words += [f"--level {level}" for level in levels if set(levels) != set(LEVELS)]
        words += [f"--{name} {value}" for name, value, usual in options if value != usual]
        return " ".join(["halfspace conform", *words, "--", shlex.join(command)])

    return replay


def _with_guarantees(
    adapter: Adapter,
    checks: Sequence[Check],
    profile: Profile,
    seed: int,
    replay: Replay,
    progress: Progress | None,
    only: Sequence[str],
    levels: Sequence[Level],
) -> ConformanceReport:
    """A guarantee depends on which checks ran, so its replay makes the same choice."""
    suite, tell = _whole_suite(profile), progress or (lambda done, total: None)
    total = len(checks) + len(concluded_from(suite, {check.id for check in checks}))
    report = examine(adapter, checks, profile, seed, replay, lambda done, _: tell(done, total))
    results = [*report.results, *guarantees(suite, report.results, replay(_names(only), levels))]
    tell(len(results), len(results))
    return report.model_copy(update={"results": results})


@cache
def _whole_suite(profile: Profile) -> list[Check]:
    return checks_of(profile)


def _names(only: Sequence[str]) -> Sequence[str]:
    return [only] if isinstance(only, str) else only


def examine(
    adapter: Adapter,
    checks: Sequence[Check],
    profile: Profile,
    seed: int,
    replay: Replay,
    progress: Progress | None = None,
) -> ConformanceReport:
    adapter.files = RequestFiles()
    try:
        adapter.greet()
    except Misbehaved as mishap:
        again = replay([checks[0].claim], LEVELS)
        results = [handshake_failure(adapter.name, str(mishap), again)]
    else:
        # One worker: the implementation may be neither safe nor repeatable under two.
        with seldom_collecting():
            results = run(
                checks, adapter, seed, Resources(jobs=1), replay([CHECK], LEVELS), progress
            )
    return report_of(adapter, results, profile, seed)
