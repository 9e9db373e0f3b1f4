"""Run the policy rules that a team has installed as entry points.

A policy can only choose among installed packages. It cannot name a file or a module, and the
checkout is hidden from Python while a rule loads, so a pull request's files never run as a rule.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.violation import Violation

ENTRY_POINT_GROUP = "dbt_contracts_gen.policy_rules"
PluginRule = Callable[[Contract], Iterable[Violation] | None]


def plugin_findings(
    names: Sequence[str], contracts: Sequence[Contract], root: Path
) -> list[Finding]:
    findings: list[Finding] = []
    # What a rule prints must not end up inside a JSON report.
    with _without_on_path(root), redirect_stdout(sys.stderr):
        for name in names:
            rule = _load(name)
            for contract in contracts:
                findings += (_finding(name, contract, v) for v in _run(name, rule, contract))
    return findings


@contextmanager
def _without_on_path(root: Path) -> Iterator[None]:
    """`python -m` puts the current folder on the path, where a `.dist-info` would count."""
    before, hidden = sys.path[:], {Path.cwd().resolve(), root.resolve()}
    sys.path[:] = [entry for entry in before if Path(entry or os.curdir).resolve() not in hidden]
    try:
        yield
    finally:
        sys.path[:] = before


def _load(name: str) -> PluginRule:
    from importlib.metadata import entry_points

    installed = {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}
    if name not in installed:
        hint = f"; {suggest(name, installed)}" if installed else ""
        fix = f"install the package that has it in the entry point group {ENTRY_POINT_GROUP}{hint}"
        raise DcgError(f"the policy's plug-in rule `{name}` is not installed", fix)
    try:
        rule: PluginRule = installed[name].load()
    except (Exception, SystemExit) as error:
        cause = f"the plug-in rule `{name}` cannot be loaded: {error!r}"
        raise DcgError(cause, "repair or reinstall its package") from error
    return rule


def _run(name: str, rule: PluginRule, contract: Contract) -> list[Violation]:
    at = contract.location_of("id")
    try:
        found = list(rule(contract) or ())
    except (Exception, SystemExit) as error:
        raise DcgError(f"the plug-in rule `{name}` failed: {error!r}", "repair it", at) from error
    if not all(isinstance(item, Violation) for item in found):
        raise DcgError(f"the plug-in rule `{name}` gave no Violation", "yield only those", at)
    return found


def _finding(name: str, contract: Contract, violation: Violation) -> Finding:
    model, column = violation.model, violation.column
    at = (column and column.location) or (model and model.location) or contract.location_of("id")
    return Finding(
        rule=name,
        severity=Severity.ERROR if violation.blocks else Severity.WARNING,
        message=str(violation.message),
        help=str(violation.help),
        location=at,
        model=model.name if model else None,
        version=model.version if model else None,
        column=column.name if column else None,
        facts=(contract.id, str(violation.message)),
    )
