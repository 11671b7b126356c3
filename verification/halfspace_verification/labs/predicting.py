"""`halfspace predict`, as a function."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from halfspace_spec.errors import BadInput
from halfspace_verification.arrays import Floats
from halfspace_verification.datafiles.options import ReadOptions
from halfspace_verification.labs.dataset import read_unlabelled
from halfspace_verification.labs.documents import load_model
from halfspace_verification.labs.model import Model
from halfspace_verification.results import Displayed


@dataclass(frozen=True, repr=False)
class Predictions(Displayed):
    classes: tuple[str, str]
    scores: Floats
    """One for each row of the file; NaN for a row with a missing cell."""
    signs: Floats
    """The file's own labels; 0 where it has neither class."""
    notes: Sequence[str] = ()

    @property
    def summary(self) -> str:
        missing = np.isnan(self.scores)
        parts = [f"{np.count_nonzero(~missing):,} rows predicted"]
        if missing.any():
            parts.append(f"{missing.sum():,} left blank for a missing cell")
        if (known := ~missing & (self.signs != 0)).any():
            mistakes = np.count_nonzero(known & (self.signs * self.scores <= 0))
            parts.append(f"{mistakes:,} mistakes on the {known.sum():,} of either class")
        return "; ".join(parts)


def predict(
    model: Model | Path | str, path: Path | str, reading: ReadOptions | None = None
) -> Predictions:
    """Classify the rows of a data file with the `model` that `learn` gave, or its file.

    The result has a score for each row. A positive one means the second of its `classes`.
    """
    if isinstance(model, Path | str):
        model = load_model(model)
    if not isinstance(model, Model):
        raise BadInput(f"give the `model` of what `learn` returned, not {type(model).__name__}")
    data = read_unlabelled(Path(path), reading or ReadOptions(), model.recipe)
    scores = model.scores_of_rows(data.features)
    return Predictions(model.recipe.classes, scores, data.signs, data.notes)
