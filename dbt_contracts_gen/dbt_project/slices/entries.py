"""How much of each model's YAML a slice keeps. Most of dbt's time goes to parsing tests."""

from collections.abc import Iterator

from msgspec import Struct

from dbt_contracts_gen.sql.macros import words_in
from dbt_contracts_gen.yamlio.data import Entry, children

_HOOKS = ("pre_hook", "pre-hook", "post_hook", "post-hook")
_NOT_FOR_STAND_INS = ("contract", *_HOOKS)
ALWAYS_KEPT = ("groups", "snapshots", "functions")
SEMANTIC_SECTIONS = ("semantic_models", "metrics", "saved_queries")
SECTIONS = (
    *("models", "seeds", "sources", "exposures", "analyses", "macros"),
    *("tests", "data_tests", "unit_tests"),
    *ALWAYS_KEPT,
    *SEMANTIC_SECTIONS,
)
# The name of the whole semantic layer, whose parts refer to each other in ways of their own.
METRICS = "metric"
_HOLLOW_KEYS = (
    "name",
    "config",
    "access",
    "group",
    "latest_version",
    "deprecation_date",
    "v",
    "defined_in",
)
_TESTS = ("tests", "data_tests", "description")


class Parts(Struct, frozen=True):
    """Names of models, seeds, sources and exposures."""

    changed: set[str]
    whole: set[str]
    readers: set[str]  # those of `whole` whose tests count only where they name a changed model
    upstream: set[str]  # they keep their code and their columns
    hollow: set[str]  # they need only be there
    any_table_of: set[str]  # the sources whose tables are named by computing a name


def name_of(section: str, entry: Entry) -> str:
    """The name under which a slice keeps it."""
    if section in SEMANTIC_SECTIONS:
        return METRICS
    return str(entry.get("model" if section == "unit_tests" else "name"))


def entries_kept(document: Entry, section: str, parts: Parts) -> Iterator[Entry]:
    for entry in children(document, section):
        name = name_of(section, entry)
        if section == "models" and name in parts.readers:
            yield _with_tests_of(_without(entry, "description"), parts.changed)
        elif section in ALWAYS_KEPT or (section in SECTIONS and name in parts.whole):
            yield entry
        elif section == "sources" and (name in parts.upstream or name in parts.hollow):
            named = parts.whole | parts.upstream | parts.hollow
            is_any = name in parts.any_table_of
            tables = (t for t in children(entry, "tables") if is_any or str(t.get("name")) in named)
            yield entry | {"tables": [_without(table, *_TESTS) for table in tables]}
        elif section in ("models", "seeds") and name in parts.upstream:
            # A foreign key or a hook would ref yet more models.
            yield _without(entry, *_TESTS, "constraints", *_HOOKS)
        elif section in ("models", "seeds") and name in parts.hollow:
            yield _hollowed(entry)


def _without(entry: Entry, *keys: str) -> Entry:
    kept = {key: value for key, value in entry.items() if key not in keys}
    if isinstance(kept.get("config"), dict):
        kept["config"] = _without(kept["config"], *keys)
    inner = (key for key in ("columns", "versions") if children(entry, key))
    return kept | {key: [_without(one, *keys) for one in children(entry, key)] for key in inner}


def _with_tests_of(entry: Entry, names: set[str]) -> Entry:
    kept = dict(entry)
    for key in (key for key in ("tests", "data_tests") if key in entry):
        tests = children(entry, key)
        kept[key] = [test for test in tests if not names.isdisjoint(words_in(repr(test)))]
    inner = (key for key in ("columns", "versions") if children(entry, key))
    return kept | {key: [_with_tests_of(e, names) for e in children(entry, key)] for key in inner}


def _hollowed(entry: Entry) -> Entry:
    kept = {key: value for key, value in entry.items() if key in _HOLLOW_KEYS}
    if isinstance(kept.get("config"), dict):
        kept["config"] = {
            key: value for key, value in kept["config"].items() if key not in _NOT_FOR_STAND_INS
        }
    versions = [_hollowed(version) for version in children(entry, "versions")]
    return kept | {"versions": versions} if versions else kept
