"""Every model's versions, their dates, and who is still on each."""

from collections.abc import Iterator, Sequence
from datetime import date

from dbt_contracts_gen.lifecycle.family import Family, Project, Version
from dbt_contracts_gen.lifecycle.references import References, Use
from dbt_contracts_gen.lifecycle.succession import names_any
from dbt_contracts_gen.model.timeline import KnownReader, VersionStatus


def status(project: Project, names: Sequence[str], today: date) -> list[VersionStatus]:
    families = [project.family(name) for name in dict.fromkeys(names)] or project.families()
    references = References(project)
    return [row for family in families for row in _rows(family, references, today)]


def _rows(family: Family, references: References, today: date) -> Iterator[VersionStatus]:
    for version in family.versions:
        uses = [use for use in references.to(family.name) if use.reads(family, version.number)]
        yield _row(family, version, None, version.deprecation_date, uses, today)
        for column in version.interface.columns:
            if day := column.keys.deprecation_date:
                naming = [
                    u for u in uses if u.text is None or names_any(u.text, [column.name, "*"])
                ]
                yield _row(family, version, column.name, day, naming, today)


def _row(
    family: Family,
    version: Version,
    column: str | None,
    day: date | None,
    uses: list[Use],
    today: date,
) -> VersionStatus:
    if day:
        state = "overdue" if day < today else "deprecated"
    else:
        ahead = family.versions.index(version) - family.versions.index(family.latest)
        state = "pre-release" if ahead > 0 else "old" if ahead else "latest"
    readers = (
        KnownReader(u.kind.removesuffix(" of"), u.name, u.at.file, bool(u.pinned)) for u in uses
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
        readers=tuple(dict.fromkeys(readers)),
    )
