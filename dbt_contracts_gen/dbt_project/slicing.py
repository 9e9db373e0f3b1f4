"""The part of a dbt project that a change can affect, as a smaller project that parses alike.

dbt parses each model from its own file, its own YAML entry, the project's config and the macros.
Other models count only through `ref()`, which needs their name, versions and access. So a slice
keeps the changed models and their direct readers whole. Reading their SQL takes the columns of
what they ref, so those models keep their code and lose their tests. Beyond them are stand-ins.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.dbt_project.inputs import CODE, PROPERTIES, DbtInputs
from dbt_contracts_gen.dbt_project.slice_entries import NODE_SECTIONS, Parts, entries_kept
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.sql.macros import (
    calls_any,
    graph_readers,
    macro_blocks,
    reads_graph,
    short_name,
    with_callers,
)
from dbt_contracts_gen.sql.refs import has_computed_ref, refs_in_text
from dbt_contracts_gen.system.files import stem_of
from dbt_contracts_gen.system.text import decode, readable
from dbt_contracts_gen.yamlio.data import Entry, children
from dbt_contracts_gen.yamlio.splice.values import load_values
from dbt_contracts_gen.yamlio.splice.writer import Writer

_QUOTED = re.compile(r"""['"]([\w.\- ]+?)\\?['"]""")
_STAND_IN = b"{{ config(contract={'enforced': false}) }}\nselect 1"
# Generated for each audited model, and looked up only when that model is built.
_AUDIT_PLAN = re.compile(rb"\s*\{% macro dcg_audit_of__\w+\(\) %\}.*?\{% endmacro %\}", re.DOTALL)
_STAR_OR_MACRO = re.compile(
    rb"(?i)(?:select|distinct|[,.)/]|\n)\s*\*(?!\s*[\d/)])|\{%|\{\{(?!\s*(?:ref|source|config)\()"
    rb"|pivot|columns\s*\(|(?:\A|\()\s*from\b"
)
_NAME = re.compile(r"""(?<![(\w])['"]?(?<!\(['"])[\w.\-]+""")
_NO_JINJA = (".md", ".json", ".gz")
_FEW, _MOST_FILES = 48, 50_000


class Unsliceable(Exception):
    """Nothing proves that a slice is enough. The text says why."""


class Slices(Struct, frozen=True):
    base: dict[str, bytes]
    head: dict[str, bytes]
    with_descendants: frozenset[str]  # the names whose every descendant is kept whole
    models_left_out: int


def slice_projects(
    base: DbtInputs,
    head: DbtInputs,
    also: Iterable[str] = (),
    *,
    descendants: bool = False,
    ancestors: bool = False,
) -> Slices:
    """`also` names models to treat as changed. Raises `Unsliceable`."""
    sides = _Side(base), _Side(head)
    old, new = (side.files for side in sides)
    if any(side.reads_the_graph() for side in sides):
        raise Unsliceable("a model is written from dbt's `graph`, which holds every other")
    changed = [p for p in {**old, **new} if old.get(p) != new.get(p)]
    focus = {*also, *(name for path in changed for name in _changed_names(path, sides))}
    focus = _with_families(focus, sides)
    whole = set(focus)
    # Direct readers are needed. A few more descendants come cheaper now than in a second parse.
    is_direct, further = True, set[str]()
    while focus and (is_direct or descendants or len(whole) <= _FEW):
        readers = {name for side in sides for name in side.readers_of(focus)}
        focus = _with_families(readers - whole, sides)
        whole |= focus
        further |= set() if is_direct or ancestors else focus
        is_direct = False
    complete = frozenset(() if focus else whole)
    # An edit that reads other models may be proved the same by any of the models behind those.
    goes_all_the_way = any(_refs_differ(path, sides) for path in changed)
    upstream, hollow = _behind(whole, sides, goes_all_the_way=goes_all_the_way or ancestors)
    while ancestors and upstream:
        whole |= upstream
        upstream, hollow = _behind(whole, sides, goes_all_the_way=True)
    left_out = len(sides[1].models.keys() - whole - upstream)
    computed = {name for side in sides for name in side.computed_sources(whole | upstream)}
    files = [side.cut(Parts(whole, further, upstream, hollow, computed)) for side in sides]
    return Slices(files[0], files[1], complete, left_out)


def _refs_differ(path: str, sides: tuple["_Side", "_Side"]) -> bool:
    old, new = (set(_called(side.text(path))) for side in sides)
    return old != new and path.lower().endswith(CODE) and all(path in side.files for side in sides)


def _behind(
    whole: set[str], sides: tuple["_Side", "_Side"], *, goes_all_the_way: bool
) -> tuple[set[str], set[str]]:
    """The names that keep their code and columns, and those that need only be there."""
    upstream, hollow = set[str](), set[str]()
    coming = {name for side in sides for name in side.needed_by(whole)}
    while coming := _with_families(coming - whole - upstream, sides) - whole - upstream:
        upstream |= coming
        open_ = {
            n for n in coming if goes_all_the_way or any(s.may_pass_columns_on(n) for s in sides)
        }
        behind = {name for side in sides for name in side.named_in_code(coming - open_)}
        behind = _with_families(behind - whole - upstream - hollow, sides)
        hollow |= behind
        # A model that may switch itself off, or hide itself, cannot be stood in for.
        coming = {name for name in behind for side in sides if side.configures_itself(name)}
        coming |= {name for side in sides for name in side.named_in_code(open_)}
    return upstream, hollow - upstream - whole


def _changed_names(path: str, sides: tuple["_Side", "_Side"]) -> Iterator[str]:
    side = sides[1] if path in sides[1].files else sides[0]
    if path.lower().endswith(".md"):
        return
    if path in side.node_files:
        yield stem_of(path)
        for each in sides if path in side.singular_tests else ():
            yield from each.named_in_code({stem_of(path)})
            if each.computes_a_ref(each.text(path)) and not each.named_in_code({stem_of(path)}):
                raise Unsliceable(f"{path} works out the name of the model that it tests")
    elif path in side.properties:
        old, new = (each.document(path) for each in sides)
        for section in {*old, *new} - {"version"}:
            before, after = children(old, section), children(new, section)
            differing = [e for e in before if e not in after] + [
                e for e in after if e not in before
            ]
            if differing and section in ("snapshots", "functions"):
                raise Unsliceable(f"{path} changed its {section}")
            if section in NODE_SECTIONS:
                yield from (str(entry.get("name")) for entry in differing)
    else:
        raise Unsliceable(f"{path} changed")


def _with_families(names: set[str], sides: Iterable["_Side"]) -> set[str]:
    """A model's name, and the file names of all its versions, whichever of them is given."""
    found, waiting = set(names), set(names)
    while waiting:
        related = {name for side in sides for name in side.related_to(waiting)}
        waiting = related - found
        found |= related
    return found


class _Side:
    def __init__(self, inputs: DbtInputs) -> None:
        self.files = {
            path: _AUDIT_PLAN.sub(b"", data).strip() if path.endswith("/dcg/audit.sql") else data
            for path, data in inputs.files.items()
        }
        project = inputs.project

        packages = f"{inputs.packages_folder}/"
        own = [path for path in self.files if not path.startswith(packages)]

        def under(folders: Iterable[str], *endings: str) -> set[str]:
            starts = tuple(f"{folder}/".removeprefix("./") for folder in folders)
            return {
                path for path in own if path.startswith(starts) and path.lower().endswith(endings)
            }

        generic = under((f"{folder}/generic" for folder in project.test_paths), *CODE)
        shared = generic | under((*project.macro_paths, *project.snapshot_paths), *CODE)
        self.singular_tests = under(project.test_paths, ".sql") - shared
        model_files = under(project.model_paths, *CODE) - shared
        self.analyses = under(project.analysis_paths, ".sql") - shared - model_files
        self.node_files = (
            model_files | self.singular_tests | self.analyses | under(project.seed_paths, ".csv")
        )
        self.models: dict[str, list[str]] = {}
        for path in model_files:
            self.models.setdefault(stem_of(path), []).append(path)
        self.code_files: dict[str, list[str]] = {}
        for path in self.node_files:
            self.code_files.setdefault(stem_of(path), []).append(path)
        self.properties = under(project.all_paths, *PROPERTIES) - {"dbt_project.yml"}
        rest = self.files.keys() - self.node_files - self.properties
        self.always = "\n".join(
            self.text(path) for path in rest if not path.lower().endswith(_NO_JINJA)
        )
        self.macros = "\n".join(map(self.text, {"dbt_project.yml", *shared}))
        self.snapshots = "\n".join(map(self.text, under(project.snapshot_paths, ".sql")))
        self._documents: dict[str, dict[str, Any]] = {}

    def text(self, path: str) -> str:
        return readable(self.files.get(path))

    def document(self, path: str) -> dict[str, Any]:
        if path not in self._documents:
            try:
                text = decode(self.files.get(path, b""), path)
                loaded = load_values(text, path, last_key_wins=True) or {}
            except DcgError:
                loaded = None
            if not isinstance(loaded, dict):
                raise Unsliceable(f"{path} is not a YAML mapping")
            self._documents[path] = loaded
        return self._documents[path]

    def mentioning(self, words: Iterable[str], paths: Iterable[str]) -> list[str]:
        wanted = {word.encode() for word in words}
        if len(wanted) < 40 or not all(re.fullmatch(rb"\w+", word) for word in wanted):
            texts = [(path, self.files[path]) for path in paths]
            return sorted({path for word in wanted for path, text in texts if word in text})
        return [path for path in paths if not wanted.isdisjoint(_words(self.files[path]))]

    def entries(self, paths: Iterable[str], *sections: str) -> Iterator[Entry]:
        for path in paths:
            for section in sections:
                yield from children(self.document(path), section)

    def declaring(self, names: Iterable[str]) -> list[str]:
        """The YAML files that may have an entry with such a name, and not just a ref to it."""
        names = set(names)
        found = self.mentioning(names, self.properties)
        plain = all(re.fullmatch(r"[\w.\-]+", name) for name in names)
        return [
            path
            for path in found
            if not plain or not names.isdisjoint(_names_outside_refs(self.files[path]))
        ]

    def related_to(self, names: set[str]) -> Iterator[str]:
        stems = {name[: cut.start()] for name in names for cut in re.finditer("_v", name)}
        for entry in self.entries(self.declaring(names | stems), "models"):
            name = str(entry.get("name"))
            if "{" in name:
                raise Unsliceable(f"the name `{name}` is computed")
            versions = children(entry, "versions")
            family = {
                name,
                *(str(v.get("defined_in") or f"{name}_v{v.get('v')}") for v in versions),
            }
            if family & names:
                yield from family

    def readers_of(self, names: set[str]) -> Iterator[str]:
        if hidden := names & set(_called(self.macros)):
            raise Unsliceable(f"a macro, a snapshot or dbt_project.yml refs {min(hidden)}")
        code = [
            path for path in self.node_files - self.analyses if not path.lower().endswith(".csv")
        ]
        for path in self.mentioning(names, code):
            if names.intersection(_QUOTED.findall(self.text(path))):
                yield stem_of(path)
        yield from (stem_of(path) for path in code if _has_computed_ref(self.files[path]))
        yield from map(stem_of, self._ref_through_macros)
        for entry in self.entries(self.mentioning(names, self.properties), "snapshots"):
            if hidden := names.intersection(_called(_strings(entry))):
                raise Unsliceable(f"a snapshot refs {min(hidden)}")
        for entry in self.entries(self.mentioning(names, self.properties), *NODE_SECTIONS):
            if names & self._named_in_entry(entry):
                yield str(entry.get("name"))

    @cached_property
    def _computing(self) -> set[str]:
        """The macros and generic tests that work out a model's name, and so may read any."""
        macros = [(name, self.always[start:end]) for name, start, end in macro_blocks(self.always)]
        direct = {name for name, source in macros if has_computed_ref(source)}
        names = with_callers({*direct, *map(short_name, direct)}, macros) if direct else set()
        if has_computed_ref(self.snapshots) or calls_any(self.snapshots, names):
            raise Unsliceable("a snapshot works out the name of a model")
        return names

    def computes_a_ref(self, code: str) -> bool:
        return has_computed_ref(code) or calls_any(code, self._computing)

    @cached_property
    def _ref_through_macros(self) -> list[str]:
        code = [*(path for paths in self.models.values() for path in paths), *self.singular_tests]
        suspects = self.mentioning(self._computing, code)
        return [path for path in suspects if calls_any(self.text(path), self._computing)]

    def _named_in_entry(self, entry: Entry) -> set[str]:
        """A test may hand a plain name to a macro that refs it."""
        named, tests = (
            set(_called(_strings(entry))),
            (n[5:] for n in self._computing if n[:5] == "test_"),
        )
        if any(test in repr(entry) for test in tests):
            named.update(word for word in _strings(entry).split() if word in self.code_files)
        return named

    def needed_by(self, whole: set[str]) -> set[str]:
        entries = self.entries(self.declaring(whole), *NODE_SECTIONS)
        kept = [entry for entry in entries if str(entry.get("name")) in whole]
        kept += self.entries(self._sharing, "snapshots", "functions")
        return self.named_in_code(whole).union(
            _called(self.always), *map(self._named_in_entry, kept)
        )

    def named_in_code(self, names: set[str]) -> set[str]:
        code = [self.text(path) for name in names for path in self.code_files.get(name, ())]
        # A model may hand a name to a macro that refs it.
        handed = {word for text in code for word in _QUOTED.findall(text) if word in self.models}
        return handed | {name for text in code for name in _called(text)}

    def computed_sources(self, names: set[str]) -> set[str]:
        code = [self.text(path) for name in names for path in self.code_files.get(name, ())]
        refs = (ref for text in (self.always, *code) for ref in refs_in_text(text))
        return {name for ref in refs if ref.is_source and ref.is_computed for name in ref.names}

    def reads_the_graph(self) -> bool:
        blocks = macro_blocks(self.always) if "graph" in self.always else ()
        readers = graph_readers((name, self.always[start:end]) for name, start, end in blocks)
        code = [path for paths in self.models.values() for path in paths]
        suspects = self.mentioning({"graph", *readers}, code)
        return any(reads_graph(self.text(path), readers) for path in suspects)

    def may_pass_columns_on(self, name: str) -> bool:
        return any(_STAR_OR_MACRO.search(self.files[path]) for path in self.models.get(name, ()))

    @property
    def _sharing(self) -> list[str]:
        return self.mentioning(("groups", "snapshots", "functions"), self.properties)

    def configures_itself(self, name: str) -> bool:
        code = (self.files[path] for path in self.models.get(name, ()))
        return any(re.search(rb"enabled|access|config\s*\(\s*\*", text) for text in code)

    def cut(self, parts: Parts) -> dict[str, bytes]:
        whole, upstream, hollow = parts.whole, parts.upstream, parts.hollow
        left_out = (self.node_files | self.properties) - {
            p for p in self.files if p.lower().endswith(".csv")
        }
        with_code = whole | (upstream & self.models.keys())
        kept = {path: data for path, data in self.files.items() if path not in left_out}
        kept |= {path: self.files[path] for path in self.node_files if stem_of(path) in with_code}
        for name in hollow:
            kept |= {
                f"{path.rpartition('.')[0]}.sql": _STAND_IN for path in self.models.get(name, ())
            }
        for path in {*self.declaring(whole | upstream | hollow), *self._sharing}:
            document = self.document(path)
            sections = {key: list(entries_kept(document, key, parts)) for key in document}
            if smaller := {key: entries for key, entries in sections.items() if entries}:
                kept[path] = Writer().document({"version": 2, **smaller}).encode()
        return kept


# Each level of the project asks these of every file again, and most files are on both sides.
@lru_cache(maxsize=_MOST_FILES)
def _words(data: bytes) -> frozenset[bytes]:
    return frozenset(re.findall(rb"\w+", data))


@lru_cache(maxsize=_MOST_FILES)
def _names_outside_refs(data: bytes) -> frozenset[str]:
    return frozenset(word.lstrip("'\"") for word in set(_NAME.findall(readable(data))))


@lru_cache(maxsize=_MOST_FILES)
def _has_computed_ref(data: bytes) -> bool:
    return has_computed_ref(readable(data))


def _strings(value: Any) -> str:
    if isinstance(value, dict):
        return _strings(list(value.values()))
    return "\n".join(map(_strings, value)) if isinstance(value, list) else str(value)


def _called(text: str) -> Iterator[str]:
    """Each name inside a `ref()` or a `source()`."""
    return (name for ref in refs_in_text(text) for name in ref.names)
