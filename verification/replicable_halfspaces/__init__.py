"""Replicable learning of large-margin halfspaces: the paper's algorithms, and a harness for yours.

A learner is *replicable* if two runs, on independent samples and with the same random numbers,
nearly always return the same hypothesis.

    the paper        claim, verify, plan, Target, constants, scaling, compare
    your own ideas   the decorators learner, distribution and conjecture; load_witness; conform
    steps            svm, batch_svms, jl_matrix, ak_round, project_round_lift
    distributions    pair, star, simplex, geometric_simplex, axes, band, noise, sphere,
                     named_distributions
    data files       learn, predict, ReplicableHalfspace

Each name loads when it is first used. docs/python.md is the manual.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

__all__ = [
    "ReplicableHalfspace",
    "Target",
    "ak_round",
    "axes",
    "band",
    "batch_svms",
    "claim",
    "compare",
    "conform",
    "conjecture",
    "constants",
    "distribution",
    "geometric_simplex",
    "jl_matrix",
    "learn",
    "learner",
    "load_witness",
    "named_distributions",
    "noise",
    "pair",
    "plan",
    "predict",
    "project_round_lift",
    "scaling",
    "simplex",
    "sphere",
    "star",
    "svm",
    "verify",
]

# No module of this package may have one of these names: importing it would replace the function.
_HOMES = {
    "halfspace_spec.parameters.target": "Target",
    "halfspace_verification.comparison.study": "compare",
    "halfspace_verification.conformance.suite": "conform",
    "halfspace_verification.conjectures": "conjecture",
    "halfspace_verification.constants.survey": "constants",
    "halfspace_verification.distributions.named": "named_distributions",
    "halfspace_verification.distributions.users": "distribution",
    "halfspace_verification.distributions.witnesses": "load_witness",
    "halfspace_verification.empirical.scaling": "scaling",
    "halfspace_verification.labs.estimator": "ReplicableHalfspace",
    "halfspace_verification.labs.learning": "learn",
    "halfspace_verification.labs.predicting": "predict",
    "halfspace_verification.learners.users": "learner",
    "halfspace_verification.planning": "plan",
    "halfspace_verification.verify": "verify",
    "replicable_halfspaces.claims": "claim",
    "replicable_halfspaces.populations": (
        "pair star simplex geometric_simplex axes band noise sphere"
    ),
    "replicable_halfspaces.steps": "svm batch_svms jl_matrix ak_round project_round_lift",
}

_NAMES_AT_HOME = {"constants": "survey"}

if TYPE_CHECKING:
    from halfspace_spec.parameters.target import Target
    from halfspace_verification.comparison.study import compare
    from halfspace_verification.conformance.suite import conform
    from halfspace_verification.conjectures import conjecture
    from halfspace_verification.constants.survey import survey as constants
    from halfspace_verification.distributions.named import named_distributions
    from halfspace_verification.distributions.users import distribution
    from halfspace_verification.distributions.witnesses import load_witness
    from halfspace_verification.empirical.scaling import scaling
    from halfspace_verification.labs.estimator import ReplicableHalfspace
    from halfspace_verification.labs.learning import learn
    from halfspace_verification.labs.predicting import predict
    from halfspace_verification.learners.users import learner
    from halfspace_verification.planning import plan
    from halfspace_verification.verify import verify
    from replicable_halfspaces.claims import claim
    from replicable_halfspaces.populations import (
        axes,
        band,
        geometric_simplex,
        noise,
        pair,
        simplex,
        sphere,
        star,
    )
    from replicable_halfspaces.steps import (
        ak_round,
        batch_svms,
        jl_matrix,
        project_round_lift,
        svm,
    )

    __version__: str
else:  # Type checkers do not see this, so they report a misspelt name.

    def __getattr__(name):
        if name == "__version__":
            return _import_module("importlib.metadata").version("replicable-halfspaces")
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        (home,) = (home for home, names in _HOMES.items() if name in names.split())
        found = getattr(_import_module(home), _NAMES_AT_HOME.get(name, name))
        return globals().setdefault(name, found)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
