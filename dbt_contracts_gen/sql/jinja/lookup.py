"""Which macro a name means, and which value a variable has, in the order that dbt tries."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from dbt_contracts_gen.model.graph import TABLE_KINDS, Graph, Macros, Node
from dbt_contracts_gen.sql.jinja.unknowns import Unknown
from dbt_contracts_gen.sql.jinja.warehouse import schema_of
from dbt_contracts_gen.sql.macros import macros_named, short_name

_INHERITS = {"redshift": "postgres", "databricks": "spark", "sqlserver": "fabric"}


class Macro(NamedTuple):
    package: str
    name: str
    source: str


class Lookup:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        adapter = graph.adapter or ""
        self._adapters = [name for name in (adapter, _INHERITS.get(adapter)) if name]
        self._dbt_packages = (*(f"dbt_{name}" for name in self._adapters), "dbt")
        self._variables: dict[str, Mapping[str, Any]] = {}
        self._reached: dict[str, list[str]] = {}

    @cached_property
    def macros(self) -> Macros:
        return self._graph.load_macros()

    @cached_property
    def _of_dbt(self) -> Macros:
        return self.macros if "dbt" in self.macros else self._graph.facts.load_dbt_macros()

    @cached_property
    def described(self) -> dict[str, dict[str, Any]]:
        """dbt's `graph`."""
        sections = self._graph.load_sections()
        return {name: {k: self.entry(k) for k in keys} for name, keys in sections.items()}

    def entry(self, key: str) -> dict[str, Any]:
        """dbt's `model`. Its address is the one that `ref()` gives here."""
        entry, node = dict(self._graph.load_entry(key)), self._graph.nodes.get(key)
        of_the_run = ("database", "relation_name", "created_at", "batch")
        entry |= {name: Unknown(f"{entry.get('name')}.{name}") for name in of_the_run}
        if node is None:
            return entry
        known = {"name": node.name, "alias": node.address[2], "package_name": node.package}
        return known | entry | {"schema": schema_of(node)}

    @cached_property
    def tables(self) -> Mapping[str, Node]:
        """By the word that stands for each one's schema."""
        return {schema_of(n): n for n in self._graph.nodes.values() if n.kind in TABLE_KINDS}

    def own(self, node: Node, name: str) -> Macro | None:
        """From the node's package or the root project, which may override anything."""
        return self.in_package(node.package, name) or self.in_package(self._graph.project, name)

    def in_package(self, package: str, name: str) -> Macro | None:
        packages, macros = (package,), self.macros
        if package == "dbt":
            return next(self._all(self._dbt_packages, self._of_dbt, name), None)
        return next(self._all(packages, macros, name), None)

    def dispatched(self, node: Node, name: str, namespace: str | None) -> Macro | None:
        names = [f"{prefix}__{name}" for prefix in (*self._adapters, "default")]
        order = self._graph.facts.dispatch.get(namespace or "")
        if not order and (namespace == "dbt" or namespace in self.macros):
            order = self._graph.project, namespace or ""
        if order:
            found = (self.in_package(package, one) for package in order for one in names)
        else:
            found = (self.own(node, one) or self.in_package("dbt", one) for one in names)
        return next(filter(None, found), None)

    def variables(self, node: Node) -> Mapping[str, Any]:
        facts, merged = self._graph.facts, dict[str, Any]()
        if not node.project:
            for written in (facts.package_variables.get(node.package, {}), facts.variables):
                scoped = written.get(node.package)
                merged |= {**written, **(scoped if isinstance(scoped, Mapping) else {})}
        return merged | dict(facts.given_variables)

    def variable(self, node: Node, name: str) -> Any:
        if node.package not in self._variables:
            self._variables[node.package] = self.variables(node)
        return self._variables[node.package].get(name)

    def reached_by(self, name: str) -> list[str]:
        """The source of each macro that a call of this name may run."""
        if name not in self._reached:
            self._reached[name] = (
                macros_named(f"{name}(", self.macros) if name in self._names else []
            )
        return self._reached[name]

    @cached_property
    def _names(self) -> set[str]:
        return {w for own in self.macros.values() for name in own for w in (name, short_name(name))}

    @staticmethod
    def _all(packages: tuple[str, ...], macros: Macros, name: str) -> Iterator[Macro]:
        return (Macro(p, name, macros[p][name]) for p in packages if name in macros.get(p, ()))
