"""`halfspace explain`: a claim on one screen, with its errata and what it rests on."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import sympy
from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from halfspace_spec.catalogue import all_claims, claim, errata_of, errata_under, supports_of
from halfspace_spec.claim import Claim
from halfspace_spec.errors import BadInput
from halfspace_spec.pages import proof_of
from halfspace_verification.printable import printable
from halfspace_verification.reports.claim_graph import Node, tree_of
from halfspace_verification.reports.publisher import Rendering

if TYPE_CHECKING:
    from halfspace_verification.results import Report

ORIGINS = {
    "paper": "the paper; constants that it leaves open are this project's",
    "sharpened": "derived in this project, and not peer-reviewed",
    "erratum": "a fault found in the paper by this project, and not peer-reviewed",
    "conjecture": "measured in this project, and not proved",
}
OUR_BOUND = "the result is the paper's; this bound was derived here, and is not peer-reviewed"


def rendering(
    claim_id: str | None = None, proof: bool = False, report: "Report | None" = None
) -> Rendering:
    """One claim, with what `report` found of it; or its proof; or the list of all claims."""
    if claim_id is None:
        if proof or report:
            raise BadInput("name a claim, such as theorem-1.3; `halfspace explain` lists them")
        return Rendering(lambda: Console().print(_index()))
    shown = [_page(claim(claim_id), report, proof), *([_proof(claim(claim_id))] if proof else [])]
    return Rendering(lambda: Console().print(*shown))


def origin_of(each: Claim) -> str:
    return OUR_BOUND if each.bound_is_ours else ORIGINS[each.origin]


def facts_of(each: Claim) -> dict[str, str]:
    """By heading. One that the claim lacks is empty."""
    constants = (
        f"{name} = {constant.value}  (in the paper: {constant.printed})"
        for name, constant in each.constants.items()
    )
    return {
        "Place": f"{each.fault.place}: {each.fault.kind}" if each.fault else "",
        "Statement": each.statement,
        "Errata": "\n".join(_repairs(errata_of(each.id))),
        "Hypotheses": "\n".join(each.hypotheses),
        "Bound": _bound(each),
        "Constants": "\n".join(constants),
        "Sharper": sharper if (sharper := f"{each.id}-sharp") in all_claims() else "",
        "Exact law": each.law,
        "Repair": each.fault.repair if each.fault else "",
        "Faults": ", ".join(each.fault.claims) if each.fault else "",
        "Origin": origin_of(each),
        "Text": f"spec/{each.text}",
        "Test it": f"halfspace verify {each.id}",
    }


def _index() -> Table:
    table = Table("claim", "origin", "title", box=box.SIMPLE_HEAD, pad_edge=False)
    table.columns[0].no_wrap = True
    for each in all_claims().values():
        table.add_row(each.id, each.origin, Text(each.title))
    return table


def _page(each: Claim, report: "Report | None", proof: bool) -> Group:
    facts = _of_main_result(each) if each.main_result else facts_of(each)
    if report:
        facts["What was run"] = "\n".join(_run(each, report))
        facts.pop("Test it", "")
    facts["Proof"] = "below" if proof else f"halfspace explain {each.id} --proof"
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for heading, text in facts.items():
        if text:
            grid.add_row(heading, _items(printable(text).splitlines()))
    if each.rests_on and not each.main_result:
        grid.add_row("Rests on", _tree(tree_of(each)))
    return Group(Text(f"{each.id}: {each.title}\n", "bold"), grid)


def _of_main_result(each: Claim) -> dict[str, str]:
    assert each.main_result
    constants = "".join(f", with {name} = {c.value}" for name, c in each.constants.items())
    bound = [f"{_bound(each)}{constants}.", each.main_result.samples]
    return {
        "As printed": each.main_result.printed,
        "Broken steps": "\n".join(_repairs(errata_under(each.id))),
        "Does it hold?": each.main_result.survival,
        "Our bound": f"{' '.join(bound)} The proofs are this project's, and not peer-reviewed.",
        "Hypotheses": "\n".join(each.hypotheses),
        "Our algorithm": " ".join(each.main_result.departures),
        "Rests on": ", ".join(support.id for support in supports_of(each.id)),
        "What was run": f"Nothing yet. Run `halfspace verify {each.id} --json FILE`, and pass "
        "that file here as --report.",
    }


def _run(each: Claim, report: "Report") -> Iterator[str]:
    from halfspace_verification.reports import findings
    from halfspace_verification.reports.figures import extent
    from halfspace_verification.results import standing

    if not (results := findings.by_claim(report).get(each.id)):
        yield "The report has no check of it."
        return
    if each.main_result:
        found = findings.of_main_result(each, report)
        yield " ".join([found.headline, *found.details])
        yield from findings.what_was_run(results)
    else:
        yield f"In all: {standing(results)}{extent(results)}"
        yield from (
            f"{result.name}: {result.word}{' (FAILED)' * result.failed}" for result in results
        )
    if any(result.checks_of_claim is None for result in results):
        yield "This report does not say whether those were all of its checks."


def _repairs(errata: Iterable[Claim]) -> Iterator[str]:
    for each in errata:
        assert each.fault
        yield f"{each.title} ({each.id}). Repair: {each.fault.repair}"


def _items(lines: list[str]) -> RenderableType:
    if len(lines) == 1:
        return Text(lines[0])
    items = Table.grid()
    items.add_column(no_wrap=True)
    items.add_column(overflow="fold")
    for line in lines:
        items.add_row("- ", Text(line))
    return items


def _proof(each: Claim) -> Group:
    from rich.markdown import Markdown

    return Group(Text(), Markdown(proof_of(each), hyperlinks=False))


def _bound(each: Claim) -> str:
    if each.bound is None:
        return ""
    greek = {
        symbol: sympy.Symbol(sympy.pretty(symbol, use_unicode=True).replace("ₚᵣᵢₘₑ", "′"))
        for symbol in each.bound.free_symbols
    }
    formula = str(each.bound.xreplace(greek)).replace("**", "^").replace("*", "·")
    return f"{each.quantity} {each.relation} {formula}"


def _tree(node: Node) -> Tree:
    said = "see above" if node.again else node.claim.title
    errata = "".join(f"  ! {each.id}" for each in node.errata)
    tree = Tree(Text.assemble(node.claim.id, (f"  {said}", "dim"), (errata, "magenta")))
    tree.children = [_tree(each) for each in node.supports]
    return tree
