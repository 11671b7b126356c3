"""Which of many net points pass a threshold: our scan against a plain matrix product."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from frame import Row, cpu_seconds

from halfspace_reference.finite_class import draw_threshold, lazy_order
from halfspace_reference.net import net_of
from halfspace_reference.projection import jl_matrix
from halfspace_spec.parameters.target import SMALL
from halfspace_spec.schedules.algorithm_3 import sharp
from halfspace_verification.distributions.band import Band
from halfspace_verification.distributions.distribution import DrawnSample
from halfspace_verification.fast.net_scan import ProjectedSample, mistake_bounds
from halfspace_verification.fast.shared import FastShared

LOG2_POINTS, THRESHOLDS, TILE = 9, 16, 256


def rows() -> Iterator[Row]:
    """Both start from the projected sample. Ours is averaged over the law of the threshold."""
    p, shared, d = sharp(SMALL).parameters, FastShared("benchmark"), 100
    H, sample = net_of(p.net), DrawnSample(Band(SMALL.tau, d), 1)
    A = jl_matrix(shared, p.k, d)
    S_A = ProjectedSample(sample, p, A)
    points = [H.point(rank) for rank in lazy_order(shared, H.size, LOG2_POINTS)]
    thresholds = [draw_threshold(FastShared(str(i)), p.window) for i in range(THRESHOLDS)]
    directions = np.array(points, np.float32)
    blocks = sample.blocks(p.samples, 4096)
    projected = np.concatenate([each.atoms @ A.entries.T for each in blocks], dtype=np.float32)

    def passing(j: int) -> np.ndarray:
        least, most = mistake_bounds(points, S_A, j)
        passed = least <= j
        for h in np.flatnonzero(passed & (j < most)):
            passed[h] = S_A.passes(points[h], j)
        return passed

    def ours() -> list[np.ndarray]:
        return [passing(j) for j in thresholds]

    def plain(count: bool) -> np.ndarray:
        mistakes = np.zeros(len(points), np.int64)
        for start in range(0, len(projected), TILE):
            scores = projected[start : start + TILE] @ directions.T
            if count:
                mistakes += (scores <= 0).sum(axis=0, dtype=np.uint16)
        return mistakes

    assert np.array_equal(ours(), plain(True) <= np.array(thresholds)[:, None])
    seconds = cpu_seconds(ours) / THRESHOLDS
    alone = cpu_seconds(partial(plain, False)) / seconds
    yield Row(
        f"net scan, {len(points)} points, n = {p.samples:,}, k = {p.k}, d = {d}",
        seconds,
        "tiled float32 product and count",
        cpu_seconds(partial(plain, True)),
        target=5,
        note=f"{alone:.1f}x the product alone",
    )
