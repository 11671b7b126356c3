"""Self-contained pages: no script, and nothing to fetch. Templates escape all that they print."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import sympy
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from halfspace_spec.catalogue import all_claims, errata_of, errata_under
from halfspace_spec.claim import Claim
from halfspace_verification.printable import printable
from halfspace_verification.reports import figures, findings
from halfspace_verification.reports.claim_graph import tree_of
from halfspace_verification.reports.explain import origin_of
from halfspace_verification.reports.tables import Table, results_table
from halfspace_verification.results import Report, whole_standing
from halfspace_verification.verdicts import PASSES

_AROUND_ONE_LINE = re.compile(r"<mo>\(</mo>((?:(?!<mfrac|<mo>[()]).)*)<mo>\)</mo>")
"""Brackets that need not stretch. Without a font for mathematics, they would double in height."""


@dataclass(frozen=True)
class Section:
    """A part of a plain page. `plots` are SVG documents from `plots.svg`."""

    heading: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[Table] = ()
    plots: Sequence[str] = ()


def page(title: str, sections: Sequence[Section]) -> str:
    """A page of text, tables and plots. Each table offers itself as CSV and LaTeX."""
    return _filled("sections.html", title=title, sections=sections)


def fragment(title: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    """A part of someone else's page, such as a notebook."""
    return _filled("fragment.html", title=title, tables=tables, notes=notes)


def render(report: Report, claims: Mapping[str, Claim] | None = None) -> str:
    """The page of a run. `claims` holds a user's own, and ours with overridden constants."""
    from halfspace_verification.reports.plots import results_plot

    known = {**all_claims(), **(claims or {})}
    grouped = findings.by_claim(report)
    on_claims = type(report) is Report  # The rows of `conform` are about a program.
    tested = [known[name] for name in grouped if name in known and on_claims]
    return _filled(
        "report.html",
        title="Replicable learning of large-margin halfspaces: verdicts",
        report=report,
        on_claims=on_claims,
        summary=figures.summary(report),
        grouped=grouped,
        claims=known,
        standing={name: whole_standing(results) for name, results in grouped.items()},
        plots={name: results_plot(results) for name, results in grouped.items()},
        opened=[each for rows in grouped.values() for each in findings.worst_failures(rows)],
        groups=findings.by_group(grouped),
        conclusions=findings.conclusions(report) if on_claims else [],
        main_results=[each for each in tested if each.main_result],
        answers=[each for each in tested if each.question],
        table=results_table(report),
    )


def _filled(template: str, **values: object) -> str:
    return printable(_templates().get_template(template).render(values))


def _typeset(expression: sympy.Expr) -> Markup:
    """SymPy builds MathML as a document tree, which escapes the names of symbols."""
    inline = expression.replace(sympy.exp, sympy.Function("exp"))  # e^(−x) would print as 1/e^x.
    tree = sympy.mathml(inline, printer="presentation", ln_notation=True, mul_symbol="dot")
    tree = tree.replace("<mo>-</mo>", "<mo>−</mo>")
    while _AROUND_ONE_LINE.search(tree):
        tree = _AROUND_ONE_LINE.sub(
            r'<mo stretchy="false">(</mo>\1<mo stretchy="false">)</mo>', tree
        )
    return Markup(f"<math>{tree}</math>")


def _unbroken(text: str) -> Markup:
    """A browser would break a formula's line after a slash or a minus sign."""
    tied = Markup('<span class="tied">{}</span>')
    return Markup(" ").join(tied.format(w) if {*w} & {*"/−"} else w for w in text.split())


def _data_uri(text: str, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(text.encode()).decode()}"


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("halfspace_verification.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "typeset": _typeset,
        "unbroken": _unbroken,
        "data_uri": _data_uri,
        "figure": figures.figure,
        "claimed": figures.claimed,
        "measured": figures.measured,
        "errata_of": errata_of,
        "errata_under": errata_under,
        "origin": origin_of,
        "tree": tree_of,
        "what_was_run": findings.what_was_run,
    }
    environment.globals |= {"GROUPS": findings.GROUPS, "PASSES": PASSES}
    return environment
