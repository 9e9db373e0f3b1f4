"""A manifest's models as interfaces."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.dbt_project import manifest_nodes as n
from dbt_contracts_gen.dbt_project.known_tests import unquoted
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_promises import PromiseReader, enum_values
from dbt_contracts_gen.model.extension import ColumnKeys, ModelKeys
from dbt_contracts_gen.model.interface import NO_COLUMN_KEYS, Column, Interface, Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import ITEMS, ColumnPath
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.model.types import DataType, Kind


def interfaces(manifest: Manifest, names: Iterable[str] | None = None) -> tuple[Interface, ...]:
    """Every version of the project's own models, or of the named ones."""
    chosen = manifest.models if names is None else names
    nodes = (node for name in chosen for node in manifest.models.get(name, ()))
    return tuple(interface_of(manifest, node) for node in nodes)


def interface_of(manifest: Manifest, node: n.ManifestNode) -> Interface:
    config, at = node.settings, location_of(node)
    declared = n.columns_in(node)
    columns = _nested([_column(info, manifest.adapter, at) for info in declared])
    pointer = config.latest_version_pointer
    interface = Interface(
        name=node.name,
        version=node.v,
        columns=columns,
        role=Role.SOURCE if node.source_name else Role.MODEL,
        package=node.package_name,
        description=n.decoded(node.description, str, "") or None,
        tags=node.tags,
        database=node.database,
        schema=node.schema,
        alias=_table(node, manifest.adapter),
        materialized=config.materialized,
        enforced=node.enforced,
        enabled=node.enabled,
        access=node.access or config.access or "protected",
        group=node.group,
        grants=_grants(n.mapping(config.grants)),
        latest_version=dbt_version(node.latest_version),
        deprecation_date=day_of(node.deprecation_date),
        keys=ModelKeys(
            source=node.source_name,
            latest_version_pointer=bool(getattr(pointer, "enabled", pointer)),
        ),
        location=at,
    )
    paths = {_written_path(path): path for path, _ in reversed(list(interface.walk()))}
    promises = PromiseReader(manifest, node, paths, at).promises(declared)
    return replace(interface, promises=tuple(promises))


def location_of(node: n.ManifestNode) -> Location:
    if node.source_name:
        path = ("sources", ("name", node.source_name), "tables", ("name", node.name))
        return Location(node.file, path)
    if not node.properties_file:
        return Location(node.file)
    at = Location(node.properties_file, ("models", ("name", node.name)))
    return at.child("versions", ("v", str(node.version))) if node.v else at


def day_of(moment: object) -> date | None:
    """The day as written. dbt adds the parsing machine's zone to a date that has none."""
    try:
        return date.fromisoformat(str(moment)[:10])
    except ValueError:
        return None


def _table(node: n.ManifestNode, adapter: str | None) -> str:
    alias = node.alias or node.name
    is_quoted = (node.relation_name or '"')[-1] in '"`]'
    known = find_adapter(adapter or "")
    return alias.lower() if known and (known.tables_ignore_case or not is_quoted) else alias


def _grants(grants: Mapping[str, Any]) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for key, value in grants.items():
        privilege = key.lstrip("+").lower()
        grantees = value if isinstance(value, list) else [value]
        names = {unquoted(str(grantee)).lower() for grantee in grantees if grantee}
        found[privilege] = found.get(privilege, frozenset()) | names
    return found


def _column(info: n.ColumnInfo, adapter: str | None, at: Location) -> Column:
    name = unquoted(info.name)
    meta = info.all_meta

    def text(key: str) -> str | None:
        return None if meta.get(key) is None else str(meta[key])

    keys = meta and ColumnKeys(
        unit=text("unit"),
        timezone=text("timezone"),
        renamed_from=text("renamed_from"),
        replaced_by=text("replaced_by"),
        deprecation_date=day_of(meta.get("deprecation_date")),
    )
    return Column(
        name=name,
        type=_type(info.data_type, adapter),
        written_type=info.data_type,
        description=info.description or None,
        quoted=bool(info.quote) or name != info.name,
        pii=info.pii,
        classification=info.classification,
        tags=info.tags or (),
        keys=keys or NO_COLUMN_KEYS,
        location=at.child("columns", ("name", info.name)) if at.path else at,
    )


def _type(written: str | None, adapter: str | None) -> DataType | None:
    if enum_values(written):
        return DataType(Kind.OTHER, name="enum")
    return parse_type(written, adapter) if written else None


def _nested(columns: Sequence[Column]) -> tuple[Column, ...]:
    """BigQuery declares a struct's fields as columns with dotted names."""
    if not any("." in column.name and not column.quoted for column in columns):
        return tuple(columns)
    parents: dict[str, Column] = {}
    fields: dict[str, list[Column]] = {}
    for column in columns:
        head, dot, rest = (column.name, "", "") if column.quoted else column.name.partition(".")
        if dot:
            parents.setdefault(head, Column(head, DataType(Kind.STRUCT), location=column.location))
            fields.setdefault(head, []).append(replace(column, name=rest))
        else:
            parents[head] = column
    return tuple(_with_fields(parent, fields.get(name, [])) for name, parent in parents.items())


def _with_fields(parent: Column, fields: list[Column]) -> Column:
    if not fields:
        return parent
    children = _nested(fields)
    if parent.type and parent.type.kind is Kind.ARRAY:
        items = parent.type.item or DataType(Kind.STRUCT)
        children = (Column(ITEMS, items, children=children, location=parent.location),)
    return replace(parent, type=parent.type or DataType(Kind.STRUCT), children=children)


def _written_path(path: ColumnPath) -> str:
    return ".".join(step for step in path if step != ITEMS).lower()
