"""One cause is told once, however many files show it and however many models it reaches."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.rules import rule_of

_MANY = 4


class OneModel(NamedTuple):
    """The cause of many findings that one rule has in one model."""

    rule: str
    model: str
    version: str | None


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


def with_causes(findings: Sequence[Finding], edited: Collection[str] | None) -> list[Finding]:
    """The same change to several models is taken to have one cause.

    Two are enough where their own files were not edited, as after an edit to a folder's config.
    """
    keys = [_without_the_model(finding) for finding in findings]
    counts, own = Counter(keys), set(edited or ())
    by_hand = {
        key for key, f in zip(keys, findings, strict=True) if f.location and f.location.file in own
    }
    shared = {key for key in counts if key and counts[key] >= (3 if key in by_hand else 2)}
    return [replace(f, cause=k) if k in shared else f for f, k in zip(findings, keys, strict=True)]


def by_model(findings: Iterable[Finding]) -> list[Finding]:
    """Many findings of a kind in one model, such as ten dropped columns, are one edit."""
    findings = list(findings)
    keys = [f.model and not f.cause and OneModel(f.rule, f.model, f.version) for f in findings]
    counts = Counter(keys)
    pairs = zip(findings, keys, strict=True)
    return [replace(f, cause=key) if key and counts[key] >= _MANY else f for f, key in pairs]


def _without_the_model(finding: Finding) -> str | None:
    if finding.cause or not finding.model:
        return None
    name, text = re.escape(finding.model), finding.message
    if (
        finding.severity is not Severity.ERROR
        and finding.column
        and rule_of(finding).on is GuaranteeLost
    ):
        text = text.replace(f" {finding.column} ", " ")  # such as one test dropped from every key
    return f"{finding.rule} " + re.sub(rf"(?<![\w.]){name}(?:\.v\w+)?\b", "", text, count=1)


def groups_by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups: dict[object, list[Finding]] = {}
    for number, one in enumerate(findings):
        key = one.rule, one.severity, one.cause, one.waiver and one.waiver.reason
        groups.setdefault(key if one.cause else number, []).append(one)
    return list(groups.values())


def fingerprint_of(group: Sequence[Finding]) -> str:
    own = sorted(finding.fingerprint for finding in group)
    return sha256(" ".join(own).encode()).hexdigest()[:16] if own[1:] else own[0]
