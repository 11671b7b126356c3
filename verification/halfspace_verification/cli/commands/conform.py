"""`halfspace conform`."""

import os
import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from halfspace_verification.cli.options import (
    ExpectedFailuresOption,
    HtmlOption,
    JsonOption,
    JunitOption,
    OnlyOption,
    SeedOption,
)


class Level(StrEnum):
    EXACT = "exact"
    NUMERIC = "numeric"
    STATISTICAL = "statistical"


def conform(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="The program and its arguments.")
    ],
    only: OnlyOption = None,
    level: Annotated[list[Level] | None, typer.Option(help="Run this level. Repeatable.")] = None,
    profile: Annotated[
        Literal["quick", "full"], typer.Option(help="'full' sees smaller faults, and takes longer.")
    ] = "quick",
    seed: SeedOption = 0,
    timeout: Annotated[float, typer.Option(help="Seconds to wait for each answer.")] = 15,
    expected_failures: ExpectedFailuresOption = None,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every line exchanged here.")
    ] = None,
    json: JsonOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
) -> None:
    """Test another implementation, in any language.

    The program reads requests and prints answers, one JSON object to a line. A failure names the
    rule of the spec that was broken, and the request that shows it.
    """
    from halfspace_verification.conformance.suite import conform_program
    from halfspace_verification.conformance.transcript import Transcript, TranscriptLost
    from halfspace_verification.reports.conformance import show_conformance
    from halfspace_verification.reports.publisher import Publisher
    from halfspace_verification.reports.terminal import progress_bar
    from halfspace_verification.reports.verdicts import rendering
    from halfspace_verification.running.expected_failures import (
        read_entries,
        with_expected_failures,
    )

    words = [Path(word) for word in command if os.path.isfile(word)]  # noqa: PTH113 (never raises)
    reads, logs = [*words, expected_failures], [Transcript(transcript).output] if transcript else []
    publisher = Publisher("conform", reads=reads, logs=logs, json=json, html=html, junit=junit)
    entries = read_entries(expected_failures) if expected_failures else []
    levels: Any = [each.value for each in level or Level]
    # The program has a session of its own, so it must be ended on the way out.
    handlers = {each: signal.signal(each, _leave) for each in (signal.SIGTERM, signal.SIGHUP)}
    try:
        with progress_bar("checks") as progress:
            report = conform_program(
                command,
                profile=profile,
                seed=seed,
                only=only or (),
                levels=levels,
                timeout=timeout,
                transcript=transcript,
                progress=progress,
            )
    except TranscriptLost as lost:
        report = lost.report
        publisher.failures.append(str(lost))
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
    report = with_expected_failures(report, entries, complete=not (only or level))
    raise typer.Exit(publisher.publish(rendering(report, show=show_conformance)))


def _leave(number: int, _: object) -> None:
    sys.exit(128 + number)
