"""The page that tells a version's readers how to move to the next."""

import re
from datetime import date
from typing import Any

from dbt_contracts_gen.lifecycle.family import Version
from dbt_contracts_gen.lifecycle.succession import ColumnMapping, Succession
from dbt_contracts_gen.model.interface import Column


def guide_path(model: str, version: str) -> str:
    """`version` is the one to move to."""
    return f"docs/migrations/{model}_v{version}.md"


def guide_context(succession: Succession, old: Version, new: Version, day: date) -> dict[str, Any]:
    changed = (
        mapped for mapped in succession.mappings if not mapped.is_unchanged or mapped.is_given
    )
    rows = [(_cell(mapped.old), _cell(mapped.new), _advice(mapped)) for mapped in changed]
    rows += [("", _cell(column), "New.") for column in succession.added]
    owner = new.interface.owner or old.interface.owner
    ways = (owner.name, owner.contact, owner.email, owner.url) if owner else ()
    return {
        "model": old.interface.name,
        "old": old.number,
        "new": new.number,
        "old_table": old.table,
        "new_table": new.table,
        "date": day.isoformat(),
        "rows": rows,
        "changes_rows": succession.changes_rows,
        "lost": list(map(_code, succession.lost_promises)),
        "contact": ", ".join(_text(way) for way in ways if way),
    }


def _advice(mapped: ColumnMapping) -> str:
    if mapped.is_given:
        return f"The old value is {_code(mapped.expression or '')}."
    if mapped.new is None:
        return "Stop reading it."
    if mapped.expression is None:
        return "Its type, meaning or formula changed: check each use."
    return "Use the new name." if mapped.new.type == mapped.old.type else "Allow for the new type."


def _cell(column: Column | None) -> str:
    if column is None:
        return ""
    about = ", ".join(str(fact) for fact in (column.type, column.keys.unit) if fact)
    return _code(column.name) + (f" ({_text(about)})" if about else "")


def _code(text: str) -> str:
    line = _harmless(text).replace("|", "\\|")
    return f"`` {line} ``" if "`" in line else f"`{line}`"


def _text(text: str) -> str:
    return re.sub(r"[\\`*\[\]|<>]", r"\\\g<0>", _harmless(text))


def _harmless(text: str) -> str:
    """One line, with no Jinja tag: dbt looks for doc blocks in Markdown files."""
    return re.sub(r"\{(?=[{%#])", "{ ", " ".join(text.split()).replace("``", "` `"))
