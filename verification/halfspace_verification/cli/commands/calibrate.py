"""`halfspace calibrate`."""

from typer import Exit

from halfspace_verification.cli.options import JobsOption, JsonOption, SeedOption


def calibrate(seed: SeedOption = 0, jobs: JobsOption = None, json: JsonOption = None) -> None:
    """Fit the constants of `--schedule empirical` afresh."""
    from halfspace_verification.empirical import calibration
    from halfspace_verification.reports.calibration import study_of
    from halfspace_verification.reports.publisher import Publisher
    from halfspace_verification.reports.terminal import progress_bar

    publisher = Publisher("calibrate", json=json)
    with progress_bar("algorithms") as progress:
        found = calibration.calibrate(seed, jobs, progress)
    raise Exit(publisher.publish(study_of(found).rendering()))
