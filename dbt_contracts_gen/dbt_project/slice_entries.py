"""How much of each model's YAML a slice keeps. Most of dbt's time goes to parsing tests."""

from collections.abc import Iterator

from msgspec import Struct

from dbt_contracts_gen.yamlio.data import Entry, children

_HOOKS = ("pre_hook", "pre-hook", "post_hook", "post-hook")
_NOT_FOR_STAND_INS = ("contract", *_HOOKS)
NODE_SECTIONS = ("models", "seeds", "sources", "exposures")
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

    whole: set[str]
    further: set[str]  # those of `whole` that are too far downstream for their tests to count
    upstream: set[str]  # they keep their code and their columns
    hollow: set[str]  # they need only be there
    any_table_of: set[str]  # the sources whose tables are named by computing a name


def entries_kept(document: Entry, section: str, parts: Parts) -> Iterator[Entry]:
    for entry in children(document, section):
        name = str(entry.get("name"))
        if section == "models" and name in parts.further:
            yield _without(entry, *_TESTS)
        elif section in ("groups", "snapshots", "functions") or (
            section in NODE_SECTIONS and name in parts.whole
        ):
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


def _hollowed(entry: Entry) -> Entry:
    kept = {key: value for key, value in entry.items() if key in _HOLLOW_KEYS}
    if isinstance(kept.get("config"), dict):
        kept["config"] = {
            key: value for key, value in kept["config"].items() if key not in _NOT_FOR_STAND_INS
        }
    versions = [_hollowed(version) for version in children(entry, "versions")]
    return kept | {"versions": versions} if versions else kept
