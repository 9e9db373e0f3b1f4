"""Under real dbt, each generated test and constraint passes good rows and fails on one bad row."""

import json

import pytest
import yaml

from tests.support.projects import artifact, dbt, dcg, write_files
from tests.support.warehouses import ADAPTER, results, warehouse_project
from tests.warehouse.promise_cases import CASES, FRESHNESS, JINJA, integer, text

HERE = {name: case for name, case in (CASES | FRESHNESS).items() if case.only in (None, ADAPTER)}
CONSTRAINED = [name for name, case in HERE.items() if case.constrained]
AWKWARD_NAMES = ["order", "Mixed Case", "on", "null", "naïve", "it's", "1st"]


def contract(name, model, version="1.0.0", **more):
    info = {"title": name, "version": version}
    document = {"dataContractSpecification": "1.2.1", "id": name, "info": info}
    return json.dumps(document | {"models": {name: model}} | more).encode()


def variants(name, case):
    bad_rows = [case.bad] if name in FRESHNESS else [*case.good, case.bad]
    yield f"good_{name}", case.good, {}
    # A view has no constraints, so the test is all that stands in the bad row's way.
    yield f"bad_{name}", bad_rows, {"type": "view"}
    if case.constrained:
        yield f"refused_{name}", bad_rows, {}


def select(root, model, rows):
    """The rows, cast to the types that were generated for them."""
    entry = yaml.safe_load((root / f"models/contracts/{model}.yml").read_text())["models"][0]
    columns = entry["versions"][0]["columns"]
    return "\nunion all\n".join(
        "select "
        + ", ".join(
            f'cast({value} as {column["data_type"]}) as "{column["name"]}"'
            for value, column in zip(row if isinstance(row, tuple) else [row], columns, strict=True)
        )
        for row in rows
    ).encode()


def odcs_composite_reference(name):
    pair = [{"name": column, "logicalType": "integer"} for column in ("value", "order")]
    link = {"from": [f"{name}.value", f"{name}.order"], "to": ["parent.select", "parent.other"]}
    table = {"name": name, "properties": pair, "relationships": [link]}
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": name, "version": "1.0.0"}
    return json.dumps(head | {"schema": [table]}).encode()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = warehouse_project(tmp_path_factory.mktemp("promises"))
    parent = {"fields": {"select": integer(), "other": integer()}}
    awkward = {name: text(required=True, maxLength=9, description=JINJA) for name in AWKWARD_NAMES}
    warned = integer(required=True, config={"dbt": {"severity": "warn"}})
    waiting = {"type": "library", "metric": "rowCount", "mustBeGreaterThan": 5}
    contracts = {
        "parent": contract("parent", parent),
        "awkward": contract("awkward", {"description": f"old {JINJA}", "fields": awkward}),
        "awkward_v2": contract("awkward", {"description": JINJA, "fields": awkward}, "2.0.0"),
        "warned": contract("warned", {"fields": {"value": warned}}),
        "starter": contract("starter", {"fields": {"value": integer()}, "quality": [waiting]}),
        "good_pair": odcs_composite_reference("good_pair"),
        "bad_pair": odcs_composite_reference("bad_pair"),
    }
    rows = {
        "parent": [(1, 1), (2, 2)],
        "awkward": [("'x'",) * len(AWKWARD_NAMES)],
        "warned": ["null"],
        "good_pair": [(1, 1), (9, "null")],
        "bad_pair": [(1, 2)],
    }
    for name, case in HERE.items():
        for model, values, keys in variants(name, case):
            level = {"freshness": {"threshold": "PT6H", "timestampField": f"{model}.value"}}
            levels = {"servicelevels": level} if name in FRESHNESS else {}
            body = {"fields": case.fields or {"value": case.value}} | case.model | keys
            contracts[model], rows[model] = contract(model, body, **levels), values
    write_files(root, {f"contracts/{name}.json": body for name, body in contracts.items()})
    output = dcg(root, "generate").output
    assert "Not enforced" not in output
    sql = {f"models/contracts/{name}.sql": select(root, name, rows[name]) for name in rows}
    write_files(root, sql)
    log = dbt(root, "build", expect=1).stdout
    return root, results(root), log


def outcomes(project, model):
    tests = {name: r for name, r in project[1].items() if name.startswith(f"{model}_v1_")}
    messages = [result["message"] for result in (project[1][model], *tests.values())]
    return project[1][model]["status"], {result["status"] for result in tests.values()}, messages


@pytest.mark.parametrize("name", [*HERE, "pair"])
def test_good_rows_pass(project, name):
    built, tests, messages = outcomes(project, f"good_{name}")
    assert (built, tests) == ("success", {"pass"}), messages


@pytest.mark.parametrize("name", [*HERE, "pair"])
def test_one_bad_row_fails(project, name):
    built, tests, messages = outcomes(project, f"bad_{name}")
    assert (built, tests - {"pass"}) == ("success", {"fail"}), messages


@pytest.mark.parametrize("name", CONSTRAINED)
def test_a_constraint_refuses_the_bad_row(project, name):
    built, _, messages = outcomes(project, f"refused_{name}")
    assert built == "error"
    assert "constraint" in messages[0].lower()


def test_a_warning_tier_builds_and_warns(project):
    assert outcomes(project, "warned")[:2] == ("success", {"warn"})


def test_a_starter_builds_though_it_has_too_few_rows(project):
    assert outcomes(project, "starter")[:2] == ("success", {"pass"})


def test_awkward_names_build_and_braces_stay_text(project):
    assert outcomes(project, "awkward")[:2] == ("success", {"pass"})
    nodes = artifact(project[0], "manifest")["nodes"]
    old, new = nodes["model.shop.awkward.v1"], nodes["model.shop.awkward.v2"]
    assert (old["description"], new["description"]) == (f"old {JINJA}", JINJA)
    assert list(old["columns"]) == AWKWARD_NAMES
    assert {column["description"] for column in old["columns"].values()} == {JINJA}


def test_dbt_has_nothing_to_deprecate(project):
    assert "deprecat" not in project[2].lower()
