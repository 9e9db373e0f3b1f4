"""An application's SQL migrations, held to the contracts that dcg.yml ties them to."""

from collections.abc import Iterator, Sequence

from dbt_contracts_gen.compare.changes import (
    Change,
    ColumnAdded,
    ColumnRemoved,
    ModelRemoved,
    TypeChanged,
)
from dbt_contracts_gen.compare.database_changes import NotInDatabase
from dbt_contracts_gen.compare.stored_tables import TableDiff, gaps_in, stored_name, unread_about
from dbt_contracts_gen.compare.types import TypeShift
from dbt_contracts_gen.contracts.migrations import read_database, scripts_under
from dbt_contracts_gen.gate.contracts import Contracts
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.database import Database
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location, is_under
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.rules import Context, judge, rule_of
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.settings.databases import DatabaseSettings
from dbt_contracts_gen.system.git_tree import preload
from dbt_contracts_gen.yamlio.positions import located_errors

_OR_DEPRECATE = ", or merge a `deprecation_date` for it in the contract and wait until that day"
Tied = list[tuple[Contract, Interface]]


def touches_databases(branches: Branches) -> bool:
    settings = (*branches.tip.settings.databases, *branches.head.settings.databases)
    paths = (path for one in settings for path in one.migration_paths)
    return any(is_under(file, path) for path in paths for file in branches.changed or ())


def judge_databases(
    branches: Branches, contracts: Contracts, told: Sequence[Finding], context: Context
) -> tuple[list[Finding], list[Finding], list[Finding]]:
    """`told` again, what is new, and the columns that tables gain, which only a `*` minds.

    A break that the contract makes too is told once.
    """
    if branches.base is None or not (
        contracts.before or contracts.after or touches_databases(branches)
    ):
        _refuse_loose_ends(branches, None)
        return list(told), [], []
    _refuse_loose_ends(branches, contracts)
    found = [
        _with_help(finding)
        for was, now in _ties(branches, contracts)
        for finding in judge(_changes(branches, contracts, was, now), context)
    ]
    added = [finding for finding in found if rule_of(finding).on is ColumnAdded]
    found = [finding for finding in found if rule_of(finding).on is not ColumnAdded]
    by_cause = {_cause(finding): finding for finding in found if finding.column}
    by_cause |= {_cause(f): f for f in found if rule_of(f).on is ModelRemoved}
    placed = [
        replace(one, location=by_cause[_cause(one)].location) if _cause(one) in by_cause else one
        for one in told
    ]
    causes = set(map(_cause, told))
    news = {one.fingerprint: one for one in found if _cause(one) not in causes}
    return placed, list(news.values()), added


def _cause(finding: Finding) -> tuple[object, ...]:
    return rule_of(finding).same_cause_as or finding.rule, finding.subject.lower()


def _with_help(finding: Finding) -> Finding:
    if rule_of(finding).on is not ColumnRemoved or finding.severity is not Severity.ERROR:
        return finding
    return replace(finding, help=finding.help.partition(", or ")[0] + _OR_DEPRECATE)


def _ties(
    branches: Branches, contracts: Contracts
) -> Iterator[tuple[DatabaseSettings, DatabaseSettings]]:
    """As each side has it. A branch may move its migrations, but cannot untie them."""
    agreed, own = branches.tip.settings.databases, list(branches.head.settings.databases)
    for was in agreed:
        names = {table.name for _, table in _tied(contracts.before, was)}
        heirs = [now for now in own if now.migrations == was.migrations] or [
            now for now in own if names & {table.name for _, table in _tied(contracts.after, now)}
        ]
        is_moved = not scripts_under(branches.head.tree, was.migration_paths)
        is_longer = heirs and set(was.migration_paths) <= set(heirs[0].migration_paths)
        now = own.pop(own.index(heirs[0])) if heirs and (is_moved or is_longer) else was
        yield was, now
    yield from ((now, now) for now in own)


def _tied(contracts: Sequence[Contract], *settings: DatabaseSettings) -> Tied:
    covered = (c for c in contracts if any(one.covers(c.file) for one in settings))
    return [(contract, table) for contract in covered for table in contract.interfaces]


def _changes(
    branches: Branches, contracts: Contracts, was: DatabaseSettings, now: DatabaseSettings
) -> Iterator[Change]:
    base, head = branches.base or branches.head, branches.head
    before, after = _tied(contracts.before, was, now), _tied(contracts.after, was, now)
    is_tied = was in branches.tip.settings.databases
    if is_tied and was == now and before == after and _files(base, was) == _files(head, now):
        return
    old = read_database(base.tree, was.migration_paths, was.dialect)
    new = read_database(head.tree, now.migration_paths, now.dialect)
    tables, changed = [table for _, table in before], set[tuple[str, tuple[str, ...]]]()
    for contract, table in before:
        name = stored_name(contract, table, old)
        for change in (
            TableDiff(table, name, (old, new), now.dialect).changes(tables) if name else ()
        ):
            is_wider = isinstance(change, TypeChanged) and change.shift is TypeShift.LENGTHENED
            changed.update([] if is_wider else [(table.name, change.column)])
            yield change
        if name and name in new.tables:
            had = {column.name.lower() for column in old.tables[name].columns}
            for column in (c for c in new.tables[name].columns if c.name.lower() not in had):
                yield ColumnAdded(model=table, at=column.at, column=(column.name,))
    earlier = {table.label for table in tables}
    for contract, table in [*before, *(pair for pair in after if pair[1].label not in earlier)]:
        name = stored_name(contract, table, old) or stored_name(contract, table, new)
        yield from unread_about(table, name, old, new)
    where = ", ".join(now.migration_paths)
    known = {(gap.subject, getattr(gap, "stored", "")) for gap in _gaps(before, old, where)}
    for gap in _gaps(after, new, where):
        is_old = is_tied and (gap.subject, getattr(gap, "stored", "")) in known
        if (gap.name, gap.column) not in changed:
            if isinstance(gap, NotInDatabase):
                yield replace(gap, is_new=not is_old)
            elif not is_old:
                yield gap


def _files(project: Project, tie: DatabaseSettings) -> dict[str, bytes | None]:
    names = [file for path in tie.migration_paths for file in project.tree.files_under(path)]
    preload(project.tree, names)
    return {name: project.tree.read(name) for name in names}


def _gaps(tied: Tied, database: Database, where: str) -> Iterator[Change]:
    for contract, table in tied:
        yield from gaps_in(table, stored_name(contract, table, database), database, where)


def _never_committed(branches: Branches, tie: DatabaseSettings) -> str | None:
    base, changed = branches.base, branches.changed
    if base is None or changed is None:
        return None
    for path in tie.migration_paths:
        if not base.tree.files_under(path) and set(changed).isdisjoint(
            branches.head.tree.files_under(path)
        ):
            return path
    return None


def _refuse_loose_ends(branches: Branches, contracts: Contracts | None) -> None:
    """A misspelt path would let every migration pass."""
    head = branches.head
    with located_errors(head.tree):
        for index, tie in enumerate(head.settings.databases):
            at = Location(SETTINGS_FILE, ("databases", index))
            for path in tie.migration_paths:
                if not (head.disk.holds(path) and scripts_under(head.tree, [path])):
                    fix = "name a folder of .sql files, or a dump, inside the repository"
                    raise DcgError(
                        f"there is no SQL migration in {path}", fix, at.child("migrations")
                    )
            if ignored := _never_committed(branches, tie):
                fix = "commit it, and take it out of .gitignore"
                raise DcgError(
                    f"git holds no {ignored} to compare with", fix, at.child("migrations")
                )
            known = (*contracts.before, *contracts.after) if contracts else None
            if known is not None and (unused := tie.unused_path([c.file for c in known])):
                fix = f"name a contract in {', '.join(head.settings.contract_paths)}"
                raise DcgError(f"there is no contract in {unused}", fix, at.child("contracts"))
