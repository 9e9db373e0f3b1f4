"""Service levels, and the promises that those with known columns make."""

import json

from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.table import TableBuilder
from dbt_contracts_gen.model.contract import ServiceLevel
from dbt_contracts_gen.model.durations import is_unclear, parse_duration
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import Freshness, Guarantee, Latency, Retention
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.rules.lint.duration_unclear import unclear_finding
from dbt_contracts_gen.rules.lint.freshness_unmeasurable import FRESHNESS_UNMEASURABLE
from dbt_contracts_gen.rules.lint.service_level_unmeasurable import SERVICE_LEVEL_UNMEASURABLE
from dbt_contracts_gen.yamlio.loading import as_number

Tables = dict[str, TableBuilder]
_TIMED = ("freshness", "retention", "latency", "frequency", "support", "backup")
_END = "processedTimestampField"
# Each belongs to some levels, and is easily written on another.
_SHARED_KEYS = ("period", "threshold", "timestampField", "sourceTimestampField", _END)
# The key that holds each DCS level's value, and the one that names its column.
_DCS_KEYS = {
    "availability": ("percentage", ""),
    "retention": ("period", "timestampField"),
    "latency": ("threshold", "sourceTimestampField"),
    "freshness": ("threshold", "timestampField"),
    "frequency": ("interval", ""),
    "support": ("responseTime", ""),
    "backup": ("interval", ""),
}
_ODCS_NAMES = {
    "latency": "freshness",
    "ly": "freshness",
    "av": "availability",
    "re": "retention",
    "fy": "frequency",
    # ODCS spends the word latency on freshness, so DCS's latency needs another there.
    "processinglatency": "latency",
} | {name: name for name in _DCS_KEYS if name != "latency"}


def dcs_levels(root: ContractNode, tables: Tables) -> tuple[ServiceLevel, ...]:
    levels = []
    parent = root.optional("servicelevels")
    for name in parent.data:
        node = parent.optional(name)
        value_key, column_key = _DCS_KEYS.get(name, ("value", ""))
        for key in _SHARED_KEYS if column_key and tables else ():
            if (
                key in node.data
                and key not in (value_key, column_key)
                and (key, name) != (_END, "latency")
            ):
                fix = f"a {name} has `{value_key}` and `{column_key}`"
                next(iter(tables.values())).unread(node, key, fix)
        facts = {key: value for key, value in node.data.items() if key != "description"}
        text = node.prose(value_key) or (json.dumps(facts, sort_keys=True) if facts else None)
        if name == "retention" and node.flag("unlimited"):
            text = "unlimited"
        if text := text or node.prose("description"):
            level = _level(name, text, node.prose(column_key), node.at, tables, node.prose(_END))
            levels.append(replace(level, cron=node.prose("cron")))
    return tuple(levels)


def odcs_levels(
    root: ContractNode, details: ContractNode, tables: Tables
) -> tuple[ServiceLevel, ...]:
    """`details` is where our own export keeps what a DCS level says besides its value."""
    levels = []
    for node in root.listed("slaProperties"):
        word = node.prose("property") or ""
        name = _ODCS_NAMES.get(word.lower(), word)
        text = " ".join(filter(None, (node.prose("value"), node.prose("unit"))))
        elements = node.prose("element") or root.prose("slaDefaultElement") or ""
        for element in elements.split(",") if name and text else ():
            end = details.optional(name).prose(_END)
            level = _level(name, text, element.strip(), node.at, tables, end)
            # On any other level a schedule says when to measure it.
            schedule = node.prose("schedule") if name == "frequency" else None
            levels.append(replace(level, cron=details.optional(name).prose("cron") or schedule))
    return tuple(levels)


def _level(
    name: str, text: str, element: str | None, at: Location, tables: Tables, end: str | None
) -> ServiceLevel:
    """`end` names the column at which a latency ends."""
    unclear = name in _TIMED and is_unclear(text, is_long=name == "retention")
    duration = None if unclear else parse_duration(text)
    percent = None
    if name == "availability":
        percent = as_number(text.lower().removesuffix("percent").rstrip("% "))
        if percent is not None and percent <= 1 and as_number(text) is not None:
            percent *= 100
    table, column = _named(element, tables)
    model = table.name if table and (column or element in tables) else None
    until = None
    if table and column and end:
        other, found = _named(end, tables) if "." in end else (table, table.find(end))
        until = found.name if found and other is table else None
    start = column.name if column else None
    level = ServiceLevel(name, text, duration, percent, model, start, at, until=until)
    first = table or next(iter(tables.values()), None)
    if first and unclear:
        first.remarks.append(unclear_finding(name, text, at))
    elif table and (guarantee := _guarantee(level)):
        (table.promise if name == "freshness" else table.derive)(guarantee, at)
    elif first and name == "freshness" and element:
        problem = f"`{element}` is no column here" if duration else f"`{text}` is no duration"
        fix = "name a column as `model.column`, and a duration such as `6h`"
        first.remark(FRESHNESS_UNMEASURABLE, f"freshness cannot be tested: {problem}", fix, at)
    elif first and (fault := _fault(level, element, end)):
        fix = "name each column as `model.column`, and give a duration such as `30d`"
        first.remark(SERVICE_LEVEL_UNMEASURABLE, f"{name} cannot be tested: {fault}", fix, at)
    return level


def _named(element: str | None, tables: Tables) -> tuple[TableBuilder | None, Column | None]:
    table_name, _, column_name = (element or "").rpartition(".")
    if element in tables and not any(one.find(column_name) for one in tables.values()):
        return tables[element], None
    candidates = [tables[table_name]] if table_name in tables else []
    if element and not table_name:
        candidates = [table for table in tables.values() if table.find(column_name)]
    table = candidates[0] if len(candidates) == 1 else None
    return table, table.find(column_name) if table and column_name else None


def _guarantee(level: ServiceLevel) -> Guarantee | None:
    if not (level.is_promise and level.column and level.duration):
        return None
    if level.name == "freshness":
        return Freshness(level.column, level.duration)
    # A job that deletes by the calendar keeps 366 days in a leap year, and breaks no promise.
    if level.name == "retention":
        return Retention(
            (level.column,), parse_duration(level.text, longest=True) or level.duration
        )
    return Latency((level.until,), (level.column,), level.duration) if level.until else None


def _fault(level: ServiceLevel, element: str | None, end: str | None) -> str | None:
    """A level that names no column only informs, and is no fault."""
    if level.name not in ("retention", "latency") or level.text.lower() == "unlimited":
        return None
    if element and level.model is None:
        return f"`{element}` is no column here"
    if level.column and not level.duration:
        return f"`{level.text}` is no duration"
    return f"`{end}` is no column of {level.model}" if level.column and end else None
