"""Which changes consumers must agree to, and what their agreement does to the verdict."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from dbt_contracts_gen.compare.governance import SignOffPending
from dbt_contracts_gen.model.consumer import HUB, Approval
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.impact import Reader
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, judge, rule_of


class SignOff(Struct, frozen=True):
    finding: Finding
    approved: tuple[Approval, ...]
    waiting: tuple[str, ...]
    project: str | None = None  # this one's name in the hub

    @property
    def in_hub(self) -> str | None:
        """How the subscribers that are waited for can approve."""
        names = [name.removeprefix(HUB) for name in self.waiting if name.startswith(HUB)]
        command = f'`dcg approve {self.project}/{self.finding.fingerprint} --reason "..."`'
        who = f"{names[0]} runs" if len(names) == 1 else "each subscriber runs"
        return f"{who} {command} in its own repository" if names else None


def needs_sign_off(finding: Finding, kinds: Collection[str]) -> bool:
    is_break = finding.bump is Bump.MAJOR and "break" in kinds
    rule = rule_of(finding)
    return is_break or any(kind in kinds for kind in (rule.sign_off, *rule.may_be))


def speaks_for(approval: Approval, hurt: Iterable[Reader]) -> bool:
    """One in the hub outlives its pull request, and says nothing of a read that began later."""
    own = (one.id for one in hurt if one.project and one.party == approval.consumer)
    return approval.readers is None or approval.readers.issuperset(own)


def sign_off_of(
    finding: Finding, parties: Iterable[str], approvals: Iterable[Approval], project: str | None
) -> SignOff:
    fingerprint, names = finding.fingerprint, sorted(set(parties))
    given = {a.consumer: a for a in approvals if a.fingerprint == fingerprint}
    approved = tuple(given[name] for name in names if name in given)
    return SignOff(finding, approved, tuple(name for name in names if name not in given), project)


def settled(finding: Finding, sign_off: SignOff) -> Finding:
    """The finding with who has approved and who has not. With all of them it stops blocking."""
    details = [("approved by", f"{a.consumer} ({a.author}): {a.reason}") for a in sign_off.approved]
    if sign_off.waiting:
        details.append(("waiting for", ", ".join(sign_off.waiting)))
    if sign_off.in_hub:
        details.append(("to approve", sign_off.in_hub))
    finding = replace(finding, details=(*finding.details, *details))
    # Where nobody can agree, nobody has.
    if sign_off.waiting or not sign_off.approved or finding.severity is not Severity.ERROR:
        return finding
    return replace(finding, severity=Severity.WARNING, help="every affected consumer has approved")


def reminders(sign_off: SignOff, context: Context, *, owners_edited: bool) -> list[Finding]:
    about = sign_off.finding
    pending = SignOffPending(
        model=None,
        at=about.location,
        finding=about,
        waiting=sign_off.waiting,
        owners_edited=owners_edited,
        in_hub=sign_off.in_hub,
    )
    found = judge([pending] if sign_off.waiting else [], context)
    return [
        replace(f, model=about.model, version=about.version, column=about.column) for f in found
    ]
