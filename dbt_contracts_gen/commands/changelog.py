"""`dcg changelog`: each contract's history, from git."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from dbt_contracts_gen.compare.contracts import pair_contracts
from dbt_contracts_gen.contracts.formats.refs import Documents, Fetch
from dbt_contracts_gen.contracts.reading import contract_files, read_if_contract
from dbt_contracts_gen.gate.one_contract import diff_pair
from dbt_contracts_gen.model.changelog import ChangelogEntry
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump, parse_version
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.system.git import Commit, Repository

Snapshot = tuple[Commit, list[Contract]]


def changelog(project: Project, names: Sequence[str] = ()) -> list[ChangelogEntry]:
    """Newest first. A name is a contract's id, its file, or one of its models."""
    repository = Repository.find(project.root)
    history = list(snapshots(repository, project.settings.contract_paths))
    ids = {found for name in names for found in _ids_named(name, history, project)}
    states = [contracts for _, contracts in history] + [[]]
    return [
        entry
        for (commit, _), (after, before) in zip(history, pairwise(states), strict=True)
        for entry in _entries(commit, before, after)
        if not names or entry.contract in ids
    ]


def snapshots(
    repository: Repository, paths: Sequence[str], fetch: Fetch | None = None
) -> Iterator[Snapshot]:
    """The contracts as each commit that touched these paths left them, newest first."""
    known: dict[str, tuple[list[bytes | None], Contract | None]] = {}
    for commit in repository.history(paths) if repository.commit_of("HEAD") else ():
        tree = repository.tree(commit.sha)
        files = contract_files(tree, paths)
        for file in files:
            blobs, contract = known.get(file, ([], None))
            if blobs != [*map(tree.blob, (file, *(contract.includes if contract else ())))]:
                # A commit that broke the file changed no promise: the next readable one does.
                with suppress(DcgError):
                    contract = read_if_contract(tree, file, Documents(tree, fetch))
                used = (file, *(contract.includes if contract else ()))
                known[file] = [*map(tree.blob, used)], contract
        yield commit, [contract for file in files if (contract := known[file][1])]


def _ids_named(name: str, history: Sequence[Snapshot], project: Project) -> set[str]:
    known: dict[str, set[str]] = {}
    for _, contracts in history:
        for contract in contracts:
            for key in (contract.id, contract.file, *(model.name for model in contract.interfaces)):
                known.setdefault(key, set()).add(contract.id)
    if ids := known.get(name) or known.get(project.disk.relative(Path(name))):
        return ids
    fix = suggest(name, known) if known else "commit a contract first"
    raise DcgError(f"no commit has a contract or a model `{name}`", fix)


def _entries(
    commit: Commit, before: Sequence[Contract], after: Sequence[Contract]
) -> Iterator[ChangelogEntry]:
    def entry(contract: Contract, event: str) -> ChangelogEntry:
        return ChangelogEntry(
            contract.id, contract.version, event, commit.day, commit.sha, commit.author
        )

    pairs = pair_contracts(before, after)
    older = {id(new): old for old, new in pairs}
    for new in after:
        old = older.get(id(new))
        if old is new:
            continue
        against = old or _forerunner(new, before)
        found, bump = diff_pair(against, new, commit.day) if against else ([], Bump.NONE)
        changes = tuple(finding for finding in found if rule_of(finding).about != "bump")
        if not old or changes or old.version != new.version:
            yield replace(entry(new, "changed" if old else "added"), bump=bump, changes=changes)
    kept = {id(old) for old, _ in pairs}
    yield from (entry(old, "removed") for old in before if id(old) not in kept)


def _forerunner(new: Contract, others: Sequence[Contract]) -> Contract | None:
    """The major before this one, under the new one's version numbers, status and dates."""
    numbered = [(v, c) for c in others if c.id == new.id and (v := parse_version(c.version))]
    if not numbered:
        return None
    old = max(numbered, key=lambda pair: pair[0])[1]
    heirs = {model.name: model for model in new.interfaces}
    models = (
        replace(model, version=heir.version, deprecation_date=heir.deprecation_date)
        for model in old.interfaces
        for heir in [heirs.get(model.name, model)]
    )
    return replace(old, status=new.status, interfaces=tuple(models))
