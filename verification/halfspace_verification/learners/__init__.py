"""One record for each learner. A module here that defines `LEARNERS` is found by itself."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from halfspace_spec.discovery import each_module_of, modules_of
from halfspace_spec.errors import ParameterOutOfRange
from halfspace_spec.parameters.learner import Parameters
from halfspace_spec.table_1_1 import TABLE_1_1
from halfspace_verification.learners.record import Learner


@cache
def all_learners() -> dict[str, Learner[Any]]:
    """By id: those of Table 1.1 in its order, and then the others."""
    found = {e.id: e for module in modules_of(__name__) for e in getattr(module, "LEARNERS", ())}
    return {name: found[name] for name in [*TABLE_1_1, *sorted(found.keys() - TABLE_1_1.keys())]}


def learner_named(name: str | int) -> Learner[Any]:
    """By its id, by the id of its claim, or by the paper's number for it."""
    for each in all_learners().values():
        if str(name) in (each.id, each.claim, str(each.name)):
            return each
    known = ", ".join(sorted(str(each.name) for each in all_learners().values()))
    raise ParameterOutOfRange(f"algorithm must be one of {known}, not {name}")


def title_of(name: str | int) -> str:
    """A user's learner has no title but its name."""
    titles = {key: each.title for each in all_learners().values() for key in (each.id, each.name)}
    return titles.get(name, str(name))


def learner_of(parameters: Parameters) -> Learner[Any]:
    """A learner that runs on these parameters. Those that share a type run alike."""
    return _taking(type(parameters))


@cache
def _taking(kind: type) -> Learner[Any]:
    """The search stops at the first, since some modules are slow to load."""
    modules = each_module_of(__name__)
    found: Iterator[Learner[Any]] = (e for m in modules for e in getattr(m, "LEARNERS", ()))
    if ours := next((each for each in found if each.takes is kind), None):
        return ours
    from halfspace_verification.learners.users import ANY_USERS

    return ANY_USERS
