"""A change that both a contract and the manifest show is told once."""

import pytest

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.policy.causes import told_once


def findings(*rules):
    return [Finding(rule, Severity.ERROR, "", "", model="orders") for rule in rules]


@pytest.mark.parametrize(
    ("of_contract", "of_manifest", "in_dbt", "kept"),
    [
        (["column-renamed"], ["column-removed"], {"orders"}, (["column-renamed"], [])),
        (["check-removed"], ["check-removed"] * 2, {"orders"}, (["check-removed"],) * 2),
        (["check-removed"], ["grant-revoked"], {"orders"}, (["check-removed"], ["grant-revoked"])),
        (["table-moved"], ["table-moved"], {"orders"}, (["table-moved"], [])),
        (["table-moved"], [], {"orders"}, ([], [])),
        (["table-moved"], [], set(), (["table-moved"], [])),
    ],
)
def test_told_once(of_contract, of_manifest, in_dbt, kept):
    told = told_once(findings(*of_contract), findings(*of_manifest), frozenset(in_dbt))
    assert told == tuple(findings(*rules) for rules in kept)
