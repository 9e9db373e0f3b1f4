"""Whether a test that the user wrote already does the job of one of ours."""

import re
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.generation.lowered import Entry
from dbt_contracts_gen.generation.merge.statements import test_parts

# What changes the outcome of a test, each with dbt's default.
_STRICTNESS = {
    "enabled": True,
    "where": None,
    "limit": None,
    "fail_calc": "count(*)",
    "warn_if": "!= 0",
    "error_if": "!= 0",
}
# What a user may add to a test of ours, since it does not change the outcome.
BOOKKEEPING = frozenset(
    {"store_failures", "store_failures_as", "tags", "meta", "database", "schema", "alias"}
)
_CONFIG_KEYS = BOOKKEEPING | {*_STRICTNESS, "severity"}
_NOT_ARGUMENTS = _CONFIG_KEYS | {"name", "description", "config", "arguments"}


class StandIn(Struct, frozen=True):
    """A test of the user's, as a manifest shows it, that keeps a promise in place of ours."""

    model: str  # or a source's table
    version: str | None
    column: str | None
    test: str  # the generic test, such as `not_null`
    name: str | None  # None: dbt makes the name up


class TestMeaning(Struct, frozen=True):
    kind: str
    name: str | None
    column: str | None
    arguments: Entry
    config: Entry

    def covers(self, ours: "TestMeaning") -> bool:
        return (
            (self.kind, self.column, self.arguments) == (ours.kind, ours.column, ours.arguments)
            and all(self.config.get(k, v) == ours.config.get(k, v) for k, v in _STRICTNESS.items())
            and self._severity in ("error", ours._severity)
        )

    @property
    def _severity(self) -> str:
        return str(self.config.get("severity", "error")).lower()


def meaning_of(test: Any, column: str | None) -> TestMeaning:
    kind, body = test_parts(test)
    nested = {k: body[k] for k in ("arguments", "config") if isinstance(body.get(k), dict)}
    arguments = {k: v for k, v in body.items() if k not in _NOT_ARGUMENTS}
    arguments |= nested.get("arguments", {})
    config = {k: v for k, v in body.items() if k in _CONFIG_KEYS} | nested.get("config", {})
    column = column or arguments.get("column_name")
    arguments.pop("column_name", None)
    if kind == "accepted_values" and isinstance(arguments.get("values"), list):
        arguments = {"values": sorted(map(str, arguments["values"]))}
    elif kind == "relationships" and isinstance(arguments.get("to"), str):
        arguments["to"] = re.sub(r"""[\s'"{}]|,\s*(?:v|version)\s*=[^)]*""", "", arguments["to"])
    return TestMeaning(kind, body.get("name"), column and str(column), arguments, config)
