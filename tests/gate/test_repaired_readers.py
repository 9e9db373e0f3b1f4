"""Readers that the same change repairs, and `guard: published`, through real dbt."""

import pytest
import yaml

from tests.gate.dbt_projects import checked, model_files
from tests.support.projects import commit_all, make_project, write_files

NAMES = ("repaired", "left", "starred", "public", "exposed", "half")


def reader(name, items):
    return {f"models/reads_{name}.sql": f"select {items} from {{{{ ref('{name}') }}}}"}


def side(*, edited):
    files = {"dcg.yml": "check: {guard: published}"}
    for name in NAMES:
        given = {"access": "public"} if name == "public" else {}
        files |= model_files(name, given | ({"note": None} if edited else {}))
        items = "1::bigint as id" if edited else "1::bigint as id, '' as note"
        files[f"models/{name}/{name}.sql"] = f"select {items}"
    board = {"name": "board", "type": "dashboard", "owner": {"name": "BI"}}
    files["models/board.yml"] = yaml.dump(
        {"exposures": [board | {"depends_on": ["ref('exposed')"]}]}
    )
    files |= reader("repaired", "id" if edited else "id, note") | reader("left", "note")
    files |= reader("starred", "*") | reader("half", "id" if edited else "id, note")
    return files | reader("reads_half", "note")


@pytest.fixture(scope="module")
def removals(tmp_path_factory):
    root = make_project(tmp_path_factory.mktemp("readers"), side(edited=False))
    commit_all(root)
    found = checked(write_files(root, side(edited=True)))["findings"]
    return {finding["model"]: finding for finding in found if finding["rule"] == "column-removed"}


def told(finding, label):
    return [line["text"] for line in finding["details"] if line["label"] == label]


def test_an_internal_model_blocks_only_while_a_reader_is_hurt(removals):
    passing = {name for name in NAMES if removals[name]["severity"] == "warning"}
    assert passing == {"repaired", "starred"}


def test_a_repaired_reader_is_shown_as_such(removals):
    assert told(removals["repaired"], "repaired") == ["reads_repaired"]
    assert not told(removals["repaired"], "affects") and not told(removals["left"], "repaired")


def test_a_repair_that_drops_the_column_leaves_its_own_readers_hurt(removals):
    assert told(removals["half"], "repaired") == ["reads_half"]
    assert told(removals["half"], "affects") == ["reads_reads_half (model): reads reads_half.note"]
