"""How much each finding counts, once its readers are known, and who has to agree to it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from dbt_contracts_gen.compare.changes import ColumnRemoved
from dbt_contracts_gen.compare.queries import QueryBroken
from dbt_contracts_gen.gate.readers import Impacts, readers_hit_by
from dbt_contracts_gen.gate.reading import Comparison
from dbt_contracts_gen.gate.standings import standings_of
from dbt_contracts_gen.gate.tip import Tip
from dbt_contracts_gen.governance.waivers import read_waivers
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.impact import Effect, Impact, Reader, worst_of_each
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.policy.severity import check_rule_ids
from dbt_contracts_gen.policy.sign_off import SignOff, needs_sign_off, settled
from dbt_contracts_gen.policy.standing import INTERNAL, standing_of
from dbt_contracts_gen.policy.verdict import SeverityRules
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.reports.impact_summary import reader_details
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.yamlio.positions import located_errors


def severity_rules(compared: Comparison, today: date) -> SeverityRules:
    head, contracts = compared.branches.head, compared.contracts
    with located_errors(head.tree):
        check_rule_ids(head.settings.check)
    settings = compared.branches.tip.settings.check
    standings = standings_of(contracts.before, contracts.after, compared.pair, settings)
    return SeverityRules(
        compared.branches.notice(contracts.before, today),
        Tip(compared.branches).with_statuses(standings),
        settings,
        read_waivers(head.tree),
    )


def weigh(
    findings: Iterable[Finding], rules: SeverityRules, impacts: Impacts, before: Sequence[Contract]
) -> Iterator[Finding]:
    """Each with its severity, and with the readers that it hurts."""
    for finding in findings:
        readers, own = readers_hit_by(finding, impacts), rules
        standing = standing_of(finding, rules.standings)
        if standing.free_because and _is_relied_on(finding, readers, before):
            firm = replace(standing, free_because=None)
            own = replace(rules, standings={(finding.model, finding.version): firm})
        elif standing.is_internal and _hurts_nobody(finding, impacts.get(finding.fingerprint)):
            free = replace(standing, free_because=INTERNAL)
            own = replace(rules, standings={(finding.model, finding.version): free})
        for kept in own.weigh([finding]):
            yield replace(kept, details=(*kept.details, *reader_details(readers)))


def _hurts_nobody(finding: Finding, impacts: Sequence[Impact] | None) -> bool:
    """A query that cannot be built stays an error, whoever reads it."""
    judged = rule_of(finding).on
    if not impacts or judged is QueryBroken:
        return False
    readers = worst_of_each(impacts)
    if any(r.project or (r.direct and (r.party or r.kind == "exposure")) for r in readers):
        return False
    hurt = [reader for reader in readers if reader.effect is not Effect.UNAFFECTED]
    if judged is ColumnRemoved:  # a `*` that hands on one column fewer still works
        hurt = [r for r in hurt if r.names_column or r.effect is Effect.POSSIBLE or not r.columns]
    return not hurt


def _is_relied_on(finding: Finding, readers: Sequence[Reader], before: Sequence[Contract]) -> bool:
    """Whether someone outside the project reads a version that its contract calls free."""
    drafts = (table for contract in before if contract.is_draft for table in contract.interfaces)
    is_draft = any((t.name, t.version) == (finding.model, finding.version) for t in drafts)
    return any(reader.pinned or not is_draft for reader in readers if reader.party)


def sign_offs_for(
    findings: Iterable[Finding], impacts: Impacts, branches: Branches, *, is_asked: bool = True
) -> list[SignOff]:
    """Those that policy asks for, or the others, whatever a waiver makes of the finding."""
    found, kinds = [], branches.policy[0].sign_off
    for finding in (f for f in findings if needs_sign_off(f, kinds) is is_asked):
        hurt = [r for impact in impacts.get(finding.fingerprint, ()) for r in impact.hurt]
        if parties := [reader.party for reader in hurt if reader.party]:
            found.append(branches.sign_off(finding, parties, hurt))
    return found


def signed(findings: Iterable[Finding], sign_offs: Sequence[SignOff]) -> list[Finding]:
    given = {sign_off.finding.fingerprint: sign_off for sign_off in sign_offs}
    if not given:
        return list(findings)
    return [settled(f, given[f.fingerprint]) if f.fingerprint in given else f for f in findings]
