"""How a change passes from a node's parents to the node, and on to its own columns."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct, field

from dbt_contracts_gen.model.graph import Node, NodeKind
from dbt_contracts_gen.model.impact import Effect
from dbt_contracts_gen.sql.lineage import Lineage, ModelLineage
from dbt_contracts_gen.sql.relations import EVERY, Origin


class Reach(Struct, frozen=True):
    """How far a change has got into one node."""

    node: Node
    columns: Mapping[str, bool] = field(default_factory=dict)  # True where it is certain
    rest: Effect = Effect.UNAFFECTED  # what holds for every other column
    why: str = ""  # the reason for `rest`, as the nodes downstream give it
    fails: bool = False  # its own SQL names the column

    def __bool__(self) -> bool:
        return bool(self.columns or self.rest is not Effect.UNAFFECTED or self.fails)

    @property
    def key(self) -> Hashable:
        return self.node.id, tuple(self.columns.items()), self.rest, self.why, self.fails


class Verdict(NamedTuple):
    effect: Effect
    reason: str


class _Hit(NamedTuple):
    certain: bool
    text: str


_WITHOUT_CODE = (NodeKind.EXPOSURE, NodeKind.SAVED_QUERY, NodeKind.UNIT_TEST)
SPARED = Verdict(Effect.UNAFFECTED, "reads only other columns")


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: verdict.effect.rank, default=SPARED)


def spread(node: Node, parents: Mapping[str, Reach], lineage: Lineage) -> tuple[Verdict, Reach]:
    """`parents` holds only those that the change has reached."""
    inherited = worst(Verdict(p.rest, p.why) for p in parents.values())
    if inherited.effect is Effect.AFFECTED:
        return inherited, Reach(node, rest=Effect.AFFECTED, why=f"reads {node.label}")
    if node.kind is NodeKind.SOURCE:  # another project's name for one of our tables
        parent = next(iter(parents.values()))
        return inherited, Reach(node, parent.columns, parent.rest, parent.why)
    if node.kind in (NodeKind.SEMANTIC_MODEL, NodeKind.METRIC):
        verdicts, reach = _through_definitions(node, parents)
    elif node.kind in _WITHOUT_CODE or (node.kind is NodeKind.TEST and not node.code):
        stated = node.stated_columns
        reads = ((stated.get(p.node.label, stated.get(p.node.name)), p) for p in parents.values())
        return worst(judge_read(columns, parent) for columns, parent in reads), Reach(node)
    else:
        verdicts, reach = _through_sql(node, parents, lineage)
    if inherited.effect is Effect.POSSIBLE:
        reach = Reach(node, reach.columns, Effect.POSSIBLE, inherited.reason, reach.fails)
    return worst([*verdicts, inherited] if inherited.reason else verdicts), reach


def judge_read(columns: Iterable[str] | None, parent: Reach) -> Verdict:
    """For a reader outside dbt, which lists the columns that it reads, or does not."""
    table = parent.node.label
    if parent.rest is Effect.AFFECTED:
        return Verdict(Effect.AFFECTED, f"reads {table}")
    verdicts = []
    if columns is None and parent.columns:
        verdicts.append(Verdict(Effect.POSSIBLE, f"reads {table}, and does not say which columns"))
    for column in dict.fromkeys(top_column(column, parent) for column in columns or ()):
        if column in parent.columns:
            verdicts.append(_verdict("reads", [_Hit(parent.columns[column], f"{table}.{column}")]))
    if parent.rest is Effect.POSSIBLE:
        verdicts.append(Verdict(Effect.POSSIBLE, parent.why))
    return worst(verdicts)


def top_column(name: str, reach: Reach) -> str:
    """`address` for `address.city` or `address[].city`, unless a column has that very name."""
    name = name.lower()
    return name if name in reach.columns else name.partition(".")[0].rstrip("[]{}")


def _through_definitions(node: Node, parents: Mapping[str, Reach]) -> tuple[list[Verdict], Reach]:
    verdicts, columns = [], {}
    for part, read in node.parts.items():
        hits = [
            _Hit(certain, f"{parent.node.label}.{name}" if name else parent.node.label)
            for parent in parents.values()
            for name, certain in parent.columns.items()
            if name in read or not name  # a metric reads the whole of a metric
        ]
        if hits:
            verdicts.append(_verdict("reads", hits))
            columns[part] = any(hit.certain for hit in hits)
    if node.kind is NodeKind.SEMANTIC_MODEL:
        # Since dbt 1.12 a metric may name a column of the model directly.
        passed = {c: sure for parent in parents.values() for c, sure in parent.columns.items()}
        columns = {c: sure for c, sure in passed.items() if c not in node.parts} | columns
    return verdicts, Reach(node, columns)


def _through_sql(
    node: Node, parents: Mapping[str, Reach], lineage: Lineage
) -> tuple[list[Verdict], Reach]:
    inlined = [p for p in parents.values() if p.fails and p.node.materialized == "ephemeral"]
    verdicts = [Verdict(Effect.AFFECTED, f"inlines the SQL of {p.node.label}") for p in inlined]
    parents = {name: parent for name, parent in parents.items() if parent.columns}
    if not parents:
        return verdicts, Reach(node, fails=bool(inlined))
    model = lineage.of(node)
    result = model.result
    columns: dict[str, bool] = {}
    for name, origins in result.columns:
        for hit in _hits(origins, parents):
            columns[name] = columns.get(name, False) or hit.certain
    passed = []
    for star in (star for star in result.stars if star.node in parents):
        for name, certain in parents[star.node].columns.items():
            if name not in star.hidden:
                columns[name] = columns.get(name, False) or certain
                passed.append(_Hit(certain, f"{parents[star.node].node.label}.{name}"))
    named, rows = _hits(model.named, parents), _hits(result.rows, parents)
    mixed_in = _hits(result.possible_origins, parents)
    uses = {"joins, filters or groups on": rows, "reads": named + mixed_in, "passes on": passed}
    verdicts += (_verdict(verb, hits) for verb, hits in uses.items() if hits)
    for name, mentioned in model.aside.items():
        for column in sorted(mentioned & parents[name].columns.keys()) if name in parents else ():
            reason = f"a hook or a foreign key names {parents[name].node.label}.{column}"
            verdicts.append(Verdict(Effect.POSSIBLE, reason))
    why = ""
    if doubt := next(_doubts(model, parents, is_read=any(hit.certain for hit in named)), None):
        verdicts.append(Verdict(Effect.POSSIBLE, doubt))
        why = f"is downstream of {node.label}, whose columns cannot all be traced"
    elif rows:
        why = f"the rows of {node.label} depend on {min(hit.text for hit in rows)}"
    elif mixed_in:
        why = f"any column of {node.label} may hold {min(hit.text for hit in mixed_in)}"
    rest = Effect.POSSIBLE if why else Effect.UNAFFECTED
    return verdicts, Reach(node, columns, rest, why, fails=bool(named or inlined))


def _doubts(model: ModelLineage, parents: Mapping[str, Reach], *, is_read: bool) -> Iterator[str]:
    if model.problem:
        yield model.problem
    for name, parent in parents.items():
        if name not in model.parents and name not in model.aside:
            yield f"depends on {parent.node.label} in a way that its SQL does not show"
        for column in () if is_read else sorted(model.unsure & parent.columns.keys()):
            yield f"names {column} in a hook or in its Jinja"


def _hits(origins: Iterable[Origin], parents: Mapping[str, Reach]) -> list[_Hit]:
    hits: list[_Hit] = []
    for origin in origins:
        if parent := parents.get(origin.node):
            names = parent.columns if origin.column == EVERY else [origin.column]
            hits += (
                _Hit(origin.certain and parent.columns[name], f"{parent.node.label}.{name}")
                for name in names
                if name in parent.columns
            )
    return hits


def _verdict(verb: str, hits: list[_Hit]) -> Verdict:
    certain = any(hit.certain for hit in hits)
    texts = sorted({hit.text for hit in hits if hit.certain == certain})
    listed = ", ".join(texts[:3]) + (f" and {len(texts) - 3} more" if len(texts) > 3 else "")
    if certain:
        return Verdict(Effect.AFFECTED, f"{verb} {listed}")
    return Verdict(Effect.POSSIBLE, f"perhaps {verb} {listed}")
