"""A profile for `dbt parse`: the names in the user's target, with no host and no secret."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.adapters import all_adapters
from dbt_contracts_gen.dbt_project.profiles import rendered
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.yamlio.data import Entry, as_mapping

PROFILE_NAME = "dcg"
_DATABASE_KEYS = ("database", "dbname", "project", "catalog")
_SCHEMA_KEYS = ("schema", "dataset")


class Profile(Struct, frozen=True):
    target: str
    output: dict[str, Any]

    @property
    def document(self) -> dict[str, Any]:
        return {PROFILE_NAME: {"target": self.target, "outputs": {self.target: self.output}}}


def parsing_profile(outputs: Entry, target: str, fallback: Callable[[], str | None]) -> Profile:
    """`fallback` gives the adapter to use when the user has no profile."""
    real = as_mapping(outputs.get(target) or next(iter(outputs.values()), None))
    adapter = rendered(real.get("type")) or fallback()
    if adapter is None:
        cause = "cannot tell which dbt adapter to parse with: no profile names one"
        raise DcgError(cause, "set `adapter` in dcg.yml")
    known = (a.profile for a in all_adapters() if adapter in (a.name, *a.profile.other_types))
    if (keys := next(known, None)) is None:
        # We can't know which of its keys are secrets, or which it needs.
        return Profile(
            target, {key: _or_placeholder(value) for key, value in real.items()} | {"type": adapter}
        )
    output: dict[str, Any] = {"type": adapter, "schema": "dcg", **keys.required}
    if schema := _first(real, _SCHEMA_KEYS):
        output["schema"] = schema
    output |= {key: _first(real, (key,)) or output[key] for key in keys.kept}
    if keys.database == "path":
        path = (_first(real, ("path",)) or ":memory:").replace("\\", "/")
        output["path"] = (
            path
            if path == ":memory:"
            else path.partition("?")[0].split(":")[-1].split("/")[-1] or "dcg"
        )
    elif keys.database and (database := _first(real, _DATABASE_KEYS)):
        output[keys.database] = database
    return Profile(target, output)


def _first(output: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next(filter(None, (rendered(output.get(key)) for key in keys)), None)


def _or_placeholder(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return rendered(value) or (
        1 if "as_number" in value or "int" in value.rpartition("|")[2] else "dcg"
    )
