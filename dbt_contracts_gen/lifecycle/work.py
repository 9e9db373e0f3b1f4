"""What the commands of a version's life are given."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta

from msgspec import Struct, field

from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.lifecycle.family import Project, Version
from dbt_contracts_gen.lifecycle.shaping import Shape
from dbt_contracts_gen.system.pending import PendingTree

DEFAULT_NOTICE = timedelta(days=90)


class MigrateRequest(Struct, frozen=True):
    model: str
    today: date
    deprecation_date: date | None = None
    shape: Shape = field(default_factory=Shape)
    derivations: Mapping[str, str] = field(default_factory=dict)  # old columns from the new ones
    freeze: bool = False
    successors: Mapping[str, str] = field(default_factory=dict)  # of columns, with no new version


class Work(Struct, frozen=True):
    """The working tree while a command edits it in memory."""

    pending: PendingTree
    regenerate: Callable[[], None]
    notes: list[str] = field(default_factory=list)

    def project(self) -> Project:
        """As it now stands."""
        return Project(self.pending, read_settings(self.pending))


class Refusal(Exception):
    """The step would hurt a reader. The text says who, and what to do."""


def notice_date(project: Project, request: MigrateRequest, old: Version, notes: list[str]) -> date:
    """The one asked for, else the one that is set, else the end of the notice period."""
    settings = project.settings
    least = timedelta(max(settings.check.min_notice_days, settings.policy.min_notice_days or 0))
    promised = old.contract.notice_period if old.contract else None
    notice = max(least, promised or timedelta(1))
    earliest = request.today + timedelta(-(-notice // timedelta(1)))
    asked = request.deprecation_date
    if asked and asked < earliest and asked != old.deprecation_date:
        notes.append(f"`dcg check` will block {asked}: the notice period runs until {earliest}")
    usual = earliest if promised else max(earliest, request.today + DEFAULT_NOTICE)
    return asked or old.deprecation_date or usual
