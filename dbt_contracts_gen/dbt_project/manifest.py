"""dbt's manifest.json, schema v7 to v12, as dbt Core and dbt 2 write it."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import md5
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from dbt_contracts_gen.dbt_project.manifest_nodes import (
    NULL,
    GenericTest,
    ManifestNode,
    decoded,
    mapping,
)
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Owner
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.sql.refs import parse_ref
from dbt_contracts_gen.yamlio.data import texts_in

OLDEST_SCHEMA, NEWEST_SCHEMA = 7, 12
_DBT_2_SCHEMA = 20  # some dbt 2 releases give v12 this number
MAX_MANIFEST_BYTES = 2 << 30
_REMAKE = "pass the target/manifest.json that `dbt parse` writes"


class _Metadata(Struct):
    dbt_schema_version: str = ""
    dbt_version: str | None = None
    project_name: str | None = None
    project_id: str | None = None
    adapter_type: str | None = None


class _Header(Struct):
    metadata: _Metadata


class _Document(_Header):
    nodes: dict[str, ManifestNode]
    sources: dict[str, ManifestNode] | None = None
    exposures: dict[str, ManifestNode] | None = None
    macros: dict[str, Raw] | None = None
    disabled: dict[str, list[ManifestNode]] | None = None
    groups: dict[str, ManifestNode] | None = None
    metrics: dict[str, Raw] | None = None
    semantic_models: dict[str, Raw] | None = None
    saved_queries: dict[str, Raw] | None = None
    unit_tests: dict[str, Raw] | None = None
    functions: dict[str, ManifestNode] | None = None


class _Sections(Struct):
    """Those of the `graph` that a template sees."""

    nodes: dict[str, Raw] | None = None
    sources: dict[str, Raw] | None = None
    exposures: dict[str, Raw] | None = None
    metrics: dict[str, Raw] | None = None
    groups: dict[str, Raw] | None = None


@dataclass(frozen=True)
class Manifest:
    project: str
    adapter: str | None
    nodes: Mapping[str, ManifestNode]
    sources: Mapping[str, ManifestNode] = field(default_factory=dict)
    exposures: Mapping[str, ManifestNode] = field(default_factory=dict)
    macros: Mapping[str, Raw] = field(default_factory=dict)
    disabled: tuple[ManifestNode, ...] = ()
    groups: Mapping[str, ManifestNode] = field(default_factory=dict)  # by name
    # Metrics, semantic models, saved queries and unit tests, which only lineage reads.
    definitions: Mapping[str, Raw] = field(default_factory=dict)
    functions: Mapping[str, ManifestNode] = field(default_factory=dict)
    local_packages: frozenset[str] = frozenset()  # whose models count as the project's own
    data: bytes = field(default=b"{}", repr=False)  # the JSON, for the cache

    def with_local(self, folders: Mapping[str, str]) -> "Manifest":
        """`folders` gives each local package's, since dbt names their files from there."""
        if not folders:
            return self

        def moved(node: ManifestNode) -> ManifestNode:
            if node.package_name not in folders:
                return node
            top, yaml = folders[node.package_name], node.properties_file
            paths = {
                "original_file_path": f"{top}/{node.file}",
                "patch_path": yaml and f"{top}/{yaml}",
            }
            return msgspec.structs.replace(node, **paths)

        nodes = {key: moved(node) for key, node in self.nodes.items()}
        disabled = tuple(map(moved, self.disabled))
        return replace(self, nodes=nodes, disabled=disabled, local_packages=frozenset(folders))

    def entry(self, key: str) -> dict[str, Any]:
        """All that dbt wrote of a node or a macro."""
        sections = (self.macros,) if key.startswith("macro.") else self.sections().values()
        written = mapping(next((section[key] for section in sections if key in section), NULL))
        if "raw_code" in written and key in self.nodes:  # the JSON may be from before an edit
            written["raw_code"] = decoded(self.nodes[key].raw_code, str, "")
        return written

    def sections(self) -> Mapping[str, Mapping[str, Raw]]:
        return self._sections

    @cached_property
    def _sections(self) -> Mapping[str, Mapping[str, Raw]]:
        found = msgspec.structs.asdict(msgspec.json.decode(self.data, type=_Sections))
        return {name: section or {} for name, section in found.items()}

    def owner_of(self, node: ManifestNode) -> Owner | None:
        """An exposure's own, else the one in `meta`, else that of the node's group."""
        group = node.group or node.settings.group
        of_group = mapping(self.groups[group].owner) if group and group in self.groups else None
        for written in (mapping(node.owner), node.all_meta.get("owner"), of_group, group):
            given = written if isinstance(written, dict) else {"name": written}
            name, email = (next(texts_in(given.get(key)), None) for key in ("name", "email"))
            if name or email:
                return Owner(name, email)
        return None

    @cached_property
    def models(self) -> Mapping[str, list[ManifestNode]]:
        """The versions of each of the project's own models, disabled ones too."""
        found: dict[str, dict[str | None, ManifestNode]] = {}
        for node in (*self.disabled, *self.nodes.values()):
            if node.resource_type == "model" and node.package_name == self.project:
                found.setdefault(node.name, {})[node.v] = node
        own = set(found)
        for node in (*self.disabled, *self.nodes.values()) if self.local_packages else ():
            is_local = node.resource_type == "model" and node.package_name in self.local_packages
            if is_local and node.name not in own:
                found.setdefault(node.name, {})[node.v] = node
        return {name: list(versions.values()) for name, versions in found.items()}

    @cached_property
    def tests(self) -> Mapping[str, list[ManifestNode]]:
        """The enabled tests, by the id of what they test."""
        found: dict[str, list[ManifestNode]] = {}
        for node in self.nodes.values():
            if node.resource_type == "test" and node.enabled:
                for tested in self.tested_by(node):
                    found.setdefault(tested, []).append(node)
        return found

    @cached_property
    def shared_tests(self) -> Mapping[str, list[ManifestNode]]:
        """Singular tests that hold a model against another table, by the model's name."""
        found: dict[str, list[ManifestNode]] = {}
        for test in self.nodes.values():
            is_shared = test.resource_type == "test" and len(set(test.parents)) > 1
            if is_shared and test.enabled and not self.tested_by(test):
                parents = (self.nodes.get(key) or self.sources.get(key) for key in test.parents)
                names = {node.name for node in parents if node}
                for name in names if len(names) > 1 else ():
                    found.setdefault(name, []).append(test)
        return found

    def tested_by(self, test: ManifestNode) -> list[str]:
        if test.attached_node in self.nodes or test.attached_node in self.sources:
            return [test.attached_node or ""]
        parents = list(dict.fromkeys(test.parents))
        generic = decoded(test.test_metadata, GenericTest, GenericTest(""))
        if generic.name:
            target = parse_ref(str((generic.kwargs or {}).get("model", "")))
            named = [key for key in parents if target and f".{target.name}." in f"{key}."]
            return (named or parents)[-1:]
        models = [self.nodes[key] for key in parents if key in self.nodes]
        if len(parents) != 1 or not models:
            return []
        # A singular test follows the latest version, which takes nothing from the one before.
        return [version.unique_id for version in self.models.get(models[0].name, ())]


def read_manifest(path: Path) -> Manifest:
    """From a .json or .json.gz file, or from a folder that holds one."""
    if path.is_dir():
        names = ("manifest.json", "manifest.json.gz", "target/manifest.json")
        path = next((path / name for name in names if (path / name).is_file()), path / names[0])
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DcgError(f"cannot read it: {error.strerror}", _REMAKE, Location(str(path))) from None
    return decode_manifest(data, str(path))


def decode_manifest(data: bytes, name: str) -> Manifest:
    at = Location(name)
    if data.startswith(b"\x1f\x8b"):
        data = _unzipped(data, at)
    try:
        try:
            document = msgspec.json.decode(data, type=_Document)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeDecodeError):
            data = _as_strict_json(data, at)
            document = msgspec.json.decode(data, type=_Document)
    except (msgspec.DecodeError, RecursionError) as error:
        raise _not_a_manifest(data, error, at) from None
    _check_schema(document.metadata, at)
    disabled = (node for nodes in (document.disabled or {}).values() for node in nodes)
    definitions = (
        document.metrics,
        document.semantic_models,
        document.saved_queries,
        document.unit_tests,
    )
    return Manifest(
        project=document.metadata.project_name or _root_package(document),
        adapter=document.metadata.adapter_type,
        nodes=document.nodes,
        sources=document.sources or {},
        exposures=document.exposures or {},
        macros=document.macros or {},
        disabled=tuple(map(_switched_off, disabled)),
        groups={group.name: group for group in (document.groups or {}).values()},
        definitions={key: raw for section in definitions for key, raw in (section or {}).items()},
        functions=document.functions or {},
        data=data,
    )


def _switched_off(node: ManifestNode) -> ManifestNode:
    config = msgspec.structs.replace(node.settings, enabled=False)
    return msgspec.structs.replace(node, config=config)


def _unzipped(data: bytes, at: Location) -> bytes:
    unzipper = zlib.decompressobj(wbits=31)
    try:
        text = unzipper.decompress(data, MAX_MANIFEST_BYTES)
    except zlib.error as error:
        raise DcgError(f"the gzip file is damaged: {error}", "fetch it again", at) from None
    if not unzipper.eof:
        raise DcgError("the gzip file is cut short, or holds over 2 GiB", "fetch it again", at)
    return text


def _as_strict_json(data: bytes, at: Location) -> bytes:
    """Python's reader also takes a byte order mark, UTF-16, and the `NaN` that dbt may write."""
    try:
        document = json.loads(data, parse_constant=str)
        return json.dumps(document, ensure_ascii=False).encode(errors="replace")
    except (ValueError, RecursionError) as error:
        cause = f"the file is not whole JSON, and may be cut short: {error}"
        raise DcgError(cause if data.strip() else "the file is empty", _REMAKE, at) from None


def _not_a_manifest(data: bytes, error: Exception, at: Location) -> DcgError:
    try:
        _check_schema(msgspec.json.decode(data, type=_Header).metadata, at)
    except (msgspec.DecodeError, RecursionError):
        return DcgError("the file is not a dbt manifest", _REMAKE, at)
    return DcgError(f"the manifest is not as dbt writes it: {error}", _REMAKE, at)


def _check_schema(metadata: _Metadata, at: Location) -> None:
    found = re.search(r"/([\w-]+)/v(\d{1,6})\b", metadata.dbt_schema_version)
    if not found or found[1] != "manifest":
        what = f", but its {found[1]} file" if found else ""
        raise DcgError(f"the file is not a dbt manifest{what}", _REMAKE, at)
    number = int(found[2])
    if number == _DBT_2_SCHEMA and (metadata.dbt_version or "").startswith("2."):
        return
    if not OLDEST_SCHEMA <= number <= NEWEST_SCHEMA:
        cause = f"manifest schema v{number} is outside v{OLDEST_SCHEMA} to v{NEWEST_SCHEMA}"
        newer = number > NEWEST_SCHEMA
        raise DcgError(cause, "upgrade dbt-contracts-gen" if newer else "use dbt 1.3 or later", at)


def _root_package(document: _Document) -> str:
    """Before schema v10 a manifest holds only the MD5 of the project's name."""
    packages = Counter(node.package_name for node in document.nodes.values())
    for name in packages:
        if md5(name.encode(), usedforsecurity=False).hexdigest() == document.metadata.project_id:
            return name
    return "" if document.metadata.project_id or not packages else packages.most_common(1)[0][0]
