"""Contracts' histories, as Markdown, text or JSON."""

import json
from collections.abc import Iterator, Sequence

from dbt_contracts_gen.model.changelog import ChangelogEntry
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.reports.escaping import markdown_text, one_line


def changelog_markdown(entries: Sequence[ChangelogEntry]) -> str:
    blocks = []
    for contract in sorted({entry.contract for entry in entries}):
        blocks.append(f"# {markdown_text(contract)}")
        blocks += (block for e in entries if e.contract == contract for block in _blocks(e))
    return "\n\n".join(blocks or ["No commit has a contract."]) + "\n"


def _blocks(entry: ChangelogEntry) -> Iterator[str]:
    yield f"## {markdown_text(entry.version or 'No version')} ({entry.day})"
    yield f"{entry.event.capitalize()} by {markdown_text(entry.author)} in {entry.commit[:8]}."
    lines = [
        f"- {'**Breaking:** ' if change.bump is Bump.MAJOR else ''}{markdown_text(change.message)}"
        for change in sorted(entry.changes, key=lambda change: -change.bump)
    ]
    if lines:
        yield "\n".join(lines)


def changelog_text(entries: Sequence[ChangelogEntry]) -> str:
    lines = []
    for entry in entries:
        lines.append(f"{entry.day} {entry.contract} {entry.version or ''} {entry.event}")
        marked = ((change.bump is Bump.MAJOR, change.message) for change in entry.changes)
        lines += (f"  {'breaking: ' if breaks else ''}{message}" for breaks, message in marked)
    return "\n".join(map(one_line, lines or ["No commit has a contract."])) + "\n"


def changelog_json(entries: Sequence[ChangelogEntry]) -> str:
    records = [
        {
            "contract": entry.contract,
            "version": entry.version,
            "event": entry.event,
            "date": str(entry.day),
            "commit": entry.commit,
            "author": entry.author,
            "bump": str(entry.bump),
            "changes": [
                {
                    "rule": change.rule,
                    "model": change.model,
                    "column": change.column,
                    "message": change.message,
                    "breaking": change.bump is Bump.MAJOR,
                }
                for change in entry.changes
            ],
        }
        for entry in entries
    ]
    return json.dumps({"format": 1, "entries": records}, indent=2) + "\n"
