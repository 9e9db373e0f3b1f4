"""What an exporter hands back, and the plain data that it is made of."""

import json
from decimal import Decimal
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.yamlio.loading import WrittenFloat

Data = dict[str, Any]


class Exported(Struct, frozen=True):
    text: str
    notes: tuple[str, ...] = ()  # what the format has no way to say


def plain(value: Any) -> Any:
    """A decimal as a number that JSON and YAML can hold. YAML keeps its exact digits."""
    if not isinstance(value, Decimal):
        return value
    text = format(value, "f")
    if "." not in text:
        return int(text)
    number = WrittenFloat(text)
    number.text = text
    return number


def filled(**entries: Any) -> Data:
    """The entries that say something. Zero and false do."""
    return {key: value for key, value in entries.items() if value not in (None, "", [], {}, ())}


def json_text(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
