"""Two contracts' service levels and notice periods, table by table and by what they mean."""

from collections.abc import Iterator
from datetime import timedelta

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.columns import same_words
from dbt_contracts_gen.compare.contract_changes import NoticePeriodChanged, ServiceLevelChanged
from dbt_contracts_gen.model.contract import Contract, ServiceLevel
from dbt_contracts_gen.model.durations import is_same_period, parse_duration
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.promises import Freshness
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.schedules import comes_later, is_same_schedule

_MORE_IS_BETTER = frozenset({"retention", "availability"})
_LESS_IS_BETTER = frozenset({"freshness", "latency", "frequency"})


def diff_notice(old: Contract, new: Contract) -> Iterator[c.Change]:
    """The contract's period, and that of each model which has its own on either side."""
    now = {table.name: table for table in new.interfaces}
    pairs = ((table, now[table.name]) for table in old.interfaces if table.name in now)
    own = [
        (was, table) for was, table in pairs if was.keys.notice_period or table.keys.notice_period
    ]
    for was, table in ((None, None), *own):
        before, after = _notice(old, was), _notice(new, table)
        is_told = was and (before, after) == (_notice(old, None), _notice(new, None))
        if before.days != after.days and not (is_same_period(before, after) or is_told):
            at = table.location if table else new.location_of("terms")
            yield NoticePeriodChanged(
                model=was, at=at, contract=old, before_days=before.days, after_days=after.days
            )


def _notice(contract: Contract, table: Interface | None) -> timedelta:
    own = parse_duration(table.keys.notice_period or "") if table else None
    return own if own is not None else contract.notice_period or timedelta(0)


def diff_service_levels(old: Contract, new: Contract) -> Iterator[c.Change]:
    before, after = _levels(old), _levels(new)
    staying = {name for i in new.interfaces for name in (i.name, i.logical_name)}
    for key in {**before, **after}:
        was, now = before.get(key), after.get(key)
        # A table with no level of its own has the contract's.
        general = key[0], None, None
        if key[1] and not key[2]:
            was, now = was or before.get(general), now or after.get(general)
        elif (
            key == general
            and not now
            and new.interfaces
            and all((key[0], t.name, None) in after for t in new.interfaces)
        ):
            continue
        weaker = _is_weaker(was, now)
        if was and now and _is_same(was, now) and was.until not in (None, now.until):
            weaker = None
            was, now = (
                replace(one, text=f"{one.text} until {one.until or 'no column'}")
                for one in (was, now)
            )
        elif was and now and _is_same(was, now):
            if is_same_schedule(was.cron or "", now.cron or ""):
                continue
            weaker = comes_later(was.cron, now.cron or "") if was.cron else False
            was, now = (
                replace(one, text=f"{one.text} at `{one.cron}`") if one.cron else one
                for one in (was, now)
            )
        if was and (_is_promise(was, old) or (was.model and was.model not in staying)):
            continue  # the change to the model tells it
        if was or (now and not _is_promise(now, new)):
            at = (now and now.location) or new.location_of("version")
            yield ServiceLevelChanged(
                model=None, at=at, contract=old, before=was, after=now, weaker=weaker
            )


def _is_same(was: ServiceLevel, now: ServiceLevel) -> bool:
    if was.duration is not None and now.duration is not None:
        shorter = was if was.duration < now.duration else now
        is_in_months = "m" in shorter.text.lower().partition("t")[0]  # as in P6M or 6 months
        return was.duration == now.duration or (
            is_in_months and is_same_period(was.duration, now.duration)
        )
    if was.percent is not None and now.percent is not None:
        return was.percent == now.percent
    return same_words(was.text, now.text)


def _levels(contract: Contract) -> dict[tuple[str, str | None, str | None], ServiceLevel]:
    return {(level.name, level.model, level.column): level for level in contract.service_levels}


def _is_promise(level: ServiceLevel, contract: Contract) -> bool:
    return level.name == "freshness" and any(
        isinstance(promise.guarantee, Freshness) and promise.guarantee.max_age == level.duration
        for interface in contract.interfaces
        for promise in interface.written_promises
    )


def _is_weaker(was: ServiceLevel | None, now: ServiceLevel | None) -> bool | None:
    if was is None:
        return False
    if now is None:
        measured = was.percent is not None or was.duration is not None
        return True if measured or was.name in _MORE_IS_BETTER | _LESS_IS_BETTER else None
    if was.percent is not None and now.percent is not None and was.name != "errorrate":
        return now.percent < was.percent
    if was.duration is None or now.duration is None:
        return None
    return (
        now.duration < was.duration if was.name in _MORE_IS_BETTER else now.duration > was.duration
    )
