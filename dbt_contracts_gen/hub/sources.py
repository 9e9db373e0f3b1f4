"""A pinned contract as a dbt source. Nothing that its author wrote as SQL comes along."""

import re
from collections.abc import Collection, Iterable

from dbt_contracts_gen.adapters import DEFAULT_ADAPTER
from dbt_contracts_gen.generation.lower.columns import is_safe_name
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.lowering import lower
from dbt_contracts_gen.hub.pins import Subscription
from dbt_contracts_gen.hub.releases import table_of
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.extension import ColumnKeys, ModelKeys, SourceKeys
from dbt_contracts_gen.model.interface import Column, Interface, Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import JSON, TEXT, DataType, Kind
from dbt_contracts_gen.settings import Settings

# These hold only names and values, which our own tests quote.
_PLAIN = (
    *(p.NotNull, p.Unique, p.PrimaryKey, p.AllowedValues, p.Pattern, p.Format),
    *(p.Length, p.Range, p.MultipleOf, p.UniqueItems, p.Freshness),
)
# dbt puts the parts of an address into SQL unescaped.
_ADDRESS_PART = re.compile(r"[\w$]+(?:[-.:][\w$]+)*")
_TIME_ZONE = re.compile(r"[A-Za-z][A-Za-z0-9_/+-]*")


def as_sources(subscriptions: Iterable[Subscription]) -> tuple[Contract, ...]:
    places: dict[str, tuple[SourceKeys, Subscription]] = {}
    found = []
    for one in subscriptions:
        keys = source_keys(one)
        first, other = places.setdefault(keys.name, (keys, one))
        if first != keys:
            cause = f"the source {keys.name} is also that of {other.file}, in another schema"
            at = Location(one.file, ("source", "name"))
            raise DcgError(cause, "give one of them another `source.name`", at)
        table = _source_table(one, keys)
        found.append(
            replace(
                one.release,
                file=one.file,
                interfaces=(table,),
                servers=(),
                service_levels=(),
                is_pinned=True,
            )
        )
    return tuple(found)


def refuse_unusable(one: Subscription) -> None:
    """What `dcg generate` would stop at, on any warehouse."""
    lower(as_sources([one]), ProjectFacts(), Target(DEFAULT_ADAPTER), Settings().generate)


def source_keys(one: Subscription) -> SourceKeys:
    source = one.entry.source
    if source.is_own:
        return SourceKeys(name=source.name, schema=source.schema, database=source.database)
    return SourceKeys(
        name=source.name, schema=_address(one, "schema"), database=_address(one, "database")
    )


def _address(one: Subscription, part: str) -> str | None:
    key = "identifier" if part == "table" else part
    own: str | None = getattr(one.entry.source, key)
    theirs: str | None = getattr(one.entry.pinned, part)
    if not own and theirs and not _ADDRESS_PART.fullmatch(theirs):
        cause = f"{one.producer} published the {part} {theirs!r}, which is not safe in SQL"
        at = Location(one.file, ("pinned", part))
        raise DcgError(cause, f"if it is right, write it as `source.{key}`", at)
    return own or theirs


def _source_table(one: Subscription, keys: SourceKeys) -> Interface:
    table, read = table_of(one.release), one.read
    columns = tuple(_plain(column) for column in table.columns if _has_safe_names(column))
    # A test of any other column would fail on a change that the producer was told is harmless.
    tested = {column.name for column in columns if read.includes(column.name)}
    return Interface(
        name=one.name,
        version=None,
        columns=columns,
        promises=tuple(_harmless(x) for x in table.promises if _is_testable(x, tested)),
        role=Role.SOURCE,
        description=table.description,
        alias=_address(one, "table"),
        owner=table.owner,
        keys=ModelKeys(source=keys),
        location=Location(one.file),
    )


def _is_testable(promise: p.Promise, columns: Collection[str]) -> bool:
    is_plain = isinstance(promise.guarantee, _PLAIN) and not promise.where
    return is_plain and all(path[0] in columns for path in p.columns_of(promise.guarantee))


def _harmless(promise: p.Promise) -> p.Promise:
    """The producer's gate lets a new value through, so one must not stop the build here."""
    is_mild = isinstance(promise.guarantee, p.AllowedValues) or promise.tier is p.Tier.WARN
    return replace(promise, tier=p.Tier.WARN if is_mild else p.Tier.ERROR, name=None)


def _has_safe_names(column: Column) -> bool:
    return is_safe_name(column.name) and all(map(_has_safe_names, column.children))


def _plain(column: Column) -> Column:
    keys = column.keys
    return replace(
        column,
        type=_plain_type(column.type or (JSON if column.children else TEXT)),
        written_type=None,
        adapter_types={},
        children=tuple(map(_plain, column.children)),
        tags=(),
        keys=ColumnKeys(
            quote=keys.quote or None,
            unit=keys.unit,
            timezone=keys.timezone if _TIME_ZONE.fullmatch(keys.timezone or "") else None,
            deprecation_date=keys.deprecation_date,
            replaced_by=keys.replaced_by,
        ),
    )


def _plain_type(type_: DataType) -> DataType:
    """A type that we do not know is only its author's text."""
    if type_.kind is Kind.OTHER:
        return TEXT
    return replace(
        type_,
        item=type_.item and _plain_type(type_.item),
        key=type_.key and _plain_type(type_.key),
        fields=tuple((name, _plain_type(inner)) for name, inner in type_.fields),
    )
