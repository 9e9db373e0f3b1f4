"""Once two versions stand side by side: how the old one is built, tested and explained."""

from collections.abc import Iterator, Mapping
from datetime import date

from msgspec import Struct

from dbt_contracts_gen.lifecycle import users_yaml
from dbt_contracts_gen.lifecycle.family import Family, Project, Version, encoded
from dbt_contracts_gen.lifecycle.guide import guide_context, guide_path
from dbt_contracts_gen.lifecycle.hand_written import columns_of_version, version_node
from dbt_contracts_gen.lifecycle.model_code import (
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
from dbt_contracts_gen.lifecycle.references import References
from dbt_contracts_gen.lifecycle.shaping import Shape
from dbt_contracts_gen.lifecycle.succession import (
    Succession,
    find_succession,
    identifier,
    names_any,
)
from dbt_contracts_gen.lifecycle.work import MigrateRequest
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.edits import QueryEdit, compare_models
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.templates import Templates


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
        family = project.family(request.model)
        old, new = family.version(before.number), family.version(number)
        edit = _edit(replace(project, working_tree=base.working_tree), base, before, new, written)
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
        if reasons:
            notes += (
                f"{path} is frozen, but reads {parent}, which this branch changes; "
                "make sure that it still builds"
                for parent in _changed_parents(self.project, self.base, path)
            )
            return f"its code is frozen as on the base branch, because {'; and '.join(reasons)}"
        code, types, adapter = self.project.text(path), self._old_types(), self.project.adapter
        context = {
            "model": name,
            "old": self.old.number,
            "new": self.new.number,
            "config": split_config(path, code)[0],
            "columns": [
                (identifier(heir.old, adapter), old_value(heir, types[heir.old.name]))
                for heir in self.succession.heirs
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
            yield "its unit tests test that code"
        else:
            yield from self.succession.obstacles(self.shape.renames)
            if self.new.file and self.new.file.materialized == "incremental":
                yield "the new version is incremental, and keeps rows that the old one drops"

    def _is_copy(self) -> bool:
        succession = self.succession
        is_same = all(heir.is_unchanged and not heir.is_given for heir in succession.heirs)
        is_less = succession.lost_promises or succession.changes_rows
        return is_same and not succession.added and not is_less

    def move_edited_readers(self, notes: list[str]) -> None:
        """A reader that this branch adapted to the new columns must read the new version."""
        had = {column.name.lower() for column in self.old.interface.columns}
        has = {column.name.lower() for column in self.new.interface.columns}
        retyped = [h.old.name for h in self.succession.heirs if h.new and not h.is_unchanged]
        references = References(self.project)
        moved = []
        for use in references.to(self.family.name):
            is_ours = any(v.file and v.file.path == use.at.file for v in self.family.versions)
            if is_ours or use.kind == "consumer" or not use.reads(self.family, self.old.number):
                continue
            before, text = self.base.text(use.at.file), use.text or ""
            is_edited = not use.at.path and before.split() != text.split()
            is_new_to_it = (n for n in has - had if use.at.path or not names_any(before, [n]))
            if names_any(text, is_new_to_it) and (is_edited or use.at.path):
                moved.append(use)
                notes.append(f"{use} reads a new column, so it is pinned to v{self.new.number}")
            elif is_edited and names_any(text, retyped):
                notes.append(
                    f"{use} is edited and still reads v{self.old.number}; "
                    f"pin it to v{self.new.number} if the edit was for the new shape"
                )
        references.pin(self.pending, moved, self.new.number)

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
            path = reconciliation_path(self.project.survey.project, name, old.number, new.number)
            files[path] = ("reconciliation.sql", context)
        for path, (template, filling) in files.items():
            if self.pending.read(path) is None:
                self.pending.write(path, self._render(template, filling))

    def _volatile_columns(self) -> set[str]:
        """In either version's query, or in a parent that is computed anew each time it is read."""
        references, project = References(self.project), self.project
        waiting = [version.file.path for version in (self.old, self.new) if version.file]
        seen, found = set(waiting), set()
        while waiting:
            path = waiting.pop()
            found |= volatile_columns(project.text(path))
            parents = {project.model_files.get(name) for name in references.parents_of(path)}
            waiting += (parent for parent in parents - seen if parent)
            seen |= set(waiting)
        return found

    def _old_types(self) -> dict[str, str]:
        entry = self.family.found.entry if self.family.found else {}
        columns = columns_of_version(entry, version_node(entry, self.old.number))
        return {name: str(column.get("data_type") or "") for name, column in columns.items()}

    def _render(self, template: str, context: Mapping[str, object]) -> str:
        templates = Templates(self.pending, self.project.settings.templates)
        return templates.render(f"lifecycle/{template}", context)


def _changed_parents(project: Project, base: Project, path: str) -> dict[str, tuple[str, str]]:
    """Each one's query on the base branch and here."""
    queries = {
        name: (base.text(base.model_files[name]), project.text(project.model_files.get(name, "")))
        for name in sorted(References(project).parents_of(path))
        if name in base.model_files
    }
    return {name: (was, now) for name, (was, now) in queries.items() if was.split() != now.split()}


def _edit(
    project: Project, base: Project, before: Version, new: Version, written: str | None
) -> QueryEdit:
    was, now = base.renderer, project.renderer
    old_node = was.graph.find(before.interface.name, before.interface.version)
    new_node = now.graph.find(new.interface.name, new.number)
    if old_node is None or new_node is None:
        return QueryEdit(doubt="the query cannot be found")
    codes = (
        without_alias(old_node.file or "", old_node.code),
        without_alias(new_node.file or "", (written or new_node.code).lstrip("\ufeff")),
    )
    return compare_models(
        was, replace(old_node, code=codes[0]), now, replace(new_node, code=codes[1])
    )
