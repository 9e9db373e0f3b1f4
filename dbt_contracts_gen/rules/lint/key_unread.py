"""A key has no effect, because nothing reads it in that place.

If it was meant as a promise, the help says how the standard spells that. If it is a note of your
own, move it to `config` (`customProperties` in ODCS), or start its name with `x-`.
"""

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.rules import AnyRule, Rule

KEY_UNREAD: AnyRule = Rule("key-unread", severity=Severity.WARNING, doc=__doc__)


def unread_finding(key: str, fix: str, at: Location) -> Finding:
    message = f"`{key}` is not read here, so it has no effect"
    return KEY_UNREAD.finding(message, fix, at, facts=(at.file, *map(str, at.path)))
