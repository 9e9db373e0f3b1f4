"""Which of this project's dbt sources a subscription stands for."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.generation.lower.scope import slug
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.layout import Table
from dbt_contracts_gen.hub.pins import (
    Subscription,
    is_table_name,
)
from dbt_contracts_gen.hub.sources import source_keys
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.subscriptions import source_tables


class SubscribeRequest(Struct, frozen=True):
    table: str  # PROJECT/MODEL[.vN]
    columns: Sequence[str] | None = None
    needs: Mapping[str, Any] = {}
    source: str | None = None
    name: str | None = None  # of the table in that source
    schema: str | None = None
    database: str | None = None


class Place(Struct, frozen=True):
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
    ) -> "Place":
        for name in filter(None, (request.source, request.name)):
            if not is_table_name(name):
                raise DcgError(f"`{name}` cannot name a source", "use letters, digits and `_`")
        model, pinned = versions[0].name, project.subscriptions
        same = [one for one in pinned if (one.producer, one.entry.model) == (producer, model)]
        if len(same := [one for one in same if request.name in (None, one.name)]) > 1:
            fix = f"choose with --as: {listed(one.name for one in same)}"
            raise DcgError(f"{producer}/{model} is subscribed to more than once", fix)
        in_dbt, taken = source_tables(project), {one.source_key for one in pinned}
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
                else (table.identifier or "").lower() in by_table or key[1] == model
            )
        ]
        if found[1:]:
            fix = f"choose with --source and --as: {listed(map('.'.join, found))}"
            raise DcgError(f"several of this project's sources may be {producer}/{model}", fix)
        for key in found:
            identifier, schema = in_dbt[key].identifier, in_dbt[key].schema.lower()
            is_near = any(schema == (table.schema or "").lower() for table in versions)
            if not (request.source or is_near or key[0] == slug(producer, fold=False)):
                fix = f"pass `--source {key[0]}` if it is, and a new name as --source if it is not"
                raise DcgError(f"your source {'.'.join(key)} may be {producer}/{model}", fix)
            return cls(*key, by_table.get((identifier or "").lower()), identifier, is_own=True)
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
