"""A table and its latest checks as an OpenLineage run event."""

import os
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from dbt_contracts_gen.contracts.writing.exported import Data, filled
from dbt_contracts_gen.exports.table import ExportedTable
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.system.http import origin, send
from dbt_contracts_gen.version import __version__

PRODUCER = f"https://pypi.org/project/dbt-contracts-gen/{__version__}"
_SPECIFICATION = "https://openlineage.io/spec"


class Assertion(Struct, frozen=True):
    name: str
    success: bool
    column: str | None = None


def run_event(
    table: ExportedTable,
    namespace: str,
    name: str,
    assertions: Sequence[Assertion],
    run: str,
    at: datetime,
) -> Data:
    """The table is the run's input, which is where OpenLineage puts assertions."""
    interface, contract = table.interface, table.contract
    owner = interface.owner and (interface.owner.name or interface.owner.email)
    owners = [{"name": f"team:{owner}", "type": "MAINTAINER"}] if owner else None
    results = [filled(assertion=a.name, success=a.success, column=a.column) for a in assertions]
    dataset = filled(
        namespace=namespace,
        name=name,
        facets=filled(
            schema=_facet("Schema", "1-2-0", fields=_fields(interface.columns)),
            ownership=_facet("Ownership", "1-0-1", owners=owners),
            documentation=_facet("Documentation", "1-1-0", description=interface.description),
        ),
        inputFacets=filled(
            dataQualityAssertions=_facet("DataQualityAssertions", "1-2-0", assertions=results)
        ),
    )
    return {
        "eventType": "COMPLETE",
        "eventTime": at.isoformat(),
        "producer": PRODUCER,
        "schemaURL": f"{_SPECIFICATION}/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": run},
        "job": {"namespace": "dbt-contracts-gen", "name": f"{contract.id}.{interface.label}"},
        "inputs": [dataset],
        "outputs": [],
    }


def _facet(kind: str, version: str, **content: object) -> Data:
    address = f"{_SPECIFICATION}/facets/{version}/{kind}DatasetFacet.json#/$defs/{kind}DatasetFacet"
    return {"_producer": PRODUCER, "_schemaURL": address, **content} if filled(**content) else {}


def _fields(columns: Sequence[Column]) -> list[Data]:
    return [
        filled(
            name=column.name,
            type=column.written_type or (column.type and str(column.type)),
            description=column.description,
            fields=_fields(column.children),
        )
        for column in columns
    ]


def send_events(events: str) -> int:
    """Post them as OpenLineage's own HTTP client would, and say how many there were."""
    base = os.environ.get("OPENLINEAGE_URL")
    if not base:
        raise DcgError("--send has nowhere to send to", "set OPENLINEAGE_URL")
    endpoint = os.environ.get("OPENLINEAGE_ENDPOINT", "api/v1/lineage")
    url, headers = (
        f"{base.rstrip('/')}/{endpoint.lstrip('/')}",
        {"Content-Type": "application/json"},
    )
    if key := os.environ.get("OPENLINEAGE_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    for event in events.splitlines():
        answer = send("POST", url, body=event.encode(), headers=headers)
        if not answer.ok:
            fix = "check OPENLINEAGE_URL, OPENLINEAGE_ENDPOINT and OPENLINEAGE_API_KEY"
            raise DcgError(f"{origin(url)} answered {answer.status} to an event", fix)
    return len(events.splitlines())
