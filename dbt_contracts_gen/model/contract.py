"""A data contract, whichever format it was written in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from enum import Enum
from typing import Any

from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import Interface, Owner
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace

NOT_GENERATED_YET = "run `dcg generate` to write its tests"


class Standard(Enum):
    DCS = "dcs"
    ODCS = "odcs"
    AVRO = "avro"
    JSON_SCHEMA = "jsonschema"
    PROTOBUF = "protobuf"


@dataclass(frozen=True, slots=True)
class ServiceLevel:
    """`name` is availability, freshness, latency, retention, frequency, or the contract's word.

    Freshness, retention and latency of known columns are also promises of their interface.
    """

    name: str
    text: str = field(compare=False)  # the value as written
    duration: timedelta | None = None
    percent: Decimal | None = None
    model: str | None = None
    column: str | None = None
    location: Location | None = field(default=None, compare=False)
    cron: str | None = field(default=None, compare=False)  # where `text` does not hold it
    until: str | None = field(default=None, compare=False)  # the column at which a latency ends

    @property
    def is_promise(self) -> bool:
        """It names all that a test needs, and so is among its interface's promises."""
        has_ends = self.name in ("freshness", "retention") or (
            self.name == "latency" and self.until
        )
        return bool(has_ends and self.column and self.duration)


@dataclass(frozen=True, slots=True)
class Server:
    name: str
    type: str
    database: str | None = None
    schema: str | None = None
    topic: str | None = None
    location: Location | None = field(default=None, compare=False)
    format: str | None = field(default=None, compare=False)  # of a topic's records, in lower case


@dataclass(frozen=True, slots=True)
class Contract:
    id: str
    version: str | None  # as written
    file: str
    standard: Standard
    interfaces: tuple[Interface, ...] = ()
    title: str | None = None
    description: str | None = None
    status: str | None = None  # lower case
    owner: Owner | None = None
    domain: str | None = None
    tags: tuple[str, ...] = ()
    terms: Mapping[str, str] = field(default_factory=dict)  # usage, limitations, billing
    notice_period: timedelta | None = None
    service_levels: tuple[ServiceLevel, ...] = ()
    servers: tuple[Server, ...] = ()
    # Faults that the reader could work around.
    remarks: tuple[Finding, ...] = field(default=(), compare=False)
    # The file as loaded, for schema validation and for conversion between formats.
    document: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    # Other files that `$ref` pulled in.
    includes: tuple[str, ...] = field(default=(), compare=False)
    # It is another project's, from the hub, and that project may add columns at any time.
    is_pinned: bool = False

    @property
    def is_draft(self) -> bool:
        return self.status in ("draft", "proposed", "development", "in development")

    def without_derived(self) -> "Contract":
        """As generated files of format 1 hold it: with no test for any derived promise."""
        tables = (
            replace(
                table,
                promises=(
                    *(one for one in table.promises if not one.derived),
                    *(replace(check, gap=NOT_GENERATED_YET) for check in table.engine_checks),
                ),
                engine_checks=(),
            )
            for table in self.interfaces
        )
        return replace(self, interfaces=tuple(tables))

    def location_of(self, fact: str) -> Location:
        """Where `id`, `version`, `status`, `owner` or `terms` is written."""
        paths = _DCS_PATHS if self.standard is Standard.DCS else _ODCS_PATHS
        return Location(self.file, paths.get(fact, (fact,)))


_DCS_PATHS: dict[str, tuple[str, ...]] = {
    fact: ("info", fact) for fact in ("version", "status", "owner")
}
_ODCS_PATHS: dict[str, tuple[str, ...]] = {"owner": ("team",), "terms": ("description",)}
