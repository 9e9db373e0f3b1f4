"""A project's subscriptions, each with its own copy of the contract. Both files are committed."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from dbt_contracts_gen.contracts.editing import editing
from dbt_contracts_gen.governance.consumers import (
    AS_WRITTEN,
    NeedsEntry,
    read_of,
    refuse_newer_format,
)
from dbt_contracts_gen.hub.layout import PROJECT_NAME, TABLE_NAME, HubRead, Name, Number, Pin
from dbt_contracts_gen.hub.releases import read_release
from dbt_contracts_gen.model.consumer import Read
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.yamlio.data import as_mapping
from dbt_contracts_gen.yamlio.dumping import yaml_document
from dbt_contracts_gen.yamlio.loading import load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

PINS_FOLDER = ".dcg/hub"
_CONTRACT_ENDING = ".contract.yaml"
_HEADER = "# A subscription. `dcg hub pull` keeps `pinned` and the contract beside this file.\n"


class SourceEntry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Name
    database: str | None = None
    schema: str | None = None
    identifier: str | None = None
    is_own: bool = msgspec.field(default=False, name="own")  # the user's YAML says where it is


class SubscriptionFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = 1
    model: Name
    version: Number | None = None
    columns: tuple[str, ...] | None = None
    needs: NeedsEntry | None = None
    source: SourceEntry
    pinned: Pin


class Subscription(Struct, frozen=True):
    producer: str
    name: str  # of the table in the dbt source
    entry: SubscriptionFile
    release: Contract

    @property
    def file(self) -> str:
        return subscription_file(self.producer, self.name)

    @property
    def label(self) -> str:
        return f"{self.producer}/{ModelVersion(self.entry.model, self.entry.version)}"

    @property
    def source_key(self) -> tuple[str, str]:
        """As `source()` takes it."""
        return self.entry.source.name, self.name

    @property
    def identifier(self) -> str:
        """The table's name in this project's warehouse."""
        return self.entry.source.identifier or self.entry.pinned.table

    @property
    def for_hub(self) -> HubRead:
        entry = self.entry
        return HubRead(
            model=entry.model,
            version=entry.version,
            columns=entry.columns,
            needs=entry.needs,
            contract_version=entry.pinned.contract_version,
        )

    @property
    def read(self) -> Read:
        return read_of(self.for_hub, Location(self.file))


def is_table_name(name: str) -> bool:
    return bool(re.fullmatch(TABLE_NAME, name))


def subscription_file(producer: str, name: str) -> str:
    return f"{PINS_FOLDER}/{producer}/{name}.yml"


def read_subscriptions(tree: FileTree) -> tuple[Subscription, ...]:
    files = tree.files_under(PINS_FOLDER)
    own = (f for f in files if f.endswith((".yml", ".yaml")) and not f.endswith(_CONTRACT_ENDING))
    with located_errors(tree):
        found: dict[str, Subscription] = {}
        for one in (_read(tree, file) for file in own):
            if (other := found.setdefault(one.label, one)) is not one:
                cause = f"{one.label} is also subscribed to in {other.file}"
                raise DcgError(cause, "keep one of them", Location(one.file, ("model",)))
    return tuple(found.values())


def _read(tree: FileTree, file: str) -> Subscription:
    at = Location(file)
    folder, name = posixpath.split(file.removesuffix(".yml"))
    producer = folder.removeprefix(f"{PINS_FOLDER}/")
    if not (PROJECT_NAME.fullmatch(producer) and is_table_name(name)):
        fix = "remove it, and run `dcg hub subscribe`"
        raise DcgError(f"a subscription is named {subscription_file('PROJECT', 'TABLE')}", fix, at)
    data = load_yaml(read_text(tree, file) or "", file, AS_WRITTEN)
    refuse_newer_format(data, at)
    entry = convert(data, SubscriptionFile, at)
    path = _contract_file(file)
    if (text := tree.read(path)) is None:
        fix = f"restore it, or delete {file} to end the subscription"
        raise DcgError("the pinned contract is gone", fix, Location(path))
    release = read_release(text, path, entry.model, entry.version, entry.pinned)
    found = Subscription(producer, name, entry, release)
    _ = found.read  # a need that cannot be read must not get to the hub
    return found


def write_subscription(
    pending: PendingTree, file: str, keys: dict[str, Any], pin: Pin, contract: bytes | None
) -> None:
    """`keys` are laid over the file's. Its other keys and its comments stay.

    With no `contract`, the pinned one stays too.
    """
    pinned = msgspec.to_builtins(pin)
    if pending.read(file) is None:
        data = _laid_over({"format": 1}, keys) | {"pinned": pinned}
        pending.write(file, _HEADER + yaml_document(data))
    else:
        with editing(pending, file) as data:
            _laid_over(data, keys)["pinned"] = pinned
    path = _contract_file(file)
    # Git may have given the copy other line ends.
    if contract and (pending.read(path) or b"").splitlines() != contract.splitlines():
        pending.write(path, contract)


def _contract_file(file: str) -> str:
    return file.removesuffix(".yml") + _CONTRACT_ENDING


def _laid_over(data: dict[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    """None takes a key out."""
    for key, value in keys.items():
        if value is None:
            data.pop(key, None)
        elif not isinstance(value, Mapping):
            data[key] = value
        elif value:
            data[key] = _laid_over(as_mapping(data.get(key)), value)
    return data
