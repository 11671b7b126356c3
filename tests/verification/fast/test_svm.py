import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import nnls

from halfspace_reference.svm import svm
from halfspace_reference.vectors import ONE
from halfspace_verification.core.samples import StoredSample
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.distributions.hard import star
from halfspace_verification.fast import svm_kernel
from halfspace_verification.fast.compiling import interpreted
from halfspace_verification.fast.svm import batch_mean, batch_vectors
from halfspace_verification.fast.svm_floats import propose
from svm_cases import batches_of_rows, examples_of, hard_rows


def distance(vector, rows):
    """From the reference's vector for these rows, with each difference taken exactly."""
    exact = svm(examples_of(rows)).vector
    return math.hypot(*(Fraction(x) - Fraction(y, ONE) for x, y in zip(vector, exact, strict=True)))


def whole(rows):
    return np.arange(len(rows))[None]


@pytest.mark.clause("V-5")
@settings(max_examples=300)
@given(batches_of_rows())
def test_the_reference_lies_within_the_radius(rows):
    proposals = propose(rows, whole(rows))
    assert distance(proposals.vectors[0], rows) <= proposals.radii[0]


@pytest.mark.clause("V-5")
@settings(max_examples=100)
@given(batches_of_rows())
def test_the_radius_holds_when_the_kernels_run_as_python(rows):
    vectors, radii, margins = np.empty((1, rows.shape[1])), np.empty(1), np.empty(1)
    supports = np.empty((1, min(len(rows), rows.shape[1] + 1)), np.int64)
    interpreted(svm_kernel).solve(rows, whole(rows), vectors, radii, margins, supports)
    assert distance(vectors[0], rows) <= radii[0]


@settings(max_examples=100)
@given(batches_of_rows())
def test_every_batch_ends_within_the_tolerance(rows):
    vectors, radii = batch_vectors(rows, whole(rows), tolerance=1e-9)
    assert distance(vectors[0], rows) <= radii[0] <= 1e-9


@pytest.mark.parametrize("blur", [1e-10, 1e-6, 1e-3])
@pytest.mark.parametrize("drop", [False, True])
def test_the_radius_holds_for_weights_that_are_wrong(blur, drop):
    """The search is too good to strain the bounds, so hand them spoiled weights directly."""
    rng, closest = np.random.default_rng(0), 0.0
    for _ in range(40):
        rows = hard_rows("separable", 8, 4, rng)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        best = sorted(svm(examples_of(rows)).weights.items(), key=lambda item: -item[1])
        members, weights = zip(*best[: max(1, len(best) - drop)], strict=True)
        members, m = np.array(members), len(members)
        weights = np.array(weights, float) * (1 + blur * rng.standard_normal(m))
        weights /= weights.sum()
        q = weights @ rows[members]
        eigenvalue = np.linalg.eigvalsh(rows[members] @ rows[members].T + 1)[0]
        radius = svm_kernel._radius.py_func(
            rows, np.arange(8), rows @ q, q @ q, members, weights, m, eigenvalue, 1e-14
        )
        closest = max(closest, distance(q / np.linalg.norm(q), rows) / radius)
    assert 0.1 < closest <= 1


@pytest.mark.parametrize("m", [4, 50, 51, 52, 53, 54, 131])
def test_the_eigenvalue_bound_refuses_a_shift_that_is_too_large(m):
    rng = np.random.default_rng(m)
    rows = rng.standard_normal((m + 2, 2 * m)) / np.sqrt(2 * m)
    gram, support = rows @ rows.T, np.sort(rng.permutation(m + 2)[:m])
    least = np.linalg.eigvalsh(gram[np.ix_(support, support)] + 1)[0]
    for factor, accepted in (0.999, True), (1.001, False):
        bound = svm_kernel._least_eigenvalue(gram, support, m, factor * least, rng.random(m * m))
        assert bound == (factor * least if accepted else 0)


@pytest.mark.parametrize(
    ("n", "d", "count"), [(4, 20, 50), (29, 20, 50), (29, 1000, 2), (2000, 50, 2), (400, 300, 1)]
)
def test_floats_alone_settle_ordinary_batches_as_nnls_does(n, d, count):
    rows = hard_rows("separable", n * count, d, np.random.default_rng(d))
    batches = np.arange(n * count).reshape(count, n)
    proposals = propose(rows, batches)
    assert proposals.radii.max() < 1e-7
    for batch, vector, margin in zip(batches, proposals.vectors, proposals.margins, strict=True):
        units = rows[batch] / np.linalg.norm(rows[batch], axis=1, keepdims=True)
        weights, _ = nnls(np.vstack([units.T, np.ones(n)]), np.eye(d + 1)[-1])
        assert vector * margin == pytest.approx(weights @ units / weights.sum(), abs=1e-10)


@pytest.mark.parametrize("count", [1, 3, 63, 64, 65, 66, 131])
def test_every_inner_product_is_filled_in(count):
    rows, gram = np.random.default_rng(0).random((count, 32)), np.full((count, count), np.nan)
    svm_kernel._gram(rows, gram)
    assert np.allclose(gram, rows @ rows.T, rtol=1e-14, atol=0)


@pytest.mark.parametrize("kind", ["distinct", "copies", "low rank"])
def test_floats_alone_settle_a_large_support_even_among_dependent_rows(kind):
    rng, n = np.random.default_rng(0), 400
    rows = rng.standard_normal((n, 200)) / 14
    rows[:, 0] = 0.1 + np.abs(rows[:, 0])
    if kind == "copies":
        rows = rows[rng.integers(n // 2, size=n)]
    if kind == "low rank":
        rows = rows[:, :90] @ np.linalg.qr(rng.standard_normal((200, 90)))[0].T
    found, units = propose(rows, whole(rows)), rows / np.linalg.norm(rows, axis=1, keepdims=True)
    point = nnls(np.vstack([units.T, np.ones(n)]), np.eye(201)[-1])[0] @ units
    assert (found.supports >= 0).sum() > svm_kernel.LARGE_SUPPORT
    assert np.linalg.norm(found.vectors[0] - point / np.linalg.norm(point)) < found.radii[0] < 1e-7


def test_columns_of_zeros_do_not_hide_that_a_batch_is_inseparable():
    rows = np.insert(hard_rows("noisy", 600, 3, np.random.default_rng(0)), [0, 2], 0, axis=1)
    found = propose(rows, np.arange(600).reshape(10, 60))
    assert not found.radii.any() and not found.vectors.any()
    rows[:, 0] = 1e-20  # No float sum feels this column, yet it separates the rows.
    assert propose(rows, np.arange(600).reshape(10, 60)).radii.all()


def test_floats_alone_settle_repeated_rows_and_plainly_inseparable_batches():
    rng = np.random.default_rng(0)
    repeated = propose(hard_rows("separable", 20, 5, rng), rng.integers(20, size=(50, 60)))
    assert repeated.radii.max() < 1e-9
    noisy = propose(hard_rows("noisy", 3000, 3, rng), np.arange(3000).reshape(50, 60))
    assert not noisy.radii.any()
    assert not noisy.vectors.any()


@pytest.mark.parametrize("atoms", [1, 7, 64, 65])
def test_remembered_solutions_are_right_and_do_not_depend_on_history(atoms):
    rng = np.random.default_rng(atoms)
    rows, batches = hard_rows("separable", atoms, 3, rng), rng.integers(atoms, size=(30, 4))
    batches[0] = atoms - 1
    first, radii = batch_vectors(rows, batches)
    assert all(distance(v, rows[b]) <= r for v, b, r in zip(first, batches, radii, strict=True))
    assert np.array_equal(batch_vectors(rows, batches[::-1])[0], first[::-1])
    rows *= -1
    assert batch_vectors(rows, batches)[0] == pytest.approx(-first)


@pytest.mark.parametrize("atoms", [5, 100])
@pytest.mark.parametrize("index", [-1, 100])
def test_an_index_outside_the_atoms_is_refused(atoms, index):
    with pytest.raises(IndexError):
        batch_vectors(np.ones((atoms, 2)), np.array([[0] * 9 + [index]]))


@pytest.mark.parametrize("atoms", [6, 200])
def test_the_mean_over_many_blocks_lies_within_its_radius(atoms, monkeypatch):
    monkeypatch.setattr("halfspace_verification.fast.svm.BLOCK_CELLS", 35)
    rng = np.random.default_rng(atoms)
    rows, indices = hard_rows("noisy", atoms, 3, rng), rng.integers(atoms, size=503)
    z, radius = batch_mean(StoredSample(rows, indices), 100, 5)
    total = sum(svm(examples_of(rows[batch])).vector for batch in indices[:500].reshape(100, 5))
    assert np.linalg.norm(z - (total / (100 * ONE)).astype(float)) <= radius < 1e-7


@pytest.mark.parametrize("distribution", [star(Fraction(1, 2), 29), Band(Fraction(1, 2), 20)])
def test_memory_does_not_grow_with_the_number_of_batches(distribution):
    def peak(batches):
        tracemalloc.start()
        batch_mean(DrawnSample(distribution, 0), batches, 29)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    batch_mean(DrawnSample(distribution, 0), 10, 29)
    assert peak(100_000) < 1.2 * peak(10_000)


@pytest.mark.parametrize(("d", "n"), [(3, 2000), (5, 20_000), (20, 20_000), (60, 10_000)])
def test_rows_that_crowd_against_the_margin_are_settled_in_floats(d, n):
    """Hundreds of rows lie within 10⁻⁴ of one plane, so their Gram matrix is all but singular."""
    rng = np.random.default_rng(d)
    for _ in range(3):
        rows = Band(Fraction(1, 10), d).draw(rng, n).atoms
        found = propose(rows, np.arange(n)[None])
        units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        weights, _ = nnls(np.vstack([units.T, np.ones(n)]), np.eye(d + 1)[d])
        point = weights @ units
        assert found.radii[0] < 1e-7
        assert found.vectors[0] == pytest.approx(point / np.linalg.norm(point), abs=1e-7)
