"""Which nodes read, need or use which, going by their text. It errs towards too many."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from dbt_contracts_gen.dbt_project.inputs import DbtInputs
from dbt_contracts_gen.dbt_project.slices.entries import (
    ALWAYS_KEPT,
    METRICS,
    SECTIONS,
    SEMANTIC_SECTIONS,
    name_of,
)
from dbt_contracts_gen.dbt_project.slices.shared import shared_in
from dbt_contracts_gen.dbt_project.slices.text import MOST_FILES, ProjectText, Unsliceable
from dbt_contracts_gen.sql.edits.reach import definitions, holds_any
from dbt_contracts_gen.sql.macros import (
    calls_any,
    graph_readers,
    macros_named,
    reads_graph,
    short_name,
    with_callers,
)
from dbt_contracts_gen.sql.refs import has_computed_ref, refs_in_text
from dbt_contracts_gen.system.files import stem_of
from dbt_contracts_gen.system.text import readable
from dbt_contracts_gen.yamlio.data import Entry, children, texts_in

_QUOTED = re.compile(r"""['"]([\w.\- ]+?)\\?['"]""")
_ALIAS = re.compile(r"""alias['"]?\s*[=:]\s*['"]([^'"]+)""")
_STAR_OR_MACRO = re.compile(
    rb"(?i)(?:select|distinct|[,.)/]|\n)\s*\*(?!\s*[\d/)])|\{%|\{\{(?!\s*(?:ref|source|config)\()"
    rb"|pivot|columns\s*\(|(?:\A|\()\s*from\b"
)
# A model's entry may hold a part of the semantic layer.
_SEMANTIC_KEYS = ("time_spine", "semantic_model", "metrics")


class Links(ProjectText):
    def __init__(self, inputs: DbtInputs) -> None:
        super().__init__(inputs)
        self.shared = shared_in(self)
        self._definitions = list(definitions(self.macros, self.facts))

    def related_to(self, names: set[str]) -> Iterator[str]:
        """A model's name, and the file names of all its versions, whichever of them is given."""
        stems = {name[: cut.start()] for name in names for cut in re.finditer("_v", name)}
        for _, entry in self.entries(self.declaring(names | stems), "models"):
            name = str(entry.get("name"))
            if "{" in name:
                raise Unsliceable(f"the name `{name}` is computed")
            versions = children(entry, "versions")
            files = (str(v.get("defined_in") or f"{name}_v{v.get('v')}") for v in versions)
            if (family := {name, *files}) & names:
                yield from family

    def users_of(self, words: set[str]) -> Iterator[str]:
        """The nodes whose code, YAML or config holds one of these words."""
        if not words:
            return
        words = words | {word.removeprefix("test_") for word in words}
        yield from (stem_of(path) for path in self.code if holds_any(self.text(path), words))
        for section, entry in self.entries(self.mentioning(words, self.properties), *SECTIONS):
            if holds_any(repr(entry).replace("\\n", " "), words):
                yield name_of(section, entry)
        for shared in self.shared.values():
            if holds_any(shared.text.replace("\\n", " "), words):
                yield from shared.names()

    def readers_of(self, names: set[str]) -> Iterator[str]:
        if not names:
            return
        for path in self.mentioning(names, self.code):
            if names.intersection(_QUOTED.findall(self.text(path))):
                yield stem_of(path)
        for section, entry in self.entries(self.mentioning(names, self.properties), *SECTIONS):
            if names & self._named_in_entry(section, entry):
                yield name_of(section, entry)
        for key, called in self._called_by_shared.items():
            if names & called:
                yield from self.shared[key].names()
        if through := {word for word, called in self._called_by_macros if names & called}:
            yield from self.users_of(self._leading_to(through))
        yield from self._reading_any
        if not names.isdisjoint(self._in_semantic_layer):
            yield METRICS

    @cached_property
    def _in_semantic_layer(self) -> set[str]:
        """The models that it needs without a `ref()`."""
        models = (entry for _, entry in self.entries(self.with_key(*_SEMANTIC_KEYS), "models"))
        named = {str(entry.get("name")) for entry in models if entry.keys() & set(_SEMANTIC_KEYS)}
        return named | {"metricflow_time_spine"}

    @cached_property
    def _called_by_shared(self) -> dict[str, set[str]]:
        return {key: called_in(shared.text) for key, shared in self.shared.items()}

    @cached_property
    def _called_by_macros(self) -> list[tuple[str, set[str]]]:
        return [(word, called) for word, text in self._definitions if (called := called_in(text))]

    def _leading_to(self, macros: set[str]) -> set[str]:
        return with_callers({*macros, *map(short_name, macros)}, self._definitions)

    @cached_property
    def _computing(self) -> set[str]:
        """The macros and generic tests that work out a model's name, and so may read any."""
        direct = {name for name, source in self._definitions if has_computed_ref(source)}
        return self._leading_to(direct) if direct else set()

    def computes_a_ref(self, code: str) -> bool:
        return has_computed_ref(code) or calls_any(code, self._computing)

    @cached_property
    def _reading_any(self) -> set[str]:
        code = self.model_files | self.singular_tests
        suspects = {*self.mentioning(self._computing, code)}
        suspects.update(path for path in code if _has_computed_ref(self.files[path]))
        found = {stem_of(path) for path in suspects if self.computes_a_ref(self.text(path))}
        return found.union(
            *(s.names() for s in self.shared.values() if self.computes_a_ref(s.text))
        )

    def _named_in_entry(self, section: str, entry: Entry) -> set[str]:
        text = "\n".join(texts_in(entry))
        named = called_in(text)
        if section == "unit_tests":
            return named | {str(entry.get("model"))}
        if section == "exposures" and f"{METRICS}(" in text:
            return named | {METRICS}
        # A test may hand a plain name to a macro that refs it.
        tests = (name[5:] for name in self._computing if name.startswith("test_"))
        if any(test in repr(entry) for test in tests):
            named.update(word for word in text.split() if word in self.code_files)
        return named

    def needed_by(self, whole: set[str]) -> set[str]:
        files = self.files_for(whole)
        needed = self.named_in_code(whole).union(
            *self._called_by_shared.values(),
            *(called for _, called in self._called_by_macros),
            *map(called_in, self.facts.setup),
        )
        for section, entry in self.entries(files, *SECTIONS):
            if section in ALWAYS_KEPT or name_of(section, entry) in whole:
                needed |= self._named_in_entry(section, entry)
        return needed | self._in_semantic_layer if METRICS in whole else needed

    def files_for(self, names: set[str]) -> set[str]:
        """The YAML files that a slice with these names takes entries from."""
        semantic = self.with_key(*SEMANTIC_SECTIONS) if METRICS in names else ()
        return {*self.declaring(names), *self._with_kept_sections, *semantic}

    @cached_property
    def _with_kept_sections(self) -> list[str]:
        return self.with_key(*ALWAYS_KEPT)

    def named_in_code(self, names: set[str]) -> set[str]:
        code = self.code_of(names)
        # A model may hand a name to a macro that refs it.
        handed = {word for text in code for word in _QUOTED.findall(text) if word in self.models}
        return handed.union(*map(called_in, code))

    def tested_by(self, names: set[str]) -> Iterator[str]:
        """What the singular tests among these read."""
        for path in (path for path in self.singular_tests if stem_of(path) in names):
            code = self.text(path)
            named = self.named_in_code({stem_of(path)})
            named.update(*map(called_in, macros_named(code, self.macros)))
            if not named and self.computes_a_ref(code):
                raise Unsliceable(f"{path} works out the name of the model that it tests")
            yield from named

    def rivals_of(self, names: set[str]) -> set[str]:
        """The nodes that may want the table name of one of these, which dbt refuses."""
        texts = [(stem_of(p), self.text(p)) for p in self.mentioning(["alias"], self.model_files)]
        entries = self.entries(self.with_key("alias"), "models", "seeds")
        texts += ((name_of(section, entry), repr(entry)) for section, entry in entries)
        aliases = [(name, alias) for name, text in texts for alias in _ALIAS.findall(text)]
        wanted = names | {alias for name, alias in aliases if name in names}
        return (wanted & self.models.keys()) | {name for name, alias in aliases if alias in wanted}

    def computed_sources(self, names: set[str]) -> set[str]:
        always = (*(text for _, text in self._definitions), *(s.text for s in self.shared.values()))
        refs = (ref for text in (*always, *self.code_of(names)) for ref in refs_in_text(text))
        return {name for ref in refs if ref.is_source and ref.is_computed for name in ref.names}

    def reads_the_graph(self) -> bool:
        readers = graph_readers(self._definitions)
        suspects = self.mentioning({"graph", *readers}, self.model_files)
        return any(reads_graph(self.text(path), readers) for path in suspects)

    def may_pass_columns_on(self, name: str) -> bool:
        return any(_STAR_OR_MACRO.search(self.files[path]) for path in self.models.get(name, ()))

    def configures_itself(self, name: str) -> bool:
        code = (self.files[path] for path in self.models.get(name, ()))
        return any(re.search(rb"enabled|access|config\s*\(\s*\*", text) for text in code)


def with_families(names: set[str], sides: Iterable[Links]) -> set[str]:
    found, waiting = set(names), set(names)
    while waiting:
        related = {name for side in sides for name in side.related_to(waiting)}
        waiting = related - found
        found |= related
    return found


def called_in(text: str) -> set[str]:
    """Each name inside a `ref()` or a `source()`."""
    return {name for ref in refs_in_text(text) for name in ref.names}


@lru_cache(maxsize=MOST_FILES)
def _has_computed_ref(data: bytes) -> bool:
    return has_computed_ref(readable(data))
