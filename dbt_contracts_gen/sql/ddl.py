"""The tables of `create table` statements."""

from typing import Any

import sqlglot
from sqlglot import exp

from dbt_contracts_gen.adapters import STANDARD_SQL, get_adapter


def tables_created_by(ddl: str, dialect: str) -> dict[str, dict[str, Any]] | None:
    """As the Data Contract Specification's `models`. None if the text cannot be parsed."""
    try:
        statements = sqlglot.parse(ddl, dialect=sqlglot.Dialect.get(dialect))
    except (sqlglot.errors.SqlglotError, RecursionError, ValueError):
        return None
    models = {}
    for table in (s.this for s in statements if isinstance(s, exp.Create)):
        fields = {}
        for column in (part for part in table.expressions if isinstance(part, exp.ColumnDef)):
            kinds = [type(constraint.args.get("kind")) for constraint in column.constraints]
            not_null = column.find(exp.NotNullColumnConstraint)
            fields[column.name] = {
                "type": column.kind.sql(get_adapter(STANDARD_SQL).dialect) if column.kind else None,
                "required": not_null is not None and not not_null.args.get("allow_null"),
                "unique": exp.UniqueColumnConstraint in kinds,
                "primaryKey": exp.PrimaryKeyColumnConstraint in kinds,
            }
            if fields[column.name]["type"] == "TIMESTAMP":
                fields[column.name]["type"] = "timestamp_ntz"
        key = table.find(exp.PrimaryKey)
        names = [part.name for part in key.expressions] if key else []
        models[(table.find(exp.Table) or table).name] = {"fields": fields, "primaryKey": names}
    return models
