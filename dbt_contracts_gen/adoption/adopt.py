"""Contracts that say what each model is today, so that enforcing them changes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from dbt_contracts_gen import sql
from dbt_contracts_gen.dbt_project.known_tests import unquoted
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode, columns_in
from dbt_contracts_gen.lifecycle.importing import Importer, obstacle
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.graph import Graph
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.project.project import Project

_BUILD = "build it, run `dbt docs generate`, and adopt it again"
_MOST_SUGGESTED = 10


@dataclass(frozen=True)
class Adopter:
    project: Project
    importer: Importer

    def choose(
        self, select: Sequence[str], exclude: Sequence[str], *, everything: bool
    ) -> list[str]:
        models = self.importer.manifest.models
        for name in (name for name in select if name.isidentifier() and name not in models):
            paths = (node.file.split("/") for family in models.values() for node in family)
            if not any(name in steps for steps in paths):  # dbt takes a folder's name too
                raise DcgError(f"the project has no model `{name}`", suggest(name, models))
        names = list(select) or (sorted(models) if everything else self._read_by_others())
        if exclude or not set(names) <= models.keys():
            chosen = self.project.parser().select(self.project.tree, names, exclude)
            names = [name for name in chosen if name in models]
        if not names:
            raise DcgError(
                "no model of this project is selected", "try the selectors with `dbt ls`"
            )
        return list(dict.fromkeys(names))

    def _read_by_others(self) -> list[str]:
        if names := self.importer.published():
            return names
        tables = (n for family in self.importer.manifest.models.values() for n in family)
        free = [node for node in tables if not obstacle(node)]
        marts = [node for node in free if "mart" in node.file.lower()]
        last = (
            n
            for n in free
            if not any(c.startswith("model.") for c in self._graph.children[n.unique_id])
        )
        likely = sorted({node.name for node in marts or last})[:_MOST_SUGGESTED]
        fix = "name the models that other teams read"
        fix += f", as in `dcg adopt {' '.join(likely)}`" if likely else ""
        raise DcgError("no model is public or read by an exposure", fix)

    def contracts(self, name: str) -> Iterator[Contract]:
        """None for a model unless all its versions can have one."""
        family = [node for node in self.importer.manifest.models[name] if not obstacle(node)]
        for node in family:
            if reason := self._unbuilt(node) or self._misdescribed(node):
                self.importer.notes.append(f"{node.label}: passed over, because {reason}")
                return
        for node in family:
            self._warn_of_other_columns(node)
        for contract in self.importer.contracts(name):
            (table,) = contract.interfaces
            keys = replace(table.keys, in_place=True)
            version = table.version if family[0].v else None
            table = replace(table, version=version, access=None, keys=keys)
            yield replace(contract, interfaces=(table,))

    def _unbuilt(self, node: ManifestNode) -> str | None:
        """Why dbt would not accept the columns that we could list for it."""
        if node.enforced:
            return None
        output = self._outputs.of(self._graph.nodes[node.unique_id])
        given = {name.lower() for name in output.types}
        stored = {name.lower() for name in self.importer.catalog.get(node.unique_id, ())}
        if not stored:
            typed = {column.name.lower() for column in columns_in(node) if column.data_type}
            if not (
                output.is_whole and given == typed == {c.name.lower() for c in columns_in(node)}
            ):
                return f"dbt's catalog does not have its table; {_BUILD}"
            self.importer.listed_whole.add(node.unique_id)
        elif new := sorted(given - stored):
            return f"its table lacks {listed(new)}, which its query gives; {_BUILD}"
        elif (
            output.is_whole
            and not output.conditions
            and (gone := sorted(n for n in stored - given if "." not in n))
        ):
            return f"its table has {listed(gone)}, which its query does not give; {_BUILD}"
        return None

    def _misdescribed(self, node: ManifestNode) -> str | None:
        """Once it enforces a contract, dbt holds every column in the YAML against the query."""
        stored = {} if node.enforced else self.importer.catalog.get(node.unique_id, {})
        spellings = {name.lower(): name for name in stored if "." not in name}
        for name in (unquoted(column.name) for column in columns_in(node) if stored):
            if name.lower() not in spellings:
                return f"its YAML describes {name}, which is no column of its table; delete that"
            if name not in stored and self.project.adapter.folds is None:
                return f"its YAML says {name} for {spellings[name.lower()]}; spell the two alike"
        return None

    def _warn_of_other_columns(self, node: ManifestNode) -> None:
        model = self._graph.nodes[node.unique_id]
        causes = [f"the variable {name}" for name in self._outputs.steering_variables(model)]
        conditions = self._outputs.of(model).conditions.values()
        causes += dict.fromkeys(f"`{text}`" for text in conditions if "is_incremental" not in text)
        if causes:
            self.importer.notes.append(
                f"{node.label}: its columns depend on {', '.join(causes)}, "
                "and dbt will refuse to build it with any but today's"
            )

    @cached_property
    def _graph(self) -> Graph:
        return self.project.graph(self.importer.manifest)

    @cached_property
    def _outputs(self) -> "sql.Outputs":
        return sql.Outputs(self._graph)
