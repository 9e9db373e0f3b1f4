"""`dcg diff`: two contract files, and the version bump that their differences need."""

import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from dbt_contracts_gen.commands.changelog import snapshots
from dbt_contracts_gen.contracts.formats.refs import Fetch
from dbt_contracts_gen.contracts.reading import read_contract
from dbt_contracts_gen.gate.one_contract import diff_pair
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.policy.bumps import is_major_step
from dbt_contracts_gen.policy.causes import by_model
from dbt_contracts_gen.project.root import find_root
from dbt_contracts_gen.reports.building import build_report
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git import Repository


def diff_files(
    old: Path | None,
    new: Path,
    today: date,
    *,
    project_dir: Path | None = None,
    adapter: str | None = None,
    against_last: int = 0,
    compatibility: str | None = None,
    fetch: Fetch | None = None,
) -> Report:
    tree = Folder(find_root(project_dir) if project_dir else Path.cwd())
    after = read_contract(tree, tree.relative(new), fetch=fetch)
    earlier = [read_contract(tree, tree.relative(old), fetch=fetch)] if old else []
    if against_last:
        earlier += _released(new, after, against_last, fetch)
    findings: dict[str, Finding] = {}
    bumps = [Bump.NONE]
    for number, before in enumerate(earlier):
        found, bump = diff_pair(before, after, today, adapter, compatibility)
        bumps.append(Bump.NONE if number and is_major_step(before, after) else bump)
        for finding in found:
            if number == 0 or (finding.severity is Severity.ERROR and finding.model):
                against = ("against", f"version {before.version}")
                details = (*finding.details, against) if against_last else finding.details
                findings.setdefault(finding.fingerprint, replace(finding, details=details))
    versions = ", ".join(before.version or "no version" for before in earlier)
    note = f"From {versions} to {after.version or 'no version'}. Bump needed: {max(bumps)}."
    notes = [note if earlier else "Git holds no released version of this contract."]
    report = build_report("diff", by_model(findings.values()), tree, notes=notes)
    return replace(report, extra={"bump": str(max(bumps))})


def _released(
    file: Path, contract: Contract, count: int, fetch: Fetch | None
) -> Iterator[Contract]:
    """The last committed state of each earlier version, newest first."""
    repository = Repository.find(Path(os.path.abspath(file)).parent)
    if repository.is_shallow():
        raise DcgError("a shallow clone lacks the earlier versions", "run `git fetch --unshallow`")
    seen: set[str | None] = set()
    for _, contracts in snapshots(repository, ["."], fetch):
        for old in contracts:
            is_itself = not seen and old.document == contract.document
            if (
                old.id == contract.id
                and not old.is_draft
                and not is_itself
                and old.version not in seen
            ):
                seen.add(old.version)
                yield old
                if len(seen) == count:
                    return
