"""`dcg diff`: two contract files, and the version bump that their differences need."""

import os
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from dbt_contracts_gen.compare import contracts as contract_diff
from dbt_contracts_gen.compare.models import diff_models
from dbt_contracts_gen.contracts.formats.refs import Fetch
from dbt_contracts_gen.contracts.reading import read_contract
from dbt_contracts_gen.gate.standings import context_of, standings_of
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.policy.bumps import is_major_step, needed_bump
from dbt_contracts_gen.policy.standing import Standing, if_free
from dbt_contracts_gen.policy.verdict import Policy
from dbt_contracts_gen.project.reporting import build_report
from dbt_contracts_gen.project.workspace import find_root
from dbt_contracts_gen.rules import judge
from dbt_contracts_gen.settings.check import CheckSettings
from dbt_contracts_gen.system.files import Folder

_BUMPED = Standing(free_because="the major version is bumped")


def diff_contracts(
    before: Sequence[Contract],
    after: Sequence[Contract],
    today: date,
    *,
    adapter: str | None = None,
) -> tuple[Finding, ...]:
    """As `check --contracts-only` judges them, with no settings and no waivers."""
    policy = _plain_policy(before, after, today)
    changes = contract_diff.diff_contracts(before, after, adapter)
    findings = policy.weigh(judge(changes, policy.context))
    return *findings, *policy.bump_findings(contract_diff.pair_contracts(before, after), findings)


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
    report = build_report("diff", findings.values(), tree, notes=notes)
    return replace(report, extra={"bump": str(max(bumps))})


def diff_pair(
    old: Contract,
    new: Contract,
    today: date,
    adapter: str | None = None,
    compatibility: str | None = None,
) -> tuple[list[Finding], Bump]:
    """Two versions of one contract, where a major bump excuses a break; and the bump needed."""
    if new.standard is Standard.JSON_SCHEMA:
        from dbt_contracts_gen.topics.compatibility import same_topic

        new = same_topic(old, new)
    versions = {model.name: model.version for model in old.interfaces}
    models = tuple(replace(m, version=versions.get(m.name, m.version)) for m in new.interfaces)
    new = replace(new, interfaces=models)
    policy = _plain_policy([old], [new], today)
    changes = [
        *diff_models(old.interfaces, models, adapter),
        *contract_diff.diff_agreement(old, new),
    ]
    findings = policy.weigh(judge(changes, policy.context))
    if compatibility or {old.standard, new.standard} - {Standard.DCS, Standard.ODCS}:
        from dbt_contracts_gen.model.wire import Mode
        from dbt_contracts_gen.settings.registry import RegistrySettings
        from dbt_contracts_gen.topics.compatibility import judge_topics

        mode = Mode(compatibility) if compatibility else None
        findings = judge_topics(findings, [old], [new], policy, RegistrySettings(), mode=mode)
    bump = needed_bump(findings)
    findings += policy.bump_findings([(old, new)], findings)
    return [if_free(f, _BUMPED) for f in findings] if is_major_step(old, new) else findings, bump


def _plain_policy(before: Sequence[Contract], after: Sequence[Contract], today: date) -> Policy:
    settings = CheckSettings()
    # Only the gate can see that nothing reads a model.
    standings = standings_of(before, after, None, settings, may_be_unread=False)
    return Policy(context_of(before, settings, today), standings)


def _released(
    file: Path, contract: Contract, count: int, fetch: Fetch | None
) -> Iterator[Contract]:
    """The last committed state of each earlier version, newest first."""
    from dbt_contracts_gen.commands.changelog import snapshots
    from dbt_contracts_gen.system.git import Repository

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
