"""Read dcg.yml."""

import os
from typing import Any

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.settings.hub import HubSettings, in_full
from dbt_contracts_gen.system.files import FileTree, Folder, read_text
from dbt_contracts_gen.yamlio.data import as_mapping
from dbt_contracts_gen.yamlio.loading import Hints, load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

_HINTS = Hints(text=frozenset({"dbt_version"}))
_LOOKALIKES = ("dcg.yaml", ".dcg.yml", ".dcg.yaml", ".dcg/dcg.yml", ".dcg/dcg.yaml")


def read_settings(tree: FileTree) -> Settings:
    data = _loaded(tree, SETTINGS_FILE)
    if isinstance(data, dict):
        # A section whose lines are all commented out is as good as absent.
        data = {key: value for key, value in data.items() if value is not None}
    with located_errors(tree):
        settings = convert({} if data is None else data, Settings, Location(SETTINGS_FILE))
    if isinstance(tree, Folder):  # a commit cannot be mended, and its branch may be the mend
        _refuse_lookalikes(tree, settings)
    return settings


def read_hub_settings(tree: FileTree) -> HubSettings | None:
    """Whatever is wrong with the other settings, so that no fault in them hides the subscribers."""
    hub = as_mapping(_loaded(tree, SETTINGS_FILE)).get("hub")
    with located_errors(tree):
        return in_full(convert({"hub": hub}, Settings, Location(SETTINGS_FILE)).hub)


def is_stated(tree: FileTree, section: str, key: str) -> bool:
    """Whether dcg.yml has this setting, even if at its default."""
    return key in as_mapping(as_mapping(_loaded(tree, SETTINGS_FILE)).get(section))


def _loaded(tree: FileTree, name: str) -> Any:
    return load_yaml(read_text(tree, name) or "", name, _HINTS)


def _refuse_lookalikes(folder: Folder, settings: Settings) -> None:
    own = folder.root / SETTINGS_FILE
    inside = (f"{path}/dcg.{end}" for path in settings.contract_paths for end in ("yml", "yaml"))
    for name in (*_LOOKALIKES, *inside):
        file = folder.root / name
        if not os.path.isfile(file) or (own.exists() and file.samefile(own)):
            continue
        keys = as_mapping(_loaded(folder, name)).keys()
        if name in _LOOKALIKES or (keys and keys <= set(Settings.__struct_fields__)):
            fix = "move its settings into" if own.exists() else "rename it to"
            cause = f"settings are read only from {SETTINGS_FILE}, so this file would be ignored"
            at = Location(name, line=1)
            raise DcgError(cause, f"{fix} {SETTINGS_FILE}, beside dbt_project.yml", at)
