"""Have dbt parse what `generate` is about to write, where only dbt can tell what it will mean."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache

from dbt_contracts_gen.adoption.effects import Effects
from dbt_contracts_gen.adoption.obstacles import line_in_the_way
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.parsing import ParseError
from dbt_contracts_gen.dbt_project.slices.extent import Extent
from dbt_contracts_gen.generation.plan import Plan
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.project import ModelFile
from dbt_contracts_gen.project.macros import macros_that_configure
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.sql.calls import calls_in_file
from dbt_contracts_gen.sql.macros import calls_any
from dbt_contracts_gen.system.pending import FileChange, PendingTree

# In a model's own `config()` these win over what we write. One with no name is a whole mapping.
_OVERRIDING = ("contract", "enabled", None)


class Unproved(Exception):
    """dbt could not be asked. The text says why."""


def proved_plan(
    project: Project, make_plan: Callable[[Mapping[str, str]], Plan]
) -> tuple[Plan, str]:
    """With the proof, which an ordinary rerun lacks.

    `make_plan` takes the tables that dbt names otherwise than their models.
    """
    plan = make_plan({})
    taken = _taken_over(project, plan)
    if not (taken or _is_in_doubt(project, plan)):
        return plan, ""
    try:
        effects = _effects(project, plan, taken)
        if tables := effects.tables_named_by_a_macro():
            plan = make_plan(tables)
            effects = _effects(project, plan, taken)
    except Unproved as reason:
        return plan, f"Nothing was proved, because {reason}."
    return plan, effects.checked()


def _taken_over(project: Project, plan: Plan) -> set[str]:
    """The models that were there before, and get their first contract."""
    found = (
        (name, project.properties.entries.get(("models", name))) for name in plan.edited_models
    )
    new = (name for name, entry in found if not (entry and entry.record))
    return {name for name in new if any(project.tree.read(f.path) for f in _files_of(name, plan))}


def _files_of(name: str, plan: Plan) -> list[ModelFile]:
    existing = plan.facts.models.get(name)
    return list(existing.files.values()) if existing else []


def _is_in_doubt(project: Project, plan: Plan) -> bool:
    """Whether an edited model gets config in a way that reading its files cannot follow."""
    macros = cache(lambda: macros_that_configure(project))
    for file in (file for name in plan.edited_models for file in _files_of(name, plan)):
        code = project.text(file.path)
        given = {
            a.name for call in calls_in_file(file.path, code, "config") for a in call.arguments
        }
        is_allowed = file.on_schema_change in ("fail", "append_new_columns")
        is_refused = (
            file.materialized == "incremental" and "on_schema_change" in given and not is_allowed
        )
        if (
            file.is_computed
            or given.intersection(_OVERRIDING)
            or is_refused
            or calls_any(code, macros())
        ):
            return True
    return False


def _effects(project: Project, plan: Plan, taken: set[str]) -> Effects:
    before, after = parsed_around(project, plan.changes, plan.edited_models)
    return Effects(project, plan, taken, before, after)


def parsed_around(
    project: Project, changes: Collection[FileChange], models: Collection[str]
) -> tuple[Manifest, Manifest]:
    """Before and after the changes. Raises `Unproved` if dbt cannot parse the project as it is."""
    result = PendingTree(project.tree)
    result.include(changes)
    try:
        parser = project.production_parser()
        old, new = parser.inputs(project.tree), parser.inputs(result)
        try:
            parsed = parser.both(old, new, Extent(frozenset(models)))
        except ParseError as error:
            parser.whole(project.tree)
            refusal = error
        else:
            return parsed.base, parsed.head
    except ParseError as error:
        raise Unproved(f"dbt cannot parse the project as it is: {_gist(error)}") from None
    except DcgError as error:
        raise Unproved(error.cause) from None
    said = refusal.cause.partition("\n")[2]
    words = set(re.findall(r"\w+", said))
    at = line_in_the_way(project, sorted(words.intersection(models) or models), words)
    fix = "change what dbt objects to; no file was changed"
    raise DcgError(f"dbt would no longer parse the project:\n{said}", fix, at)


def _gist(error: ParseError) -> str:
    lines = [line.lstrip(" |") for line in error.cause.splitlines()[1:4]]
    return " ".join(lines)[:200].rstrip(". ")
