"""Read what lineage needs from a manifest: the edges, the SQL, and who owns what."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct, field

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Graph, Macros, Node, NodeKind, words
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace

CONSUMER_META = "data_consumer"
_KINDS = {kind.value.replace(" ", "_"): kind for kind in NodeKind}
_Loose = dict[str, Any] | None


class _Column(Struct):
    meta: _Loose = None
    config: _Loose = None
    tags: list[str] | None = None
    constraints: list[dict[str, Any]] | None = None


class _Config(Struct):
    enabled: bool | None = True
    materialized: str | None = None
    contract: _Loose = None
    meta: _Loose = None
    access: str | None = None
    group: str | None = None
    pre_hook: Any = field(default=None, name="pre-hook")
    post_hook: Any = field(default=None, name="post-hook")


class _DependsOn(Struct):
    nodes: list[str] | None = None


class _Node(Struct):
    resource_type: str = ""
    name: str = ""
    package_name: str = ""
    original_file_path: str | None = None
    version: Any = None
    latest_version: Any = None
    depends_on: _DependsOn | None = None
    refs: list[Any] | None = None
    config: _Config | None = None
    meta: _Loose = None
    owner: Any = None
    group: str | None = None
    access: str | None = None
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    source_name: str | None = None
    columns: dict[str, _Column] | None = None
    constraints: list[dict[str, Any]] | None = None
    language: str | None = None
    raw_code: str | None = None
    compiled_code: str | None = None


class _Metadata(Struct):
    project_name: str | None = None
    adapter_type: str | None = None


class _Manifest(Struct):
    metadata: _Metadata
    nodes: dict[str, msgspec.Raw]
    sources: dict[str, msgspec.Raw] | None = None
    exposures: dict[str, msgspec.Raw] | None = None
    metrics: dict[str, msgspec.Raw] | None = None
    semantic_models: dict[str, msgspec.Raw] | None = None
    saved_queries: dict[str, msgspec.Raw] | None = None
    groups: dict[str, _Node] | None = None
    macros: msgspec.Raw = msgspec.Raw(b"{}")


class _Macro(Struct):
    name: str
    package_name: str
    macro_sql: str = ""


def read_graph(data: bytes, name: str = "manifest.json") -> Graph:
    try:
        manifest = msgspec.json.decode(data, type=_Manifest)
        nodes = {node.id: node for node in _nodes(manifest)}
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        fix = "write it again with `dbt parse`"
        raise DcgError(f"cannot read the manifest's graph: {error}", fix, Location(name)) from None
    packages = (node.package for node in nodes.values())
    return Graph(
        project=manifest.metadata.project_name or next(packages, ""),
        adapter=manifest.metadata.adapter_type,
        nodes=_without_dangling_edges(nodes),
        load_macros=partial(_macros, manifest.macros),
    )


def _nodes(manifest: _Manifest) -> Iterator[Node]:
    owners = {group.name: _owner(group.owner) for group in (manifest.groups or {}).values()}
    decoder = msgspec.json.Decoder(_Node)
    readers = (manifest.exposures, manifest.metrics, manifest.semantic_models)
    for section in (manifest.nodes, manifest.sources, *readers, manifest.saved_queries):
        for node_id, raw in (section or {}).items():
            if kind := _KINDS.get(node_id.partition(".")[0]):
                entry = decoder.decode(raw)
                if entry.config is None or entry.config.enabled is not False:
                    yield _node(node_id, kind, entry, owners, _parts(kind, raw))


def _node(
    node_id: str,
    kind: NodeKind,
    entry: _Node,
    owners: Mapping[str, str | None],
    parts: Mapping[str, frozenset[str]],
) -> Node:
    config = entry.config or _Config()
    meta = (entry.meta or {}) | (config.meta or {})
    marks = {name.strip('"`').lower(): _marks(c) for name, c in (entry.columns or {}).items()}
    group = entry.group or config.group
    declared = _mapping(meta.get(CONSUMER_META))
    table = entry.identifier or entry.alias or entry.name
    return Node(
        id=node_id,
        kind=kind,
        name=f"{entry.source_name}.{entry.name}" if entry.source_name else entry.name,
        package=entry.package_name,
        version=_version(entry.version),
        latest_version=_version(entry.latest_version),
        parents=tuple(dict.fromkeys((entry.depends_on and entry.depends_on.nodes) or ())),
        unpinned=frozenset(_unpinned(entry.refs or [])),
        owner=_owner(entry.owner) or _owner(meta.get("owner")) or owners.get(group or "") or group,
        file=entry.original_file_path,
        address=((entry.database or "").lower(), (entry.schema or "").lower(), table.lower()),
        columns=tuple(marks),
        pii={name: pii for name, (pii, _) in marks.items() if pii is not None},
        classified=frozenset(name for name, (_, classification) in marks.items() if classification),
        enforced=bool((config.contract or {}).get("enforced") or meta.get("data_contract")),
        public=(entry.access or config.access) == "public",
        materialized=config.materialized,
        is_sql=entry.language in (None, "sql"),
        code=entry.raw_code or "",
        compiled=entry.compiled_code,
        hooks=" ".join(_texts([config.pre_hook, config.post_hook])),
        foreign_keys=" ".join(_foreign_keys(entry)),
        parts=parts,
        consumer=str(declared["name"]) if declared.get("name") else None,
        stated_columns={
            model: tuple(_texts(columns))
            for model, columns in _mapping(declared.get("columns")).items()
        },
    )


def _foreign_keys(entry: _Node) -> Iterator[str]:
    for constraints in (
        entry.constraints,
        *(c.constraints for c in (entry.columns or {}).values()),
    ):
        for key in (key for key in constraints or () if key.get("type") == "foreign_key"):
            yield from _texts([key.get("to"), key.get("to_columns"), key.get("expression")])


def _without_dangling_edges(nodes: dict[str, Node]) -> dict[str, Node]:
    """A model of another project may be named as a parent and not be described."""
    for node in list(nodes.values()):
        for parent in (parent for parent in node.parents if parent not in nodes):
            prefix, package, name, version = [*parent.split(".", 3), "", "", ""][:4]
            nodes[parent] = Node(
                parent,
                _KINDS.get(prefix, NodeKind.MODEL),
                name,
                package,
                version.removeprefix("v") or None,
                address=("", "", name.lower()),
            )
        if node.id in node.parents:
            nodes[node.id] = replace(node, parents=tuple(p for p in node.parents if p != node.id))
    return nodes


def _parts(kind: NodeKind, raw: msgspec.Raw) -> dict[str, frozenset[str]]:
    if kind is NodeKind.METRIC:
        metric = msgspec.json.decode(raw)
        # The last five are how dbt wrote a metric before 1.6.
        keys = ("type_params", "filter", "expression", "sql", "filters", "dimensions", "timestamp")
        text = " ".join(_texts([metric.get(key) for key in keys]))
        if _mapping(metric.get("type_params")).get("metric_aggregation_params"):
            text += f" {metric.get('name')}"  # which is also its default expression
        return {"": words(text) | words(text.replace("__", " "))}
    if kind is not NodeKind.SEMANTIC_MODEL:
        return {}
    model = msgspec.json.decode(raw)
    parts: dict[str, frozenset[str]] = {}
    for key in ("entities", "dimensions", "measures"):
        for part in map(_mapping, model.get(key) or ()):
            name = str(part.get("name")).lower()
            read = words(str(part.get("expr") or name))
            if key == "measures":
                default = _mapping(model.get("defaults")).get("agg_time_dimension")
                axes = [
                    part.get("agg_time_dimension") or default,
                    part.get("non_additive_dimension"),
                ]
                read = read.union(*(parts.get(axis.lower(), ()) for axis in _texts(axes)))
            parts[name] = parts.get(name, frozenset()) | read
    return parts


def _marks(column: _Column) -> tuple[bool | None, str]:
    """Whether it is personal data, if anyone has said, and its classification."""
    config = column.config or {}
    meta = (column.meta or {}) | _mapping(config.get("meta"))
    classification = str(meta.get("classification") or "")
    for key in ("pii", "contains_pii"):
        if meta.get(key) is not None:
            return str(meta[key]).lower() not in ("false", "no", "0", ""), classification
    tags = {tag.lower() for tag in _texts([column.tags, config.get("tags")])}
    return bool({"pii", "phi"} & {*tags, classification.lower()}) or None, classification


def _unpinned(refs: list[Any]) -> Iterator[str]:
    for ref in refs:
        if isinstance(ref, dict) and ref.get("version") is None:
            yield str(ref.get("name"))
        elif isinstance(ref, list) and ref:  # before dbt 1.5
            yield str(ref[-1])


def _owner(owner: Any) -> str | None:
    named = (owner.get("name"), owner.get("email")) if isinstance(owner, dict) else owner
    return next(filter(None, _texts(named)), None)


def _version(version: Any) -> str | None:
    return None if version is None else str(version).removesuffix(".0")


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _macros(raw: msgspec.Raw) -> Macros:
    macros: dict[str, dict[str, str]] = {}
    try:
        for macro in msgspec.json.decode(raw, type=dict[str, _Macro]).values():
            macros.setdefault(macro.package_name, {})[macro.name] = macro.macro_sql
    except msgspec.DecodeError:
        return {}  # each model that calls one is then reported as unresolved
    return macros
