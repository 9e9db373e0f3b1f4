"""Servers as ODCS, which fixes the keys of each type of server."""

from dbt_contracts_gen.contracts.writing.exported import Data, filled
from dbt_contracts_gen.contracts.writing.leftovers import Leftovers
from dbt_contracts_gen.contracts.writing.odcs_properties import custom_properties
from dbt_contracts_gen.model.contract import Server

_HOSTED = "host port database"
# The keys that each type requires, and those that it also allows.
_KEYS = {
    "api": ("location", ""),
    "azure": ("location format", "delimiter"),
    "bigquery": ("project dataset", ""),
    "clickhouse": (_HOSTED, ""),
    "databricks": ("catalog schema", "host"),
    "duckdb": ("database", "schema"),
    "glue": ("account database", "location format"),
    "kafka": ("host", "format"),
    "kinesis": ("", "region format"),
    "local": ("path format", ""),
    "mysql": (_HOSTED, ""),
    "oracle": ("host port serviceName", ""),
    "postgres": (f"{_HOSTED} schema", ""),
    "postgresql": (f"{_HOSTED} schema", ""),
    "pubsub": ("project", ""),
    "redshift": ("database schema", "host region account"),
    "s3": ("location", "endpointUrl format delimiter"),
    "sftp": ("location", "format delimiter"),
    "snowflake": ("account database schema", "host port warehouse"),
    "sqlserver": ("host database schema", "port"),
    "trino": ("host port catalog schema", ""),
}
_CUSTOM_KEYS = (
    "account catalog database dataset delimiter endpointUrl format host location path port"
    " project region schema serviceName warehouse"
)


def server_facts(server: Server, leftovers: Leftovers) -> Data:
    written = leftovers.written_at(server.location)
    facts = {key: written[key] for key in written if key not in ("server", "type", "customType")}
    if not written:
        database = {"bigquery": "project", "databricks": "catalog", "trino": "catalog"}
        facts[database.get(server.type, "database")] = server.database
        facts["dataset" if server.type == "bigquery" else "schema"] = server.schema
        facts["topic"] = server.topic
    return filled(**facts)


def odcs_server(server: Server, leftovers: Leftovers) -> Data:
    """A type that ODCS lacks, or one whose required keys are missing, is written as `custom`."""
    facts = server_facts(server, leftovers)
    required, optional = _KEYS.get(server.type, ("", ""))
    usable = {key for key in facts if key != "port" or isinstance(facts[key], int)}
    is_known = server.type in _KEYS and usable >= set(required.split())
    allowed = f"description environment {f'{required} {optional}' if is_known else _CUSTOM_KEYS}"
    own = {key: facts.pop(key) for key in list(facts) if key in usable and key in allowed.split()}
    roles = facts.pop("roles") if _are_roles(facts.get("roles")) else ()
    custom = filled(customType=None if is_known or server.type == "custom" else server.type)
    kept = leftovers.keep(f"server {server.name}", custom | facts, "customProperties")
    return filled(
        server=server.name,
        type=server.type if is_known else "custom",
        **own,
        roles=[filled(role=role["name"], description=role.get("description")) for role in roles],
        customProperties=custom_properties(kept),
    )


def _are_roles(value: object) -> bool:
    return isinstance(value, list) and all(
        isinstance(role, dict) and "name" in role and role.keys() <= {"name", "description"}
        for role in value
    )
