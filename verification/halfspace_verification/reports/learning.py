"""What `halfspace learn` writes: the model, the recipe, and its report as JSON and as a table."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from shlex import quote
from textwrap import fill
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from halfspace_spec.parameters.algorithm_3 import Algorithm3Parameters
from halfspace_spec.parameters.codebook import Codebook
from halfspace_verification.datafiles.table import listed
from halfspace_verification.files import Kind, Output, WouldOverwrite
from halfspace_verification.labs.advice import roughly
from halfspace_verification.labs.agreement import CONFIDENCE, GOAL
from halfspace_verification.labs.baseline import Errors
from halfspace_verification.labs.documents import as_text, named_by_contents
from halfspace_verification.labs.learning import Learned
from halfspace_verification.labs.model import Model
from halfspace_verification.labs.recipe import Recipe
from halfspace_verification.printable import printable
from halfspace_verification.reports.json_text import json_text
from halfspace_verification.reports.publisher import Publisher, Rendering
from halfspace_verification.statistics.intervals import clopper_pearson

CHANCES = "estimate", "low", "high", "with_this_seed"


def publish_learning(learned: Learned, data: Path, publisher: Publisher) -> int:
    """The report names the files of the model and the recipe, so those are written first."""
    model, named = learned.model, publisher.outputs
    beside = named["model"].path if "model" in named else Path()
    folder = Path() if beside.is_char_device() else beside.parent

    def save(document: Recipe | Model) -> Path | None:
        text, output = as_text(document), named.get(document.kind)
        # Another lab may rely on a recipe, so not even another recipe replaces one.
        if output is None or document.kind == "recipe":
            path = output.path if output else folder / named_by_contents(document, data)
            output = Output(path, Kind(f"copy of this {document.kind}", text.encode().__eq__))
        return publisher.write(output, lambda: text)

    if "recipe" in named:
        _require_no_other_recipe(named["recipe"], model.recipe)
    recipe_file = save(model.recipe) if learned.tuned or "recipe" in named else None
    report = as_document(learned, save(model), recipe_file)
    formats = {"json": lambda: json_text(report)}
    return publisher.publish(Rendering(lambda: show(learned, report), formats))


def _require_no_other_recipe(output: Output, recipe: Recipe) -> None:
    """The model would no longer belong with the recipe beside it, so nothing is written."""
    if output.holds_its_kind() and output.path.read_bytes() != as_text(recipe).encode():
        raise WouldOverwrite(f"{output.path} exists and differs; move it, or name another file")


def as_document(
    learned: Learned, model_file: Path | None, recipe_file: Path | None
) -> dict[str, Any]:
    data, run, model, margin = learned.data, learned.run, learned.model, learned.margin
    coefficients, intercept = model.linear_rule
    held, p = len(run.held_out), run.parameters
    sizes: dict[str, object] = {"samples": p.samples}
    if isinstance(p, Algorithm3Parameters):
        sizes |= {"k": p.k, "j0": p.window.j0, "j1": p.window.j1}
    else:
        sizes |= {"batches": p.batches, "batch_size": p.batch_size}
        if isinstance(step := p.rounding, Codebook):
            sizes |= {"books": step.books, "words": step.words, "radius": float(step.radius)}
        else:
            sizes |= {"k": step.k, "beta": step.beta}
    agreement = learned.agreement and {
        **{key: round(getattr(learned.agreement, key), 4) for key in CHANCES},
        "approximate": True,
    }
    compared = learned.compared
    errors = {
        "held_out_error": compared.model.rate,
        "plain_svm_held_out_error": compared.plain_svm.rate,
        "majority_held_out_error": compared.majority.rate,
        "balanced_held_out_error": compared.model.balanced,
        "plain_svm_balanced_held_out_error": compared.plain_svm.balanced,
    }
    return {
        "format": 1,
        "kind": "learning",
        "advice": asdict(learned.advice),
        "digest": model.digest,
        "learner": model.recipe.learner.title,
        "parameters": sizes,
        "classes": model.recipe.classes,
        "label": data.label_title,
        "columns": data.feature_names,
        "left_out": dict(data.left_out),
        "weights": model.weights,
        "coefficients": coefficients,
        "intercept": intercept,
        "margin": margin.value,
        "margin_is_exact": margin.exact,
        "separable": margin.value is not None,
        "support_rows": data.rows[margin.support].tolist(),
        "training_error": learned.training_error,
        **{key: value if held else None for key, value in errors.items()},
        "agreement": agreement,
        "agreement_withheld": learned.withheld,
        "rows_for_0.9": learned.rows_for_goal,
        "trade_offs": [
            {key: round(value, 4) for key, value in asdict(each).items()}
            for each in learned.trade_offs
        ],
        "extra_error_out_of_reach": learned.out_of_reach,
        "guarantee": asdict(learned.guarantee),
        "rows": {
            "in_file": len(data.rows) + sum(data.dropped.values()),
            "training": p.samples,
            "held_out": held,
            "left_over": len(run.training) - p.samples,
            "dropped": dict(data.dropped),
        },
        "notes": list(data.notes),
        "tuned": learned.tuned,
        "model_file": model_file and str(model_file),
        "recipe_file": recipe_file and str(recipe_file),
    }


def show(learned: Learned, document: dict[str, Any]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for name, text in _lines(learned, document):
        table.add_row(name, Text(_one_line(text)))
    # The digest and the paths are for copying, so they are never folded.
    ending = [""]
    for name in ("digest", "model_file", "recipe_file"):
        if document[name]:
            ending.append(f"{name.removesuffix('_file'):8}{_one_line(document[name])}")
    if learned.tuned and document["recipe_file"] and learned.advice.worth_sharing is not False:
        ending.append(
            "\nThe recipe was made from this file. The other lab must use it, not a seed:"
        )
        recipe = quote(_one_line(Path(document["recipe_file"]).name))
        ending.append(f"  halfspace learn ITS-DATA --recipe {recipe}")
    console = Console(markup=False, highlight=False, emoji=False)
    lines = console.render_lines(table, pad=False)
    console.print(fill(_one_line(learned.advice.sentence), console.width) + "\n")
    console.print("\n".join("".join(s.text for s in line).rstrip() for line in lines))
    console.print("\n".join(ending), soft_wrap=True)


def _lines(learned: Learned, document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    data, rows, space = learned.data, document["rows"], learned.model.recipe.space
    uses = {"trained on": rows["training"], "held out": rows["held_out"]}
    uses["left over"] = rows["left_over"]
    counts = [f"{count:,} {use}" for use, count in uses.items() if count]
    counts += [f"{count:,} dropped {why}" for why, count in list(data.dropped.items())[:8]]
    yield "rows", f"{rows['in_file']:,}: {', '.join(counts)}"
    yield "label", data.label_title
    yield "classes", "{} is -1, {} is +1".format(*learned.model.recipe.classes)
    names = f" ({listed(data.feature_names, str, 8)})" if data.label is not None else ""
    scaling = "scaled by the recipe, with a constant" if space.constant else "as given"
    yield "features", f"{len(data.columns):,}{names}, {scaling}"
    for name, reason in data.left_out.items():
        yield "left out", f"column {name}: {reason}"
    for note in data.notes:
        yield "note", note

    how = "exact" if learned.margin.exact else "in floating point, as an exact solve is too long"
    if learned.margin.value is None:
        shown = listed(map(str, document["support_rows"]), str, 24)
        yield (
            "margin",
            f"none: as given, not separable through the origin; rows {shown} show it ({how})",
        )
    else:
        yield "margin", f"{learned.margin.value:#.9g} ({how}; the features as given)"

    sizes = ", ".join(f"{key} = {value:.8g}" for key, value in document["parameters"].items())
    yield "learner", f"{document['learner']}: {sizes}"
    if not any(learned.model.halfspace.direction):
        yield "warning", "the learner found no halfspace: the output is 0, which errs on every row"
    yield "training error", f"{learned.training_error:.3g}"
    yield from _comparison(learned)
    if found := learned.agreement:
        yield (
            "agreement",
            f"{found.estimate:.3f} [{found.low:.3f}, {found.high:.3f}], approximate: the chance, "
            "over seeds, that an independent sample of this size gives the same digest",
        )
        yield "  with this seed", f"{found.with_this_seed:.2f}, approximate"
        yield f"rows for {GOAL}", f"about {roughly(learned.rows_for_goal or 0)} with this recipe"
    else:
        yield "agreement", f"withheld: {learned.withheld}"
    yield from _trade_offs(learned)
    yield "guarantee", learned.guarantee.explanation


def _comparison(learned: Learned) -> Iterator[tuple[str, str]]:
    compared = learned.compared
    model, plain = compared.model, compared.plain_svm
    if compared.rows == "held-out":
        yield "held-out error", _rate(model)
    some = compared.plain_svm_rows < len(learned.run.training)
    yield "  of a plain SVM", _rate(plain) + f"; fitted to {compared.plain_svm_rows:,} rows" * some
    commoner = learned.model.recipe.classes[compared.majority_sign > 0]
    yield "  of the majority", f"{_rate(compared.majority)}; always {commoner}"
    if compared.uneven:
        others = f"{plain.balanced:.3g} for the plain SVM, and 0.5 for the majority"
        yield "balanced error", f"{model.balanced:.3g}, the mean over the two classes; {others}"
    if learned.out_of_reach is not None:
        yield (
            "warning",
            f"no recipe is forecast to come within {learned.out_of_reach:g} of the plain SVM's "
            "error and tell the classes apart, so the closest was taken",
        )


def _trade_offs(learned: Learned) -> Iterator[tuple[str, str]]:
    """A wider allowance is shown only if it buys something."""
    if learned.trade_offs:
        yield "trade-off", "--extra-error  error  agreement  (rough forecasts for a new recipe)"
    shown = -1.0
    for each in learned.trade_offs:
        if round(each.agreement, 2) > shown:
            shown = round(each.agreement, 2)
            yield "", f"{each.extra_error:<13g}  {each.error:.3f}  {shown:.2f}"


def _rate(errors: Errors) -> str:
    mistakes, rows = sum(errors.wrong), sum(errors.sizes)
    low, high = clopper_pearson(mistakes, rows, 1 - CONFIDENCE)
    return f"{mistakes / rows:.3g} [{low:.2g}, {high:.2g}], {mistakes:,} of {rows:,} rows"


def _one_line(text: str) -> str:
    """A name from a file can neither steer the terminal nor forge a line of the report."""
    return printable(text).replace("\n", r"\n")
