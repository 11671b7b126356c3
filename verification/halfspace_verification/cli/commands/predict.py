"""`halfspace predict`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from halfspace_verification.cli.data_options import reads_data
from halfspace_verification.datafiles.options import ReadOptions


@reads_data(without=("classes", "dimension"))
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file that `learn` wrote.")],
    data: Annotated[Path, Argument(metavar="DATA", help="Rows, with or without labels.")],
    *,
    reading: ReadOptions,
) -> None:
    """Print each row's class under a model, as CSV."""
    from halfspace_verification.files import STANDARD_OUTPUT
    from halfspace_verification.labs import documents, predicting
    from halfspace_verification.reports.predictions import remarks, rendering
    from halfspace_verification.reports.publisher import Publisher

    predictions = predicting.predict(documents.load_model(model), data, reading)
    status = Publisher("predict", csv=STANDARD_OUTPUT).publish(rendering(predictions))
    print(remarks(predictions), file=sys.stderr)
    raise Exit(status)
