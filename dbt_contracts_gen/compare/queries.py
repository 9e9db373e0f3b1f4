"""What an edit did to the query of a guarded model, for the rules to judge."""

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.sql.answers import Cause


class QueryChange(Change, frozen=True, kw_only=True):
    causes: tuple[Cause, ...] = ()
    edits: str = ""  # a digest of the edited lines that reach the model

    @property
    def details(self) -> tuple[tuple[str, str], ...]:
        lines = []
        for cause in self.causes[:3]:
            verb = (
                "edited"
                if bool(cause.old) == bool(cause.new)
                else "added"
                if cause.new
                else "removed"
            )
            lines.append((verb, f"{cause.piece} in {cause.model}"))
            sides = ("was", cause.old), ("now", cause.new)
            lines += ((label, f"`{text}`") for label, text in sides if text)
        if self.causes[3:]:
            models = dict.fromkeys(cause.model for cause in self.causes[3:])
            lines.append(("edited", f"{len(self.causes) - 3} more in {', '.join(models)}"))
        return tuple(lines)


class QueryBroken(QueryChange, frozen=True, kw_only=True):
    problem: str


class RowsDiffer(QueryChange, frozen=True, kw_only=True):
    pass


class ValuesDiffer(QueryChange, frozen=True, kw_only=True):
    pass


class QueryUnread(QueryChange, frozen=True, kw_only=True):
    unread: str  # the model that could not be read: this one, or one upstream
    reason: str


class UnionCrossed(Change, frozen=True, kw_only=True):
    first: tuple[str, ...]
    other: tuple[str, ...]
    is_mended: bool
