"""Recipes and models as files."""

import hashlib
import json
from pathlib import Path

from pydantic import ValidationError

from halfspace_verification.datafiles.errors import BadDocument
from halfspace_verification.files import read_document
from halfspace_verification.labs.model import Model
from halfspace_verification.labs.recipe import Recipe

FORMAT = 2


def load_model(path: Path | str) -> Model:
    document = _load(Path(path))
    if not isinstance(document, Model):
        raise BadDocument(f"{path} is a recipe, not a model; `halfspace learn` makes the model")
    return document


def load_recipe(path: Path | str) -> Recipe:
    """A model holds its recipe, so either file will do."""
    document = _load(Path(path))
    return document.recipe if isinstance(document, Model) else document


def as_text(document: Recipe | Model) -> str:
    return document.model_dump_json(indent=2) + "\n"


def named_by_contents(document: Recipe | Model, data: Path) -> str:
    """A file name that no other recipe or model has."""
    mark = hashlib.sha256(as_text(document).encode()).hexdigest()[:8]
    return f"{data.stem[:50].lstrip('-') or 'data'}-{mark}.{document.kind}.json"


def _parse(path: Path) -> dict[str, object]:
    try:
        document = json.loads(read_document(path))
    except OSError as error:
        raise BadDocument(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise BadDocument(f"{path} is not the JSON of a recipe or model: {error}") from None
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise BadDocument(f"{path} is not a recipe or model: it has no integer 'format'")
    if document["format"] > FORMAT:
        raise BadDocument(
            f"{path} has format {document['format']}, and this release reads up to {FORMAT}; "
            "install a newer release"
        )
    return document


def _load(path: Path) -> Recipe | Model:
    document = _parse(path)
    if (kind := document.get("kind")) not in ("recipe", "model"):
        raise BadDocument(f"{path} is not a recipe or model: its kind is {kind!r}")
    try:
        return (Model if kind == "model" else Recipe).model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the whole"
        cause = fault["msg"].removeprefix("Value error, ")
        raise BadDocument(f"{path} is not a valid {kind}: at {place!r}, {cause}") from None
