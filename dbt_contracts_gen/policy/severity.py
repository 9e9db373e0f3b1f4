"""The severities that dcg.yml sets."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.policy.standing import Standing
from dbt_contracts_gen.rules import all_rules
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.settings.check import CheckSettings, Override

EVERY_BLOCKING_RULE = "*"
Tables = Sequence[Mapping[str, str]]  # of severities, where a later one wins


def configured(finding: Finding, standing: Standing, settings: CheckSettings) -> Finding | None:
    """None when the rule is off."""
    model = ModelVersion(finding.model, finding.version) if finding.model else None
    level = _level(finding.rule, finding.severity, _tables(model, standing, settings))
    return None if level == "off" else replace(finding, severity=Severity(level))


def _tables(model: ModelVersion | None, standing: Standing, settings: CheckSettings) -> Tables:
    chosen = (one.severity for one in settings.overrides if _selects(one, model, standing))
    return [settings.severity, *chosen]


def _level(rule: str, usual: Severity, tables: Tables) -> str:
    level: str = usual.value
    for table in tables:
        blocks = Severity.ERROR.value in (level, usual.value)
        level = table.get(rule) or (blocks and table.get(EVERY_BLOCKING_RULE)) or level
    return level


def milder_rules(model: ModelVersion, was: Standing, now: Standing, settings: CheckSettings) -> str:
    return milder_tables(_tables(model, was, settings), _tables(model, now, settings))


def milder_tables(was: Tables, now: Tables) -> str:
    """The rules that would count for less, in words. Empty if there is none."""
    rules = [] if was == now else [rule for rule in all_rules().values() if rule.on]
    rank = ("error", "warning", "info", "off").index
    milder = [
        r.id
        for r in rules
        if rank(_level(r.id, r.severity, now)) > rank(_level(r.id, r.severity, was))
    ]
    return f"{len(milder)} rules" if milder[3:] else ", ".join(milder)


def without_blocking(finding: Finding) -> Finding:
    if finding.severity is not Severity.ERROR:
        return finding
    details = (*finding.details, ("allowed because", "the gate is set to warn only"))
    return replace(finding, severity=Severity.WARNING, details=details)


def check_rule_ids(settings: CheckSettings) -> None:
    at = Location(SETTINGS_FILE, ("check",))
    tables = [(at, settings.severity)]
    tables += ((at.child("overrides", n), o.severity) for n, o in enumerate(settings.overrides))
    for place, table in tables:
        for rule_id in (key for key in table if key != EVERY_BLOCKING_RULE):
            found, line = all_rules().get(rule_id), place.child("severity", rule_id)
            if found is None:
                raise DcgError(f"there is no rule `{rule_id}`", suggest(rule_id, all_rules()), line)
            if found.on is None:
                cause = f"`dcg check` never reports `{rule_id}`, so this has no effect"
                raise DcgError(cause, "remove the line", line)


def _selects(override: Override, model: ModelVersion | None, standing: Standing) -> bool:
    names = [model.name, str(model)] if model else []
    folders = [path.replace("\\", "/").removeprefix("./").rstrip("/") for path in override.paths]
    selectors = (
        (override.models, names),
        (override.tags, standing.tags),
        ([pattern for path in folders for pattern in (path, f"{path}/*")], standing.files),
    )
    return all(
        not patterns or any(fnmatchcase(value, pattern) for pattern in patterns for value in values)
        for patterns, values in selectors
    )
