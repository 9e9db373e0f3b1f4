"""Retention and latency, as conditions that each row must meet."""

from datetime import timedelta

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.generation.lower.columns import TypedColumn
from dbt_contracts_gen.generation.lower.operands import Gap
from dbt_contracts_gen.model.types import Kind


def is_retained(typed: TypedColumn, max_age: timedelta, adapter: Adapter) -> str:
    if typed.type.kind not in (Kind.DATE, Kind.TIMESTAMP):
        raise Gap(f"{typed.column.name} is no date or timestamp")
    cutoff = adapter.sql.ago.format(seconds=_seconds(max_age))
    if not typed.type.zoned:
        cutoff = _on_clock_of(typed, cutoff, adapter)
    if typed.type.kind is Kind.DATE:
        cutoff = f"cast({cutoff} as date)"
    return f"{typed.identifier} >= {cutoff}"


def is_in_time(end: TypedColumn, start: TypedColumn, limit: timedelta, adapter: Adapter) -> str:
    for typed in (start, end):
        if typed.type.kind is not Kind.TIMESTAMP:
            raise Gap(f"{typed.column.name} is no timestamp")
    first, last = start.identifier, end.identifier
    # Left alone, the warehouse would read a time without a zone in that of the session.
    if start.type.zoned and not end.type.zoned:
        first = _on_clock_of(end, first, adapter)
    elif end.type.zoned and not start.type.zoned:
        last = _on_clock_of(start, last, adapter)
    elif not start.type.zoned and _zone(start) != _zone(end):
        raise Gap("its two columns are in different time zones")
    return f"{last} <= {adapter.sql.later.format(value=first, seconds=_seconds(limit))}"


def _zone(typed: TypedColumn) -> str:
    return typed.column.keys.timezone or "UTC"


def _on_clock_of(typed: TypedColumn, instant: str, adapter: Adapter) -> str:
    return adapter.sql.wall_clock.format(instant=instant, zone=adapter.literal(_zone(typed)))


def _seconds(duration: timedelta) -> int:
    if duration.microseconds:
        raise Gap("we test only whole seconds")
    return round(duration.total_seconds())
