"""`halfspace plan`."""

from typing import Annotated

from typer import Exit, Option

from halfspace_verification.cli.options import JsonOption


def plan(
    algorithm: Annotated[
        str,
        Option(metavar="NAME", help="The paper's 1, 2 or 3; or codebook, private, box, foam, svm."),
    ],
    epsilon: Annotated[str, Option(metavar="E", help="The error allowed, in (0, 1).")],
    tau: Annotated[str, Option(metavar="T", help="The margin of the data, in (0, 1).")],
    delta: Annotated[str, Option(metavar="D", help="The chance of a larger error, in (0, 1).")],
    rho: Annotated[
        str | None, Option(metavar="R", help="The chance that two runs differ, in (0, 1).")
    ] = None,
    samples: Annotated[
        str | None, Option(metavar="N", help="In place of --rho: find the best rho that N buy.")
    ] = None,
    schedule: Annotated[
        str,
        Option(
            metavar="paper|sharp|empirical",
            help="The paper's proof, the best one known here, or measured and not proved.",
        ),
    ] = "sharp",
    dimension: Annotated[
        str | None, Option(metavar="D", help="The number of features.", show_default="up to 2^20")
    ] = None,
    words: Annotated[
        str | None,
        Option(
            metavar="M",
            help="For codebook: the size of a book, which trades time for samples.",
            show_default="4096",
        ),
    ] = None,
    json: JsonOption = None,
) -> None:
    """Find the samples and parameters that a learner needs.

    It also estimates the time of one run, and shows what each step of the proof spends.
    """
    from halfspace_verification import planning
    from halfspace_verification.reports.plan import rendering
    from halfspace_verification.reports.publisher import Publisher

    publisher = Publisher("plan", json=json)
    made = planning.plan(
        algorithm,
        epsilon=epsilon,
        tau=tau,
        delta=delta,
        rho=rho,
        samples=samples,
        schedule=schedule,
        dimension=dimension,
        words=words,
    )
    raise Exit(publisher.publish(rendering(made)))
