"""The batch SVM against the fastest of scikit-learn and SciPy, and the exact SVM."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from frame import Row, cpu_seconds
from scipy.ndimage import zoom
from scipy.optimize import nnls
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, LinearSVC

from halfspace_reference.svm import svm
from halfspace_reference.vectors import example
from halfspace_verification.arrays import Floats
from halfspace_verification.fast.exact_svm import exact_svm
from halfspace_verification.fast.svm import batch_vectors

HARD = 1e6
"""A penalty so large that the soft-margin solvers give the hard margin."""


def synthetic(n: int, d: int, rng: np.random.Generator, tau: float = 0.1) -> Floats:
    """Unit rows y·x with a half-normal first coordinate, moved away from 0 to a margin near τ."""
    rows = rng.standard_normal((n, d)) / np.sqrt(d)
    rows[:, 0] = tau + np.abs(rows[:, 0])
    return normalised(rows)


def digits(n: int, d: int, rng: np.random.Generator) -> Floats:
    """Draws from digits 0 v 1, with the images enlarged to d pixels."""
    images, labels = load_digits(n_class=2, return_X_y=True)
    signed, factor = (images * (2 * labels - 1)[:, None]).reshape(-1, 8, 8), np.sqrt(d) / 8
    rows = zoom(signed, (1, factor, factor), order=1).reshape(-1, d)
    return normalised(rows[rng.integers(len(rows), size=n)])


def normalised(rows: Floats) -> Floats:
    units: Floats = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return units


def by_scikit_learn(estimator: LinearSVC | SVC, rows: Floats) -> Floats:
    labels = np.resize([1.0, -1.0], len(rows))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return normalised(estimator.fit(rows * labels[:, None], labels).coef_[0])


def by_nnls(rows: Floats) -> Floats:
    lifted, goal = np.vstack([rows.T, np.ones(len(rows))]), np.zeros(rows.shape[1] + 1)
    goal[-1] = 1
    return normalised(nnls(lifted, goal, maxiter=50 * len(rows))[0] @ rows)


# The peers keep their default tolerances, which are far looser than ours. SVC cannot drop its
# intercept, so it solves a neighbouring problem of the same size.
SCIKIT_LEARN: dict[str, Callable[[Floats], Floats]] = {
    "LinearSVC": partial(
        by_scikit_learn, LinearSVC(C=HARD, loss="hinge", fit_intercept=False, random_state=0)
    ),
    "SVC": partial(by_scikit_learn, SVC(C=HARD, kernel="linear")),
}


def batch(data: Callable[..., Floats], n: int, d: int) -> Row:
    count = min(50, max(2, 1_000_000 // (n * d)))
    atoms = data(count * n, d, np.random.default_rng([n, d]))
    batches, stacked = np.arange(count * n).reshape(count, n), atoms.reshape(count, n, d)
    vectors, _ = batch_vectors(atoms, batches)
    ours = cpu_seconds(lambda: batch_vectors(atoms, batches)) / count
    oracle = np.array([(each @ by_nnls(each)).min() for each in stacked])

    def error(normals: Floats) -> float:
        return float(np.abs(np.einsum("bnd,bd->bn", stacked, normals).min(axis=1) - oracle).max())

    def solve_all(peer: Callable[[Floats], Floats]) -> Floats:
        return np.array([peer(each) for each in stacked])

    if error(vectors) > 1e-9:
        raise AssertionError(f"a margin differs from that of nnls by {error(vectors)}")
    peers = {**SCIKIT_LEARN, "nnls": by_nnls}
    times = {name: cpu_seconds(partial(solve_all, peers[name]), 0.2) / count for name in peers}
    name = min(times, key=times.__getitem__)
    note = f"margin within {error(vectors):.0e} of nnls"
    if name != "nnls":
        note += f"; the peer's within {error(solve_all(peers[name])):.0e}"
    work = f"batch SVM, {data.__name__}, n = {n:,}, d = {d}"
    return Row(work, ours, name, times[name], 5, note=note)


def exact() -> Row:
    points = np.array([example(row) for row in digits(500, 64, np.random.default_rng(0))])
    ours, peer = (cpu_seconds(partial(solve, points)) for solve in (exact_svm, svm))
    note = f"{len(exact_svm(points).weights)} support vectors"
    return Row("exact SVM, digits, n = 500, d = 64", ours, "the reference", peer, note=note)


def rows() -> Iterator[Row]:
    for n, d in (29, 20), (200, 10), (2000, 50), (2000, 784):
        yield batch(synthetic, n, d)
    yield batch(digits, 2000, 784)
    yield exact()
