"""dbt projects made from dbt_cases.yaml."""

import json
from pathlib import Path

import yaml

from tests.support.projects import EMPTY_PROJECT, dcg

CASES = yaml.safe_load((Path(__file__).parent / "dbt_cases.yaml").read_text("utf-8"))
COLUMNS = {"id": "bigint", "note": "varchar"}
PACKAGE_TESTS = {
    "dbt_utils": (
        "unique_combination_of_columns",
        "accepted_range",
        "expression_is_true",
        "recency",
        "not_null_proportion",
    ),
    "dbt_expectations": (
        "expect_column_values_to_not_be_null",
        "expect_column_values_to_match_regex",
    ),
}


def generic_tests(*names):
    return "\n".join(f"{{% test {n}(model) %}}{{{{ kwargs }}}}{{% endtest %}}" for n in names)


def shared_files():
    """The packages are local ones with the real names: a parse reads only a test's arguments."""
    files = EMPTY_PROJECT | {
        "packages.yml": yaml.dump({"packages": [{"local": f"vendor/{p}"} for p in PACKAGE_TESTS]}),
        "macros/is_even.sql": generic_tests("is_even"),
        "models/parent.sql": "select 1 as id, 1 as code",
        "models/groups.yml": "groups: [{name: sales, owner: {name: Sales}}]",
    }
    for package, tests in PACKAGE_TESTS.items():
        files[f"vendor/{package}/dbt_project.yml"] = f"name: {package}"
        files[f"vendor/{package}/macros/tests.sql"] = generic_tests(*tests)
    return files


def model_files(name, given, **more):
    entry = {"name": name} | {key: value for key, value in given.items() if key not in COLUMNS}
    entry["config"] = {"materialized": "table", "contract": {"enforced": True}} | given.get(
        "config", {}
    )
    entry["columns"] = [
        {"name": column, "data_type": data_type} | given.get(column, {})
        for column, data_type in COLUMNS.items()
        if given.get(column, {}) is not None
    ]
    stems = [f"{name}_v{version['v']}" for version in given.get("versions", ())] or [name]
    files = {f"models/{name}/{stem}.sql": "select 1" for stem in stems}
    return files | {f"models/{name}/schema.yml": yaml.dump({"models": [entry], **more})}


def case_files(name, side):
    case = CASES[name]
    files = {} if case[side] is None else model_files(name, case[side])
    for path, text in case.get(f"{side}_files", {}).items():
        files[path if "/" in path else f"models/{name}/{path}"] = text
    return files


def project_files(side):
    return shared_files() | {
        p: text for name in CASES for p, text in case_files(name, side).items()
    }


def checked(root, *arguments, expect=None):
    result = dcg(root, "check", "--format=json", *arguments, expect=expect)
    assert result.exit_code in (0, 1), result.output
    report = json.loads(result.stdout)
    assert report["verdict"] == ("pass", "block")[result.exit_code]
    return report


def rules_in(report, *severities):
    found = report["findings"]
    return sorted(f["rule"] for f in found if not severities or f["severity"] in severities)
