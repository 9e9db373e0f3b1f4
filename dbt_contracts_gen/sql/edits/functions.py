"""Functions that a project creates in the warehouse, from a hook, a macro or dbt's `functions`."""

import re

from dbt_contracts_gen.model.graph import Macros, SqlFacts

_CREATE = re.compile(r"\bcreate\s+(?:\w+\s+){0,4}?(?:function|macro)\s+", re.IGNORECASE)
_NAME = re.compile(r"""(?:if not exists )?(?:(?:\{\{.*?\}\}|[\w"`-])+\.)*["`]?(\w+)""", re.I)


def edited_functions(old: Macros, new: Macros, before: SqlFacts, after: SqlFacts) -> set[str]:
    """In lower case. They are those whose definition on the base is no longer there."""
    was, now = _texts(old, before), _texts(new, after)
    gone = _definitions(was - now) - _definitions(now - was)
    return {found[1].lower() for found in map(_NAME.match, gone) if found}


def _texts(macros: Macros, facts: SqlFacts) -> set[str]:
    return {*facts.setup.values(), *(text for own in macros.values() for text in own.values())}


def _definitions(texts: set[str]) -> set[str]:
    return {" ".join(part.split()) for text in texts for part in _CREATE.split(text)[1:]}
