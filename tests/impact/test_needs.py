"""What counts as a promise that meets a consumer's need."""

import json

import pytest

from tests.impact.projects import report
from tests.support.contracts import dcs
from tests.support.projects import make_project

NULLS = "max_null_percent: {c: 5}"
WARN = {"config": {"dbt": {"severity": "warn"}}}


def rate(metric="nullValues", **keys):
    check = {"type": "library", "metric": metric, "unit": "percent", "mustBeLessOrEqualTo": 5}
    return {"type": "text", "quality": [{k: v for k, v in (check | keys).items() if v}]}


def unmet(tmp_path, need, *contracts):
    reads = f"reads: [{{model: t, needs: {{{need}}}}}]"
    files = {f"contracts/{n}.json": json.dumps(contract) for n, contract in enumerate(contracts)}
    files["consumers/bi.yml"] = f"format: 1\nteam: BI\ncontact: bi@example.com\n{reads}\n"
    found = report(make_project(tmp_path, files), "lint")["findings"]
    return [finding["rule"] for finding in found].count("consumer-need-unmet")


@pytest.mark.parametrize(
    ("need", "fields", "gaps"),
    [
        (NULLS, {"c": rate()}, 0),
        (NULLS, {"c": rate(mustBeLessOrEqualTo=6)}, 1),
        (NULLS, {"c": rate("duplicateValues")}, 1),
        (NULLS, {"c": rate(unit="rows")}, 1),
        (NULLS, {"c": rate(mustBeLessOrEqualTo=None, mustNotBeBetween=[1, 2])}, 1),
        (NULLS, {"c": {"type": "text"}, "other": rate()}, 1),
        (NULLS, {"c": {"type": "text", "required": True} | WARN}, 1),
        ("allowed_values: {c: [true, false]}", {"c": {"type": "boolean"}}, 0),
        ("allowed_values: {c: [true]}", {"c": {"type": "boolean"}}, 1),
    ],
)
def test_only_a_binding_promise_on_that_column_meets_a_need(tmp_path, need, fields, gaps):
    assert unmet(tmp_path, need, dcs(fields)) == gaps


@pytest.mark.parametrize(("need", "gaps"), [("2h", 0), ("30m", 1)])
def test_freshness_is_not_taken_from_another_service_level(tmp_path, need, gaps):
    levels = {"freshness": {"threshold": "1h"}, "retention": {"period": "1m"}}
    contract = dcs({"c": {"type": "text"}}, top={"servicelevels": levels})
    assert unmet(tmp_path, f"freshness: {need}", contract) == gaps


@pytest.mark.parametrize(
    ("old_is_latest", "new_status", "gaps"),
    [(False, "active", 1), (True, "active", 0), (False, "draft", 0)],
)
def test_an_unpinned_reader_is_held_to_the_latest_version(
    tmp_path, old_is_latest, new_status, gaps
):
    keys = {"config": {"dbt": {"latest": True}}} if old_is_latest else {}
    new = dcs({"c": {"type": "text"}}, version="2.0.0")
    new["info"]["status"] = new_status
    assert unmet(tmp_path, NULLS, dcs({"c": rate()}, **keys), new) == gaps
