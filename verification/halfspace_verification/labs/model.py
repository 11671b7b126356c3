"""A model: a recipe, and the integer direction that it gave (clause LB-6)."""

import hashlib
import struct
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from halfspace_reference.halfspace import Halfspace
from halfspace_reference.vectors import exact
from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.core.samples import BLOCK_CELLS
from halfspace_verification.datafiles.errors import BadData
from halfspace_verification.datafiles.table import name_key
from halfspace_verification.labs.recipe import Column, Recipe, Space
from halfspace_verification.labs.records import Record

NEAR_TIE = 1e-9
"""A float score within this part of the row's size is decided exactly."""


class Model(Record):
    """Two labs that agree on the digest write the same bytes."""

    format: Literal[1, 2]
    kind: Literal["model"] = "model"
    digest: str
    direction: tuple[Annotated[str, Field(pattern=r"^(0|-?[1-9][0-9]{0,999})$")], ...]
    recipe: Recipe

    @classmethod
    def of(cls, output: Halfspace, recipe: Recipe) -> "Model":
        direction = tuple(map(str, output.direction))
        digest = digest_of(output, recipe)
        return cls(format=recipe.format, digest=digest, direction=direction, recipe=recipe)

    @cached_property
    def halfspace(self) -> Halfspace:
        return Halfspace(tuple(map(int, self.direction)))

    @property
    def weights(self) -> list[float]:
        """The unit vector in the order of the columns, then the constant's weight if it has one."""
        space, w = self.recipe.space, self.halfspace.weights
        by_column = [0.0 if c.coordinate is None else w[c.coordinate] for c in space.columns]
        return by_column + w[len(space.used) :]

    @property
    def linear_rule(self) -> tuple[list[float], float]:
        """The same halfspace in the file's own units: coefficients and an intercept."""
        columns, weights = self.recipe.space.columns, self.weights
        slopes = [w / column.scale for w, column in zip(weights, columns, strict=False)]
        shift = sum(slope * column.centre for slope, column in zip(slopes, columns, strict=True))
        return slopes, sum(weights[len(columns) :]) - shift

    def scores(self, points: Floats) -> Floats:
        """⟨ŵ, x⟩ in floats, but with the exact sign."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores: Floats = points @ np.array(self.halfspace.weights)
            size = np.sqrt(np.einsum("ij,ij->i", points, points))
        for row in np.flatnonzero(~((size > 1e-100) & (size < 1e100))):
            size[row] = np.abs(points[row]).max()
        unsure = ~((np.abs(scores) > NEAR_TIE * size + 1e-300) & np.isfinite(scores))
        direction = np.array(self.halfspace.direction, object)
        for row in np.flatnonzero(unsure & direction.any()):
            product = direction @ exact(points[row])
            magnitude = np.fmax(abs(scores[row]), 5e-324)
            scores[row] = 0.0 if product == 0 else magnitude if product > 0 else -magnitude
        return scores

    def scores_of_rows(self, features: Any) -> Floats:
        """The scores of a dense or CSR matrix in the file's units; NaN where a cell is NaN.

        One product settles nearly every sign. Only the other rows are made into points.
        """
        space, (slopes, intercept) = self.recipe.space, self.linear_rule
        dense = isinstance(features, np.ndarray)
        cells = (features if dense else features.data).ravel(order="K")
        largest = max(np.fmax.reduce(cells, initial=0), -np.fmin.reduce(cells, initial=0))
        with np.errstate(all="ignore"):
            scores: Floats = features @ np.array(slopes) + intercept
            reach = np.array([(largest + abs(c.centre)) / c.scale for c in space.columns])
            size = 1 + reach @ (np.abs(self.weights[: len(reach)]) + NEAR_TIE)
        unsure = np.flatnonzero(~(np.abs(scores) > NEAR_TIE * size))
        for rows in np.array_split(unsure, 1 + len(unsure) * len(reach) // BLOCK_CELLS):
            block = features[rows] if dense else features[rows].toarray()
            whole = np.flatnonzero(~np.isnan(block).any(axis=1))
            scores[rows] = np.nan
            scores[rows[whole]] = self.scores(points_of(space, block[whole], rows[whole] + 1))
        return scores

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.format != self.recipe.format:
            raise ValueError("the model and its recipe have different formats")
        if len(self.direction) != self.recipe.space.dimension:
            raise ValueError("the direction does not have the recipe's dimension")
        if digest_of(self.halfspace, self.recipe) != self.digest:
            raise ValueError("the direction and the recipe do not have this digest")
        return self


def digest_of(output: Halfspace, recipe: Recipe) -> str:
    """Under two recipes the same integers are two classifiers, so the digest covers both."""
    lines = [output.digest, recipe.tuned_on.sha256 if recipe.tuned_on else ""]
    for column in (recipe.space.columns[j] for j in recipe.space.used):
        lines.append(struct.pack(">dd", column.centre + 0.0, column.scale).hex())
    if recipe.format > 1:
        columns = recipe.space.columns
        lines += [_hex(*recipe.classes), _hex(name_key(recipe.label or ""))]
        lines += [_named(columns[j]) for j in recipe.space.used]
        lines += sorted(_named(column) for column in columns if column.coordinate is None)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _named(column: Column) -> str:
    return _hex(name_key(column.name), *([] if column.category is None else [column.category]))


def _hex(*texts: str) -> str:
    """No text can then pass for the end of another, or of a line."""
    return " ".join(text.encode(errors="surrogatepass").hex() for text in texts)


def points_of(space: Space, features: Floats, rows: Integers) -> Floats:
    """`rows` numbers the features' rows for a message."""
    points = space.points(features)
    if not (finite := np.isfinite(points).all(axis=1)).all():
        raise BadData(f"row {rows[~finite].min()} overflows under the recipe's scaling")
    return points
