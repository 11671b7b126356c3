"""Faults in the learners, with floats."""

import warnings
from typing import Any

import numpy as np

from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.conformance.faults import (
    ALGORITHMS,
    AVERAGING,
    Fault,
    Kind,
    Step,
    float_fault,
)
from halfspace_verification.conformance.floats import normalised


def _library_svm(name: str, loss: str) -> Fault:
    """scikit-learn's default C = 1. It wants two classes, so each row also comes negated."""

    def svm(_: Step, batch: Floats) -> Floats:
        from sklearn.svm import LinearSVC

        rows, counts = np.unique(batch, axis=0, return_counts=True)
        model = LinearSVC(loss=loss, fit_intercept=False, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            labels = np.repeat([1, -1], len(rows))
            model.fit(np.vstack([rows, -rows]), labels, np.tile(counts / 2, 2))
        return normalised(model.coef_[0])

    return float_fault(name, Kind.LIBRARY_SVM, "svm", svm=svm)


def _with_an_intercept(right: Any, atoms: Floats, **fields: Any) -> Any:
    longer = np.column_stack([normalised(atoms), np.ones(len(atoms))])
    return {"vector": normalised(right(atoms=longer, **fields)["vector"][:-1])}


def _one_perceptron_pass(_: Step, batch: Floats) -> Floats:
    w = np.zeros(batch.shape[1])
    for x in batch[:1000]:
        w = w + x * (w @ x <= 0)
    return normalised(w)


def _first_label_positive(right: Step, atoms: Floats, labels: Integers) -> Any:
    return right(atoms, labels * labels[0])


def _best_draw(right: Step, mistakes: Integers, threshold: Any) -> Any:
    return right(mistakes, np.minimum(threshold, mistakes.min(axis=-1, keepdims=True)))


def _first_sample_for_all(right: Step, samples: Integers, **fields: Any) -> Any:
    return right(samples=samples[[0] * len(samples)], **fields)


FAULTS = [
    _library_svm("finite-c", "hinge"),
    _library_svm("squared-hinge", "squared_hinge"),
    float_fault("intercept", Kind.LIBRARY_SVM, "svm", numeric_svm=_with_an_intercept),
    float_fault("solver-stops-early", Kind.UNCONVERGED, "svm", svm=_one_perceptron_pass),
    float_fault(
        "rows-of-15-bits", Kind.UNCONVERGED, "svm", svm=lambda right, rows: right(rows[: 1 << 15])
    ),
    float_fault("last-iterate", Kind.STEPS, "sgd", iterate_weights=lambda _, T: np.eye(T)[-1]),
    float_fault("uniform-weights", Kind.STEPS, "sgd", iterate_weights=lambda _, T: np.ones(T) / T),
    float_fault("t-frozen", Kind.STEPS, "sgd", step_size=lambda right, t, mu: right(1, mu)),
    float_fault("t-off-by-one", Kind.STEPS, "sgd", step_size=lambda right, t, mu: right(t + 1, mu)),
    float_fault(
        "no-projection-onto-the-ball", Kind.PAPER, "sgd algorithm_2", onto_ball=lambda _, w: w
    ),
    float_fault(
        "first-run-kept", Kind.PAPER, "algorithm_2", best=lambda _, results, __: results[0]
    ),
    float_fault("first-label-positive", Kind.LABELS, "svm sgd", examples=_first_label_positive),
    float_fault(
        "labels-of-0-and-1",
        Kind.LABELS,
        "sgd",
        examples=lambda right, atoms, labels: right(atoms, labels) * np.c_[labels > 0],
    ),
    float_fault(
        "x-left-unnormalised",
        Kind.PAPER,
        "svm sgd algorithm_2",
        examples=lambda _, atoms, labels: atoms * np.c_[labels],
    ),
    float_fault("sum-for-mean", Kind.PAPER, AVERAGING, mean=lambda _, w: w.sum(axis=0)),
    float_fault("mean-normalised", Kind.PAPER, AVERAGING, mean=lambda _, w: normalised(w.sum(0))),
    float_fault(
        "batches-share-samples",
        Kind.SHARED_STREAM,
        AVERAGING,
        batches=lambda right, examples, count, size: right(examples, count, size)[[0] * count],
    ),
    float_fault(
        "runs-share-samples",
        Kind.SHARED_STREAM,
        ALGORITHMS,
        **{f"statistical_{name}": _first_sample_for_all for name in ALGORITHMS.split()},
    ),
    float_fault(
        "tie-counted-correct", Kind.PAPER, "algorithm_3", mistakes=lambda _, s: (s < 0).sum(axis=-1)
    ),
    float_fault(
        "best-for-first", Kind.PAPER, "finite_learner algorithm_3", first_passing=_best_draw
    ),
    float_fault(
        "fixed-threshold",
        Kind.PAPER,
        "algorithm_3",
        threshold=lambda right, uniforms, j0, j1: right(0 * uniforms + 0.5, j0, j1),
    ),
    float_fault(
        "constant-output",
        Kind.PAPER,
        ALGORITHMS,
        direction=lambda _, results: normalised(np.ones_like(results)),
        search=lambda right, *arguments: normalised(np.ones_like(right(*arguments))),
    ),
    float_fault("output-not-normalised", Kind.PAPER, "algorithm_1", direction=lambda _, w: w),
]
