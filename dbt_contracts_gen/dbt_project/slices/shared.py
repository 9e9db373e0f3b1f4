"""Text that every slice holds and that bears on some nodes: snapshots, packages, folder config."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from dbt_contracts_gen.dbt_project.inputs import CODE, PROPERTIES
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.dbt_project.slices.text import RUN_HOOKS, ProjectText, Unsliceable, under
from dbt_contracts_gen.system.files import stem_of
from dbt_contracts_gen.yamlio.data import children

_SNAPSHOT = re.compile(r"\{%[-+]?\s*snapshot\s+(\w+)")
# These keys of dbt_project.yml configure no node. Variables and hooks are followed as words.
_NOT_CONFIG = (
    "version",
    "require-dbt-version",
    "clean-targets",
    "query-comment",
    "vars",
    *RUN_HOOKS,
)


class Shared(NamedTuple):
    text: str
    names: Callable[[], Iterable[str]]  # of the nodes that it bears on; may raise `Unsliceable`


def shared_in(side: ProjectText) -> dict[str, Shared]:
    """By a key that is the same on both sides."""
    found = {
        path: Shared(side.text(path), partial(_SNAPSHOT.findall, side.text(path)))
        for path in side.snapshot_files
    }
    for root, paths in side.packages.items():
        # One model of a package may reach any other through the package's own macros and vars.
        parsed = sorted(p for p in paths if p not in side.macro_files and not p.endswith(".md"))
        text = "\n".join(f"{path}\n{side.text(path)}" for path in parsed)
        found[root] = Shared(text, partial(_named_in_package, side, root))
    for key, value in side.document(PROJECT_FILE).items():
        if key in ("models", "seeds", "snapshots") and isinstance(value, dict):
            for steps, config in _levels(value):
                names = partial(_configured, side, key, steps)
                found[repr((key, *steps))] = Shared(repr(config), names)
        elif key not in _NOT_CONFIG:
            found[repr(key)] = Shared(repr(value), partial(_any_node, key))
    return found


def _any_node(key: str) -> Iterable[str]:
    raise Unsliceable(f"`{key}` in {PROJECT_FILE} may bear on any model")


def _levels(tree: dict[str, Any], *steps: str) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """To dbt, a mapping whose key has no `+` is the next level down."""
    inner = {k: v for k, v in tree.items() if isinstance(v, dict) and not str(k).startswith("+")}
    if config := {key: value for key, value in tree.items() if key not in inner}:
        yield steps, config
    for key, value in inner.items():
        yield from _levels(value, *steps, str(key))


def _configured(side: ProjectText, section: str, steps: tuple[str, ...]) -> Iterator[str]:
    for root in side.packages:
        if steps[:1] in ((), (root.rpartition("/")[2],)):
            yield from _named_in_package(side, root)
    if steps[:1] not in ((), (side.layout.name,)):
        return
    if section == "snapshots":
        yield from (n for path in side.snapshot_files for n in _SNAPSHOT.findall(side.text(path)))
        yield from (str(e.get("name")) for _, e in side.entries(side.with_key(section), section))
        return
    is_seed = section == "seeds"
    tops = side.layout.seed_paths if is_seed else side.layout.model_paths
    folders = ("/".join((top, *steps[1:])) for top in tops)
    yield from map(stem_of, under(side.seed_files if is_seed else side.model_files, folders, ""))
    # The last steps may name a model and its version.
    yield from steps[1:][-2 if re.fullmatch(r"v[\w.]+", "".join(steps[-1:])) else -1 :]


def _named_in_package(side: ProjectText, root: str) -> Iterator[str]:
    for path in (path for path in side.packages[root] if path not in side.macro_files):
        if path.lower().endswith((*CODE, ".csv")):
            yield from _SNAPSHOT.findall(side.text(path)) or [stem_of(path)]
        elif path.lower().endswith(PROPERTIES):
            document = side.document(path)
            entries = (
                e for key in ("models", "snapshots", "sources") for e in children(document, key)
            )
            yield from (str(entry.get("name")) for entry in entries)
