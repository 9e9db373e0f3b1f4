"""The line that sets a model's config, for a message about what is in the way."""

import re
from collections.abc import Collection, Iterable, Iterator

from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.project.macros import Code, macros_of
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.sql.calls import calls_in_file
from dbt_contracts_gen.sql.macros import macros_called

_NAMES_TABLES = re.compile(r"generate_(alias|schema|database)_name$")


def line_in_the_way(
    project: Project, models: Collection[str], keys: Collection[str]
) -> Location | None:
    """Where one of these keys is set: in a model's code, in a macro, or else in its YAML."""
    macros = macros_of(project)
    family = re.compile(rf"({'|'.join(map(re.escape, models))})(_v\w+)?")
    paths = [path for stem, path in project.model_files.items() if family.fullmatch(stem)]
    naming = (
        m.at(0) for name, m in macros.items() if "alias" in keys and _NAMES_TABLES.search(name)
    )
    entries = (project.properties.entries.get(("models", name)) for name in models)
    places = (
        *_setting(keys, (Code(path, 1, project.text(path)) for path in paths), macros),
        *naming,
        *(entry.at for entry in entries if entry),
        *map(Location, paths),
    )
    return next(iter(places), None)


def _setting(
    keys: Collection[str], models: Iterable[Code], macros: dict[str, Code]
) -> Iterator[Location]:
    sources = {name: macro.source for name, macro in macros.items()}
    for model in models:
        for code in (model, *(macros[name] for name in macros_called(model.source, sources))):
            given = (
                a for c in calls_in_file(code.path, code.source, "config") for a in c.arguments
            )
            found = sorted(
                (a for a in given if a.name in keys or a.literal in keys),
                key=lambda a: a.name == "materialized",
            )
            yield from (code.at(argument.start) for argument in found)
