"""A generic test as dbt's YAML spells it."""

from typing import Any

from msgspec import Struct

from dbt_contracts_gen.yamlio.data import Entry, as_mapping

TEST_KEYS = ("data_tests", "tests")
# What changes the outcome of a test, each with dbt's default.
STRICTNESS = {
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
_CONFIG_KEYS = BOOKKEEPING | {*STRICTNESS, "severity"}
_NOT_ARGUMENTS = _CONFIG_KEYS | {"name", "description", "config", "arguments"}


class WrittenTest(Struct, frozen=True):
    kind: str
    name: str | None
    column: str | None
    arguments: Entry
    config: Entry


def read_test(test: Any, column: str | None) -> WrittenTest:
    kind, body = test_parts(test)
    nested = {k: body[k] for k in ("arguments", "config") if isinstance(body.get(k), dict)}
    arguments = {k: v for k, v in body.items() if k not in _NOT_ARGUMENTS}
    arguments |= nested.get("arguments", {})
    config = {k: v for k, v in body.items() if k in _CONFIG_KEYS} | nested.get("config", {})
    column = column or arguments.get("column_name")
    arguments.pop("column_name", None)
    return WrittenTest(kind, body.get("name"), column and str(column), arguments, config)


def tests_on(node: Entry) -> list[Any]:
    lists = (node.get(key) for key in TEST_KEYS)
    return [test for tests in lists if isinstance(tests, list) for test in tests]


def test_parts(test: Any) -> tuple[str, Entry]:
    """The generic test's name and its body, in any of dbt's three spellings."""
    if not isinstance(test, dict):
        return str(test), {}
    if len(test) == 1 and "test_name" not in test:
        ((kind, body),) = test.items()
        return kind, as_mapping(body)
    return str(test.get("test_name")), {k: v for k, v in test.items() if k != "test_name"}
