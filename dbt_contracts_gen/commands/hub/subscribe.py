"""`dcg hub subscribe`: pin another project's contract here, and tell the hub what we read."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.hub.member import Member
from dbt_contracts_gen.commands.hub.place import Place, SubscribeRequest
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import HubRead, Table
from dbt_contracts_gen.hub.pins import (
    Subscription,
    subscription_file,
    write_subscription,
)
from dbt_contracts_gen.hub.releases import table_of
from dbt_contracts_gen.impact.usage import columns_read
from dbt_contracts_gen.lifecycle.family import split_label
from dbt_contracts_gen.model.consumer import Consumer, column_of
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.usage import Usage, both
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.policy.needs import published_alone, unknown_reads, unmet_needs
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.subscriptions import OwnReads
from dbt_contracts_gen.system.git_remote import Files
from dbt_contracts_gen.system.pending import PendingTree


def subscribe(member: Member, request: SubscribeRequest) -> Edited:
    project, notes = member.project, member.notes
    producer, versions, asked = published_table(member, request.table)
    with project.editing(dry_run=member.dry_run) as pending:
        place = Place.of(project, producer, versions, request)
        table = asked or place.version or next((t for t in versions if t.is_latest), versions[-1])
        file = subscription_file(producer, place.name)
        if not place.earlier and pending.read(file) is not None:
            raise DcgError(f"{file} is another subscription", "name this table with --as")
        keys: dict[str, Any] = {
            "model": table.name,
            "version": table.version and int(table.version),
        }
        keys |= {} if place.earlier else {"columns": None}  # in its usual place in a new file
        keys |= {"needs": request.needs, "source": place.source_keys(table, request)}
        pin = table.pin
        contract: bytes | None = member.hub.contents.contract_text(producer, table)
        if (kept := place.earlier) and place.version == table:
            # Only a pull moves a pin, because it also says what has changed.
            if kept.entry.pinned != pin:
                notes.append(f"the hub has news of {kept.label}; run `dcg hub pull`")
            pin, contract = kept.entry.pinned, None

        def written(columns: Sequence[str] | None) -> tuple[Project, Subscription]:
            if not place.earlier:
                pending.delete(file)  # written afresh, its keys are in their usual order
            listing = {} if columns is None else {"columns": list(columns)}
            write_subscription(pending, file, keys | listing, pin, contract)
            now = project.as_in(pending)
            return now, next(one for one in now.subscriptions if one.file == file)

        now, one = written(request.columns)
        reads = OwnReads.ask(_generated(now), notes)
        usage = reads.usage(one)
        if request.columns is None:
            keys["columns"] = None
            one = written(_columns(usage, one, place.earlier, notes))[1]
        notes += _doubts(member.name, reads, one, is_behind=pin != table.pin)
        edit = partial(_widened, member.name, producer, reads.for_hub(one), usage)
        in_hub = member.write(edit, f"subscribe to {one.label}", introduce=True)
    summary = "\n".join(_summary(member, one, table, place.earlier))
    return Edited((*pending.changes(), *in_hub), summary, tuple(notes))


def _widened(name: str, producer: str, read: HubRead, usage: Usage, contents: Contents) -> Files:
    """Until this branch is merged, production reads what is listed. Only a publish drops any."""
    known, path = contents.reads(name, producer), layout.usage_file(name, producer, read)
    for old in (old for old in known if old.label == read.label):
        is_open = old.columns is None or read.columns is None
        columns = tuple(dict.fromkeys((*(old.columns or ()), *(read.columns or ()))))
        follows = old.follows_latest or read.follows_latest
        read = replace(
            read,
            columns=None if is_open else columns,
            needs=read.needs or old.needs,
            follows_latest=follows,
        )
        usage = both(contents.decoded(path, Usage) or Usage(), usage)
    every = layout.reads_in_order([*(old for old in known if old.label != read.label), read])
    return {layout.reads_file(name, producer): every, path: layout.encoded_usage(usage)}


def published_table(member: Member, written: str) -> tuple[str, list[Table], Table | None]:
    """The project, the versions of its table, and the one of them that was named."""
    producer, _, label = written.partition("/")
    contents, (name, version) = member.hub.contents, split_label(label)
    if not name:
        raise DcgError(f"`{written}` does not name a table", "write it as PROJECT/MODEL")
    if producer == member.name:
        raise DcgError(f"{producer} is this project", "declare its own consumers in consumers/")
    if producer not in contents.projects:
        others = [other for other in contents.projects if other != member.name]
        fix = suggest(producer, others) if others else "have it run `dcg hub publish`"
        raise DcgError(f"the hub has no project `{producer}`", fix)
    tables = contents.tables(producer)
    if not (versions := tables.versions(name)):
        names = {table.name for table in tables.tables}
        fix = suggest(name, names) if names else "have it run `dcg hub publish`"
        raise DcgError(f"{producer} has not published `{name}`", fix)
    asked = next((table for table in versions if table.version == version), None)
    if version and asked is None:
        fix = f"it has {listed(table.label for table in versions)}"
        raise DcgError(f"{producer} has not published {label}", fix)
    return producer, versions, asked if version else None


def _generated(project: Project) -> Project:
    """As it will be after `dcg generate`, since lineage starts at the source."""
    if not project.is_dbt:
        return project
    generated = PendingTree(project.tree)
    generated.include(project.plan().changes)
    return project.as_in(generated)


def _columns(
    usage: Usage, one: Subscription, earlier: Subscription | None, notes: list[str]
) -> list[str] | None:
    """As the contract spells them. One that was listed may be read outside dbt, so it stays."""
    promised = {column.name.lower(): column.name for column in table_of(one.release).columns}
    before = earlier.entry.columns if earlier else None
    kept = [name for name in before or () if column_of(name) in promised]
    if not usage.readers and kept:
        return kept
    if (read := columns_read(usage)) is None:
        why = "lineage cannot tell which columns are read" if usage.readers else "no model reads it"
        notes.append(f"{why}, so every column counts; name them with --columns, or run this again")
        return None
    if unread := [name for name in kept if name.lower() in promised.keys() - read]:
        notes.append(f"no model reads {listed(unread)}; if nothing else does, edit {one.file}")
    new = set(read) - {name.lower() for name in kept}
    return [*kept, *(name for key, name in promised.items() if key in new)]


def _doubts(name: str, reads: OwnReads, one: Subscription, *, is_behind: bool) -> Iterator[str]:
    consumers, published = [Consumer(name, name, reads=(one.read,))], published_alone(one.release)
    for unknown in unknown_reads(consumers, published):
        if is_behind:
            raise DcgError(f"the pinned contract lacks {unknown.missing}", "run `dcg hub pull`")
        raise DcgError(f"{one.producer} has not published {unknown.missing}", unknown.hint)
    for gap in unmet_needs(consumers, published):
        yield f"{one.label} does not promise {gap.needed}"
    if unpromised := reads.unpromised(one):
        yield f"your models read {listed(unpromised)}, which {one.label} does not promise"


def _summary(
    member: Member, one: Subscription, table: Table, earlier: Subscription | None
) -> Iterator[str]:
    columns = "any column" if one.read.columns is None else listed(one.read.columns) or "its rows"
    yield f"{member.name} subscribes to {one.label}, and reads {columns}."
    if table.deprecation_date:
        yield f"That version may be removed from {table.deprecation_date}."
    if member.project.is_dbt:
        yield f"Run `dcg generate`, and read it as source('{one.entry.source.name}', '{one.name}')."
    if earlier and earlier.entry.version not in (None, table.version):
        yield f"The hub lists {earlier.label} too, until you run `dcg approve` or publish the move."
