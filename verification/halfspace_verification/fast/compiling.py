"""numba's compiler, with its cache where there can be one."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from inspect import getfile
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import is_jitted

F = TypeVar("F", bound=Callable[..., Any])


class _RuntimeOnly(FunctionCache):
    """numba readies its whole compiler before it loads a kernel, which takes 0.15 s.

    Machine code needs only the runtime. If the cache misses, the compiler readies itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):
            return cast(Any, self)._load_overload(sig, target_context)


def kernel(**options: Any) -> Callable[[F], F]:
    """`njit`, cached if numba finds a folder that it can write. If not, each run compiles anew."""

    def compiled(function: F) -> F:
        dispatcher: Any = njit(**options)(function)
        with suppress(RuntimeError):
            dispatcher._cache = cast(Any, _RuntimeOnly)(function)
        return cast(F, dispatcher)

    return compiled


def is_compiled(function: Any) -> bool:
    """Whether the kernel has machine code, in this process or in the cache."""
    if function.signatures:
        return True
    folder, written = function.stats.cache_path, Path(getfile(function.py_func)).stat().st_mtime
    indices = Path(folder).glob(f"*.{function.__name__}-*.nbi") if folder else ()
    return any(index.stat().st_mtime >= written for index in indices)


@cache
def interpreted(module: ModuleType) -> Any:
    """The module's kernels as plain Python. Like them, a root of zero is safe to divide by."""
    names = vars(module) | {"math": np}
    for name, each in vars(module).items():
        if is_jitted(each):
            names[name] = np.errstate(all="ignore")(FunctionType(each.py_func.__code__, names))
    return SimpleNamespace(**names)
