"""`dcg check`, step by step. Each step takes values and returns values."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from dbt_contracts_gen.compare.contracts import pair_contracts
from dbt_contracts_gen.gate.changes import circumstances, judge_changes
from dbt_contracts_gen.gate.databases import judge_databases
from dbt_contracts_gen.gate.examples import require_duckdb, with_examples
from dbt_contracts_gen.gate.next_steps import with_options, without_futile_steps
from dbt_contracts_gen.gate.published import moved_tables, refused_columns, taken_versions
from dbt_contracts_gen.gate.queries import judge_queries
from dbt_contracts_gen.gate.readers import Impacts, readers_hit_by, trace_readers
from dbt_contracts_gen.gate.reading import Comparison, read_comparison
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.gate.reviews import review_needs, review_policy
from dbt_contracts_gen.gate.still_read import still_read
from dbt_contracts_gen.gate.weighing import severity_rules, sign_offs_for, signed, weigh
from dbt_contracts_gen.model.finding import Finding, Severity, Waiver
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.policy.severity import without_blocking
from dbt_contracts_gen.policy.sign_off import SignOff, reminders
from dbt_contracts_gen.policy.verdict import SeverityRules
from dbt_contracts_gen.policy.waivers import unused_waivers
from dbt_contracts_gen.reports.building import build_report
from dbt_contracts_gen.reports.impact_summary import with_impacts
from dbt_contracts_gen.rules import Context, judge, rule_of
from dbt_contracts_gen.topics.compatibility import judge_topics
from dbt_contracts_gen.topics.history import earlier_schemas


class Checked(Struct, frozen=True):
    report: Report
    sign_offs: Sequence[SignOff]
    max_waiver_days: int | None


def check(request: CheckRequest) -> Checked:
    if request.examples:
        require_duckdb()
    compared = read_comparison(request)
    branches, contracts = compared.branches, compared.contracts
    rules = severity_rules(compared, request.today)
    context = rules.context

    of_contracts, of_dbt = judge_changes(compared, context)
    if compared.queries and compared.pair:
        told = [*of_contracts, *of_dbt]
        of_dbt += judge_queries(compared.queries, compared.pair, branches.head, told, context)
    of_contracts, of_databases, stored = judge_databases(branches, contracts, of_contracts, context)
    of_contracts += moved_tables(compared, [*of_contracts, *of_dbt], context)
    of_dbt += of_databases
    impacts = trace_readers([*of_contracts, *of_dbt], compared)
    left_behind = list(still_read([*of_contracts, *of_dbt], impacts, context))
    left_behind += refused_columns([*of_contracts, *stored], compared)
    impacts = {**impacts, **{finding.fingerprint: felt for finding, felt in left_behind}}
    of_dbt += (finding for finding, _ in left_behind)
    of_dbt += judge(circumstances(compared), context)
    opened_gaps, other_gaps = review_needs(compared, context)

    sign_offs = sign_offs_for([*of_contracts, *of_dbt], impacts, branches)
    for_gaps = [branches.sign_off(gap, gap.facts[:1]) for gap in opened_gaps]
    # Consumers may always agree to lose or gain a column, whether or not policy asks them.
    offered = sign_offs_for(
        (f for f, _ in left_behind if f.severity is Severity.ERROR),
        impacts,
        branches,
        is_asked=False,
    )
    findings = signed(weigh(of_contracts, rules, impacts, contracts.before), sign_offs)
    findings = _with_topics(findings, compared, rules, request.base)
    findings += rules.bump_findings(pair_contracts(contracts.before, contracts.after), findings)
    findings += rules.weigh(list(taken_versions(compared, findings, request.today)))
    findings += signed(weigh(of_dbt, rules, impacts, contracts.before), [*sign_offs, *offered])
    findings += signed(rules.weigh([*opened_gaps, *other_gaps]), for_gaps)

    required = _required(compared, sign_offs, for_gaps, context)
    findings = [replace(finding, waivable=rule_of(finding).waivable) for finding in findings]
    findings += _about_waivers(
        [*findings, *required], compared, rules, every_one=request.every_waiver
    )
    if request.warn_only or rules.settings.warn_only:
        findings = list(map(without_blocking, findings))
        if not branches.policy[0].central_files:  # a project cannot switch a central policy off
            required = list(map(without_blocking, required))
    sign_offs += [*for_gaps, *offered]
    findings = with_options(without_futile_steps([*findings, *required], compared), request)
    report = _report(findings, compared, impacts, sign_offs)
    if request.examples:
        report = with_examples(report, compared, request.today)
    return Checked(report, sign_offs, rules.settings.max_waiver_days)


def _with_topics(
    findings: list[Finding], compared: Comparison, rules: SeverityRules, base: str | None
) -> list[Finding]:
    before, after, tip = compared.contracts.before, compared.contracts.after, compared.branches.tip
    history = partial(earlier_schemas, tip.root, base)
    return judge_topics(findings, before, after, rules, tip.settings.registry, history=history)


def _required(
    compared: Comparison, sign_offs: list[SignOff], for_gaps: list[SignOff], context: Context
) -> list[Finding]:
    """What policy raises, which no waiver and no severity setting lifts."""
    branches = compared.branches
    asked = [*sign_offs, *(for_gaps if "break" in branches.policy[0].sign_off else ())]
    missing = (reminders(one, context, owners_edited=branches.owners_edited) for one in asked)
    return [*(finding for some in missing for finding in some), *review_policy(compared, context)]


def _about_waivers(
    findings: list[Finding], compared: Comparison, rules: SeverityRules, *, every_one: bool
) -> list[Finding]:
    """A waiver that was merged has done its work, and is no concern of the next author."""
    branches = compared.branches

    def is_own(waiver: Waiver) -> bool:
        file = waiver.location.file if waiver.location else ""
        return every_one or branches.changed is None or file in branches.changed

    unused = unused_waivers(findings, rules.waivers, rules.settings.max_waiver_days)
    sure = (c for c in unused if c.matches or (compared.sees_all_findings and is_own(c.waiver)))
    return rules.weigh(judge(sure, rules.context))


def _report(
    findings: list[Finding], compared: Comparison, impacts: Impacts, sign_offs: list[SignOff]
) -> Report:
    branches = compared.branches
    notes = (*compared.notes, *branches.policy[1], *branches.consumers[1])
    report = build_report("check", findings, branches.head.disk, notes=notes, only_inside=True)
    report = replace(report, extra={"guarded": compared.guarded})
    felt = (finding.fingerprint for finding in report.findings if readers_hit_by(finding, impacts))
    reported = {fingerprint: impacts[fingerprint] for fingerprint in felt}
    return with_impacts(report, reported, sign_offs) if reported or sign_offs else report
