"""One side of a project as text: which file is what, and where a word stands."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from dbt_contracts_gen.dbt_project.inputs import CODE, PROPERTIES, DbtInputs
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Macros, SqlFacts
from dbt_contracts_gen.sql.macros import macro_blocks
from dbt_contracts_gen.system.files import stem_of
from dbt_contracts_gen.system.text import decode, readable
from dbt_contracts_gen.yamlio.data import Entry, as_mapping, children, texts_in
from dbt_contracts_gen.yamlio.splice.values import load_values

# Generated for each audited model, and looked up only when that model is built.
_AUDIT_PLAN = re.compile(rb"\s*\{% macro dcg_audit_of__\w+\(\) %\}.*?\{% endmacro %\}", re.DOTALL)
_NAME = re.compile(r"""(?<![(\w])['"]?(?<!\(['"])[\w.\-]+""")
VARIABLE_FILES = ("vars.yml", PROJECT_FILE)
RUN_HOOKS = ("on-run-start", "on-run-end")
MOST_FILES = 50_000


class Unsliceable(Exception):
    """Nothing proves that a slice is enough. The text says why."""


class ProjectText:
    def __init__(self, inputs: DbtInputs) -> None:
        self.files = {
            path: _AUDIT_PLAN.sub(b"", data).strip() if path.endswith("/dcg/audit.sql") else data
            for path, data in inputs.files.items()
        }
        self.layout = project = inputs.project
        self._documents: dict[str, dict[str, Any]] = {}

        start = f"{inputs.packages_folder}/"
        own = [path for path in self.files if not path.startswith(start)]
        self.packages: dict[str, list[str]] = {}  # the files of each, by its folder
        for path in self.files.keys() - own:
            self.packages.setdefault(start + path[len(start) :].partition("/")[0], []).append(path)

        self.macro_files = _macro_files(own, "", project.macro_paths, project.test_paths)
        for root, paths in self.packages.items():
            settings = self.document(f"{root}/{PROJECT_FILE}")
            folders = (texts_in(settings.get(f"{k}-paths") or f"{k}s") for k in ("macro", "test"))
            self.macro_files |= _macro_files(paths, f"{root}/", *folders)
        self.snapshot_files = under(own, project.snapshot_paths, *CODE)
        shared = self.macro_files | self.snapshot_files
        self.singular_tests = under(own, project.test_paths, ".sql") - shared
        self.model_files = under(own, project.model_paths, *CODE) - shared
        self.seed_files = under(own, project.seed_paths, ".csv")
        analyses = under(own, project.analysis_paths, ".sql") - shared
        self.code = self.model_files | self.singular_tests | analyses
        self.properties = under(own, project.all_paths, *PROPERTIES) - {PROJECT_FILE}
        self.models, self.code_files = _by_name(self.model_files), _by_name(self.code)

    def text(self, path: str) -> str:
        return readable(self.files.get(path))

    def document(self, path: str) -> dict[str, Any]:
        if path not in self._documents:
            self._documents[path] = _loaded(self.files.get(path, b""), path)
        return self._documents[path]

    def code_of(self, names: Iterable[str]) -> list[str]:
        return [self.text(path) for name in names for path in self.code_files.get(name, ())]

    @cached_property
    def macros(self) -> Macros:
        """By file, so that one which moves counts as changed."""
        texts = ((path, self.text(path)) for path in self.macro_files)
        return {
            path: {name: text[start:end] for name, start, end in macro_blocks(text)}
            for path, text in texts
        }

    @cached_property
    def facts(self) -> SqlFacts:
        variables = (as_mapping(self.document(path).get("vars")) for path in VARIABLE_FILES)
        hooks = texts_in([self.document(PROJECT_FILE).get(key) for key in RUN_HOOKS])
        return SqlFacts(next(variables) | next(variables), setup={hook: hook for hook in hooks})

    def mentioning(self, words: Iterable[str], paths: Iterable[str]) -> list[str]:
        wanted = {word.encode() for word in words}
        if len(wanted) < 40 or not all(re.fullmatch(rb"\w+", word) for word in wanted):
            texts = [(path, self.files[path]) for path in paths]
            return sorted({path for word in wanted for path, text in texts if word in text})
        return [path for path in paths if not wanted.isdisjoint(_words(self.files[path]))]

    def with_key(self, *keys: str) -> list[str]:
        """The YAML files that may have such a key."""
        pattern = re.compile(rf"""\b(?:{"|".join(keys)})['"]?\s*:""".encode())
        suspects = self.mentioning(keys, self.properties)
        return [path for path in suspects if pattern.search(self.files[path])]

    def entries(self, paths: Iterable[str], *sections: str) -> Iterator[tuple[str, Entry]]:
        for path in paths:
            document = self.document(path)
            yield from ((key, entry) for key in sections for entry in children(document, key))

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


def under(paths: Iterable[str], folders: Iterable[str], *endings: str) -> set[str]:
    starts = tuple(f"{folder}/".removeprefix("./") for folder in folders)
    return {path for path in paths if path.startswith(starts) and path.lower().endswith(endings)}


def _macro_files(
    paths: list[str], root: str, macro_paths: Iterable[str], test_paths: Iterable[str]
) -> set[str]:
    folders = (*macro_paths, *(f"{folder}/generic" for folder in test_paths))
    return under(paths, (root + folder for folder in folders), *CODE)


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths:
        found.setdefault(stem_of(path), []).append(path)
    return found


# Each level of the project asks these of every file again, and most files are on both sides.
@lru_cache(maxsize=MOST_FILES)
def _loaded(data: bytes, path: str) -> dict[str, Any]:
    try:
        loaded = load_values(decode(data, path), path, last_key_wins=True) or {}
    except DcgError:
        loaded = None
    if not isinstance(loaded, dict):
        raise Unsliceable(f"{path} is not a YAML mapping")
    return loaded


@lru_cache(maxsize=MOST_FILES)
def _words(data: bytes) -> frozenset[bytes]:
    return frozenset(re.findall(rb"\w+", data))


@lru_cache(maxsize=MOST_FILES)
def _names_outside_refs(data: bytes) -> frozenset[str]:
    return frozenset(word.lstrip("'\"") for word in set(_NAME.findall(readable(data))))
