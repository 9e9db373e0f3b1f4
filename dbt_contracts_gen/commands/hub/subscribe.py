"""`dcg hub subscribe`: pin another project's contract here, and tell the hub what we read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.hub.member import Member
from dbt_contracts_gen.generation.lower.scope import slug
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import Table
from dbt_contracts_gen.hub.pins import (
    Subscription,
    is_table_name,
    subscription_file,
    write_subscription,
)
from dbt_contracts_gen.hub.releases import table_of
from dbt_contracts_gen.hub.sources import source_keys
from dbt_contracts_gen.impact.usage import columns_read
from dbt_contracts_gen.lifecycle.family import split_label
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.policy.needs import published_alone, unknown_reads, unmet_needs
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.subscriptions import OwnReads, source_tables
from dbt_contracts_gen.system.git_remote import Files
from dbt_contracts_gen.system.pending import PendingTree


class SubscribeRequest(Struct, frozen=True):
    table: str  # PROJECT/MODEL[.vN]
    columns: Sequence[str] | None = None
    needs: Mapping[str, Any] = {}
    source: str | None = None
    name: str | None = None  # of the table in that source
    schema: str | None = None
    database: str | None = None


def subscribe(member: Member, request: SubscribeRequest) -> Edited:
    project, notes = member.project, member.notes
    producer, versions, asked = published_table(member, request.table)
    with project.editing(dry_run=member.dry_run) as pending:
        place = _Place.of(project, producer, versions, request)
        table = asked or place.version or next((t for t in versions if t.is_latest), versions[-1])
        file = subscription_file(producer, place.name)
        if not place.earlier and pending.read(file) is not None:
            raise DcgError(f"{file} is another subscription", "name this table with --as")
        keys: dict[str, Any] = {
            "model": table.name,
            "version": table.version and int(table.version),
        }
        keys |= {
            "columns": None,
            "needs": request.needs,
            "source": place.source_keys(table, request),
        }
        contract = member.hub.contents.contract_text(producer, table)

        def written(**more: Any) -> tuple[Project, Subscription]:
            if not place.earlier:
                pending.delete(file)  # written afresh, its keys are in their usual order
            write_subscription(pending, file, keys | more, table.pin, contract)
            now = project.as_in(pending)
            return now, next(one for one in now.subscriptions if one.file == file)

        now, one = written(columns=request.columns and list(request.columns))
        reads = OwnReads.ask(_generated(now), notes)
        if request.columns is None:
            one = written(columns=_columns(reads, one, place.earlier, notes))[1]
        notes += _doubts(member.name, reads, one)

        def edit(contents: Contents) -> Files:
            known = (r for r in contents.reads(member.name, producer) if r.label != table.label)
            every = layout.reads_in_order([*known, reads.for_hub(one)])
            return {layout.reads_file(member.name, producer): every, **usage}

        usage = reads.usage_file(member.name, one)
        in_hub = member.write(edit, f"subscribe to {one.label}", introduce=True)
    summary = "\n".join(_summary(member, one, table, place.earlier))
    return Edited((*pending.changes(), *in_hub), summary, tuple(notes))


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


class _Place(Struct, frozen=True):
    """Where the table is, or will be, among this project's sources."""

    source: str
    name: str
    version: Table | None = None  # the one that is read there today
    identifier: str | None = None  # set for a table that the user has described
    is_own: bool = False  # the source is the user's
    earlier: Subscription | None = None

    @classmethod
    def of(
        cls, project: Project, producer: str, versions: list[Table], request: SubscribeRequest
    ) -> "_Place":
        for name in filter(None, (request.source, request.name)):
            if not is_table_name(name):
                raise DcgError(f"`{name}` cannot name a source", "use letters, digits and `_`")
        model, pinned = versions[0].name, project.subscriptions
        same = [one for one in pinned if (one.producer, one.entry.model) == (producer, model)]
        if len(same := [one for one in same if request.name in (None, one.name)]) > 1:
            fix = f"choose with --as: {listed(one.name for one in same)}"
            raise DcgError(f"{producer}/{model} is subscribed to more than once", fix)
        in_dbt, taken = source_tables(project), {(o.entry.source.name, o.name) for o in pinned}
        generated = {one.entry.source.name for one in pinned if not one.entry.source.is_own}
        own = {source for source, _ in in_dbt} - generated
        for one in same:
            source = request.source or one.entry.source.name
            is_own = one.entry.source.is_own if source == one.entry.source.name else source in own
            version = layout.version_among(versions, one.entry.version)
            return cls(source, one.name, version, None, is_own, one)
        by_table = {table.table.lower(): table for table in versions}
        found = [
            key
            for key, table in in_dbt.items()
            if key not in taken and request.source in (None, key[0])
            if (
                key[1] == request.name
                if request.name
                else table.lower() in by_table or key[1] == model
            )
        ]
        if found[1:]:
            fix = f"choose with --source and --as: {listed(map('.'.join, found))}"
            raise DcgError(f"several of this project's sources may be {producer}/{model}", fix)
        for key in found:
            return cls(*key, by_table.get(in_dbt[key].lower()), in_dbt[key], is_own=True)
        source = request.source or _source_name(producer, versions[-1], request, pinned)
        return cls(source, request.name or model, is_own=source in own)

    def source_keys(self, table: Table, request: SubscribeRequest) -> dict[str, Any]:
        """A name that was given for one version's table is not that of the next."""
        keys: dict[str, Any] = {"name": self.source, "own": self.is_own or None}
        keys |= {key: value for key in ("schema", "database") if (value := getattr(request, key))}
        if self.version not in (None, table):
            return keys | {"identifier": None}
        return keys | (
            {"identifier": self.identifier} if self.identifier not in (None, table.table) else {}
        )


def _source_name(
    producer: str, table: Table, request: SubscribeRequest, pinned: Sequence[Subscription]
) -> str:
    """A dbt source has one schema."""
    name, schema = slug(producer, fold=False), request.schema or table.schema
    others = (source_keys(one) for one in pinned if one.entry.source.name == name)
    return name if all(other.schema == schema for other in others) else slug(f"{name}_{schema}")


def _generated(project: Project) -> Project:
    """As it will be after `dcg generate`, since lineage starts at the source."""
    if not project.is_dbt:
        return project
    generated = PendingTree(project.tree)
    generated.include(project.plan().changes)
    return project.as_in(generated)


def _columns(
    reads: OwnReads, one: Subscription, earlier: Subscription | None, notes: list[str]
) -> list[str] | None:
    """As the contract spells them."""
    usage, promised = reads.usage(one), [column.name for column in table_of(one.release).columns]
    if not usage.readers and earlier and earlier.entry.columns is not None:
        return list(earlier.entry.columns)
    if (read := columns_read(usage)) is None:
        why = "lineage cannot tell which columns are read" if usage.readers else "no model reads it"
        notes.append(f"{why}, so every column counts; name them with --columns, or run this again")
        return None
    return [name for name in promised if name.lower() in read]


def _doubts(name: str, reads: OwnReads, one: Subscription) -> Iterator[str]:
    consumers, published = [Consumer(name, name, reads=(one.read,))], published_alone(one.release)
    for unknown in unknown_reads(consumers, published):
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
