"""What `dcg impact` prints."""

from collections.abc import Iterator, Sequence
from typing import Any

from dbt_contracts_gen.model.impact import Effect, Impact, Upstream
from dbt_contracts_gen.reports.escaping import markdown_text, one_line
from dbt_contracts_gen.reports.impact_summary import counts_sentence, mermaid, named, readers_json
from dbt_contracts_gen.reports.json_text import json_document
from dbt_contracts_gen.reports.tables import markdown_table


def render_impacts(impacts: Sequence[Impact], output_format: str, *, everyone: bool) -> str:
    if output_format == "json":
        entries = (
            {"table": i.table, "column": i.column, **readers_json(i.readers, everyone=everyone)}
            for i in impacts
        )
        return json_document({"impacts": list(entries)})
    block = _markdown if output_format == "markdown" else _text
    return "\n\n".join(block(impact, everyone) for impact in impacts) + "\n"


def render_upstream(trails: Sequence[Upstream], output_format: str) -> str:
    if output_format == "json":
        return json_document({"upstream": [_upstream_json(trail) for trail in trails]})
    blocks = []
    for trail in trails:
        steps = list(_steps(trail, 0))
        bare = dict.fromkeys(step.table for _, step in steps if not step.contracted)
        closing = f"No contract: {', '.join(bare)}." if bare else "Every step has a contract."
        if output_format == "markdown":
            lines = [f"{'  ' * depth}- {markdown_text(_step_text(s))}" for depth, s in steps]
            blocks.append("\n".join([*lines, "", markdown_text(closing)]))
        else:
            lines = [f"{'  ' * depth}{'<- ' * bool(depth)}{_step_text(s)}" for depth, s in steps]
            blocks.append("\n".join(map(one_line, [*lines, closing])))
    return "\n\n".join(blocks) + "\n"


def _text(impact: Impact, everyone: bool) -> str:
    lines = [impact.subject]
    for effect in Effect if everyone else (Effect.AFFECTED, Effect.POSSIBLE):
        if readers := [reader for reader in impact.readers if reader.effect is effect]:
            lines.append(f"  {effect.value}:")
            lines += (f"    {named(reader)}: {reader.reason}" for reader in readers)
    return "\n".join(map(one_line, [*lines, counts_sentence(impact.readers)]))


def _markdown(impact: Impact, everyone: bool) -> str:
    rows = [
        (reader.title, reader.kind, reader.owner or "", reader.effect.value, reader.reason)
        for reader in (impact.readers if everyone else impact.hurt)
    ]
    table = markdown_table(("Reader", "Kind", "Owner", "Effect", "Why"), rows) if rows else ""
    heading = f"## {markdown_text(impact.subject)}"
    parts = heading, f"**{counts_sentence(impact.readers)}**", mermaid([impact]), table
    return "\n\n".join(filter(None, parts))


def _steps(step: Upstream, depth: int) -> Iterator[tuple[int, Upstream]]:
    yield depth, step
    for earlier in step.inputs:
        yield from _steps(earlier, depth + 1)


def _step_text(step: Upstream) -> str:
    subject = f"{step.table}.{step.column}" if step.column else step.table
    contract = "contract" if step.contracted else "no contract"
    note = f": {step.note}" if step.note else ""
    return f"{'' if step.certain else 'perhaps '}{subject} ({step.kind}, {contract}){note}"


def _upstream_json(step: Upstream) -> dict[str, Any]:
    return {
        "table": step.table,
        "column": step.column,
        "kind": step.kind,
        "contracted": step.contracted,
        "certain": step.certain,
        "note": step.note,
        "inputs": [_upstream_json(earlier) for earlier in step.inputs],
    }
