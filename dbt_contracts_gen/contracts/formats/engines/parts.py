"""What both languages' readers give back, and how they find the tables and columns meant."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.contracts.formats.table import TableBuilder
from dbt_contracts_gen.dbt_project.known_tests import unquoted
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.interface import Column


class Untestable(Exception):
    """We have no test for this check. The argument says why."""


class Faulty(Untestable):
    """Its own engine could not run it either, so the author should hear of it."""


class Meaning(Struct, frozen=True):
    guarantee: p.Guarantee
    warns: bool = False
    name: str | None = None


class Part(Struct, frozen=True):
    """One check of a block: what it means, or why that is unknown."""

    table: TableBuilder
    text: str
    meanings: tuple[Meaning, ...] = ()
    obstacle: Untestable | None = None


class Place(Struct, frozen=True):
    """The table that a check is about, and the column that it is written on."""

    table: TableBuilder
    tables: Mapping[str, TableBuilder]  # by each of their names, in lower case
    path: p.ColumnPath | None = None

    def table_named(self, written: str) -> TableBuilder | None:
        names = (written, written.rpartition(".")[2])
        return next(filter(None, (self.tables.get(unquoted(n).lower()) for n in names)), None)

    def column(self, written: str) -> Column:
        if column := self.table.find(unquoted(written)):
            return column
        if re.fullmatch(r"\w+", unquoted(written)) and self.table.keys.source is None:
            raise Faulty(f"{self.table.name} has no column `{unquoted(written)}`")
        raise Untestable(f"`{written}` is no column of the contract")

    def own_column(self) -> str | None:
        if self.path and len(self.path) > 1:
            raise Untestable("it is written on a nested field")
        return self.path[0] if self.path else None

    def reference(self, columns: Iterable[str], to: str, keys: Iterable[str]) -> p.Reference:
        own, keys = tuple(self.column(name).name for name in columns), tuple(map(unquoted, keys))
        if len(own) != len(keys):
            raise Faulty("its two sides name different numbers of columns")
        if target := self.table_named(to):
            return p.Reference(
                own, target.name, tuple((target.find(k) or Column(k, None)).name for k in keys)
            )
        return p.Reference(own, unquoted(to), keys)

    def part(self, check: Any, read: Callable[["Place", Any], Iterable[Meaning]]) -> Part:
        text = check if isinstance(check, str) else json.dumps(check, sort_keys=True)
        try:
            if re.search(r"\$\{|\{[{%#]", text):
                raise Untestable("it holds a variable or Jinja")
            return Part(self.table, text, tuple(read(self, check)))
        except Untestable as obstacle:
            return Part(self.table, text, obstacle=obstacle)
