"""OpenLineage events for a contract's tables, with their latest results."""

import json
from collections.abc import Sequence
from datetime import datetime, timezone
from uuid import uuid4

from dbt_contracts_gen.commands.health import current_health
from dbt_contracts_gen.contracts.writing.exported import Exported
from dbt_contracts_gen.exports.openlineage import Assertion, run_event
from dbt_contracts_gen.exports.table import ExportedTable
from dbt_contracts_gen.health.states import State
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.project.project import Project


def lineage_events(
    project: Project, tables: Sequence[ExportedTable], namespace: str | None
) -> Exported:
    """One event a line."""
    if not namespace:
        fix = "pass the one that your other OpenLineage events use, as in postgres://host:5432"
        raise DcgError("OpenLineage needs --namespace to know which warehouse this is", fix)
    now = datetime.now(timezone.utc)
    results, places = _results(project, now), _places(project)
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


def _results(project: Project, now: datetime) -> dict[tuple[str, str], list[Assertion]]:
    if not project.is_dbt:
        return {}
    return {
        (health.table.contract.file, health.table.interface.label): [
            Assertion(result.check.name, result.state is State.PASS, result.check.column)
            for result in health.checks
            if result.state is not State.UNKNOWN
        ]
        for health in current_health(project, now.date()).tables
    }


def _places(project: Project) -> dict[str, tuple[str | None, str | None]]:
    """Each model's database and schema in the last dbt run."""
    models = project.last_manifest.models.values() if project.last_manifest else ()
    return {node.label: (node.database, node.schema) for versions in models for node in versions}
