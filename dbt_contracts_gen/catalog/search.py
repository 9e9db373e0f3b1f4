"""What the catalog's search box looks through."""

import json
from collections.abc import Iterable
from typing import Any

from dbt_contracts_gen.catalog.content import Field
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.interface import Column, Interface

_PERSONAL = "personal data pii"
_SEARCHED_TEXT = 240  # characters of each description


def search_entry(
    key: str, contract: Contract, table: Interface, fields: Iterable[Field], owner: str
) -> dict[str, Any]:
    named = key.replace(".", "_"), contract.version, contract.id, owner, contract.domain
    described = (*contract.tags, *table.tags, table.description, contract.description)
    personal = _PERSONAL * any(column.holds_pii for column in table.columns)
    return {
        "name": key,
        "version": table.version,
        "title": contract.title or "",
        "text": " ".join(text[:_SEARCHED_TEXT] for text in (*named, *described, personal) if text),
        "columns": [
            [
                one.name,
                one.type,
                (one.column.description or "")[:_SEARCHED_TEXT],
                _labels(one.column),
            ]
            for one in fields
        ],
    }


def search_index(entries: Iterable[dict[str, Any]]) -> str:
    """A script, since a page opened from a file may not fetch one."""
    data = json.dumps(list(entries), separators=(",", ":")).replace("<", "\\u003c")
    return f"window.catalogIndex = {data};\n"


def _labels(column: Column) -> str:
    return " ".join(
        filter(None, (*column.tags, column.classification, _PERSONAL * bool(column.pii)))
    )
