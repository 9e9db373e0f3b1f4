"""What consumers need and read, beside what is promised and exists."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from functools import partial

from msgspec import Struct

from dbt_contracts_gen.compare.claims import Strength, claims_of
from dbt_contracts_gen.compare.governance import NeedUnmet, ReadUnknown
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.contract import Contract, ServiceLevel
from dbt_contracts_gen.model.durations import format_duration
from dbt_contracts_gen.model.errors import suggest
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.numbers import number_in
from dbt_contracts_gen.model.types import NUMERIC_KINDS, Kind
from dbt_contracts_gen.model.versions import latest_of

_NULL_METRICS = (p.MetricName.NULL_VALUES, p.MetricName.MISSING_VALUES)


class PublishedVersion(Struct, frozen=True):
    """One version of a table, with the service levels of its contract."""

    table: Interface
    levels: tuple[ServiceLevel, ...] = ()
    is_latest: bool = False


PublishedVersions = Mapping[str, Sequence[PublishedVersion]]


def published_versions(
    contracts: Iterable[Contract],
    latest_in_dbt: Callable[[Collection[str]], Mapping[str, str]],
    others: Iterable[Interface] = (),
    *,
    is_whole: bool = True,
) -> PublishedVersions:
    """`others` come from a manifest, and count for the models that have no contract.

    Among only some of a project's contracts, a version that is on its way out is not the latest.
    """
    families: dict[str, list[tuple[Interface, Contract]]] = {}
    for contract in contracts:
        for table in contract.interfaces:
            families.setdefault(table.name, []).append((table, contract))
    in_dbt = latest_in_dbt([name for name, family in families.items() if len(family) > 1])
    published: dict[str, list[PublishedVersion]] = {}
    for name, family in families.items():
        candidates = [table.as_candidate(is_draft=contract.is_draft) for table, contract in family]
        latest = latest_of(candidates, in_dbt.get(name))
        for table, contract in family:
            is_latest = table.version == latest.version and (is_whole or not table.deprecation_date)
            levels = tuple(x for x in contract.service_levels if x.model in (None, name))
            published.setdefault(name, []).append(PublishedVersion(table, levels, is_latest))
    for table in (table for table in others if table.name not in families):
        is_latest = table.version == table.latest_version
        published.setdefault(table.name, []).append(PublishedVersion(table, is_latest=is_latest))
    return published


def published_alone(contract: Contract) -> PublishedVersions:
    return published_versions([contract], lambda names: {})


def unmet_needs(consumers: Iterable[Consumer], published: PublishedVersions) -> Iterator[NeedUnmet]:
    for consumer in consumers:
        for read in consumer.reads:
            if read.has_needs and (version := _version_read(read, published)):
                yield from _gaps(consumer, read, version)


def unknown_reads(
    consumers: Iterable[Consumer],
    published: PublishedVersions,
    models: Collection[str] | None = None,
) -> Iterator[ReadUnknown]:
    """`models` names every table of the project, when that is known."""
    for consumer in consumers:
        for read in consumer.reads:
            unknown = partial(ReadUnknown, model=None, consumer=consumer)
            if version := _version_read(read, published):
                columns = _columns(version.table)
                for name in read.columns or ():
                    if not _is_column(name, columns):
                        missing = f"{version.table.label}.{name}"
                        yield unknown(
                            at=_at(read, "columns"), missing=missing, hint=suggest(name, columns)
                        )
            elif read.model in published:
                versions = ", ".join(o.table.version or "" for o in published[read.model])
                hint = f"move it to one of the versions that there are: {versions}"
                yield unknown(at=_at(read, "version"), missing=read.label, hint=hint)
            elif models is not None and read.model not in models:
                hint = suggest(read.model, {*models, *published})
                yield unknown(at=_at(read, "model"), missing=read.model, hint=hint)


def _version_read(read: Read, published: PublishedVersions) -> PublishedVersion | None:
    named = published.get(read.model, ())
    if read.version:
        return next((o for o in named if o.table.version in (read.version, None)), None)
    return next((one for one in named if one.is_latest), None)


def _gaps(consumer: Consumer, read: Read, version: PublishedVersion) -> Iterator[NeedUnmet]:
    gap = partial(NeedUnmet, model=version.table, consumer=consumer)
    claims = [claim for claim in claims_of(version.table, None) if not claim.filters]
    binding = [c.guarantee for c in claims if c.strength > Strength.ADVISORY and not c.tolerance]
    age = _oldest([claim.guarantee for claim in claims], version.levels)
    if read.freshness is not None and (age is None or age > read.freshness):
        yield gap(
            at=_at(read, "needs", "freshness"),
            need="freshness",
            needed=f"data at most {format_duration(read.freshness)} old",
            promised=None if age is None else format_duration(age),
            size=None if age is None else Decimal(age.total_seconds()),
        )
    columns = _columns(version.table)
    for name, most in read.max_null_percent.items():
        if name.lower() in columns:
            path, _ = columns[name.lower()]
            percent = _null_percent(binding, path)
            if (100 if percent is None else percent) > most:
                yield gap(
                    at=_at(read, "needs", "max_null_percent", name),
                    column=path,
                    need="nulls",
                    needed=f"{name} null in at most {most}% of rows",
                    promised=None if percent is None else f"{percent.normalize():f}%",
                    size=percent,
                )
    for name, handled in read.allowed_values.items():
        if name.lower() in columns:
            path, column = columns[name.lower()]
            extra = _unhandled(binding, path, column, handled)
            if extra is None or extra:
                yield gap(
                    at=_at(read, "needs", "allowed_values", name),
                    column=path,
                    need="values",
                    needed=f"{name} to be one of {', '.join(handled)}",
                    promised=f"a set that also has {', '.join(sorted(extra))}" if extra else None,
                    size=extra,
                )


def _oldest(guarantees: list[p.Guarantee], levels: Iterable[ServiceLevel]) -> timedelta | None:
    """A table that promises only how often it is loaded can be that old."""
    ages = [g.max_age for g in guarantees if isinstance(g, p.Freshness)]
    for name in ("freshness", "frequency"):
        ages += (level.duration for level in levels if level.name == name and level.duration)
        if ages:
            return min(ages)
    return None


def _null_percent(guarantees: list[p.Guarantee], path: p.ColumnPath) -> Decimal | None:
    limits = [Decimal(0)] if p.NotNull(path) in guarantees else []
    for g in guarantees:
        if isinstance(g, p.Metric) and g.metric in _NULL_METRICS and g.columns == (path,):
            most = g.threshold.interval.maximum
            if g.percent and not g.threshold.outside and isinstance(most, Decimal):
                limits.append(most)
    return min(limits, default=None)


def _unhandled(
    guarantees: list[p.Guarantee], path: p.ColumnPath, column: Column, handled: Iterable[str]
) -> frozenset[str] | None:
    """None when the column may hold anything."""
    kind = column.type.kind if column.type else None
    sets = [
        set(map(str, g.values))
        for g in guarantees
        if isinstance(g, p.AllowedValues) and g.column == path
    ]
    if kind is Kind.BOOLEAN:
        sets.append({"true", "false"})

    def meaning(text: str) -> object:
        number = number_in(text) if kind in NUMERIC_KINDS else None
        return number if number is not None else text.lower() if kind is Kind.BOOLEAN else text

    known = set(map(meaning, handled))
    return (
        frozenset(v for v in set.intersection(*sets) if meaning(v) not in known) if sets else None
    )


def _columns(table: Interface) -> dict[str, tuple[p.ColumnPath, Column]]:
    folded = ((tuple(map(str.lower, path)), column) for path, column in table.walk())
    return {p.dotted(path): (path, column) for path, column in folded}


def _is_column(name: str, columns: Mapping[str, tuple[p.ColumnPath, Column]]) -> bool:
    """A key inside JSON is not declared anywhere, so it cannot be wrong."""
    name = name.lower()
    parents = (name[:index].rstrip("[]") for index, char in enumerate(name) if char == ".")
    return name in columns or any(n in columns and not columns[n][1].children for n in parents)


def _at(read: Read, *steps: str) -> Location | None:
    return read.location and read.location.child(*steps)
