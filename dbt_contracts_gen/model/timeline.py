"""Where each version of a model stands in its life."""

from datetime import date

from msgspec import Struct

from dbt_contracts_gen.model.versions import ModelVersion


class KnownReader(Struct, frozen=True):
    kind: str
    name: str
    file: str
    pinned: bool


class VersionStatus(Struct, frozen=True):
    model: str
    version: str | None
    column: str | None  # set where the row is about one deprecated column
    table: str
    latest: bool
    state: str  # pre-release, latest, old, deprecated or overdue
    deprecation_date: date | None
    days_left: int | None
    readers: tuple[KnownReader, ...]

    @property
    def label(self) -> str:
        return ".".join(filter(None, (str(ModelVersion(self.model, self.version)), self.column)))
