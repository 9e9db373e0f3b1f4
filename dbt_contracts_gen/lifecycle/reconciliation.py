"""The dbt test that holds two versions to the same data while both are served."""

import re
from collections.abc import Collection
from typing import Any

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.dbt_project.layout import DbtProject
from dbt_contracts_gen.lifecycle.succession import ColumnMapping, Succession, identifier, keys_of
from dbt_contracts_gen.model.types import NESTED_KINDS, Kind

_INCOMPARABLE = NESTED_KINDS | {Kind.JSON, Kind.OTHER}
_NAME = re.compile(r"(?P<model>.+)_v(?P<old>[\w.]+)_agrees_with_v(?P<new>[\w.]+)\.sql")


def reconciliation_path(project: DbtProject, model: str, old: str, new: str) -> str:
    return f"{project.test_paths[0]}/dcg/{model}_v{old}_agrees_with_v{new}.sql"


def is_reconciliation(project: DbtProject, path: str, model: str = "", version: str = "") -> bool:
    """Of any model, or of this version of this one."""
    found = _NAME.fullmatch(path.removeprefix(f"{project.test_paths[0]}/dcg/"))
    if not found or not model:
        return bool(found)
    return found["model"] == model and version in (found["old"], found["new"])


def reconciliation_context(
    succession: Succession,
    types: dict[str, str],
    volatile: Collection[str],
    adapter: Adapter,
    *,
    keeps_history: bool,
) -> dict[str, Any] | None:
    """None when the versions have nothing in common to compare. `types` are the old version's."""
    comparable = {
        mapped.old.name: mapped
        for mapped in succession.mappings
        if mapped.expression
        and mapped.old.name.lower() not in volatile
        and not (mapped.old.type and mapped.old.type.kind in _INCOMPARABLE)
    }
    key = next((key for key in keys_of(succession.old) if comparable.keys() >= set(key)), ())
    as_new = {succession.renames.get(name, name) for name in key}
    is_still_key = bool(key) and any(set(other) <= as_new for other in keys_of(succession.new))
    is_regrained = succession.changes_rows and not is_still_key
    names = [*key, *(() if is_regrained else (name for name in comparable if name not in key))]
    if not names:
        return None
    return {
        "model": succession.old.name,
        "old": succession.old.version,
        "new": succession.new.version,
        "columns": [_sides(comparable[name], types[name], adapter) for name in names],
        "key": [identifier(comparable[name].old, adapter) for name in key],
        "only_warns": succession.edit.is_unread,
        "keys_only": is_regrained,
        "old_may_have_more": is_still_key and (keeps_history or succession.changes_rows),
        "new_may_have_more": is_still_key and succession.changes_rows,
    }


def old_value(mapped: ColumnMapping, data_type: str) -> str:
    """SQL for the old column over the new version's."""
    needs_cast = mapped.is_given or not mapped.new or mapped.new.type != mapped.old.type
    return (
        f"cast({mapped.expression} as {data_type})"
        if needs_cast and data_type
        else str(mapped.expression)
    )


def _sides(mapped: ColumnMapping, data_type: str, adapter: Adapter) -> dict[str, str]:
    name = identifier(mapped.old, adapter)
    old, new = name, old_value(mapped, data_type)
    if mapped.old.type and mapped.old.type.kind is Kind.FLOAT:
        # Floats that were reached by different sums differ in their last digits.
        old, new = (f"cast({side} as {{{{ dbt.type_numeric() }}}})" for side in (old, new))
    return {"name": name, "old": old, "new": new}
