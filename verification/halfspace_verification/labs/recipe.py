"""The recipe: all that two labs must share (spec/recipes.md)."""

import math
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from halfspace_verification.arrays import Floats
from halfspace_verification.datafiles.table import name_key
from halfspace_verification.labs.recipe_learners import (
    CodebookLearner,
    Learner,
    SGDLearner,
    SVMLearner,
)
from halfspace_verification.labs.records import Count, Exact, Record, Whole

MOST_HELD_OUT = 20_000
"""Past so many, a row is worth more to agreement than to the estimate of error (clause LB-4)."""


class _Extended(Record):
    """A key of format 2 is written only if it has a value, so format 1 keeps its bytes."""

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        new = "category", "range", "layout"
        return {k: v for k, v in write(self).items() if v is not None or k not in new}


class Column(_Extended):
    """A feature. Coordinate number `coordinate` is (value − centre)/scale; None if it is unused."""

    name: str
    category: str | None = None
    """If given, the value is 1 where the cell is this category, and otherwise 0."""
    coordinate: Whole | None
    centre: float = 0.0
    scale: Annotated[float, Field(gt=0)] = 1.0
    range: tuple[float, float] | None = None
    """Roughly where the first lab's cells lay."""


class Layout(Record):
    """Where the first lab's columns stood, for a file that cannot be matched by name."""

    label_position: Whole
    """Among all the columns, from 0."""
    other_columns: Count
    positions: tuple[Whole, ...]
    """Of each of the space's `names`, among the columns other than the label."""
    first_index: Literal[0, 1] | None = None
    """What the indices counted from, if the file was svmlight."""


class Space(Record):
    """How a row of the file becomes a point (clause LB-3)."""

    columns: tuple[Column, ...]
    constant: bool
    """Whether a last coordinate, equal to 1, follows those of the columns."""

    @property
    def names(self) -> list[str]:
        """The file's columns that the features come from, each once."""
        return list(dict.fromkeys(column.name for column in self.columns))

    @cached_property
    def used(self) -> list[int]:
        """For each coordinate but the constant, the position of its column."""
        placed = ((c.coordinate, j) for j, c in enumerate(self.columns) if c.coordinate is not None)
        return [j for _, j in sorted(placed)]

    @property
    def dimension(self) -> int:
        return len(self.used) + self.constant

    def points(self, features: Floats) -> Floats:
        """Column by column, since NumPy is slow along a short row."""
        used = self.used
        points = np.ones((len(features), len(used) + self.constant), order="F")
        scaled = points[:, : len(used)]
        with np.errstate(over="ignore"):
            np.subtract(features[:, used], [self.columns[j].centre for j in used], out=scaled)
            scaled /= np.array([self.columns[j].scale for j in used])
        return points

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        used = self.used
        if [self.columns[j].coordinate for j in used] != list(range(len(used))):
            raise ValueError("the coordinates must be 0, 1, 2, …, each once")
        features = {(name_key(column.name), column.category) for column in self.columns}
        kinds = {(column.name, column.category is None) for column in self.columns}
        if len(features) < len(self.columns) or len(kinds) > len({name for name, _ in features}):
            raise ValueError("two columns have the same name")
        if any(column.range and column.range[0] >= column.range[1] for column in self.columns):
            raise ValueError("a range must rise")
        if not self.columns or not self.dimension:
            raise ValueError("there is no coordinate")
        return self


class TunedOn(Record):
    """The first training rows of the lab that made the recipe. No figure is estimated from them."""

    rows: Count
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Recipe(_Extended):
    format: Literal[1, 2] = 2
    kind: Literal["recipe"] = "recipe"
    seed: str
    label: str | None
    """None if the file had no header. Its columns are then matched by position."""
    classes: tuple[str, str]
    """The class that is −1, then the class that is +1."""
    space: Space
    layout: Layout | None = None
    held_out_percent: Annotated[Whole, Field(le=90)]
    learner: Annotated[Learner, Field(discriminator="algorithm")]
    target: tuple[Exact, Exact, Exact, Exact] | None = None
    """(ε, τ, ρ, δ), if the learner is a proved schedule's. It is checked, never believed."""
    tuned_on: TunedOn | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.classes[0] == self.classes[1]:
            raise ValueError("the two classes are the same")
        if self.format == 1 and (
            self.layout or any(c.range or c.category is not None for c in self.space.columns)
        ):
            raise ValueError("format 1 has no layout, categories or ranges")
        if self.format == 1 and isinstance(self.learner, CodebookLearner):
            raise ValueError("format 1 has no codebook learner")
        if layout := self.layout:
            inside = {position for position in layout.positions if position < layout.other_columns}
            if not len(inside) == len(layout.positions) == len(self.space.names):
                raise ValueError("the layout must give each column a position of its own")
        learner, d = self.learner, self.space.dimension
        learner.parameters(1)
        if (
            isinstance(learner, SVMLearner | SGDLearner)
            and learner.no_projection
            and learner.k != d
        ):
            raise ValueError(f"without projection k must be the dimension, {d}")
        return self


def held_out_rows(rows: int, percent: int) -> int:
    return min(rows * percent // 100, MOST_HELD_OUT)


def rows_to_train_on(training: int, percent: int) -> int:
    """A size of file that leaves so many rows for training."""
    return min(-(-100 * training // (100 - percent)), training + MOST_HELD_OUT)


def two_digits(value: float) -> float:
    """A constant that is short to publish."""
    return float(f"{value:.2g}") if math.isfinite(value) else 1.0
