"""Move `latest_version`, without breaking a reader that follows it."""

import re

from msgspec import Struct

from dbt_contracts_gen.contracts.editing import editing_contract, editing_entry
from dbt_contracts_gen.lifecycle.family import Family, Project, Version
from dbt_contracts_gen.lifecycle.hand_written import version_node
from dbt_contracts_gen.lifecycle.references import References, Use
from dbt_contracts_gen.lifecycle.succession import Succession, find_succession, names_any
from dbt_contracts_gen.lifecycle.work import Refusal, Work
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.sql.edits import QueryEdit

# A star, or a macro that is handed the table, reads columns that the text does not name.
_READS_ANY_COLUMN = re.compile(
    r"(?:\bselect|\bdistinct|[,.])\s*\*|\bcolumns\s*\(|[(,=\[]\s*ref\s*\(|\bdbt\.ref\b",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/|\{#.*?#\}", re.DOTALL)


class PromoteRequest(Struct, frozen=True):
    model: str
    version: str | None = None  # None: the newest
    pin: bool = False
    force: bool = False
    pointer: bool = False


def promote(work: Work, request: PromoteRequest) -> str:
    project = work.project()
    family = project.family(request.model)
    old = family.latest
    new = family.version(request.version) if request.version else family.versions[-1]
    if new.interface.version is None:
        raise DcgError(f"{family.name} has no versions", f"run `dcg migrate {family.name}` first")
    if request.pointer:
        _refuse_pointer_clash(project, family)
    lines = [] if new is old else _deal_with_readers(work, project, family, new, request)
    if new is not old or request.pointer:
        _make_latest(work, family, new, request.pointer)
    work.regenerate()
    if new is old:
        return f"{new.label} is the latest already."
    lines.append(f"ref('{family.name}') now reads {new.label}, in the table {new.table}.")
    lines.append(f"The table {old.table} is still {old.label}.")
    if old.deprecation_date is None and family.versions.index(old) < family.versions.index(new):
        work.notes.append(f"{old.label} has no deprecation date, and `dcg check` will ask for one")
    return "\n".join(lines)


def _deal_with_readers(
    work: Work, project: Project, family: Family, new: Version, request: PromoteRequest
) -> list[str]:
    old, references = family.latest, References(project)
    succession = find_succession(old.interface, new.interface, QueryEdit(), {}, {}, project.adapter)
    following = (use for use in references.to(family.name) if use.pinned is None)
    effects = {use: effect for use in following if (effect := _effect(use, succession))}
    broken = [use for use, (is_sure, _) in effects.items() if is_sure]
    pinnable = list(effects) if request.pin else []
    lines = [
        f"  {use} {why}{f'; pinned to v{old.number}' if use in pinnable else ''}"
        for use, (_, why) in effects.items()
    ]
    lines[:0] = [f"These follow the latest version of {family.name}:"] if lines else []
    if broken and not (request.pin or request.force):
        advice = f"Update them, pin them to v{old.number} with --pin, or pass --force."
        refused = f"Not promoted: {counted(len(broken), 'reader')} would break. {advice}"
        raise Refusal("\n".join([*lines, refused]))
    references.pin(work.pending, pinnable, old.number)
    return lines


def _effect(use: Use, succession: Succession) -> tuple[bool, str] | None:
    """Whether it surely breaks, and why it does or may."""
    changed = [heir.old.name for heir in succession.heirs if not heir.is_unchanged]
    text = None if use.text is None else _COMMENT.sub(" ", use.text)
    if text is not None and (named := [name for name in changed if names_any(text, [name])]):
        return True, f"would break: it names {', '.join(named)}"
    if changed and (text is None or _READS_ANY_COLUMN.search(text)):
        return False, f"may break: it may read {', '.join(changed)}"
    if lost := succession.lost_promises:
        return False, f"may break: it may rely on this: {lost[0]}"
    return None


def _refuse_pointer_clash(project: Project, family: Family) -> None:
    if project.survey.target(project.contracts).dbt_version < (1, 12):
        fix = "upgrade dbt and set `dbt_version: 1.12` in dcg.yml, or leave out --pointer"
        raise DcgError("the latest-version pointer needs dbt 1.12", fix)
    for version in (v for v in family.versions if v.table.lower() == family.name.lower()):
        cause = f"the pointer would be called {family.name}, which is the table of {version.label}"
        raise DcgError(
            cause, f"run `dcg promote --pointer` again once v{version.number} is retired"
        )


def _make_latest(work: Work, family: Family, new: Version, pointer: bool) -> None:
    pointer = pointer or family.latest.interface.keys.latest_version_pointer
    for version in family.versions:
        if version.contract is None:
            continue
        with editing_contract(work.pending, version.contract) as editor:
            is_new = version is new
            otherwise = False if editor.keys(editor.data).get("latest") else None
            editor.set_keys(
                editor.node(version.interface.location),
                latest=is_new or otherwise,
                latest_version_pointer=(is_new and pointer) or None,
            )
            if is_new and version.contract.is_draft:
                editor.set_fact("status", "active")
    if family.found and family.lists(new.number):
        with editing_entry(work.pending, family.found.at) as entry:
            entry["latest_version"] = version_node(entry, new.number)["v"]
            if pointer and not new.contract:
                entry.setdefault("config", {})["latest_version_pointer"] = {"enabled": True}
