"""`dcg sync`: bring contracts up to their models, and generate."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date

from msgspec import Struct

from dbt_contracts_gen.adoption.new_columns import ColumnReader, NewColumn
from dbt_contracts_gen.adoption.sync import add_columns, raise_version, refusal
from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.generate import generated_in
from dbt_contracts_gen.commands.steps import branches_for
from dbt_contracts_gen.lifecycle.work import Refusal
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.yamlio.positions import located_errors


class SyncRequest(Struct, frozen=True):
    models: Sequence[str]
    today: date
    base: str | None
    types: Mapping[str, str]  # by a column's name, or by `model.column`
    ask: Callable[[str], str] | None  # for a type that nothing tells
    prove: bool = True


def sync(project: Project, request: SyncRequest, *, dry_run: bool) -> Edited:
    notes: list[str] = []
    try:
        with project.editing(dry_run=dry_run) as pending, located_errors(pending):
            base = branches_for(project, request.base, notes).base or project
            done = _add_every_column(pending, project, base, request, notes)
            files = list(dict.fromkeys(c.file for c, _ in _chosen(project, request.models)))
            for contract in project.as_in(pending).generated_contracts:
                if contract.file in files and (
                    version := raise_version(
                        pending, contract, base.contracts, request.today, project.adapter.name
                    )
                ):
                    done.append(f"{contract.file} is now version {version}.")
            paths = files if request.models else ()
            summary, remarks = generated_in(pending, project, paths, prove=request.prove)
    except Refusal as reason:
        return Edited((), str(reason), tuple(notes), refused=True)
    said = (*done, summary) if pending.changes() else ("everything is up to date",)
    return Edited(pending.changes(), "\n".join(said), tuple(notes), remarks)


def _chosen(project: Project, names: Sequence[str]) -> list[tuple[Contract, Interface]]:
    tables = [
        (c, t) for c in project.generated_contracts for t in c.interfaces if t.role is Role.MODEL
    ]
    known = {name for _, table in tables for name in (table.name, table.label)}
    for name in (name for name in names if name not in known):
        if name in project.model_files:
            raise DcgError(f"{name} has no data contract", f"give it one with `dcg adopt {name}`")
        raise DcgError(f"the project has no model `{name}`", suggest(name, known))
    return [(c, t) for c, t in tables if not names or t.name in names or t.label in names]


def _add_every_column(
    pending: PendingTree,
    project: Project,
    base: Project,
    request: SyncRequest,
    notes: list[str],
) -> list[str]:
    """In rounds, since a `*` hands a new column on to the next contracted model."""
    added: list[tuple[Interface, NewColumn]] = []
    earlier = ColumnReader(base)
    while True:
        reader = ColumnReader(project.as_in(pending))
        every = _chosen(reader.project, request.models)
        chosen = [(c, table) for c, table in every if _fits(table, reader, earlier)]
        if not (new := list(_add_new_columns(pending, reader, chosen, request))):
            break
        known = {(table.label, one.name) for table, one in added}
        for table, one in (item for item in new if (item[0].label, item[1].name) in known):
            cause = f"the contract of {table.label} cannot take a column named {one.name}"
            raise DcgError(cause, "add it yourself", table.location)
        added += new
    names = {name.lower() for t, c in added for name in (c.name, f"{t.name}.{c.name}")}
    for name in (name for name in request.types if name.lower() not in names):
        raise DcgError(f"--type names `{name}`, which is no new column", suggest(name, names))
    unfit = sorted({table.label for _, table in every} - {table.label for _, table in chosen})
    notes += (
        f"{label}: passed over, as its query does not fit on the base either" for label in unfit
    )
    unknown = (table.label for _, table in chosen if not reader.is_known(table))
    notes += (
        f"{label}: its query may give more columns; list any in its YAML" for label in unknown
    )
    return [f"{table.label} gains {one.name}, of type {one.data_type}." for table, one in added]


def _fits(table: Interface, reader: ColumnReader, earlier: ColumnReader) -> bool:
    """False for a query that never did, such as a placeholder. Any other misfit is raised."""
    if not (found := list(reader.breaks(table))):
        return True
    base = earlier.project
    before = [
        t for contract in base.contracts for t in contract.interfaces if t.label == table.label
    ]
    has_history = before and base.is_dbt and base.working_tree
    if has_history and set(found) <= set(earlier.breaks(before[0])):
        return False
    released = {column.name.lower() for one in before for column in one.columns}
    if breaks := [text for name, text in found if name.lower() in released]:
        raise refusal(table.name, breaks)
    fix = "the column is new on this branch, so make the query and the contract agree"
    raise DcgError(found[0][1], fix, table.location)


def _add_new_columns(
    pending: PendingTree,
    reader: ColumnReader,
    chosen: list[tuple[Contract, Interface]],
    request: SyncRequest,
) -> Iterator[tuple[Interface, NewColumn]]:
    found = [(contract, table, list(reader.new(table))) for contract, table in chosen]
    typed = [(c, table, [_typed(table, one, request) for one in new]) for c, table, new in found]
    if untyped := [f"{t.name}.{c.name}" for _, t, new in typed for c in new if not c.data_type]:
        given = " ".join(f"--type {name}=TYPE" for name in untyped[:5])
        cause = f"the type of {untyped[0]} is in neither its query, its YAML nor dbt's catalog"
        raise DcgError(cause, f"pass {given}, or cast it in the query")
    for contract, table, new in typed:
        if new:
            add_columns(pending, contract, table, new, reader.project.adapter)
        yield from ((table, one) for one in new)


def _typed(table: Interface, column: NewColumn, request: SyncRequest) -> NewColumn:
    given = {name.lower(): text for name, text in request.types.items()}
    subject = f"{table.name}.{column.name}"
    text = given.get(subject.lower()) or given.get(column.name.lower()) or column.data_type
    return column._replace(data_type=text or (request.ask(subject) if request.ask else None))
