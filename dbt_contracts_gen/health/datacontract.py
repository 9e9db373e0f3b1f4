"""datacontract-cli, run as a program, so that its dependencies need not fit beside dbt's."""

import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.processes import run
from dbt_contracts_gen.system.text import readable

INSTALL = "pip install 'dbt-contracts-gen[datacontract]'"
# By default it fetches every definition that a contract links to.
_OFFLINE = "--no-inline-references"


class LiveCheck(Struct, frozen=True):
    name: str
    kind: str  # such as field_required
    result: str  # passed, warning, failed, error, ...
    table: str | None
    column: str | None
    reason: str | None


def program() -> str:
    if named := os.environ.get("DCG_DATACONTRACT"):
        found, fix = shutil.which(named), "point DCG_DATACONTRACT at the `datacontract` program"
    else:
        folders = os.pathsep.join((str(Path(sys.executable).parent), os.environ.get("PATH", "")))
        found, fix = shutil.which("datacontract", path=folders), INSTALL
    if found is None:
        raise DcgError("this needs datacontract-cli, which is not installed", fix)
    return os.path.abspath(found)


def run_tests(odcs: str, server: str, folder: Path) -> list[LiveCheck]:
    """Relative paths in the server are taken from `folder`."""
    arguments = ["test", f"--server={server}", "--output-format=json"]
    try:
        checks = json.loads(_run(arguments, odcs, folder, may_fail=True))["checks"]
        return [
            LiveCheck(
                str(check["name"]),
                str(check["type"]),
                str(check["result"]),
                check.get("model"),
                check.get("field"),
                check.get("reason"),
            )
            for check in checks
        ]
    except (ValueError, KeyError, TypeError):
        raise DcgError("datacontract-cli's results cannot be read", f"run {INSTALL}") from None


def run_export(odcs: str, format_name: str, folder: Path) -> str:
    return _run(["export", format_name], odcs, folder, may_fail=False)


def _run(arguments: list[str], odcs: str, folder: Path, *, may_fail: bool) -> str:
    with TemporaryDirectory(prefix="dcg-") as scratch:
        contract, output = Path(scratch, "contract.odcs.yaml"), Path(scratch, "output")
        contract.write_text(odcs, encoding="utf-8")
        command = [program(), *arguments, _OFFLINE, f"--output={output}", str(contract)]
        environment = os.environ | {"NO_COLOR": "1", "COLUMNS": "200", "PYTHONUTF8": "1"}
        done = run(command, folder, environment)
        if output.is_file() and (may_fail or done.exit_code == 0):
            return output.read_text("utf-8")
    said = " ".join(readable(done.output + done.errors).split())[-600:]
    fix = f"correct what it names; if it is out of date or lacks a library, run {INSTALL}"
    raise DcgError(f"datacontract-cli failed: {said}", fix)
