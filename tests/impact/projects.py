"""A project of one contract and two consumers, for the checks that need no dbt."""

import json

from tests.support.projects import commit_all, dcg, git, make_project

CONTRACT = "contracts/claims.yaml"
FILES = {
    CONTRACT: """
        dataContractSpecification: 1.2.1
        id: claims
        info:
          title: Claims
          version: 1.0.0
          owner: Claims
          contact: {email: claims@example.com}
        terms:
          noticePeriod: P90D
        models:
          claims:
            description: One row a claim.
            fields:
              id: {type: text, description: Key., primaryKey: true}
              code: {type: text, description: Diagnosis., required: true}
              status: {type: text, description: Decision., enum: [paid, denied]}
              amount: {type: decimal, precision: 9, scale: 2, description: Paid.}
              note: {type: text, description: Unread.}
              loaded_at: {type: timestamp, description: Arrival.}
        servicelevels:
          availability: {percentage: 99.5%}
          freshness: {threshold: 6h, timestampField: claims.loaded_at}
    """,
    "consumers/finance.yml": """
        team: Finance
        contact: finance@example.com
        reads:
          - model: claims
            version: 1
            columns: [id, amount]
            needs:
              freshness: 24h
              allowed_values: {status: [paid, denied]}
    """,
    "consumers/ml.yml": """
        team: Machine Learning
        contact: "#ml"
        approvers: ["@example/ml"]
        reads:
          - model: claims
            columns: [id]
            needs:
              max_null_percent: {code: 1}
    """,
}
DROP_CODE = "      code: {type: text, description: Diagnosis., required: true}\n", ""


def on_branch(root, files=None):
    commit_all(make_project(root, FILES | (files or {})))
    git(root, "switch", "--quiet", "--create", "change")
    return root


def edit(root, old, new, file=CONTRACT):
    text = (root / file).read_text()
    assert old in text
    (root / file).write_text(text.replace(old, new))


def report(root, *words, expect=None):
    return json.loads(dcg(root, *words, "--format", "json", expect=expect).stdout)


def checked(root, expect):
    return report(root, "check", "--contracts-only", expect=expect)


def rules(document, severity="error"):
    return {f["rule"] for f in document["findings"] if f["severity"] == severity}


def approve(root, consumer, *words, expect=0):
    words = "--consumer", consumer, "--reason", "Agreed", *words
    return dcg(root, "approve", "--contracts-only", *words, expect=expect)


def waiting(document):
    return sorted(name for entry in document["sign_offs"] for name in entry["waiting"])
