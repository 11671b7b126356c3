"""What a run of `learn` loads and compiles, which is most of its time on a small file."""

import os
import subprocess
import sys

import numpy as np

from halfspace_verification.fast.svm_floats import propose
from lab_cases import IRIS

PROGRAM = """
import sys
import halfspace_verification.reports.learning
from halfspace_verification.labs.learning import learn
print(learn(sys.argv[1], "2024").model.digest, *sys.modules)
"""


def learned(**environment):
    command = [sys.executable, "-c", PROGRAM, str(IRIS)]
    digest, *modules = subprocess.check_output(command, env=os.environ | environment).split()
    return digest, {name.decode() for name in modules}


def test_a_small_file_compiles_nothing_and_gives_the_compiled_digest(tmp_path):
    propose(np.eye(2), np.array([[0, 1]]))
    digest, modules = learned()
    assert not modules & {"sympy", "mpmath", "sklearn", "numba.np.linalg"}
    assert learned(NUMBA_CACHE_DIR=str(tmp_path))[0] == digest
    assert not list(tmp_path.rglob("*.nbc"))
