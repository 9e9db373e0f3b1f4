"""What reading SQL may come to, for code that must not wait for the parser to load."""

from collections.abc import Mapping

from msgspec import Struct, field


class Unresolved(Exception):
    """We cannot tell which columns are read. The text says why."""


class QueryEdit(Struct, frozen=True):
    """Column names are in lower case. With no `doubt`, all else is proved the same."""

    renamed: Mapping[str, str] = field(default_factory=dict)  # the same value under a new name
    recomputed: frozenset[str] = frozenset()  # the same name for another value
    changes_rows: bool = False
    doubt: str | None = None  # why any column or row may differ
    is_unread: bool = False  # the code changed where we cannot see, so even `recomputed` is a guess


# A table's name, where it starts and ends in the query, and whether it can do without an alias.
Mention = tuple[str, int, int, bool]


class Place(Struct, frozen=True):
    """A line of `source`, which is all of the file or a part of it, such as one macro."""

    file: str
    source: str = ""
    line: int | None = None
    keys: tuple[str, ...] = ()  # in a YAML file


class Cause(Struct, frozen=True):
    """One edited piece of a model. `old` or `new` is None for one that was added or removed."""

    model: str
    piece: str  # such as "the filter" or "column amount"
    old: str | None
    new: str | None
    place: Place


UNLISTED = "the query gives it, and the contract does not list it"  # a break's problem


class Break(Struct, frozen=True):
    column: str | None
    problem: str
    causes: tuple[Cause, ...]
    is_of_contract: bool = False  # the contract was edited, and the query was not


class Unread(Struct, frozen=True):
    model: str
    reason: str
    place: Place


class Verdict(Struct, frozen=True):
    """What the edits do to one model. With nothing set, it is proved the same."""

    breaks: tuple[Break, ...] = ()
    rows: tuple[Cause, ...] = ()
    values: Mapping[str, tuple[Cause, ...]] = field(default_factory=dict)  # by column
    unread: tuple[Unread, ...] = ()
    edits: str = ""  # a digest of the lines that were edited upstream


class Crossed(Struct, frozen=True):
    """A branch of a union that has the first one's columns in another order."""

    first: tuple[str, ...]
    other: tuple[str, ...]
    place: Place
    is_mended: bool = False  # the base had it, and putting it right moved only equal values


class CheckFault(Struct, frozen=True):
    """Why a quality check's query would not give one number."""

    cause: str
    fix: str
    is_certain: bool = True
    is_about_project: bool = False  # the contract alone cannot tell
