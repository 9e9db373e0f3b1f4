"""What it means for a subscriber that a table has a new address."""

from collections.abc import Mapping
from typing import NamedTuple

from dbt_contracts_gen.hub.layout import Pin
from dbt_contracts_gen.hub.pins import Subscription
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.records import replace

PARTS = ("database", "schema", "table")


class Move(NamedTuple):
    severity: Severity
    help: str
    pin: Pin  # it keeps the old address until the user has acted, so that every pull says so


def move_of(one: Subscription, to: Pin, stated: Mapping[str, str | None], *, splits: bool) -> Move:
    """`stated` has the parts of the address that the user gave, and that follow no pin.

    With `splits`, the table leaves the schema of the others in its dbt source.
    """
    was, source = one.entry.pinned, ".".join(one.source_key)
    moved = [part for part in PARTS if getattr(was, part) != getattr(to, part)]
    apart = f"give the table a new source with `dcg hub subscribe {one.label} --source NAME`"

    def is_at(pin: Pin, part: str) -> bool:
        return bool(own := stated[part]) and str(own).lower() == str(getattr(pin, part)).lower()

    def held(parts: list[str], fix: str) -> Move:
        kept = {part: getattr(was, part) for part in parts}
        return Move(Severity.ERROR, f"{fix}, then pull again", replace(to, **kept))

    if splits and (parts := [part for part in moved if part != "table"]):
        return held(parts, f"a dbt source has one schema, so {apart}")
    if parts := [part for part in moved if is_at(was, part) and not is_at(to, part)]:
        if one.entry.source.is_own and parts != ["table"]:
            whole = "if the whole source has moved, change its address in your own YAML"
            return held(parts, f"{whole}; if not, {apart}")
        return held(parts, f"give the source {source} its new address in {one.file}")
    if not all(stated[part] for part in moved):
        return Move(Severity.ERROR, "run `dcg generate`, and deploy that", to)
    if all(is_at(to, part) for part in moved):
        return Move(Severity.INFO, "", to)
    return Move(Severity.WARNING, f"{source} reads a copy elsewhere; update what loads it", to)
