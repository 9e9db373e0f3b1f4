"""Pairs of manifests on either side of a fine line."""

import pytest

from tests.gate.dbt_projects import checked, rules_in
from tests.gate.manifests import column, generic, manifest, model, rules_between, written


def checking(expression):
    return manifest(model(constraints=[{"type": "check", "expression": expression}]))


def keyed(columns, keys):
    key = {"type": "foreign_key", "to": "ref('parent')", "columns": columns, "to_columns": keys}
    return manifest(model(constraints=[key]))


def version(number, *columns, **more):
    node = model(*columns, version=number, latest_version=1, alias=f"orders_v{number}")
    return node | {"unique_id": f"model.shop.orders.v{number}"} | more


def having(*tests, columns=()):
    return manifest(model(*columns), *tests)


DATED = column("old", meta={"deprecation_date": "2020-01-01"})


@pytest.mark.parametrize(
    ("base", "head", "errors"),
    [
        (having(generic("own", "id", n=1)), having(generic("own", "id", n=2)), ["check-removed"]),
        (having(generic("own", "id")), having(generic("other", "id")), ["check-removed"]),
        (
            checking("b > 0"),
            checking("id is null or (id > 0 and b > 0)"),
            ["range-loosened"],
        ),
        (checking('"a b" > 0 or c'), checking('"A B" > 0 OR "c"'), []),
        (checking("id > 1"), checking("id in (2, 3)"), []),
        (checking("id <= 4"), checking("id < 5"), []),
        (checking("id < 5"), checking("id <= 4"), []),
        (checking("id < 5"), checking("id <= 5"), ["range-loosened"]),
        (checking("c is not null"), checking("c is not true"), ["column-became-nullable"]),
        (checking("id in (1, 2)"), checking("id in (1, null)"), ["allowed-values-dropped"]),
        (checking("id > 1"), checking("id in (1, 3)"), ["range-loosened"]),
        (keyed(["a", "b"], ["x", "y"]), keyed(["b", "a"], ["y", "x"]), []),
        (keyed(["a", "b"], ["x", "y"]), keyed(["b", "a"], ["x", "y"]), ["reference-removed"]),
        (
            having(generic("unique", "id"), generic("not_null", "id")),
            having(),
            ["column-became-nullable", "uniqueness-removed"],
        ),
        (having(generic("unique", "old"), columns=[column("id"), DATED]), having(), []),
        (
            manifest(
                model(
                    column("id"), DATED, constraints=[{"type": "unique", "columns": ["id", "old"]}]
                )
            ),
            having(),
            ["uniqueness-removed"],
        ),
        (having(), manifest(version(1, column("other")), version(2, alias="orders")), []),
    ],
)
def test_close_call(tmp_path, base, head, errors):
    assert rules_in(checked(tmp_path, *written(tmp_path, base, head)), "error") == errors


@pytest.mark.parametrize(
    ("today", "rule"), [("2029-12-31", "notice-too-short"), ("2030-01-01", "deprecation-advanced")]
)
def test_a_date_that_has_come_protects_nobody(tmp_path, today, rule):
    sides = (manifest(model(deprecation_date=day)) for day in ("2030-01-01", "2029-01-01"))
    report = checked(tmp_path, *written(tmp_path, *sides), f"--today={today}")
    assert rules_in(report) == [rule, "version-overdue"]


def test_an_unguarded_version_of_a_guarded_model_is_free(tmp_path):
    free = {"config": {"contract": {"enforced": False}}}
    base, head = (manifest(version(1), version(2, column(name), **free)) for name in "ab")
    assert rules_between(tmp_path, base, head) == []


@pytest.mark.parametrize(("access", "blocks"), [("public", True), ("protected", False)])
def test_a_renamed_project_breaks_only_what_other_projects_can_ref(tmp_path, access, blocks):
    base = manifest(model(access=access))
    head = manifest(model(access=access, package_name="store", unique_id="model.store.orders"))
    head["metadata"]["project_name"] = "store"
    assert bool(rules_in(checked(tmp_path, *written(tmp_path, base, head)), "error")) is blocks
