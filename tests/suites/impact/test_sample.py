import re

from dbt_contracts_gen.model.impact import Effect
from tests.impact.execution import compare_with_execution
from tests.impact.projects import edit, report, waiting
from tests.support.projects import REPOSITORY, commit_all, copy_sample, dbt, dcg, git, write_files


def test_only_the_ml_team_is_named_and_must_approve_that_exact_change(tmp_path):
    root = copy_sample(tmp_path)
    settings = "policy:\n  extends: governance/policy.yml\n  sign_off: [break]\n"
    dcg(write_files(root, {"dcg.yml": settings}), "generate")
    commit_all(root)
    git(root, "switch", "--quiet", "--create", "change")
    contract = root / "contracts/claims_v2.yaml"
    before, after = contract.read_text().split("      diagnosis_code:\n")
    contract.write_text(before + after[after.index("      status:\n") :])
    edit(root, "    diagnosis_code,\n", "", "models/marts/fct_claims_v2.sql")
    dcg(root, "generate")

    comment = dcg(root, "check", "--format", "markdown", expect=1).output
    assert comment.splitlines()[2].startswith("**Affected: 1 consumer, 1 model.")
    assert "```mermaid" in comment
    assert "risk_scoring (consumer, Machine Learning)" in comment
    assert "finance" not in comment.lower()

    dcg(root, "approve", "--consumer", "finance_close", "--reason", "Fine", expect=2)
    dcg(root, "approve", "--consumer", "risk_scoring", "--reason", "No longer a feature")
    assert "approved by: risk_scoring (test <test@example.com>)" in dcg(root, "check").output

    retyped = after.replace("type: text", "type: integer", 1).replace("        maxLength: 8\n", "")
    contract.write_text(f"{before}      diagnosis_code:\n{retyped}")
    dcg(root, "generate")
    assert set(waiting(report(root, "check", expect=1))) == {"risk_scoring"}


def test_no_model_of_the_sample_that_fails_or_changes_is_called_unaffected(tmp_path):
    dbt(copy_sample(tmp_path), "build", "--exclude-resource-type", "test")
    for tally in compare_with_execution(tmp_path, "warehouse.duckdb"):
        assert tally.missed == []
        assert tally.count("fails") == tally.count("fails", Effect.AFFECTED) > 30
        assert tally.count("same", Effect.UNAFFECTED) > 60


def test_the_documented_commands_print_what_the_docs_show(tmp_path):
    commit_all(copy_sample(tmp_path))
    pages = "".join(
        (REPOSITORY / "docs" / page).read_text() for page in ("impact.md", "sign-off.md")
    )
    shown = re.findall(r"```console\n\$ dcg (.*?)\n(.*?)```", pages, re.DOTALL)
    assert len(shown) == 3
    for command, output in shown:
        assert dcg(tmp_path, *command.split()).stdout == output
