"""Guarantees lost and gained, whichever constraint or test carries them on either side."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.claim_index import Claims
from dbt_contracts_gen.compare.claims import Claim, Strength, claims_of, fold
from dbt_contracts_gen.compare.engine_checks import Meanings
from dbt_contracts_gen.compare.guarantee_changes import (
    GuaranteeGained,
    GuaranteeLost,
    Loss,
    ValuesChanged,
)
from dbt_contracts_gen.compare.implication import implies
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.dbt_promise import SINGULAR_TEST
from dbt_contracts_gen.model.graph import words
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import Kind

Columns = Mapping[p.ColumnPath, Column]  # by the folded path


def diff_guarantees(
    before: Interface, after: Interface, columns: Sequence[c.Change], adapter: str | None
) -> Iterator[c.Change]:
    """`columns` is what changed among the columns, whose causes are not told twice."""
    if (before.promises, before.engine_checks) == (after.promises, after.engine_checks):
        return
    written = (replace(side, promises=side.written_promises) for side in (before, after))
    old, new = (Claims(_merged(claims_of(side, adapter))) for side in written)
    meant, means = (Meanings(side, adapter, _follows) for side in (before, after))
    was, now = _by_path(before), _by_path(after)
    gained = Claims(claim for claim in new if not _is_kept(claim, old, was))
    removed = {fold(one.column): one for one in columns if isinstance(one, c.ColumnRemoved)}
    told, heirs = _Told(), set[p.Promise]()
    # A key is told first, since it stands for its uniqueness and its not-nulls.
    for claim in sorted(old, key=lambda c: not isinstance(c.source.guarantee, p.PrimaryKey)):
        if _is_kept(claim, new, now) or _is_size(claim, was) or _went_along(claim, removed):
            continue
        if not means.hold(claim) and told.is_news(claim):
            change, heir = _loss(claim, new, gained, before, now, after.location)
            heirs.update([heir.source] if heir else [])
            yield change
    news = [claim for claim in gained if claim.source not in heirs and not meant.hold(claim)]
    yield from _gains(news, list(old), columns, before, now, after.location)


def _by_path(interface: Interface) -> Columns:
    return {fold(path): column for path, column in reversed(list(interface.walk()))}


class _Told:
    def __init__(self) -> None:
        self._claims, self._keys = Claims(), set[int]()

    def is_news(self, claim: Claim) -> bool:
        """It is not, if it is a part of a key that was told, or follows from what was."""
        is_known = id(claim.source) in self._keys or _follows(claim, self._claims)
        self._claims.add(claim)
        if isinstance(claim.source.guarantee, p.PrimaryKey):
            self._keys.add(id(claim.source))
        return not is_known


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


def _follows(claim: Claim, others: Claims) -> bool:
    near = others.near(claim)
    return any(_as_strict(one, claim) and implies(one.guarantee, claim.guarantee) for one in near)


def _is_kept(claim: Claim, others: Claims, columns: Columns) -> bool:
    return _is_size(claim, columns) or _follows(claim, others)


def _is_size(claim: Claim, columns: Columns) -> bool:
    """A maximum length that the column's type states too, and that changes with the type."""
    limit = claim.guarantee
    if not isinstance(limit, p.Length) or limit.maximum is None or limit.column not in columns:
        return False
    type_ = columns[limit.column].type
    return type_ is not None and type_.kind is Kind.TEXT and type_.length == limit.maximum


def _mentioned(claim: Claim, paths: Collection[p.ColumnPath]) -> list[p.ColumnPath]:
    """Which of these folded paths it is about, or has a field of."""
    guarantee = claim.guarantee
    if isinstance(guarantee, p.RowRule):
        text = guarantee.expression
        named = ((path, p.dotted(path)) for path in paths if path[0] in text)
        return [
            path
            for path, name in named
            if re.search(rf"(?<![\w']){re.escape(name)}(?![\w'])", text)
        ]
    starts = (path[:size] for path in p.columns_of(guarantee) for size in range(1, len(path) + 1))
    return [start for start in starts if start in paths]


def _went_along(claim: Claim, removed: Mapping[p.ColumnPath, c.ColumnRemoved]) -> bool:
    """A key that loses a deprecated column is a break of its own: the other columns stay."""
    spans_columns = len(p.columns_of(claim.guarantee)) > 1
    gone = (removed[path] for path in _mentioned(claim, removed))
    return any(not (spans_columns and change.deprecation_date) for change in gone)


def _loss(
    claim: Claim,
    new: Claims,
    gained: Claims,
    before: Interface,
    after: Columns,
    table: Location | None,
) -> tuple[c.Change, Claim | None]:
    """The change, and the claim that took this one's place."""
    named = p.columns_of(claim.source.guarantee) or p.columns_of(claim.guarantee)
    column = named[0] if len(named) == 1 else ()
    laxer = next(
        (other for other in new.near(claim) if implies(other.guarantee, claim.guarantee)), None
    )
    heir = laxer or _successor(claim, new, gained, after)
    at = (heir and heir.source.location) or _place(column, after) or table
    was, now = claim.guarantee, heir and heir.guarantee
    if heir and isinstance(was, p.AllowedValues) and isinstance(now, p.AllowedValues):
        if _as_strict(heir, claim):
            added, dropped = _missing(now, was), _missing(was, now)
            return ValuesChanged(
                model=before, at=at, column=column, added=added, removed=dropped
            ), heir
        laxer = heir
    loss = Loss.UNCHECKED if laxer else Loss.LOOSENED if heir else Loss.DROPPED
    is_rule = isinstance(was, p.RowRule)
    felt = tuple(sorted(_columns_named(claim, after))) if is_rule else ()
    lost = GuaranteeLost(
        model=before, at=at, column=column, before=claim, after=heir, loss=loss, felt_in=felt
    )
    return lost, heir


def _successor(claim: Claim, new: Claims, gained: Claims, columns: Columns) -> Claim | None:
    was = claim.guarantee
    if isinstance(claim.source.guarantee, p.PrimaryKey):
        return next((o for o in new if isinstance(o.source.guarantee, p.PrimaryKey)), None)
    looser = (other for other in new.near(claim) if implies(was, other.guarantee))
    near = gained if isinstance(was, p.RowRule) else gained.near(claim)
    alike = (other for other in near if _same_topic(was, other.guarantee))
    found = next((o for o in looser if type(o.guarantee) is type(was)), None) or next(alike, None)
    if isinstance(was, p.Opaque) and was.kind.startswith(SINGULAR_TEST) and not found:
        # It may have been rewritten as any test on the columns that it names.
        named = _columns_named(claim, columns)
        return next((o for o in gained if named and named <= _columns_named(o, columns)), None)
    return found


def _columns_named(claim: Claim, columns: Columns) -> set[str]:
    guarantee = claim.guarantee
    text = " ".join(str(getattr(guarantee, key, "")) for key in ("expression", "query", "detail"))
    named = {word for word in words(text) if (word,) in columns}
    return named | {path[0] for path in p.columns_of(guarantee)}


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


def _place(column: p.ColumnPath, columns: Columns) -> Location | None:
    found = columns.get(fold(column))
    return found.location if found else None


def _gains(
    gained: Sequence[Claim],
    old: Sequence[Claim],
    columns: Sequence[c.Change],
    before: Interface,
    after: Columns,
    table: Location | None,
) -> Iterator[c.Change]:
    added = {fold(change.column) for change in columns if isinstance(change, c.ColumnAdded)}
    renamed = {
        fold((*change.column[:-1], change.renamed_to))
        for change in columns
        if isinstance(change, c.ColumnRemoved) and change.renamed_to
    }
    old_values = {
        claim.guarantee.column: claim.guarantee
        for claim in reversed(old)
        if isinstance(claim.guarantee, p.AllowedValues)
    }
    told = _Told()
    for claim in sorted(gained, key=lambda c: not isinstance(c.source.guarantee, p.PrimaryKey)):
        if not told.is_news(claim) or _is_size(claim, after) or _mentioned(claim, renamed):
            continue
        named = p.columns_of(claim.source.guarantee) or p.columns_of(claim.guarantee)
        column = named[0] if len(named) == 1 else ()
        at = claim.source.location or _place(column, after) or table
        now, was = claim.guarantee, old_values.get(fold(column))
        if was and isinstance(now, p.AllowedValues) and (dropped := _missing(was, now)):
            if claim.strength is not Strength.ADVISORY:
                yield ValuesChanged(model=before, at=at, column=column, added=(), removed=dropped)
            continue
        is_new = bool(_mentioned(claim, added))
        yield GuaranteeGained(model=before, at=at, column=column, after=claim, on_new_column=is_new)
