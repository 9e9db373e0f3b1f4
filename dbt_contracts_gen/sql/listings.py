"""Which columns each table of a project has. A parent is read only when a star needs it."""

from dbt_contracts_gen.model.graph import Graph, Node, NodeKind
from dbt_contracts_gen.sql.models import OPEN, Models
from dbt_contracts_gen.sql.normal_form import tables
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Rest
from dbt_contracts_gen.sql.normal_form.rows import Form
from dbt_contracts_gen.sql.normal_form.scope import column_key


class Listings:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.models = graph, Models(graph, self.form)
        self._known: dict[str, Columns] = {}
        self._begun: set[str] = set()

    def form(self, node: Node) -> Form:
        return tables.table(node.id, self.columns(node))

    def open_form(self, node: Node) -> Form:
        """A table of which no column is known."""
        return tables.table(node.id, OPEN)

    def columns(self, node: Node) -> Columns:
        waiting = [node]  # and no recursion, since a chain of stars may be long
        while waiting:
            last = waiting[-1]
            if last.id in self._known:
                waiting.pop()
            elif last.id in self._begun:
                self._known[last.id] = OPEN  # for a project whose refs go round in a circle
                self._known[last.id] = self._of_query(last, has_parents=True) or OPEN
            else:
                self._begun.add(last.id)
                if found := self._stated(last) or self._of_query(last, has_parents=False):
                    self._known[last.id] = found
                else:
                    waiting += (self.graph.nodes[p] for p in last.parents if p not in self._begun)
        return self._known[node.id]

    def seed(self, node: Node) -> tuple[list[str], list[list[str]]]:
        """Its column names and its rows, if its file is at hand."""
        is_own = node.package == self.graph.project and "delimiter" not in node.storage
        text = self.graph.facts.read_file(node.file) if is_own and node.file else None
        header, rows = tables.seed_cells(text or "")
        dialect = self.models.renderer.dialect
        is_quoted = dialect != "snowflake" and "quote_columns: False" not in node.storage
        return [column_key(name, dialect, is_quoted=is_quoted) for name in header], rows

    def _stated(self, node: Node) -> Columns | None:
        declared = self.models.declared
        if node.kind is NodeKind.SEED and (names := self.seed(node)[0]):
            return tables.listing(dict.fromkeys(names), is_whole=True)
        if node.has_dbt_contract and node.materialized in ("table", "incremental"):
            return declared(node, is_whole=True)
        is_query = node.code and node.kind in (NodeKind.MODEL, NodeKind.SNAPSHOT)
        return None if is_query else declared(node, is_whole=False)

    def _of_query(self, node: Node, *, has_parents: bool) -> Columns | None:
        """None if it takes its parents' columns to tell."""
        form_of = self.form if has_parents else self.open_form
        query = self.models.read(node, node.id, form_of)
        columns = query.table.columns
        if query.result.columns.rests and node.parents and not (has_parents or query.problem):
            return None
        return with_declared(columns, self.models.declared(node, is_whole=node.has_dbt_contract))


def with_declared(columns: Columns, declared: Columns) -> Columns:
    """The YAML's names for a query's unknown ones, and an enforced contract's types."""
    names, rest = tuple(declared.names), next(iter(columns.rests), None)

    def entry(given: Column | Rest) -> Column | Rest:
        if isinstance(given, Column):
            return given._replace(value=declared.by_name.get(given.name, [given.value])[0])
        known = set(columns.names)
        more = [name for name in names if name not in known] if len(columns.rests) == 1 else []
        return given._replace(declared=(*given.declared, *more)) if given is rest else given

    return Columns(map(entry, columns.entries))
