"""The one import, and the import paths that the docs of 0.1.0 showed."""

import ast
import inspect
import pickle
import pkgutil
import pydoc
import re
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import replicable_halfspaces as rh

ROOT = Path(__file__).parents[2]

RELEASED = {
    "halfspace_spec.catalogue": "claim",
    "halfspace_spec.errors": "BadInput",
    "halfspace_spec.laws.pair": "pair_disagreement",
    "halfspace_spec.parameters.target": "Target",
    "halfspace_spec.schedules.printed": "printed",
    "halfspace_spec.schedules.boosting": "",
    "halfspace_spec.schedules.exponents": "",
    "halfspace_spec.schedules.finite_class": "",
    "halfspace_spec.schedules.privacy": "",
    "halfspace_spec.schedules.unknown_margin": "",
    "halfspace_verification.comparison.study": "compare",
    "halfspace_verification.conformance.suite": "conform conform_program",
    "halfspace_verification.conformance.testing": "conformance_tests",
    "halfspace_verification.conjectures": "conjecture",
    "halfspace_verification.constants.survey": "survey",
    "halfspace_verification.empirical.scaling": "scaling",
    "halfspace_verification.implementations": "Fast",
    "halfspace_verification.labs.documents": "as_text",
    "halfspace_verification.labs.estimator": "ReplicableHalfspace",
    "halfspace_verification.labs.learning": "learn",
    "halfspace_verification.labs.predicting": "predict",
    "halfspace_verification.planning": "plan",
    "halfspace_verification.registry": "Setting",
    "halfspace_verification.results": "Report",
    "halfspace_verification.running.runner": "Resources",
    "halfspace_verification.statistics.assertions": "AtMost",
    "halfspace_verification.statistics.power": "smallest_excess trials_needed",
    "halfspace_verification.verify": "verify",
}


@pytest.mark.parametrize("path", RELEASED)
def test_the_import_paths_of_the_first_release_still_work(path):
    module = import_module(path)
    assert all(callable(getattr(module, name)) for name in RELEASED[path].split())


def test_the_import_and_dir_load_nothing():
    code = "import sys, replicable_halfspaces as rh; dir(rh); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in loaded if name.startswith(("halfspace_", "numpy", "sympy"))]


def test_every_name_is_a_documented_callable_even_after_the_modules_are_imported():
    modules = [each.name for each in pkgutil.iter_modules(rh.__path__)]
    assert not set(modules) & set(rh.__all__)
    for module in modules:
        import_module(f"replicable_halfspaces.{module}")
    manual, shown = (ROOT / "docs/python.md").read_text("utf-8"), pydoc.render_doc(rh)
    for name in rh.__all__:
        found = getattr(rh, name)
        assert callable(found) and len(found.__doc__) > 80, name
        assert pickle.loads(pickle.dumps(found)) is found
        assert name in dir(rh) and name in rh.__doc__
        assert f"`{name}" in manual or f"`@{name}" in manual
        assert inspect.getdoc(found).splitlines()[0] in shown


def test_type_checkers_see_the_functions_that_run():
    (block,) = (each for each in ast.parse(inspect.getsource(rh)).body if isinstance(each, ast.If))
    seen = {
        alias.asname or alias.name: getattr(import_module(line.module), alias.name)
        for line in block.body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    }
    assert sorted(seen) == sorted(rh.__all__)
    assert all(getattr(rh, name) is seen[name] for name in seen)


def test_the_version_is_the_projects_and_other_names_are_missing():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert rh.__version__ == project["version"]
    assert not hasattr(rh, "verfiy")


def test_every_library_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    required = [*project["dependencies"], *project["optional-dependencies"]["dask"]]
    declared = {re.split("[^a-z0-9-]", each)[0] for each in required}
    packages = [path.parent for path in ROOT.glob("[!t]*/*/__init__.py")]
    imported = {
        name
        for package in packages
        for path in package.rglob("*.py")
        for name in re.findall(
            r"^ *(?:import|from(?= \S+ import)) (\w+)\S*(?: as | import |$)",
            path.read_text("utf-8"),
            re.M,
        )
    }
    libraries = imported - sys.stdlib_module_names - {package.name for package in packages}
    owners = packages_distributions()
    used = {owner.lower().replace("_", "-") for name in libraries for owner in owners[name]}
    assert "numpy" in used
    assert used - declared == {"pytest"}  # Only a user's own pytest imports `conformance.testing`.
