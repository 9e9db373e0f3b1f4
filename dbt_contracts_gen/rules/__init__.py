"""Changes to findings. Each module here is one rule, and is found by itself. No I/O."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from textwrap import dedent
from typing import Any, TypeVar

from msgspec import Struct, field

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.promises import dotted
from dbt_contracts_gen.model.semver import Bump

C = TypeVar("C", bound=Change)


class Context(Struct, frozen=True):
    today: date
    min_notice: timedelta = timedelta(0)
    notice_periods: Mapping[str, timedelta] = field(default_factory=dict)  # by model name

    def has_come(self, day: date | None) -> bool:
        return day is not None and day <= self.today

    def earliest_removal(self, model: str) -> date:
        notice = max(self.min_notice, self.notice_periods.get(model, timedelta(0)))
        return self.today + timedelta(min(max(notice.days, 1), (date.max - self.today).days))


class Problem(Struct, frozen=True):
    message: str
    help: str
    facts: tuple[str, ...] = ()  # what sets this change apart from others of the same subject
    details: tuple[tuple[str, str], ...] = ()


class Rule(Struct, frozen=True):
    id: str
    on: type[Change]
    severity: Severity
    bump: Bump
    doc: str
    judge: Callable[[Any, Context], Iterator[Problem]]

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]


def rule(
    rule_id: str, *, on: type[C], severity: Severity = Severity.ERROR, bump: Bump = Bump.NONE
) -> Callable[[Callable[[C, Context], Iterator[Problem]]], Rule]:
    """Declare a rule. Its docstring feeds `dcg explain` and the reference page."""

    def declare(function: Callable[[C, Context], Iterator[Problem]]) -> Rule:
        summary, _, rest = (function.__doc__ or "").partition("\n")
        return Rule(rule_id, on, severity, bump, f"{summary}\n{dedent(rest)}".strip(), function)

    return declare


@cache
def all_rules() -> Mapping[str, Rule]:
    modules = (import_module(module.name) for module in walk_packages(__path__, f"{__name__}."))
    found = (item for module in modules for item in vars(module).values() if isinstance(item, Rule))
    return {item.id: item for item in sorted(found, key=lambda item: item.id)}


def judge(changes: Iterable[Change], context: Context) -> tuple[Finding, ...]:
    return tuple(
        Finding(
            rule=rule.id,
            severity=rule.severity,
            message=problem.message,
            help=problem.help,
            location=change.at,
            model=change.name or None,
            version=change.model.version if change.model else None,
            column=dotted(change.column) or None,
            facts=problem.facts or (rule.id,),
            bump=rule.bump,
            details=problem.details,
        )
        for change in changes
        for rule in all_rules().values()
        if isinstance(change, rule.on)
        for problem in rule.judge(change, context)
    )


def keep_or_migrate(keep: str, change: Change) -> str:
    """The help for a break."""
    return f"{keep}, or make the change in a new version with `dcg migrate {change.name}`"
