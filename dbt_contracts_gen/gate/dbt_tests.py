"""Tests that are still written down, and no longer do what they say."""

from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Change, Drifted
from dbt_contracts_gen.compare.guard_changes import GuardLowered, TestHidden
from dbt_contracts_gen.dbt_project.inputs import PROPERTIES
from dbt_contracts_gen.dbt_project.layout import read_mapping
from dbt_contracts_gen.dbt_project.macros_of_tests import edited_test_macros, kind_of
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_pair import outline
from dbt_contracts_gen.dbt_project.written_tests import read_test, tests_on
from dbt_contracts_gen.gate.manifests import Manifests
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.yamlio.data import children


def faults_of_tests(branches: Branches, manifests: Manifests) -> Iterator[Change]:
    yield from _of_macros(branches, manifests)
    head, base, pair = branches.head, branches.base, manifests.pair
    if base and base.is_dbt and head.is_dbt:
        folders = tuple(f"{folder}/" for folder in head.layout.model_paths)
        edited = (f for f in branches.changed or () if f.lower().endswith(PROPERTIES))
        files = [file for file in edited if file.startswith(folders)]
        known = {(one.subject, one.test) for one in _hidden(base, files, pair.base)}
        yield from (h for h in _hidden(head, files, pair.head) if (h.subject, h.test) not in known)


def _of_macros(branches: Branches, manifests: Manifests) -> Iterator[Change]:
    head, told = branches.head, set()
    for macro in edited_test_macros(manifests.pair.base, manifests.pair.head):
        at = Location(macro.file)
        if macro.is_generated and head.is_dbt and head.contracts:
            # A new release of this tool may rewrite them. Anything else is drift.
            if macro.file not in told and any(
                c.path == macro.file for c in head.plan(upgrade=False).changes
            ):
                difference = f"{macro.file} is not what `dcg generate` writes"
                yield Drifted(model=outline(macro.models[0]), at=at, differences=(difference,))
            told.add(macro.file)
        elif not macro.is_gone:  # then the tests count as removed
            models = counted(len(macro.models), "guarded model")
            effect = f"the test {macro.test} on {models} may let other rows through"
            yield GuardLowered(
                model=None, at=at, what=f"the macro {macro.name} is edited", effect=effect
            )


def _hidden(project: Project, files: list[str], manifest: Manifest) -> Iterator[TestHidden]:
    for file in (file for file in files if b"versions" in (project.tree.read(file) or b"")):
        for entry in children(read_mapping(project.tree, file), "models"):
            name = str(entry.get("name"))
            family = [node for node in manifest.models.get(name, ()) if node.v and node.is_guarded]
            tests = [test for node in family for test in manifest.tests.get(node.unique_id, ())]
            tests += (node for node in manifest.disabled if node.resource_type == "test")
            running = {
                (kind_of(test), (test.column_name or "").strip('"`').lower()) for test in tests
            }
            holders = ((None, entry), *((c.get("name"), c) for c in children(entry, "columns")))
            for column, holder in holders if family else ():
                at = Location(file, ("models", ("name", name)))
                at = at.child("columns", ("name", str(column))) if column else at
                for test in (read_test(one, column) for one in tests_on(holder)):
                    kind = test.kind.rpartition(".")[2]
                    if running.isdisjoint(
                        {(kind, str(column or "").lower()), (kind, (test.column or "").lower())}
                    ):
                        steps = (str(column),) if column else ()
                        yield TestHidden(
                            model=Interface(name, None), at=at, column=steps, test=kind
                        )
