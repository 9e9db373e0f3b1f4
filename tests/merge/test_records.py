"""The record of what we wrote: beside the YAML, merged by git, and read in its first format too."""

import os
import subprocess
import sys

import pytest

from tests.merge.orders import (
    FIELDS,
    SCHEMA,
    column,
    contract,
    entry,
    generate_twice,
    project,
    replace_in,
)
from tests.support.projects import commit_all, dcg, git, snapshot, write_files

RECORD = ".dcg/generated/models/orders.txt"
BARE = "models:\n  - name: orders\n"
IN_PLACE = {"in_place": True}


def rewrite(root, fields, **more):
    write_files(root, {"contracts/orders.yaml": contract(fields, **more)})
    return generate_twice(root)


def test_branches_that_edit_neighbouring_columns_merge(tmp_path):
    fields = {name: {"type": "text", "description": "Old."} for name in "abc"}
    rewrite(project(tmp_path, BARE), fields | {"z": {"type": "text", "format": "uuid"}})
    write_files(tmp_path, {".gitignore": "contracts/"})
    commit_all(tmp_path)
    edits = {"a": {"description": "New.", "pattern": "x"}, "b": {"maxLength": 3}}
    both = fields | {"z": {"type": "text", "format": "uuid"}}
    for name, edit in edits.items():
        git(tmp_path, "switch", "--quiet", "--create", name, "main")
        rewrite(tmp_path, both | {name: fields[name] | edit})
        git(tmp_path, "commit", "--quiet", "--all", "--message", name)
    git(tmp_path, "merge", "--no-edit", "a")
    merged = both | {name: fields[name] | edit for name, edit in edits.items()}
    write_files(tmp_path, {"contracts/orders.yaml": contract(merged)})
    assert dcg(tmp_path, "generate", "--check").stderr == ""


def test_a_conflict_in_the_record_is_settled_by_generating(tmp_path):
    generate_twice(project(tmp_path, BARE))
    before = snapshot(tmp_path)
    line = next(line for line in before[RECORD].decode().splitlines() if "data_type" in line)
    replace_in(
        tmp_path / RECORD, line, f"<<<<<<< a\n{line}\n=======\n  data_type:000000\n>>>>>>> b"
    )
    assert "warning" not in generate_twice(tmp_path).stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["Net %20 amount", "é:1", "column", "end"])
def test_any_column_name_survives(tmp_path, name):
    rewrite(project(tmp_path, BARE), FIELDS | {name: {"type": "text"}})
    rewrite(tmp_path, FIELDS)
    assert [c["name"] for c in entry(tmp_path)["versions"][0]["columns"]] == list(FIELDS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format 2", "format 3", "a newer dcg"),
        ("\nend\n", "", "is damaged"),
        ("entry", "what", "is damaged"),
    ],
)
def test_a_record_that_cannot_be_read_stops_the_run(tmp_path, old, new, message):
    generate_twice(project(tmp_path, BARE))
    replace_in(tmp_path / RECORD, old, new)
    said = dcg(tmp_path, "generate", expect=2).stderr
    assert RECORD in said and message in said


def test_windows_line_endings_are_no_change_and_a_lost_record_is_reported(tmp_path):
    generate_twice(project(tmp_path, BARE))
    record = tmp_path / RECORD
    record.write_bytes(b"\xef\xbb\xbf" + record.read_bytes().replace(b"\n", b"\r\n"))
    dcg(tmp_path, "generate", "--check")
    record.unlink()
    assert "warning[record-missing]" in generate_twice(tmp_path).stderr


@pytest.mark.parametrize("keys", [IN_PLACE, None])
def test_a_description_that_agreed_follows_the_contract_and_stays_the_users(tmp_path, keys):
    schema = BARE + "    columns:\n      - name: amount\n        description: In cents.\n"
    rewrite(project(tmp_path, schema), FIELDS, keys=keys)
    rewrite(tmp_path, FIELDS | {"amount": {"type": "bigint", "description": "Net."}}, keys=keys)
    assert "In cents" not in (tmp_path / SCHEMA).read_text()
    (tmp_path / "contracts/orders.yaml").unlink()
    dcg(tmp_path, "generate")
    assert (tmp_path / SCHEMA).read_text() == schema.replace("In cents.", "Net.")


def test_a_description_that_the_user_then_edits_stops_following(tmp_path):
    schema = BARE + "    columns:\n      - name: amount\n        description: In cents.\n"
    rewrite(project(tmp_path, schema), FIELDS, keys=IN_PLACE)
    replace_in(tmp_path / SCHEMA, "In cents.", "Mine.")
    rewrite(tmp_path, FIELDS | {"amount": {"type": "bigint", "description": "Net."}}, keys=IN_PLACE)
    assert column(entry(tmp_path), "amount")["description"] == "Mine."


def test_the_setting_leaves_existing_models_in_place_and_no_others(tmp_path):
    generate_twice(project(tmp_path, **{"contracts/orders.yaml": contract(name="older")}))
    more = {"contracts/a.yaml": contract(), "contracts/b.yaml": contract(name="fresh")}
    generate_twice(write_files(tmp_path, more | {"dcg.yml": "generate: {in_place: true}"}))
    assert entry(tmp_path, file="models/orders.yml")["config"].keys() == {"contract", "meta"}
    for name in ("older", "fresh"):
        assert entry(tmp_path, name, f"models/contracts/{name}.yml")["config"]["access"] == "public"


def test_only_the_tests_in_use_are_written(tmp_path):
    rewrite(project(tmp_path, BARE), {"id": FIELDS["id"]})
    assert not (tmp_path / "macros").exists()
    rewrite(tmp_path, {"id": FIELDS["id"] | {"minimum": 1}})
    assert (tmp_path / "macros/dcg/tests.sql").read_text().count("{% test ") == 1
    assert not (tmp_path / "macros/dcg/measure.sql").exists()


@pytest.mark.parametrize(
    ("theirs", "is_enough"),
    [
        ("expression_is_true: {expression: amount > 0}", True),
        ("accepted_range: {column_name: amount, min_value: 0}", True),
        ("accepted_range: {column_name: amount, min_value: -1}", False),
        ("expression_is_true: {expression: amount > 0, condition: id > 5}", False),
        ("expression_is_true: {expression: amount > 0, severity: warn}", False),
    ],
)
def test_a_package_s_test_stands_in_if_it_means_as_much(tmp_path, theirs, is_enough):
    schema = f"{BARE}    data_tests:\n      - dbt_utils.{theirs}\n"
    rewrite(project(tmp_path, schema), {"amount": {"type": "bigint", "minimum": 0}}, keys=IN_PLACE)
    assert ("dcg_range" not in (tmp_path / SCHEMA).read_text()) == is_enough


KILLED = """
import os, sys
from dbt_contracts_gen.cli.main import main

replace, left = os.replace, int(sys.argv.pop(1))


def replace_or_die(source, target):
    global left
    left -= 1
    os._exit(9) if left < 0 else replace(source, target)


os.replace = replace_or_die
main()
"""


@pytest.mark.parametrize("renames", [0, 1, 2, 4])
def test_a_run_that_was_killed_is_finished_by_the_next(tmp_path, renames):
    whole, cut = (project(tmp_path / name, BARE) for name in ("whole", "cut"))
    generate_twice(whole)
    command = [sys.executable, "-c", KILLED, str(renames), "generate"]
    assert subprocess.run(command, cwd=cut, env=os.environ).returncode == 9
    assert "hand-edit" not in generate_twice(cut).stderr
    assert snapshot(cut) == snapshot(whole)


def test_a_renamed_model_keeps_its_record(tmp_path):
    rewrite(project(tmp_path, BARE), FIELDS, keys=IN_PLACE)
    (tmp_path / "models/orders.sql").rename(tmp_path / "models/sales.sql")
    replace_in(tmp_path / SCHEMA, "name: orders\n", "name: sales\n")
    assert rewrite(tmp_path, {"id": {"type": "bigint"}}, name="sales", keys=IN_PLACE).stderr == ""
    assert entry(tmp_path, "sales")["columns"] == [{"name": "id", "data_type": "bigint"}]
    assert not (tmp_path / RECORD).exists()
