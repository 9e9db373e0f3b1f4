"""Guarantees lost and gained, whichever constraint or test carries them on either side."""

import re
from collections.abc import Iterator, Sequence

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.claims import Claim, Strength, claims_of, fold
from dbt_contracts_gen.compare.guarantee_changes import (
    GuaranteeGained,
    GuaranteeLost,
    Loss,
    ValuesChanged,
)
from dbt_contracts_gen.compare.implication import implies
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.dbt_promise import SINGULAR_TEST
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import Kind


def diff_guarantees(
    before: Interface, after: Interface, columns: Sequence[c.Change], adapter: str | None
) -> Iterator[c.Change]:
    """`columns` is what changed among the columns, whose causes are not told twice."""
    if before.promises == after.promises:
        return
    old, new = _merged(claims_of(before, adapter)), _merged(claims_of(after, adapter))
    gained = [claim for claim in new if not _is_kept(claim, old, before)]
    removed = [change for change in columns if isinstance(change, c.ColumnRemoved)]
    told: list[Claim] = []
    heirs: list[p.Promise] = []
    # A key is told first, since it stands for its uniqueness and its not-nulls.
    for claim in sorted(old, key=lambda c: not isinstance(c.source.guarantee, p.PrimaryKey)):
        if _is_kept(claim, new, after) or _is_size(claim, before) or _went_along(claim, removed):
            continue
        if not any(_is_same_cause(claim, other) for other in told):
            change, heir = _loss(claim, new, gained, before, after)
            heirs += [heir.source] if heir else []
            yield change
        told.append(claim)
    yield from _gains([g for g in gained if g.source not in heirs], old, columns, before, after)


def _merged(claims: list[Claim]) -> list[Claim]:
    """Several lists of allowed values for one column allow only what they share."""
    merged: dict[object, Claim] = {}
    for claim in claims:
        values = claim.guarantee
        if not isinstance(values, p.AllowedValues):
            if claim not in merged or isinstance(claim.source.guarantee, p.PrimaryKey):
                merged[claim] = claim
            continue
        key = values.column, claim.strength, claim.filters, claim.tolerance
        earlier = merged.setdefault(key, claim).guarantee
        assert isinstance(earlier, p.AllowedValues)
        shared = tuple(value for value in values.values if value in earlier.values)
        merged[key] = replace(claim, guarantee=replace(values, values=shared))
    return sorted(merged.values(), key=lambda claim: (-claim.strength, len(claim.filters)))


def _as_strict(one: Claim, other: Claim) -> bool:
    return (
        one.strength >= other.strength
        and one.filters <= other.filters
        and one.tolerance <= other.tolerance
    )


def _is_kept(claim: Claim, others: Sequence[Claim], interface: Interface) -> bool:
    return _is_size(claim, interface) or any(
        _as_strict(other, claim) and implies(other.guarantee, claim.guarantee) for other in others
    )


def _is_size(claim: Claim, interface: Interface) -> bool:
    """A maximum length that the column's type states too, and that changes with the type."""
    limit = claim.guarantee
    return isinstance(limit, p.Length) and any(
        fold(path) == limit.column
        and column.type is not None
        and column.type.kind is Kind.TEXT
        and limit.maximum is not None
        and column.type.length == limit.maximum
        for path, column in interface.walk()
    )


def _mentions(claim: Claim, column: p.ColumnPath) -> bool:
    guarantee, column = claim.guarantee, fold(column)
    if any(path[: len(column)] == column for path in p.columns_of(guarantee)):
        return True
    text = guarantee.expression if isinstance(guarantee, p.RowRule) else ""
    return bool(re.search(rf"(?<![\w']){re.escape(p.dotted(column))}(?![\w'])", text))


def _went_along(claim: Claim, removed: Sequence[c.ColumnRemoved]) -> bool:
    """A key that loses a deprecated column is a break of its own: the other columns stay."""
    spans_columns = len(p.columns_of(claim.guarantee)) > 1
    return any(
        _mentions(claim, change.column) and not (spans_columns and change.deprecation_date)
        for change in removed
    )


def _is_same_cause(claim: Claim, told: Claim) -> bool:
    same_key = claim.source is told.source and isinstance(claim.source.guarantee, p.PrimaryKey)
    return same_key or (_as_strict(told, claim) and implies(told.guarantee, claim.guarantee))


def _loss(
    claim: Claim, new: Sequence[Claim], gained: Sequence[Claim], before: Interface, after: Interface
) -> tuple[c.Change, Claim | None]:
    """The change, and the claim that took this one's place."""
    named = p.columns_of(claim.source.guarantee) or p.columns_of(claim.guarantee)
    column = named[0] if len(named) == 1 else ()
    laxer = next((other for other in new if implies(other.guarantee, claim.guarantee)), None)
    heir = laxer or _successor(claim, new, gained)
    at = (heir and heir.source.location) or _place(column, after)
    was, now = claim.guarantee, heir and heir.guarantee
    if heir and isinstance(was, p.AllowedValues) and isinstance(now, p.AllowedValues):
        if _as_strict(heir, claim):
            added, dropped = _missing(now, was), _missing(was, now)
            return ValuesChanged(
                model=before, at=at, column=column, added=added, removed=dropped
            ), heir
        laxer = heir
    loss = Loss.UNCHECKED if laxer else Loss.LOOSENED if heir else Loss.DROPPED
    lost = GuaranteeLost(model=before, at=at, column=column, before=claim, after=heir, loss=loss)
    return lost, heir


def _successor(claim: Claim, new: Sequence[Claim], gained: Sequence[Claim]) -> Claim | None:
    was = claim.guarantee
    if isinstance(claim.source.guarantee, p.PrimaryKey):
        return next((o for o in new if isinstance(o.source.guarantee, p.PrimaryKey)), None)
    looser = (other for other in new if implies(was, other.guarantee))
    alike = (other for other in gained if _same_topic(was, other.guarantee))
    found = next((o for o in looser if type(o.guarantee) is type(was)), None) or next(alike, None)
    if isinstance(was, p.Opaque) and was.kind.startswith(SINGULAR_TEST):
        return found or next(iter(gained), None)
    return found


def _same_topic(one: p.Guarantee, other: p.Guarantee) -> bool:
    match one, other:
        case p.Opaque(), p.Opaque() if one.kind != other.kind:
            return False
        case p.Metric(), p.Metric() if one.metric != other.metric:
            return False
        case p.Range() | p.Length(), _:
            return False  # a bound on the other side is no successor
    return type(one) is type(other) and p.columns_of(one) == p.columns_of(other)


def _missing(values: p.AllowedValues, among: p.AllowedValues) -> tuple[str, ...]:
    return tuple(str(value) for value in values.values if value not in among.values)


def _place(column: p.ColumnPath, interface: Interface) -> Location | None:
    found = (col.location for path, col in interface.walk() if fold(path) == fold(column))
    return next(found, None) or interface.location


def _gains(
    gained: Sequence[Claim],
    old: Sequence[Claim],
    columns: Sequence[c.Change],
    before: Interface,
    after: Interface,
) -> Iterator[c.Change]:
    added = [change.column for change in columns if isinstance(change, c.ColumnAdded)]
    renamed = [
        (*change.column[:-1], change.renamed_to)
        for change in columns
        if isinstance(change, c.ColumnRemoved) and change.renamed_to
    ]
    old_values = {
        claim.guarantee.column: claim.guarantee
        for claim in reversed(old)
        if isinstance(claim.guarantee, p.AllowedValues)
    }
    told: list[Claim] = []
    for claim in sorted(gained, key=lambda c: not isinstance(c.source.guarantee, p.PrimaryKey)):
        repeats = any(_is_same_cause(claim, other) for other in told)
        told.append(claim)
        if repeats or _is_size(claim, after) or any(_mentions(claim, path) for path in renamed):
            continue
        named = p.columns_of(claim.source.guarantee) or p.columns_of(claim.guarantee)
        column = named[0] if len(named) == 1 else ()
        at = claim.source.location or _place(column, after)
        now, was = claim.guarantee, old_values.get(fold(column))
        if was and isinstance(now, p.AllowedValues) and (dropped := _missing(was, now)):
            if claim.strength is not Strength.ADVISORY:
                yield ValuesChanged(model=before, at=at, column=column, added=(), removed=dropped)
            continue
        is_new = any(_mentions(claim, path) for path in added)
        yield GuaranteeGained(model=before, at=at, column=column, after=claim, on_new_column=is_new)
