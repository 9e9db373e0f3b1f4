"""`dcg test`: run contracts against their servers through datacontract-cli."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import datetime, timezone
from pathlib import Path
from uuid import uuid4

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.writing.exported import Data
from dbt_contracts_gen.contracts.writing.leftovers import Leftovers
from dbt_contracts_gen.contracts.writing.odcs import odcs_document
from dbt_contracts_gen.health.datacontract import LiveCheck, run_tests
from dbt_contracts_gen.health.tables import table_key
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.contract import Contract, Server, Standard
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.runs import LIVE_TEST, Observation, Outcome, Run
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.history import open_history
from dbt_contracts_gen.project.reporting import build_report
from dbt_contracts_gen.project.selection import chosen_contracts
from dbt_contracts_gen.project.table_names import with_table_names
from dbt_contracts_gen.project.workspace import open_workspace
from dbt_contracts_gen.rules.live.live_check_failed import LIVE_CHECK_FAILED
from dbt_contracts_gen.rules.live.live_check_warned import LIVE_CHECK_WARNED
from dbt_contracts_gen.system.http import fetch_document
from dbt_contracts_gen.yamlio.dumping import yaml_document
from dbt_contracts_gen.yamlio.positions import located_errors

_OUTCOMES = {"passed": Outcome.PASS, "warning": Outcome.WARN, "failed": Outcome.FAIL}
# datacontract-cli does not know a column's `severity`, so we find the promise behind its check.
_GUARANTEES: dict[str, type] = {
    "field_required": p.NotNull,
    "field_unique": p.Unique,
    "field_regex": p.Pattern,
    "field_enum": p.AllowedValues,
    "field_invalid_values": p.AllowedValues,
    "field_min_length": p.Length,
    "field_max_length": p.Length,
    "field_minimum": p.Range,
    "field_maximum": p.Range,
}


def run_live_tests(
    project_dir: Path | None,
    paths: Sequence[Path],
    *,
    server: str | None = None,
    record: bool = True,
    allow_remote_refs: bool = False,
) -> Report:
    workspace = open_workspace(project_dir, need_project=False)
    tree, fetch = workspace.tree, fetch_document if allow_remote_refs else None
    contracts = with_table_names(workspace, chosen_contracts(workspace, paths, fetch))
    findings: list[Finding] = []
    observations: list[Observation] = []
    with located_errors(tree):
        chosen = _servers(contracts, server)
        notes = [f"{c.file} names no such server" for c in contracts if c.file not in chosen]
        for contract in (contract for contract in contracts if contract.file in chosen):
            place = chosen[contract.file]
            odcs = _as_odcs(contract, place, Documents(tree, fetch))
            checks = run_tests(odcs, place.name, workspace.root)
            results = list(_judged(checks, contract, place))
            now = datetime.now(timezone.utc)
            for table, check, outcome in results:
                name = ": ".join(filter(None, (check.column, check.name)))
                observations.append(Observation(table_key(contract, table), name, outcome, now))
                findings += [] if outcome is Outcome.PASS else [_finding(table, check, outcome)]
            notes.append(f"{contract.file}: {counted(len(results), 'check')} ran on {place.name}")
    if record:
        distinct = {(one.table, one.check): one for one in sorted(observations, key=_badness)}
        with open_history(workspace) as history:
            history.record(Run(str(uuid4()), LIVE_TEST, tuple(distinct.values())))
    return build_report("test", findings, tree, notes=notes)


def _badness(observation: Observation) -> int:
    return list(_OUTCOMES.values()).index(observation.outcome)


def _servers(contracts: Sequence[Contract], name: str | None) -> dict[str, Server]:
    """By the contract's file. Nobody's production server is chosen by guessing."""
    chosen = {}
    for contract in contracts:
        found = [server for server in contract.servers if name in (None, server.name)]
        if len(found) > 1:
            fix = f"choose with --server: {', '.join(server.name for server in found)}"
            raise DcgError(
                "the contract names several servers", fix, contract.location_of("servers")
            )
        if found:
            chosen[contract.file] = found[0]
    known = {server.name for contract in contracts for server in contract.servers}
    if not known:
        fix = "add one under `servers`; `dbt build` tests the tables that dbt makes"
        raise DcgError("no contract names a server to test", fix)
    if not chosen:
        raise DcgError(f"no contract has a server `{name}`", suggest(name or "", known))
    return chosen


def _as_odcs(contract: Contract, server: Server, documents: Documents) -> str:
    """With the physical names that this server knows the tables by."""
    if contract.standard is Standard.ODCS:
        document = deepcopy(dict(contract.document))
    else:
        document = odcs_document(contract, Leftovers(contract, documents))
    for entry, table in zip(document.get("schema") or (), contract.interfaces, strict=True):
        if find_adapter(server.type):
            entry["physicalName"] = table.alias or table.name
        elif contract.standard is not Standard.ODCS:
            entry["physicalName"] = server.topic or entry["name"]
        _drop_windowed_checks(entry)
    return yaml_document(document)


def _drop_windowed_checks(entry: Data) -> None:
    """datacontract-cli would hold the whole table to a threshold that is meant for one day."""
    if isinstance(checks := entry.get("quality"), list):
        entry["quality"] = [c for c in checks if "window" not in (c.get("arguments") or c)]
    for column in entry.get("properties") or ():
        _drop_windowed_checks(column)


def _judged(
    checks: list[LiveCheck], contract: Contract, server: Server
) -> Iterator[tuple[Interface, LiveCheck, Outcome]]:
    """A run that could not look at the data is an error, and neither a pass nor a failure."""
    broken = [check for check in checks if check.result == "error"]
    broken += (check for check in checks if check.result == "failed" and not check.table)
    if broken or not any(check.table and check.result in ("passed", "failed") for check in checks):
        reasons = (check.reason for check in broken or checks if check.reason)
        reason = " ".join(next(reasons, "no check ran").split())
        fix = (
            "check the server's address and credentials, and datacontract-cli's extra for its type"
        )
        at = server.location or Location(contract.file)
        raise DcgError(f"cannot test the server `{server.name}`: {reason}", fix, at)
    for check in checks:
        named = (i for i in contract.interfaces if check.table in (i.name, i.logical_name, i.alias))
        table = next(named, contract.interfaces[0])
        if outcome := _OUTCOMES.get(check.result):
            only_warns = outcome is Outcome.FAIL and _only_warns(table, check)
            yield table, check, Outcome.WARN if only_warns else outcome


def _only_warns(table: Interface, check: LiveCheck) -> bool:
    tiers = {
        promise.tier
        for promise in table.promises
        if type(promise.guarantee) is _GUARANTEES.get(check.kind)
        and [p.dotted(path) for path in p.columns_of(promise.guarantee)] == [check.column]
    }
    return tiers == {p.Tier.WARN}


def _finding(table: Interface, check: LiveCheck, outcome: Outcome) -> Finding:
    columns = (c for path, c in table.walk() if check.column in (p.dotted(path), c.logical_name))
    column = next(columns, None) if check.column else None
    return (LIVE_CHECK_FAILED if outcome is Outcome.FAIL else LIVE_CHECK_WARNED).finding(
        f"{table.label}: {check.name}",
        "correct the data, or the contract if the data is right",
        column.location if column else table.location,
        model=table.name,
        version=table.version,
        column=check.column,
        facts=(check.kind, check.name),
        details=(("found", check.reason),) if check.reason else (),
    )
