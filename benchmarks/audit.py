"""What write-audit-publish costs on a day's load of 2.3 million claims, on DuckDB."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.harness import DBT, DCG, PYTHON, REPOSITORY, Command, Row, Sample, medians, run_once

LOAD = """
import duckdb
duckdb.connect("warehouse.duckdb").execute('''
    create table raw_claims as
    select
        'CLM-' || lpad(cast(i as varchar), 7, '0') as claim_id,
        'M' || (i % 50000) as member_id,
        date '2026-01-01' + cast(i % 300 as integer) as service_date,
        ['E11.9', 'I10', 'J06.9'][1 + i % 3] as diagnosis_code,
        ['paid', 'partially_paid', 'denied'][1 + i % 3] as status,
        cast(hash(i) % 200000 as bigint) as paid_amount_cents,
        now() - to_seconds(i) as adjudicated_at,
        now() as loaded_at
    from range(2300000) as numbers(i)
''')
"""
MEMBERS = "{{ config(materialized='table') }} select 'M' || range as member_id from range(50000)"


def _project(root: Path, *, audit: bool) -> Path:
    """The sample's contract for fct_claims v2, with room for seven digits in an id."""
    inputs.project(root, 0)
    text = (REPOSITORY / "sample_dbt_project/contracts/claims_v2.yaml").read_text()
    text = text.replace("{6}", "{7}").replace("audit: true", f"audit: {json.dumps(audit)}")
    (root / "contracts/claims.yaml").write_text(text)
    (root / "models/fct_claims.sql").write_text("select * from raw_claims")
    (root / "models/dim_members.sql").write_text(MEMBERS)
    for arguments in ([PYTHON, "-c", LOAD], [DCG, "generate"], [DBT, "run"]):
        run_once(Command(arguments, root))
    return root


def _cost(root: Path, *arguments: str) -> Sample:
    """dbt's own timing of the nodes, which leaves out the seconds that dbt takes to start."""
    process = run_once(Command([DBT, *arguments, "--select", "fct_claims"], root))
    results = json.loads((root / "target/run_results.json").read_text())["results"]
    return Sample(sum(result["execution_time"] for result in results), process.megabytes)


def rows(scratch: Path) -> Iterator[Row]:
    plain, audited = _project(scratch / "plain", audit=False), _project(scratch / "wap", audit=True)
    each_test = ("build", "--exclude", "config.severity:warn")
    rounds = [
        (_cost(audited, "run"), _cost(plain, "run"), _cost(plain, *each_test)) for _ in range(5)
    ]
    audit, bare, tested = medians(rounds)
    work = "audit and publish 2.3 million rows"
    yield Row(work, audit, "the bare build", bare)
    yield Row(work, audit, "the build, then one dbt test a check", tested)
