"""Search for the distributions on which a learner most often disagrees, and most often errs.

The search is a heuristic, and what it sees decides no verdict: a check runs fresh trials on the
distribution that it returns. docs/your-learner.md describes it.
"""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.target import Target
from halfspace_verification.core.check import Experiment, fresh_seed
from halfspace_verification.core.implementation import Implementation
from halfspace_verification.core.streams import trial_stream
from halfspace_verification.distributions.adversaries import JUST_OVER
from halfspace_verification.distributions.distribution import Distribution, DrawnSample
from halfspace_verification.distributions.finite import Finite
from halfspace_verification.distributions.panel import ANY_DIMENSION, WIDEST, panel, without_margin
from halfspace_verification.distributions.paths import Path, paths, place_of
from halfspace_verification.distributions.placing import Labels, Placement, embedded
from halfspace_verification.learners.record import Learner
from halfspace_verification.running.trials import Trials
from halfspace_verification.runs.literal import GUARANTEES, Case, Trial, literal_runs, pairs_for
from halfspace_verification.search.rates import worth
from halfspace_verification.statistics.tally import Tallies, folded

Outcome = Literal["disagree", "inaccurate"]

GUARANTEE: Mapping[Outcome, str] = {"disagree": "replicability", "inaccurate": "accuracy"}

FOUND = "worst-found"
"""What a check's id calls the distribution that the search returns."""

PLACES = 0.3, 0.55, 0.7, 0.8
"""Where each path is tried, whatever the learner does on it."""

BISECTIONS: tuple[Labels, ...] = "coin", "coin", "by atom"
"""An edge is sought on each path under each of these labellings."""

HALVINGS = 14

STAIRS = 40
"""The runs that move a place on to the middle of its edge."""

HEATS = (8, math.inf), (24, 12), (56, 5)
FINAL = (16, math.inf), (48, 6), (128, 3)
"""In each round of a race: the trials that an entrant has by its end, and how many enter it."""

NUDGES = 0.004, 0.02, 0.07
"""The winner's neighbours lie this far from it along its path."""

MODEL_SCALE = 8
"""A model's trials cost far less than literal ones, so its races have so many times more."""

MODEL_SAMPLES = 10**4
"""A model's paths do not move with the samples, so that it can reuse what it has solved."""

LOSS = "loss"


@dataclass(eq=False)
class Candidate:
    """A place on a path, under one placement."""

    path: Path
    place: float
    placement: Placement | None
    """A model has the same law under every placement, and gets none."""
    edge: "Edge | None" = None
    tallies: Tallies = field(default_factory=dict)
    chunks: int = 0

    @cached_property
    def distribution(self) -> Finite:
        found = self.path.at(self.place)
        return self.placement.of(found) if self.placement else found

    def moved(self, place: float) -> "Candidate":
        return Candidate(self.path, min(max(place, 0.0), 1.0), self.placement)

    def score(self, outcome: Outcome) -> float:
        """Among distributions on which no run failed yet, the one that came nearest leads."""
        near = self.tallies[LOSS].mean if outcome == "inaccurate" and LOSS in self.tallies else 0
        return self.tallies[outcome].mean + near / 1000


@dataclass(frozen=True)
class Edge:
    """Under the shared seed, the learner gives `output` just before the edge."""

    seed: str
    output: int


@dataclass(frozen=True)
class Search:
    learner: Learner[Any]
    parameters: Parameters
    target: Target
    trials: Trials
    dimension: int = WIDEST
    """The most that a distribution may have."""
    for_tuning: bool = False
    """Run the learner in just that dimension, and as its model if it has one. A model shows no
    outputs, so no edge is sought."""
    with_margin: bool = False
    """Try only distributions with margin τ."""

    def hardest(self, outcomes: Sequence[Outcome]) -> dict[Outcome, Finite]:
        """For each outcome, the worst found. That for `inaccurate` has margin τ."""
        return {outcome: found[0] for outcome, found in self.leaders(outcomes).items()}

    def leaders(self, outcomes: Sequence[Outcome]) -> dict[Outcome, list[Finite]]:
        """The same, with the runners-up."""
        entrants = [*self._fixed(), *self._unusual(), *self._edges(outcomes)]
        return {o: [each.distribution for each in self._final(entrants, o)] for o in outcomes}

    def finalists(self, outcome: Outcome) -> list[Candidate]:
        """For a model. The name and the place of one are enough for `found_again`."""
        return self._final([*self._fixed()], outcome)

    def found_again(self, name: str, place: float) -> Finite:
        moving = (path.at(place) for path in self._paths)
        fixed = (each.distribution for each in self._fixed())
        return next(each for each in chain(moving, fixed) if each.name == name)

    def experiment(self, on: Distribution, outcome: Outcome = "disagree") -> Experiment:
        """Accuracy alone takes one run to a trial."""
        if self._has_model:
            assert self.learner.model and isinstance(on, Finite)
            return self.learner.model(self.parameters, self.target, on, self.dimension)
        if self.for_tuning and isinstance(on, Finite) and on.dimension < self.dimension:
            on = embedded(on, self.dimension)
        case, runs = Case(self.parameters, self.target, on), 2 if outcome == "disagree" else 1
        scores = {**GUARANTEES, LOSS: _loss} if isinstance(on, Finite) else GUARANTEES
        return literal_runs(f"search/{self.learner.id}", case, pairs_for(case), runs, scores)

    @property
    def _has_model(self) -> bool:
        return self.for_tuning and self.learner.model is not None

    @property
    def _room(self) -> int:
        return (
            room_for(self.learner, self.dimension)
            if self._has_model
            else min(self.dimension, WIDEST)
        )

    @cached_property
    def _paths(self) -> list[Path]:
        samples = MODEL_SAMPLES if self._has_model else self.parameters.samples
        return paths(self.target, samples, min(self.dimension, WIDEST))

    def _placement(self, name: str) -> Placement | None:
        seed, d = int(self._stream(name).integers(1 << 62)), self.dimension
        return (
            None if self._has_model else Placement(seed, dimension=d if self.for_tuning else None)
        )

    def _stream(self, name: str) -> Generator:
        return trial_stream(self.trials.seed, f"search/{self.learner.id}/{name}", 0)

    def _fixed(self) -> Iterator[Candidate]:
        for has_margin, members in ((True, panel), (False, without_margin)):
            for each in members(self.target, self._room):
                still = Path(partial(lambda fixed, _: fixed, each), has_margin, moves=False)
                yield Candidate(still, 0, self._placement(each.name))
        for number, path in enumerate(self._paths):
            for place in PLACES:
                yield Candidate(path, place, self._placement(f"{number}/{place}"))

    def _unusual(self) -> Iterator[Candidate]:
        """Few atoms, along an axis or the diagonal, in many dimensions, or with lopsided labels."""
        room, (pair, arc, simplex, *_) = self.dimension, self._paths
        over_epsilon = place_of(float(JUST_OVER * self.target.epsilon), self.parameters.samples)
        half_seen = place_of(math.log(2) / self.parameters.samples, self.parameters.samples)
        places = (pair, half_seen), (pair, over_epsilon), (pair, 0.7), (arc, 0.0), (simplex, 0.8)
        for number, (path, place) in enumerate(places):
            if usual := self._placement(f"unusual/{number}"):
                for placement in (
                    replace(usual, direction="axis"),
                    replace(usual, dimension=room),
                    replace(usual, direction="diagonal", dimension=room),
                    replace(usual, direction="diagonal", dimension=room, seed=usual.seed + 1),
                    replace(usual, labels="same"),
                    replace(usual, labels="by atom"),
                    replace(usual, labels="by atom", seed=usual.seed + 1),
                ):
                    yield Candidate(path, place, placement)

    def _edges(self, outcomes: Sequence[Outcome]) -> list[Candidate]:
        if self._has_model or "disagree" not in outcomes:
            return []
        tasks = [
            partial(self._bisect, path, f"edge/{number}/{attempt}", labels)
            for number, path in enumerate(self._paths)
            for attempt, labels in enumerate(BISECTIONS)
        ]
        return [each for each in self.trials.together(tasks) if each]

    def _bisect(self, path: Path, name: str, labels: Labels) -> Candidate | None:
        """Under one shared seed the two ends give different outputs, so between them is an edge.

        On it a run may fall either way. Each attempt has its own rotation, and so its own edges.
        """
        rng, placement = self._stream(name), self._placement(f"{name}/rotation")
        start = Candidate(path, 0, placement and replace(placement, labels=labels))
        seed = fresh_seed(rng)
        low, high = 0.0, 1.0
        before, after = (self._output(start.moved(end), seed, rng) for end in (low, high))
        if before == after:
            return None
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            output = self._output(start.moved(middle), seed, rng)
            if output == after or (output != before and rng.random() < 0.5):
                high, after = middle, output
            else:
                low, before = middle, output
        return replace(start.moved((low + high) / 2), edge=Edge(seed, before))

    def _centred(self, near: Candidate) -> Candidate:
        """Bisection ends somewhere in the blur of an edge. A staircase, which steps toward
        whichever side it did not just see, settles where both sides are equally likely."""
        assert near.edge
        rng = self._stream(f"stairs/{near.placement}")
        place, step, last, visited = near.place, 2.0**-HALVINGS, 0, []
        for _ in range(STAIRS):
            before = self._output(near.moved(place), near.edge.seed, rng) == near.edge.output
            way = 1 if before else -1
            step = min(step * (1.8 if way == last else 0.6), NUDGES[1])
            place, last = min(max(place + way * step, 0.0), 1.0), way
            visited.append(place)
        return near.moved(statistics.median(visited[STAIRS // 3 :]))

    def _output(self, at: Candidate, seed: str, rng: Generator) -> int:
        sample = DrawnSample.fresh(at.distribution, rng)
        work = partial(_output, self.parameters, sample, seed)
        return self.trials.call(work, self.parameters)

    def _final(self, entrants: Sequence[Candidate], outcome: Outcome) -> list[Candidate]:
        any_data = outcome == "disagree" and not self.with_margin
        owed = [each for each in entrants if each.path.has_margin or any_data]
        leaders = self._race(owed, outcome, HEATS)
        others = [each.moved(each.place + way * nudge) for each, nudge, way in _nudges(leaders)]
        if outcome == "disagree":
            edges = sorted((e for e in owed if e.edge), key=lambda each: -each.score(outcome))
            others += self.trials.together([partial(self._centred, each) for each in edges[:5]])
        if placement := (best := leaders[0]).placement:
            turns = (replace(placement, seed=placement.seed + turn) for turn in (1, 2, 3))
            others += [Candidate(best.path, best.place, each) for each in turns]
        return self._race([*leaders, *others], outcome, FINAL)

    def _race(
        self, entrants: Sequence[Candidate], outcome: Outcome, rounds: Sequence[tuple[int, float]]
    ) -> list[Candidate]:
        """Successive halving. Rarer events get more trials, in proportion."""
        limit = limit_of(self.target, outcome)
        scale = min(max(1.0, 0.1 / limit), 16) * (MODEL_SCALE if self._has_model else 1)
        left = list(entrants)
        for trials, room in rounds:
            left = left[: int(min(room, len(left)))]
            self.trials.together([partial(self._run, e, outcome, trials * scale) for e in left])
            left.sort(key=lambda each: -each.score(outcome))
        return left

    def _run(self, entrant: Candidate, outcome: Outcome, trials: float) -> None:
        runs = self.experiment(entrant.distribution)
        runs = replace(runs, id=f"search/{runs.id}/{entrant.placement}")
        while not entrant.chunks or worth(entrant.tallies[outcome]) < trials:
            entrant.chunks += 1  # From 1, since a check is the place to draw chunk 0 twice.
            entrant.tallies = folded(entrant.tallies, self.trials.draw(runs, entrant.chunks))


def limit_of(target: Target, outcome: Outcome) -> float:
    return float(target.rho if outcome == "disagree" else target.delta)


def room_for(learner: Learner[Any], dimension: int) -> int:
    """The most dimensions of a distribution that the learner's model is put to."""
    if dimension <= WIDEST or learner.rounds_every_coordinate or not learner.model:
        return min(dimension, WIDEST)
    return ANY_DIMENSION


def _nudges(leaders: Sequence[Candidate]) -> Iterator[tuple[Candidate, float, int]]:
    for each in [each for each in leaders if each.path.moves][:1]:
        yield from ((each, nudge, way) for nudge in NUDGES for way in (-1, 1))


def _output(
    parameters: Parameters, sample: DrawnSample, seed: str, implementation: Implementation
) -> int:
    return hash(implementation.learn(parameters, [sample], seed)[0].direction)


def _loss(case: Case, trials: Sequence[Trial], _: Generator) -> ArrayLike:
    """Minus the cosine that all but ε of the mass keep. At 0 or more, a run is inaccurate."""
    on = case.distribution
    assert isinstance(on, Finite)
    cosines = np.array([each.outputs[0].weights for each in trials]) @ on.units.T
    order = cosines.argsort(axis=1)
    within = (on.probabilities[order].cumsum(axis=1) <= float(case.target.epsilon)).sum(axis=1)
    rows = np.arange(len(trials))
    return -cosines[rows, order[rows, np.minimum(within, len(on.atoms) - 1)]]  # type: ignore[no-any-return]
