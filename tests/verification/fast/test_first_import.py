"""Kernels load when they are first used, which may be on several threads at once."""

import subprocess
import sys

PROGRAM = """
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import numpy, scipy.special, sys

def load(name):
    while name != "compiling" and "numba" not in sys.modules:
        time.sleep(0.001)
    import_module(f"halfspace_verification.fast.{name}")

names = "compiling", "sgd", "fixed_rows", "gaussians", "sampling", "svm_kernel", "tally"
with ThreadPoolExecutor(len(names)) as threads:
    list(threads.map(load, names))
"""


def test_every_kernel_loads_while_another_thread_is_importing_the_compiler():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True, timeout=120)
