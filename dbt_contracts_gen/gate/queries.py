"""What the change does to the SQL of each guarded model, however far upstream it is."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dbt_contracts_gen import sql
from dbt_contracts_gen.compare import queries as q
from dbt_contracts_gen.compare.changes import Change, ColumnRemoved, TypeChanged
from dbt_contracts_gen.dbt_project.manifest_pair import ManifestPair, outline
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.rules import Context, judge, rule_of
from dbt_contracts_gen.sql.answers import Cause, Place, Unread, Verdict

_OF_THE_SHAPE = (ColumnRemoved, TypeChanged)


def judge_queries(
    reader: "sql.Judge",
    pair: ManifestPair,
    head: Project,
    told: Sequence[Finding],
    context: Context,
) -> list[Finding]:
    """`told` holds the findings on contracts and manifests, which are not said a second time."""
    found: list[Finding] = []
    guarded = guarded_keys(reader, pair)
    for key in guarded:
        model = outline(pair.base.nodes[key])
        own = [f for f in told if (f.model, f.version) == (model.name, model.version)]
        found += _of_model(reader.verdict(key), model, head, own, context)
    found += _of_new_models(reader, pair, context)
    for node, crossed in reader.crossed(guarded):
        change = q.UnionCrossed(
            model=Interface(node.name, node.version),
            at=_location(crossed.place, head),
            first=crossed.first,
            other=crossed.other,
            is_mended=crossed.is_mended,
        )
        for finding in judge([change], context):
            found.append(replace(finding, severity=Severity.INFO) if crossed.is_mended else finding)
    return found


def _of_new_models(reader: "sql.Judge", pair: ManifestPair, context: Context) -> Iterator[Finding]:
    """Nobody reads a new model yet. A version that cannot be built takes the old one down too."""
    for name in sorted(pair.changed):
        for node in pair.head.models.get(name, ()):
            is_new = node.enforced and node.unique_id in reader.comparison.pairs
            for broken in reader.unfit(node.unique_id) if is_new else ():
                change = q.QueryBroken(
                    model=outline(node),
                    at=Location(node.file),
                    column=(broken.column or "",),
                    problem=broken.problem,
                )
                severity = Severity.ERROR if name in pair.base.models else Severity.WARNING
                fix = "make the query and the contract agree"
                yield from (
                    replace(f, severity=severity, bump=Bump.NONE, help=fix)
                    for f in judge([change], context)
                )


def guarded_keys(reader: "sql.Judge", pair: ManifestPair) -> list[str]:
    """The base's ids of the guarded models that an edit may reach."""
    models = (node for family in pair.base.models.values() for node in family)
    reached = (node for node in models if node.unique_id in reader.comparison.reached)
    built = (node for node in reached if node.enabled and node.settings.materialized != "ephemeral")
    return [n.unique_id for n in built if reader.comparison.graphs[0].nodes[n.unique_id].enforced]


def _of_model(
    verdict: Verdict, model: Interface, head: Project, told: Sequence[Finding], context: Context
) -> Iterator[Finding]:
    def about(causes: tuple[Cause, ...], column: str | None = None) -> dict[str, Any]:
        at = _location(causes[0].place, head) if causes else model.location
        steps = (column,) if column else ()
        return {"model": model, "at": at, "column": steps, "causes": causes, "edits": verdict.edits}

    def judged(change: Change, causes: Iterable[Cause | Unread]) -> Iterator[Finding]:
        places = tuple(cause.place for cause in causes)
        return (replace(finding, cause=places) for finding in judge([change], context))

    breaks = [finding for finding in told if finding.bump is Bump.MAJOR]
    covered = {(f.column or "").lower() for f in told if rule_of(f).covers_values}
    reshaped = {(f.column or "").lower() for f in breaks if rule_of(f).on in _OF_THE_SHAPE}
    for broken in verdict.breaks:
        change = q.QueryBroken(**about(broken.causes, broken.column), problem=broken.problem)
        if not broken.is_of_contract:
            if broken.column not in reshaped:
                yield from judged(change, broken.causes)
        elif not breaks:
            yield from (
                replace(f, severity=Severity.WARNING, bump=Bump.NONE) for f in judged(change, ())
            )
    if verdict.rows:
        yield from judged(q.RowsDiffer(**about(verdict.rows)), verdict.rows)
    for column, causes in verdict.values.items():
        if column.lower() not in covered:
            yield from judged(q.ValuesDiffer(**about(causes, column)), causes)
    for unread in verdict.unread:
        subject = about(()) | {"at": _location(unread.place, head)}
        yield from judged(
            q.QueryUnread(**subject, unread=unread.model, reason=unread.reason), [unread]
        )


def _location(place: Place, head: Project) -> Location:
    """A manifest holds a macro or a model's code without the lines that stand before it."""
    if place.line is None:
        return Location(place.file, place.keys)
    text = (head.facts.read_file(place.file) or "").replace("\r\n", "\n")
    start = max(text.find(place.source.replace("\r\n", "\n")), 0)
    return Location(place.file, line=text.count("\n", 0, start) + place.line)
