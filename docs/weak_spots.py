"""Search for where each learner is weakest, and store it for the checks of the full profile.

python docs/weak_spots.py [LEARNER]...

It also rewrites the table of the cuts in statistics.md.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from findings import DOCS, fill, markdown

from halfspace_spec.parameters.target import SMALL, Target
from halfspace_verification.checks.biting import FOR_ACCURACY, FOR_REPLICABILITY, first_affordable
from halfspace_verification.checks.weak_spots import FILE, SPOTS, Spot
from halfspace_verification.distributions.panel import LEAST_DIMENSION, WIDEST
from halfspace_verification.learners import all_learners, learner_named
from halfspace_verification.learners.record import Learner
from halfspace_verification.running.trials import Trials
from halfspace_verification.running.workers import Workers
from halfspace_verification.search.hardest import GUARANTEE, limit_of
from halfspace_verification.search.least_samples import Tuner
from halfspace_verification.search.rates import Sampling
from halfspace_verification.search.searches import DIMENSION

CUTS = tuple(m * 10**e for e in range(8) for m in (1, 1.5, 2, 3, 5, 7))[1:]
"""The factors by which a schedule's samples are cut."""

CLEARLY = 1.2
"""A cut counts once the model's rate is this many times its limit, which a check can then show."""


def spots(learner: Learner) -> Iterator[Spot]:
    def at(kind: str, targets: Sequence[Target], **more: object) -> Spot:
        target = first_affordable(targets, learner.scheduler("sharp"))
        d = LEAST_DIMENSION if learner.rounds_every_coordinate else WIDEST
        return Spot(kind=kind, target=target.label, dimension=d, **more)

    # Near ρ a verdict takes thousands of pairs, so this one is at a target with short runs.
    hardest = leaders(learner, at("proved", FOR_REPLICABILITY[1:]))
    yield worst(learner, hardest)
    yield least_accurate(
        learner, [at("proved", FOR_ACCURACY[i:], outcome="inaccurate") for i in (0, 1)]
    )

    # The hardest distribution moves with the cut, so it is sought again where the last one failed.
    start = (at("slack", FOR_REPLICABILITY, cut=64, outcome=each) for each in GUARANTEE)
    known = [each for spot in start for each in leaders(learner, spot)[:2]]
    known += leaders(learner, least_cut(learner, known))
    yield least_cut(learner, known)

    tuner = Tuner(learner, learner.knobs, lambda _: [SMALL], DIMENSION, Trials(Workers(), jobs=1))
    shape, size = tuner.least().choice
    fixed = {"target": SMALL.label, "dimension": DIMENSION, "cut": 4, "tuned": (dict(shape), size)}
    both = (Spot(kind="quarter-of-the-least", outcome=o, **fixed) for o in GUARANTEE)
    yield worst(learner, [each for spot in both for each in leaders(learner, spot)])


def leaders(learner: Learner, spot: Spot) -> list[Spot]:
    found = spot.search(learner).finalists(spot.outcome)
    return [
        spot.model_copy(update={"distribution": e.distribution.name, "place": e.place})
        for e in found
    ]


def worst(learner: Learner, among: Sequence[Spot], trials: int = 4000) -> Spot:
    def measured(spot: Spot) -> Spot:
        search = spot.search(learner)
        runs = search.experiment(search.found_again(spot.distribution, spot.place), spot.outcome)
        rate = Sampling(runs, spot.outcome, search.trials, "weak spots").fixed(trials).mean
        return spot.model_copy(
            update={"excess": round(rate / limit_of(search.target, spot.outcome), 3)}
        )

    return max(map(measured, among), key=lambda spot: spot.excess)


def least_accurate(learner: Learner, choices: Sequence[Spot]) -> Spot:
    """At a small τ, a search that we cut short fails by that alone, which shows nothing."""
    first, second = choices
    found = worst(learner, leaders(learner, first))
    if found.search(learner).with_margin and found.excess > 0.5:
        return worst(learner, leaders(learner, second))
    return found


def least_cut(learner: Learner, known: Sequence[Spot]) -> Spot:
    for cut in CUTS:
        spot = worst(learner, [each.model_copy(update={"cut": cut}) for each in known], trials=256)
        if spot.excess > 1 and (spot := worst(learner, [spot])).excess >= CLEARLY:
            return spot
    raise SystemExit(f"no cut makes {learner.id} fail")


def table() -> str:
    rows = []
    for name, found in SPOTS.validate_json(FILE.read_bytes()).items():
        learner, by_kind = learner_named(name), {each.kind: each for each in found}
        slack, quarter = by_kind["slack"], by_kind["quarter-of-the-least"]
        target = Target.parse(slack.target)
        samples = learner.scheduler("sharp")(target, slack.dimension).parameters.samples
        cut = f"{slack.cut:,g}"
        rows.append((f"`{learner.claim}`", target, f"{samples:,}", cut, rate(slack), rate(quarter)))
    headings = "Claim", "Target", "Samples", "Refuted when cut by", "Rate then"
    return markdown((*headings, "Rate at a quarter of the least"), rows)


def rate(spot: Spot) -> str:
    limit = limit_of(Target.parse(spot.target), spot.outcome)
    event = "disagreement" if spot.outcome == "disagree" else "failure"
    return f"{event} {spot.excess * limit:.2f}"


if __name__ == "__main__":
    able = [each for each in all_learners().values() if each.cut and each.model and each.knobs]
    for each in map(learner_named, sys.argv[1:]) if sys.argv[1:] else able:
        found = {each.id: list(spots(each))}
        print(found, flush=True)
        merged = SPOTS.validate_json(FILE.read_bytes()) | found
        text = SPOTS.dump_json(dict(sorted(merged.items())), indent=1, exclude_defaults=True)
        Path(str(FILE)).write_bytes(text + b"\n")
    fill(DOCS / "statistics.md", "cuts", table())
