"""The columns that a model's query gives, for writing them into a contract."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from dbt_contracts_gen.model.graph import Graph, Node
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import BIGINT, DATE, INTEGER, TEXT, DataType, Kind
from dbt_contracts_gen.sql.edits.shape import HANDS_ON, Misfit, misfits, runs_of
from dbt_contracts_gen.sql.listings import Listings
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns
from dbt_contracts_gen.sql.normal_form.logic import FRACTION, NUMBER, QUANTITY
from dbt_contracts_gen.sql.normal_form.tables import ABSENT
from dbt_contracts_gen.sql.normal_form.terms import Term

# By a term's kind: the argument whose type it has, or else its own type on every warehouse.
_SAME_TYPE = {"over": 1} | dict.fromkeys(
    (*HANDS_ON, "window", "windowed", "side", "max", "min", "anyvalue", "lag", "lead", "nullif"), 0
)
_TYPES = dict.fromkeys(("string", "lower", "upper", "trim", "concat", "replace"), TEXT)
_TYPES |= {"currentdate": DATE}
_TYPES |= dict.fromkeys(("count", "rownumber", "rank", "denserank"), BIGINT)


class Output(NamedTuple):
    types: dict[str, DataType | None]  # by each column that it is sure to give, in order
    is_whole: bool  # it gives no others
    conditions: dict[str, str]  # the columns that only some runs give, with what decides
    handed_on: dict[str, DataType | None]  # by a `*`, if its table's YAML or catalog is right


class _TypedListings(Listings):
    """The gate trusts only an enforced type. Here dbt's catalog and any YAML will do."""

    def _of_query(self, node: Node, *, has_parents: bool) -> Columns | None:
        found = super()._of_query(node, has_parents=has_parents)
        seen = self.models.declared(node, is_whole=False)

        def typed(column: Column) -> Column:
            stated = seen.find(column.name)
            type_ = _type(column.value) or (stated.type if stated else None)
            return column._replace(value=Term("typed", type=type_))

        entries = [typed(e) if isinstance(e, Column) else e for e in found.entries] if found else []
        is_untyped = any(isinstance(e, Column) and not e.value.type for e in entries)
        return Columns(entries) if found and (has_parents or not is_untyped) else None


class Outputs:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._listings = graph, _TypedListings(graph)
        self._probes: dict[tuple[str, str], Listings] = {}

    def of(self, node: Node) -> Output:
        return _output(self._listings, node)

    def misfits(self, node: Node) -> Iterator[Misfit]:
        """Where the query is sure not to give what the model's YAML lists."""
        models = self._listings.models
        return misfits(
            models.read(node, node.id), models.declared(node, is_whole=True), models.semantics
        )

    def steering_variables(self, node: Node) -> Iterator[str]:
        """Those that give it other columns when they are switched, or get another list."""
        usual = self.of(node)
        for name in self._variables(node):
            value = self._listings.models.renderer.lookup.variable(node, name)
            probed = (_output(self._with(name, other), node) for other in _others(value))
            if any(
                one.types and {*one.types, *one.conditions} != {*usual.types, *usual.conditions}
                for one in probed
            ):
                yield name

    def _variables(self, node: Node) -> list[str]:
        """Its own, and those of the models whose columns a `*` may hand on to it."""
        models, found, waiting = self._listings.models, set[str](), [node]
        for one in waiting:
            query = models.read(one, one.id, self._listings.open_form) if one.code else None
            found.update(query.rendering.variables if query and query.rendering else ())
            if query and query.result.columns.is_open:
                waiting += (
                    p for key in one.parents if (p := self._graph.nodes[key]) not in waiting
                )
        return sorted(found)

    def _with(self, name: str, value: Any) -> Listings:
        if (name, repr(value)) not in self._probes:
            facts = self._graph.facts
            facts = replace(facts, given_variables={**facts.given_variables, name: value})
            self._probes[name, repr(value)] = Listings(replace(self._graph, facts=facts))
        return self._probes[name, repr(value)]


def _others(value: Any) -> Sequence[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, list):
        return [[] if value else ["other"]]
    return [True, False] if value is None else [f"{value}_other"]


def _output(listings: Listings, node: Node) -> Output:
    query = listings.models.read(node, node.id)
    columns = query.result.columns
    if query.problem:
        return Output({}, False, {}, {})
    types, conditions = dict[str, DataType | None](), dict[str, str]()
    for name, value, _ in (c for c in columns.listed if c.name and not c.is_pattern):
        lacking = [when for when, leaf in runs_of(value, {}) if leaf == ABSENT]
        if lacking:
            conditions[name] = ", ".join(lacking[0])
        else:
            types[name] = _type(value)
    starred = (name for name in columns.names if name not in columns.by_name)
    handed_on = {name: _type(term) for name in starred if (term := columns.find(name))}
    return Output(types, not columns.is_open and "" not in columns.by_name, conditions, handed_on)


def _type(value: Term) -> DataType | None:
    """Only one that dbt would find too. The size of a computed number is the warehouse's choice."""
    op, found = value.op, value.type
    if op in _SAME_TYPE and value.args:
        return _type(value.args[_SAME_TYPE[op]])
    if op in ("coalesce", "case"):
        results = value.args if op == "coalesce" else (*value.args[1::2], value.args[-1])
        types = {_type(result) for result in results if result.op != "null"}
        return types.pop() if len(types) == 1 else None
    if op == "number" and str(value.data).isdecimal():
        return INTEGER if int(str(value.data)) < 2**31 else BIGINT
    if op in _TYPES:
        return _TYPES[op]
    if found is None or found in (NUMBER, FRACTION, QUANTITY) or found.kind is Kind.OTHER:
        return None
    is_stated = op in ("cast", "trycast", "column", "typed")
    return found if is_stated or found.kind is not Kind.DECIMAL else None
