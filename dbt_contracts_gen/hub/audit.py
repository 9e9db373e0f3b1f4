"""`dcg audit --hub`: where the projects do not line up with each other."""

from collections import Counter
from collections.abc import Iterator

from dbt_contracts_gen.governance.policy import split_pin
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents, HubApproval
from dbt_contracts_gen.hub.survey import Link, Survey
from dbt_contracts_gen.model.audit import Audit, Listing, Row
from dbt_contracts_gen.model.consumer import HUB
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.policy.needs import published_alone, unknown_reads, unmet_needs
from dbt_contracts_gen.system.git import Commit


def audit_of_hub(survey: Survey) -> Audit:
    tables = survey.tables.values()
    failing = (
        {"table": t.key, "owner": survey.owner(t)} for t in tables if survey.state(t) == "fail"
    )
    unowned = ({"project": name} for name, one in survey.profiles.items() if not one.owners)
    unread = (
        {"table": t.key, "owner": survey.owner(t)} for t in tables if not survey.links_from(t)
    )
    listings = [
        Listing("projects", "Projects", tuple(_projects(survey)), is_fault=False),
        Listing(
            "lineage", "Subscriptions", tuple(map(_subscription, survey.links)), is_fault=False
        ),
        Listing("broken", "Subscriptions that are not served", tuple(_unserved(survey))),
        Listing("overdue", "Overdue versions and columns", tuple(_overdue(survey))),
        Listing("failing", "Tables that fail their checks", tuple(failing)),
        Listing("policy", "Projects behind the hub's policy", tuple(_behind_policy(survey))),
        Listing("unowned", "Projects with no approvers", tuple(unowned)),
        Listing("unread", "Tables with no subscriber", tuple(unread), is_fault=False),
        Listing("approvals", "Approvals", tuple(_approvals(survey)), is_fault=False),
    ]
    damaged = ({"file": str(error.at), "cause": error.cause} for error in survey.faults)
    return Audit((*listings, Listing("damaged", "Files that cannot be read", tuple(damaged))))


def signed_approvals(
    contents: Contents, producer: str | None = None
) -> Iterator[tuple[HubApproval, Commit | None]]:
    found = contents.approvals(producer)
    commits = contents.tree.last_commits(
        *{layout.approvals_folder(one.subscriber) for one in found}
    )
    return ((one, commits.get(one.file)) for one in found)


def origin(commit: Commit | None) -> Row:
    """The file says who wrote it; git says who committed it."""
    return {
        "committed_by": f"{commit.author} <{commit.email}>" if commit else None,
        "committed_on": str(commit.authored) if commit else None,
        "commit": commit.sha[:12] if commit else None,
    }


def _projects(survey: Survey) -> Iterator[Row]:
    tables = Counter(one.project for one in survey.tables.values())
    pairs = {(link.producer, link.subscriber.name) for link in survey.links}
    for name, profile in survey.profiles.items():
        yield {
            "project": name,
            "team": profile.team,
            "tables": tables[name],
            "reads": listed(sorted(producer for producer, reader in pairs if reader == name)),
            "read_by": listed(sorted(reader for producer, reader in pairs if producer == name)),
        }


def _table(link: Link) -> str:
    return link.listed.key if link.listed else f"{link.producer}/{link.read.label}"


def _subscription(link: Link) -> Row:
    return {
        "table": _table(link),
        "subscriber": link.subscriber.name,
        "columns": "any" if link.read.columns is None else listed(link.read.columns),
        "feeds": listed(fed.key for fed in link.feeds),
    }


def _unserved(survey: Survey) -> Iterator[Row]:
    read = (link.listed for link in survey.links if link.listed)
    survey.contents.tree.load(layout.contract_file(*one) for one in read)
    for link in survey.links:
        row = {"table": _table(link), "subscriber": link.subscriber.name}
        if link.listed is None:
            yield row | {"why": "it is no longer published"}
        elif contract := survey.contract(link.listed):
            consumers = [replace(link.subscriber, reads=(replace(link.read, version=None),))]
            for one in unknown_reads(consumers, published := published_alone(contract)):
                yield row | {"why": f"there is no {one.missing}"}
            for gap in unmet_needs(consumers, published):
                yield row | {"why": f"it needs {gap.needed}"}


def _overdue(survey: Survey) -> Iterator[Row]:
    for one in survey.tables.values():
        dates = {"": one.table.deprecation_date, **one.table.deprecated_columns}
        for column, day in dates.items():
            if day and day < survey.today:
                links = survey.links_from(one)
                readers = (
                    x.subscriber.name for x in links if not column or x.read.includes(column)
                )
                yield {
                    "table": f"{one.key}.{column}" if column else one.key,
                    "owner": survey.owner(one),
                    "due": str(day),
                    "days": (survey.today - day).days,
                    "readers": listed(readers),
                }


def _behind_policy(survey: Survey) -> Iterator[Row]:
    tree = survey.contents.tree
    if not (files := tree.files_under(layout.POLICIES)):
        return
    producers = {one.project for one in survey.tables.values()}
    for name, profile in survey.profiles.items():
        path, commit = split_pin((profile.policy or "").removeprefix(HUB))
        then = tree.earlier(commit) if commit and path in files else None
        if then is None and name in producers:
            yield {"project": name, "why": "it extends none of the hub's policies"}
        elif then and then.differs(tree, layout.POLICIES):
            yield {"project": name, "why": "the policies have changed since it pinned one"}


def _approvals(survey: Survey) -> Iterator[Row]:
    for one, commit in survey.tried(lambda c: list(signed_approvals(c)), survey.contents) or ():
        yield {
            "subscriber": one.subscriber,
            "subject": f"{one.producer}/{one.subject}",
            "reason": one.reason,
            "author": one.author,
            **origin(commit),
        }
