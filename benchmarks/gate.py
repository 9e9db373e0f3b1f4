"""`dcg check` on 2,000 contracted models of 30 columns, and on a tenth of that."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import yaml

from benchmarks.harness import DBT, DCG, PYTHON, Command, Row, Sample, measure, scales

Parents = Callable[[int], tuple[int, int]]  # the two models that a model joins
TYPES = ("varchar(100)", "integer", "decimal(12,2)", "timestamp", "boolean", "date")
MACRO = "{% macro capped(name) %}least({{ name }}, 100){% endmacro %}"
CALL = "{{ capped('parent.field_07') }} as field_07"
LOAD_BOTH = "import json; both = [json.load(open(f'../{s}.json', 'rb')) for s in ('base', 'head')]"
# A second parse gives this too, in minutes: new times on every node, and one column less.
BREAK_MANIFEST = """
import json, sys
manifest = json.load(open("../base.json", "rb"))
for node in manifest["nodes"].values():
    node["created_at"] += 1
    if node["name"] == sys.argv[1]:
        del node["columns"]["field_29"]
json.dump(manifest, open("../head.json", "w"))
"""


def _as_a_tree(index: int) -> tuple[int, int]:
    return index // 2, index // 3


def edit(file: Path, old: str, new: str) -> None:
    file.write_text(file.read_text().replace(old, new))


def _write_model(root: Path, index: int, width: int = 30, parents: Parents = _as_a_tree) -> None:
    """Four tests and two refs each. Every tenth is versioned."""
    name, parent, other = (f"model_{number:05}" for number in (index, *parents(index)))
    reference = {"relationships": {"arguments": {"to": f"ref('{parent}')", "field": "id"}}}
    states = {"accepted_values": {"arguments": {"values": ["open", "paid", "void"]}}}
    columns: list[dict[str, object]] = [
        {"name": "id", "data_type": "bigint", "data_tests": ["unique"]},
        {"name": "parent_id", "data_type": "bigint", "data_tests": ["not_null", reference]},
        {"name": "status", "data_type": "varchar", "data_tests": [states]},
        *({"name": f"field_{n:02}", "data_type": TYPES[n % 6]} for n in range(3, width)),
    ]
    entry = {
        "name": name,
        "config": {"materialized": "table", "contract": {"enforced": True}},
        "columns": [c | {"description": f"The {c['name']} of {name}."} for c in columns],
        **({} if index % 10 else {"versions": [{"v": 1}]}),
    }
    selected = ",\n".join(f"    parent.{column['name']}" for column in columns)
    tables = f"{{{{ ref('{parent}') }}}} as parent join {{{{ ref('{other}') }}}} using (id)"
    folder = root / "models" / f"area_{index // 100:03}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.sql").write_text(
        f"select\n{selected}\nfrom {tables if index else 'parent'}\n"
    )
    (folder / f"{name}.yml").write_text(yaml.dump({"models": [entry]}, Dumper=yaml.CSafeDumper))


def project(root: Path, count: int, parents: Parents = _as_a_tree) -> Path:
    for index in range(count):
        _write_model(root, index, parents=parents)
    for index in range(count // 4, count, count * 3 // 80)[:20]:
        edit(next(root.glob(f"models/*/model_{index:05}.sql")), "parent.field_07", CALL)
    (root / "macros").mkdir()
    (root / "macros/capped.sql").write_text(MACRO)
    profiles = {"big": {"target": "dev", "outputs": {"dev": {"type": "duckdb"}}}}
    (root / "profiles.yml").write_text(json.dumps(profiles))
    (root / "dbt_project.yml").write_text("name: big\nprofile: big\n")
    (root / ".gitignore").write_text("target/\nlogs/\n.user.yml\n")
    author = "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"
    for step in (("init", "-qb", "main"), ("add", "."), (*author, "commit", "-qm", "Start")):
        subprocess.run(["git", *step], cwd=root, check=True)
    return root


def _samples(scratch: Path, count: int) -> list[Sample]:
    root, cache = project(scratch / str(count) / "project", count), scratch / "cache"
    quiet = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DCG_CACHE_DIR": str(cache)}
    check = [DCG, "check", "--base", "main"]
    unchanged = measure(Command(check, root), Command(["git", "status"], root), runs=7)

    parse = measure(Command([DBT, "parse", "--no-partial-parse"], root, environment=quiet), runs=1)
    os.replace(root / "target/manifest.json", root.parent / "base.json")
    subprocess.run([PYTHON, "-c", BREAK_MANIFEST, f"model_{count - 1:05}"], cwd=root, check=True)
    files = "--base-manifest", "../base.json", "--head-manifest", "../head.json"
    from_files = Command([DCG, "check", *files], root, exit_code=1)
    manifests = measure(from_files, Command([PYTHON, "-c", LOAD_BOTH], root), runs=5)

    _write_model(root, count - 1, width=29)
    forget = partial(shutil.rmtree, cache, ignore_errors=True)
    one_model = measure(Command(check, root, 1, forget, quiet), runs=3)
    return [*manifests, *one_model, *parse, *unchanged]


def rows(scratch: Path) -> Iterator[Row]:
    large, small = _samples(scratch, 2_000), _samples(scratch, 200)
    manifests, loading, one_model, parse, unchanged, status = large
    works = (
        "`check` from manifests, 2,000 models",
        "`check --base`, one model broken, no cache",
        "`check --base`, nothing changed",
    )
    yield Row(works[0], manifests, "`json.load` of both", loading)
    yield Row(works[1], one_model, "one cold `dbt parse`", parse)
    yield Row(works[2], unchanged, "`git status`", status)
    yield from map(scales, works, large[::2], small[::2])
