"""The adapter that a project's dbt profile names. Nothing else of the profile is kept."""

import os
import re
from pathlib import Path
from typing import Any

from dbt_contracts_gen.dbt_project.layout import load_as_dbt_does, with_defaults
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.files import FileTree, Folder, read_text
from dbt_contracts_gen.yamlio.data import Entry, as_mapping

_PROFILES = "profiles.yml"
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


def read_profile(tree: FileTree, name: str | None) -> tuple[Entry, str]:
    """The profile's targets, and the name of the one that dbt takes when it is told none."""
    profiles = as_mapping(load_as_dbt_does(_profiles_text(tree), _PROFILES))
    profile = as_mapping(profiles.get(setting_of("PROFILE") or rendered(name) or ""))
    target = setting_of("TARGET") or rendered(profile.get("target")) or "default"
    return as_mapping(profile.get("outputs")), target


def _profiles_text(tree: FileTree) -> str:
    """From where dbt looks: the folder that the environment names, the project, then home."""
    if folder := setting_of("PROFILES_DIR"):
        return read_text(Folder(Path(folder).expanduser()), _PROFILES) or ""
    if (text := read_text(tree, _PROFILES)) is not None:
        return text
    return read_text(Folder(Path(os.path.expanduser("~/.dbt"))), _PROFILES) or ""


def setting_of(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def rendered(value: Any) -> str | None:
    if not isinstance(value, str):
        return None
    text = with_defaults(_ENV_VAR.sub(lambda found: os.environ.get(found[1], found[0]), value))
    return None if "{" in text else text
