"""`dcg check`: read both sides, compare, judge, weigh, report."""

from collections.abc import Iterator, Sequence
from functools import partial

from dbt_contracts_gen.compare.changes import Change, RefAdded, StillDeprecated
from dbt_contracts_gen.compare.contracts import diff_contracts, pair_contracts
from dbt_contracts_gen.compare.models import diff_models
from dbt_contracts_gen.dbt_project.manifest_pair import ManifestPair, dated_nodes, outline, readings
from dbt_contracts_gen.gate.check_inputs import CheckRequest, Sides, gather
from dbt_contracts_gen.gate.oversight import Oversight
from dbt_contracts_gen.gate.standings import context_of, standings_of
from dbt_contracts_gen.governance.waivers import read_waivers
from dbt_contracts_gen.model.contract import Standard
from dbt_contracts_gen.model.finding import Finding, Waiver
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.policy.causes import told_once
from dbt_contracts_gen.policy.severity import check_rule_ids, without_blocking
from dbt_contracts_gen.policy.verdict import Policy
from dbt_contracts_gen.policy.waivers import unused_waivers
from dbt_contracts_gen.project.reporting import build_report
from dbt_contracts_gen.rules import judge, rule_of
from dbt_contracts_gen.yamlio.positions import located_errors

__all__ = ["CheckRequest", "check"]

_NOTHING_GUARDED = "No model is guarded: none has an enforced dbt contract or a data contract."


def check(request: CheckRequest) -> Report:
    sides = gather(request)
    oversight = Oversight(sides, _policy(sides, request))
    findings = _findings(sides, oversight, request.base) + oversight.findings()
    findings = [replace(f, waivable=_is_waivable(f, oversight)) for f in findings]
    findings += _about_waivers(findings, sides, oversight.policy)
    if request.warn_only or oversight.policy.settings.warn_only:
        findings = [f if oversight.is_central(f) else without_blocking(f) for f in findings]
    report = build_report("check", findings, sides.tree, notes=_notes(sides), only_inside=True)
    return oversight.summarised(replace(report, extra={"guarded": sides.guarded}))


def _policy(sides: Sides, request: CheckRequest) -> Policy:
    settings = sides.settings.check
    waivers: Sequence[Waiver] = ()
    if sides.tree:
        with located_errors(sides.tree):
            check_rule_ids(sides.head_settings.check)
        waivers = read_waivers(sides.tree)
    standings = standings_of(sides.before, sides.after, sides.manifests, settings)
    return Policy(context_of(sides.before, settings, request.today), standings, settings, waivers)


def _findings(sides: Sides, oversight: Oversight, base: str | None) -> list[Finding]:
    policy, context, pair = oversight.policy, oversight.policy.context, sides.manifests
    of_contracts: Sequence[Finding] = judge(
        diff_contracts(sides.before, sides.after, sides.adapter), context
    )
    of_manifests: Sequence[Finding] = ()
    if pair:
        of_manifests = judge(diff_models(pair.before, pair.after, sides.adapter), context)
        in_dbt = frozenset(pair.base.models.keys() & pair.head.models.keys())
        of_contracts, of_manifests = told_once(of_contracts, of_manifests, in_dbt)
    oversight.trace([*of_contracts, *of_manifests])
    weighed = _with_topics(oversight.weigh(of_contracts), sides, policy, base)
    bumps = policy.bump_findings(pair_contracts(sides.before, sides.after), weighed)
    return (
        weighed + bumps + oversight.weigh([*of_manifests, *judge(_circumstances(sides), context)])
    )


def _with_topics(
    findings: list[Finding], sides: Sides, policy: Policy, base: str | None
) -> list[Finding]:
    if not sides.tree or all(c.standard in (Standard.DCS, Standard.ODCS) for c in sides.after):
        return findings
    from dbt_contracts_gen.topics.compatibility import judge_topics
    from dbt_contracts_gen.topics.history import earlier_schemas

    history = partial(earlier_schemas, sides.tree.root, base)
    modes = sides.settings.registry
    return judge_topics(findings, sides.before, sides.after, policy, modes, history=history)


def _circumstances(sides: Sides) -> Iterator[Change]:
    """What is not a difference between two versions of an interface."""
    yield from sides.unreadable
    for model in sides.dated:
        if model.deprecation_date:
            yield StillDeprecated(
                model=model, at=model.location, deprecation_date=model.deprecation_date
            )
    if sides.manifests:
        yield from _new_refs(sides.manifests)
    if sides.manifests and sides.after:
        from dbt_contracts_gen.gate.drift import drift_of

        yield from drift_of(sides, sides.manifests)


def _new_refs(pair: ManifestPair) -> Iterator[Change]:
    dated = dated_nodes(pair.head)
    earlier = [
        node for name in {node.name for node in dated} for node in pair.base.models.get(name, ())
    ]
    known = {(r.reader.name, r.model.name, r.model.v) for r in readings(pair.base, earlier)}
    for reading in readings(pair.head, dated):
        reader, model = reading.reader.name, outline(reading.model)
        if known.isdisjoint((reader, model.name, version) for version in (model.version, None)):
            day = model.deprecation_date
            yield RefAdded(model=model, at=reading.location, reader=reader, deprecation_date=day)


def _is_waivable(finding: Finding, oversight: Oversight) -> bool:
    return rule_of(finding).waivable and not oversight.is_required(finding)


def _about_waivers(findings: Sequence[Finding], sides: Sides, policy: Policy) -> list[Finding]:
    unused = unused_waivers(findings, policy.waivers)
    sure = (change for change in unused if change.matches or sides.sees_all_findings)
    return policy.weigh(judge(sure, policy.context))


def _notes(sides: Sides) -> tuple[str, ...]:
    if sides.guarded is None:
        return sides.notes
    count = f"Guarding {counted(sides.guarded, 'model version')}."
    return *sides.notes, count if sides.guarded else _NOTHING_GUARDED
