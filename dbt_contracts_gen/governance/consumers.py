"""Read the files in which consumers declare what they read and need."""

import posixpath
import re
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.system.git_tree import preload
from dbt_contracts_gen.yamlio.loading import Hints, load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

_Text = Annotated[str, Meta(min_length=1)]
# Every value here is a name, or is converted from its text, so `007` and `NULL` stay as written.
AS_WRITTEN = Hints(plain=lambda text: text or None)
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")
_APPROVER = re.compile(r"@[\w.-]+(?:/[\w.-]+)*|[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


class NeedsEntry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    freshness: str | None = None
    """The oldest that the newest row may be, such as `6h`."""
    max_null_percent: dict[str, Decimal] = field(default_factory=dict)
    """By column: the share of rows that may be null."""
    allowed_values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By column: every value that the consumer can handle."""


class ReadEntry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    model: _Text
    """The dbt model's name."""
    version: _Text | None = None
    """The dbt version. Default: whichever is latest."""
    columns: tuple[_Text, ...] | None = None
    """Default: any column may be read."""
    needs: NeedsEntry | None = None
    """What the consumer relies on."""


class ConsumerFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = 1
    name: str | None = None
    """Names the dbt exposure and the folder of approvals. Default: the file's name."""
    team: _Text
    """Who answers for it."""
    contact: _Text
    """An email address, or a channel."""
    type: Literal["application", "dashboard", "ml", "notebook", "analysis"] = "application"
    description: str | None = None
    url: str | None = None
    approvers: tuple[str, ...] = ()
    """Who may approve for it, as CODEOWNERS names them. Default: the contact's address."""
    reads: tuple[ReadEntry, ...]


def read_consumers(tree: FileTree, settings: Settings) -> tuple[Consumer, ...]:
    """Every declared consumer, by name. A missing folder holds none."""
    found: dict[str, Consumer] = {}
    with located_errors(tree):
        files = _consumer_files(tree, settings)
        preload(tree, files)
        for file in files:
            text = read_text(tree, file) or ""
            if not text.strip():
                raise DcgError(
                    "the file is empty", "declare a consumer, or remove it", Location(file)
                )
            data = load_yaml(text, file, AS_WRITTEN)
            if data is None:  # all commented out
                continue
            consumer = _consumer(data, Location(file))
            other = found.setdefault(consumer.name.lower(), consumer)
            if other is not consumer:
                cause = f"the consumer `{consumer.name}` is also declared in {other.file}"
                raise DcgError(cause, "give each its own `name`", Location(file, ("name",)))
    return tuple(found[name] for name in sorted(found))


def refuse_newer_format(data: Any, at: Location) -> None:
    if isinstance(data, dict) and str(data.get("format", 1)) != "1":
        cause = f"this release cannot read `format: {data['format']}`"
        raise DcgError(cause, "write `format: 1`, or upgrade dbt-contracts-gen", at.child("format"))


def read_duration(text: str, at: Location) -> timedelta:
    if (duration := parse_duration(text)) is None:
        raise DcgError(f"`{text}` is not a length of time", "write it as `6h`, `90d` or `P3M`", at)
    return duration


def is_approver(text: str) -> bool:
    return _APPROVER.fullmatch(text) is not None


def check_approvers(approvers: tuple[str, ...], at: Location) -> None:
    for index, approver in enumerate(approvers):
        if not is_approver(approver):
            fix = 'write "@user", "@organisation/team" or an email address'
            raise DcgError(f"CODEOWNERS cannot name `{approver}`", fix, at.child(index))


def _consumer_files(tree: FileTree, settings: Settings) -> list[str]:
    files: list[str] = []
    for path in settings.impact.consumer_paths:
        inside = tree.files_under(path) if tree.holds(path) else [path]
        for file in (f for f in inside if f == path or f.lower().endswith((".yml", ".yaml"))):
            if not tree.holds(file):
                at = Location(SETTINGS_FILE, ("impact", "consumers"))
                raise DcgError(f"{file} is outside the repository", "keep consumers in it", at)
            files.append(file)
    return list(dict.fromkeys(files))


def _consumer(data: Any, at: Location) -> Consumer:
    refuse_newer_format(data, at)
    entry = convert(data, ConsumerFile, at)
    name = entry.name or re.sub(r"[-. ]", "_", posixpath.splitext(posixpath.basename(at.file))[0])
    if not _NAME.fullmatch(name):
        fix = "set a `name` of letters, digits and underscores"
        raise DcgError(f"`{name}` cannot name a dbt exposure", fix, at.child("name"))
    check_approvers(entry.approvers, at.child("approvers"))
    return Consumer(
        name=name,
        team=entry.team,
        contact=entry.contact,
        reads=tuple(read_of(read, at.child("reads", i)) for i, read in enumerate(entry.reads)),
        type=entry.type,
        description=entry.description,
        url=entry.url,
        approvers=entry.approvers,
        file=at.file,
    )


def read_of(entry: ReadEntry, at: Location) -> Read:
    if not re.fullmatch(r"[\w-]+", entry.model):
        fix = "write the bare model name, and its version under `version`"
        raise DcgError(f"`{entry.model}` is not the name of a dbt model", fix, at.child("model"))
    version = entry.version and re.sub(r"^[vV](?=\d)", "", entry.version)
    if version and not re.fullmatch(r"[\w-]+(\.\d+)?", version):
        fix = "write the model's version, which is the contract's major, such as `1`"
        raise DcgError(f"`{version}` is no dbt version", fix, at.child("version"))
    needs, needs_at = entry.needs or NeedsEntry(), at.child("needs")
    for column, percent in needs.max_null_percent.items():
        if not percent.is_finite() or not 0 <= percent <= 100:
            place = needs_at.child("max_null_percent", column)
            raise DcgError(f"{percent} is no percentage", "write a number from 0 to 100", place)
    freshness = None
    if needs.freshness is not None:
        freshness = read_duration(needs.freshness, needs_at.child("freshness"))
    columns = entry.columns
    if columns is not None:
        # Whoever needs something of a column reads it.
        columns = tuple(dict.fromkeys((*columns, *needs.max_null_percent, *needs.allowed_values)))
    return Read(
        entry.model, version, columns, freshness, needs.max_null_percent, needs.allowed_values, at
    )
