"""`halfspace verify`, for Python callers."""

import gc
import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from halfspace_spec.discovery import modules_of
from halfspace_spec.errors import UnknownClaim
from halfspace_spec.parameters.target import Target
from halfspace_verification.core.check import Check, lies_under
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.implementations import Fast
from halfspace_verification.registry import CHECKS, Setting, only, select
from halfspace_verification.results import Report, among
from halfspace_verification.running.judging import Replay
from halfspace_verification.running.runner import Progress, Resources, command, run
from halfspace_verification.running.workers import Workers, cores

if TYPE_CHECKING:
    from halfspace_verification.conjectures import Conjecture
    from halfspace_verification.distributions.distribution import Distribution
    from halfspace_verification.learners.users import UserLearner

Subject: TypeAlias = "str | Conjecture | UserLearner | Distribution"

MOST_PROCESSES = 8
"""For a run of every check, unless `jobs` asks for more. Each loads the libraries for itself."""


def verify(
    claims: "Sequence[Subject] | Subject" = (),
    *,
    file: Path | str | None = None,
    target: Target | None = None,
    setting: Setting | None = None,
    seed: int = 0,
    resources: Resources | None = None,
    implementation: Implementation | None = None,
    progress: Progress | None = None,
    replay_options: Sequence[str] = (),
) -> Report:
    """Run the checks of these claims, and return a report with one result for each.

    A claim is named by its id, or by that of one check. A function marked with `@learner`,
    `@distribution` or `@conjecture` may stand among them, and `file` adds all that a Python file
    defines. With no names it runs what was added or altered, or else everything.

    `target` is where learners are judged. `setting` holds all that decides which checks there are,
    and `resources` the workers and budgets. `replay_options` are the command-line options that
    load the setting's data.
    """
    given = (
        list(claims) if isinstance(claims, Iterable) and not isinstance(claims, str) else [claims]
    )
    names = [each for each in given if isinstance(each, str)]
    setting = replace(setting or Setting(), target=target) if target else setting or Setting()
    if file or len(names) < len(given):
        from halfspace_verification.user_files import with_definitions

        functions = [each for each in given if not isinstance(each, str)]
        setting, own = with_definitions(setting, functions, file)
        names += [
            each for each in own if names and not any(n.startswith(f"{each}/") for n in names)
        ]
        replay_options = [f"--file={file}", *replay_options] if file else replay_options
    resources, subject = resources or Resources(), implementation or Fast()
    replay = _replay(setting, seed, resources, subject, replay_options)
    with Workers(resources.executor, resources.timeout) as workers:
        if setting.target or setting.learners or setting.distributions:
            from halfspace_verification.checks.own_runs import OwnRuns

            stages = OwnRuns(setting, seed, resources, subject, replay, workers, progress)
            results = stages.results(names)
        else:
            names = names or [*setting.own_claims, *setting.population_checks]
            jobs = min(resources.jobs or MOST_PROCESSES, cores())
            # A user's implementation may hold what cannot be sent, such as a running program.
            if not names and jobs > 1 and type(subject) is Fast and not resources.executor:
                resources = replace(resources, jobs=jobs)
                workers.move_to_processes(jobs, _load_checks)
            every = select([name.partition("/")[0] for name in names], setting)
            checks = _named(every, names, setting)
            results = run(checks, subject, seed, resources, replay, progress, workers)
            results = among((each.claim for each in every), results)
    return Report(seed=seed, profile=setting.profile, overrides=setting.overrides, results=results)


def _named(checks: Sequence[Check], names: Sequence[str], setting: Setting) -> list[Check]:
    """For an id of the other profile, the nearest ids would mislead."""
    for name in names:
        if not any(lies_under(each.id, name) for each in checks):
            other = replace(setting, profile="quick" if setting.full else "full")
            if any(lies_under(each.id, name) for each in select([name.partition("/")[0]], other)):
                raise UnknownClaim(f"the check {name!r} runs only with --profile {other.profile}")
    return only(checks, names)


def _load_checks() -> None:
    """A process does this while the checks are being built. Modules hold no garbage to look for."""
    gc.disable()
    modules_of(CHECKS)
    gc.freeze()
    gc.enable()


def _replay(
    setting: Setting, seed: int, resources: Resources, subject: Implementation, files: Sequence[str]
) -> Replay:
    options = ["--profile", setting.profile, "--seed", str(seed), *files]
    options += [f"--constant={override}" for override in setting.overrides]
    if target := setting.target:
        options += ["--target", ",".join(map(str, astuple(target))), "--schedule", setting.schedule]
    if resources.trials < math.inf:
        options += ["--trials", str(math.ceil(resources.trials))]
    ours = command("halfspace verify {} " + shlex.join(options))
    from_python = setting.definitions and not any(each.startswith("--file=") for each in files)

    def replay(check: str, ran_subject: bool) -> str:
        """The command line can run only the fast path and a file, so the rest replays in Python."""
        theirs = ran_subject and type(subject) is not Fast
        if not (theirs or from_python):
            return ours(check, ran_subject)
        given = f", implementation={type(subject).__name__}()" if theirs else ""
        given += "" if setting == Setting() else ", setting=setting"
        given += ", resources=resources" if "--trials" in options else ""
        return f"verify([{check!r}]{given}, seed={seed})"

    return replay
