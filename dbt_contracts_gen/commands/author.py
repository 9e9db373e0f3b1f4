"""Who signs a waiver or an approval."""

from contextlib import suppress

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.git import Repository


def author_of(project: Project, given: str | None) -> str:
    if given and given.strip():
        return given.strip()
    with suppress(DcgError):
        if user := Repository.find(project.root).user():
            return user
    raise DcgError("git does not know who you are", "pass --author")
