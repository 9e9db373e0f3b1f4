"""What can differ between two schemas of a topic, beyond the table that they fill."""

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.model.promises import ColumnPath
from dbt_contracts_gen.model.wire import Mode


class Unreadable(Change, frozen=True, kw_only=True):
    mode: Mode
    is_backward: bool
    problem: str  # with {reader} and {writer}
    earlier: str  # how to call the version that it clashes with

    @property
    def reason(self) -> str:
        sides = ("the new schema", self.earlier)
        reader, writer = sides if self.is_backward else reversed(sides)
        return self.problem.replace("{reader}", reader).replace("{writer}", writer)


class DefaultFillsOldRecords(Change, frozen=True, kw_only=True):
    """A new field whose default is a value and not null."""

    default: str
    replaces: ColumnPath | None  # a field that went as this one came


class EncodingChanged(Change, frozen=True, kw_only=True):
    """The same bytes stand for another value."""

    before: str
    after: str
