"""`dcg approve` in a subscriber's own repository: its answer goes to its folder in the hub."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.hub.member import Member
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import HubRead
from dbt_contracts_gen.lifecycle.family import split_label
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.project.subscriptions import refuse_stale_sources
from dbt_contracts_gen.system.git_remote import Files

_FINGERPRINT = re.compile(r"[0-9a-f]{16}")


class _Subject(NamedTuple):
    producer: str
    name: str  # a change's fingerprint, or a version that may retire
    reads: tuple[HubRead, ...] = ()  # of that version, as the hub still has them

    def __str__(self) -> str:
        if _FINGERPRINT.fullmatch(self.name):
            return f"the change {self.name} in {self.producer}"
        return f"that {self.producer}/{self.name} retires"


def approve_in_hub(member: Member, written: Sequence[str], reason: str, author: str) -> Edited:
    """With nothing named: the retirement of each version that this project has moved off."""
    refuse_stale_sources(member.project, member.project.subscriptions)
    subjects: list[_Subject] = []

    def edit(contents: Contents) -> Files:
        named = (_subject(member, contents, text) for text in dict.fromkeys(written))
        subjects[:] = named if written else _left_behind(member, contents)
        readers = contents.readers_in(member.name)
        approval = layout.encoded(
            layout.ApprovalFile(reason=reason, author=author, readers=readers)
        )
        files: dict[str, bytes | None] = {}
        for one in subjects:
            files[layout.approval_file(member.name, one.producer, one.name)] = approval
            gone = [
                read for other in subjects if other.producer == one.producer for read in other.reads
            ]
            files |= {layout.usage_file(member.name, one.producer, read): None for read in gone}
            if gone:
                kept = (r for r in contents.reads(member.name, one.producer) if r not in gone)
                files[layout.reads_file(member.name, one.producer)] = layout.reads_in_order(kept)
        if not subjects:
            fix = "name a change as `dcg check` prints it, or move with `dcg hub subscribe` first"
            raise DcgError(f"{member.name} has not moved off any version that the hub lists", fix)
        return files

    changes = member.write(edit, "approve")
    summary = "\n".join(f"{member.name} approves {one}." for one in subjects)
    return Edited(changes, summary, tuple(member.notes))


def _subject(member: Member, contents: Contents, written: str) -> _Subject:
    producer, _, name = written.rpartition("/")
    upstream = _upstream(member.name, contents)
    if not upstream:
        raise DcgError(f"in the hub, {member.name} reads no project", "run `dcg hub subscribe`")
    if not producer and upstream[1:]:
        fix = f"write it as PROJECT/{name}, with one of {listed(upstream)}"
        raise DcgError(f"`{written}` does not say whose change it is", fix)
    if (producer := producer or upstream[0]) not in upstream:
        raise DcgError(
            f"{member.name} reads nothing from `{producer}`", suggest(producer, upstream)
        )
    if _FINGERPRINT.fullmatch(name):
        return _Subject(producer, name)
    tables, (model, version) = contents.tables(producer), split_label(name)
    table = tables.find(model, version)
    if table is None or table.label != name:
        fix = f"name a fingerprint that `dcg check` printed, or a version such as {model}.v1"
        raise DcgError(f"`{name}` is no fingerprint, and no table of {producer}", fix)
    for one in member.project.subscriptions:
        if one.producer == producer and tables.find(one.entry.model, one.entry.version) == table:
            fix = f"move with `dcg hub subscribe {producer}/{model}.vN`, or delete the file"
            raise DcgError(f"this project still reads {producer}/{name}", fix, Location(one.file))
    reads = contents.reads(member.name, producer)
    return _Subject(
        producer, name, tuple(r for r in reads if tables.find(r.model, r.version) == table)
    )


def _left_behind(member: Member, contents: Contents) -> Iterator[_Subject]:
    """A subscription that another branch has just made is not here either, and must stay."""
    for _, producer in contents.producers(member.name):
        tables = contents.tables(producer)
        own = (one.entry for one in member.project.subscriptions if one.producer == producer)
        pinned = [tables.find(entry.model, entry.version) for entry in own]
        for read in contents.reads(member.name, producer):
            table = tables.find(read.model, read.version)
            if table and table not in pinned and (table.deprecation_date or table.is_deprecated):
                yield _Subject(producer, str(ModelVersion(table.name, table.version)), (read,))


def _upstream(name: str, contents: Contents) -> list[str]:
    """The projects whose changes can reach this one, however far away."""
    found = [name]
    for project in found:
        found += (producer for _, producer in contents.producers(project) if producer not in found)
    return found[1:]
