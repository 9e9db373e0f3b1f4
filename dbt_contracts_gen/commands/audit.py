"""`dcg audit`: gaps in coverage, and every exception with who made it, why and when."""

from collections.abc import Iterator
from datetime import date

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_interfaces import interfaces
from dbt_contracts_gen.governance.approvals import APPROVALS_FOLDER, read_approvals
from dbt_contracts_gen.governance.baseline import read_baseline
from dbt_contracts_gen.governance.waivers import WAIVERS_FOLDER, read_waivers
from dbt_contracts_gen.hub.audit import origin, signed_approvals
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.audit import listings
from dbt_contracts_gen.model.audit import Audit, Listing, Row
from dbt_contracts_gen.model.consumer import HUB
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.shortfalls import violations
from dbt_contracts_gen.rules import Context
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git import Commit, Repository


def audit(project: Project, today: date) -> Audit:
    manifest, subscribers = project.manifest_if_dbt, project.subscribers
    analysis = project.analysis(manifest, project.other_projects, subscribers=subscribers)
    return audit_of(project, manifest, analysis, today)


def audit_of(project: Project, manifest: Manifest | None, analysis: Analysis, today: date) -> Audit:
    """With no manifest, the tables are as their contracts describe them."""
    described = (table for contract in project.contracts for table in contract.interfaces)
    tree = project.disk
    built = [table for table in (interfaces(manifest) if manifest else described) if table.enabled]
    found = violations(project.policy, project.contracts, tree, Context(today), analysis.graph)
    excused = read_baseline(tree)
    shortfalls = [(f.fingerprint in excused, {"rule": f.rule, "finding": f.message}) for f in found]
    commits = _commits(tree)
    approvals = (*_approvals(tree, commits), *_of_subscribers(project))
    return Audit(
        (
            *listings(analysis, project.contracts, built, today),
            Listing("policy", "Short of policy", tuple(row for old, row in shortfalls if not old)),
            Listing(
                "baseline",
                "Excused by the baseline",
                tuple(row for old, row in shortfalls if old),
                is_fault=False,
            ),
            Listing("waivers", "Waivers", tuple(_waivers(tree, commits, today)), is_fault=False),
            Listing("approvals", "Approvals", approvals, is_fault=False),
        )
    )


def _commits(tree: Folder) -> dict[str, Commit]:
    folders = [folder for folder in (WAIVERS_FOLDER, APPROVALS_FOLDER) if tree.files_under(folder)]
    return Repository.find(tree.root).last_commits(folders) if folders and tree.repository else {}


def _waivers(tree: Folder, commits: dict[str, Commit], today: date) -> Iterator[Row]:
    for waiver in read_waivers(tree):
        yield {
            "rule": waiver.rule,
            "subject": waiver.subject,
            "reason": waiver.reason,
            "author": waiver.author,
            "expires": str(waiver.expires),
            "state": "expired" if waiver.expires < today else "in force",
            **origin(commits.get(waiver.location.file if waiver.location else "")),
        }


def _approvals(tree: Folder, commits: dict[str, Commit]) -> Iterator[Row]:
    for approval in read_approvals(tree):
        yield {
            "consumer": approval.consumer,
            "rule": approval.rule,
            "subject": approval.subject,
            "reason": approval.reason,
            "author": approval.author,
            **origin(commits.get(approval.file)),
        }


def _of_subscribers(project: Project) -> Iterator[Row]:
    for one, commit in (
        signed_approvals(project.hub.contents, project.hub.name) if project.hub else ()
    ):
        yield {
            "consumer": HUB + one.subscriber,
            "rule": None,
            "subject": one.subject,
            "reason": one.reason,
            "author": one.author,
            **origin(commit),
        }
