"""A contract as datacontract-cli must be given it, and what its checks mean for our promises."""

from collections.abc import Iterator
from copy import deepcopy

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.writing.exported import Data
from dbt_contracts_gen.contracts.writing.leftovers import Leftovers
from dbt_contracts_gen.contracts.writing.odcs import odcs_document
from dbt_contracts_gen.health.datacontract import LiveCheck
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.contract import Contract, Server, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.runs import Observation, Outcome
from dbt_contracts_gen.rules.live.live_check_failed import LIVE_CHECK_FAILED
from dbt_contracts_gen.rules.live.live_check_warned import LIVE_CHECK_WARNED
from dbt_contracts_gen.yamlio.dumping import yaml_document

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


def badness(observation: Observation) -> int:
    return list(_OUTCOMES.values()).index(observation.outcome)


def contract_for_server(contract: Contract, server: Server, documents: Documents) -> str:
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


def judged(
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


def live_finding(table: Interface, check: LiveCheck, outcome: Outcome) -> Finding:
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
