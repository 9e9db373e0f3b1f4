"""Who is hurt, in brief: the lines on a finding, the counts by kind, and a small graph."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dbt_contracts_gen.model.impact import Effect, Impact, Reader, worst_of_each
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report, Section
from dbt_contracts_gen.policy.sign_off import SignOff
from dbt_contracts_gen.reports.escaping import markdown_text, one_line

MOST_NAMED = 8
MOST_DRAWN = 15
_LABELS = {Effect.AFFECTED: "affects", Effect.POSSIBLE: "may affect"}


def with_impacts(
    report: Report, impacts: Mapping[str, Sequence[Impact]], sign_offs: Sequence[SignOff]
) -> Report:
    """`impacts` is by the fingerprint of a finding."""
    every = [impact for some in impacts.values() for impact in some]
    readers = worst_of_each(every)
    text = [counts_sentence(readers)] if readers else []
    markdown = [f"**{counts_sentence(readers)}**", mermaid(every)] if readers else []
    if states := list(_sign_off_states(sign_offs)):
        text.append(one_line(f"Sign-off: {'; '.join(states)}."))
        markdown.append("\n".join(f"- Sign-off: {markdown_text(state)}" for state in states[:30]))
    section = Section("\n".join(text), "\n\n".join(filter(None, markdown)))
    extra = {
        "impact": [
            {"fingerprint": fingerprint, **readers_json(worst_of_each(some), everyone=False)}
            for fingerprint, some in impacts.items()
        ],
        "sign_offs": [
            {
                "fingerprint": sign_off.finding.fingerprint,
                "rule": sign_off.finding.rule,
                "subject": sign_off.finding.subject,
                "message": sign_off.finding.message,
                "approved": [approval.consumer for approval in sign_off.approved],
                "waiting": sign_off.waiting,
            }
            for sign_off in sign_offs
        ],
    }
    return replace(report, sections=(section, *report.sections), extra={**report.extra, **extra})


def reader_details(readers: Sequence[Reader]) -> Iterator[tuple[str, str]]:
    for effect, label in _LABELS.items():
        hurt = [reader for reader in readers if reader.effect is effect]
        yield from ((label, f"{named(reader)}: {reader.reason}") for reader in hurt[:MOST_NAMED])
        if hurt[MOST_NAMED:]:
            yield label, f"also {_by_kind(hurt[MOST_NAMED:])}, which `dcg impact` names"
    if repaired := [reader.title for reader in readers if reader.repaired]:
        more = f", and {len(repaired) - MOST_NAMED} more" if repaired[MOST_NAMED:] else ""
        yield "repaired", ", ".join(repaired[:MOST_NAMED]) + more
    if spared := [r for r in readers if r.effect is Effect.UNAFFECTED and not r.repaired]:
        yield "unaffected", _by_kind(spared)


def named(reader: Reader) -> str:
    return f"{reader.title} ({', '.join(filter(None, (reader.kind, reader.owner)))})"


def counts_sentence(readers: Sequence[Reader]) -> str:
    groups = ((effect, [r for r in readers if r.effect is effect]) for effect in Effect)
    parts = [f"{effect.value.capitalize()}: {_by_kind(some)}." for effect, some in groups if some]
    return " ".join(parts) or "Nothing reads it."


def readers_json(readers: Sequence[Reader], *, everyone: bool) -> dict[str, Any]:
    return {
        "counts": {
            effect.name.lower(): Counter(r.kind for r in readers if r.effect is effect)
            for effect in Effect
        },
        "readers": [
            {
                "id": reader.id,
                "name": reader.name,
                "kind": reader.kind,
                "effect": reader.effect.name.lower(),
                "reason": reader.reason,
                "owner": reader.owner,
                "contact": reader.contact,
                "project": reader.project,
                "columns": reader.columns,
                "direct": reader.direct,
                "pinned": reader.pinned,
            }
            | ({"repaired": True} if reader.repaired else {})
            | ({"in_hub": True} if reader.in_hub else {})
            for reader in readers
            if everyone or reader.repaired or reader.effect is not Effect.UNAFFECTED
        ],
    }


def mermaid(impacts: Sequence[Impact]) -> str:
    """The changed tables and their nearest hurt readers. A dotted arrow is "may be affected"."""
    hurt = [reader for reader in worst_of_each(impacts) if reader.effect is not Effect.UNAFFECTED]
    labels: dict[str, str] = {}
    for impact in [impact for impact in impacts if impact.hurt][: MOST_DRAWN // 3]:
        labels[impact.id] = impact.table if impact.id in labels else impact.subject
    changed = len(labels)
    waiting = [reader for reader in hurt if reader.id not in labels]
    while len(labels) < MOST_DRAWN and (
        near := next((r for r in waiting if not labels.keys().isdisjoint(r.via)), None)
    ):
        waiting.remove(near)
        labels[near.id] = named(near)
    if not labels:
        return ""
    numbers = {node: number for number, node in enumerate(labels)}
    lines = [f'n{numbers[node]}["{_inert(label)}"]' for node, label in labels.items()]
    for reader in (reader for reader in hurt if reader.id in numbers):
        arrow = "-->" if reader.effect is Effect.AFFECTED else "-.->"
        parents = (numbers[parent] for parent in reader.via if parent in numbers)
        lines += (f"n{parent} {arrow} n{numbers[reader.id]}" for parent in parents)
    if waiting:
        lines.append(f'more(["and {len(waiting)} more"])')
    lines += (f"style n{number} stroke:#d1242f,stroke-width:3px" for number in range(changed))
    return "\n".join(["```mermaid", "flowchart LR", *(f"  {line}" for line in lines), "```"])


def _inert(text: str) -> str:
    """Mermaid reads `#60;` as a character, and then as text."""
    return re.sub(r"[^\w .,()-]", lambda match: f"#{ord(match[0])};", one_line(text)[:80])


def _by_kind(readers: Sequence[Reader]) -> str:
    counts = Counter(reader.kind for reader in readers)
    return ", ".join(f"{n} {kind if n == 1 else _plural(kind)}" for kind, n in counts.items())


def _plural(kind: str) -> str:
    return f"{kind[:-1]}ies" if kind.endswith("y") else f"{kind}s"


def _sign_off_states(sign_offs: Sequence[SignOff]) -> Iterator[str]:
    approved = Counter(a.consumer for sign_off in sign_offs for a in sign_off.approved)
    waiting = Counter(name for sign_off in sign_offs for name in sign_off.waiting)
    for name, asked in sorted((approved + waiting).items()):
        share = f" {approved[name]} of {asked} changes" if approved[name] and waiting[name] else ""
        yield f"{name} has {'' if approved[name] else 'not '}approved{share}"
