"""What reading SQL may come to, for code that must not wait for the parser to load."""

from collections.abc import Mapping

from msgspec import Struct, field


class Unresolved(Exception):
    """We cannot tell which columns are read. The text says why."""


class QueryEdit(Struct, frozen=True):
    """Column names are in lower case. With no `doubt`, all else is proved the same."""

    renamed: Mapping[str, str] = field(default_factory=dict)  # the same value under a new name
    recomputed: frozenset[str] = frozenset()  # the same name for another value
    added: frozenset[str] = frozenset()
    changes_rows: bool = False
    doubt: str | None = None  # why any column or row may differ
    is_unread: bool = False  # the code changed where we cannot see, so even `recomputed` is a guess


# A table's name, where it starts and ends in the query, and whether it can do without an alias.
Mention = tuple[str, int, int, bool]
