"""One small contract, and changes to it."""

from pathlib import Path

import yaml

from tests.support.projects import commit_all, git, write_files

CASES = yaml.safe_load((Path(__file__).parent / "contract_cases.yaml").read_text("utf-8"))
FILE = "contracts/orders.yaml"
ORDERS = {
    "dataContractSpecification": "1.2.1",
    "id": "orders",
    "info": {"title": "Orders", "version": "1.2.0", "status": "active", "owner": "Sales"},
    "servers": {"prod": {"type": "duckdb", "database": "shop", "schema": "main"}},
    "terms": {"usage": "Reports", "noticePeriod": "P3M"},
    "models": {
        "orders": {
            "fields": {
                "id": {"type": "bigint", "primaryKey": True},
                "placed_at": {"type": "timestamp"},
                "amount": {"type": "bigint"},
            }
        }
    },
    "servicelevels": {"availability": {"percentage": "99.9%"}, "retention": {"period": "P1Y"}},
}


def merged(base, patch):
    if not isinstance(base, dict) or not isinstance(patch, dict):
        return patch
    both = base | {key: merged(base.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in both.items() if value is not None}


def contract(**patch):
    document = ORDERS
    if "amount" in patch:
        document = merged(
            document, {"models": {"orders": {"fields": {"amount": patch.pop("amount")}}}}
        )
    if "model" in patch:
        document = merged(document, {"models": {"orders": patch.pop("model")}})
    return yaml.dump(merged(document, patch), sort_keys=False)


def on_a_branch(root, files=None):
    """A repository whose main has the contract and these files, with a branch checked out."""
    commit_all(write_files(root, {FILE: contract()} | (files or {})))
    git(root, "checkout", "--quiet", "-b", "change")
    return root
