import json
import os
import random
import shutil
import subprocess
import sys

import pytest

from dbt_contracts_gen.dbt_project import parser
from dbt_contracts_gen.dbt_project.slices import extent
from tests.gate.dbt_projects import (
    CASES,
    case_files,
    checked,
    project_files,
    rules_in,
    shared_files,
)
from tests.suites.slices.random_project import DATEADD, EDITS, LINKS, RandomProject, plain_sql
from tests.support.projects import (
    EMPTY_PROJECT,
    SHARED,
    commit_all,
    dcg,
    needs_shared,
    write_files,
)

GROUPS = 2
SEEDS = range(int(os.environ.get("DCG_SLICE_SEEDS", "6")))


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


def write_project(root, project):
    for entry in root.iterdir():
        if entry.name != ".git":
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    write_files(root, project.files())
    for link, target in LINKS.items():
        (root / link).symlink_to(target)
    return root


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = write_project(tmp_path_factory.mktemp("random"), RandomProject())
    commit_all(root)
    return root


def outcome(root, cache, *options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DCG_CACHE_DIR", str(cache))
        result = dcg(root, "check", "--format=json", *options, expect=None)
    if result.exit_code == 2:
        assert "could not parse the working tree" in result.output
        return ["unparsed"], False
    report = json.loads(result.stdout)
    is_slice = any("parsed only" in note for note in report["notes"])
    return [report["verdict"], *report["findings"], *report.get("impact", ())], is_slice


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slice_and_a_warm_cache_give_what_a_cold_full_parse_does(
    repository, seed, tmp_path, monkeypatch, record_property
):
    monkeypatch.setattr(extent, "_FEW", (0, 6)[seed // len(EDITS) % 2])  # so that it has to grow
    project, chance, kinds = RandomProject(), random.Random(seed), list(EDITS)
    first, second = kinds[seed * 8 % len(kinds)], chance.choice([None, chance.choice(kinds)])
    for step, kind in enumerate((first, second)):
        EDITS.get(kind, plain_sql)(project, chance)
        write_project(repository, project)
        found, is_slice = outcome(repository, tmp_path / "kept")
        assert found == outcome(repository, tmp_path / f"new_{step}", "--full-parse")[0]
        record_property(kind or "plain SQL", f"{is_slice} {found[0]}")
        if found == ["unparsed"]:
            project = RandomProject()


@pytest.mark.parametrize(
    ("path", "old", "new", "model"),
    [
        ("macros/tidy.sql", "trim", "ltrim", "m27"),
        ("macros/owner.sql", "finance", "sales", "m33"),
        ("macros/dateadd.sql", "", DATEADD, "m31"),
        ("dbt_project.yml", "sales_schema: sales", "sales_schema: shop", "m25"),
        ("snapshots/history.sql", "id, note", "id, 'x' as note", "m38"),
        ("kit/models/boxed.sql", "id, note", "id, 'x' as note", "m19"),
    ],
)
def test_shared_files_need_no_full_parse(repository, path, old, new, model):
    project = RandomProject()
    write_project(repository, project)
    write_files(repository, {path: project.files().get(path, "").replace(old, new)})
    found = sliced(repository)
    assert about([model], found)


def test_config_for_every_model_is_parsed_in_full_and_anew_for_each_value(repository, monkeypatch):
    project = RandomProject()
    project.settings["models"]["+materialized"] = "{{ env_var('KIND', 'view') }}"
    del project.others["models/semantic.yml"]  # it cannot stand on an ephemeral model
    report = checked(write_project(repository, project), expect=0)
    assert not any("parsed only" in note for note in report["notes"])
    monkeypatch.setenv("KIND", "ephemeral")
    assert "model-removed" in rules_in(checked(repository), "error")


def test_a_new_table_whose_name_a_macro_gives_to_another_is_never_a_pass(tmp_path):
    naming = "{% macro generate_alias_name(alias, node) %}{{ node.name[-6:] }}{% endmacro %}"
    files = {"macros/naming.sql": naming, "models/finance_orders.sql": "select 1"}
    commit_all(write_files(tmp_path, EMPTY_PROJECT | files | {"models/other.sql": "select 1"}))
    write_files(tmp_path, {"models/sales_orders.sql": "select 1"})
    assert "two resources" in dcg(tmp_path, "check", expect=2).output
