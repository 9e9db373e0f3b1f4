import re
import subprocess
import sys

import pytest

import dbt_contracts_gen
from dbt_contracts_gen import DcgError, Severity, api, diff, generate, load_contract
from tests.support.projects import REPOSITORY, commit_all, copy_sample, snapshot, write_files
from tests.support.topics import field, orders


def test_the_documented_example(tmp_path):
    page = (REPOSITORY / "docs/python-api.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    guard, project = names["guard_the_build"], copy_sample(tmp_path)
    generate(project)
    commit_all(project)
    assert guard(str(project)).startswith("pharmacy-orders ")

    contract = project / "contracts/orders.yaml"
    contract.write_text(contract.read_text("utf-8").replace("days_supply:", "days:"), "utf-8")
    before = snapshot(project)
    with pytest.raises(RuntimeError, match="dcg generate"):
        guard(str(project))
    assert snapshot(project) == before
    assert "+" in generate(project).diff
    with pytest.raises(RuntimeError, match="days_supply was renamed"):
        guard(str(project))


def test_diff_reports_and_bad_input_raises(tmp_path):
    write_files(tmp_path, {"a.avsc": orders(), "b.avsc": orders(field("total", "double"))})
    files = tmp_path / "a.avsc", tmp_path / "b.avsc"
    assert diff(*files, compatibility="forward").verdict == "pass"
    errors = [finding for finding in diff(*files).findings if finding.severity is Severity.ERROR]
    assert [finding.column for finding in errors] == ["total"]
    with pytest.raises(DcgError, match="did you mean `FULL`"):
        diff(*files, compatibility="ful")
    with pytest.raises(DcgError, match="no such file"):
        load_contract(tmp_path / "missing.yaml")


def test_the_functions_outlive_importing_the_subpackages_of_their_names():
    from dbt_contracts_gen.compare import changes
    from dbt_contracts_gen.generation import plan

    assert changes.Change
    assert plan.Plan
    assert dbt_contracts_gen.__all__ == api.__all__
    assert all(getattr(dbt_contracts_gen, name) is getattr(api, name) for name in api.__all__)


def test_importing_the_package_loads_none_of_its_modules():
    code = "import sys, dbt_contracts_gen; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "dbt_contracts_gen." not in loaded.stdout
