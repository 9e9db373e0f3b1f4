"""Two sets of contracts. A contract is known by its id and its models, never by its file."""

from collections.abc import Callable, Iterator, Sequence

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.columns import same_words
from dbt_contracts_gen.compare.contract_changes import (
    TermsChanged,
)
from dbt_contracts_gen.compare.models import diff_models
from dbt_contracts_gen.compare.service_levels import diff_notice, diff_service_levels
from dbt_contracts_gen.model.contract import Contract, Server
from dbt_contracts_gen.model.interface import Interface, Owner
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import parse_version
from dbt_contracts_gen.model.versions import stated_latest

Pair = tuple[Contract, Contract]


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
        lambda contract: (contract.id, major_of(contract), contract.file),
        lambda contract: (contract.id, major_of(contract)),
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


def major_of(contract: Contract) -> int | None:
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
    yield from diff_notice(old, new)
    yield from diff_service_levels(old, new)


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
