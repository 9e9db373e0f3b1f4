"""`dcg hub publish`: make the project's folder in the hub say what its main branch says."""

import posixpath
from collections.abc import Iterator, Sequence
from datetime import date

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.history import refuse_missing
from dbt_contracts_gen.commands.hub.member import Member
from dbt_contracts_gen.commands.hub.tables import (
    Release,
    last_health,
    production_manifest,
    releases_of,
)
from dbt_contracts_gen.contracts.reading import CONTRACT_ENDINGS
from dbt_contracts_gen.gate.contracts import refuse_unseen_contracts
from dbt_contracts_gen.generation.lowering import refuse_clashes
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import HubRead, Table, TablesFile
from dbt_contracts_gen.hub.pins import PINS_FOLDER
from dbt_contracts_gen.hub.releases import changes_between, read_release
from dbt_contracts_gen.lifecycle.work import Refusal
from dbt_contracts_gen.model.consumer import HUB
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location, is_under
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.subscriptions import OwnReads, refuse_stale_sources
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.git_remote import Files
from dbt_contracts_gen.yamlio.positions import located_errors


class _Overtaken(Exception):
    """The hub already has a later commit of the project."""


def publish(member: Member, today: date, history: str | None, *, unmerged: bool) -> Edited:
    project, notes = member.project, member.notes
    repository = Repository.find(project.root)
    if history:
        refuse_missing(history)
    with located_errors(project.tree):
        commit = _merged_commit(project, repository, unmerged=unmerged or member.dry_run)
        _refuse_lost_contracts(project)
        refuse_stale_sources(project, project.subscriptions)
        manifest = production_manifest(project, notes)
        releases = releases_of(project, manifest, last_health(project, today, history), notes)
        subscriptions = _subscription_files(member, OwnReads(project.analysis(manifest)))
    now = TablesFile(commit=commit, committed_at=repository.committed_at())

    def edit(contents: Contents) -> Files:
        was = contents.tables(member.name)
        if was.commit and not unmerged and repository.is_older(was.commit, was.committed_at):
            raise _Overtaken
        folders = layout.reads_folder(member.name), layout.usage_folder(member.name)
        files = {**dict.fromkeys(contents.tree.files_under(*folders)), **subscriptions}
        files |= _contract_files(contents, member.name, releases, today)
        tables = tuple(_with_known_health(release.table, was) for release in releases)
        contents.tree.load(files)
        if tables != was.tables or any(contents.tree.read(p) != new for p, new in files.items()):
            files[layout.tables_file(member.name)] = layout.encoded(replace(now, tables=tables))
        return files

    try:
        changes = member.write(edit, f"publish {commit[:12]}", introduce=True)
    except _Overtaken:
        return Edited((), f"nothing to do: the hub has a later commit of {member.name}")
    except Refusal as refusal:
        return Edited((), str(refusal), tuple(notes), refused=True)
    counts = counted(len(releases), "table"), counted(len(project.subscriptions), "subscription")
    verb = "would have" if member.dry_run and changes else "has" if changes else "already has"
    return Edited(changes, f"The hub {verb} {' and '.join(counts)} of {member.name}.", tuple(notes))


def _merged_commit(project: Project, repository: Repository, *, unmerged: bool) -> str:
    """A version never changes once it is published, so review must come first."""
    head = repository.commit_of("HEAD")
    if head is None:
        raise DcgError("there is no commit to publish", "commit the project first")
    if unmerged:
        return head
    fix = "publish from the main branch after the merge, or pass --unmerged"
    if repository.merged_commit() != head:
        raise DcgError("this branch has commits that the base branch does not", fix)
    included = (file for contract in project.contracts for file in contract.includes)
    paths = [
        posixpath.normpath(p) for p in (PINS_FOLDER, *project.settings.contract_paths, *included)
    ]
    for file in repository.changed_files(head):
        if file.endswith(CONTRACT_ENDINGS) and any(is_under(file, path) for path in paths):
            raise DcgError("this change is not committed", fix, Location(file))
    return head


def _refuse_lost_contracts(project: Project) -> None:
    """A misspelt folder would take every table out of the hub."""
    refuse_unseen_contracts(Branches.alone(project))
    refuse_clashes(project.contracts)


def _subscription_files(member: Member, reads: OwnReads) -> dict[str, bytes | None]:
    files: dict[str, bytes | None] = {}
    by_producer: dict[str, list[HubRead]] = {}
    for one in member.project.subscriptions:
        by_producer.setdefault(one.producer, []).append(reads.for_hub(one))
        files |= reads.usage_file(member.name, one)
    for producer, found in by_producer.items():
        files[layout.reads_file(member.name, producer)] = layout.reads_in_order(found)
    return files


def _with_known_health(table: Table, was: TablesFile) -> Table:
    """The job that runs after a merge has no results, and must not erase those of the last load."""
    earlier = next(
        (one.health for one in was.versions(table.name) if one.label == table.label), None
    )
    known = filter(None, (table.health, earlier))
    return replace(table, health=max(known, key=lambda health: health.last_run, default=None))


def _contract_files(
    contents: Contents, name: str, releases: Sequence[Release], today: date
) -> dict[str, bytes | None]:
    """Only those of versions that the hub does not have yet."""
    same = {(table.name, table.contract, table.digest) for table in contents.tables(name).tables}
    there = set(contents.tree.files_under(layout.contracts_folder(name)))
    by_path = {layout.contract_file(name, release.table): release for release in releases}
    edited = {
        path: one
        for path, one in by_path.items()
        if path in there and (one.table.name, one.table.contract, one.table.digest) not in same
    }
    contents.tree.load(edited)
    faults = [line for one in edited.values() for line in _changed(contents, name, one, today)]
    if faults:
        advice = "Give each of these contracts a higher version."
        raise Refusal(
            "\n".join(["Not published: a published version never changes.", *faults, advice])
        )
    new = {path: one for path, one in by_path.items() if path not in there}
    for path, one in new.items():  # what no subscriber could read must not become a version
        read_release(one.text, HUB + path, one.table.name, one.table.version, one.table)
    return {path: one.text for path, one in new.items()}


def _changed(contents: Contents, name: str, release: Release, today: date) -> Iterator[str]:
    """Dates, status and addresses are listed apart, so they may change within a version."""
    table, path = release.table, HUB + layout.contract_file(name, release.table)
    now = read_release(release.text, path, table.name, table.version, table)
    for finding in changes_between(contents.contract(name, table), now, today):
        if finding.bump is not Bump.NONE:
            yield f"  {release.source.file} ({table.contract_version}): {finding.message}"
