"""A model's constraints and tests as promises."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.dbt_project import manifest_nodes as n
from dbt_contracts_gen.dbt_project.generated_tests import generated_guarantee
from dbt_contracts_gen.dbt_project.known_tests import FILTERS, known_guarantees, unquoted
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.dbt_promise import (
    ANY_NUMBER_OF_ROWS,
    OWN_COUNT,
    SINGULAR_TEST,
    DbtPromise,
)
from dbt_contracts_gen.model.escaping import as_rendered
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.refs import parse_ref

_WITHOUT_CONSTRAINTS = ("view", "materialized_view", "dynamic_table", "external", "ephemeral")
_OURS = "dcg_"
_SAME_COUNT = re.compile(r"count\([*1]\)|(coalesce\()?sum\(n_records\)(,0\))?")
_NEVER_NULL = re.compile(r"(?!\s*(LowCardinality\s*\(\s*)?Nullable).", re.I)
_RELATION_AND_KEY = re.compile(r"(?:references\s+)?(.+?)\s*\(([^()]*)\)\s*", re.I | re.S)


class PromiseReader(Struct, frozen=True):
    manifest: Manifest
    node: n.ManifestNode
    paths: Mapping[str, p.ColumnPath]  # by the column's name in lower case
    at: Location

    def promises(self, columns: list[n.ColumnInfo]) -> Iterator[p.Promise]:
        adapter = find_adapter(self.manifest.adapter or "")
        nulls_are_in_the_type = adapter and "nullable" in adapter.writes
        for column in columns:
            if nulls_are_in_the_type and _NEVER_NULL.match(column.data_type or ""):
                yield p.Promise(p.NotNull(self.path_of(column.name)))
            if values := enum_values(column.data_type):
                yield p.Promise(p.AllowedValues(self.path_of(column.name), values))
            for constraint in column.constraints or ():
                yield from self.constraint(constraint, (column.name,))
        none: list[n.Constraint] = []
        for constraint in n.decoded(self.node.constraints, list[n.Constraint], none):
            yield from self.constraint(constraint, constraint.columns or ())
        for test in self.manifest.tests.get(self.node.unique_id, ()):
            yield from self.test(test)

    def path_of(self, name: str) -> p.ColumnPath:
        bare = unquoted(name)
        return self.paths.get(bare.lower()) or (
            bare if bare.isidentifier() else "".join(bare.split()),
        )

    def constraint(self, constraint: n.Constraint, names: tuple[str, ...]) -> Iterator[p.Promise]:
        paths = tuple(map(self.path_of, names))
        expression = as_rendered(constraint.expression or "")
        found: list[p.Guarantee]
        match constraint.type:
            case "not_null":
                found = [p.NotNull(path) for path in paths]
            case "unique" if paths:
                found = [p.Unique(paths)]
            case "primary_key" if paths:
                found = [p.PrimaryKey(tuple(map(p.dotted, paths)))]
            case "foreign_key":
                found = [self.foreign_key(constraint, tuple(map(p.dotted, paths)))]
            case "check":
                found = [p.RowRule(expression)] if expression else []
            case kind:
                found = [p.Opaque(f"{kind} constraint", expression, paths[0] if paths else None)]
        checked = self.checks(constraint.type)
        return (DbtPromise(guarantee, checked=checked) for guarantee in found)

    def checks(self, constraint_type: str) -> bool:
        if self.node.settings.materialized in _WITHOUT_CONSTRAINTS:
            return False
        adapter = find_adapter(self.manifest.adapter or "")
        return (
            not adapter or constraint_type == "custom" or adapter.enforces(constraint_type, "table")
        )

    def foreign_key(self, constraint: n.Constraint, columns: tuple[str, ...]) -> p.Reference:
        to, keys = constraint.to or "", constraint.to_columns or ()
        if not to and (found := _RELATION_AND_KEY.fullmatch(constraint.expression or "")):
            to, keys = found[1], tuple(found[2].split(","))
        keys = tuple(map(unquoted, keys))
        if target := parse_ref(to):
            return p.Reference(columns, target.name, keys, target.version)
        # After a build, `to` is the table and no longer the `ref()`.
        table = unquoted(to.rpartition(".")[2]).lower()
        for node in (*self.manifest.nodes.values(), *self.manifest.sources.values()):
            is_it = node.relation_name == to or (node.alias or "").lower() == table
            if is_it and node.resource_type != "test":
                name = f"{node.source_name}.{node.name}" if node.source_name else node.name
                return p.Reference(columns, name, keys, node.v)
        return p.Reference(columns, table or constraint.expression or "", keys)

    def test(self, test: n.ManifestNode) -> Iterator[p.Promise]:
        config = test.settings
        generic = n.decoded(test.test_metadata, n.GenericTest, n.GenericTest(""))
        arguments = test_arguments(generic)
        column = arguments.pop("column_name", None) or test.column_name
        filters = [config.where and as_rendered(config.where)]
        found = guarantees_of_test(generic.name, column and str(column), arguments, self.path_of)
        if found is not None:
            filters += (arguments.get(key) for key in FILTERS)
        elif generic.name:
            detail = (
                json.dumps(arguments, sort_keys=True).replace('\\"', "'") if arguments else "set"
            )
            found = [
                p.Opaque(
                    f"test {generic.name}", detail, self.path_of(str(column)) if column else None
                )
            ]
        else:
            found = [p.Opaque(f"{SINGULAR_TEST} {test.name}", n.decoded(test.raw_code, str, ""))]
        conditions = [f"({text}\n)" for text in filters if text]
        for guarantee in found:
            yield DbtPromise(
                self.resolved(guarantee, test),
                tier=p.Tier.WARN if (config.severity or "").lower() == "warn" else p.Tier.ERROR,
                where=" and ".join(conditions) or None,
                name=test.name,
                location=None if generic.name else Location(test.file),
                generated=generic.name.startswith(_OURS),
                tolerance=_tolerance(config),
            )

    def resolved(self, guarantee: p.Guarantee, test: n.ManifestNode) -> p.Guarantee:
        """An unpinned reference, with the version that it reads."""
        if not isinstance(guarantee, p.Reference) or guarantee.to_version:
            return guarantee
        parents = (self.manifest.nodes.get(key) for key in test.parents)
        versions = (node.v for node in parents if node and node.name == guarantee.to_model)
        return replace(guarantee, to_version=next(versions, None))


def guarantees_of_test(
    name: str,
    column: str | None,
    arguments: Mapping[str, Any],
    path_of: Callable[[str], p.ColumnPath],
) -> list[p.Guarantee] | None:
    """What a generic test means. None for one that we do not understand."""
    if name.startswith(_OURS):
        return list(filter(None, [generated_guarantee(name, column, arguments)]))
    return known_guarantees(name, column, arguments, path_of)


def enum_values(data_type: str | None) -> tuple[str, ...]:
    """DuckDB and ClickHouse can list a column's values in its type."""
    is_enum = re.match(r"\s*enum\d*\s*\(", data_type or "", re.IGNORECASE)
    quoted = re.findall(r"'((?:[^']|'')*)'", data_type or "") if is_enum else ()
    return tuple(value.replace("''", "'") for value in quoted)


def test_arguments(test: n.GenericTest) -> dict[str, Any]:
    arguments = dict(test.kwargs or {})
    if isinstance(arguments.get("arguments"), dict):
        arguments |= arguments.pop("arguments")
    return {key: as_rendered(value) for key, value in arguments.items() if key != "model"}


def _tolerance(config: n.Config) -> int:
    """How many failing rows do not yet fail the test."""
    condition = "".join((config.error_if or "!=0").split())
    found = re.fullmatch(r"(>=?)(\d{1,11})", condition)
    if found:
        rows = max(int(found[2]) - (found[1] == ">="), 0)
    else:
        rows = 0 if condition in ("!=0", "<>0") else ANY_NUMBER_OF_ROWS
    count = "".join((config.fail_calc or "count(*)").lower().split())
    if count.isdigit() or "*0" in count or (config.limit is not None and config.limit <= rows):
        return ANY_NUMBER_OF_ROWS
    # Another formula may count anything, and a higher threshold on it is still milder.
    return rows if _SAME_COUNT.fullmatch(count) else min(OWN_COUNT + rows, ANY_NUMBER_OF_ROWS)
