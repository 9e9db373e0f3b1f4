"""Remove a version, once its date has come and nobody reads it."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timezone
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.contracts.editing import editing, editing_contract, editing_entry
from dbt_contracts_gen.dbt_project.hooks import HOOK_KEYS, Divide, with_hooks
from dbt_contracts_gen.generation.merge.statements import Place, config_of
from dbt_contracts_gen.impact.query_history import Query, readers_of
from dbt_contracts_gen.lifecycle import users_yaml
from dbt_contracts_gen.lifecycle.config_editing import (
    change_in_code,
    change_project_hooks,
    set_in_yaml,
)
from dbt_contracts_gen.lifecycle.family import Family, Version, family_of
from dbt_contracts_gen.lifecycle.frozen_inputs import frozen_macros_path, frozen_parents
from dbt_contracts_gen.lifecycle.hand_written import version_node
from dbt_contracts_gen.lifecycle.history import history_path
from dbt_contracts_gen.lifecycle.leftovers import drop_statements
from dbt_contracts_gen.lifecycle.model_config import model_config, written_config
from dbt_contracts_gen.lifecycle.pointer import add_pointer, pointer_model, refuse_taken_name
from dbt_contracts_gen.lifecycle.readers import VersionReaders
from dbt_contracts_gen.lifecycle.receipts import unverified
from dbt_contracts_gen.lifecycle.reconciliation import is_reconciliation
from dbt_contracts_gen.lifecycle.work import Refusal, Work
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.yamlio.data import children
from dbt_contracts_gen.yamlio.splice.values import CommentedOut, as_list


class RetireRequest(Struct, frozen=True):
    model: str
    today: date
    version: str | None = None  # None: the oldest
    queries: Sequence[Query] = ()
    committed: FileTree | None = None  # what git can give back
    force: bool = False  # without a passing `verify`
    pointer: bool = False


def retire(work: Work, request: RetireRequest) -> str:
    project = work.project()
    family = family_of(project, request.model)
    version = family.find(request.version) if request.version else family.versions[0]
    if version is None and request.version:
        is_past = request.version.isdecimal() and family.versions[-1].number.isdecimal()
        if is_past and 0 < int(request.version) < int(family.versions[-1].number):
            return f"nothing to do: {family.name} has no v{request.version} any more"
    version = version or family.version(request.version or "")
    if not request.version and len(family.versions) == 1 and not version.deprecation_date:
        return f"nothing to do: {version.label} is the only version, and is not deprecated"
    if reasons := _reasons_to_wait(work, project, family, version, request):
        raise Refusal("\n".join([f"{version.label} cannot retire yet:", *reasons]))

    others = tuple(other for other in family.versions if other is not version)
    freed = re.sub(rf"_v{version.number}$", "", version.table)
    if request.pointer and not others:
        raise DcgError(f"{family.name} has no other version to point at", "leave out --pointer")
    if request.pointer:
        refuse_taken_name(replace(family, versions=others), freed)
    is_replaced = request.pointer and freed == version.table
    drops = list(
        drop_statements(
            project, version, model_config(project, family, version), keeps_name=is_replaced
        )
    )
    pointer = [add_pointer(work, project, family, family.latest, freed)] if request.pointer else []
    _release_hooks(work, project, family, version)
    _remove_properties(work, project, family, version, request.committed)
    layout = project.layout
    tests = work.pending.files_under(f"{layout.test_paths[0]}/dcg")
    files = [path for path in tests if is_reconciliation(layout, path, family.name, version.number)]
    files += [version.file.path] if version.file else []
    files += _made_for(project, family, version)
    if version.contract and len(version.contract.interfaces) == 1:
        files.append(version.contract.file)
    elif version.contract:
        work.set_aside(version.contract.file, request.committed)
        with editing_contract(work.pending, version.contract, keep_comments=False) as editor:
            editor.remove_models([version.interface])
    for path in files:
        work.remove(path, request.committed)
    work.regenerate()
    if len(family.versions) == 1:
        _comment_out_entry(work, family.name)
    lines = [f"{version.label} is retired.", *pointer]
    if is_replaced:
        lines.append(f"That build drops the table {version.table} to make room for it.")
    if drops:
        lines += ["dbt leaves these behind. Once this is deployed, run in production:"]
    return "\n".join([*lines, *(f"  {statement}" for statement in drops)])


def _made_for(project: Project, family: Family, version: Version) -> list[str]:
    """The files that a migration wrote, and that need this version."""
    at, layout = family.versions.index(version), project.layout
    own, *following = (
        ModelVersion(family.name, v.number).stem for v in family.versions[at : at + 2]
    )
    paths = [frozen_macros_path(layout, own), *(history_path(layout, s) for s in (own, *following))]
    if len(family.versions) == 1:
        paths.append(project.model_files.get(pointer_model(family.name), ""))
    return [*(p for p in paths if p and project.tree.read(p)), *frozen_parents(project, own)]


def _release_hooks(work: Work, project: Project, family: Family, version: Version) -> None:
    """Those that were held back for this version run again, and those that read its table go."""
    divide = Divide(family.name, version.number)
    release = divide.after_retiring

    def released(key: str, value: Any) -> Any:
        return with_hooks(value, release) if key in HOOK_KEYS else value

    wanted = {}
    for other in (other for other in family.versions if other is not version):
        wanted[other.number] = {k: released(k, v) for k, v in written_config(family, other).items()}
        if other.file:
            change_in_code(work.pending, other.file.path, released, lambda _, c: divide.released(c))
            names, now = [family.name, f"v{other.number}"], work.project()
            change_project_hooks(
                work.pending, now, other.file.path, names, lambda _, hook, __: release(hook)
            )
    if family.found and all(map(family.lists, wanted)):
        set_in_yaml(work.pending, family.found, wanted)


def _reasons_to_wait(
    work: Work, project: Project, family: Family, version: Version, request: RetireRequest
) -> list[str]:
    reasons, day = [], version.deprecation_date
    if day is None:
        reasons.append("it has no deprecation date")
    elif request.today < day:
        reasons.append(
            f"its deprecation date is {day}, in {counted((day - request.today).days, 'day')}"
        )
    if version is family.latest and len(family.versions) > 1:
        reasons.append(f"it is the latest version; run `dcg promote {family.name}` first")
    if model_config(project, family, version).keeps_history:
        target = project.production_target
        doubt = unverified(project, family, version, target, datetime.now(timezone.utc))
        if doubt and request.force:
            work.notes.append(
                f"the table {version.table} may hold the only copy of some rows: {doubt}"
            )
        elif doubt:
            command = f"dcg verify {family.name}{f' --target {target}' * bool(target)}"
            reasons.append(f"it holds history, and {doubt}; run `{command}`, or pass --force")
        elif version is family.versions[-1]:
            work.notes.append(f"the table {version.table} holds history that no other version has")
        else:
            work.notes.append("from now on, a --full-refresh of the next version loses its history")
    readers = VersionReaders.ask(project, work.notes, must_know=not reasons)
    left = readers.still_reading(version)
    reasons += (f"{reader} still reads it" for reader in left)
    if any(one.reader.in_hub for one in left):
        reasons.append("a subscriber that has moved says so with `dcg approve`, in its repository")
    for user, count, last in readers_of(request.queries, version.table):
        when = f", last on {last}" if last else ""
        reasons.append(f"{user} ran {count} {'query' if count == 1 else 'queries'} on it{when}")
    return [f"  {reason}" for reason in dict.fromkeys(reasons)]


def _remove_properties(
    work: Work, project: Project, family: Family, version: Version, committed: FileTree | None
) -> None:
    """What generating will not remove, because the user wrote it."""
    _remove_from_unit_tests(work, project, family, version.number)
    others = [other for other in family.versions if other is not version]
    if family.found is None or not others:
        return
    live = {column.name.lower() for other in others for column in other.interface.columns}
    gone = {column.name.lower() for column in version.interface.columns} - live
    is_ours = any(
        place.version == version.number and not place.column and "v" in labels
        for place, labels in (family.found.record.wrote.items() if family.found.record else ())
    )
    with editing_entry(work.pending, family.found.at) as entry:
        if not is_ours and family.lists(version.number):
            work.set_aside(family.found.at.file, committed)
            entry["versions"].remove(version_node(entry, version.number))
        elif config_of(family.found.users_part.get(Place(version.number), {})):
            work.set_aside(family.found.at.file, committed)
            version_node(entry, version.number).pop("config")
        if all(other.contract for other in others):
            users_yaml.comment_out_model_level(entry, gone)


def _comment_out_entry(work: Work, name: str) -> None:
    """What is left of it is the user's, and dbt would warn that it describes nothing."""
    properties = work.project().properties
    properties.load_mentions([name])
    if found := properties.entries.get(("models", name)):
        with editing(work.pending, found.at.file) as data:
            models = [CommentedOut(m) if m == found.entry else m for m in data["models"]]
            data.update(version=data.get("version", 2), models=as_list(models))


def _remove_from_unit_tests(work: Work, project: Project, family: Family, number: str) -> None:
    for path in dict(users_yaml.unit_tests_of(project, family.name)):
        with editing(work.pending, path) as data:
            for test in children(data, "unit_tests"):
                chosen = (test.get("versions") or {}) if test.get("model") == family.name else {}
                for key in list(chosen):
                    if left := [v for v in chosen[key] if str(v) != number]:
                        chosen[key] = left
                    elif key == "exclude":
                        del test["versions"]
                    else:
                        data["unit_tests"][data["unit_tests"].index(test)] = CommentedOut(test)
            data["unit_tests"] = as_list(data["unit_tests"])
