"""The commands in a finding's help, with the options that make them see what the check saw."""

import re
import shlex
from collections.abc import Iterable

from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.system.git import USUAL_BASES

_COMMAND = re.compile(r"`dcg (migrate|waive|approve) ([^`]*)`")


def with_options(findings: Iterable[Finding], request: CheckRequest) -> list[Finding]:
    """`--vars` is left out, because reports are posted and variables may be secret."""
    base = _option("--base", None if request.base in USUAL_BASES else request.base)
    every = base + _option("--target", request.target)
    every += _option("--base-manifest", request.base_manifest)
    every += _option("--head-manifest", request.head_manifest)

    def completed(command: re.Match[str]) -> str:
        return f"`dcg {command[1]} {command[2]}{base if command[1] == 'migrate' else every}`"

    return [replace(f, help=_COMMAND.sub(completed, f.help), options=every) for f in findings]


def _option(name: str, value: object) -> str:
    return f" {name} {shlex.quote(str(value))}" if value else ""
