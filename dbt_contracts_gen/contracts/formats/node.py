"""A mapping in a contract file, read leniently: an error only where we would have to guess."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.yamlio.loading import FLAG_WORDS, as_number, written


class ContractNode:
    __slots__ = ("at", "data", "inherited")

    def __init__(self, data: Any, at: Location, inherited: "ContractNode | None" = None) -> None:
        if not isinstance(data, dict) and data is not None:
            name = f"`{at.path[-1]}`" if at.path and isinstance(at.path[-1], str) else "this"
            fix = "write it as indented `key: value` lines"
            raise DcgError(f"{name} must be a mapping, not {_kind(data)}", fix, at)
        self.data: dict[str, Any] = inherited.data | (data or {}) if inherited else data or {}
        self.at = at
        self.inherited = inherited  # the definition that `$ref` points at

    def place(self, key: str) -> Location:
        """Where the key is written, which may be in a definition in another file."""
        base = self.inherited
        is_inherited = base and key in base.data and base.data[key] is self.data[key]
        return base.place(key) if base and is_inherited else self.at.child(key)

    def error(self, key: str, expected: str, fix: str) -> DcgError:
        cause = f"`{key}` must be {expected}, not {_kind(self.data.get(key))}"
        return DcgError(cause, fix, self.place(key))

    def text(self, key: str) -> str | None:
        value = self.data.get(key)
        if value is None or type(value) is str:
            return value or None
        if isinstance(value, dict | list):
            raise self.error(key, "text", "put it in quotes")
        return written(value)

    def prose(self, key: str) -> str | None:
        """Text that nothing depends on, so that a wrong shape is not worth stopping for."""
        value = self.data.get(key)
        return None if isinstance(value, dict | list) else (self.text(key) or "").strip() or None

    def flag(self, key: str) -> bool | None:
        value = self.data.get(key)
        if value is None or isinstance(value, bool):
            return value
        word = written(value).strip().lower()
        if word not in FLAG_WORDS and word not in ("0", "1"):
            raise self.error(key, "true or false", "write `true` or `false`")
        return FLAG_WORDS.get(word, word == "1")

    def number(self, key: str) -> Decimal | None:
        value = self.data.get(key)
        if value is not None and (number := as_number(value)) is None:
            raise self.error(key, "a number", "write digits, with a dot for decimals and no unit")
        return None if value is None else number

    def count(self, key: str) -> int | None:
        number = self.number(key)
        if number is not None and (number < 0 or number != int(number)):
            raise self.error(key, "a whole number from 0 up", "correct it")
        return None if number is None else int(number)

    def items(self, key: str) -> list[Any]:
        value = self.data.get(key)
        if value is not None and not isinstance(value, list):
            raise self.error(key, "a list", "write each item on a line that starts with `- `")
        return value or []

    def words(self, key: str) -> tuple[str, ...]:
        """A list of names, or one name."""
        value = self.data.get(key)
        items = [] if value is None else value if isinstance(value, list) else [value]
        return tuple(written(item) for item in items if not isinstance(item, dict | list))

    def child(self, key: str) -> "ContractNode":
        return ContractNode(self.data.get(key), self.place(key))

    def optional(self, key: str) -> "ContractNode":
        """A mapping that only describes; any other shape counts as absent."""
        value = self.data.get(key)
        return ContractNode(value if isinstance(value, dict) else None, self.place(key))

    def listed(self, key: str) -> "Iterator[ContractNode]":
        if items := self.items(key):
            at = self.place(key)
            yield from (ContractNode(item, at.child(index)) for index, item in enumerate(items))

    def named(self, key: str) -> "Iterator[tuple[str, ContractNode]]":
        if self.data.get(key) is not None:
            parent = self.child(key)
            yield from ((name, parent.child(name)) for name in parent.data)


def _kind(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return f"`{written(value)[:60]}`"
