"""Every rule that we can report. Each module below is one rule, and is found by itself. No I/O."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from textwrap import dedent
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct, field

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.interface import Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import dotted
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.settings.policy import SignOffKind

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


class Rule(Struct, Generic[C], frozen=True):
    """All that the rest of the code needs to know about a rule, so that nothing lists rule ids.

    A rule with `on` judges that kind of change, and decorates the function that does so. Any other
    is reported by the code that meets the fault, through `finding`.
    """

    id: str
    on: type[C] | None = None
    severity: Severity = Severity.ERROR
    bump: Bump = Bump.NONE
    doc: str = ""  # for `dcg explain` and the reference page
    judge: Callable[[C, Context], Iterator[Problem]] | None = None
    # Whose readers the gate traces. Default: the column's for a break, and otherwise nobody's.
    reaches: Literal["column", "rows", "unpinned"] | None = None
    hurts: Literal["readers", "writers"] = "readers"  # "writers" blocks under `protect: both`
    sign_off: SignOffKind | None = None  # the kind that covers it, besides "break"
    may_be: tuple[SignOffKind, ...] = ()  # the kinds that it cannot be told from
    same_cause_as: str | None = None  # the rule that a manifest may report for the same change
    covers_values: bool = False  # it tells that the column's values change, so no other rule does
    needs_dbt: bool = False  # contracts alone may get it wrong, so a manifest has the last word
    about: Literal["notice", "bump", "waiver", "wire"] | None = None
    points_at: str = "id"  # the key to show, for a finding about a whole contract
    waivable: bool = True
    said_once: bool = False  # it tells what one run did, so the next run does not repeat it
    quotes_lost_text: bool = False  # it holds the only copy, so it is never left out

    def __call__(self, judge: Callable[[C, Context], Iterator[Problem]]) -> "Rule[C]":
        summary, _, rest = (judge.__doc__ or "").partition("\n")
        return replace(self, judge=judge, doc=f"{summary}\n{dedent(rest)}".strip())

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]

    def finding(self, message: str, fix: str, at: Location | None = None, **more: Any) -> Finding:
        """`more` sets other fields of the finding, such as `model`."""
        return replace(Finding(self.id, self.severity, message, fix, at, bump=self.bump), **more)


rule = Rule
AnyRule = Rule[Any]
_OF_A_PLUGIN: AnyRule = Rule("")


@cache
def all_rules() -> Mapping[str, AnyRule]:
    modules = (import_module(module.name) for module in walk_packages(__path__, f"{__name__}."))
    found = (item for module in modules for item in vars(module).values() if isinstance(item, Rule))
    return {item.id: item for item in sorted(found, key=lambda item: item.id)}


def rule_of(finding: Finding) -> AnyRule:
    return all_rules().get(finding.rule, _OF_A_PLUGIN)


def judge(changes: Iterable[Change], context: Context) -> tuple[Finding, ...]:
    return tuple(
        found.finding(
            problem.message,
            problem.help,
            change.at,
            model=change.name or None,
            version=change.model.version if change.model else None,
            column=dotted(change.column) or None,
            facts=problem.facts or (found.id,),
            details=problem.details,
            felt_in=change.felt_in,
        )
        for change in changes
        for found in all_rules().values()
        if found.on and found.judge and isinstance(change, found.on)
        for problem in found.judge(change, context)
    )


def keep_or_migrate(keep: str, change: Change) -> str:
    """The help for a break."""
    if change.model and change.model.role is Role.TOPIC:  # a topic has no versions side by side
        window = "write the old and the new field until a `deprecation_date` on the old has come"
        return f"{keep}, or {window}"
    return f"{keep}, or make the change in a new version with `dcg migrate {change.name}`"
