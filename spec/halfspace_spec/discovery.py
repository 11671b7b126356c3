"""Find the modules of a package, so that a new claim or check needs no list edited."""

import pkgutil
import re
from collections.abc import Iterator
from importlib import import_module
from importlib.abc import InspectLoader
from importlib.util import find_spec
from types import ModuleType


def modules_of(package: str) -> list[ModuleType]:
    """Import every module under `package`, in the order of their names."""
    return list(each_module_of(package))


def each_module_of(package: str) -> Iterator[ModuleType]:
    """The same, importing no more than is asked for."""
    return (import_module(name) for name in _names_under(package))


def modules_mentioning(package: str, pattern: str) -> list[ModuleType]:
    """Import only those whose source matches this regular expression, or cannot be read."""

    def mentions(name: str) -> bool:
        loader = getattr(find_spec(name), "loader", None)
        source = loader.get_source(name) if isinstance(loader, InspectLoader) else None
        return source is None or re.search(pattern, source) is not None

    return [import_module(name) for name in _names_under(package) if mentions(name)]


def _names_under(package: str) -> Iterator[str]:
    path = import_module(package).__path__
    return (found.name for found in pkgutil.walk_packages(path, f"{package}."))
