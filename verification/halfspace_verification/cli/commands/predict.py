"""`halfspace predict`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from halfspace_verification.cli import data_options as given


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file that `learn` wrote.")],
    data: Annotated[Path, Argument(metavar="DATA", help="Rows, with or without labels.")],
    label: given.LabelOption = None,
    columns: given.ColumnsOption = None,
    file_type: given.FileTypeOption = None,
    separator: given.SeparatorOption = None,
    skip: given.SkipOption = None,
    header: given.HeaderOption = None,
    sheet: given.SheetOption = None,
    first_index: given.FirstIndexOption = None,
    decimal_comma: given.DecimalCommaOption = False,
    any_range: given.AnyRangeOption = False,
) -> None:
    """Print each row's class under a model, as CSV."""
    from halfspace_verification.files import STANDARD_OUTPUT
    from halfspace_verification.labs import documents, predicting
    from halfspace_verification.reports.predictions import remarks, rendering
    from halfspace_verification.reports.publisher import Publisher

    reading = given.reading(
        None,
        columns,
        label=label,
        file_type=file_type,
        separator=separator,
        skip=skip,
        decimal_comma=decimal_comma,
        header=header,
        sheet=sheet,
        any_range=any_range,
        first_index=first_index,
    )
    predictions = predicting.predict(documents.load_model(model), data, reading)
    status = Publisher("predict", csv=STANDARD_OUTPUT).publish(rendering(predictions))
    print(remarks(predictions), file=sys.stderr)
    raise Exit(status)
