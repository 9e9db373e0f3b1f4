"""dbt's record of its last parse, which it cannot bring up to date when versions come or go.

The next dbt command then stops at a node that it cannot find.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dbt_contracts_gen.dbt_project.profiles import setting_of
from dbt_contracts_gen.system.pending import FileChange


def forget_last_parse(target: Path, changes: Sequence[FileChange]) -> None:
    """dbt makes the file again on its next run."""
    file = Path(setting_of("PARTIAL_PARSE_FILE_PATH") or target / "partial_parse.msgpack")
    if file.is_file() and any(map(_touches_versions, changes)):
        with suppress(OSError):
            file.unlink()


def _touches_versions(change: FileChange) -> bool:
    if change.path.endswith((".sql", ".py")):
        return change.action != "update"
    sides = (side or b"" for side in (change.before, change.after))
    return change.path.endswith((".yml", ".yaml")) and any(b"versions" in side for side in sides)
