"""Where each of a table's promises is written: on a column, on the table, or in a `dbt` key."""

from collections import defaultdict
from typing import Any

from msgspec import Struct, field, structs

from dbt_contracts_gen.contracts.formats.table import SEVERITY_KEYS, tier_named
from dbt_contracts_gen.contracts.writing.checks import as_metric, quality_entries
from dbt_contracts_gen.contracts.writing.exported import Data, filled, plain
from dbt_contracts_gen.contracts.writing.leftovers import Leftovers
from dbt_contracts_gen.contracts.writing.limits import limit_keywords
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.extension import ColumnKeys, RuleKeys
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.wording import describe


class ColumnLayout(Struct):
    flags: Data = field(default_factory=dict)  # required, unique, primaryKey, enum
    limits: Data = field(default_factory=dict)
    quality: list[Data] = field(default_factory=list)
    severities: Data = field(default_factory=dict)  # those that the column's keys do not give yet


class Layout:
    def __init__(
        self, interface: Interface, contract: Contract, leftovers: Leftovers, *, has_enum: bool
    ) -> None:
        self.interface = interface
        self.columns: dict[p.ColumnPath, ColumnLayout] = defaultdict(ColumnLayout)
        self.quality: list[Data] = []
        self.primary_key: tuple[str, ...] = ()
        self.references: list[p.Reference] = []
        self.rules = list(interface.keys.rules)
        self._contract = contract
        self._leftovers = leftovers
        self._has_enum = has_enum
        self._known = dict(interface.walk())
        for promise in interface.written_promises:
            if not self._place(promise):
                self.lose(promise.guarantee, promise.where)
        # A block on another table may speak of this one, and that table may not be exported.
        blocks = (block for table in contract.interfaces for block in table.engine_checks)
        parts = [part for block in blocks for _, part in block.parts]
        for promise in (one for one in interface.promises if one.derived):
            if isinstance(promise.guarantee, p.Retention | p.Latency):  # written as service levels
                self._note_severity(promise)
            elif promise not in parts:
                self.lose(promise.guarantee)

    def lose(self, guarantee: p.Guarantee, where: str | None = None) -> None:
        condition = f" where {where}" if where else ""
        note = f"{self.interface.name}: left out: {describe(guarantee)}{condition}"
        self._leftovers.notes.append(note)

    def name_of(self, column: str) -> str:
        return _contract_name(self.interface, column)

    def targets(self, reference: p.Reference) -> list[str]:
        """`table.column`, in the contract's own names when the table is in this contract."""
        for target in self._contract.interfaces:
            if target.name == reference.to_model:
                table = target.logical_name or target.name
                return [f"{table}.{_contract_name(target, name)}" for name in reference.to_columns]
        return [f"{reference.to_model}.{name}" for name in reference.to_columns]

    def column_keys(self, path: p.ColumnPath, column: Column) -> ColumnKeys:
        added, given = self.columns[path].severities, column.keys.severity
        if not added:
            return column.keys
        if isinstance(given, str):
            given = {} if given == "error" else dict.fromkeys(SEVERITY_KEYS.values(), given)
        return structs.replace(column.keys, severity=given | added)

    def _place(self, promise: p.Promise) -> bool:
        guarantee = promise.guarantee
        paths = p.columns_of(guarantee)
        if promise.where or any(path not in self._known for path in paths):
            return False
        match guarantee:
            case p.PrimaryKey(columns) if not self.primary_key:
                self.primary_key = columns
            case p.RowRule(expression):
                if all(rule.expression.strip() != expression for rule in self.rules):
                    tier: Any = promise.tier.value
                    about = filled(name=promise.name, description=promise.description)
                    self.rules.append(RuleKeys(expression=expression, severity=tier, **about))
            case p.Reference():
                self.references.append(guarantee)
                self._note_severity(promise)
            case p.Freshness():  # written as a service level
                self._note_severity(promise)
            case _:
                is_check = as_metric(guarantee) and (promise.name or promise.description)
                if is_check or len(paths) != 1 or not self._place_on_column(promise, paths[0]):
                    return self._place_check(promise, paths)
        return True

    def _place_on_column(self, promise: p.Promise, path: p.ColumnPath) -> bool:
        guarantee, layout = promise.guarantee, self.columns[path]
        if as_metric(guarantee) and promise.tier is not self._implied_tier(guarantee):
            return False
        holder = layout.flags
        entries: Data
        match guarantee:
            case p.NotNull():
                entries = {"required": True}
            case p.Unique():
                entries = {"unique": True}
            case p.Opaque("nested key"):
                entries = {"primaryKey": True}
            case p.AllowedValues(_, values) if self._has_enum and None not in values:
                entries = {"enum": [_word(value) for value in values]}
            case _:
                holder, entries = layout.limits, limit_keywords(guarantee, self._known[path].type)
        if not entries or entries.keys() & holder.keys():
            return False
        holder.update(entries)
        self._note_severity(promise)
        return True

    def _place_check(self, promise: p.Promise, paths: tuple[p.ColumnPath, ...]) -> bool:
        at, table_at = promise.location, self.interface.location
        was_on_table = bool(at and table_at and at.path[:-1] == (*table_at.path, "quality"))
        on_table = len(paths) != 1 or was_on_table
        entries = quality_entries(promise.guarantee, self.name_of, on_table=on_table)
        is_implied = promise.tier is self._implied_tier(promise.guarantee)
        severity = "warning" if promise.tier is p.Tier.WARN else promise.tier.value
        about = filled(name=promise.name, description=promise.description)
        more = filled(severity=None if is_implied else severity) | self._leftovers.of_check(at)
        holder = self.quality if on_table else self.columns[paths[0]].quality
        holder += (about | entry | more for entry in entries)
        return bool(entries)

    def _implied_tier(self, guarantee: p.Guarantee) -> p.Tier:
        if type(guarantee) not in SEVERITY_KEYS:
            return p.Tier.ERROR
        severity = self._known[p.columns_of(guarantee)[0]].keys.severity
        key = SEVERITY_KEYS[type(guarantee)]
        return tier_named(severity.get(key) if isinstance(severity, dict) else severity)

    def _note_severity(self, promise: p.Promise) -> None:
        guarantee = promise.guarantee
        if type(guarantee) in SEVERITY_KEYS and promise.tier is not self._implied_tier(guarantee):
            severities = self.columns[p.columns_of(guarantee)[0]].severities
            severities[SEVERITY_KEYS[type(guarantee)]] = promise.tier.value


def _contract_name(interface: Interface, column: str) -> str:
    return next((c.logical_name or c.name for c in interface.columns if c.name == column), column)


def _word(value: p.Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    number = plain(value)
    return str(getattr(number, "text", number))
