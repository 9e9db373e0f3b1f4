"""One cause, one finding, although a contract and the manifest both show it."""

from collections import Counter
from collections.abc import Sequence

from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.rules import rule_of


def told_once(
    of_contracts: Sequence[Finding], of_manifests: Sequence[Finding], in_dbt: frozenset[str]
) -> tuple[list[Finding], list[Finding]]:
    """The contract's finding is kept, since that is the file to edit.

    `in_dbt` names the models that both manifests hold.
    """
    seen_by_dbt = {_cause(finding) for finding in of_manifests}
    kept = [
        finding
        for finding in of_contracts
        if not (rule_of(finding).needs_dbt and finding.model in in_dbt)
        or _cause(finding) in seen_by_dbt
    ]
    told = Counter(map(_cause, kept))
    others = []
    for finding in of_manifests:
        if told[_cause(finding)] > 0:
            told[_cause(finding)] -= 1
        else:
            others.append(finding)
    return kept, others


def _cause(finding: Finding) -> tuple[str, str]:
    return rule_of(finding).same_cause_as or finding.rule, finding.subject.lower()
