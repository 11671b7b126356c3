"""The scalings that the tuner may publish, and the order of their coordinates."""

import hashlib
from collections import Counter
from collections.abc import Iterator

import numpy as np

from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.datafiles.table import name_key
from halfspace_verification.labs.dataset import Dataset
from halfspace_verification.labs.recipe import Column, Space, two_digits

MOST_SHRUNK = 8

TELLING_ROWS = 8192
"""Two columns are compared further only if so many first rows do not tell them apart."""


def coordinate_order(data: Dataset) -> list[int]:
    """The columns that are not all zero, ordered by their contents.

    So the same table gives the same halfspace under other names, or in another order of columns.
    """
    used = np.flatnonzero(data.features.any(axis=0)).tolist()

    def mark(j: int, rows: int | None) -> bytes:
        # Adding zero turns −0 into 0.
        return hashlib.sha256((data.features[:rows, j] + 0.0).astype("<f8").data).digest()

    starts = {j: mark(j, TELLING_ROWS) for j in used}
    alike = Counter(starts.values())
    rest = {j: mark(j, None) if alike[starts[j]] > 1 else b"" for j in used}
    return sorted(used, key=lambda j: (starts[j], rest[j], name_key(data.columns[j])))


def as_given(data: Dataset, order: list[int]) -> Space:
    d = len(data.columns)
    return _space(data, order, np.zeros(d), np.ones(d), constant=False)


def candidates(data: Dataset, order: list[int], seen: Integers) -> Iterator[Space]:
    """The features as given; centred, on one common scale; each on its own; and those weighted.

    The centre lies midway between the classes, where a halfspace through the origin can part them.
    """
    if data.features.any(axis=1).all():
        yield as_given(data, order)
    # A power of two brings each column to size 1 exactly, so that no square overflows.
    unit = np.ldexp(1.0, np.frexp(np.abs(data.features[seen]).max(axis=0))[1] - 1)
    rows, signs = data.features[seen] / unit, data.signs[seen]
    classes, sizes = np.unique(signs, return_counts=True)
    means = np.array([rows[signs == sign].mean(axis=0) for sign in classes])
    middle = means.mean(axis=0)
    spread = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 0) * unit
    common = two_digits(float(spread.max())) or 1.0
    own = np.array([two_digits(size) or common for size in spread.tolist()])
    places = (1 - np.floor(np.log10(own) + 1e-9)).astype(int).tolist()
    centre = np.array([round(*each) for each in zip((middle * unit).tolist(), places, strict=True)])
    yield _space(data, order, centre, np.full(len(own), common), constant=True)
    yield _space(data, order, centre, own, constant=True)
    shrunk = _shrinking(np.ptp(means, axis=0) / (own / unit), sizes, len(order))
    if (shrunk[order] > 1).any() and ((own > 1e-307) & (own < 1e307)).all():
        # Shrinking would leave the constant large beside the features, so they start twice as big.
        yield _space(data, order, centre, own / 2 * shrunk, constant=True)


def _shrinking(gaps: Floats, sizes: Integers, d: int) -> Floats:
    """A power of two for each feature: the more, the closer its classes' means are in spreads.

    Rounding adds the same noise to every coordinate, so a feature that tells little should be
    small. Gaps that chance would give one of d features all count alike, so noise is not fitted.
    The power 1.5 agreed more often than 1 on real data.
    """
    gaps = np.maximum(gaps, np.sqrt(2 * np.log(d + 1) * (1 / sizes).sum()))
    factors: Floats = np.minimum(2 ** np.rint(1.5 * np.log2(gaps.max() / gaps)), MOST_SHRUNK)
    return factors


def _space(data: Dataset, order: list[int], centre: Floats, scale: Floats, constant: bool) -> Space:
    place = {j: coordinate for coordinate, j in enumerate(order)}
    columns = (
        Column(
            name=name,
            category=data.categories.get(j),
            coordinate=place.get(j),
            centre=centre[j] + 0.0 if j in place else 0.0,
            scale=scale[j] if j in place else 1.0,
            range=data.ranges[j],
        )
        for j, name in enumerate(data.columns)
    )
    return Space(columns=tuple(columns), constant=constant)
