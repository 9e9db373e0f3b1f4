"""Where each thing lies in the hub, and what its files hold.

Every name that becomes part of a path matches a pattern here, so none leads out of its folder.
"""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from dbt_contracts_gen.governance.consumers import ReadEntry, is_approver
from dbt_contracts_gen.model.semver import version_order
from dbt_contracts_gen.model.usage import Usage
from dbt_contracts_gen.model.versions import ModelVersion

FORMAT = 1
HUB_FILE = "dcg-hub.yml"
PROJECTS, POLICIES = "projects", "policies"
PROJECT_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,99}")

TABLE_NAME = r"\A[A-Za-z0-9_]{1,200}\Z"

Name = Annotated[str, Meta(pattern=TABLE_NAME)]
Number = Annotated[str, Meta(pattern=r"\A[0-9]{1,20}\Z")]
FileName = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_][A-Za-z0-9_.+-]{0,200}\Z")]


class HubFile(Struct, frozen=True):
    format: int
    approvers: tuple[str, ...] = ()  # who owns everything but the projects' folders


class ProjectFile(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    team: str
    contact: str | None = None
    approvers: tuple[str, ...] = ()
    repository: str | None = None  # its first commit
    policy: str | None = None  # what its `policy.extends` names in the hub

    @property
    def owners(self) -> list[str]:
        """Of its folder. A channel or a line break must not become a line of CODEOWNERS."""
        return list(filter(is_approver, self.approvers or [self.contact or ""]))


class Pin(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What may change about a table while its contract's version stays."""

    contract_version: str | None = None
    database: str | None = None
    schema: str | None = None
    table: str
    deprecation_date: date | None = None
    deprecated_columns: dict[str, date] = {}


class LastHealth(Struct, frozen=True):
    state: Literal["pass", "warn", "fail", "unknown"]
    last_run: Annotated[datetime, Meta(tz=True)]
    counts_until: date

    def state_on(self, today: date) -> str:
        return self.state if today <= self.counts_until else "unknown"


class Table(Pin, frozen=True, kw_only=True, omit_defaults=True):
    """One version of one published table."""

    name: Name
    version: Number | None = None
    is_latest: bool = False
    is_deprecated: bool = False  # with or without a date
    owner: str | None = None
    contract: FileName
    digest: str  # of the contract as it was last published, to spare reading it again
    health: LastHealth | None = None

    @property
    def label(self) -> str:
        return str(ModelVersion(self.name, self.version))

    @property
    def pin(self) -> Pin:
        return Pin(**{key: getattr(self, key) for key in Pin.__struct_fields__})


class TablesFile(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    commit: str | None = None  # of the project, so that a slower job cannot undo a later one
    committed_at: int = 0
    tables: tuple[Table, ...] = ()

    def versions(self, name: str) -> list[Table]:
        """The oldest first."""
        named = (table for table in self.tables if table.name == name)
        return sorted(named, key=lambda table: version_order(table.version))

    def find(self, name: str, version: str | None) -> Table | None:
        return version_among(self.versions(name), version)


def version_among(versions: Iterable[Table], version: str | None) -> Table | None:
    """A table that gains versions lives on in the first, and a source has only one."""
    return next((t for t in versions if t.version in (version, None) or not version), None)


class HubRead(ReadEntry, frozen=True, kw_only=True, forbid_unknown_fields=False):
    model: Name
    version: Number | None = None
    contract_version: str | None = None  # that the subscriber has pinned
    follows_latest: bool = False  # it has a cross-project `ref()` with no version, too

    @property
    def label(self) -> str:
        return str(ModelVersion(self.model, self.version))


class ReadsFile(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    reads: tuple[HubRead, ...] = ()


class ApprovalFile(Struct, frozen=True, kw_only=True):
    """Its name is the change's fingerprint, or the version that may retire."""

    format: int = FORMAT
    reason: str
    author: str
    readers: dict[str, str] = {}  # the project's own at the time, with a digest of what each read


class NoticesFile(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    sent: tuple[str, ...] = ()
    sending: dict[str, tuple[str, int]] = {}  # the run that has claimed each, and when


def project_file(project: str) -> str:
    return f"{PROJECTS}/{project}/project.json"


def tables_file(project: str) -> str:
    return f"{PROJECTS}/{project}/tables.json"


def contracts_folder(project: str) -> str:
    return f"{PROJECTS}/{project}/contracts"


def contract_file(project: str, table: Table) -> str:
    return f"{contracts_folder(project)}/{table.name}/{table.contract}"


def notices_file(project: str) -> str:
    return f"{PROJECTS}/{project}/notices.json"


def reads_folder(subscriber: str) -> str:
    return f"{PROJECTS}/{subscriber}/reads"


def reads_file(subscriber: str, producer: str) -> str:
    return f"{reads_folder(subscriber)}/{producer}.json"


def usage_folder(subscriber: str) -> str:
    return f"{PROJECTS}/{subscriber}/lineage"


def usage_file(subscriber: str, producer: str, read: HubRead) -> str:
    return f"{usage_folder(subscriber)}/{producer}/{read.label}.json"


def approvals_folder(subscriber: str) -> str:
    return f"{PROJECTS}/{subscriber}/approvals"


def approval_file(subscriber: str, producer: str, subject: str) -> str:
    return f"{approvals_folder(subscriber)}/{producer}/{subject}.json"


def encoded(content: Struct) -> bytes:
    """Indented, since people review these files."""
    return msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n"


def encoded_usage(usage: Usage) -> bytes | None:
    """With no reader, there is no file."""
    return encoded(usage) if usage.readers else None


def reads_in_order(reads: Iterable[HubRead]) -> bytes | None:
    """The content of a file of reads. With none, there is no file."""
    ordered = tuple(sorted(reads, key=lambda read: read.label))
    return encoded(ReadsFile(reads=ordered)) if ordered else None
