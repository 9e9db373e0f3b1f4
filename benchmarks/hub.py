"""`dcg check` with a hub of 100 projects and 10,000 contracts, and with none."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.gate import edit
from benchmarks.harness import DCG, Command, Row, measure, run_once
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.model.impact import Effect
from dbt_contracts_gen.model.usage import TABLE, Hit, Usage, UsageReader

PROJECTS, CONTRACTS, SUBSCRIPTIONS, READERS = 100, 100, 10, 5


def _commit(root: Path) -> None:
    author = "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"
    for step in (("init", "-qb", "main"), ("add", "."), (*author, "commit", "-qm", "Start")):
        subprocess.run(["git", *step], cwd=root, check=True)


def _files(number: int, own: str, tables: list[str], columns: list[str]) -> dict[str, bytes]:
    """Projects stand in rows of ten. Each reads ten tables of the project above it."""
    name, producer = f"project_{number}", own if number <= 10 else f"project_{number - 10}"
    listed = [
        layout.Table(name=table, version="1", table=table, contract="1.0.0.yaml", digest="0")
        for table in tables
    ]
    files = {
        layout.contract_file(name, one): inputs.contract(one.name, number).encode()
        for one in listed
    }
    files[layout.project_file(name)] = layout.encoded(layout.ProjectFile(team=name))
    files[layout.tables_file(name)] = layout.encoded(layout.TablesFile(tables=tuple(listed)))
    reads = [
        layout.HubRead(model=t, version="1", columns=tuple(columns)) for t in tables[:SUBSCRIPTIONS]
    ]
    files[layout.reads_file(name, producer)] = layout.encoded(layout.ReadsFile(reads=tuple(reads)))
    for read in reads:
        models = [read.model, *(f"{read.model}_{n}" for n in range(1, READERS))]
        hits = {c: Hit(Effect.AFFECTED, f"reads {c}", (TABLE,), {c: True}) for c in columns}
        usage = Usage(
            readers={model: UsageReader(model, "model", "1") for model in models},
            whole=dict.fromkeys(models, Hit(Effect.AFFECTED, "reads it", rest=Effect.AFFECTED)),
            columns={column: dict.fromkeys(models, hit) for column, hit in hits.items()},
        )
        files[layout.usage_file(name, producer, read)] = layout.encoded(usage)
    return files


def rows(scratch: Path) -> Iterator[Row]:
    alone = inputs.project(scratch / "alone", CONTRACTS)
    run_once(Command([DCG, "generate", "--no-proof"], alone))
    member = Path(shutil.copytree(alone, scratch / "member"))
    with (member / "dcg.yml").open("a") as settings:
        settings.write("hub: {url: ../hub.git, project: own}\n")
    tables = [f"model_{index:05}" for index in range(CONTRACTS)]
    columns = [f"field_{number:02}" for number in range(3, inputs.COLUMNS)]
    for number in range(1, PROJECTS):
        for path, content in _files(number, "own", tables, columns).items():
            (scratch / "hub" / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "hub" / path).write_bytes(content)
    (scratch / "hub" / layout.HUB_FILE).write_text("format: 1\n")
    for root in (alone, member, scratch / "hub"):
        _commit(root)
    subprocess.run(
        ["git", "clone", "-q", "--bare", "--no-local", "hub", "hub.git"], cwd=scratch, check=True
    )
    run_once(Command([DCG, "hub", "publish"], member))

    def timed(work: str, *options: str, exit_code: int, runs: int) -> Row:
        commands = [Command([DCG, "check", *options], root, exit_code) for root in (member, alone)]
        measure(*commands, runs=1)  # which fills the caches
        ours, theirs = measure(*commands, runs=runs)
        return Row(work, ours, "the same with no hub", theirs)

    yield timed("`check`, nothing changed", exit_code=0, runs=21)
    for work, table in (("nobody reads", tables[-1]), ("99 projects read", tables[0])):
        for root in (member, alone):
            subprocess.run(["git", "checkout", "-q", "."], cwd=root, check=True)
            edit(root / f"contracts/{table}.odcs.yaml", columns[0], "renamed")
        yield timed(
            f"`check --contracts-only`, a break that {work}",
            "--contracts-only",
            exit_code=1,
            runs=21,
        )
        yield timed(f"`check`, a break that {work}", exit_code=1, runs=7)
