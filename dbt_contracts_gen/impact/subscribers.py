"""Follow a change out of this project, through what each subscriber has told the hub."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from dbt_contracts_gen.impact.spread import SPARED, Reach, judge_read
from dbt_contracts_gen.model.consumer import HUB, Consumer, Read
from dbt_contracts_gen.model.graph import Node, NodeKind
from dbt_contracts_gen.model.impact import CONSUMER, Effect, Reader
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.usage import ANY_COLUMN, TABLE, Hit, Usage, UsageReader, joined
from dbt_contracts_gen.model.versions import ModelVersion


class Subscriptions(Protocol):
    def subscribers(self, project: str, model: str | None = None) -> Sequence[Consumer]: ...

    def load(self, crossings: Iterable["Crossing"]) -> None: ...

    def usage(
        self, project: str, subscriber: Consumer, read: Read, columns: Iterable[str]
    ) -> Usage: ...


class Subscribers(NamedTuple):
    """Those of one project."""

    project: str
    hub: Subscriptions

    @property
    def consumers(self) -> Sequence[Consumer]:
        return self.hub.subscribers(self.project)


class Crossing(NamedTuple):
    """A change that has got to a table which a subscriber reads."""

    project: str  # the table's
    subscriber: Consumer
    read: Read
    reach: Reach
    is_direct: bool = False  # it is the changed table itself


def reader_id(project: str, name: str) -> str:
    return f"{HUB}{project}:{name}"


def readers_beyond(own: Subscribers, crossings: Iterable[Crossing]) -> list[Reader]:
    """The subscribers' own readers, then their subscribers, and so on."""
    waiting, seen = list(crossings), set[Hashable]()
    found: dict[str, Reader] = {}

    def add(reader: Reader) -> None:
        if (earlier := found.setdefault(reader.id, reader)) is reader:
            return
        found[reader.id] = replace(
            min(earlier, reader, key=lambda one: one.effect.rank),
            via=tuple(dict.fromkeys((*earlier.via, *reader.via))),
            columns=tuple(sorted({*earlier.columns, *reader.columns})),
            direct=earlier.direct or reader.direct,
            pinned=earlier.pinned or reader.pinned,
            names_column=earlier.names_column or reader.names_column,
            refuses_column=earlier.refuses_column or reader.refuses_column,
        )

    def steps() -> Iterator[Crossing]:
        while step := waiting.copy():
            waiting.clear()
            own.hub.load(step)
            yield from step

    for crossing in steps():
        project = crossing.subscriber.name
        if (key := (project, crossing.read.label, crossing.reach.key)) in seen:
            continue
        seen.add(key)
        columns = crossing.reach.columns
        usage = own.hub.usage(crossing.project, crossing.subscriber, crossing.read, columns)
        hits = _hits(usage, crossing.reach)
        for name, who in usage.readers.items():
            reader = _reader(crossing, name, who, hits.get(name, Hit(*SPARED)))
            # Projects may read each other, and nobody signs off on their own change.
            add(replace(reader, project=None) if project == own.project else reader)
            for onward in _onward(own.hub, project, reader, who, hits.get(name)):
                waiting.append(onward)
                if onward.subscriber.name != own.project:
                    add(_subscriber(onward))
    return list(found.values())


def _hits(usage: Usage, reach: Reach) -> dict[str, Hit]:
    """From the hits of each column that the change has reached."""
    if reach.rest is Effect.AFFECTED:
        return usage.whole
    found: dict[str, Hit] = {}
    if reach.rest is Effect.POSSIBLE:
        for name, hit in usage.whole.items():
            found[name] = Hit(reach.rest, reach.why, hit.via, rest=reach.rest, why=reach.why)
    for column, is_certain in reach.columns.items():
        for name, hit in usage.hits(column).items():
            hit = _named(hit if is_certain else _doubted(hit), column)
            found[name] = joined(found[name], hit) if name in found else hit
    return found


def _named(hit: Hit, column: str) -> Hit:
    return replace(
        hit,
        reason=hit.reason.replace(ANY_COLUMN, column),
        why=hit.why.replace(ANY_COLUMN, column),
        columns={column if n == ANY_COLUMN else n: sure for n, sure in hit.columns.items()},
    )


def _doubted(hit: Hit) -> Hit:
    is_sure = hit.effect is Effect.AFFECTED
    return replace(
        hit,
        effect=Effect.POSSIBLE,
        reason=f"{hit.reason}, which the change may reach" if is_sure else hit.reason,
        columns=dict.fromkeys(hit.columns, False),
    )


def _reader(crossing: Crossing, name: str, who: UsageReader, hit: Hit) -> Reader:
    project, table = crossing.subscriber.name, crossing.reach.node.id
    is_direct = crossing.is_direct and TABLE in hit.via
    columns = tuple(sorted(filter(None, hit.columns)))
    return Reader(
        reader_id(project, name),
        str(ModelVersion(who.name, who.version)),
        who.kind,
        hit.effect,
        hit.reason,
        owner=who.owner or crossing.subscriber.team,
        contact=who.contact or (None if who.owner else crossing.subscriber.contact),
        project=project,
        columns=columns,
        via=tuple(table if one == TABLE else reader_id(project, one) for one in hit.via),
        direct=is_direct,
        pinned=is_direct and crossing.read.version is not None,
        names_column=hit.names_column,
        refuses_column=bool(who.only_columns) and not set(columns).issubset(who.only_columns),
        in_hub=True,
    )


def _onward(
    hub: Subscriptions, project: str, reader: Reader, who: UsageReader, hit: Hit | None
) -> Iterator[Crossing]:
    if hit is None or who.kind != NodeKind.MODEL.value:
        return
    if not (subscribers := hub.subscribers(project, who.name)):
        return
    node = Node(reader.id, NodeKind.MODEL, f"{project}.{who.name}", version=who.version)
    reach = Reach(node, hit.columns, hit.rest, hit.why)
    for subscriber in subscribers if reach else ():
        for read in (read for read in subscriber.reads if read.model == who.name):
            if who.version in (None, read.version) or (who.is_latest and not read.version):
                yield Crossing(project, subscriber, read, reach)


def _subscriber(crossing: Crossing) -> Reader:
    consumer, verdict = crossing.subscriber, judge_read(crossing.read.columns, crossing.reach)
    return Reader(
        f"{CONSUMER}.{consumer.party}",
        consumer.name,
        CONSUMER,
        *verdict,
        owner=consumer.team,
        contact=consumer.contact,
        via=() if verdict.effect is Effect.UNAFFECTED else (crossing.reach.node.id,),
        in_hub=True,
    )
