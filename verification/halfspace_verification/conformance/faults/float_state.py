"""Float faults in which an answer depends on earlier requests, or on the process."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from halfspace_reference.rounding import Grid
from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.faults import ALGORITHMS, AVERAGING, Kind, float_fault
from halfspace_verification.conformance.operations import Message

RANDOM = f"round project {ALGORITHMS}"


def memory(right: Any) -> dict[Any, Any]:
    """What one running program remembers. Each new subject starts with nothing."""
    remembered: dict[Any, Any] = vars(right.__self__).setdefault("memory", {})
    return remembered


def matrix_cache_ignores_kind(right: Any, seeds: Sequence[str], fields: Message) -> Floats:
    """PR-6: a seed's matrix is cached by its shape, and the kind is no part of the key."""
    shape, cache = (fields["k"], fields["atoms"].shape[1]), memory(right)
    drawn = zip(seeds, right(seeds, fields), strict=True)
    return np.array([cache.setdefault((seed, shape), matrix) for seed, matrix in drawn])


def offsets_cache_ignores_beta(right: Any, beta: float, first: Floats, second: Floats) -> Grid:
    """PR-6, PR-14: the latest offsets are kept while the draws stay the same, whatever β is."""
    grid, cache = right(beta, first, second), memory(right)
    if not np.array_equal(cache.get("draws", ()), first):
        cache.update(draws=first, offsets=grid.offsets)
    return Grid(beta, cache["offsets"], grid.thresholds)


def spare_gaussian_survives(right: Any, uniforms: Floats, kind: str) -> Floats:
    """PR-6: Gaussians come in pairs, and the spare one of an odd request opens the next."""
    entries = np.asarray(right(uniforms, kind))
    if kind != "gaussian":
        return entries
    cache, flat = memory(right), entries.ravel()
    if "spare" in cache:
        one_left = flat.size % 2 == 0
        flat = np.concatenate([[cache.pop("spare")], flat])
        if one_left:
            cache["spare"] = flat[-1]
    elif flat.size % 2:
        cache["spare"] = right(uniforms.ravel()[-1:] * 2**20 % 1, kind)[0]
    return flat[: entries.size].reshape(entries.shape)


def reseeds_only_on_change(right: Any, seed: str, label: str, shape: tuple[int, ...]) -> Floats:
    """PR-6: the generator is reseeded only for a new seed, so the same seed twice runs on."""
    cache = memory(right)
    cache["uses"] = cache["uses"] + 1 if cache.get("seed") == seed else 0
    cache["seed"] = seed
    return np.asarray(right(seed, label + "+" * cache["uses"], shape))


def salted(right: Any, seeds: Any, label: str, size: Any) -> Floats:
    """PR-13: the label goes through a hash that each process keys at random."""
    salt = memory(right).setdefault("salt", secrets.token_hex(8))
    return np.asarray(right(seeds, label + salt, size))


def net_cache_ignores_radius(right: Any, **fields: Any) -> Message:
    """PR-6, H-1: the net is built once for each k, with the first radius that was asked for."""
    radius = memory(right).setdefault(fields["k"], fields["radius"])
    return dict(right(**fields | {"radius": radius}))


def examples_cache_ignores_labels(right: Any, atoms: Floats, labels: Any) -> Floats:
    """PR-6, PR-7: a large table's signed examples are kept while its atoms stay the same."""
    examples, cache = np.asarray(right(atoms, labels)), memory(right)
    if len(atoms) < 256:
        return examples
    if not np.array_equal(cache.get("atoms", ()), atoms):
        cache.update(atoms=atoms, examples=examples)
    return np.asarray(cache["examples"])


def refusal_leaves_examples(right: Any, examples: Floats, count: int, size: int) -> Floats:
    """PR-5, PR-6: the examples of a refused request stay in the buffer for the next one."""
    cache = memory(right)
    left = cache.pop("left", examples[:0])
    cache["left"] = examples
    batches = np.asarray(right(examples, count, size))
    del cache["left"]
    if left.shape[1] != examples.shape[1]:
        return batches
    return np.asarray(right(np.concatenate([left, examples]), count, size))


FAULTS = [
    float_fault(
        "matrix-cache-ignores-kind", Kind.STATE, AVERAGING, matrices=matrix_cache_ignores_kind
    ),
    float_fault(
        "offsets-cache-ignores-beta",
        Kind.STATE,
        "round algorithm_1 algorithm_2",
        grid=offsets_cache_ignores_beta,
    ),
    float_fault("spare-gaussian-survives", Kind.STATE, "project", entries=spare_gaussian_survives),
    float_fault(
        "reseeds-only-on-change", Kind.STATE, "round project", uniforms=reseeds_only_on_change
    ),
    float_fault(
        "hash-keyed-by-process", Kind.STATE, RANDOM, uniforms=salted, uniforms_by_seed=salted
    ),
    float_fault(
        "net-cache-ignores-radius",
        Kind.STATE,
        "algorithm_3",
        statistical_algorithm_3=net_cache_ignores_radius,
    ),
    float_fault(
        "examples-cache-ignores-labels",
        Kind.STATE,
        "svm sgd algorithm_1 algorithm_2 algorithm_3",
        examples=examples_cache_ignores_labels,
    ),
    float_fault("refusal-leaves-examples", Kind.STATE, AVERAGING, batches=refusal_leaves_examples),
]
