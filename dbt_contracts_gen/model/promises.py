"""What a reader may rely on about a table's rows, however it was spelled or is enforced."""

from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from enum import Enum

from msgspec import Struct

from dbt_contracts_gen.model.location import Location

# A column's name, then the steps into it: field names, ITEMS and KEYS.
ColumnPath = tuple[str, ...]
ITEMS = "[]"  # every item of an array, or every value of a map
KEYS = "{}"  # every key of a map

Value = str | Decimal | bool | None
Bound = Decimal | str  # dates and times are ISO 8601 text


def dotted(path: ColumnPath) -> str:
    return ".".join(path).replace(f".{ITEMS}", ITEMS).replace(f".{KEYS}", KEYS)


class Interval(Struct, frozen=True):
    """The values between two bounds. A missing bound is open."""

    minimum: Bound | None = None
    maximum: Bound | None = None
    exclusive_minimum: bool = False
    exclusive_maximum: bool = False

    def __str__(self) -> str:
        if self.minimum is not None and self.minimum == self.maximum:
            return f"= {self.minimum}"
        sides = (
            (">" if self.exclusive_minimum else ">=", self.minimum),
            ("<" if self.exclusive_maximum else "<=", self.maximum),
        )
        return " and ".join(f"{sign} {bound}" for sign, bound in sides if bound is not None)


class Threshold(Struct, frozen=True):
    """A measured value must lie inside the interval, or outside it."""

    interval: Interval
    outside: bool = False

    def __str__(self) -> str:
        return f"not ({self.interval})" if self.outside else str(self.interval)


class NotNull(Struct, frozen=True):
    column: ColumnPath


class Unique(Struct, frozen=True):
    """No two rows share these values. A null in a lone column is not a duplicate."""

    columns: tuple[ColumnPath, ...]


class PrimaryKey(Struct, frozen=True):
    """Unique together, and none of them null."""

    columns: tuple[str, ...]


class Reference(Struct, frozen=True):
    columns: tuple[str, ...]
    to_model: str  # a model's name, or `source_name.table` for a dbt source
    to_columns: tuple[str, ...]
    to_version: str | None = None


class AllowedValues(Struct, frozen=True):
    column: ColumnPath
    values: tuple[Value, ...]


class Pattern(Struct, frozen=True):
    """The regular expression is found somewhere in the value, as in JSON Schema."""

    column: ColumnPath
    pattern: str


class Format(Struct, frozen=True):
    column: ColumnPath
    format: str  # email, uuid, ...


class Length(Struct, frozen=True):
    """Characters of a text, or items of an array. Both bounds are inclusive."""

    column: ColumnPath
    minimum: int | None = None
    maximum: int | None = None


class Range(Struct, frozen=True):
    column: ColumnPath
    interval: Interval


class MultipleOf(Struct, frozen=True):
    column: ColumnPath
    divisor: Decimal


class UniqueItems(Struct, frozen=True):
    """No array holds the same item twice."""

    column: ColumnPath


class RowRule(Struct, frozen=True):
    """A SQL condition that is false for no row."""

    expression: str


class MetricName(Enum):
    NULL_VALUES = "null_values"
    MISSING_VALUES = "missing_values"
    INVALID_VALUES = "invalid_values"
    DUPLICATE_VALUES = "duplicate_values"
    ROW_COUNT = "row_count"


class Metric(Struct, frozen=True):
    """A count of rows, or their percentage of all rows, held to a threshold."""

    metric: MetricName
    threshold: Threshold
    columns: tuple[ColumnPath, ...] = ()
    percent: bool = False
    values: tuple[Value, ...] = ()  # those that count as missing, or as valid
    pattern: str | None = None  # what a valid value matches
    window: timedelta | None = None  # count only rows whose `window_column` is this recent
    window_column: str | None = None


class SqlCheck(Struct, frozen=True):
    """A query that returns one number, held to a threshold."""

    query: str
    threshold: Threshold
    column: ColumnPath | None = None
    dialect: str | None = None


class Freshness(Struct, frozen=True):
    """The newest value of the column is at most this old."""

    column: str
    max_age: timedelta


class Retention(Struct, frozen=True):
    """No value of the column is older than this."""

    column: ColumnPath
    max_age: timedelta


class Latency(Struct, frozen=True):
    """In each row, `column` is at most this much later than `since`."""

    column: ColumnPath
    since: ColumnPath
    limit: timedelta


class Opaque(Struct, frozen=True):
    """A promise that we can compare but not understand: prose, or another engine's check."""

    kind: str
    detail: str
    column: ColumnPath | None = None


Guarantee = (
    NotNull
    | Unique
    | PrimaryKey
    | Reference
    | AllowedValues
    | Pattern
    | Format
    | Length
    | Range
    | MultipleOf
    | UniqueItems
    | RowRule
    | Metric
    | SqlCheck
    | Freshness
    | Retention
    | Latency
    | Opaque
)


class Tier(Enum):
    """What a breach does. Quarantine is an error wherever the model has no audit step."""

    ERROR = "error"
    QUARANTINE = "quarantine"
    WARN = "warn"


@dataclass(frozen=True, slots=True)
class Promise:
    guarantee: Guarantee
    tier: Tier = Tier.ERROR
    where: str | None = None  # holds only for rows that meet this SQL condition
    name: str | None = field(default=None, compare=False)
    description: str | None = field(default=None, compare=False)
    location: Location | None = field(default=None, compare=False)
    # It restates an `EngineCheck`, a retention or a latency, which the gate compares as written.
    derived: bool = False
    gap: str | None = field(default=None, compare=False)  # why no test can be written for it


@dataclass(frozen=True, slots=True)
class EngineCheck(Promise):
    """A block in Soda's or dbt's language. Its guarantee is its text, which fingerprints hold."""

    # What it says, each with the name of its table; None for the table that holds the block.
    parts: tuple[tuple[str | None, Promise], ...] = ()


def columns_of(guarantee: Guarantee) -> tuple[ColumnPath, ...]:
    """The columns that a guarantee names. SQL text is not searched."""
    match guarantee:
        case Unique() | Metric():
            return guarantee.columns
        case PrimaryKey() | Reference():
            return tuple((name,) for name in guarantee.columns)
        case Freshness():
            return ((guarantee.column,),)
        case RowRule():
            return ()
        case _:
            return (guarantee.column,) if guarantee.column else ()


def as_keyword(guarantee: MultipleOf | UniqueItems) -> Opaque:
    """JSON Schema's keyword and value. Fingerprints and exported checks hold this spelling."""
    if isinstance(guarantee, MultipleOf):
        return Opaque("multipleOf", str(guarantee.divisor), guarantee.column)
    return Opaque("uniqueItems", "true", guarantee.column)
