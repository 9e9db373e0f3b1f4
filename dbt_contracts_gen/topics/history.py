"""The earlier versions of a topic's schema, which git holds in place of a registry."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dbt_contracts_gen.contracts.reading import read_contract
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.git import Repository


def earlier_schemas(root: Path, base: str | None, old: Contract) -> Iterator[tuple[str, Contract]]:
    """Every version on the base branch's own line, newest first, through renames."""
    repository = Repository.find(root)
    commit = repository.merge_base(base).tip
    if repository.is_shallow():
        cause = f"a shallow clone does not hold every earlier version of {old.file}"
        fix = "fetch the history (`git fetch --unshallow`), or choose a mode that is not transitive"
        raise DcgError(cause, fix)
    for revision in repository.history([old.file], commit, "--follow"):
        for path, status in revision.files.items():
            with suppress(DcgError):  # no registry can have taken a schema that cannot be read
                version = read_contract(repository.tree(revision.sha), path)
                yield f"the schema of {revision.day} ({revision.sha[:7]})", version
            if status in "AC":  # a copy starts a new topic
                return
