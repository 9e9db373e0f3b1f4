"""Collects one table's promises and remarks while either format's reader walks it."""

from decimal import Decimal
from typing import Any, get_args

from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.extension import ColumnKeys, ModelKeys
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import NO_COLUMN_KEYS, Column
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.text_formats import FORMATS
from dbt_contracts_gen.model.types import NUMERIC_KINDS, DataType, Kind
from dbt_contracts_gen.rules import AnyRule
from dbt_contracts_gen.rules.lint.key_unread import unread_finding
from dbt_contracts_gen.rules.lint.limits_contradict import LIMITS_CONTRADICT
from dbt_contracts_gen.yamlio.loading import FLAG_WORDS, as_number, written
from dbt_contracts_gen.yamlio.structs import convert

MAX_FIELDS = 50_000  # in one table, with every `$ref` expanded
MAX_NESTING = 30
_KIND_ORDER = {kind: rank for rank, kind in enumerate(get_args(p.Guarantee))}
# These two keep the place among a column's tests that generated files already give them.
_KIND_ORDER |= dict.fromkeys((p.MultipleOf, p.UniqueItems), _KIND_ORDER[p.Opaque])
_WARN_WORDS = ("warn", "warning", "info", "low", "minor", "trivial")
# What a column's `severity` mapping calls each guarantee.
SEVERITY_KEYS: dict[type, str] = {
    p.NotNull: "required",
    p.Unique: "unique",
    p.Reference: "references",
    p.AllowedValues: "enum",
    p.Pattern: "pattern",
    p.Format: "format",
    p.Length: "length",
    p.Range: "range",
    p.Freshness: "freshness",
    p.Retention: "retention",
    p.Latency: "latency",
}


def tier_named(word: str | None) -> p.Tier:
    word = (word or "").strip().lower()
    if word == "quarantine":
        return p.Tier.QUARANTINE
    return p.Tier.WARN if word in _WARN_WORDS else p.Tier.ERROR


def column_keys(data: Any, at: Location) -> ColumnKeys:
    if data is None:
        return NO_COLUMN_KEYS
    keys = convert(data, ColumnKeys, at)
    for key in keys.severity if isinstance(keys.severity, dict) else ():
        if key not in SEVERITY_KEYS.values():
            fix = suggest(key, SEVERITY_KEYS.values())
            raise DcgError(f"`{key}` is no kind of promise", fix, at.child("severity", key))
    return keys


class TableBuilder:
    def __init__(self, name: str, keys: ModelKeys, remarks: list[Finding]) -> None:
        self.name = name
        self.keys = keys
        self.columns: tuple[Column, ...] = ()
        self.key_columns: list[tuple[int, str, Location]] = []  # position, name, place
        # Checks in Soda's or dbt's language wait here until every table has its columns.
        self.waiting: list[tuple[ContractNode, p.Promise]] = []
        self.engine_checks: list[p.EngineCheck] = []
        self._derived: dict[p.Guarantee, p.Promise] = {}
        self.remarks = remarks
        self._promises: dict[p.Guarantee, p.Promise] = {}
        self._severities: dict[p.ColumnPath, str | dict[str, Any]] = {}
        self._fields = 0

    def enter(self, path: p.ColumnPath, keys: ColumnKeys, at: Location) -> None:
        self._fields += 1
        if self._fields > MAX_FIELDS or len(path) > MAX_NESTING:
            cause = (
                f"more than {MAX_FIELDS:,} fields, or {MAX_NESTING} levels of them, in one table"
            )
            raise DcgError(cause, "describe the deep part as `json`", at)
        if keys.severity != "error":
            self._severities[path] = keys.severity

    def promise(
        self,
        guarantee: p.Guarantee,
        at: Location,
        tier: p.Tier | None = None,
        name: str | None = None,
        description: str | None = None,
    ) -> None:
        """The same guarantee twice is one promise, at the stricter tier."""
        tier = tier or self._tier_of(guarantee)
        if _is_stricter(tier, self._promises.get(guarantee)):
            self._promises[guarantee] = p.Promise(guarantee, tier, None, name, description, at)

    def derive(
        self,
        guarantee: p.Guarantee,
        at: Location,
        tier: p.Tier | None = None,
        name: str | None = None,
        gap: str | None = None,
    ) -> p.Promise:
        tier = tier or self._tier_of(guarantee)
        promise = p.Promise(guarantee, tier, name=name, location=at, derived=True, gap=gap)
        if _is_stricter(tier, self._derived.get(guarantee)):
            self._derived[guarantee] = promise
        return promise

    def is_required(self, name: str) -> bool:
        is_key = any(name == part[1] for part in self.key_columns)
        return is_key or p.NotNull((name,)) in self._promises

    def _tier_of(self, guarantee: p.Guarantee) -> p.Tier:
        if not self._severities or type(guarantee) not in SEVERITY_KEYS:
            return p.Tier.ERROR
        severity = self._severities.get(p.columns_of(guarantee)[0])
        key = SEVERITY_KEYS[type(guarantee)]
        return tier_named(severity.get(key) if isinstance(severity, dict) else severity)

    def remark(self, rule: AnyRule, message: str, fix: str, at: Location) -> None:
        self.remarks.append(rule.finding(message, fix, at, model=self.name))

    def unread(self, node: ContractNode, key: str, fix: str) -> None:
        self.remarks.append(unread_finding(key, fix, node.place(key)))

    def find(self, name: str) -> Column | None:
        """A column by the contract's name for it, its real name, or either in another case."""
        for same in (str, str.lower):
            for column in self.columns:
                if same(name) in (same(column.logical_name or column.name), same(column.name)):
                    return column
        return None

    def require(self, name: str, at: Location) -> Column:
        if column := self.find(name):
            return column
        fix = suggest(name, (column.logical_name or column.name for column in self.columns))
        raise DcgError(f"{self.name} has no column `{name}`", fix, at)

    def finish(self, at: Location) -> tuple[p.Promise, ...]:
        if self.key_columns:
            ordered = sorted(self.key_columns, key=lambda part: part[0])
            names = tuple(dict.fromkeys(name for _, name, _ in ordered))
            self.promise(p.PrimaryKey(names), ordered[0][2])
        for index, rule in enumerate(self.keys.rules):
            guarantee = p.RowRule(rule.expression.strip())
            place = at.child("rules", index)
            self.promise(guarantee, place, tier_named(rule.severity), rule.name, rule.description)
        # By kind, so that the order does not depend on how a format spells each promise.
        promises = sorted(self._promises.values(), key=lambda one: _KIND_ORDER[type(one.guarantee)])
        # The derived ones come last, so that they never take a name from another's test.
        return (*promises, *filter(self._is_news, self._derived.values()))

    def _is_news(self, derived: p.Promise) -> bool:
        guarantee, key = derived.guarantee, {(name,) for _, name, _ in self.key_columns}
        if isinstance(guarantee, p.Unique) and set(guarantee.columns) == key:
            return False
        return _is_stricter(derived.tier, self._promises.get(guarantee))

    def retarget(self, resolve: "dict[p.Reference, p.Reference]") -> None:
        """Swap references for the same ones under their targets' dbt names."""
        promises = (
            replace(promise, guarantee=resolve.get(promise.guarantee, promise.guarantee))
            if isinstance(promise.guarantee, p.Reference)
            else promise
            for promise in self._promises.values()
        )
        self._promises = {promise.guarantee: promise for promise in promises}

    @property
    def references(self) -> list[p.Reference]:
        return [guarantee for guarantee in self._promises if isinstance(guarantee, p.Reference)]


def _is_stricter(tier: p.Tier, earlier: p.Promise | None) -> bool:
    return earlier is None or list(p.Tier).index(tier) < list(p.Tier).index(earlier.tier)


def distinct_columns(columns: list[Column]) -> tuple[Column, ...]:
    seen: set[str] = set()
    for column in columns:
        if column.name.lower() in seen:
            cause = f"the column `{column.name}` appears twice (warehouses ignore case)"
            raise DcgError(cause, "remove or rename one of them", column.location)
        seen.add(column.name.lower())
    return tuple(columns)


def typed_values(items: list[Any], type_: DataType | None, at: Location) -> tuple[p.Value, ...]:
    """Values as the column holds them, so that `1` and `"1"` are one value."""
    return tuple(dict.fromkeys(_typed(item, type_, at.child(n)) for n, item in enumerate(items)))


def _typed(item: Any, type_: DataType | None, at: Location) -> p.Value:
    if isinstance(item, dict) and "value" in item:
        item = item["value"]
    if item is None:
        return None
    if isinstance(item, dict | list):
        raise DcgError("a value must be text, a number or true/false", "put it in quotes", at)
    value: p.Value = written(item)
    if type_ and type_.kind in NUMERIC_KINDS:
        value = as_number(item)
    elif type_ and type_.kind is Kind.BOOLEAN:
        value = FLAG_WORDS.get(written(item).lower())
    return written(item) if value is None else value


def read_limits(
    node: ContractNode, path: p.ColumnPath, type_: DataType | None, table: TableBuilder
) -> None:
    """The limits that both formats spell as JSON Schema does."""
    data = node.data
    if not data:
        return
    if (name := node.text("format")) and (type_ is None or type_.kind is Kind.TEXT):
        table.promise(p.Format(path, name.lower()), node.place("format"))
    elif name and type_ and type_.kind in NUMERIC_KINDS and name.lower() in FORMATS:
        table.unread(node, "format", f"only text has the format {name}: correct it, or the type")
    for low, high in (("minLength", "maxLength"), ("minItems", "maxItems")):
        if low in data or high in data:
            shortest, longest = node.count(low) or None, node.count(high)
            if shortest is not None or longest is not None:
                place = node.place(high if high in data else low)
                _doubt_empty(shortest, longest, place, table)
                table.promise(p.Length(path, shortest, longest), place)
    if pattern := node.text("pattern"):
        table.promise(p.Pattern(path, pattern), node.place("pattern"))
    if keys := [key for key in _RANGE_KEYS if data.get(key) is not None]:
        minimum, above = _bound(node, "minimum", "exclusiveMinimum")
        maximum, below = _bound(node, "maximum", "exclusiveMaximum")
        if minimum is not None or maximum is not None:
            _doubt_empty(minimum, maximum, node.place(keys[0]), table)
            interval = p.Interval(minimum, maximum, above, below)
            table.promise(p.Range(path, interval), node.place(keys[0]))
    if divisor := node.number("multipleOf"):
        table.promise(p.MultipleOf(path, divisor), node.place("multipleOf"))
    if node.flag("uniqueItems"):
        table.promise(p.UniqueItems(path), node.place("uniqueItems"))
    for key in ("minProperties", "maxProperties"):
        if size := node.count(key):
            table.promise(p.Opaque(key, str(size), path), node.place(key))


_RANGE_KEYS = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")


def _bound(
    node: ContractNode, inclusive_key: str, exclusive_key: str
) -> tuple[p.Bound | None, bool]:
    def read(key: str) -> p.Bound | None:
        number = as_number(node.data.get(key))
        return node.text(key) if number is None else number

    inclusive = read(inclusive_key)
    if isinstance(node.data.get(exclusive_key), bool):  # ODCS 3.0
        return inclusive, inclusive is not None and node.data[exclusive_key]
    exclusive = read(exclusive_key)
    if exclusive is None or inclusive is None:
        return (inclusive, False) if exclusive is None else (exclusive, True)
    pair: Any = (inclusive, exclusive) if inclusive_key == "minimum" else (exclusive, inclusive)
    inclusive_is_tighter = type(inclusive) is type(exclusive) and pair[0] > pair[1]
    return (inclusive, False) if inclusive_is_tighter else (exclusive, True)


def _doubt_empty(
    low: p.Bound | int | None, high: p.Bound | int | None, at: Location, table: TableBuilder
) -> None:
    if isinstance(low, Decimal | int) and isinstance(high, Decimal | int) and low > high:
        message = f"no value is at least {low} and at most {high}"
        table.remark(LIMITS_CONTRADICT, message, "correct the limits", at)
