"""The commands in a finding's help: only those that would work, with the options they need."""

import re
import shlex
from collections.abc import Iterable

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.compare.queries import QueryChange
from dbt_contracts_gen.gate.reading import Comparison
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import Role
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import version_order
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.system.git import USUAL_BASES

_COMMAND = re.compile(r"`dcg (migrate|sync|waive|approve(?! \S+/)) ([^`]*)`")
_OR_MIGRATE = re.compile(r", or make the change in a new version with `dcg migrate [^`]*`")
_MIGRATE = re.compile(r"run `dcg migrate [^`]*`")
_RETIRE = re.compile(r"run `dcg retire [^`]*`")


def without_futile_steps(findings: Iterable[Finding], compared: Comparison) -> list[Finding]:
    def workable(finding: Finding) -> Finding:
        text = (
            finding.help if _can_migrate(finding, compared) else _OR_MIGRATE.sub("", finding.help)
        )
        if compared.pair is None and not compared.branches.head.is_dbt:
            text = _MIGRATE.sub(
                "keep the old contract beside the new one,", _RETIRE.sub("remove it", text)
            )
        return replace(finding, help=text)

    return list(map(workable, findings))


def _can_migrate(finding: Finding, compared: Comparison) -> bool:
    """`migrate` splits the newest version's contract, or else its YAML entry, and its SQL."""
    if not _OR_MIGRATE.search(finding.help):
        return True
    pair, edited = compared.pair, compared.branches.changed
    if pair is None and not compared.branches.head.is_dbt:
        return False
    tables = [t for c in compared.contracts.before for t in c.interfaces if t.name == finding.model]
    family = pair.base.models.get(finding.model or "", []) if pair else []
    versions = [*(table.version for table in tables), *(node.v for node in family)]
    if any(table.role is not Role.MODEL for table in tables) or any(
        version_order(version) > version_order(finding.version) for version in versions
    ):
        return False
    node = next((node for node in family if node.v == finding.version), None)
    file = finding.location.file if finding.location else None
    if pair and node and node.package_name != pair.base.project:
        return False
    is_of_contract = any(file in (c.file, *c.includes) for c in compared.contracts.after)
    if (
        node is None
        or edited is None
        or is_of_contract
        or issubclass(rule_of(finding).on or Change, QueryChange)
    ):
        return True
    own = (node.file,) if tables else (node.file, node.properties_file)
    return file in (node.file, node.properties_file) and any(path in edited for path in own)


def with_options(findings: Iterable[Finding], request: CheckRequest) -> list[Finding]:
    """`--vars` is left out, because reports are posted and variables may be secret."""
    base = _option("--base", None if request.base in USUAL_BASES else request.base)
    every = base + _option("--target", request.target)
    every += _option("--base-manifest", request.base_manifest)
    every += _option("--head-manifest", request.head_manifest)

    def completed(command: re.Match[str]) -> str:
        options = base if command[1] in ("migrate", "sync") else every
        return f"`dcg {command[1]} {command[2]}{options}`"

    return [replace(f, help=_COMMAND.sub(completed, f.help), options=every) for f in findings]


def _option(name: str, value: object) -> str:
    return f" {name} {shlex.quote(str(value))}" if value else ""
