"""`check --examples`: rows that show what a change to the SQL does. They never alter a verdict."""

import os
import sys
import time
from collections.abc import Sequence
from datetime import date
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import msgspec

from dbt_contracts_gen import sql
from dbt_contracts_gen.compare.queries import RowsDiffer, ValuesDiffer
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_interfaces import interface_of
from dbt_contracts_gen.gate.queries import guarded_keys
from dbt_contracts_gen.gate.reading import Comparison
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports.examples import example_json, example_sentence
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.examples.jobs import Example, Job, Outcome
from dbt_contracts_gen.system.processes import run

SECONDS_IN_ALL = 180
_SECONDS_TO_KILL = 20
_ENGINE = f"{__package__}.example_engine"
_INHERITED = ("HOME", "PATH", "PYTHONPATH", "SYSTEMROOT", "APPDATA")


def require_duckdb() -> None:
    if find_spec("duckdb") is None:
        fix = "run `pip install 'dbt-contracts-gen[examples]'`"
        raise DcgError("--examples needs DuckDB, which is not installed", fix)


def with_examples(report: Report, compared: Comparison, today: date) -> Report:
    reader, pair = compared.queries, compared.pair
    wanted = [f for f in report.findings if rule_of(f).on in (RowsDiffer, ValuesDiffer)]
    shown: dict[str, Finding] = {}
    listed: list[dict[str, object]] = []
    deadline = time.monotonic() + SECONDS_IN_ALL
    for key in guarded_keys(reader, pair) if reader and pair else ():
        assert reader and pair
        node = pair.base.nodes[key]
        own = [f for f in wanted if (f.model, f.version) == (node.name, node.v)]
        outcome = _search(reader, pair.base, key, today, deadline) if own else Outcome()
        for finding in own:
            examples = [one for one in outcome.examples if one.column == finding.column]
            lines = [
                ("breaks" if e.breaks else "example", example_sentence(e, node.label))
                for e in examples
            ]
            nothing = "no example", outcome.problem or "none was found, which proves nothing"
            shown[finding.fingerprint] = _beside_the_edit(finding, lines or [nothing])
            listed += ({"fingerprint": finding.fingerprint, **example_json(e)} for e in examples)
    findings = tuple(shown.get(finding.fingerprint, finding) for finding in report.findings)
    return replace(report, findings=findings, extra={**report.extra, "examples": listed})


def _beside_the_edit(finding: Finding, lines: Sequence[tuple[str, str]]) -> Finding:
    labels = [label for label, _ in finding.details]
    at = next((at for at, label in enumerate(labels) if "affect" in label), len(labels))
    return replace(finding, details=(*finding.details[:at], *lines, *finding.details[at:]))


def _search(reader: "sql.Judge", base: Manifest, key: str, today: date, deadline: float) -> Outcome:
    found: dict[object, Example] = {}
    verdict, problem = reader.verdict(key), None
    plan = partial(
        sql.plan_searches, reader.comparison, key, verdict, cache(partial(_guarantees, base))
    )
    tried: list[Job] = []
    # A model further upstream may not run on DuckDB, or may let no random row through.
    for goes_upstream in (True, False):
        try:
            for job in (
                job for job in plan(today, goes_upstream=goes_upstream) if job not in tried
            ):
                if time.monotonic() > deadline:
                    raise Unresolved(
                        f"the search for all models ended after {SECONDS_IN_ALL} seconds"
                    )
                tried.append(job)
                outcome = run_job(job)
                found = {(one.column, one.breaks): one for one in outcome.examples} | found
                problem = outcome.problem
                if all((name, None) in found for name in (*[None] * job.wants_rows, *job.changed)):
                    return Outcome(list(found.values()))
        except (Unresolved, RecursionError) as error:
            problem = str(error) if isinstance(error, Unresolved) else "its models go too deep"
    return Outcome(list(found.values()), problem)


def _guarantees(manifest: Manifest, key: str) -> list[p.Guarantee]:
    node = manifest.nodes.get(key) or manifest.sources.get(key)
    promises = interface_of(manifest, node).promises if node else ()
    return [one.guarantee for one in promises if one.tier is not p.Tier.WARN and not one.where]


def run_job(job: Job) -> Outcome:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # Python looks for modules in the current folder first, so that must not be the branch's.
    folder = Path(__file__).parents[2]
    try:
        command = [sys.executable, "-m", _ENGINE]
        done = run(
            command, folder, environment, feed=msgspec.json.encode(job), timeout=_SECONDS_TO_KILL
        )
    except TimeoutError:
        return Outcome(problem=f"a query ran for over {_SECONDS_TO_KILL} seconds")
    if done.exit_code:
        return Outcome(problem="DuckDB stopped, and may have run out of memory")
    return msgspec.json.decode(done.output, type=Outcome)
