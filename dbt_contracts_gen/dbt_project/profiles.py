"""The adapter that a project's dbt profile names. Nothing else of the profile is kept."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dbt_contracts_gen.dbt_project.layout import load_as_dbt_does, with_defaults
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.files import FileTree, Folder, read_text
from dbt_contracts_gen.yamlio.data import Entry, as_mapping

_PROFILES = "profiles.yml"
_PRODUCTION = frozenset({"prod", "production", "prd"})
_PLACE_KEYS = ("database", "dbname", "project", "catalog", "path", "schema", "dataset")
_ENV_VAR = re.compile(r"""\{\{\s*env_var\(\s*["'](\w+)["'][^}]*\}\}""")


def profile_adapter(tree: FileTree, name: str | None) -> str | None:
    """None when there is no such profile, or it leaves the adapter open."""
    try:
        outputs, target = read_profile(tree, name)
    except DcgError:
        return None
    types = {key: rendered(as_mapping(output).get("type")) for key, output in outputs.items()}
    only = next(iter(types.values())) if len(set(types.values())) == 1 else None
    return types.get(target, only)


def read_profile(tree: FileTree, name: str | None, disk: Folder | None = None) -> tuple[Entry, str]:
    """The profile's targets, and the name of the one that dbt takes when it is told none.

    `disk` stands in for a tree that has no profile, since that file is often not committed.
    """
    profiles = as_mapping(load_as_dbt_does(_profiles_text(tree, disk), _PROFILES))
    profile = as_mapping(profiles.get(setting_of("PROFILE") or rendered(name) or ""))
    target = setting_of("TARGET") or rendered(profile.get("target")) or "default"
    return as_mapping(profile.get("outputs")), target


def _profiles_text(tree: FileTree, disk: Folder | None) -> str:
    """From where dbt looks: the folder that the environment names, the project, then home."""
    if folder := setting_of("PROFILES_DIR"):
        file = Path(folder).expanduser() / _PROFILES
        committed = (
            disk and disk.holds(disk.relative(file)) and read_text(tree, disk.relative(file))
        )
        return committed or read_text(Folder(file.parent), _PROFILES) or ""
    if (text := read_text(tree, _PROFILES)) is not None:
        return text
    own = disk and read_text(disk, _PROFILES)
    return own or read_text(Folder(Path(os.path.expanduser("~/.dbt"))), _PROFILES) or ""


def production_target(targets: Iterable[str]) -> str | None:
    """The one whose name says so."""
    by_name = {str(target).lower(): str(target) for target in targets}
    named = [own for name, own in by_name.items() if _PRODUCTION & set(re.split(r"[\W_]", name))]
    exact = (by_name[name] for name in sorted(_PRODUCTION) if name in by_name)
    is_only = len(named) == 1 and not re.search(r"(?i)(?:pre|non)[\W_]", named[0])
    return next(exact, named[0] if is_only else None)


def names_fixed_place(output: Entry) -> bool:
    """Whether a target's database and schema are the same on every machine."""
    return bool(output) and not any("{" in str(output.get(key)) for key in _PLACE_KEYS)


def names_known_place(output: Entry) -> bool:
    """Whether they can be worked out on this machine."""
    return bool(output) and all(rendered(str(output.get(key))) is not None for key in _PLACE_KEYS)


def setting_of(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def rendered(value: Any) -> str | None:
    if not isinstance(value, str):
        return None
    text = with_defaults(_ENV_VAR.sub(lambda found: os.environ.get(found[1], found[0]), value))
    return None if "{" in text else text
