"""Find the checks of the claims that were asked for."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Literal

from halfspace_spec import catalogue
from halfspace_spec.claim import Claim
from halfspace_spec.discovery import modules_mentioning, modules_of
from halfspace_spec.errors import BadInput
from halfspace_spec.parameters.numbers import read_number
from halfspace_spec.parameters.target import Target
from halfspace_verification.conjectures import Conjecture
from halfspace_verification.core.check import Check, lies_under
from halfspace_verification.core.user_code import code_of
from halfspace_verification.learners import all_learners

if TYPE_CHECKING:
    from halfspace_verification.distributions.distribution import Distribution
    from halfspace_verification.distributions.finite import Finite
    from halfspace_verification.learners.users import UserLearner

Profile = Literal["quick", "full"]

CHECKS = "halfspace_verification.checks"


@dataclass(frozen=True)
class Setting:
    """What decides which checks there are. The seed and the workers do not."""

    profile: Profile = "quick"
    constants: Mapping[str, Mapping[str, Fraction]] = field(default_factory=dict)
    """Constants to override, by claim id and then by name."""
    population: "Finite | None" = None
    """A user's data, to stand in for the built-in real data."""
    conjectures: Sequence[Conjecture] = ()
    target: Target | None = None
    """If given, our learners are run literally at this target, in place of their usual checks."""
    schedule: str = "sharp"
    """The schedule that meets `target`."""
    learners: Sequence["UserLearner"] = ()
    distributions: Sequence["Distribution"] = ()
    """They are put under `learners`, and under those of ours whose claims are named."""

    def __post_init__(self) -> None:
        if self.schedule != "sharp" and not self.target:
            raise BadInput(f"the schedule {self.schedule!r} needs a target to meet")
        names = [each.claim.id for each in self.conjectures] + [each.id for each in self.learners]
        names += [each.name for each in self.distributions]
        for name in names:
            if name in catalogue.all_claims():
                raise BadInput(f"your function cannot be named {name}, which is a claim of ours")
            if names.count(name) > 1:
                raise BadInput(
                    f"{names.count(name)} functions are named {name}; rename all but one"
                )

    @property
    def full(self) -> bool:
        return self.profile == "full"

    def claim(self, claim_id: str) -> Claim:
        """Checks take their claim from here, so that an override reaches them."""
        known = self.known_claims
        if claim_id not in known:
            raise catalogue.unknown("claim", claim_id, known)
        return known[claim_id].overridden(self.constants.get(claim_id, {}))

    @property
    def known_claims(self) -> dict[str, Claim]:
        return catalogue.all_claims() | self.definitions

    @cached_property
    def definitions(self) -> dict[str, Claim]:
        """What each of the user's functions is claimed to be."""
        claims = [_stated(e.name, "a distribution", e) for e in self.distributions if code_of(e)]
        claims += [_stated(each.id, "a learner", each) for each in self.learners]
        return {each.id: each for each in (*claims, *(each.claim for each in self.conjectures))}

    @property
    def overrides(self) -> list[str]:
        changed = self.constants.items()
        return [f"{claim}:{name}={v}" for claim, values in changed for name, v in values.items()]

    @property
    def own_claims(self) -> dict[str, Claim]:
        """The claims that the user added or altered."""
        names = [*self.constants, *self.definitions]
        return {name: self.claim(name) for name in names}

    @property
    def population_checks(self) -> list[str]:
        """The ids of the checks on the user's data. With a target there are no others to skip."""
        if not self.population or self.target:
            return []
        checks = select(("theorem-1.3", "theorem-1.4", "theorem-1.6"), self)
        return [check.id for check in checks if f"/{self.population.name}@" in check.id]


def _stated(name: str, title: str, subject: object) -> Claim:
    return Claim(name, title, "conjecture", code_of(subject)[0].function.__doc__ or "", text="")


def read_overrides(texts: Iterable[str]) -> dict[str, dict[str, Fraction]]:
    """`Setting.constants` from texts such as `lemma-2.2:c=3.5`."""
    constants: dict[str, dict[str, Fraction]] = {}
    for text in texts:
        if not (parts := re.fullmatch(r"([^:]+):([^=]+)=(.*)", text)):
            raise BadInput(f"a constant is given as CLAIM:NAME=VALUE, not {text!r}")
        constants.setdefault(parts[1], {})[parts[2]] = read_number(parts[2], parts[3])
    return constants


Builder = Callable[[Setting], Iterable[Check]]

_builders: list[tuple[tuple[str, ...], Builder]] = []


def checks_for(*claim_ids: str) -> Callable[[Builder], Builder]:
    """Register a function that yields checks of these claims. It should only describe them:
    slow work belongs inside `draw` and `decide`, which run on the workers."""

    def register(builder: Builder) -> Builder:
        _builders.append((claim_ids, builder))
        return builder

    return register


def modules_for(claim_ids: Collection[str]) -> list[ModuleType]:
    """Import the modules that may have checks of these claims: all of them take a second to load.

    A module spells out the id of each claim that it checks, unless it checks every learner.
    """
    if any(each.claim in claim_ids for each in all_learners().values()):
        return modules_of(CHECKS)
    return modules_mentioning(CHECKS, f"[\"'](?:{'|'.join(map(re.escape, claim_ids))})[\"'/]")


def select(names: Sequence[str], setting: Setting) -> list[Check]:
    """The checks under each name: a claim id, a check id, or the start of one up to a slash."""
    order = list(setting.known_claims | setting.own_claims)
    wanted = {setting.claim(name.partition("/")[0]).id for name in names} or set(order)
    modules_for(wanted)
    builders = sorted(_builders, key=lambda each: each[1].__module__)
    checks = [
        check
        for claim_ids, build in builders
        if wanted.intersection(claim_ids)
        for check in build(setting)
        if check.claim in wanted
    ]
    for each in setting.conjectures:
        if each.claim.id in wanted:
            checks += each.checks(setting.claim(each.claim.id))
    return only(sorted(checks, key=lambda check: order.index(check.claim)), names)


def only(checks: Sequence[Check], names: Sequence[str]) -> list[Check]:
    """Those of the checks that lie under one of the names; all of them if there are no names."""
    for name in names:
        if not any(lies_under(check.id, name) for check in checks):
            raise catalogue.unknown("check", name, (check.id for check in checks))
    return [c for c in checks if not names or any(lies_under(c.id, name) for name in names)]
