"""The gate parses the project as production will, through real dbt."""

import pytest
import yaml

from dbt_contracts_gen.dbt_project.profiles import production_target
from tests.gate.dbt_projects import checked, generic_tests, model_files, rules_in
from tests.support.projects import commit_all, dcg, make_project, write_files

OFF = {"models/orders/orders.sql": "{{ config(enabled=target.name != 'live') }} select 1"}


def profiles(**schemas):
    outputs = {name: {"type": "duckdb", "schema": schema} for name, schema in schemas.items()}
    return {"profiles.yml": yaml.dump({"shop": {"target": "dev", "outputs": outputs}})}


def project(root, files):
    settings = {"dbt_project.yml": "name: shop\nprofile: shop\n"}
    commit_all(make_project(root, settings | model_files("orders", {}) | files))
    return root


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        (["dev", "PROD"], "PROD"),
        (["dev", "prod_eu"], "prod_eu"),
        (["prod_eu", "prod_us"], None),
        (["pre_prod", "product"], None),
    ],
)
def test_which_target_is_production(targets, expected):
    assert production_target(targets) == expected


def test_a_branch_on_the_target_warns_until_production_is_named(tmp_path):
    root = write_files(project(tmp_path, profiles(dev="a", live="b")), OFF)
    report = checked(root, expect=0)
    assert rules_in(report) == ["production-target-unknown"]
    assert "dbt parsed for the target dev." in report["notes"]
    assert rules_in(checked(root, "--target=live", expect=1)) == ["model-removed"]
    assert "`live`" in dcg(root, "check", "--target=liev", expect=2).stderr


def test_a_profile_that_moves_production_is_one_cause_with_one_waiver(tmp_path):
    root = project(tmp_path, profiles(dev="a", prod="b") | model_files("refunds", {}))
    write_files(root, profiles(dev="a", prod="c"))
    assert rules_in(checked(root, expect=1)) == ["table-moved"] * 2
    text = dcg(root, "check", expect=1).stdout
    assert text.count("error[") == 1
    dcg(root, "waive", text.partition("dcg waive ")[2][:16], "--reason=Readers move with it")
    assert len(list(root.glob(".dcg/waivers/*"))) == 1
    assert all(finding["waiver"] for finding in checked(root, expect=0)["findings"])
    # The base's target stands in for one that the branch drops.
    write_files(root, profiles(dev="a") | {"models/new.sql": "select 1"})
    assert "dbt parsed for the target prod." in checked(root, expect=0)["notes"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    def tested(name, test):
        return model_files(name, {"id": {"data_tests": [test]}})

    def moved(files, old, new):
        return {path.replace(old, new): text for path, text in files.items()}

    def versioned(tests):
        own = [{"include": "all", "exclude": ["id"]}, {"name": "id", "data_type": "bigint"}]
        return model_files(
            "hides", {"id": {"data_tests": tests}, "versions": [{"v": 1, "columns": own}]}
        )

    base = (
        profiles(dev="a") | tested("edited", "is_even") | tested("lost", "is_odd") | versioned([])
    )
    base |= moved(model_files("local", {}), "models/", "billing/models/")
    base |= moved(model_files("upper", {}), ".sql", ".SQL")
    base |= model_files("singular", {}) | model_files("shared", {})
    base |= {
        "packages.yml": "packages: [{local: billing}]",
        "billing/dbt_project.yml": "name: billing",
        "macros/even.sql": generic_tests("is_even"),
        "macros/odd.sql": generic_tests("is_odd"),
        "models/ledger.sql": "select 1 as id",
        "tests/noted.sql": "select * from {{ ref('singular') }} where note = ''",
        "tests/booked.sql": "select id from {{ ref('shared') }} except from {{ ref('ledger') }}",
    }
    root = project(tmp_path_factory.mktemp("production"), base)
    for file in ("macros/odd.sql", "tests/noted.sql", "tests/booked.sql"):
        (root / file).unlink()
    head = versioned(["not_null"]) | tested("singular", "not_null")
    head |= moved(model_files("local", {"note": None}), "models/", "billing/models/")
    head |= moved(model_files("upper", {"note": None}), ".sql", ".SQL")
    head["macros/even.sql"] = generic_tests("is_even").replace(
        "{{ kwargs }}", "{{ kwargs }} limit 0"
    )
    return checked(write_files(root, head), expect=1)


@pytest.mark.parametrize(
    ("model", "rule", "file"),
    [
        ("local", "column-removed", "billing/models/local/schema.yml"),
        ("upper", "column-removed", "models/upper/schema.yml"),
        ("lost", "check-removed", "models/lost/schema.yml"),
        ("singular", "check-removed", "models/singular/schema.yml"),
        ("shared", "advisory-check-changed", "models/shared/schema.yml"),
        ("hides", "dead-test", "models/hides/schema.yml"),
        (None, "guard-lowered", "macros/even.sql"),
    ],
)
def test_files_and_tests_count_as_they_do_for_dbt(report, model, rule, file):
    assert (rule, file) in {
        (f["rule"], f["file"]) for f in report["findings"] if f["model"] == model
    }
