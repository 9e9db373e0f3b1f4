"""The search for one model: which tables are made up, and the SQL from those to each branch."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial

from sqlglot.errors import SqlglotError

from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.graph import Node, NodeKind, words
from dbt_contracts_gen.model.wording import describe
from dbt_contracts_gen.sql.answers import Unresolved, Verdict
from dbt_contracts_gen.sql.edits.comparison import BASE, HEAD, Comparison
from dbt_contracts_gen.sql.examples.inputs import columns_in, input_of, violations
from dbt_contracts_gen.sql.examples.jobs import Check, Input, Job, literal, quoted
from dbt_contracts_gen.sql.examples.translation import for_duckdb
from dbt_contracts_gen.sql.examples.usage import Usage
from dbt_contracts_gen.sql.models import Models, Query, find_promised
from dbt_contracts_gen.sql.normal_form import tables
from dbt_contracts_gen.sql.normal_form.rows import Form
from dbt_contracts_gen.sql.normal_form.terms import Term
from dbt_contracts_gen.sql.words import OTHER_COLUMNS, UNKNOWN

GuaranteesOf = Callable[[str], Sequence[p.Guarantee]]  # by a table's id on the base branch
_MOST_UNCHANGED, _LONGEST_SEED, _MOST_RUNS = 12, 2_000, 3
_NOT_IN_THE_QUERY = "the edit acts only in an incremental run, in config or in a hook"
_SIDES = ("before", "after")
_PLAIN_CELL = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?|true|false", re.IGNORECASE)


def plan_searches(
    comparison: Comparison,
    key: str,
    verdict: Verdict,
    guarantees_of: GuaranteesOf,
    today: date,
    *,
    goes_upstream: bool,
) -> list[Job]:
    """One for each way in which the Jinja may render. Raises `Unresolved`.

    `goes_upstream` runs unchanged models too, so that the inputs are rows that could be there.
    """
    plan = _Plan(comparison, key, guarantees_of, _MOST_UNCHANGED * goes_upstream)
    runs = plan.runs()
    both = [plan.queries[side, key] for side in (BASE, HEAD)]
    usage = Usage(plan.terms(), today)
    promised = [plan.models[at].declared(q.node, is_whole=True) for at, q in enumerate(both)]
    for name, declared, _ in promised[BASE].listed:
        if value := find_promised(both[BASE].result.columns, name):
            usage.promise(value, declared.type)
    broken = {one.column for one in verdict.breaks}
    columns = [n for n in promised[HEAD].names if promised[BASE].has(n) and n not in broken]
    inputs = tuple(plan.inputs(usage))
    jobs = (
        Job(
            inputs,
            tuple(plan.views(when)),
            tuple(columns),
            tuple(verdict.values),
            bool(verdict.rows),
            tuple(plan.faults({one.table: [c.name for c in one.columns] for one in inputs})),
            tuple(plan.faults(plan.on_the_way())),
            tuple(plan.checks(columns)),
            tuple(sorted(usage.sizes)),
        )
        for when in runs
    )
    return list(dict.fromkeys(jobs))[:_MOST_RUNS]


class _Plan:
    def __init__(
        self, comparison: Comparison, key: str, guarantees_of: GuaranteesOf, spare: int
    ) -> None:
        self._comparison, self._key, self._guarantees_of = comparison, key, guarantees_of
        self._computed = self._computed_nodes(spare)
        self.models = [Models(g, partial(self._form, at)) for at, g in enumerate(comparison.graphs)]
        self.queries: dict[tuple[int, str], Query] = {}  # each after its parents
        self._seeds: dict[tuple[int, str], Node] = {}
        self._made_up: dict[str, tuple[Node, Form]] = {}
        self._names: dict[str, str] = {}
        for side, node in enumerate(comparison.pairs[key]):
            assert node is not None
            self._form(side, node)

    def _computed_nodes(self, spare: int) -> set[str]:
        """Those whose SQL runs. It goes upstream until a table says what it may hold."""
        comparison = self._comparison
        computed, met = set[str](), [self._key]
        for key in met:
            node = next(filter(None, comparison.pairs[key]))
            is_needed = key in comparison.differences or key in comparison.opened
            is_described = node.has_dbt_contract or node.storage or self._guarantees_of(key)
            if node.code and (is_needed or (spare and not is_described and self._is_plain(key))):
                spare -= not is_needed
                computed.add(key)
                met += (parent for parent in comparison.parents_of(key) if parent not in met)
        return computed

    def _is_plain(self, key: str) -> bool:
        node = self._comparison.pairs[key].new
        query = node and self._comparison.listings[HEAD].models.read(node, key)
        return bool(query and not query.problem and not _loops_blindly(query))

    def _form(self, side: int, node: Node) -> Form:
        comparison = self._comparison
        key = comparison.key_of(side, node.id)
        name = self._names.setdefault(key, f"table_{len(self._names)}")
        if key in self._computed:
            if (side, key) not in self.queries:
                query = self.models[side].read(node, key)
                if query.problem:
                    raise Unresolved(f"{node.label} could not be read")
                if _loops_blindly(query):
                    raise Unresolved(f"{node.label} loops over columns that nobody has listed")
                self.queries[side, key] = query
            return self.queries[side, key].result
        columns = comparison.listings[side].columns(node)
        if (
            node.kind is NodeKind.SEED
            and 0 < len(comparison.listings[side].seed(node)[1]) <= _LONGEST_SEED
        ):
            self._seeds[side, key] = node
            return tables.table(f"seed {name}", columns)
        if key in comparison.differences:
            raise Unresolved(f"the rows of {node.label} are not in the repository, or are too many")
        return self._made_up.setdefault(key, (node, tables.table(name, columns)))[1]

    def terms(self) -> Iterator[Term]:
        yield from (value for _, form in self._made_up.values() for value in _known(form))
        for query in self.queries.values():
            yield query.result.whole
            yield from (term for site in query.sites for term in site.terms)

    def inputs(self, usage: Usage) -> Iterator[Input]:
        for key, (node, _) in self._made_up.items():
            table = self._names[key]
            names = [name for own, name in usage.columns if own == table] or ["id"]
            yield input_of(
                table, node.label, names, usage, self._guarantees_of(key), self._input_at
            )

    def _input_at(self, reference: p.Reference) -> str | None:
        named = (k for k, (node, _) in self._made_up.items() if node.name == reference.to_model)
        return next((self._names[key] for key in named), None)

    def on_the_way(self) -> dict[str, list[str]]:
        """The columns of the base's models upstream, by their views."""
        upstream = (
            (k, q) for (side, k), q in self.queries.items() if side == BASE and k != self._key
        )
        return {self._view(BASE, key): query.result.columns.names for key, query in upstream}

    def faults(self, columns: Mapping[str, list[str]]) -> Iterator[str]:
        for key in self._names:
            view = self._view(BASE, key)
            names = {name.lower() for name in columns.get(view, ())}
            for one in self._guarantees_of(key) if view in columns else ():
                if names.issuperset(columns_in(one)) and (
                    sql := violations(one, view, self._input_at)
                ):
                    yield sql

    def checks(self, columns: list[str]) -> Iterator[Check]:
        for one in self._guarantees_of(self._key):
            before, after = (violations(one, side, self._input_at) for side in _SIDES)
            if before and after and {name.lower() for name in columns}.issuperset(columns_in(one)):
                yield Check(describe(one), columns_in(one), before, after)

    def runs(self) -> list[Mapping[str, bool]]:
        """First with every question answered no. An incremental run would need the table's past."""
        edited = (q for (_, key), q in self.queries.items() if key in self._comparison.touched)
        whens = (
            when for query in edited if query.rendering for when, _ in query.rendering.variants
        )
        runs = [{}, *(when for when in whens if not when.get("is_incremental()"))]
        differing = [when for when in runs if self._texts(BASE, when) != self._texts(HEAD, when)]
        if not (differing or self._seeds):
            raise Unresolved(_NOT_IN_THE_QUERY)
        plain = [
            when for when in differing if self._unknowns(BASE, when) == self._unknowns(HEAD, when)
        ]
        if differing and not plain:
            raise Unresolved("the edit is to a value that only a run of dbt knows")
        return plain or runs

    def _texts(self, side: int, when: Mapping[str, bool]) -> list[str]:
        return [_text(query, when) for (at, _), query in self.queries.items() if at == side]

    def _unknowns(self, side: int, when: Mapping[str, bool]) -> set[str]:
        return {word for word in words(" ".join(self._texts(side, when))) if UNKNOWN in word}

    def views(self, when: Mapping[str, bool]) -> Iterator[str]:
        for (side, key), node in self._seeds.items():
            names, rows = self._comparison.listings[side].seed(node)
            columns = [_seed_column(cells) for cells in zip(*rows, strict=True)]
            cells = ", ".join(f"({', '.join(row)})" for row in zip(*columns, strict=True))
            table = f"(values {cells}) as seed ({', '.join(map(quoted, names))})"
            yield f"create table {self._view(side, key)} as select * from {table}"
        for (side, key), query in self.queries.items():
            yield f"create view {self._view(side, key)} as {self._sql(side, query, when)}"

    def _view(self, side: int, key: str) -> str:
        if key == self._key:
            return _SIDES[side]
        return self._names[key] if key in self._made_up else f"{_SIDES[side]}_{self._names[key]}"

    def _sql(self, side: int, query: Query, when: Mapping[str, bool]) -> str:
        renderer = self.models[side].renderer

        def view_of(database: str, schema: str, table: str) -> str | None:
            parent = renderer.parent_at(query.node, database, schema, table)
            return parent and self._view(side, self._comparison.key_of(side, parent))

        try:
            return for_duckdb(_text(query, when), renderer.dialect, view_of)
        except SqlglotError as error:
            raise Unresolved(f"{query.node.label} cannot be translated for DuckDB") from error


def _text(query: Query, when: Mapping[str, bool]) -> str:
    """The variant that is nearest to this run."""
    rendering = query.rendering
    assert rendering is not None
    misses = (sum(a != when.get(q, False) for q, a in v.when.items()) for v in rendering.variants)
    _, sql = min(zip(misses, (variant.sql for variant in rendering.variants), strict=True))
    for word, default in rendering.defaults.items():
        sql = sql.replace(word, default)
    return sql


def _loops_blindly(query: Query) -> bool:
    variants = query.rendering.variants if query.rendering else ()
    return any(OTHER_COLUMNS in variant.sql for variant in variants)


def _known(form: Form) -> Iterator[Term]:
    return filter(None, map(form.columns.find, form.columns.names))


def _seed_column(cells: Sequence[str]) -> list[str]:
    is_plain = all(_PLAIN_CELL.fullmatch(cell) for cell in cells if cell)
    return ["null" if not cell else cell if is_plain else literal(cell) for cell in cells]
