"""Stand-ins for the objects that dbt hands to a template."""

import datetime
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.model.types import NUMERIC_KINDS, Kind
from dbt_contracts_gen.sql.jinja.unknowns import Unknown, applied
from dbt_contracts_gen.sql.words import OWN_TYPE

Quote = Callable[[str], str]


class Names:
    """An object whose attributes are looked up when they are used."""

    def __init__(self, find: Callable[[str], Any], call: Callable[..., Any] | None = None) -> None:
        self._find, self._call = find, call

    def __getitem__(self, name: str) -> Any:
        return self._find(name)

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        if self._call is None:
            raise TypeError("not a function")
        return self._call(*arguments, **settings)


class Relation(Mapping[str, Any]):
    """A mapping, because that is how dbt_utils tells a relation from a string."""

    def __init__(self, database: Any, schema: Any, identifier: Any, quote: Quote) -> None:
        self.database, self.schema, self._quote = database, schema, quote
        self.identifier = self.name = self.table = identifier
        self.is_cte = str(identifier).startswith("__dbt__cte__")
        self.event_time: str | None = None  # set where dbt hands on only one batch of its rows

    def render(self) -> str:
        ours = str(self.schema).startswith(("dcg_parent_", "dcg_this"))
        given = (None if ours else self.database, self.schema, self.identifier)
        parts = [str(part) for part in given if part is not None]
        return ".".join([*parts[:-1], self._quote(parts[-1])] if ours else map(self._quote, parts))

    def __str__(self) -> str:
        if not self.event_time:
            return self.render()
        return f"(select * from {self.render()} where {self.event_time} >= {Unknown('batch')})"

    __repr__ = render

    def __hash__(self) -> int:
        return hash(self.render())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Relation) and other.render() == self.render()

    def __getitem__(self, key: str) -> Any:
        if key in ("type", "is_table", "is_view", "project", "dataset"):
            return Unknown(f"{self!r}.{key}")
        return {"metadata": {"type": "Relation"}}[key]

    def __iter__(self) -> Iterator[str]:
        yield "metadata"

    def __len__(self) -> int:
        return 1

    def include(self, **_parts: bool) -> "Relation":
        return self

    quote = include

    def incorporate(self, path: Mapping[str, Any] | None = None, **_rest: Any) -> "Relation":
        parts = {"database": self.database, "schema": self.schema, "identifier": self.identifier}
        return Relation(**(parts | dict(path or {})), quote=self._quote)

    def replace_path(self, **path: Any) -> "Relation":
        return self.incorporate(path)


class Column:
    def __init__(self, name: str, dtype: str | None, quote: Quote, adapter: str | None) -> None:
        self.name = self.column = name
        self.quoted = quote(name)
        self.dtype = self.data_type = dtype or OWN_TYPE
        self.char_size = self.numeric_precision = self.numeric_scale = None
        self._kind = parse_type(dtype, adapter).kind if dtype else None

    def __repr__(self) -> str:
        return f"<Column {self.name} ({self.dtype})>"

    def is_string(self) -> bool:
        return self._kind is Kind.TEXT

    def is_number(self) -> bool:
        return self._kind in NUMERIC_KINDS

    def is_integer(self) -> bool:
        return self._kind is Kind.INTEGER

    def is_float(self) -> bool:
        return self._kind is Kind.FLOAT

    def is_numeric(self) -> bool:
        return self._kind is Kind.DECIMAL

    def string_size(self) -> int:
        return 256

    def literal(self, value: object) -> str:
        return f"{value}::{self.data_type}"


class Config:
    """`config(...)` has done its work by the time that a model is compiled."""

    def __init__(self, load: Callable[[], Mapping[str, Any]]) -> None:
        self._load = load

    def __call__(self, *_arguments: Any, **_settings: Any) -> str:
        return ""

    set = __call__

    def get(self, name: str, default: Any = None, validator: Any = None) -> Any:
        config = self._load()
        return config[name] if name in config else self.meta_get(name, default)

    def meta_get(self, name: str, default: Any = None, validator: Any = None) -> Any:
        return (self._load().get("meta") or {}).get(name, default)

    require, meta_require = get, meta_get


def _function(name: str, function: Callable[..., Any], *arguments: Any, **settings: Any) -> Any:
    if function is re.sub and len(arguments) > 2:  # the text comes last
        run = partial(function, *arguments, **settings)
        return applied(name, run, (arguments[2], *arguments[:2], *arguments[3:]), settings)
    return applied(name, partial(function, *arguments, **settings), arguments, settings)


def _member(path: str, owner: Any, name: str) -> Any:
    if name in ("now", "today", "utcnow"):
        return Unknown(f"{path}.{name}")
    if name.startswith("_") or not hasattr(owner, name):
        raise KeyError(name)
    found, path = getattr(owner, name), f"{path}.{name}"
    call = partial(_function, path, found) if callable(found) else None
    return Names(partial(_member, path, found), call) if call else found


def _module(module: Any, *names: str) -> dict[str, Any]:
    return {name: _member(module.__name__, module, name) for name in names}


MODULES = {
    "datetime": _module(datetime, "date", "datetime", "time", "timedelta"),
    "re": _module(re, *re.__all__),
    # Those that never end are left out.
    "itertools": _module(itertools, "accumulate", "chain", "compress", "islice", "zip_longest")
    | _module(itertools, "product", "permutations", "combinations"),
    "pytz": Unknown("pytz"),
}
