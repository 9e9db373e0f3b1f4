"""Random queries over small tables, and random rewrites of them. Some are right and some are not.

Every table and every query has the integer columns a, b and c, so any piece fits anywhere.
"""

import copy
from dataclasses import dataclass, field

NAMES = ("a", "b", "c")
TABLES = ("t", "u")
TURNED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
OPPOSITE = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
JOINS = ("join", "join", "left join", "left join", "left join", "right join", "full join")
AGGREGATES = ("sum", "min", "max", "count")


@dataclass
class Join:
    kind: str
    source: object
    alias: str
    on: list  # or the name of a column, for `using`


@dataclass
class Select:
    source: object  # a table's name, a Select or a Union
    alias: str = "x"
    items: dict = None  # None for a star
    joins: list = field(default_factory=list)
    where: list = field(default_factory=list)
    group: list = None
    having: list = field(default_factory=list)
    qualify: list = field(default_factory=list)
    distinct: bool = False
    limit: int = None
    written_as: str = "subquery"  # or "cte" or "model"
    group_style: str = "plain"

    @property
    def aliases(self):
        return [self.alias, *(join.alias for join in self.joins)]


@dataclass
class Union:
    kind: str
    branches: list
    written_as: str = "subquery"


def column(alias, name):
    return ["column", alias, name]


def passing(alias):
    return {name: column(alias, name) for name in NAMES}


class Maker:
    def __init__(self, chance):
        self.chance, self.pick, self.count = chance, chance.choice, 0

    def often(self, share):
        return self.chance.random() < share

    def alias(self):
        self.count += 1
        return f"x{self.count}"

    def column(self, aliases):
        return column(self.pick(aliases), self.pick(NAMES))

    def value(self, aliases, depth=2):
        roll = self.chance.random()
        if depth == 0 or roll < 0.45:
            return self.column(aliases) if self.often(0.87) else ["number", self.pick((0, 1, 2))]
        parts = [self.value(aliases, depth - 1) for _ in range(2)]
        if roll < 0.7:
            return ["math", self.pick("+-*"), *parts]
        if roll < 0.87:
            return ["call", self.pick(("coalesce", "coalesce", "nullif", "greatest")), *parts]
        if roll < 0.97:
            return [
                "case",
                self.test(aliases, depth - 1),
                parts[0],
                self.pick((parts[1], ["null"])),
            ]
        inner = self.alias()
        total = ["aggregate", self.pick(AGGREGATES), self.column([inner])]
        link = ["compare", "=", self.column([inner]), self.column(aliases)]
        return ["subquery", Select(self.pick(TABLES), inner, {"a": total}, where=[link])]

    def test(self, aliases, depth=2):
        roll, value = self.chance.random(), self.value(aliases, min(depth, 1))
        if depth == 0 or roll < 0.5:
            other = self.pick((self.column(aliases), ["number", self.pick((0, 1, 2))]))
            return ["compare", self.pick(list(TURNED)), value, other]
        if roll < 0.62:
            return [self.pick(("is null", "is not null")), value]
        if roll < 0.7:
            return ["between", value, ["number", self.pick((0, 1))], ["number", self.pick((1, 2))]]
        if roll < 0.76:
            return ["in", value, ["number", 1], self.pick((["number", 2], ["null"]))]
        if roll < 0.83:
            return ["not", self.test(aliases, depth - 1)]
        if roll < 0.96 or depth < 2:
            return [
                self.pick(("and", "or")),
                self.test(aliases, depth - 1),
                self.test(aliases, depth - 1),
            ]
        inner = self.alias()
        query = Select(self.pick(TABLES), inner, {"a": self.column([inner])})
        found = ["in query", self.column(aliases), query]
        return self.pick((found, found, ["not", found]))

    def window(self, aliases):
        keys = [self.column(aliases)] * self.often(0.7)
        function = self.pick(("sum", "count", "max", "rank"))
        order = [self.column(aliases)] * (function == "rank" or self.often(0.4))
        return ["window", function, self.value(aliases, 1), ["list", *keys], ["list", *order]]

    def source(self, depth):
        return self.pick(TABLES) if depth == 0 or self.often(0.25) else self.query(depth - 1)

    def query(self, depth):
        written_as = self.pick(("subquery", "cte", "model"))
        if depth and self.often(0.14):
            kind = self.pick(
                ("union all", "union all", "union all", "union", "except", "intersect")
            )
            return Union(
                kind, [self.select(depth - 1) for _ in range(self.pick((2, 2, 3)))], written_as
            )
        select = self.select(depth)
        select.written_as = written_as
        return select

    def select(self, depth):
        select = Select(self.source(depth), self.alias())
        while len(select.joins) < 2 and self.often(0.33):
            earlier, alias = select.aliases, self.alias()
            on = [["compare", "=", self.column(earlier), column(alias, self.pick("aab"))]]
            on += [self.test([self.pick([*earlier, alias, alias])], 1)] * self.often(0.3)
            select.joins.append(Join(self.pick(JOINS), self.source(depth), alias, on))
        aliases = select.aliases
        select.where = [self.test([self.pick(aliases)]) for _ in range(self.pick((0, 0, 1, 1, 2)))]
        roll = self.chance.random()
        if roll < 0.22:
            self._group(select)
        elif roll < 0.3 and not select.joins:
            self._keep_first(select)
        elif select.joins or roll < 0.9:
            select.items = {name: self.value(aliases) for name in NAMES}
            if self.often(0.2):
                select.items[self.pick(NAMES)] = self.window(aliases)
        select.distinct = self.often(0.1)
        select.limit = self.pick((2, 4)) if self.often(0.06) else None
        return select

    def _group(self, select):
        keys = self.pick((1, 1, 1, 2, 0))
        select.group = [self.value(select.aliases, self.pick((0, 0, 1))) for _ in range(keys)]
        select.group = [
            key if columns_in(key) and not queries_in(key) else self.column(select.aliases)
            for key in select.group
        ]
        totals = [
            ["aggregate", self.pick(AGGREGATES), self.value(select.aliases, 1)] for _ in NAMES
        ]
        totals = [t if columns_in(t) and not queries_in(t) else ["count all"] for t in totals]
        select.items = dict(zip(NAMES, copy.deepcopy([*select.group, *totals]), strict=False))
        if self.often(0.25):
            measured = self.pick([*select.group, totals[-1]])
            select.having = [["compare", ">", copy.deepcopy(measured), ["number", 1]]]
        select.group_style = self.pick(("plain", "plain", "position", "all", "rollup"))

    def _keep_first(self, select):
        order = ["list", *passing(select.alias).values()]
        first = ["window", "row_number", ["null"], ["list", column(select.alias, "a")], order]
        select.items = passing(select.alias)
        select.qualify = [["compare", "=", first, ["number", 1]]]


def expressions_in(value):
    """Itself and all its parts, but not those of a subquery."""
    yield value
    for part in value[1:]:
        if isinstance(part, list):
            yield from expressions_in(part)


def columns_in(value):
    return [part for part in expressions_in(value) if part[0] == "column"]


def queries_in(value):
    return [p for part in expressions_in(value) for p in part if isinstance(p, Select)]


def own_expressions(select):
    ons = [test for join in select.joins if isinstance(join.on, list) for test in join.on]
    items = list((select.items or {}).values())
    return [*items, *ons, *select.where, *(select.group or ()), *select.having, *select.qualify]


def all_queries(query):
    if isinstance(query, str):
        return []
    if isinstance(query, Union):
        inner = query.branches
    else:
        inner = [query.source, *(join.source for join in query.joins)]
        inner += (found for value in own_expressions(query) for found in queries_in(value))
    return [query, *(found for part in inner for found in all_queries(part))]


class Writer:
    """A query as dbt models, with `@name` for a ref."""

    def __init__(self, query):
        self.models, self.ctes = {}, []
        self.model("mart", query)

    def model(self, name, query):
        outer, self.ctes = self.ctes, []
        body = self.query(query)
        self.models[name] = f"with {', '.join(self.ctes)} {body}" if self.ctes else body
        self.ctes = outer

    def source(self, source):
        if isinstance(source, str):
            return f"@{source}"
        first = next(query for query in all_queries(source) if isinstance(query, Select))
        name = f"{type(source).__name__.lower()}_{first.alias}"
        if source.written_as == "model":
            self.model(name, source)
            return f"@{name}"
        body = self.query(source)
        if source.written_as == "cte":
            self.ctes.append(f"{name} as ({body})")
            return name
        return f"({body})"

    def query(self, query):
        if isinstance(query, Union):
            return f" {query.kind} ".join(f"({self.query(part)})" for part in query.branches)

        def tests(word, some):
            return f" {word} {' and '.join(map(self.value, some))}" * bool(some)

        items = query.items and ", ".join(f"{self.value(v)} as {n}" for n, v in query.items.items())
        text = f"select {'distinct ' * query.distinct}{items or f'{query.alias}.*'}"
        text += f" from {self.source(query.source)} as {query.alias}"
        for join in query.joins:
            on = (
                f" using ({join.on})"
                if isinstance(join.on, str)
                else tests("on", join.on) or " on true"
            )
            text += f" {join.kind} {self.source(join.source)} as {join.alias}{on}"
        text += tests("where", query.where) + self.group(query)
        text += tests("having", query.having) + tests("qualify", query.qualify)
        return text + f" order by all limit {query.limit}" * bool(query.limit)

    def group(self, query):
        if not query.group:
            return ""
        listed, keys = list((query.items or {}).values()), list(map(self.value, query.group))
        if query.group_style == "position" and all(key in listed for key in query.group):
            keys = [str(listed.index(key) + 1) for key in query.group]
        styles = {"all": "all", "rollup": f"rollup ({', '.join(keys)})"}
        return f" group by {styles.get(query.group_style, ', '.join(keys))}"

    def value(self, value):
        kind, *parts = value
        p = [
            self.value(x) if isinstance(x, list) else self.query(x) if isinstance(x, Select) else x
            for x in parts
        ]
        if kind == "window":
            call = f"{p[0]}({p[1] * (p[0] not in ('rank', 'row_number'))})"
            partition, order = f"partition by {p[2]}" * bool(p[2]), f"order by {p[3]}" * bool(p[3])
            return f"{call} over ({partition} {order})"
        return ", ".join(p) if kind == "list" else SPELLINGS[kind].format(*p)


SPELLINGS = {
    "column": "{}.{}",
    "bare column": "{}",
    "number": "{}",
    "null": "null",
    "math": "({1} {0} {2})",
    "bare math": "{1} {0} {2}",
    "compare": "({1} {0} {2})",
    "call": "{}({}, {})",
    "case": "case when {} then {} else {} end",
    "if": "if({}, {}, {})",
    "aggregate": "{}({})",
    "filtered": "{}({}) filter (where {})",
    "count all": "count(*)",
    "is null": "({} is null)",
    "is not null": "({} is not null)",
    "between": "({} between {} and {})",
    "in": "({} in ({}, {}))",
    "not": "(not {})",
    "and": "({} and {})",
    "or": "({} or {})",
    "subquery": "({})",
    "in query": "({} in ({}))",
    "exists": "exists ({})",
    "unnest": "unnest([1, 2])",
}
