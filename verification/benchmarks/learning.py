"""`learn` and `predict` through each interface, against pandas with scikit-learn's LinearSVC.

The peer reads the file, holds rows out, fits and scores. `learn` also tunes a recipe, solves for
the exact margin, fits a plain SVM and estimates agreement.
"""

import os
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
from frame import Row, cpu_seconds, process
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from halfspace_verification.distributions.band import Band
from halfspace_verification.labs.estimator import ReplicableHalfspace
from halfspace_verification.labs.learning import learn
from halfspace_verification.labs.predicting import predict
from halfspace_verification.reports.predictions import as_csv

IRIS = Path(__file__).resolve().parents[2] / "examples" / "iris.csv"
ESTIMATOR_TARGETS = {500: (1, 2), 100_000: (4, 7)}

PEER = "pandas + LinearSVC"
OURS = "from halfspace_verification.cli.main import run; run()"

PEER_LEARNS = """
import pickle, pandas
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC
X = pandas.read_csv(DATA)
y = X.pop("label")
X, held_X, y, held_y = train_test_split(X, y, test_size=min(len(y) // 5, 20000), random_state=0)
fitted = LinearSVC().fit(X, y)
fitted.score(held_X, held_y)
"""
PEER_PREDICTS = """
import pickle, pandas
X = pandas.read_csv(DATA).drop(columns="label")
text = pandas.DataFrame({"prediction": fitted.predict(X)}).to_csv()
"""


def table(rows: int) -> pd.DataFrame:
    """Margin 0.3 in 20 dimensions, in a random direction."""
    rng = np.random.default_rng(rows)
    rotation, signs = np.linalg.qr(rng.standard_normal((20, 20))).Q, rng.choice([-1, 1], rows)
    features = Band(Fraction(3, 10), 20).draw(rng, rows).atoms @ rotation * signs[:, None]
    return pd.DataFrame(features).add_prefix("x").assign(label=signs)


def python(folder: Path, program: str, *arguments: str) -> tuple[float, float]:
    """The best of five runs, since the cost of touching fresh memory varies widely."""
    return min(process([sys.executable, "-c", program, *arguments], folder) for _ in range(5))


def first_learn_row(folder: Path) -> Row:
    command = [sys.executable, "-c", OURS, "learn", str(IRIS), "--seed", "s"]
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "empty")):
        seconds, _ = process(command, folder)
    return Row("the first `halfspace learn` after an install, iris", seconds, "allowed", 2, 1, True)


def learn_row(path: Path, size: str) -> Row:
    ours, memory = python(
        path.parent, OURS, "learn", path.name, "--seed", "s", "--out", "model.json"
    )
    work, note = f"`halfspace learn`, {size}", f"{1000 * memory:,.0f} MB at most"
    if path.suffix != ".csv":
        return Row(work, ours, "allowed", 10, 1, floor=True, note=note)
    program = f"DATA = {path.name!r}{PEER_LEARNS}pickle.dump(fitted, open('peer', 'wb'))"
    return Row(work, ours, PEER, python(path.parent, program)[0], 2, note=note)


def predict_row(path: Path, size: str) -> Row:
    """With the models that `learn_row` left."""
    ours, _ = python(path.parent, OURS, "predict", "model.json", path.name)
    loaded = f"import pickle; DATA = {path.name!r}; fitted = pickle.load(open('peer', 'rb'))"
    peer, _ = python(path.parent, loaded + PEER_PREDICTS)
    return Row(f"`halfspace predict`, {size}", ours, PEER, peer, 2)


def python_rows(path: Path, size: str) -> Iterator[Row]:
    """With nothing left to import. `learn()` has no target, since it does several jobs more."""
    model, scope = learn(path, "s").model, {"DATA": path}
    for work, ours, program, target in (
        ("`learn()`", lambda: learn(path, "s"), PEER_LEARNS, None),
        ("`predict()`", lambda: as_csv(predict(model, path)), PEER_PREDICTS, 2),
    ):
        peer = cpu_seconds(lambda program=program: exec(program, scope))
        yield Row(f"{work}, {size}", cpu_seconds(ours), PEER, peer, target)


def estimator_rows(frame: pd.DataFrame, size: str, targets: tuple[int, int]) -> Iterator[Row]:
    X, y = np.ascontiguousarray(frame.drop(columns="label")), frame["label"].to_numpy()
    tuned = ReplicableHalfspace("s").fit(X, y)
    search = GridSearchCV(LinearSVC(), {"C": [0.01, 0.1, 1, 10, 100]}, cv=3)
    for work, ours, name, peer, target in (
        (
            "with a recipe",
            ReplicableHalfspace(recipe=tuned.recipe_),
            "LinearSVC",
            LinearSVC(),
            targets[0],
        ),
        ("with tuning", tuned, "a 3-fold search over 5 values of C", search, targets[1]),
    ):
        mine, theirs = (cpu_seconds(partial(each.fit, X, y)) for each in (ours, peer))
        yield Row(f"the classifier's `fit` {work}, {size}", mine, name, theirs, target)


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        yield first_learn_row(Path(folder))
        path = Path(folder, "data.csv")
        for count in 500, 100_000, 1_000_000:
            frame, size = table(count), f"{count:,} × 20"
            columns = pl.DataFrame({name: frame[name].to_numpy() for name in frame})
            columns.write_csv(path)
            if count in ESTIMATOR_TARGETS:
                yield from python_rows(path, size)
                yield from estimator_rows(frame, size, ESTIMATOR_TARGETS[count])
            yield learn_row(path, f"{size} CSV")
            yield predict_row(path, f"{size} CSV")
        pairs = (pl.format(f"{j + 1}:{{}}", f"x{j}").alias(f"x{j}") for j in range(20))
        path = path.with_suffix(".svm")
        columns.select("label", *pairs).write_csv(path, include_header=False, separator=" ")
        yield learn_row(path, f"{size} svmlight")
