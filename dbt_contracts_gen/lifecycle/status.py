"""Every model's versions, their dates, and who is still on each."""

from collections.abc import Iterator, Sequence
from datetime import date

from dbt_contracts_gen.lifecycle.family import (
    Family,
    Version,
    all_families,
    families_without_dbt,
    family_of,
)
from dbt_contracts_gen.lifecycle.readers import VersionReaders
from dbt_contracts_gen.model.timeline import KnownReader, VersionStatus
from dbt_contracts_gen.project.project import Project


def status(
    project: Project, names: Sequence[str], today: date, notes: list[str]
) -> list[VersionStatus]:
    if project.is_dbt:
        families = [family_of(project, name) for name in dict.fromkeys(names)]
        families = families or all_families(project)
    else:
        families = families_without_dbt(project, names)
    if not families:
        return []
    readers = VersionReaders.ask(project, notes, must_know=False)
    return [row for family in families for row in _rows(family, readers, today)]


def _rows(family: Family, readers: VersionReaders, today: date) -> Iterator[VersionStatus]:
    for version in family.versions:
        yield _row(family, version, None, version.deprecation_date, readers, today)
        for column in version.interface.columns:
            if day := column.keys.deprecation_date:
                yield _row(family, version, column.name, day, readers, today)


def _row(
    family: Family,
    version: Version,
    column: str | None,
    day: date | None,
    readers: VersionReaders,
    today: date,
) -> VersionStatus:
    if day:
        state = "overdue" if day < today else "deprecated"
    else:
        ahead = family.versions.index(version) - family.versions.index(family.latest)
        state = "pre-release" if ahead > 0 else "old" if ahead else "latest"
    known = (
        KnownReader(one.reader.kind, one.name, one.at.file if one.at else "", one.reader.pinned)
        for one in readers.still_reading(version, column)
    )
    return VersionStatus(
        model=family.name,
        version=version.interface.version,
        column=column,
        table=version.table,
        latest=version is family.latest,
        state=state,
        deprecation_date=day,
        days_left=(day - today).days if day else None,
        readers=tuple(dict.fromkeys(known)),
    )
