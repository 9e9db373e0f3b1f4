"""Every kind of promise, all the way: read, describe, generate, read back, export and guard."""

import json
from typing import get_args

import pytest
import yaml

from dbt_contracts_gen import load_contract
from dbt_contracts_gen.compare.interfaces import diff_shape
from dbt_contracts_gen.dbt_project.manifest import read_manifest
from dbt_contracts_gen.dbt_project.manifest_interfaces import interfaces
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import describe
from tests.support.projects import dbt, dcg, make_project, write_files

TEXT, NUMBER = {"type": "text"}, {"type": "integer"}
LIST = {"type": "array", "items": TEXT}
SQL = {"type": "sql", "query": "select count(*) from {model}", "mustBe": 1}
FRESH = {"freshness": {"threshold": "1d", "timestampField": "value"}}
# The column without the promise; then what adds it to the column, the model and the contract.
SPELLINGS = {
    p.NotNull: (TEXT, {"required": True}, {}, {}),
    p.Unique: (TEXT, {"unique": True}, {}, {}),
    p.PrimaryKey: (TEXT, {"primaryKey": True}, {}, {}),
    p.Reference: (TEXT, {"references": "notnull.value"}, {}, {}),
    p.AllowedValues: (TEXT, {"enum": ["a", "b"]}, {}, {}),
    p.Pattern: (TEXT, {"pattern": "^a"}, {}, {}),
    p.Format: (TEXT, {"format": "email"}, {}, {}),
    p.Length: (TEXT, {"minLength": 2}, {}, {}),
    p.Range: (NUMBER, {"minimum": 1}, {}, {}),
    p.MultipleOf: (NUMBER, {"multipleOf": 5}, {}, {}),
    p.UniqueItems: (LIST, {"uniqueItems": True}, {}, {}),
    p.RowRule: (NUMBER, {}, {"config": {"dbt": {"rules": [{"expression": "value % 2 = 1"}]}}}, {}),
    p.Metric: (TEXT, {}, {"quality": [{"type": "library", "metric": "rowCount", "mustBe": 3}]}, {}),
    p.SqlCheck: (TEXT, {}, {"quality": [SQL]}, {}),
    p.Freshness: ({"type": "timestamp"}, {}, {}, {"servicelevels": FRESH}),
    p.Opaque: ({"type": "object"}, {"minProperties": 1}, {}, {}),
}
# Service levels that become row rules. `tests/warehouse/test_derived.py` takes them all the way.
KINDS = [kind for kind in get_args(p.Guarantee) if kind not in (p.Retention, p.Latency)]


def name_of(kind):
    return kind.__name__.lower()


def contract(kind, *, promised):
    column, *additions = SPELLINGS[kind]
    on_column, on_model, on_contract = additions if promised else ({}, {}, {})
    model = {"fields": {"value": column | on_column}} | on_model
    info = {"title": "Shop", "version": "1.0.0"}
    head = {"dataContractSpecification": "1.2.1", "id": name_of(kind), "info": info}
    return yaml.dump(head | {"models": {name_of(kind): model}} | on_contract)


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    """Two generated projects that dbt has parsed: with each promise, and without it."""
    roots = []
    for promised in (True, False):
        files = {f"contracts/{name_of(k)}.yaml": contract(k, promised=promised) for k in SPELLINGS}
        roots.append(make_project(tmp_path_factory.mktemp("kinds"), files))
        said = dcg(roots[-1], "generate").stdout
        assert ("opaque.v1: minProperties" in said.partition("Not enforced:")[2]) == promised
        dbt(roots[-1], "parse")
    return roots


def blocked_models(result):
    findings = json.loads(result.stdout)["findings"]
    return {finding["model"] for finding in findings if finding["severity"] == "error"}


@pytest.mark.parametrize("kind", KINDS, ids=name_of)
def test_a_kind_of_promise_is_whole(kind, sides, tmp_path):
    assert kind in SPELLINGS, "add the way that a contract spells this kind"
    file, bare = (root / f"contracts/{name_of(kind)}.yaml" for root in sides)
    (table,) = load_contract(file).interfaces
    (promise,) = table.promises
    assert type(promise.guarantee) is kind
    assert describe(promise.guarantee)

    for standard in ("odcs", "dcs"):
        result = dcg(tmp_path, "export", file, "--format", standard, "--model", name_of(kind))
        exported = write_files(tmp_path, {f"{standard}.yaml": result.stdout}) / f"{standard}.yaml"
        assert load_contract(exported).interfaces[0].promises == table.promises, standard
    assert name_of(kind) in blocked_models(
        dcg(tmp_path, "diff", file, bare, "--format", "json", expect=1)
    )

    if kind is not p.Opaque:  # which no dbt test can hold, as `generate` has said
        (built,) = interfaces(read_manifest(sides[0] / "target"), [name_of(kind)])
        assert not diff_shape(table, replace(table, promises=built.promises), "duckdb")
        manifests = "--base-manifest", sides[0], "--head-manifest", sides[1]
        assert name_of(kind) in blocked_models(
            dcg(tmp_path, "check", *manifests, "--format", "json", expect=1)
        )
