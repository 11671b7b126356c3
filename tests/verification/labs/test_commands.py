"""`halfspace learn` and `halfspace predict`."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits

from lab_cases import IRIS, STORED, band, dataset, save

MODEL, RECIPE = STORED / "model-1.json", STORED / "recipe-1.json"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def learn(halfspace):
    def report(*arguments):
        done = halfspace("learn", *arguments, "--json", "-")
        assert done.status == 0, done.err
        return json.loads(done.out)

    return report


def digits():
    features, classes = load_digits(n_class=2, return_X_y=True)
    return dataset(features, 2.0 * classes - 1)


def test_margins_of_real_data(halfspace):
    """Both figures were solved separately, in 60 digits, with primal and dual values equal."""
    shown = halfspace("learn", IRIS, "--seed", "s").out
    assert all(text in shown for text in ("0.124653886 (exact", "approximate", "must use it"))
    shown = halfspace("learn", save(digits(), Path("digits.svm")), "--seed", "s").out
    assert "0.152804384 (exact" in shown


def test_two_labs_write_the_same_model(learn):
    ours, theirs = save(band(20_000, 1, 4), Path("a.npz")), save(band(15_000, 2, 4), Path("b.csv"))
    first = learn(ours, "--seed", "s", "--out", "a.json")
    second = learn(theirs, "--recipe", first["recipe_file"], "--out", "b.json")
    assert (first["tuned"], second["tuned"], second["recipe_file"]) == (True, False, None)
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()
    assert second["held_out_error"] < 0.05
    assert second["agreement"]["approximate"]
    assert not second["guarantee"]["applies"]


def test_the_figures_are_those_of_the_published_rule(learn):
    data = band(500, 0, 3)
    flipped = np.where(np.arange(500) % 10, data.signs, -data.signs)
    report = learn(save(dataset(data.features + 3, flipped), Path("a.npz")), "--seed", "s")
    scores = (data.features + 3) @ report["coefficients"] + report["intercept"]
    rows = report["rows"]
    counted = report["training_error"] * rows["training"] + report["held_out_error"] * 100
    assert 0 <= np.sum(scores * flipped <= 0) - round(counted) <= rows["left_over"]
    assert rows["training"] + rows["held_out"] + rows["left_over"] == 500
    assert (report["margin"], report["separable"]) == (None, False)
    assert 2 <= len(report["support_rows"]) <= 4


def test_the_digest_ignores_the_file_type_and_the_order_of_columns(learn):
    data = digits()
    padded = np.column_stack([data.features, np.zeros(360)])
    csv = save(dataset(padded, data.signs), Path("a.csv"))
    lines = (line.split(",") for line in csv.read_text().upper().splitlines())
    Path("b.csv").write_text("\n".join(",".join(reversed(cells)) for cells in lines))
    first = learn(csv, "--seed", "s")
    assert learn("b.csv", "--seed", "s")["digest"] == first["digest"]
    for other in ("b.csv", save(data, Path("a.svm"))):
        assert learn(other, "--recipe", first["recipe_file"])["digest"] == first["digest"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kernel", "threads"), [("Prescott", 1), ("Sandybridge", 2), ("Haswell", 4)]
)
def test_the_digest_ignores_the_blas(learn, kernel, threads):
    arguments = [str(save(band(3000, 0), Path("a.csv"))), "--seed", "s", "--variant", "none"]
    program = "from halfspace_verification.cli.main import run; run()"
    blas = {"OPENBLAS_CORETYPE": kernel, "OPENBLAS_NUM_THREADS": str(threads)}
    command = [sys.executable, "-c", program, "learn", *arguments, "--json", "-"]
    report = json.loads(subprocess.check_output(command, env=os.environ | blas))
    assert report["digest"] == learn(*arguments)["digest"]


def test_agreement_is_withheld_with_its_reason(learn):
    recipe = json.loads(RECIPE.read_text()) | {"tuned_on": None}
    for batches in (29, 30):
        recipe["learner"] |= {"batch_size": 2, "batches": batches}
        Path("r.json").write_text(json.dumps(recipe))
        report = learn(IRIS, "--recipe", "r.json")
        assert (report["agreement"] is None) == (report["rows_for_0.9"] is None) == (batches < 30)
        assert report["agreement_withheld"] == (
            "it needs 30 batches, and this run has 29" if batches < 30 else None
        )
    assert "no batches" in learn(IRIS, "--seed", "s", "--algorithm", "3")["agreement_withheld"]


def test_a_guarantee_needs_the_schedule_the_rows_and_the_margin(halfspace, learn):
    rng, target = np.random.default_rng(0), ("--seed", "s", "--target", "0.2,0.7,0.3,0.1")
    signs = rng.choice([-1.0, 1.0], 6000)
    wide = np.column_stack([signs, rng.uniform(-0.5, 0.5, 6000)])
    report = learn(save(dataset(wide, signs), Path("wide.npz")), *target)
    assert report["guarantee"]["applies"]

    narrow = save(dataset(wide * [1, 9], signs), Path("narrow.npz"))
    assert "lacks the margin" in learn(narrow, *target)["guarantee"]["explanation"]
    recipe = json.loads(Path(report["recipe_file"]).read_text())
    recipe["learner"]["batches"] -= 1
    Path("edited.json").write_text(json.dumps(recipe))
    assert not learn("wide.npz", "--recipe", "edited.json")["guarantee"]["applies"]
    assert "training rows, and the data give 80" in halfspace("learn", IRIS, *target).err


def test_codebook_takes_its_proved_schedule(learn):
    """The schedule is the first row of the table in spec/codebook.md."""
    signs = np.resize([-1.0, 1.0], 6000)
    wide = np.column_stack([signs, np.random.default_rng(0).uniform(-0.5, 0.5, 6000)])
    given = save(dataset(wide, signs), Path("wide.npz")), "--seed", "s", "--algorithm", "codebook"
    report = learn(*given, "--target", "0.2,0.7,0.3,0.1")
    assert list(report["parameters"].values()) == [3510, 90, 39, 1, 4096, 1.092]
    assert report["guarantee"]["applies"] and report["guarantee"]["disagreement_at_most"] <= 0.3
    larger = learn(*given, "--target", "0.2,0.7,0.3,0.1", "--words", 65_536)
    assert larger["guarantee"]["applies"] and larger["parameters"]["words"] == 65_536
    recipe = json.loads(Path(report["recipe_file"]).read_text())
    recipe["learner"]["radius"] = "2"
    Path("edited.json").write_text(json.dumps(recipe))
    assert not learn("wide.npz", "--recipe", "edited.json")["guarantee"]["applies"]


def test_a_recipe_of_the_first_release_keeps_its_guarantee_for_algorithm_2(learn):
    signs = np.resize([-1.0, 1.0], 50_000)
    features = np.column_stack([signs, np.resize([0, 0.1, -0.1], 50_000)])
    wide = save(dataset(features, signs), Path("wide.npz"))
    report = learn(wide, "--seed", "s", "--algorithm", "2", "--target", "0.9,0.8,0.6,0.5")
    assert report["guarantee"]["applies"]
    recipe = json.loads(Path(report["recipe_file"]).read_text())
    for steps, applies in ((132, True), (60, False)):
        recipe["learner"] |= {"batches": 282, "batch_size": steps, "mu": "240311/500000"}
        Path("stored.json").write_text(json.dumps(recipe))
        assert learn(wide, "--recipe", "stored.json")["guarantee"]["applies"] == applies


def test_predict_answers_each_row_in_order(halfspace):
    Path("new.csv").write_text(
        "Petal Width,petal_length,sepal_width,sepal_length\n0.2,1.4,3.5,5\n1,,3,6\n1.4,4.7,3,7\n"
    )
    done = halfspace("predict", MODEL, "new.csv")
    assert done.out == "row,prediction\n1,setosa\n2,\n3,versicolor\n"
    assert done.err == "2 rows predicted; 1 left blank for a missing cell\n"
    assert "0 mistakes on the 100" in halfspace("predict", MODEL, IRIS).err


def test_standard_input_and_the_header_options_reach_the_reader(halfspace, learn, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(IRIS.read_bytes())))
    report = learn("-", "--seed", "s")
    assert (report["label"], report["model_file"][:5]) == ("species", "data-")
    Path("a.csv").write_text("0,1,2\n" + "0,1,2\n1,0,3\n2,2,2\n3,1,3\n" * 3)
    assert "--header or --no-header" in halfspace("learn", "a.csv", "--seed", "s").err
    for option, rows in ("--header", 12), ("--no-header", 13):
        assert learn("a.csv", "--seed", "s", option)["rows"]["in_file"] == rows


def test_labels_stay_text(halfspace):
    text = IRIS.read_text().replace("setosa", "=1+1").replace("versicolor", "[b]\x1b[2J")
    Path("a.csv").write_text(text)
    shown = halfspace("learn", "a.csv", "--seed", "s", "--out", "m.json").out
    assert "[b]\\x1b[2J is +1" in shown
    assert halfspace("predict", "m.json", "a.csv").out.splitlines()[1] == "1,'=1+1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learn iris.csv", "either --seed"),
        ("learn iris.csv --recipe r.json --algorithm 2", "a recipe fixes"),
        ("learn iris.csv --seed s --algorithm 4", "must be auto, 1, 2, 3 or codebook"),
        ("learn iris.csv --seed s --algorithm codebook --variant both", "no variants"),
        ("learn iris.csv --seed s --words 64", "only for codebook with a target"),
        ("learn iris.csv --seed s --algorithm codebook --target .2,.7,.3,.1 --words 1", "from 2"),
        ("learn iris.csv --seed s --algorithm 3 --variant both", "no variants"),
        ("learn iris.csv --seed s --error-weight nan", "must be positive"),
        ("learn iris.csv --seed s --extra-error 5", "from 0 to under 1"),
        ("learn iris.csv --seed s --extra-error 0.1 --error-weight 1", "has no effect"),
        ("learn iris.csv --recipe r.json --extra-error 0.1", "a recipe fixes"),
        ("learn iris.csv --seed s --target 0.1", "four numbers"),
        ("learn iris.csv --seed s --separator ,,,,,,", "one ASCII character"),
        ("learn absent.csv --seed s --out m.json", "cannot read absent.csv"),
        ("learn other.csv --recipe r.json --out m.json", "no column 'sepal_length'"),
        ("learn iris.csv --recipe r.json --classes versicolor,setosa", "where the recipe has"),
        ("learn iris.csv --recipe iris.csv", "is not the JSON"),
        ("learn iris.csv --seed s --out iris.csv", "is an input"),
        ("learn iris.csv --seed s --json other.csv", "is no earlier learning file"),
        ("learn iris.csv --seed s --out m.json --save-recipe r.json", "r.json exists and differs"),
        ("learn iris.csv --seed s --out absent/m.json", "cannot write"),
        ("predict m.json other.csv", "no column 'sepal_length'"),
        ("learn wide.svm --seed s --dimension 4", "has feature 5, and the dimension is 4"),
        ("predict r.json iris.csv", "is a recipe, not a model"),
    ],
)
def test_bad_input_exits_2_and_changes_no_file(halfspace, arguments, message):
    for source, name in (IRIS, "iris.csv"), (MODEL, "m.json"), (RECIPE, "r.json"):
        shutil.copy(source, name)
    Path("other.csv").write_text("a,species\n1,setosa\n2,versicolor\n")
    Path("wide.svm").write_text("1 5:1\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = halfspace(*arguments.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_bound_for_fresh_samples_is_not_claimed_for_this_digest(learn):
    guarantee = learn(IRIS, "--seed", "2024")["guarantee"]
    assert not guarantee["applies"] and guarantee["disagreement_at_most"] < 1
    assert "two fresh samples and a fresh seed" in guarantee["explanation"]
    assert "does not cover this digest" in guarantee["explanation"]


def test_predict_reads_a_model_of_any_size(halfspace):
    """A long seed makes the file as large as a million columns would, in far less time."""
    model = json.loads(MODEL.read_text())
    model["recipe"]["seed"] = "s" * 2**27
    Path("large.json").write_text(json.dumps(model, indent=2))
    assert "0 mistakes on the 100" in halfspace("predict", "large.json", IRIS).err
    Path("large.json").unlink()


def test_python_takes_the_files_of_a_recipe_and_a_model():
    import replicable_halfspaces as rh

    stored = json.loads(MODEL.read_text())["digest"]
    learned = rh.learn(IRIS, RECIPE)
    assert learned.model.digest == stored
    assert rh.predict(str(MODEL), IRIS).summary == rh.predict(learned.model, IRIS).summary
    with pytest.raises(ValueError, match="names a file"):
        rh.learn(IRIS, str(RECIPE))
    with pytest.raises(ValueError, match="not int"):
        rh.learn(IRIS, 2024)
    with pytest.raises(ValueError, match="not Learned"):
        rh.predict(learned, IRIS)
