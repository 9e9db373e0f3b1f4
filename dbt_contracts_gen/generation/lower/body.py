"""The columns, constraints and tests of one table, in the syntax of the target release."""

import re
from contextlib import suppress
from decimal import Decimal

from dbt_contracts_gen.adapters.adapter import TABLE_MATERIALIZATIONS, Adapter
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.generation.catalog_meta import column_meta, column_tags
from dbt_contracts_gen.generation.lower.checks import Check, Checks
from dbt_contracts_gen.generation.lower.columns import TypedColumn, type_columns
from dbt_contracts_gen.generation.lower.operands import Gap
from dbt_contracts_gen.generation.lower.scope import Scope, Subject, slug
from dbt_contracts_gen.generation.lowered import Enforcement
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.escaping import encode_argument, escape_jinja
from dbt_contracts_gen.model.interface import NO_COLUMN_KEYS, Column, Role
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import NESTED_KINDS, Kind
from dbt_contracts_gen.yamlio.data import Entry

_LISTS = (Kind.ARRAY, Kind.MAP)
_UNINDEXABLE = (*NESTED_KINDS, Kind.JSON, Kind.INTERVAL, Kind.OTHER)


class Body:
    """`materialized` is None where dbt applies no constraints at all."""

    def __init__(
        self, subject: Subject, scope: Scope, materialized: str | None, adapter: Adapter
    ) -> None:
        self.subject = subject
        self.scope = scope
        self.materialized = materialized
        self.adapter = adapter
        self.typed = type_columns(subject, scope, adapter)
        self.columns = {name: self._column(typed) for name, typed in self.typed.items()}
        self.entry: Entry = {}
        self.enforcements: list[Enforcement] = []
        self.tests: list[tuple[str, Check, p.Tier]] = []
        self._prefix = subject.prefix
        self._is_audited = (
            bool(subject.interface.keys.audit) and subject.interface.role is Role.MODEL
        )
        self._checks = Checks(subject, self.typed, scope, adapter)
        self._plain_tests: dict[tuple[str, p.ColumnPath, p.Tier], str] = {}

    def keep(self, promise: p.Promise, *, skip_tests: bool = False) -> None:
        table = self.subject.interface
        try:
            checks = self._checks.of(promise)
        except Gap as gap:
            self.enforcements.append(Enforcement(table.name, table.version, promise, gap=str(gap)))
            return
        constraint = promise.tier is p.Tier.ERROR and self._constrain(promise.guarantee, checks[-1])
        is_repeat = constraint and not self.scope.settings.test_constraints and not self._is_audited
        if skip_tests or is_repeat:
            checks = []
        names = tuple(self.add_test(check, promise.tier, promise.name) for check in checks)
        audited = self._is_audited and promise.tier is not p.Tier.WARN
        kept = Enforcement(table.name, table.version, promise, constraint, names, audited)
        self.enforcements.append(kept)

    def keep_declared_lengths(self) -> None:
        """Test `varchar(20)` unless the table itself refuses a longer text."""
        lengths = (promise.guarantee for promise in self.subject.interface.promises)
        limits = {one.column: one.maximum for one in lengths if isinstance(one, p.Length)}

        def needs_test(path: p.ColumnPath, size: int | None) -> bool:
            return bool(size and size < min(2**24, limits.get(path) or size + 1))

        for name, typed in self.typed.items():
            size = typed.size
            if not needs_test((name,), size):
                continue
            stored = parse_type(typed.data_type, self.adapter.name).length
            if stored != size or self.materialized not in self.adapter.enforces_length:
                self.add_test(Check("dcg_fits_type", (name,), {"maximum": size}), p.Tier.ERROR)
        for path, field in () if self.scope.target.is_format_1 else self.subject.interface.walk():
            type_ = field.type if len(path) > 1 else None
            size = type_.length if type_ and type_.kind is Kind.TEXT else None
            if needs_test(path, size):
                with suppress(Gap):  # no test of ours can look inside this column
                    self.add_test(
                        self._checks.on("dcg_fits_type", path, maximum=size), p.Tier.ERROR
                    )

    def keep_shape(self) -> None:
        """Test the columns' names and types, where no enforced contract does."""
        columns = [
            {"name": encode_argument(name), "data_type": typed.data_type}
            | ({"any_size": True} if typed.guessed_size else {})
            for name, typed in self.typed.items()
        ]
        self.add_test(Check("dcg_columns", (), {"columns": columns}), p.Tier.ERROR)

    def finish(self) -> Entry:
        ordered = {key: self.entry[key] for key in sorted(self.entry)}
        return ordered | {"columns": list(self.columns.values())}

    def add_test(self, check: Check, tier: p.Tier, title: str | None = None) -> str:
        # A key column is often also `required` or `unique`, and dbt refuses the same test twice.
        for as_strict in (p.Tier.ERROR, tier) if not check.arguments else ():
            if name := self._plain_tests.get((check.test, check.path, as_strict)):
                return name
        label = title or check.label or "_".join((*check.path, check.test.removeprefix("dcg_")))
        name = self.scope.unique_name(f"{self._prefix}_{slug(label.replace('_[]', ''))}")
        self._plain_tests[check.test, check.path, tier] = name
        self.tests.append((name, check, tier))
        target = self.scope.target
        test: Entry = {"name": name}
        if check.arguments:
            test |= {"arguments": check.arguments} if target.nests_arguments else check.arguments
        # The audit may publish a late load, and then only this test reports it.
        is_late = check.test == "dcg_freshness" and not target.is_format_1
        if tier is p.Tier.WARN:
            test["config"] = {"severity": "warn"}
        elif self._is_audited and check.test != "dcg_columns" and not is_late:
            test["config"] = {"tags": ["dcg_audited"]}
        holder = self.columns[check.path[0]] if check.path else self.entry
        holder.setdefault(target.tests_key, []).append({check.test: test})
        return name

    def _column(self, typed: TypedColumn) -> Entry:
        column = typed.column
        entry: Entry = {"name": column.name}
        if typed.data_type:
            entry["data_type"] = typed.data_type
        if typed.quoted:
            entry["quote"] = True
        if column.description:
            entry["description"] = escape_jinja(column.description)
        catalogs = column_meta(self.scope.settings.catalogs, column)
        meta = _column_meta(column) | {key: literal(keys) for key, keys in catalogs.items()}
        if column.keys.drift is not None or not self.subject.interface.keys.drift:
            meta["drift"] = bool(column.keys.drift)
        tags = column_tags(self.scope.settings.catalogs, column)
        labels = {"meta": meta, "tags": [escape_jinja(tag) for tag in tags]}
        if labels := {key: value for key, value in labels.items() if value}:
            entry |= {"config": labels} if self.scope.target.nests_meta else labels
        return entry

    def _constrain(self, guarantee: p.Guarantee, check: Check) -> bool:
        """Write the constraint, if there is one, and say whether the warehouse checks it."""
        paths, wanted = p.columns_of(guarantee), self.subject.interface.keys.constraints
        if not (self.scope.settings.constraints if wanted is None else wanted):
            return False
        if self.materialized not in TABLE_MATERIALIZATIONS or any(len(path) > 1 for path in paths):
            return False
        typed = [self.typed[path[0]] for path in paths]
        indexable = not any(one.type.kind in _UNINDEXABLE for one in typed)
        match guarantee:
            case p.NotNull() if typed[0].type.kind in _LISTS and not self.adapter.stores_null_lists:
                return False
            case p.NotNull():
                return self._add_constraint("not_null", typed)
            case p.PrimaryKey():
                for one in typed:
                    self._add_constraint("not_null", [one])
                return indexable and self._add_constraint("primary_key", typed)
            case p.Unique() if indexable and not self._is_key(paths):
                # A unique constraint lets rows with a null repeat, and the promise does not.
                return self._add_constraint("unique", typed) and len(typed) == 1
            case p.Reference() if self._wants_foreign_keys():
                fields = check.arguments.get("to_columns") or [check.arguments["field"]]
                more = {"to": check.arguments["to"], "to_columns": fields}
                return self._add_constraint("foreign_key", typed, more)
            # An incremental table would keep its old check after the range is widened.
            case p.Range(_, interval) if self.materialized == "table" and _is_exact(typed[0]):
                condition = self._in_range(typed[0], interval, check.arguments.get("cast_to"))
                return self._add_constraint("check", typed, {"expression": condition})
            case _:
                return False

    def _in_range(self, typed: TypedColumn, interval: p.Interval, cast_to: str | None) -> str:
        low, high = (
            f"cast('{bound}' as {cast_to})"
            if cast_to and not re.fullmatch(r"None|-?\d{1,18}", str(bound))
            else bound
            for bound in (interval.minimum, interval.maximum)
        )
        sides = (
            replace(interval, minimum=low, maximum=None),
            replace(interval, minimum=None, maximum=high),
        )
        condition = " and ".join(f"{typed.identifier} {side}" for side in sides if str(side))
        if self.adapter.checks_pass_null or "Nullable" not in typed.data_type:
            return condition
        return f"{typed.identifier} is null or ({condition})"

    def _is_key(self, paths: tuple[p.ColumnPath, ...]) -> bool:
        keys = (promise.guarantee for promise in self.subject.interface.promises)
        return any(
            isinstance(key, p.PrimaryKey) and set(p.columns_of(key)) == set(paths) for key in keys
        )

    def _wants_foreign_keys(self) -> bool:
        return self.subject.interface.keys.foreign_keys and self.scope.target.dbt_version >= (1, 9)

    def _add_constraint(
        self, kind: str, typed: list[TypedColumn], more: Entry | None = None
    ) -> bool:
        adapter = self.adapter
        if kind not in adapter.enforced and kind not in adapter.declared:
            return False
        names = [one.identifier if adapter.quotes_keys else one.column.name for one in typed]
        if kind.endswith("_key") and not (adapter.quotes_keys or all(map(_is_word, names))):
            return False
        # BigQuery refuses such a key, and one that is only shown is not worth a failed build.
        if kind in adapter.declared and any(
            one.type.kind in (Kind.FLOAT, Kind.TIME) for one in typed
        ):
            return False
        constraint: Entry = {"type": kind}
        named = adapter.names_constraints and kind != "not_null"
        if named:
            words = (self._prefix, *(one.column.name for one in typed), kind)
            constraint["name"] = self.scope.unique_name(slug("_".join(words)))
        on_model = len(typed) > 1 or named
        if on_model and kind != "check":
            constraint["columns"] = names
        constraint |= more or {}
        if kind in adapter.declared:
            constraint["warn_unenforced"] = False
        holder = self.entry if on_model else self.columns[typed[0].column.name]
        if constraint not in holder.setdefault("constraints", []):
            holder["constraints"].append(constraint)
        return kind in adapter.enforced


def _is_word(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _is_exact(typed: TypedColumn) -> bool:
    return typed.type.kind in (Kind.INTEGER, Kind.DECIMAL)


def _column_meta(column: Column) -> Entry:
    pii, classification = column.pii, column.classification
    if column.children and pii is None and column.holds_pii:
        pii = True
    meta: Entry = {"pii": pii, "classification": classification}
    if (keys := column.keys) is not NO_COLUMN_KEYS:
        meta |= {
            "unit": keys.unit,
            "timezone": keys.timezone,
            "deprecation_date": keys.deprecation_date and keys.deprecation_date.isoformat(),
            "replaced_by": keys.replaced_by,
            "renamed_from": keys.renamed_from,
        }
    if column.deprecated and not keys.deprecation_date:
        meta["deprecated"] = True
    return {key: literal(value) for key, value in meta.items() if value is not None}


def literal(value: object) -> object:
    """Plain data with all its text safe from one pass of Jinja."""
    if isinstance(value, str):
        return escape_jinja(value)
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [literal(item) for item in value]
    return float(value) if isinstance(value, Decimal) else value
