"""Two sets of contracts. A contract is known by its id and its models, never by its file."""

from collections.abc import Callable, Iterator, Sequence

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.columns import same_words
from dbt_contracts_gen.compare.contract_changes import (
    NoticePeriodChanged,
    ServiceLevelChanged,
    TermsChanged,
)
from dbt_contracts_gen.compare.models import diff_models
from dbt_contracts_gen.model.contract import Contract, Server, ServiceLevel
from dbt_contracts_gen.model.interface import Interface, Owner
from dbt_contracts_gen.model.promises import Freshness
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import parse_version
from dbt_contracts_gen.model.versions import stated_latest

Pair = tuple[Contract, Contract]
_MORE_IS_BETTER = frozenset({"retention", "availability"})
_LESS_IS_BETTER = frozenset({"freshness", "latency", "frequency"})


def diff_contracts(
    before: Sequence[Contract], after: Sequence[Contract], adapter: str | None
) -> Iterator[c.Change]:
    yield from diff_models(interfaces_of(before), interfaces_of(after), adapter)
    for old, new in pair_contracts(before, after):
        yield from diff_agreement(old, new)


def interfaces_of(contracts: Sequence[Contract]) -> list[Interface]:
    """With `latest_version` wherever the contracts alone settle it."""
    interfaces = [interface for contract in contracts for interface in contract.interfaces]
    versions: dict[str, list[Interface]] = {}
    for interface in interfaces:
        versions.setdefault(interface.name, []).append(interface)
    stated = {
        name: stated_latest([version.as_candidate() for version in family])
        for name, family in versions.items()
    }
    latest = {name: found.version for name, found in stated.items() if found}
    return [replace(one, latest_version=latest.get(one.name)) for one in interfaces]


def models_in(contract: Contract) -> set[tuple[str, str | None]]:
    return {(interface.name, interface.version) for interface in contract.interfaces}


def pair_contracts(before: Sequence[Contract], after: Sequence[Contract]) -> list[Pair]:
    clues: tuple[Callable[[Contract], object], ...] = (
        lambda contract: (contract.id, _major(contract), contract.file),
        lambda contract: (contract.id, _major(contract)),
        lambda contract: frozenset(models_in(contract)) or contract.file,
        lambda contract: contract.id,
    )
    pairs: list[Pair] = []
    for clue in clues:
        waiting: dict[object, list[Contract]] = {}
        for contract in after:
            waiting.setdefault(clue(contract), []).append(contract)
        unpaired = []
        for contract in before:
            if partners := waiting.get(clue(contract)):
                pairs.append((contract, partners.pop(0)))
            else:
                unpaired.append(contract)
        before, after = unpaired, [contract for rest in waiting.values() for contract in rest]
    return pairs


def _major(contract: Contract) -> int | None:
    version = parse_version(contract.version)
    return max(version.major, 1) if version else None


def diff_agreement(old: Contract, new: Contract) -> Iterator[c.Change]:
    """Everything but the models."""
    for fact, key, was, now in (
        (c.Fact.ID, "id", old.id, new.id),
        (c.Fact.STATUS, "status", old.status, new.status),
        (c.Fact.OWNER, "owner", _owner(old.owner), _owner(new.owner)),
        (c.Fact.DESCRIPTION, "version", old.description, new.description),
        *_servers(old, new),
    ):
        if not same_words(was, now):
            at = new.location_of(key)
            yield c.FactChanged(model=None, at=at, contract=old, fact=fact, before=was, after=now)
    at = new.location_of("terms")
    for term in sorted({*old.terms, *new.terms}):
        was, now = old.terms.get(term), new.terms.get(term)
        if not same_words(was, now):
            yield TermsChanged(model=None, at=at, contract=old, term=term, before=was, after=now)
    old_days, new_days = (
        side.notice_period.days if side.notice_period else 0 for side in (old, new)
    )
    if old_days != new_days:
        yield NoticePeriodChanged(
            model=None, at=at, contract=old, before_days=old_days, after_days=new_days
        )
    yield from _service_levels(old, new)


def _owner(owner: Owner | None) -> str | None:
    parts = (owner.name, owner.contact, owner.email, owner.url) if owner else ()
    return ", ".join(dict.fromkeys(filter(None, parts))) or None


def _servers(old: Contract, new: Contract) -> Iterator[tuple[c.Fact, str, str, str | None]]:
    """A server that has only a new name is the same server."""
    now = {server.name: _address(server) for server in new.servers}
    known = {server.name for server in old.servers}
    renamed = [address for name, address in now.items() if name not in known]
    for server in old.servers:
        address, heir = _address(server), now.get(server.name)
        if heir is None and address in renamed:
            renamed.remove(address)
        elif heir != address:
            was = f"{server.name} ({address})"
            yield c.Fact.SERVER, "servers", was, heir and f"{server.name} ({heir})"


def _address(server: Server) -> str:
    return " ".join(filter(None, (server.type, server.database, server.schema, server.topic)))


def _service_levels(old: Contract, new: Contract) -> Iterator[c.Change]:
    before, after = _levels(old), _levels(new)
    staying = {name for i in new.interfaces for name in (i.name, i.logical_name)}
    for key in {**before, **after}:
        was, now = before.get(key), after.get(key)
        weaker = _is_weaker(was, now)
        if was and now and was == now and (weaker is False or same_words(was.text, now.text)):
            continue
        if was and (_is_promise(was, old) or (was.model and was.model not in staying)):
            continue  # the change to the model tells it
        if was or (now and not _is_promise(now, new)):
            at = (now and now.location) or new.location_of("version")
            yield ServiceLevelChanged(
                model=None, at=at, contract=old, before=was, after=now, weaker=weaker
            )


def _levels(contract: Contract) -> dict[tuple[str, str | None, str | None], ServiceLevel]:
    return {(level.name, level.model, level.column): level for level in contract.service_levels}


def _is_promise(level: ServiceLevel, contract: Contract) -> bool:
    return level.name == "freshness" and any(
        isinstance(promise.guarantee, Freshness) and promise.guarantee.max_age == level.duration
        for interface in contract.interfaces
        for promise in interface.promises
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
