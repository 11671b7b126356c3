"""Float faults in the tails of the draws, and in their independence."""

from collections.abc import Callable

import numpy as np

from halfspace_reference.rounding import Grid
from halfspace_verification.arrays import Floats
from halfspace_verification.conformance.faults import Kind, Step, float_fault

PROJECTING = "project algorithm_1 algorithm_2 algorithm_3"
ROUNDING = "round algorithm_1 algorithm_2"


def uniforms_are_clamped(right: Step, uniforms: Floats, kind: str) -> Floats:
    """PR-15: U is clamped to [10⁻⁵, 1 − 10⁻⁵] to keep Φ⁻¹ finite, so no entry passes 4.27."""
    return right(np.clip(uniforms, 1e-5, 1 - 1e-5), kind)


def gaussians_from_table(right: Step, uniforms: Floats, kind: str) -> Floats:
    """PR-15: a Gaussian is looked up among 2¹⁶ quantiles."""
    return right((np.floor(uniforms * 2**16) + 0.5) / 2**16, kind)


def sign_shift_wraps(right: Step, uniforms: Floats, kind: str) -> Floats:
    """PR-15: 64 signs of a row come from one word, by a shift that is taken modulo 32."""
    columns, entries = np.arange(uniforms.shape[-1]), right(uniforms, kind)
    return entries if kind == "gaussian" else entries[..., columns & ~32]


def top_sign_is_fixed(right: Step, uniforms: Floats, kind: str) -> Floats:
    """PR-15: 64 signs of a row come from a word of 63 random bits, as Go's `Int63` gives."""
    entries = right(uniforms, kind)
    if kind != "gaussian":
        entries[..., 63::64] = 1
    return entries


def row_tiles_share_stream(right: Step, uniforms: Floats, kind: str) -> Floats:
    """PR-15: each tile of 256 rows is filled from a copy of the same generator."""
    return right(uniforms[..., np.arange(uniforms.shape[-2]) % 256, :], kind)


def column_key_is_short(right: Step, uniforms: Floats, kind: str) -> Floats:
    """PR-15: the counter of entry (i, j) is 1024·i + j, so a long row runs into the next."""
    k, d = uniforms.shape[-2:]
    counters = min(d, 1024) * np.arange(k)[:, None] + np.arange(d)
    return right(uniforms.reshape(*uniforms.shape[:-2], -1)[..., counters], kind)


def thresholds_have_15_bits(
    right: Callable[..., Grid], beta: float, first: Floats, second: Floats
) -> Grid:
    """PR-14: the thresholds come from a `rand()` whose largest value is 32,767."""
    return right(beta, first, np.floor(second * 2**15) / 2**15)


def thresholds_overlap_offsets(
    right: Callable[..., Grid], beta: float, first: Floats, second: Floats
) -> Grid:
    """PR-14: the thresholds start 128 draws into the offsets' stream, whatever k is."""
    shared = first[..., 128:]
    return right(beta, first, np.concatenate([shared, second[..., shared.shape[-1] :]], axis=-1))


FAULTS = [
    float_fault("uniforms-are-clamped", Kind.LAW, PROJECTING, entries=uniforms_are_clamped),
    float_fault("gaussians-from-table", Kind.FEW_BITS, PROJECTING, entries=gaussians_from_table),
    float_fault(
        "sign-shift-wraps", Kind.REUSED, "project algorithm_1 algorithm_2", entries=sign_shift_wraps
    ),
    float_fault(
        "top-sign-is-fixed", Kind.LAW, "project algorithm_1 algorithm_2", entries=top_sign_is_fixed
    ),
    float_fault(
        "row-tiles-share-stream", Kind.SHARED_STREAM, PROJECTING, entries=row_tiles_share_stream
    ),
    float_fault("column-key-is-short", Kind.REUSED, PROJECTING, entries=column_key_is_short),
    float_fault("thresholds-have-15-bits", Kind.FEW_BITS, ROUNDING, grid=thresholds_have_15_bits),
    float_fault(
        "thresholds-overlap-offsets", Kind.REUSED, ROUNDING, grid=thresholds_overlap_offsets
    ),
    float_fault(
        "own-gaussians-cut-at-3.5",
        Kind.LAW,
        "algorithm_3",
        matrices=lambda right, *arguments: right(*arguments).clip(-3.5, 3.5),
    ),
]
