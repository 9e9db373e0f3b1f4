"""What a hub adds to a check: taken versions, moved tables and columns that a reader refuses."""

from collections.abc import Iterator, Sequence
from datetime import date

from dbt_contracts_gen.compare.changes import ColumnAdded, Fact, FactChanged
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.gate.reading import Comparison
from dbt_contracts_gen.gate.still_read import LeftBehind
from dbt_contracts_gen.hub.edits import (
    edits_of,
    publishable,
    release_of,
    self_contained,
    stated_address,
)
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.interface import Role
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.rules import Context, judge, rule_of
from dbt_contracts_gen.rules.hub.column_refused import COLUMN_REFUSED
from dbt_contracts_gen.rules.hub.version_published import VERSION_PUBLISHED

_PLACE = (Fact.DATABASE, Fact.SCHEMA)


def taken_versions(compared: Comparison, told: Sequence[Finding], today: date) -> Iterator[Finding]:
    """What `dcg hub publish` would refuse after the merge."""
    hub, head, contracts = compared.branches.tip.hub, compared.branches.head, compared.contracts
    if hub is None:
        return
    bumps = (f for f in told if rule_of(f).about == "bump" and f.severity is Severity.ERROR)
    blocked, edited = {f.location.file for f in bumps if f.location}, compared.branches.changed
    for contract, tables in publishable(contracts.after, []):
        is_edited = edited is None or not {contract.file, *contract.includes}.isdisjoint(edited)
        if not is_edited or contract.file in blocked:
            continue
        text = self_contained(contract, head.tree, Documents(head.tree, head.fetch))
        releases = (release_of(contract, table, text) for table in tables)
        edits = (edit for one in releases for edit in edits_of(one, hub.contents, hub.name, today))
        if edit := next(edits, None):
            yield VERSION_PUBLISHED.finding(
                f"the hub has {contract.version} of contract {contract.id}, and here {edit}",
                "give the contract a higher version, or `dcg hub publish` will refuse it",
                contract.location_of("version"),
                facts=(contract.id, contract.version or ""),
            )


def moved_tables(compared: Comparison, told: Sequence[Finding], context: Context) -> list[Finding]:
    """Where only its contract says where a table is, subscribers read it at that address."""
    branches, contracts = compared.branches, compared.contracts
    if not (branches.subscribers and branches.subscribers.consumers):
        return []
    ties, changes = branches.tip.settings.databases, []
    before = {t.label: stated_address(c, t) for c in contracts.before for t in c.interfaces}
    for contract in (c for c in contracts.after if not any(tie.covers(c.file) for tie in ties)):
        for table in contract.interfaces:
            if table.label not in before or (branches.head.is_dbt and table.role is Role.MODEL):
                continue
            parts = zip(_PLACE, before[table.label], stated_address(contract, table), strict=False)
            changes += [
                FactChanged(model=table, at=table.location, fact=fact, before=was, after=now)
                for fact, was, now in parts
                if was and was != now
            ]
    known = {(finding.rule, finding.subject) for finding in told}
    return [one for one in judge(changes, context) if (one.rule, one.subject) not in known]


def refused_columns(findings: Sequence[Finding], compared: Comparison) -> Iterator[LeftBehind]:
    """A model of this project that refuses a column is found by reading its SQL."""
    branches = compared.branches
    added = {f.subject.lower(): f for f in findings if rule_of(f).on is ColumnAdded and f.column}
    if not (added and branches.subscribers and branches.subscribers.consumers):
        return
    analysis = (branches.base or branches.head).analysis(
        None, contracts=compared.contracts.before, consumers=(), subscribers=branches.subscribers
    )
    for about in added.values():
        if not (node := analysis.graph.nearest(about.model or "", about.version)):
            continue
        impact = analysis.impact(node, about.column)
        if readers := tuple(one for one in impact.hurt if one.refuses_column):
            found = COLUMN_REFUSED.finding(
                f"{about.subject} is new, and would fail the enforced contract of "
                f"{listed(one.title for one in readers)}",
                "have them name their columns in place of `*` and publish, or run `dcg approve`",
                about.location,
                model=about.model,
                version=about.version,
                column=about.column,
                facts=(COLUMN_REFUSED.id,),
            )
            yield found, [replace(impact, readers=readers)]
