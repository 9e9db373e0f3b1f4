"""The result of a command that judges."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.wording import counted


class Section(Struct, frozen=True):
    """More to show above the findings. Its author has escaped it for each format."""

    text: str
    markdown: str


@dataclass(frozen=True, slots=True)
class Report:
    command: str
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()  # what was looked at, and what was not
    sections: tuple[Section, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)  # further keys of the JSON
    is_brief: bool = False  # for people, it then takes no more than a screen
    prefix: str = ""  # the project's folder in the repository, such as "analytics/"

    @property
    def blocks(self) -> bool:
        return any(finding.severity is Severity.ERROR for finding in self.findings)

    @property
    def verdict(self) -> str:
        return "block" if self.blocks else "pass"

    @property
    def tally(self) -> str:
        judged = [finding.severity for finding in self.findings if not finding.waiver]
        nouns = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
        parts = [counted(judged.count(key), noun) for key, noun in nouns.items() if key in judged]
        if waived := len(self.findings) - len(judged):
            parts.append(f"{waived} waived")
        return ", ".join(parts) or "no findings"
