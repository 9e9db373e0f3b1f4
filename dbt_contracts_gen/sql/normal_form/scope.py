"""What a name means at one place in a query, and what is noted while one query is read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from sqlglot import Dialect, exp

from dbt_contracts_gen.adapters.adapter import Adapter, Semantics
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.normal_form.columns import Columns, Rest, either
from dbt_contracts_gen.sql.normal_form.rows import Form
from dbt_contracts_gen.sql.normal_form.terms import AGGREGATE, WINDOW, Term

Clause = Literal["select", "where", "other"]
SiteKind = Literal["column", "filter", "join", "table", "grouping", "limit", "union", "order"]
# Words that look like a column to the parser, and that a warehouse knows without one.
_BUILT_IN = re.compile(
    r"_\w*|metadata\$\w+|rowid|ctid|xm(?:in|ax)|tableoid|rownum|level|(?:current|session)_\w+|user"
    r"|sys(?:date|timestamp)|localtime(?:stamp)?|(?:iso|epoch_?)?(?:year|quarter|month|week|day|hour"
    r"|minute|(?:milli|micro|nano)?second)s?(?:of\w+)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|epoch|do[wy]|date|time|yy(?:yy)?|mm|dd|hh|mi|ss|wk|qq|nfk?[cd]"
)


class Site(NamedTuple):
    """One piece of a query that a person would point at, such as a select item or a filter."""

    kind: SiteKind
    label: str  # a column's name or a table's alias, to find the same piece on the other branch
    node: Any
    terms: tuple[Term, ...]
    sql: str  # the whole query


class Fault(NamedTuple):
    """Why the warehouse would refuse the query."""

    kind: Literal["missing", "ambiguous", "widths", "ungrouped", "misplaced", "twice", "no table"]
    name: str


class Crossing(NamedTuple):
    """Columns that two branches of a union list in different orders."""

    first: tuple[str, ...]
    other: tuple[str, ...]
    site: Site  # the first item of the other branch that is out of place


class Hindsight(NamedTuple):
    """For a second reading."""

    columns: frozenset[Term] = frozenset()  # those that either branch names with their tables
    breaks_ties: bool = False  # between branches of a union that have the same rows


def table_column(value: Term) -> Term | None:
    """The column of a table that a value is, whichever row it is taken from."""
    while value.op in ("field", "present"):
        value = value.args[0]
    return value if value.op == "column" else None


@cache
def dialect_named(name: str | None) -> Dialect:
    return Dialect.get_or_raise(name)


def column_key(name: str, dialect: str | None, *, is_quoted: bool) -> str:
    """A name as we compare it. What an unquoted name folds to is in lower case."""
    strategy = dialect_named(dialect).normalization_strategy.name
    if strategy == "CASE_SENSITIVE" or (is_quoted and strategy == "LOWERCASE"):
        return name
    return name.swapcase() if is_quoted and strategy == "UPPERCASE" else name.lower()


@dataclass
class Reading:
    """One query's surroundings, and the notes taken on it."""

    adapter: Adapter | None
    table_named: Callable[[str, str, str], Form]  # by database, schema and name
    read_query: Callable[[Any, "Scope"], Form]
    model: str = ""
    jinja: Callable[[], str] = str  # what steered the loops that wrote the query
    sql: str = ""
    sites: list[Site] = field(default_factory=list)
    faults: dict[Fault, Any] = field(default_factory=dict)  # each with the node that has it
    crossings: list[Crossing] = field(default_factory=list)
    hindsight: Hindsight = field(default_factory=Hindsight)
    has_ties: bool = False
    has_unplaced_names: bool = False  # any of two tables may have such a column
    columns_named: set[Term] = field(default_factory=set)  # with their tables, so they exist
    bare_names: dict[str, bool] = field(default_factory=dict)  # in `from`; True for a CTE
    volatile: int = 0  # how many calls such as `random()` have been met

    def __post_init__(self) -> None:
        self.dialect = self.adapter.dialect if self.adapter else None
        self.semantics = self.adapter.semantics if self.adapter else Semantics()

    def name(self, node: Any) -> str:
        node = node.this if isinstance(node, exp.Column | exp.ColumnDef | exp.TableAlias) else node
        if node is None or isinstance(node, str):
            return (node or "").lower()
        return column_key(node.name, self.dialect, is_quoted=bool(node.args.get("quoted")))

    def note(self, kind: SiteKind, label: str, node: Any, *terms: Term) -> None:
        self.sites.append(Site(kind, label, node, terms, self.sql))

    def missing(self, name: str, node: Any) -> Term:
        if not is_built_in(name):
            self.faults.setdefault(Fault("missing", name), node)
        return Term("missing", data=name)


def is_built_in(name: str) -> bool:
    return bool(_BUILT_IN.fullmatch(name.lower()))


@dataclass
class Outer:
    """The query around a subquery. What the subquery reads of it becomes a numbered parameter."""

    scope: "Scope"
    is_last_resort: bool = False  # a subquery in `from` looks outside only where some engines do
    arguments: list[Term] = field(default_factory=list)

    @property
    def depth(self) -> int:
        return self.scope.outer.depth + 1 if self.scope.outer else 1

    def parameter(self, value: Term) -> Term:
        if value not in self.arguments:
            self.arguments.append(value)
        return Term("parameter", data=(self.depth, self.arguments.index(value)), type=value.type)


@dataclass
class Scope:
    reading: Reading
    ctes: Mapping[str, Callable[[], Form]] = field(default_factory=dict)
    outer: Outer | None = None
    sources: Mapping[str, Columns] = field(default_factory=dict)
    columns: Columns = field(default_factory=Columns)  # what `*` stands for
    tables: tuple[Term, ...] = ()
    order: Term | None = None
    windows: Mapping[str, Any] = field(default_factory=dict)
    aliases: dict[str, Term] = field(default_factory=dict)
    shadowed: set[str] = field(default_factory=set)  # as in `lower(a) as a`, so it is a column too
    clause: Clause = "select"

    def inner(self, *, is_last_resort: bool = False) -> tuple["Scope", Outer]:
        outer = Outer(self, is_last_resort)
        return Scope(self.reading, self.ctes, outer), outer

    def without_faults(self) -> "Scope":
        """For a clause in which not every name is a column."""
        return replace(self, reading=replace(self.reading, faults={}))

    def source(self, alias: str) -> Columns | None:
        if alias in self.sources or self.outer is None:
            return self.sources.get(alias)
        found = self.outer.scope.source(alias)
        return found and _Outside(found, self.outer)

    def has(self, name: str) -> bool:
        """For certain."""
        outer = self.outer if self.outer and not self.outer.is_last_resort else None
        return self.columns.has(name) or bool(outer and outer.scope.has(name))

    def column(self, name: str) -> Term | None:
        found, alias, outer = self._own_column(name), self._alias(name), self.outer
        is_sure = self.columns.has(name)
        if outer and (found is None or (not is_sure and self.has(name))):
            outside = outer.scope.column(name)
            found = either(filter(None, (found, outer.parameter(outside)))) if outside else found
        if alias is None or found is None or alias == found:
            return found or alias
        is_column = is_sure or name in self.shadowed
        if is_column and self.clause != "other" and self.reading.semantics.aliases != "first":
            return found
        return Term("column or alias", (found, alias), self.clause)

    def _own_column(self, name: str) -> Term | None:
        """Only one table can have it, so `b.name` on either branch says where `name` comes from."""
        found, reading = self.columns.find(name), self.reading
        if not (found and found.op == "either"):
            return found
        reading.has_unplaced_names = True
        sure = [one for one in found.args if table_column(one) in reading.hindsight.columns]
        return sure[0] if len(sure) == 1 else found

    def is_ambiguous(self, name: str) -> bool:
        # One with no alias may be BigQuery's `unnest(...) as name`, which goes before a column.
        listing = [
            a for a, source in self.sources.items() if a[0] != " " and name in source.by_name
        ]
        is_twice = len(listing) > 1 and len(self.columns.by_name.get(name, ())) > 1
        return is_twice and name not in self.aliases and self.reading.semantics.aliases != "first"

    def _alias(self, name: str) -> Term | None:
        alias = self.aliases.get(name)
        if alias is None or self.clause == "other":
            return alias
        is_too_early = self.clause == "where" and alias.marks & (AGGREGATE | WINDOW)
        return None if is_too_early or self.reading.semantics.aliases == "never" else alias


class _Outside(Columns):
    """A table of the query around. Only the columns that are read become parameters."""

    def __init__(self, columns: Columns, outer: Outer) -> None:
        super().__init__()
        self._columns, self._outer = columns, outer

    def has(self, name: str) -> bool:
        return self._columns.has(name)

    def find(self, name: str) -> Term | None:
        found = self._columns.find(name)
        return found and self._outer.parameter(found)

    def spelled_out(self) -> Columns:
        columns = self._columns.spelled_out()
        if columns.rests:  # their parameters would come too late
            whole = self._outer.parameter(columns.whole)
            return Columns([Rest(lambda name: Term("member", (whole,), name))])
        return columns.mapped(self._outer.parameter)
