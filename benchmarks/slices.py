"""`dcg check` in 2,000 models, after edits that reach several of them or that dbt need not see."""

import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.gate import edit, project
from benchmarks.harness import DBT, DCG, Command, Row, measure, run_once

FOLDER_CONFIG = "profile: big\nmodels: {big: {area_006: {+grants: {select: [bi]}}}}"
MODEL = "models/area_015/model_01501.sql"


def rows(scratch: Path) -> Iterator[Row]:
    root, cache = project(scratch / "project", 2_000), scratch / "cache"
    quiet = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DCG_CACHE_DIR": str(cache)}
    check, parse = (
        [DCG, "check", "--base", "main"],
        Command([DBT, "parse"], root, environment=quiet),
    )
    cold = run_once(parse)
    forget = partial(shutil.rmtree, cache, ignore_errors=True)
    for work, path, old, new in (
        ("a macro that 20 models use", "macros/capped.sql", "100", "99"),
        (
            "the config of 100 models that 500 read",
            "dbt_project.yml",
            "profile: big",
            FOLDER_CONFIG,
        ),
    ):
        edit(root / path, old, new)
        [ours] = measure(Command(check, root, 0, forget, quiet), runs=3)
        yield Row(f"`check --base`, {work}, no cache", ours, "one cold `dbt parse`", cold)
        subprocess.run(["git", "restore", "."], cwd=root, check=True)

    numbers, query = count(), (root / MODEL).read_text()

    def edit_plain_sql() -> None:
        formula = f"parent.field_07 + {next(numbers)} as field_07"
        (root / MODEL).write_text(query.replace("parent.field_07", formula))

    again = Command(check, root, 0, edit_plain_sql, quiet)
    run_once(again)
    ours, warm = measure(again, parse, runs=3)
    yield Row("a second `check`, after an edit to plain SQL", ours, "one warm `dbt parse`", warm)
