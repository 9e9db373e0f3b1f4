"""Once two versions stand side by side: how the old one is built, tested and explained."""

from collections.abc import Iterator, Mapping
from datetime import date

from msgspec import Struct

from dbt_contracts_gen import sql
from dbt_contracts_gen.generation.lower.scope import slug
from dbt_contracts_gen.generation.merge.statements import statements
from dbt_contracts_gen.lifecycle import users_yaml
from dbt_contracts_gen.lifecycle.family import Family, Version, family_of
from dbt_contracts_gen.lifecycle.guide import guide_context, guide_path
from dbt_contracts_gen.lifecycle.hand_written import columns_of_version, version_node
from dbt_contracts_gen.lifecycle.model_code import (
    POST_HOOK_KEYS,
    has_conditional_config,
    post_hooks_in,
    split_config,
    volatile_columns,
    with_line_ends_of,
    without_alias,
)
from dbt_contracts_gen.lifecycle.reconciliation import (
    old_value,
    reconciliation_context,
    reconciliation_path,
)
from dbt_contracts_gen.lifecycle.shaping import Shape
from dbt_contracts_gen.lifecycle.succession import Succession, find_succession, identifier
from dbt_contracts_gen.lifecycle.work import MigrateRequest
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.macros import macros_that_configure
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.sql.answers import QueryEdit
from dbt_contracts_gen.sql.macros import calls_any, macros_called
from dbt_contracts_gen.sql.words import may_change_rows
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.text import encoded
from dbt_contracts_gen.yamlio.data import as_mapping, children, texts_in


class Serving(Struct, frozen=True):
    pending: PendingTree
    project: Project
    base: Project
    family: Family
    old: Version
    new: Version
    succession: Succession
    freeze: bool
    shape: Shape

    @classmethod
    def between(
        cls,
        pending: PendingTree,
        project: Project,
        base: Project,
        request: MigrateRequest,
        before: Version,
        number: str,
        written: str | None = None,
        shape: Shape | None = None,
    ) -> "Serving":
        """`written` is the new query as the engineer left it, before `shape` was put around it."""
        family = family_of(project, request.model)
        old, new = family.version(before.number), family.version(number)
        edit = edit_between(project, base, before, new, written)
        computed = {name.lower() for name in shape.formulas} if shape else set()
        edit = replace(edit, recomputed=edit.recomputed | computed)
        succession = find_succession(
            old.interface,
            new.interface,
            edit,
            request.shape.renames,
            request.derivations,
            project.adapter,
        )
        return cls(
            pending, project, base, family, old, new, succession, request.freeze, shape or Shape()
        )

    def serve_old_version(self, notes: list[str], *, is_shaped: bool) -> str:
        """Write the shim if one can serve. Returns how the version is served, and why."""
        assert self.old.file is not None
        name, path = self.family.name, self.old.file.path
        reasons = list(self._reasons_to_freeze(is_shaped))
        if not self._is_copy():
            tested = self.old.number if is_shaped else self.new.number
            users_yaml.aim_unit_tests(
                self.pending, self.project, name, self.old.number, int(tested)
            )
        notes += (
            f"{self.old.label} reads {changed}, which this branch changes; "
            "make sure that it still builds and gives the same rows"
            for changed in _changed_inputs(
                self.project, self.base, self.old, is_frozen=bool(reasons)
            )
        )
        if reasons:
            return f"its code is frozen as on the base branch, because {'; and '.join(reasons)}"
        code, types, adapter = self.project.text(path), self._old_types(), self.project.adapter
        context = {
            "model": name,
            "old": self.old.number,
            "new": self.new.number,
            "config": split_config(path, code)[0],
            "columns": [
                (identifier(mapped.old, adapter), old_value(mapped, types[mapped.old.name]))
                for mapped in self.succession.mappings
            ],
        }
        shim = self._render("shim.sql", context)
        self.pending.write(path, encoded(with_line_ends_of(code, shim)))
        return f"it is now a thin query over v{self.new.number}"

    def _reasons_to_freeze(self, is_shaped: bool) -> Iterator[str]:
        file = self.old.file
        if self.freeze:
            yield "you asked for that"
        elif file and file.path.endswith(".py"):
            yield "it is a Python model"
        elif file and file.materialized == "incremental":
            yield "it is incremental, and holds history that the new table may not"
        elif self._is_copy():
            yield "the new version has the same columns so far, and is yours to change"
        elif is_shaped and users_yaml.unit_tests_of(self.project, self.family.name):
            yield "the model's unit tests depend on that code"
        elif file and has_conditional_config(file.path, self.project.text(file.path)):
            yield "its config() depends on a condition in its Jinja"
        elif file and calls_any(self.project.text(file.path), macros_that_configure(self.base)):
            yield "a macro gives it config, which a thin query would lack"
        elif any(map(may_change_rows, self._post_hooks())):
            yield "it has a post-hook, which a thin query would apply to the rows a second time"
        else:
            yield from self.succession.obstacles(self.shape.renames)
            if self.new.file and self.new.file.materialized == "incremental":
                yield "the new version is incremental, and keeps rows that the old one drops"

    def _post_hooks(self) -> Iterator[str]:
        """Of both versions. dbt adds up those of the code, the YAML and dbt_project.yml."""
        entry = self.family.found.entry if self.family.found else {}
        for version in (self.old, self.new):
            path, names = (
                version.file.path if version.file else "",
                (self.family.name, f"v{version.number}"),
            )
            yield from post_hooks_in(path, self.project.text(path) if path else "")
            configs = (
                as_mapping(n.get("config")) for n in (entry, version_node(entry, version.number))
            )
            written = [config.get(key) for config in configs for key in POST_HOOK_KEYS]
            for key in POST_HOOK_KEYS:
                written += self.project.layout.folder_values(path, key, names)
            yield from texts_in(written)

    def _is_copy(self) -> bool:
        succession = self.succession
        is_same = all(mapped.is_unchanged and not mapped.is_given for mapped in succession.mappings)
        is_less = succession.lost_promises or succession.changes_rows
        return is_same and not succession.added and not is_less

    def document(self, day: date) -> None:
        """The reconciliation test and the guide. Each is written once, and is then the user's."""
        name, old, new = self.family.name, self.old, self.new
        files = {
            guide_path(name, new.number): (
                "guide.md",
                guide_context(self.succession, old, new, day),
            )
        }
        context = reconciliation_context(
            self.succession,
            self._old_types(),
            self._volatile_columns(),
            self.project.adapter,
            keeps_history=bool(old.file and old.file.materialized == "incremental"),
        )
        if context:
            path = reconciliation_path(self.project.layout, name, old.number, new.number)
            files[path] = ("reconciliation.sql", context | {"group": self._private_group()})
        for path, (template, filling) in files.items():
            if self.pending.read(path) is None:
                self.pending.write(path, self._render(template, filling))

    def _private_group(self) -> str | None:
        """Only a test in the same group may read a private version."""
        entry = self.family.found.entry if self.family.found else {}
        said = [statements(node) for node in (entry, *children(entry, "versions"))]
        access, groups = (
            [str(one[key].value) for one in said if key in one] for key in ("access", "group")
        )
        for version in (self.old, self.new):
            access.append(version.interface.access or "")
            groups += filter(None, [version.interface.group])
        return slug(groups[-1], fold=False) if groups and "private" in access else None

    def _volatile_columns(self) -> set[str]:
        """In either version's query, or in a parent that is computed anew each time it is read."""
        graph = self.project.graph_of_files
        found = (graph.find(self.family.name, version.number) for version in (self.old, self.new))
        nodes = [node for node in found if node]
        seen = {node.id for node in nodes}
        for node in nodes:
            nodes += (graph.nodes[parent] for parent in node.parents if parent not in seen)
            seen.update(node.parents)
        return {column for node in nodes for column in volatile_columns(node.code)}

    def _old_types(self) -> dict[str, str]:
        entry = self.family.found.entry if self.family.found else {}
        columns = columns_of_version(entry, version_node(entry, self.old.number))
        return {name: str(column.get("data_type") or "") for name, column in columns.items()}

    def _render(self, template: str, context: Mapping[str, object]) -> str:
        return self.project.templates.render(f"lifecycle/{template}", context)


def _changed_inputs(project: Project, base: Project, old: Version, *, is_frozen: bool) -> list[str]:
    """The parents and macros of frozen code, which it does not hold still."""
    was, now = base.graph_of_files, project.graph_of_files
    node = now.find(old.interface.name, old.number)
    if node is None or not is_frozen:
        return []
    before, after = (side.load_macros().get(side.project, {}) for side in (was, now))
    macros = (name for name in macros_called(node.code, before) if before[name] != after.get(name))
    parents = (parent.name for parent in sql.changed_parents(was, now, node))
    return [*parents, *(f"the macro {name}" for name in macros)]


def edit_between(
    project: Project, base: Project, before: Version, new: Version, written: str | None = None
) -> QueryEdit:
    was, now = base.graph_of_files, project.graph_of_files
    old_node = was.find(before.interface.name, before.interface.version)
    new_node = now.find(new.interface.name, new.number)
    if old_node is None or new_node is None:
        return QueryEdit(doubt="the query cannot be found")
    codes = (
        without_alias(old_node.file or "", old_node.code),
        without_alias(new_node.file or "", (written or new_node.code).lstrip("\ufeff")),
    )
    return sql.compare_versions(
        was, replace(old_node, code=codes[0]), now, replace(new_node, code=codes[1])
    )
