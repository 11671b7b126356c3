"""The least samples of a learner (docs/comparison.md).

They are the least that were found, over its knobs, at which the upper confidence bound of each rate
is at most its limit ÷ the slack, on fresh trials, on every distribution that the search for the
hardest has found. Tuning and that search take turns. Both are heuristics; the bounds are valid.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.parameters.target import Target
from halfspace_verification.core.streams import trial_stream
from halfspace_verification.distributions.adversaries import lopsided_pair
from halfspace_verification.distributions.distribution import Distribution
from halfspace_verification.distributions.hard import noise
from halfspace_verification.learners.record import Knobs, Learner, Shape
from halfspace_verification.running.trials import Halted, Trials
from halfspace_verification.search.bisection import RESOLUTION, Choice, Demand, Demands
from halfspace_verification.search.hardest import Outcome, Search
from halfspace_verification.search.knob_moves import onward, random_moves, single_moves
from halfspace_verification.search.rates import Rate, Sampling

PROPOSALS = 24

MODEL_EVENTS, LITERAL_EVENTS = 100, 30
"""A test in tuning runs at most this many trials ÷ the rate's limit."""

PATIENCE = 25
"""A confirmation runs at most so many times the trials of a test."""

ROUNDS, ALPHA = 20, 0.01
"""The chance of confirming a choice at which some rate does not keep the slack is at most `ALPHA`.

A round is accepted only if every bound is low enough, that of the worst rate included. So the
rounds share this budget, and the rates of one round need not.
"""

SETBACKS = 4
"""A round of literal runs is a setback if it finds a new rate over ρ or δ itself. Each makes later
rounds search once more, since narrow failures are easily missed. So many end the search."""

MENDS = 60
"""The moves that are tried where no number of samples makes the knobs pass."""

MOST_SAMPLES, MOST_LITERAL_CELLS = 10**12, 1 << 21
"""No model is tried on more samples, and no literal run on more samples × d than it declares or
than this."""

NEAR = 1.3
"""A round that ends within this factor of the last one's samples needs little tuning."""

GOOD_GAIN = 1.1
"""A move that saves this factor shows that the knobs were far off, so the count starts again."""


@dataclass(frozen=True)
class Least:
    choice: Choice
    rates: dict[Demand, Rate]
    """All are confirmed, on trials that played no part in the choice."""

    def worst(self, target: Target) -> dict[Outcome, tuple[Distribution, Rate]]:
        rising = sorted(self.rates.items(), key=lambda each: each[1].estimate)
        return {d.outcome: (d.on, rate) for d, rate in rising if d.target == target}


class NoneFound(Exception):
    """No choice was confirmed. The message says what stood in the way."""


@dataclass
class Tuner:
    """One search. What it finds depends on the seed of its trials, and never on the workers."""

    learner: Learner[Any]
    knobs: Knobs[Any]
    targets: Callable[[Choice], Sequence[Target]]
    """One choice must serve them all. They may move with it, as the jumps of a schedule do."""
    dimension: int
    trials: Trials
    size: int = 1
    """Where the search starts."""
    also_on: Sequence[Distribution] = ()
    proposals: int = PROPOSALS
    events: int = 0
    """By default, `MODEL_EVENTS` or `LITERAL_EVENTS`."""
    finalists: int = 1
    """So many of the hardest distributions are confirmed, for each target and outcome."""

    def least(self) -> Least:
        """Raises `NoneFound`, or `Halted` if the learner breaks as it is declared."""
        demands, winners, setbacks = self._demands, [self._first()], 0
        for turn in range(1, ROUNDS):
            winners.append(choice := self._improved(self._passing(winners, turn), winners, turn))
            try:
                if turn == 1 and self._proposals:
                    self._explore(choice, turn)
                    continue
                known, rates = set(demands.aims), self._confirm(choice, turn, 1 + setbacks)
            except Halted as stop:
                demands.note(stop, choice)
                demands.rejected.append(choice._replace(size=2 * choice.size))
                continue
            unmet = {demand: rate for demand, rate in rates.items() if not rate.confirmed}
            if not unmet:
                return Least(choice, rates)
            demands.rejected.append(choice)
            for demand, rate in unmet.items():
                demands.tighten(choice, demand, rate.estimate)
            new = (rate for demand, rate in unmet.items() if demand not in known)
            setbacks += not self.learner.model and any(e.estimate > e.limit for e in new)
            if setbacks == SETBACKS:
                break
        raise NoneFound(
            f"none of {turn} rounds of tuning was confirmed. In the last, {demands.obstacle}"
        )

    def parameters(self, choice: Choice, target: Target) -> Parameters:
        built: Parameters = self.knobs.build(choice.shape, target, self.dimension, choice.size)
        return built

    def _first(self) -> Choice:
        """Meet the hardest distributions once before any knob is turned.

        A model declares no samples, so it starts where it keeps the first of its guarantees.
        """
        demands, choice = self._demands, self._start
        target = demands.priced_at[0]
        usual = [lopsided_pair(target.tau, target.epsilon), noise(min(self.dimension, 16))]
        for outcome in self._outcomes:
            for on in (*usual, *self.also_on):
                if outcome == "disagree" or on.has_margin(target.tau):
                    demands.add(Demand(target, on, outcome))
                    if not self.learner.model:
                        self.trials.draw(self._search(choice, target).experiment(on, outcome), 0)
            if self.learner.model and outcome == self._outcomes[0]:
                most = demands.largest(choice.shape, self._most)
                choice = demands.sized(choice, self._most) or most
        self._explore(choice, 0)
        return choice

    def _explore(self, choice: Choice, turn: int) -> None:
        targets = self.targets(choice)
        for demand in self._hardest(choice, targets[:: math.ceil(len(targets) / 5)], f"{turn}"):
            self._demands.add(demand)

    def _hardest(self, choice: Choice, targets: Sequence[Target], name: str) -> Iterator[Demand]:
        seed = int(trial_stream(self.trials.seed, f"hardest-{name}", 0).integers(1 << 62))
        for target in targets:
            search = replace(self._search(choice, target), trials=replace(self.trials, seed=seed))
            for outcome, found in search.leaders(self._outcomes).items():
                yield from (Demand(target, on, outcome) for on in found[: self.finalists])

    def _confirm(self, choice: Choice, turn: int, searches: int) -> dict[Demand, Rate]:
        """The known demands go first, so that a round that fails on them is short."""

        def fresh(demand: Demand) -> Rate:
            target, on, outcome = demand
            runs = self._search(choice, target).experiment(on, outcome)
            sampling = Sampling(runs, outcome, self.trials, f"confirm-{turn}/{target}", chunk=0)
            most = PATIENCE * self._demands.events / demand.limit
            return sampling.settled(on.name, demand.limit, most, ALPHA / ROUNDS)

        rates = {}
        for demand in self._demands.aims:
            rates[demand] = fresh(demand)
            if not rates[demand].confirmed:
                return rates
        for search in range(searches):
            if all(rate.confirmed for rate in rates.values()):
                found = self._hardest(choice, self.targets(choice), f"{turn}/{search}")
                rates |= {demand: fresh(demand) for demand in found if demand not in rates}
        return rates

    def _passing(self, winners: Sequence[Choice], turn: int) -> Choice:
        """A choice that passes the demands as they now are, as near the last winner as may be."""
        demands, last = self._demands, winners[-1]
        near = NEAR * demands.samples(last)
        for samples in dict.fromkeys((min(2 * near, self._most), self._most)):
            best = demands.sized(last, samples)
            # Earlier winners stand by, since a new demand may undo the last.
            for shape in {tuple(e.shape.items()): e.shape for e in winners[-2::-1]}.values():
                if shape != last.shape:
                    best = demands.within(shape, self._under(best, samples)) or best
            if (fewer := self._under(best, samples)) > near:
                # A shape that has just failed is mostly mended by one short step.
                moves = single_moves(self.knobs, last.shape, only_short=best is not None)
                best = next(filter(None, (demands.within(e, fewer) for e in moves)), best)
            if best:
                return best
        return self._mended(last, turn)

    def _improved(self, best: Choice, winners: Sequence[Choice], turn: int) -> Choice:
        """Try proposals until so many in a row have brought no good gain."""
        demands, move = self._demands, self._moves(f"proposals-{turn}")
        far = turn < 3 or demands.samples(best) > NEAR * demands.samples(winners[-1])
        left = count = self._proposals // (2 if far else 8)
        while (left := left - 1) >= 0:
            shape, before = move(best.shape), demands.samples(best)
            while found := demands.within(shape, demands.samples(best) / RESOLUTION):
                best, shape = found, onward(self.knobs, best.shape, shape)
            if before > GOOD_GAIN * demands.samples(best):
                left = count
        return best

    def _mended(self, last: Choice, turn: int) -> Choice:
        """More samples do not mend every shape. Walk to one that fails by less, until it passes."""
        demands, move = self._demands, self._moves(f"mending-{turn}")
        best = demands.largest(last.shape, self._most)
        for _ in range(MENDS if self.knobs.start else 0):
            moved = demands.largest(move(move(best.shape)), self._most)
            if demands.passed_by(moved):
                return demands.sized(moved._replace(size=last.size), self._most) or moved
            best = min(moved, best, key=demands.excess)
        demands.passed_by(best)
        raise NoneFound(f"even {demands.obstacle}")

    def _under(self, best: Choice | None, samples: float) -> float:
        """The most samples that would be a gain on `best`, if there is one."""
        return self._demands.samples(best) / RESOLUTION if best else samples

    def _search(self, choice: Choice, target: Target) -> Search:
        parameters = self.parameters(choice, target)
        return Search(
            self.learner, parameters, target, self.trials, self.dimension, for_tuning=True
        )

    def _moves(self, name: str) -> Callable[[Shape], Shape]:
        return random_moves(self.knobs, trial_stream(self.trials.seed, name, 0))

    @cached_property
    def _demands(self) -> Demands:
        events = self.events or (MODEL_EVENTS if self.learner.model else LITERAL_EVENTS)
        return Demands(self._search, self.targets(self._start), events)

    @cached_property
    def _most(self) -> float:
        literally = max(MOST_LITERAL_CELLS / self.dimension, self._demands.samples(self._start))
        return MOST_SAMPLES if self.learner.model else literally

    @property
    def _start(self) -> Choice:
        return Choice(self.knobs.start, self.size)

    @property
    def _proposals(self) -> int:
        return self.proposals if self.knobs.start else 0

    @property
    def _outcomes(self) -> list[Outcome]:
        return ["disagree", "inaccurate"] if self.learner.replicable else ["inaccurate"]
