"""Read dcg.yml."""

from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.yamlio.loading import Hints, load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

_HINTS = Hints(text=frozenset({"dbt_version"}))


def read_settings(tree: FileTree) -> Settings:
    data = load_yaml(read_text(tree, SETTINGS_FILE) or "", SETTINGS_FILE, _HINTS)
    if isinstance(data, dict):
        # A section whose lines are all commented out is as good as absent.
        data = {key: value for key, value in data.items() if value is not None}
    with located_errors(tree):
        return convert({} if data is None else data, Settings, Location(SETTINGS_FILE))
