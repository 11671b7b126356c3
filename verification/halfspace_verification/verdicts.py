"""What a check can conclude, and on what evidence."""

from enum import StrEnum

EXIT_UNEXPECTED = 1
EXIT_BAD_INPUT = 2
EXIT_INCONCLUSIVE = 3


class Verdict(StrEnum):
    PROVED = "proved"
    """A solver or an algebra system settled it for every value in the domain that is shown."""
    CHECKED = "checked"
    """It holds, with no sampling, on finitely many instances, which are counted."""
    SUPPORTED = "supported"
    """The interval lies at or under the bound, or holds the law and lies within its tolerance."""
    REFUTED = "refuted"
    """The interval lies over the bound or excludes the law, or there is a counterexample."""
    INCONCLUSIVE = "inconclusive"
    """The budget ended first."""
    VACUOUS = "vacuous"
    """The bound says nothing at these parameters."""
    MEASURED = "measured"
    """Nothing is claimed."""
    UNTESTED = "untested"
    """The implementation does not offer what the check needs, or a premise did not pass."""
    BROKEN = "broken"
    """The implementation crashed or broke the protocol, which is not a wrong answer."""


PASSES = (Verdict.PROVED, Verdict.CHECKED, Verdict.SUPPORTED)


class Evidence(StrEnum):
    SYMBOLIC = "symbolic"
    EXACT = "exact"
    FLOATS = "floats"
    """No sampling, but the figures were computed in floats, and their error is not bounded."""
    MONTE_CARLO = "monte-carlo"
    """The code itself ran on drawn samples."""
    IN_LAW = "in-law"
    """Outputs were drawn from the exact output law, by a shortcut tested against literal runs."""
    COMPOSED = "composed"
    """Each stage was measured, and the spec's own argument joins them."""
