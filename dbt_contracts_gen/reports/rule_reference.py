"""The rules' docstrings, for `dcg explain` and as the reference page."""

import json
from collections.abc import Sequence

from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import AnyRule

_INTRODUCTION = """\
# Rules

An error blocks, and a warning or a note does not.
[dcg.yml can change that](check.md#set-severities).
The bump says how far the contract's version number must rise for that change.
`dcg explain --format markdown` writes this page."""


def rules_text(rules: Sequence[AnyRule]) -> str:
    if len(rules) == 1:
        return f"{rules[0].id}: {_level(rules[0])}\n\n{rules[0].doc.strip()}\n"
    width = max(len(rule.id) for rule in rules)
    return "".join(f"{r.id:{width}}  {r.severity.value:7}  {r.summary}\n" for r in rules)


def rules_markdown(rules: Sequence[AnyRule]) -> str:
    sections = [f"## {rule.id}\n\nDefault: {_level(rule)}.\n\n{rule.doc.strip()}" for rule in rules]
    return "\n\n".join([_INTRODUCTION, *sections] if len(rules) > 1 else sections) + "\n"


def rules_json(rules: Sequence[AnyRule]) -> str:
    records = [
        {
            "id": rule.id,
            "severity": rule.severity.value,
            "bump": str(rule.bump),
            "summary": rule.summary,
            "description": rule.doc.strip(),
        }
        for rule in rules
    ]
    return json.dumps({"format": 1, "rules": records}, indent=2) + "\n"


def _level(rule: AnyRule) -> str:
    return rule.severity.value + ("" if rule.bump is Bump.NONE else f", {rule.bump} bump")
