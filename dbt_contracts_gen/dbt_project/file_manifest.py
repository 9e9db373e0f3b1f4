"""The manifest that dbt would write, as far as a project's files show it without running dbt.

It holds the code, the macros and who refs whom. Config from dbt_project.yml is left out.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dbt_contracts_gen.dbt_project.entry_manifest import test_nodes
from dbt_contracts_gen.dbt_project.hooks import is_scaffolding
from dbt_contracts_gen.dbt_project.inputs import DbtInputs
from dbt_contracts_gen.dbt_project.layout import load_as_dbt_does
from dbt_contracts_gen.dbt_project.manifest import NEWEST_SCHEMA, Manifest, decode_manifest
from dbt_contracts_gen.dbt_project.yaml_versions import latest_in_entry, stem_of_version
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.sql.macros import macro_blocks, macros_called
from dbt_contracts_gen.sql.refs import Ref, refs_in_file, refs_in_text
from dbt_contracts_gen.system.files import FileTree, read_text, stem_of
from dbt_contracts_gen.system.text import readable
from dbt_contracts_gen.yamlio.data import Entry, as_mapping, children, texts_in

_SNAPSHOT = re.compile(r"\{%-?\s*snapshot\s+(\w+).*?\{%-?\s*endsnapshot\s*-?%\}", re.DOTALL)
_READERS = {"exposures": "exposure", "semantic_models": "semantic_model", "unit_tests": "unit_test"}
_KEPT = ("config", "meta", "owner", "defaults", "entities", "dimensions", "measures", "given")


def manifest_of_files(tree: FileTree, inputs: DbtInputs, adapter: str | None) -> Manifest:
    files = _Files(tree, inputs)
    nodes = [*files.models(), *files.other_code(), *files.entries()]
    tables = [n for n in nodes if n["resource_type"] in ("model", "seed", "snapshot", "source")]
    ids = {(n["name"], n.get("version")): n["unique_id"] for n in tables}
    ids |= {(n["name"], None): n["unique_id"] for n in tables if n.get("is_latest")}
    document: Entry = {section: {} for section in ("nodes", "sources", *_READERS)}
    for node in (*nodes, *files.generic_tests(ids)):
        refs = [ref for ref in node.pop("refs") if not ref.is_computed]
        parents = [_parent(ref, inputs.project.name, ids) for ref in refs]
        node["depends_on"] = {"nodes": parents}
        node["refs"] = [{"name": ref.name, "version": ref.version} for ref in refs]
        node["name"] = node.pop("own_name", node["name"])
        document[node.pop("section", "nodes")][node["unique_id"]] = node
    document["macros"] = files.macros
    document["metadata"] = {
        "dbt_schema_version": f"/manifest/v{NEWEST_SCHEMA}.json",
        "project_name": inputs.project.name,
        "adapter_type": adapter,
    }
    return decode_manifest(json.dumps(document).encode(), "the project's files")


def _parent(ref: Ref, project: str, ids: Mapping[tuple[str, str | None], str]) -> str:
    if ref.is_source or ref.is_to(project):
        return ids.get((ref.name, ref.version)) or f"model.elsewhere.{ref.name}"
    return f"model.{ref.names[0]}.{ModelVersion(ref.name, ref.version)}"


class _Files:
    def __init__(self, tree: FileTree, inputs: DbtInputs) -> None:
        self._tree, self._inputs, self._layout = tree, inputs, inputs.project
        self.macros = {f"macro.{m['package_name']}.{m['name']}": m for m in self._macros()}
        own = (m for m in self.macros.values() if m["package_name"] == self._layout.name)
        self._own_macros = {macro["name"]: macro["macro_sql"] for macro in own}
        self._documents = dict(self._load_documents())

    def models(self) -> Iterator[Entry]:
        paths = self._paths(self._layout.model_paths, ".sql", ".py")
        for _, entry in self._section("models"):
            name, versions = str(entry.get("name")), children(entry, "versions")
            numbers = [dbt_version(version.get("v")) for version in versions]
            latest = latest_in_entry(entry)
            for number, version in zip(numbers, versions, strict=True):
                if path := paths.pop(stem_of_version(name, number, version, latest, paths), ""):
                    yield self._model(name, path, entry, version) | {
                        "unique_id": f"model.{self._layout.name}.{name}.v{number}",
                        "version": number,
                        "latest_version": latest,
                        "is_latest": number == latest,
                        "alias": _alias(version) or _alias(entry) or f"{name}_v{number}",
                    }
        entries = {entry.get("name"): entry for _, entry in self._section("models")}
        for name, path in paths.items():
            entry = entries.get(name, {})
            yield self._model(name, path, entry) | {
                "alias": _alias(entry),
                "columns": _columns(entry),
            }

    def _model(self, name: str, path: str, *entries: Entry) -> Entry:
        node = self._code("model", name, path)
        # A hook or a foreign key makes a parent too.
        holders = (h for entry in entries for h in (entry, *children(entry, "columns")))
        values = [holder.get(key) for holder in holders for key in ("config", "constraints")]
        texts = texts_in(list(map(_without_meta, values)))
        node["refs"] += refs_in_text(" ".join(t for t in texts if not is_scaffolding(t)))
        return node

    def other_code(self) -> Iterator[Entry]:
        layout = self._layout
        for name, path in self._paths(layout.seed_paths, ".csv").items():
            yield self._node("seed", name, path, [])
        for path in self._paths(layout.snapshot_paths, ".sql").values():
            for block in _SNAPSHOT.finditer(self._text(path)):
                yield self._code("snapshot", block[1], path, block[0])
        for kind, folders in (("test", layout.test_paths), ("analysis", layout.analysis_paths)):
            for name, path in self._paths(folders, ".sql").items():
                if "/generic/" not in path:
                    yield self._code(kind, name, path)

    def entries(self) -> Iterator[Entry]:
        for path, source in self._section("sources"):
            for table in children(source, "tables"):
                name = f"{source.get('name')}.{table.get('name')}"
                yield self._node("source", name, path, []) | {
                    "section": "sources",
                    "source_name": str(source.get("name")),
                    "own_name": str(table.get("name")),
                    "columns": _columns(table),
                }
        for path, entry in self._section("snapshots"):
            if relation := entry.get("relation"):
                query = f"select * from {{{{ {relation} }}}}"
                yield self._code("snapshot", str(entry.get("name")), path, query)
        for section, kind in _READERS.items():
            for path, entry in self._section(section):
                refs = refs_in_text(
                    " ".join(texts_in([entry.get("depends_on"), entry.get("model")]))
                )
                node = self._node(kind, str(entry.get("name")), path, refs)
                yield (
                    {key: entry[key] for key in _KEPT if key in entry} | node | {"section": section}
                )

    def generic_tests(self, ids: Mapping[tuple[str, str | None], str]) -> Iterator[Entry]:
        """Those that refer to another table."""
        tables = [
            (path, str(e.get("name")), e)
            for s in ("models", "seeds")
            for path, e in self._section(s)
        ]
        for path, source in self._section("sources"):
            tables += (
                (path, f"{source.get('name')}.{t.get('name')}", t)
                for t in children(source, "tables")
            )
        for path, name, entry in tables:
            for part in (entry, *children(entry, "versions")):
                tested = ids.get((name, dbt_version(part.get("v"))))
                for test in test_nodes(part, tested) if tested else ():
                    if refs := refs_in_text(" ".join(texts_in(test["test_metadata"]))):
                        key = f"{test['unique_id']}{'.shared' * (part is entry)}"
                        yield self._node("test", name, path, refs) | test | {"unique_id": key}

    def _node(self, kind: str, name: str, path: str, refs: list[Ref]) -> Entry:
        return {
            "unique_id": f"{kind}.{self._layout.name}.{name}",
            "name": name,
            "resource_type": kind,
            "package_name": self._layout.name,
            "original_file_path": path,
            "refs": refs,
        }

    def _code(self, kind: str, name: str, path: str, code: str | None = None) -> Entry:
        code = self._text(path) if code is None else code
        refs = refs_in_file(path, code)
        for macro in macros_called(code, self._own_macros):
            refs += refs_in_file("", self._own_macros[macro])
        language = "python" if path.endswith(".py") else "sql"
        return self._node(kind, name, path, refs) | {"raw_code": code, "language": language}

    def _macros(self) -> Iterator[Entry]:
        packages = f"{self._inputs.packages_folder}/"
        for path, data in self._inputs.files.items():
            if path.endswith(".sql") and b"endmacro" in data:
                inside = path.removeprefix(packages)
                package = self._layout.name if inside == path else inside.partition("/")[0]
                text = readable(data)
                for name, start, end in macro_blocks(text):
                    yield {"name": name, "package_name": package, "macro_sql": text[start:end]}

    def _load_documents(self) -> Iterator[tuple[str, Any]]:
        for path in self._layout.files(self._tree, self._layout.all_paths, ".yml", ".yaml"):
            try:
                yield path, load_as_dbt_does(read_text(self._tree, path) or "", path)
            except DcgError:
                # A fault in a file that refs nothing cannot hide a reader.
                if "ref(" in self._text(path):
                    raise

    def _section(self, name: str) -> Iterator[tuple[str, Entry]]:
        for path, document in self._documents.items():
            yield from ((path, entry) for entry in children(document, name))

    def _paths(self, folders: Iterable[str], *endings: str) -> dict[str, str]:
        found = self._layout.files(self._tree, folders, *endings)
        return {stem_of(path): path for path in found}

    def _text(self, path: str) -> str:
        return readable(self._tree.read(path))


def _without_meta(value: Any) -> Any:
    return value | {"meta": None} if isinstance(value, dict) else value


def _columns(entry: Entry) -> Entry:
    named = (
        (str(c["name"]), c.get("data_type")) for c in children(entry, "columns") if "name" in c
    )
    return {name: {"name": name, "data_type": text and str(text)} for name, text in named}


def _alias(entry: Entry) -> str | None:
    alias = as_mapping(entry.get("config")).get("alias")
    return str(alias) if alias else None
