"""Example rows. They only illustrate, so whatever cannot be read as rows is passed over."""

import csv
import io
import json
from typing import Any

from dbt_contracts_gen.contracts.formats.table import TableBuilder
from dbt_contracts_gen.model.promises import Value
from dbt_contracts_gen.yamlio.loading import written

Row = dict[str, Value]


def example_rows(examples: list[Any], table: TableBuilder) -> tuple[Row, ...]:
    if not examples:
        return ()
    names = {column.logical_name or column.name: column.name for column in table.columns}
    return tuple(
        {names[key]: _cell(value) for key, value in row.items()}
        for example in examples
        for row in _rows(example)
        if isinstance(row, dict) and row and row.keys() <= names.keys()
    )


def _rows(example: Any) -> list[Any]:
    if not isinstance(example, str):
        return example if isinstance(example, list) else [example]
    text = example.strip()
    try:
        if not text.startswith(("{", "[")):
            return list(csv.DictReader(io.StringIO(text), skipinitialspace=True))
        parsed = json.loads(text, parse_float=str)
    except (ValueError, RecursionError, csv.Error):
        return []
    return parsed if isinstance(parsed, list) else [parsed]


def _cell(value: Any) -> Value:
    if value is None or value == "":
        return None
    return json.dumps(value) if isinstance(value, dict | list) else written(value)
