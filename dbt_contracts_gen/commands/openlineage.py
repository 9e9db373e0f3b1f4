"""OpenLineage events for a contract's tables, with their latest results, and sending them."""

import json
import os
from collections.abc import Sequence
from datetime import datetime, timezone
from uuid import uuid4

from dbt_contracts_gen.commands.health import current_health
from dbt_contracts_gen.contracts.writing.exported import Exported
from dbt_contracts_gen.dbt_project.manifest import read_manifest
from dbt_contracts_gen.exports.openlineage import Assertion, run_event
from dbt_contracts_gen.exports.table import Table
from dbt_contracts_gen.health.states import State
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.project.workspace import PROJECT_FILE, Workspace
from dbt_contracts_gen.system.http import origin, send


def lineage_events(
    workspace: Workspace, tables: Sequence[Table], namespace: str | None
) -> Exported:
    """One event a line."""
    if not namespace:
        fix = "pass the one that your other OpenLineage events use, as in postgres://host:5432"
        raise DcgError("OpenLineage needs --namespace to know which warehouse this is", fix)
    now = datetime.now(timezone.utc)
    results, places = _results(workspace, now), _places(workspace)
    lines, notes = [], []
    for table in tables:
        label, servers = table.interface.label, table.contract.servers
        server = next((server for server in servers if server.schema or server.database), None)
        place = places.get(label) or ((server.database, server.schema) if server else ())
        name = ".".join(filter(None, (*place, table.name)))
        assertions = results.get((table.contract.file, label), [])
        if not assertions:
            notes.append(f"{label}: no test results were found, so its event has no assertions")
        lines.append(json.dumps(run_event(table, namespace, name, assertions, str(uuid4()), now)))
    return Exported("\n".join(lines) + "\n", tuple(notes))


def _results(workspace: Workspace, now: datetime) -> dict[tuple[str, str], list[Assertion]]:
    if workspace.tree.read(PROJECT_FILE) is None:
        return {}
    return {
        (health.table.contract.file, health.table.interface.label): [
            Assertion(result.check.name, result.state is State.PASS, result.check.column)
            for result in health.checks
            if result.state is not State.UNKNOWN
        ]
        for health in current_health(workspace, now.date()).tables
    }


def _places(workspace: Workspace) -> dict[str, tuple[str | None, str | None]]:
    """Each model's database and schema in the last dbt run."""
    path = workspace.root / "target" / "manifest.json"
    models = read_manifest(path).models if path.is_file() else {}
    return {
        f"{name}.v{node.v}" if node.v else name: (node.database, node.schema)
        for name, versions in models.items()
        for node in versions
    }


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
