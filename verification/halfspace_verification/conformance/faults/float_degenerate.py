"""Float faults on degenerate data, and on what must be refused."""

from typing import Any

import numpy as np

from halfspace_reference.rounding import Grid
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.conformance.faults import AVERAGING, LIFTING, Kind, Step, float_fault
from halfspace_verification.conformance.floats import normalised
from halfspace_verification.conformance.operations import Message

LEARNERS = "svm sgd algorithm_1 algorithm_2 algorithm_3"


@np.errstate(over="ignore")
def norm_has_floor(right: Step, atoms: Floats, labels: Any) -> Floats:
    """N-4, D-2: a point is divided by max(‖x‖, 10⁻¹²), so a tiny one stays short."""
    norms = np.linalg.norm(atoms, axis=1, keepdims=True)
    return np.asarray(right(atoms, labels) * np.minimum(norms / 1e-12, 1))


@np.errstate(over="ignore")
def near_unit_rows_kept(right: Step, atoms: Floats, labels: Any) -> Floats:
    """N-4, PR-10: a table whose norms are all close to 1 is taken as normalised already."""
    examples, norms = right(atoms, labels), np.linalg.norm(atoms, axis=1, keepdims=True)
    return examples * norms if np.allclose(norms, 1) else examples


def small_cells_dropped(right: Step, atoms: Floats, labels: Any) -> Floats:
    """N-1, D-2: the sparse rows leave out every cell below the machine epsilon."""
    kept = np.where(abs(atoms) < np.finfo(float).eps, 0.0, atoms)
    return right(kept, labels)


def whole_table_is_checked(right: Any, fields: Message, indices: Integers) -> Floats:
    """PR-7: a zero atom is refused although no example uses it."""
    examples = np.asarray(right(fields, indices))
    right.__self__.examples(fields["atoms"], fields["labels"])
    return examples


def last_batch_is_padded(right: Step, examples: Floats, count: int, size: int) -> Floats:
    """A1-1: a last batch that is short is filled up with its last example, not refused."""
    if 0 < (missing := count * size - len(examples)) < size:
        examples = np.pad(examples, ((0, missing), (0, 0)), mode="edge")
    return right(examples, count, size)


def duplicates_count_once(right: Step, examples: Floats, lifted: Floats, threshold: Any) -> Floats:
    """A3-2: to save time, a sample of over 10,000 examples is cut to its distinct ones."""
    return right(
        np.unique(examples, axis=0) if len(examples) > 10_000 else examples, lifted, threshold
    )


def zero_mean_returns_early(right: Step, z: Floats, matrices: Floats, grid: Grid) -> Floats:
    """A1-3: z = 0 gives the zero vector at once, and is not rounded like any other value."""
    return np.where(z.any(axis=-1, keepdims=True), right(z, matrices, grid), 0.0)


def short_result_is_zero(right: Step, results: Floats) -> Floats:
    """PR-10: a result whose norm is under 10⁻¹⁰ is taken for zero."""
    return np.where(np.linalg.norm(results, axis=-1, keepdims=True) < 1e-10, 0.0, right(results))


def _plain_norm(right: Step, atoms: Floats, labels: Any) -> Any:
    with np.errstate(all="ignore"):
        norms = np.linalg.norm(atoms, axis=1, keepdims=True)
    return right(atoms, labels) * ((norms > 0) & np.isfinite(norms))


def _inseparable_gives_the_mean(right: Step, batch: Floats) -> Any:
    return w if (w := right(batch)).any() else normalised(batch.mean(axis=0))


def _inseparable_not_counted(right: Step, vectors: Floats) -> Any:
    return right(vectors[vectors.any(axis=1)] if vectors.any() else vectors)


FAULTS = [
    float_fault("norm-has-floor", Kind.EDGE, LEARNERS, examples=norm_has_floor),
    float_fault("near-unit-rows-kept", Kind.LOADER, LEARNERS, examples=near_unit_rows_kept),
    float_fault("small-cells-dropped", Kind.LOADER, LEARNERS, examples=small_cells_dropped),
    float_fault("whole-table-is-checked", Kind.EDGE, LEARNERS, sample=whole_table_is_checked),
    float_fault("last-batch-is-padded", Kind.EDGE, AVERAGING, batches=last_batch_is_padded),
    float_fault("duplicates-count-once", Kind.LOADER, "algorithm_3", search=duplicates_count_once),
    float_fault(
        "zero-mean-returns-early", Kind.EDGE, LIFTING, project_round_lift=zero_mean_returns_early
    ),
    float_fault("short-result-is-zero", Kind.EDGE, LIFTING, direction=short_result_is_zero),
    float_fault("squares-out-of-range", Kind.EDGE, "sgd", examples=_plain_norm),
    float_fault("inseparable-gives-the-mean", Kind.EDGE, "svm", svm=_inseparable_gives_the_mean),
    float_fault("inseparable-not-counted", Kind.EDGE, "algorithm_1", mean=_inseparable_not_counted),
    float_fault(
        "any-row-accepted",
        Kind.REFUSAL,
        "sgd",
        examples=lambda _, atoms, labels: normalised(atoms * np.c_[labels]),
    ),
]
