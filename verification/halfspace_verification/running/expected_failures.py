"""A file of checks that are known to fail, so that CI stays green until something changes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from halfspace_spec.errors import BadInput
from halfspace_verification.core.check import lies_under
from halfspace_verification.results import Report, Result
from halfspace_verification.verdicts import Evidence, Verdict

R = TypeVar("R", bound=Report)

CLAIM = "expected-failures"


def read_entries(path: Path) -> list[str]:
    """A check id, or the start of one up to a slash, on each line. `#` starts a comment."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"cannot read {path}: it is not UTF-8 text") from None
    entries = (line.partition("#")[0].strip().rstrip("/") for line in lines)
    return list(dict.fromkeys(filter(None, entries)))


def with_expected_failures(report: R, entries: Sequence[str], complete: bool = True) -> R:
    """Failures under an entry become expected, and an entry with none becomes a failure itself.

    Unless the run is `complete`, a failing check may have been left out. Then an entry is stale
    only if it is the whole id of a check that ran.
    """
    results = [
        result.model_copy(update={"expected": result.verdict})
        if result.failed and any(lies_under(result.check, entry) for entry in entries)
        else result
        for result in report.results
    ]
    for entry in entries:
        covered = [result for result in report.results if lies_under(result.check, entry)]
        judged = complete or any(result.check == entry for result in covered)
        if judged and not any(r.failed or r.verdict is Verdict.INCONCLUSIVE for r in covered):
            results.append(
                _stale(entry, "nothing under it fails" if covered else "it names no check")
            )
    return report.model_copy(update={"results": results})


def _stale(entry: str, cause: str) -> Result:
    return Result(
        claim=CLAIM,
        check=f"{CLAIM}/{entry}",
        verdict=Verdict.REFUTED,
        expected=Verdict.CHECKED,
        evidence=Evidence.EXACT,
        implementation="",
        instance={},
        replay="run again with the same expected failures",
        detail=f"the entry is stale, since {cause}; remove it",
    )
