"""`dcg hub publish`: make the project's folder in the hub say what its main branch says."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from msgspec import Struct

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.history import refuse_missing
from dbt_contracts_gen.commands.hub.member import Member
from dbt_contracts_gen.commands.hub.tables import (
    last_health,
    production_manifest,
    releases_of,
)
from dbt_contracts_gen.contracts.reading import CONTRACT_ENDINGS
from dbt_contracts_gen.gate.contracts import refuse_unseen_contracts
from dbt_contracts_gen.generation.lowering import refuse_clashes
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.edits import Release, edits_of
from dbt_contracts_gen.hub.layout import HubRead, LastHealth, Pin, Table, TablesFile
from dbt_contracts_gen.hub.pins import PINS_FOLDER, SourceEntry, Subscription, SubscriptionFile
from dbt_contracts_gen.hub.sources import refuse_unusable
from dbt_contracts_gen.lifecycle.work import Refusal
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location, is_under
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import counted, listed
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.subscriptions import OwnReads, refuse_stale_sources
from dbt_contracts_gen.system.git import Repository, ci_bases
from dbt_contracts_gen.system.git_remote import Files
from dbt_contracts_gen.yamlio.positions import located_errors


class _Overtaken(Exception):
    """The hub already has a later commit of the project."""


class PublishRequest(Struct, frozen=True):
    today: date
    history: str | None = None
    base: str | None = None
    unmerged: bool = False


def publish(member: Member, request: PublishRequest) -> Edited:
    notes = member.notes
    try:
        return _publish(member, request, notes)
    except _Overtaken:
        return Edited((), f"nothing to do: the hub has a later commit of {member.name}")
    except Refusal as refusal:
        return Edited((), str(refusal), tuple(notes), refused=True)


def _publish(member: Member, request: PublishRequest, notes: list[str]) -> Edited:
    project, today = member.project, request.today
    repository = Repository.find(project.root)
    if request.history:
        refuse_missing(request.history)
    if (commit := repository.commit_of("HEAD")) is None:
        raise DcgError("there is no commit to publish", "commit the project first")
    with located_errors(project.tree):
        if not (request.unmerged or member.dry_run):
            _refuse_unmerged(project, repository, request.base)
        _refuse_lost_contracts(project)
        refuse_stale_sources(project, project.subscriptions)
        manifest = production_manifest(project, notes)
        health = last_health(project, today, request.history)
        releases = releases_of(project, manifest, health, notes)
        subscriptions = _subscription_files(member, OwnReads.of(project, manifest))
    # Work that is not merged may be dropped, so it must not outrank a commit of the main branch.
    now = (
        TablesFile()
        if request.unmerged
        else TablesFile(commit=commit, committed_at=repository.committed_at())
    )
    stranded: list[str] = []
    is_direct = not (request.unmerged or member.branch)  # so a commit costs nobody a review

    def edit(contents: Contents) -> Files:
        was = contents.tables(member.name)
        if was.commit and now.commit and repository.is_older(was.commit, was.committed_at):
            raise _Overtaken
        folders = layout.reads_folder(member.name), layout.usage_folder(member.name)
        files = {**dict.fromkeys(contents.tree.files_under(*folders)), **subscriptions}
        files |= _contract_files(contents, member.name, releases, today)
        earlier = {table.label: table.health for table in was.tables}
        tables = (_with_known_health(one.table, earlier.get(one.table.label)) for one in releases)
        new = replace(now, tables=tuple(tables))
        contents.tree.load(files)
        if (
            new.tables != was.tables
            or any(contents.tree.read(path) != data for path, data in files.items())
            # After a revert nothing differs, and the job of the reverted commit may yet run.
            or (is_direct and was.commit and repository.has_edited(_own_paths(project), was.commit))
        ):
            files[layout.tables_file(member.name)] = layout.encoded(new)
        stranded[:] = _stranded(contents, member.name, new)
        return files

    with located_errors(project.tree):
        changes = member.write(edit, f"publish {commit[:12]}", introduce=True)
    counts = counted(len(releases), "table"), counted(len(project.subscriptions), "subscription")
    verb = "would have" if member.dry_run and changes else "has" if changes else "already has"
    summary = f"The hub {verb} {' and '.join(counts)} of {member.name}."
    return Edited(changes, summary, (*notes, *stranded))


def _own_paths(project: Project) -> list[str]:
    included = (file for contract in project.contracts for file in contract.includes)
    return [*map(posixpath.normpath, (PINS_FOLDER, *project.settings.contract_paths, *included))]


def _refuse_unmerged(project: Project, repository: Repository, base: str | None) -> None:
    """A version never changes once it is published, so review must come first."""
    fix = "publish from the main branch after the merge, or pass --unmerged"
    if ci_bases():
        raise DcgError("this job belongs to a pull request", fix)
    if not repository.is_merged(base):
        raise DcgError("this branch has commits that the base branch does not", fix)
    paths = _own_paths(project)
    for file in repository.changed_files("HEAD"):
        if file.endswith(CONTRACT_ENDINGS) and any(is_under(file, path) for path in paths):
            raise DcgError("this change is not committed", fix, Location(file))


def _stranded(contents: Contents, name: str, tables: TablesFile) -> Iterator[str]:
    """A subscriber's damaged file must not keep the producer from publishing."""
    labels = {one.label for one in tables.tables}
    others = (one for one in contents.tables(name).tables if one.label not in labels)
    if any(not tables.find(one.name, one.version) for one in others):
        with suppress(DcgError):
            for subscriber in contents.subscribers(name):
                reads = contents.reads(subscriber.name, name)
                if lost := [one.label for one in reads if not tables.find(one.model, one.version)]:
                    yield f"{subscriber.name} still subscribes to {listed(lost)}, which is gone"


def _refuse_lost_contracts(project: Project) -> None:
    """A misspelt folder would take every table out of the hub."""
    refuse_unseen_contracts(Branches.alone(project))
    refuse_clashes(project.contracts)


def _subscription_files(member: Member, reads: OwnReads) -> dict[str, bytes | None]:
    files: dict[str, bytes | None] = {}
    by_producer: dict[str, list[HubRead]] = {}
    for one in member.project.subscriptions:
        by_producer.setdefault(one.producer, []).append(reads.for_hub(one))
        path = layout.usage_file(member.name, one.producer, one.for_hub)
        files[path] = layout.encoded_usage(reads.usage(one))
    for producer, found in by_producer.items():
        files[layout.reads_file(member.name, producer)] = layout.reads_in_order(found)
    return files


def _with_known_health(table: Table, earlier: LastHealth | None) -> Table:
    """The job that runs after a merge has no results, and must not erase those of the last load."""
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
    faults = [
        f"  {one.source.file} ({one.table.contract_version}): {edit}"
        for one in edited.values()
        for edit in edits_of(one, contents, name, today)
    ]
    if faults:
        advice = "Give each of these contracts a higher version."
        raise Refusal(
            "\n".join(["Not published: a published version never changes.", *faults, advice])
        )
    new = {path: one for path, one in by_path.items() if path not in there}
    for one in new.values():
        _refuse_unusable(one, name)
    return {path: one.text for path, one in new.items()}


def _refuse_unusable(release: Release, name: str) -> None:
    """What no subscriber could use must not become a version."""
    table = release.table
    entry = SubscriptionFile(
        model=table.name, source=SourceEntry(name="any"), pinned=Pin(table="any")
    )
    try:
        refuse_unusable(Subscription(name, table.name, entry, release.read(name)))
    except DcgError as error:
        error.at = replace(error.at or Location(""), file=release.source.file)
        raise
