"""Service levels, and the freshness promise that one with a known column makes."""

import json

from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.table import TableBuilder
from dbt_contracts_gen.model.contract import ServiceLevel
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import Freshness
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.rules.lint.freshness_unmeasurable import FRESHNESS_UNMEASURABLE
from dbt_contracts_gen.yamlio.loading import as_number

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


def dcs_levels(root: ContractNode, tables: dict[str, TableBuilder]) -> tuple[ServiceLevel, ...]:
    levels = []
    parent = root.optional("servicelevels")
    for name in parent.data:
        node = parent.optional(name)
        value_key, column_key = _DCS_KEYS.get(name, ("value", ""))
        facts = {key: value for key, value in node.data.items() if key != "description"}
        text = node.prose(value_key) or (json.dumps(facts, sort_keys=True) if facts else None)
        if name == "retention" and node.flag("unlimited"):
            text = "unlimited"
        if text := text or node.prose("description"):
            level = _level(name, text, node.prose(column_key), node.at, tables)
            levels.append(replace(level, cron=node.prose("cron")))
    return tuple(levels)


def odcs_levels(
    root: ContractNode, details: ContractNode, tables: dict[str, TableBuilder]
) -> tuple[ServiceLevel, ...]:
    """`details` is where our own export keeps what a DCS level says besides its value."""
    levels = []
    for node in root.listed("slaProperties"):
        word = node.prose("property") or ""
        name = _ODCS_NAMES.get(word.lower(), word)
        text = " ".join(filter(None, (node.prose("value"), node.prose("unit"))))
        elements = node.prose("element") or root.prose("slaDefaultElement") or ""
        for element in elements.split(",") if name and text else ():
            level = _level(name, text, element.strip(), node.at, tables)
            # On any other level a schedule says when to measure it.
            schedule = node.prose("schedule") if name == "frequency" else None
            levels.append(replace(level, cron=details.optional(name).prose("cron") or schedule))
    return tuple(levels)


def _level(
    name: str, text: str, element: str | None, at: Location, tables: dict[str, TableBuilder]
) -> ServiceLevel:
    duration = parse_duration(text)
    percent = None
    if name == "availability":
        percent = as_number(text.lower().removesuffix("percent").rstrip("% "))
        if percent is not None and percent <= 1 and as_number(text) is not None:
            percent *= 100
    table_name, _, column_name = (element or "").rpartition(".")
    is_table = element in tables and not any(one.find(column_name) for one in tables.values())
    if is_table:
        table_name, column_name = column_name, ""
    candidates = [tables[table_name]] if table_name in tables else []
    if element and not table_name:
        candidates = [table for table in tables.values() if table.find(column_name)]
    table = candidates[0] if len(candidates) == 1 else None
    column = table.find(column_name) if table and column_name else None
    if name == "freshness" and table and column and duration:
        table.promise(Freshness(column.name, duration), at)
    elif name == "freshness" and element and tables:
        problem = f"`{element}` is no column here" if duration else f"`{text}` is no duration"
        fix = "name a column as `model.column`, and a duration such as `6h`"
        first = table or next(iter(tables.values()))
        first.remark(FRESHNESS_UNMEASURABLE, f"freshness cannot be tested: {problem}", fix, at)
    model = table.name if table and (column or is_table) else None
    return ServiceLevel(name, text, duration, percent, model, column.name if column else None, at)
