import os
import random
import shutil
import subprocess
import sys

import pytest
import yaml

from dbt_contracts_gen.dbt_project import parser, slicing
from tests.gate.dbt_projects import (
    CASES,
    case_files,
    checked,
    project_files,
    rules_in,
    shared_files,
)
from tests.support.projects import EMPTY_PROJECT, SHARED, commit_all, git, needs_shared, write_files

GROUPS = 2
MODELS = 40
SEEDS = range(int(os.environ.get("DCG_SLICE_SEEDS", "2")))
SQL_EDITS = (
    "select id, upper(note) as note from ({}) as was",
    "select * from ({}) as was where id > 0",
    "select id from ({}) as was",
    "with was as ({}) select id, note from was",
)


@pytest.fixture(autouse=True)
def always_slice(monkeypatch):
    monkeypatch.setattr(parser, "WORTH_SLICING", 1)


def sliced(root):
    report = checked(root)
    assert any("parsed only" in note for note in report["notes"]), "it fell back to a full parse"
    return report["findings"]


def replace_tree(root, files):
    for folder in ("models", "tests"):
        shutil.rmtree(root / folder, ignore_errors=True)
    return write_files(root, files)


def about(names, findings):
    return [finding for finding in findings if finding["model"] in names]


def test_our_cases(tmp_path):
    commit_all(write_files(tmp_path, project_files("base")))
    whole = checked(replace_tree(tmp_path, project_files("head")), "--full-parse")["findings"]
    for start in range(GROUPS):
        group = list(CASES)[start::GROUPS]
        files = shared_files()
        for name in CASES:
            files |= case_files(name, "head" if name in group else "base")
        assert about(group, sliced(replace_tree(tmp_path, files))) == about(group, whole) != []


@needs_shared
def test_public_cases(tmp_path):
    folder = SHARED / "gate-cases"
    subprocess.run(
        [sys.executable, folder / "materialize.py", folder / "cases.yaml", tmp_path], check=True
    )
    root = tmp_path / "base"
    commit_all(root)
    shutil.rmtree(root / "models")
    shutil.copytree(tmp_path / "head/models", root / "models")
    assert sliced(root) == checked(root, "--full-parse")["findings"] != []


def random_project(chance):
    """Models that ref, test and pin each other, as {name: (entry, SQL)}."""
    models = {}
    for number in range(MODELS):
        parents = [
            ref_to(name, models, chance) for name in chance.sample(sorted(models), min(number, 1))
        ]
        tests = [
            {"relationships": {"arguments": {"to": parent, "field": "id"}}} for parent in parents
        ]
        columns = [
            {"name": "id", "data_type": "bigint", "data_tests": ["not_null", *tests]},
            {"name": "note", "data_type": "varchar"},
        ]
        entry = {
            "name": f"m{number}",
            "columns": columns,
            "config": {"contract": {"enforced": number % 4 > 0}},
        }
        if number % 3 == 0:
            dated = {"deprecation_date": chance.choice(["2020-01-01", "2099-01-01"])}
            first = {"v": 1, "defined_in": f"first_of_{number}", **dated}
            entry |= {"latest_version": chance.choice([1, 2]), "versions": [first, {"v": 2}]}
        table = parents[0] if parents else "source('raw', 'a')"
        listed = "*" if number % 2 and parents else "id, note"
        models[entry["name"]] = entry, f"select {listed} from {{{{ {table} }}}}"
    return models


def ref_to(name, models, chance):
    pin = chance.choice(["", ", v=1", ", v=2"]) if "versions" in models[name][0] else ""
    return f"ref('{name}'{pin})"


def files_of(models):
    """Five models share each YAML file."""
    others = {
        "sources": [{"name": "raw", "tables": [{"name": "a"}, {"name": "b"}]}],
        "exposures": [
            {
                "name": "board",
                "type": "dashboard",
                "owner": {"name": "BI"},
                "depends_on": ["ref('m3', v=2)"],
            }
        ],
    }
    files = EMPTY_PROJECT | {"models/others.yml": yaml.dump(others)}
    shared = {}
    for name, (entry, sql) in models.items():
        stems = [v.get("defined_in", f"{name}_v{v['v']}") for v in entry.get("versions", ())]
        files |= {f"models/{stem}.sql": sql for stem in stems or [name]}
        shared.setdefault(f"models/part_{int(name[1:]) // 5}.yml", []).append(entry)
    return files | {path: yaml.dump({"models": entries}) for path, entries in shared.items()}


def change_one(models, chance):
    name = chance.choice(sorted(models))
    entry, sql = models[name]
    earlier = f"m{chance.randrange(0, max(int(name[1:]), 1), 3)}"
    match chance.randrange(7):
        case 0:
            del entry["columns"][1:]
        case 1:
            entry["columns"][0]["data_tests"] = entry["columns"][0]["data_tests"][:1]
        case 2:
            sql += f" {{{{ config({chance.choice(['alias', 'schema'])}='moved_{name}') }}}}" * (
                "versions" not in entry
            )
        case 3 if "versions" in entry:
            entry["latest_version"] = 3 - entry["latest_version"]
        case 4 if "versions" in entry:
            entry["versions"][1]["columns"] = [{"include": ["id"]}]
        case 5 if earlier != name:
            sql += f" -- {{{{ ref('{earlier}', v=1) }}}}"
        case _:
            entry["columns"][0]["data_type"] = "integer"
    models[name] = entry, sql


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = write_files(
        tmp_path_factory.mktemp("random"), files_of(random_project(random.Random(0)))
    )
    commit_all(root)
    return root


@pytest.mark.parametrize("seed", SEEDS)
def test_random_change(repository, seed):
    models, chance = random_project(random.Random(0)), random.Random(seed)
    for _ in range(3):
        change_one(models, chance)
    replace_tree(repository, files_of(models))
    assert sliced(repository) == checked(repository, "--full-parse")["findings"]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_edit_to_sql(repository, seed, monkeypatch):
    monkeypatch.setattr(slicing, "_FEW", 0)  # so that the slice has to grow
    models, chance = random_project(random.Random(0)), random.Random(seed)
    for name, edit in zip(chance.sample(list(models)[6:24], 4), SQL_EDITS, strict=True):
        models[name] = models[name][0], edit.format(models[name][1])
    replace_tree(repository, files_of(models))
    assert sliced(repository) == checked(repository, "--full-parse")["findings"] != []


def test_a_change_to_the_project_s_config_is_parsed_in_full_and_anew_for_each_value(
    repository, monkeypatch
):
    git(repository, "restore", ".")
    config = "models: {+materialized: \"{{ env_var('KIND', 'view') }}\"}"
    write_files(repository, {"dbt_project.yml": EMPTY_PROJECT["dbt_project.yml"] + config})
    report = checked(repository, expect=0)
    assert not any("parsed only" in note for note in report["notes"])
    monkeypatch.setenv("KIND", "ephemeral")
    assert set(rules_in(checked(repository), "error")) == {"model-removed"}
