"""What a run found, as it is stored and shown."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, computed_field

from halfspace_spec.errors import BadInput
from halfspace_verification.statistics.budget import ALPHA, MISS
from halfspace_verification.verdicts import (
    EXIT_INCONCLUSIVE,
    EXIT_UNEXPECTED,
    PASSES,
    Evidence,
    Verdict,
)

if TYPE_CHECKING:
    from halfspace_verification.reports.notebook import View


class Displayed:
    """A result that shows itself at the prompt and in a notebook, and gives its rows as data."""

    def __repr__(self) -> str:
        return self._view().line()

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return self._view().html()

    def records(self) -> list[dict[str, Any]]:
        """A dictionary for each row, with one value to a key."""
        return self._view().records()

    def to_frame(self) -> Any:
        """`records()` as a pandas data frame."""
        try:
            pandas = import_module("pandas")
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                "to_frame() needs pandas: install it, or take the same rows from records()"
            ) from error
        return pandas.DataFrame(self.records())

    def _view(self) -> "View":
        from halfspace_verification.reports.notebook import view_of

        return view_of(self)


CUT = "samples can be cut by"
"""The caption of a theorem's slack in `Result.beside`."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class CanaryResult(_Record):
    description: str
    fate: Literal["refuted", "survived", "undecided"]
    """`undecided` only when the check stopped early: refuted itself, or out of a user's budget."""


class StoredDistribution(_Record):
    """Row i of `atoms` is y·x and has mass `masses[i]`. Its label is `labels[i]`, or a coin."""

    description: str
    atoms: list[list[float]]
    masses: list[float]
    labels: list[int] | None = None


class Result(Displayed, _Record):
    claim: str
    check: str
    verdict: Verdict
    expected: Verdict
    evidence: Evidence
    implementation: str
    instance: dict[str, str]
    replay: str
    detail: str = ""
    step: str = ""
    """If the row is about one step of the claim's proof, and not the claim: its statement."""
    domain: str = ""
    """The values for all of which a `proved` row holds."""
    assumes: list[str] = []
    """The textbook facts that a `proved` row takes on trust."""
    instances: int | None = None
    """How many a `checked` row tried."""
    bound: float | None = None
    relation: Literal["at most", "at least"] = "at most"
    """How the mean is claimed to stand to `bound`."""
    law: float | None = None
    tolerance: float | None = None
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    trials: int | None = None
    trial_cap: int | None = None
    smallest_excess: float | None = None
    """Over the bound or off the law by this much, the mean would be refuted within the cap."""
    trials_to_decide: int | None = None
    """For an inconclusive check: about how many would decide it, if the mean is as measured."""
    canary: CanaryResult | None = None
    beside: dict[str, float] = {}
    witness: dict[str, str] = {}
    distribution: StoredDistribution | None = None
    """The one that the check ran on, if a search found it."""
    checks_of_claim: int | None = None
    """How many its claim has in the run's setting, named or not. Format 1 did not say."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def slack(self) -> float | None:
        """Bound ÷ measured, or its inverse for a lower bound."""
        if self.bound is None or self.estimate is None:
            return None
        order = 1 if self.relation == "at most" else -1
        larger, smaller = (self.bound, self.estimate)[::order]
        return larger / smaller if smaller > 0 else None

    @property
    def name(self) -> str:
        """The check's id within its claim."""
        return self.check.removeprefix(f"{self.claim}/")

    @property
    def speaks(self) -> bool:
        """It is about the claim: not a step of the proof, a seeded fault, or too few samples."""
        return not (self.step or "/fault:" in self.check or self.name.startswith("slack/"))

    @property
    def proved_in_format_1(self) -> bool:
        """Format 1 said `proved` of instances too, and named no domain."""
        return self.verdict is Verdict.PROVED and not self.domain

    @property
    def word(self) -> str:
        """The verdict, with what a reader needs beside it to take it at its worth."""
        if self.proved_in_format_1:
            return "proved (format 1)"
        counted = f" on {self.instances:,}" if self.instances and not self.failed else ""
        floats = " in floats" * (self.evidence is Evidence.FLOATS)
        return f"{'step ' * bool(self.step)}{self.verdict}{counted}{floats}"

    @property
    def failed(self) -> bool:
        """The verdict is not the one expected, or the canary survived."""
        if self.verdict in (Verdict.INCONCLUSIVE, Verdict.UNTESTED):
            return False
        survived = self.canary is not None and self.canary.fate == "survived"
        return self.verdict != self.expected or survived


class Report(Displayed, _Record):
    format: Literal[1, 2] = 2
    seed: int
    profile: str
    overrides: list[str] = []
    """Constants that the user changed, each as claim:name=value."""
    alpha: float = ALPHA
    miss: float = MISS
    results: list[Result]

    @property
    def exit_status(self) -> int:
        if any(result.failed for result in self.results):
            return EXIT_UNEXPECTED
        undecided = any(result.verdict is Verdict.INCONCLUSIVE for result in self.results)
        return EXIT_INCONCLUSIVE if undecided else 0

    def remarks(self) -> Iterable[str]:
        """Sentences that a kind of run adds to its summary."""
        for claim in dict.fromkeys(each.claim for each in self.results):
            own = [each for each in self.results if each.claim == claim]
            if left := not_run(own):
                yield f"Not run: {left} of the {len(own) + left} checks of {claim}."


def read_report(path: Path | str) -> Report:
    try:
        return Report.model_validate_json(Path(path).read_bytes())
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except ValidationError:
        raise BadInput(f"{path} is not a report of `halfspace verify --json`") from None


def among(claims: Iterable[str], results: Iterable[Result]) -> list[Result]:
    """The results, each with `checks_of_claim`. `claims` has that of every check, run or not."""
    counts = Counter(claims)
    return [each.model_copy(update={"checks_of_claim": counts[each.claim]}) for each in results]


def not_run(results: Sequence[Result]) -> int:
    """How many checks of one claim are missing from its results."""
    return max([len(results), *(each.checks_of_claim or 0 for each in results)]) - len(results)


def standing(results: Sequence[Result]) -> Verdict | Literal["failed"]:
    """One word for a claim, from all its results.

    It is `failed` if any is not as expected. Otherwise only the rows that speak of the claim
    count. So it is `proved` only if a row proves the claim itself, which none does for a
    definition or a cited theorem.
    """
    if any(result.failed for result in results):
        return "failed"
    verdicts = {
        Verdict.CHECKED if result.proved_in_format_1 else result.verdict
        for result in results
        if result.speaks
        # Format 1's symbolic rows were all steps.
        and not (result.proved_in_format_1 and result.evidence is Evidence.SYMBOLIC)
    }
    return next((word for word in _PRECEDENCE if word in verdicts), Verdict.UNTESTED)


PARTLY_RUN = "partly run"


def whole_standing(results: Sequence[Result]) -> str:
    """The word for the whole claim. One check can fail or refute it, but a pass needs them all."""
    word = standing(results)
    return PARTLY_RUN if word in PASSES and not_run(results) else word


_PRECEDENCE = (
    Verdict.BROKEN,
    Verdict.INCONCLUSIVE,
    Verdict.VACUOUS,
    Verdict.REFUTED,
    Verdict.PROVED,
    Verdict.SUPPORTED,
    Verdict.CHECKED,
    Verdict.MEASURED,
)
"""Trouble comes first. A proof covers every instance; short of one, the weaker evidence speaks."""


def as_text(values: Mapping[str, object]) -> dict[str, str]:
    return {key: str(value) for key, value in values.items()}
