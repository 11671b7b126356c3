"""`halfspace verify`."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer

from halfspace_spec.errors import BadInput
from halfspace_spec.parameters.target import Target
from halfspace_verification.cli.data_options import as_options, reads_data
from halfspace_verification.cli.options import (
    CsvOption,
    ExpectedFailuresOption,
    HtmlOption,
    JobsOption,
    JsonOption,
    JunitOption,
    LatexOption,
    OnlyOption,
    SeedOption,
)
from halfspace_verification.datafiles.options import ReadOptions


@reads_data(without=("first_index", "dimension", "any_range"))
def verify(
    claims: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CLAIM]...", help="Claim or check ids.", show_default="all"),
    ] = None,
    only: OnlyOption = None,
    checks: Annotated[
        bool, typer.Option("--checks", help="List every check, though no claim is named.")
    ] = False,
    profile: Annotated[
        Literal["quick", "full"], typer.Option(help="'full' adds larger cases, and bugs to catch.")
    ] = "quick",
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    json: JsonOption = None,
    html: HtmlOption = None,
    junit: JunitOption = None,
    csv: CsvOption = None,
    latex: LatexOption = None,
    expected_failures: ExpectedFailuresOption = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="EPSILON,TAU,RHO,DELTA", help="Run whole algorithms at this target."),
    ] = None,
    schedule: Annotated[
        str,
        typer.Option(metavar="NAME", help="Parameters for --target: paper, sharp or empirical."),
    ] = "sharp",
    constant: Annotated[
        list[str] | None,
        typer.Option(metavar="CLAIM:NAME=VALUE", help="Test a claim with another constant."),
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            "--file",
            metavar="FILE.py",
            help="Test the learners, distributions and conjectures in this file.",
        ),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="Stop after this long; open checks are inconclusive.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, help="The most trials for a check, in place of its cap.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(help="Seconds that your own code may take for one chunk of trials.")
    ] = 60,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep finished chunks here, and resume from them."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Run the three algorithms on samples of these rows."),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Test the paper's claims, or your own learner.

    Each check ends in a verdict. The exit status is 0 if all are as expected, 1 if one is not,
    2 for bad input, and 3 if one was left undecided.
    """
    from halfspace_verification import verify as library
    from halfspace_verification.registry import Setting, read_overrides
    from halfspace_verification.reports.publisher import Publisher
    from halfspace_verification.reports.terminal import note, progress_bar
    from halfspace_verification.reports.verdicts import rendering
    from halfspace_verification.running.cluster import on_cluster
    from halfspace_verification.running.expected_failures import (
        read_entries,
        with_expected_failures,
    )
    from halfspace_verification.running.runner import Resources
    from halfspace_verification.user_files import Definitions, read_definitions

    reads = checkpoint, file, expected_failures, data
    publisher = Publisher(
        "verify", reads=reads, json=json, html=html, csv=csv, latex=latex, junit=junit
    )
    entries = read_entries(expected_failures) if expected_failures else []
    names = [*(claims or ()), *(only or ())]
    defined = read_definitions(file) if file else Definitions()
    replay, population = [f"--file={file}"] if file else [], None
    if data:
        from halfspace_verification.labs.population import read_population

        population = read_population(data, reading, note)
        replay += [f"--data={data}", *as_options(reading)]
    elif stray := as_options(reading):
        raise BadInput(f"{stray[0]} says how to read --data, which is not given")
    setting = Setting(
        profile,
        read_overrides(constant or []),
        population=population,
        conjectures=defined.conjectures,
        learners=defined.learners,
        distributions=defined.distributions,
        target=None if target is None else Target.parse(target),
        schedule=schedule,
    )
    time_budget = math.inf if seconds is None else seconds
    resources = Resources(jobs, None, time_budget, trials or math.inf, checkpoint, timeout, note)
    with ExitStack() as stack:
        if scheduler:
            resources = stack.enter_context(on_cluster(scheduler, resources))
        report = library.verify(
            names,
            setting=setting,
            seed=seed,
            resources=resources,
            progress=stack.enter_context(progress_bar("checks")),
            replay_options=replay,
        )
    narrowed = names or data or target or setting.own_claims
    report = with_expected_failures(report, entries, complete=not narrowed)
    shown = rendering(report, setting.own_claims, every_check=checks or bool(narrowed))
    raise typer.Exit(publisher.publish(shown))
