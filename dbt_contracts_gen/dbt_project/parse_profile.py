"""A profile for `dbt parse`: the names in the user's target, with no host and no secret."""

from typing import Any

from msgspec import Struct

from dbt_contracts_gen.dbt_project.layout import load_as_dbt_does
from dbt_contracts_gen.dbt_project.profiles import mapping_in, profiles_text, rendered, setting_of
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.files import FileTree

PROFILE_NAME = "dcg"
_NOWHERE = "dcg.invalid"
_SERVER = {"host": _NOWHERE, "port": 1, "user": "dcg", "password": "dcg"}
# What each adapter demands before it parses. `dbt parse` opens no connection.
_REQUIRED: dict[str, dict[str, Any]] = {
    "duckdb": {"path": "dcg.duckdb", "schema": "main"},
    "postgres": _SERVER | {"dbname": "dcg"},
    "redshift": _SERVER | {"dbname": "dcg"},
    "snowflake": {"account": "dcg", "user": "dcg", "password": "dcg", "database": "dcg"},
    "bigquery": {"method": "oauth", "database": "dcg"},
    "databricks": {"host": _NOWHERE, "http_path": "/sql/1.0/warehouses/dcg", "token": "dcg"},
    "spark": {"method": "thrift", "host": _NOWHERE},
    "trino": _SERVER | {"method": "ldap", "database": "dcg"},
    "athena": {"s3_staging_dir": "s3://dcg/", "region_name": "us-east-1", "database": "dcg"},
    "clickhouse": {"host": _NOWHERE},
    "sqlserver": {"driver": "dcg", "server": _NOWHERE, "database": "dcg"},
    "fabric": {"driver": "dcg", "server": _NOWHERE, "database": "dcg"},
    "synapse": {"driver": "dcg", "server": _NOWHERE, "database": "dcg"},
}
_DATABASE_KEYS = ("database", "dbname", "project", "catalog")
_SCHEMA_KEYS = ("schema", "dataset")


class Profile(Struct, frozen=True):
    target: str
    output: dict[str, Any]

    @property
    def document(self) -> dict[str, Any]:
        return {PROFILE_NAME: {"target": self.target, "outputs": {self.target: self.output}}}


def parsing_profile(
    tree: FileTree, name: str | None, target: str | None, fallback: str | None
) -> Profile:
    """`fallback` is the adapter to use when the user has no profile."""
    profiles = mapping_in(load_as_dbt_does(profiles_text(tree), "profiles.yml"))
    profile = mapping_in(profiles.get(setting_of("PROFILE") or rendered(name)))
    outputs = mapping_in(profile.get("outputs"))
    target = target or setting_of("TARGET") or rendered(profile.get("target")) or "default"
    real = mapping_in(outputs.get(target) or next(iter(outputs.values()), None))
    adapter = rendered(real.get("type")) or fallback
    if adapter is None:
        cause = "cannot tell which dbt adapter to parse with: no profile names one"
        raise DcgError(cause, "set `adapter` in dcg.yml")
    if adapter not in _REQUIRED:
        # We can't know which of its keys are secrets, or which it needs.
        return Profile(
            target, {key: _or_placeholder(value) for key, value in real.items()} | {"type": adapter}
        )
    output: dict[str, Any] = {"type": adapter, "schema": "dcg", **_REQUIRED[adapter]}
    if schema := _first(real, _SCHEMA_KEYS):
        output["schema"] = schema
    if adapter == "spark":  # each method imports its own driver, and only the user's is installed
        output["method"] = _first(real, ("method",)) or output["method"]
    if adapter == "duckdb":
        path = (_first(real, ("path",)) or ":memory:").replace("\\", "/")
        output["path"] = (
            path
            if path == ":memory:"
            else path.partition("?")[0].split(":")[-1].split("/")[-1] or "dcg"
        )
    elif (database := _first(real, _DATABASE_KEYS)) and adapter not in ("spark", "clickhouse"):
        output["dbname" if "dbname" in output else "database"] = database
    return Profile(target, output)


def _first(output: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next(filter(None, (rendered(output.get(key)) for key in keys)), None)


def _or_placeholder(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return rendered(value) or (
        1 if "as_number" in value or "int" in value.rpartition("|")[2] else "dcg"
    )
