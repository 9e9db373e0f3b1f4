"""One edited contract becomes two: the base branch's, deprecated, and the edit as a new major."""

import posixpath
import re
from datetime import date

from dbt_contracts_gen.contracts.editing import ContractData, editing, editing_contract
from dbt_contracts_gen.contracts.reading import contract_files, read_contract
from dbt_contracts_gen.lifecycle.family import Version
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.semver import parse_version
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.yamlio.data import Entry
from dbt_contracts_gen.yamlio.splice.document import Document

# What is true of one version only, and must not be copied to the next.
_NOT_INHERITED = ("latest", "latest_version_pointer", "deprecation_date", "defined_in", "versioned")


def split_contract(
    pending: PendingTree, base: Project, before: Version, edited: Version, number: int
) -> None:
    assert before.contract is not None and edited.contract is not None
    was, now = before.contract, edited.contract
    is_shared = len(now.interfaces) > 1
    path = (
        now.file if now.file != was.file and not is_shared else _new_path(pending, edited, number)
    )
    pending.write(path, pending.read(now.file) or b"")
    _make_new_major(pending, path, before, number)
    if is_shared:
        _restore_model(pending, base, before, edited)
    elif was.file == now.file or pending.read(was.file) is None:
        pending.write(was.file, base.tree.read(was.file) or b"")
    else:
        cause = f"{before.interface.name} has also moved here from {was.file}"
        raise DcgError(cause, "move it in a separate pull request", edited.interface.location)
    old_path = now.file if is_shared else was.file
    old_contract, restored = _reread(pending, old_path, before.interface.name)
    if (restored.columns, restored.promises) != (
        before.interface.columns,
        before.interface.promises,
    ):
        cause = f"the change to {before.label} is in a definition that others may share"
        fix = "put the definition back, write the changed column out in the model, and run it again"
        raise DcgError(cause, fix, edited.interface.location)
    if before.interface.keys.in_place:
        with editing_contract(pending, old_contract) as editor:
            _keep_in_place(editor, editor.node(restored.location), before)
    _list_in_settings(pending, base, path)


def deprecate(pending: PendingTree, version: Version, day: date) -> None:
    assert version.contract is not None
    with editing_contract(pending, version.contract) as editor:
        model = editor.node(version.interface.location)
        is_off_for_all = editor.keys(editor.data).get("versioned") is False
        editor.set_keys(model, versioned=True if is_off_for_all else None)
        _keep_in_place(editor, model, version)
        if version.deprecation_date != day:
            editor.set_keys(model, deprecation_date=day.isoformat())
        if len(version.contract.interfaces) == 1:
            editor.set_fact("status", "deprecated")


def _keep_in_place(editor: ContractData, model: Entry, version: Version) -> None:
    """It gets versions now, and its other config stays the user's."""
    if version.interface.keys.in_place:
        editor.set_keys(model, in_place=True, versioned=True)


def _make_new_major(pending: PendingTree, path: str, before: Version, number: int) -> None:
    contract, table = _reread(pending, path, before.interface.name)
    with editing_contract(pending, contract, keep_comments=False) as editor:
        model = editor.node(table.location)
        was = parse_version(before.contract.version if before.contract else None)
        now = parse_version(contract.version)
        is_numbered_apart = table.keys.version is not None
        major = (max(was.major, 1) if was else 1) + 1 if is_numbered_apart else number
        if not now or now.major < major:
            editor.set_fact("version", f"{major}.0.0")
        if contract.status in ("deprecated", "retired"):
            editor.set_fact("status", "active")
        for node in (editor.data, model):
            editor.set_keys(node, version=None, **dict.fromkeys(_NOT_INHERITED))
        _keep_in_place(editor, model, before)
        own_table = table.alias and f"{re.sub(r'_v[0-9]+$', '', table.alias)}_v{number}"
        is_same_table = table.alias == before.interface.alias
        editor.set_keys(model, version=number if is_numbered_apart and number != major else None)
        if own_table and is_same_table and table.keys.alias:
            editor.set_keys(model, alias=own_table)
        elif own_table and is_same_table:
            model["physicalName"] = own_table
        old_names = {column.name for column in before.interface.columns}
        for column in table.columns:
            if column.keys.renamed_from and column.name in old_names:  # that was a version ago
                editor.set_keys(editor.node(column.location), renamed_from=None)
        others = [other for other in contract.interfaces if other is not table]
        ending = [s for s in contract.service_levels if s.name.lower() in ("endoflife", "el")]
        editor.remove_models(others, also=[editor.whole_level(level.location) for level in ending])


def _restore_model(pending: PendingTree, base: Project, before: Version, edited: Version) -> None:
    """The other models of the file keep their version, and whatever was done to them."""
    assert before.contract is not None and edited.contract is not None
    file, name = before.contract.file, before.interface.name
    original = ContractData(before.contract, Document(file, base.tree.read(file) or b"").data)
    with editing_contract(pending, edited.contract) as editor:
        model = editor.node(edited.interface.location)
        model.clear()
        model.update(original.node(before.interface.location))
        was, now = (parse_version(c.version) for c in (before.contract, edited.contract))
        if was and now and was.major != now.major:
            editor.set_fact("version", before.contract.version or "")
        for level in (level for level in before.contract.service_levels if level.model == name):
            at = original.whole_level(level.location)
            editor.put_level(at, original.node(at))


def _reread(pending: PendingTree, path: str, name: str) -> tuple[Contract, Interface]:
    contract = read_contract(pending, path)
    table = next(table for table in contract.interfaces if table.name == name)
    return contract, table


def _new_path(pending: PendingTree, edited: Version, number: int) -> str:
    """`claims.yaml` gives `claims_v2.yaml`, and `v2.odcs.yaml` gives `v3.odcs.yaml`."""
    assert edited.contract is not None
    folder, name = posixpath.split(edited.contract.file)
    stem, dot, endings = name.partition(".")
    stem = re.sub(r"(?:^|(?<=[_-]))v\d+$", "", stem)
    stem += "_" if stem[-1:] not in "_-" else ""
    is_shared = len(edited.contract.interfaces) > 1
    for prefix in [stem] * (not is_shared) + [f"{stem}{edited.interface.name}_"]:
        path = posixpath.join(folder, f"{prefix}v{number}{dot}{endings}")
        if pending.read(path) is None:
            return path
    raise DcgError("the new contract would replace this file", "move it away", Location(path))


def _list_in_settings(pending: PendingTree, project: Project, path: str) -> None:
    paths = project.settings.contract_paths
    if path not in contract_files(pending, paths):
        with editing(pending, SETTINGS_FILE) as settings:
            settings["contracts"] = [*paths, path]
