"""Leave a project with dbt's own contracts and tests, and nothing that needs this tool."""

import re
from collections.abc import Iterator
from contextlib import suppress

from dbt_contracts_gen.contracts.editing import editing, editing_entry
from dbt_contracts_gen.dbt_project.inputs import CODE, PROPERTIES
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.generation.merge.format_1 import without_record
from dbt_contracts_gen.generation.merge.own_files import LEFT_OUT, STAMPED, defined_in
from dbt_contracts_gen.generation.merge.project import ANY_HEADER
from dbt_contracts_gen.generation.merge.record import RECORDS_FOLDER
from dbt_contracts_gen.generation.merge.statements import statements, walk, without
from dbt_contracts_gen.generation.plan import plan_generate
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.macros import macros_of
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.text import encoded
from dbt_contracts_gen.yamlio.data import Entry

_FOLDER = "contracts"  # takes the place of `dcg` among the macros and tests
_MEASURING = "dcg_measure_tables"


def eject(pending: PendingTree, project: Project, notes: list[str]) -> None:
    if not project.properties.records():
        raise DcgError("dcg has generated nothing in this project", "there is nothing to eject")
    _stop_measuring(pending, notes)
    _generate_once_more(pending, project.as_in(pending), notes)
    _unmark_entries(pending, project.as_in(pending))
    _hand_over_files(pending, project.as_in(pending), notes)
    _remove_settings(pending, project, notes)


def _stop_measuring(pending: PendingTree, notes: list[str]) -> None:
    with editing(pending, PROJECT_FILE) as settings:
        hooks = settings.get("on-run-end") or []
        hooks = hooks if isinstance(hooks, list) else [hooks]
        if len(kept := [hook for hook in hooks if _MEASURING not in str(hook)]) < len(hooks):
            settings.update({"on-run-end": kept}) if kept else settings.pop("on-run-end")
            notes.append("the hook that counted rows for `dcg health` is removed")


def _generate_once_more(pending: PendingTree, project: Project, notes: list[str]) -> None:
    """An audit replaces dbt's materializations, which nobody should be left to maintain."""
    plan, contracts = project.plan(), []
    for contract in project.generated_contracts:
        for table in (table for table in contract.interfaces if table.keys.audit):
            notes.append(
                f"{table.label} is no longer audited: its tests now run after it is published"
            )
        tables = (replace(t, keys=replace(t.keys, audit=False)) for t in contract.interfaces)
        contracts.append(replace(contract, interfaces=tuple(tables)))
    if any(model.audits for model in plan.lowered.models):
        settings, properties = project.settings, project.properties
        contracts += project.pinned_sources
        plan = plan_generate(
            pending, settings, properties, contracts, plan.target, consumers=project.consumers
        )
    pending.include(plan.changes)


def _unmark_entries(pending: PendingTree, project: Project) -> None:
    for found in (found for found in project.properties.entries.values() if found.record):
        with editing_entry(pending, found.at) as entry:
            _become(entry, without_record(entry))
            for place, node in walk(entry):
                mark = None if place.column else statements(node).get("meta.data_contract")
                _become(node, without(node, [mark] if mark else []))
    for path in pending.files_under(RECORDS_FOLDER):
        pending.delete(path)


def _become(node: Entry, other: Entry) -> None:
    other = dict(other)
    node.clear()
    node.update(other)


def _hand_over_files(pending: PendingTree, project: Project, notes: list[str]) -> None:
    """The generic tests that are in use become the project's own, under other names."""
    layout = project.layout
    folder = f"{layout.macro_paths[0]}/dcg"
    ours = layout.files(pending, [folder], ".sql")
    defined = {name for path in ours for name in defined_in(project.text(path))}
    theirs = {name.removeprefix("test_") for name in macros_of(project)}
    is_taken = any(name.replace("dcg_", "contract_") in theirs for name in defined)
    prefix = "data_contract_" if is_taken else "contract_"

    def renamed(word: re.Match[str]) -> str:
        return f"{prefix}{word[0][4:]}" if word[0] in defined else word[0]

    for path in (PROJECT_FILE, *layout.files(pending, layout.all_paths, *CODE, *PROPERTIES)):
        if "dcg" in (text := project.text(path)):
            if path in ours:
                text = re.sub(rf"{LEFT_OUT.pattern}\s*", "", STAMPED.sub("", text, count=1))
                text = text.replace("dcg_", prefix).lstrip()
            text = re.sub(rf"(?m)^{ANY_HEADER.pattern}\r?\n", "", text)
            pending.write(path, encoded(re.sub(r"(?<![^\W_])dcg_\w+", renamed, text)))
    tests = layout.test_paths[0]
    for top in (folder, f"{tests}/dcg", f"{tests}/fixtures/dcg"):
        for path in pending.files_under(top):
            heir = f"{top.removesuffix('dcg')}{_FOLDER}{path[len(top) :]}"
            if pending.read(heir) is None:
                pending.move(path, heir)
    if ours:
        notes.append(
            f"the generic tests are yours now, as `{prefix}...` in {folder[:-3]}{_FOLDER}/"
        )


def _remove_settings(pending: PendingTree, project: Project, notes: list[str]) -> None:
    """They hold the user's own words, so only those go that git can bring back."""
    paths = [path for top in (SETTINGS_FILE, ".dcg") for path in pending.files_under(top)]
    for path in _committed(project, paths):
        pending.delete(path)
    if left := [path for path in paths if pending.read(path) is not None]:
        tops = dict.fromkeys(path.partition("/")[0] for path in left)
        notes.append(f"delete {' and '.join(tops)} when you like: git does not hold all of it")


def _committed(project: Project, paths: list[str]) -> Iterator[str]:
    with suppress(DcgError):
        repository = Repository.find(project.root)
        commit = repository.tree(repository.resolve("HEAD"))
        yield from (path for path in paths if commit.read(path) == project.tree.read(path))
