"""From a file to labelled rows of features (clauses LB-1 and LB-2)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfspace_verification.arrays import Floats, Integers
from halfspace_verification.datafiles.errors import BadData, DoesNotFit
from halfspace_verification.datafiles.opening import read_table
from halfspace_verification.datafiles.options import Expected, ReadOptions
from halfspace_verification.datafiles.roles import Source, evident_label, sources
from halfspace_verification.datafiles.spellings import class_names, folded, respelt
from halfspace_verification.datafiles.table import (
    TEXT,
    DataTable,
    Words,
    as_number,
    class_name,
    listed,
    name_key,
    require_room,
)
from halfspace_verification.labs.matching import matched, said
from halfspace_verification.labs.ranges import coarse_ranges, require_in_range
from halfspace_verification.labs.recipe import Layout, Recipe, Space


@dataclass(frozen=True)
class Dataset:
    """Finite rows with labels ±1. `rows` gives each one's place in the file, counted from 1."""

    features: Floats
    signs: Floats
    rows: Integers
    columns: Sequence[str]
    """For each feature, the name of the column that it comes from."""
    label: str | None
    classes: tuple[str, str]
    dropped: dict[str, int] = field(default_factory=dict)
    """Rows, by the reason."""
    notes: Sequence[str] = ()
    categories: Mapping[int, str] = field(default_factory=dict)
    """For each feature that marks a category, that category."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The reason, for each column that is neither the label nor a feature."""
    layout: Layout | None = None

    @property
    def feature_names(self) -> list[str]:
        marks = self.categories
        return [f"{name}={marks[j]}" if j in marks else name for j, name in enumerate(self.columns)]

    @property
    def label_title(self) -> str:
        if self.label is not None or self.layout is None:
            return self.label or "label"
        if self.layout.first_index is not None:
            return "the first field of each line"
        return f"column {self.layout.label_position + 1}"

    @cached_property
    def ranges(self) -> list[tuple[float, float] | None]:
        found = coarse_ranges(self.features)
        return [None if j in self.categories else ends for j, ends in enumerate(found)]

    def with_direction(self, space: Space | None = None) -> "Dataset":
        """Without the rows whose point is zero, in this space or else as given (clause LB-1)."""
        if space and space.constant:
            return self
        kept = (space.points(self.features) if space else self.features).any(axis=1)
        if kept.all():
            return self
        if not kept.any():
            raise BadData("every row is zero in every column that is used")
        dropped = self.dropped | {"as zero, which has no direction": int((~kept).sum())}
        features, signs, rows = self.features[kept], self.signs[kept], self.rows[kept]
        return replace(self, features=features, signs=signs, rows=rows, dropped=dropped)


@dataclass(frozen=True)
class Unlabelled:
    """Every row of a file, NaN marking a missing cell. A sign is 0 where no class is known."""

    features: Floats
    signs: Floats
    notes: Sequence[str]


def read_dataset(path: Path, reading: ReadOptions, recipe: Recipe | None = None) -> Dataset:
    table = read_table(path, reading, _expected(reading, recipe))
    if len(table.names) > 2 > sum(map(bool, table.names)):
        raise BadData(
            f"the header is {listed(table.names)}, which looks like a title; "
            "give the number of lines above the real header with --skip"
        )
    if recipe:
        label, used, matching = matched(table, reading, recipe, labelled=True)
    else:
        (label, chosen), matching = said(table, reading), []
    if label is None:
        label = evident_label(table, chosen, [class_name(x) for x in reading.classes or ()])
    words, classes = _classes(table, label, reading, recipe)
    signs = _signs(words, classes)
    if recipe:
        reasons = dict.fromkeys(_others(table, label, used), "not in the recipe")
    else:
        columns = chosen or _others(table, label, [])
        insist = bool(chosen) or table.label is not None
        used, reasons = sources(table, columns, signs != 0, insist)
        reasons = dict.fromkeys(_others(table, label, used), "not among --columns") | reasons
    left_out = {table.title(j): reason for j, reason in reasons.items()}
    if not used:
        causes = listed((f"{name}: {why}" for name, why in left_out.items()), "({})".format)
        raise BadData(f"no column is left to learn from {causes}; {table.header_hint}")
    if not recipe:
        for source in used:
            table.find(table.names[source.column])
    kept = np.flatnonzero(_require_numbers(table, used, signs != 0) & (signs != 0))
    for name, sign in zip(classes, (-1, 1), strict=True):
        if sign not in signs[kept]:
            raise BadData(f"every row of class {name!r} has a missing cell, so one is left")
    features, marks, notes = _features(table, used, kept, recipe)
    dropped = Counter({"with a missing cell": int(np.count_nonzero(signs)) - len(kept)})
    for name, count in words.counts.items():
        if name not in classes:
            dropped[f"of class {name!r}" if name else "with no label"] += count
    if recipe:
        notes += require_in_range(features, recipe.space, reading.any_range, matching)
    data = Dataset(
        features,
        signs[kept],
        kept + 1,
        [table.names[j] for j, _ in marks],
        table.names[label] if table.named else None,
        classes,
        +dropped,
        [*table.notes, *matching, *notes],
        {i: category for i, (_, category) in enumerate(marks) if category is not None},
        left_out,
        _layout(table, label, used),
    )
    return data.with_direction(recipe.space) if recipe else data


def read_unlabelled(path: Path, reading: ReadOptions, recipe: Recipe) -> Unlabelled:
    table = read_table(path, reading, _expected(reading, recipe))
    label, used, matching = matched(table, reading, recipe, labelled=False)
    signs = np.zeros(len(table.values))
    if label is not None:
        signs = _signs(respelt(table.spellings(label), recipe.classes), recipe.classes)
    _require_numbers(table, used, np.ones(len(signs), bool))
    features, _, notes = _features(table, used, None, recipe)
    notes += require_in_range(features, recipe.space, reading.any_range, matching)
    if label is not None and table.label is None:
        notes.append(f"the label is column {table.title(label)}")
    if others := _others(table, label, used):
        notes.append(f"left out, as not in the recipe: {listed(map(table.title, others), str)}")
    return Unlabelled(features, signs, [*table.notes, *matching, *notes])


def in_sign_order(classes: tuple[str, ...]) -> tuple[str, str]:
    """Unless the user chooses, the smaller number or the earlier text is −1."""
    numbers = all(as_number(name) is not None for name in classes)
    negative, positive = sorted(classes, key=float) if numbers else sorted(classes)
    return negative, positive


def _expected(reading: ReadOptions, recipe: Recipe | None) -> Expected:
    if recipe is None:
        return Expected()
    names, layout, named = recipe.space.names, recipe.layout, recipe.label is not None
    first_index = layout.first_index if layout else None
    positions = layout.positions if layout and first_index is not None else range(len(names))
    return Expected(
        names=names if named else (),
        values=[*recipe.classes, *(c.category for c in recipe.space.columns if c.category)],
        numbers_are_rows=recipe.format == 1 and not named,
        indices=() if reading.columns else [position + 1 for position in positions],
        first_index=first_index,
    )


def _others(table: DataTable, label: int | None, used: list[Source]) -> list[int]:
    """The other columns, but for the nameless empty ones that spare separators make."""
    taken = {label, *(source.column for source in used)}
    return [
        j
        for j, name in enumerate(table.names)
        if j not in taken and (name or not np.isnan(table.values[:, j]).all())
    ]


def _layout(table: DataTable, label: int, used: list[Source]) -> Layout:
    if indexing := table.indexing:
        return Layout(
            label_position=0,
            other_columns=indexing.width,
            positions=tuple(int(table.names[source.column]) - 1 for source in used),
            first_index=1 if indexing.first else 0,
        )
    positions = tuple(source.column - (source.column > label) for source in used)
    return Layout(label_position=label, other_columns=len(table.names) - 1, positions=positions)


def _classes(
    table: DataTable, label: int, reading: ReadOptions, recipe: Recipe | None
) -> tuple[Words, tuple[str, str]]:
    """Each row's class, which is empty where it is missing, and the two classes to learn."""
    words, column = table.spellings(label), table.title(label)
    wanted = tuple(map(class_name, reading.classes or (recipe.classes if recipe else ())))
    fold = name_key if recipe and recipe.format == 1 else folded
    words = respelt(words, wanted or class_names(words), fold)
    found = [name for name in words.counts if name]

    def first_row(name: str) -> str:
        return f"{name!r} (first in row {np.argmax(words.codes == words.distinct.index(name)) + 1})"

    def holds() -> str:
        return f"column {column} has {listed(found, first_row) or 'no labels'}"

    if not wanted:
        if len(found) > 2:
            raise BadData(f"{len(found)} classes: {holds()}; choose two, with --classes A,B")
        if len(found) < 2:
            raise BadData(f"two classes are needed, and {holds()}")
        wanted = in_sign_order(tuple(found))
    if len(wanted) != 2 or wanted[0] == wanted[1]:
        raise BadData(f"--classes takes two different classes, not {listed(wanted)}")
    for name, original in zip(wanted, recipe.classes if recipe else wanted, strict=True):
        if name not in found:
            rename = "; if this file spells them otherwise, give --classes" if recipe else ""
            raise DoesNotFit(f"no row is of class {name!r}: {holds()}{rename}")
        if fold(name) != fold(original) and fold(original) in map(fold, found):
            raise DoesNotFit(f"--classes puts {name!r} where the recipe has {original!r}")
    if recipe and wanted == recipe.classes[::-1]:
        raise DoesNotFit(f"--classes puts {wanted[0]!r} where the recipe has {wanted[1]!r}")
    return words, (wanted[0], wanted[1])


def _signs(words: Words, classes: tuple[str, str]) -> Floats:
    sign_of = dict(zip(classes, (-1.0, 1.0), strict=True))
    signs: Floats = np.array([sign_of.get(name, 0.0) for name in words.distinct])[words.codes]
    return signs


def _require_numbers(
    table: DataTable, used: list[Source], wanted: NDArray[np.bool]
) -> NDArray[np.bool]:
    """Refuse text and infinity among numbers in the wanted rows. Tells which rows are whole."""
    columns = [source.column for source in used if source.categories is None]
    complete = np.ones(len(wanted), bool)
    for j in columns:
        complete &= np.isfinite(table.values[:, j])
    suspects = np.flatnonzero(wanted & ~complete)
    if (bad := np.isinf(table.values[suspects][:, columns])).any():
        first, column = divmod(int(bad.argmax()), len(columns))
        row, j = int(suspects[first]), columns[column]
        place = f"row {row + 1}, column {table.title(j)}"
        if table.values[row, j] != TEXT:
            raise BadData(f"{place}: the cell is infinite")
        raise BadData(
            f"{place}: {table.words(j)[row][:60]!r} is not a number; write it with no unit and no "
            "groups of thousands, choose the features with --columns, or give --skip for lines "
            "above the header"
        )
    table.require_unambiguous(columns)
    return complete


def _features(
    table: DataTable, used: list[Source], rows: Integers | None, recipe: Recipe | None
) -> tuple[Floats, list[tuple[int, str | None]], list[str]]:
    """The matrix of these rows or of all, each feature's column and category, and notes."""
    marks = [(each.column, category) for each in used for category in each.categories or [None]]
    if recipe:
        place = dict(zip(recipe.space.names, used, strict=True))
        marks = [(place[column.name].column, column.category) for column in recipe.space.columns]
    picked = slice(None) if rows is None else rows
    columns, unknown = [j for j, _ in marks], []
    first, numbers = columns[0], all(source.categories is None for source in used)
    whole = rows is None or len(rows) == len(table.values)
    if whole and numbers and columns == list(range(first, first + len(columns))):
        return table.values[:, first : first + len(columns)], marks, []
    features = _gathered(table.values, np.arange(len(table.values))[picked], columns)
    feature = {mark: i for i, mark in enumerate(marks)}
    for source in used:
        if source.categories is not None:
            words = respelt(table.spellings(source.column), source.categories)
            places = [feature.get((source.column, text), -1) for text in words.distinct]
            cells = np.array(places)[words.codes[picked]]
            own = [feature[source.column, category] for category in source.categories]
            features[:, own] = cells[:, None] == own
            if count := np.count_nonzero(cells < 0):
                unknown.append(f"{count:,} in column {table.title(source.column)}")
    note = f"cells of a rare or unseen category count as all zeros: {listed(unknown, str)}"
    return features, marks, [note] * bool(unknown)


def _gathered(values: Floats, rows: Integers, columns: list[int]) -> Floats:
    """Column by column, as a table is kept."""
    require_room(len(rows), len(columns))
    gathered = np.empty((len(rows), len(columns)), order="F")
    for cells, j in zip(gathered.T, columns, strict=True):
        values[:, j].take(rows, out=cells, mode="clip")  # Any other mode copies twice.
    return gathered
