import os

import pytest

from tests.support.projects import REPOSITORY, artifact, commit_all, copy_sample, dbt, dcg


@pytest.mark.parametrize("release", ["1.7", "1.9"])
def test_the_sample_builds_and_is_guarded(tmp_path, monkeypatch, release):
    folder = REPOSITORY / ".suites" / f"dbt-{release}" / "bin"
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    root = copy_sample(tmp_path)
    with (root / "dcg.yml").open("a") as settings:
        settings.write(f"dbt_version: {release}\n")
    dcg(root, "generate")

    log = dbt(root, "build").stdout

    assert artifact(root, "manifest")["metadata"]["dbt_version"].startswith(release)
    assert "WARN=0 ERROR=0 SKIP=0" in log
    assert "[WARNING]" not in log
    commit_all(root)
    contract = root / "contracts/orders.yaml"
    contract.write_text(contract.read_text().replace("      days_supply:", "      days:"))
    dcg(root, "generate")
    assert "days_supply" in dcg(root, "check", "--base", "main", expect=1).stdout
