"""Small contracted models, and the breaking edits that an engineer might make to them."""

from textwrap import dedent, indent

from tests.support.projects import commit_all, dcg, git, make_project

TODAY, LATER = ("--today", "2030-01-01"), ("--today", "2030-06-01")
ROWS = """\
select id, status, cast(amount as double) as amount
from (values (1, 'open', 10.25), (2, 'paid', 0.1), (3, null, 7)) as t (id, status, amount)
"""
QUERY = "select\n    id,\n    status,\n    amount\nfrom {{ ref('rows') }}\n"
_DCS_MODEL = """\
{name}:
  fields:
    id:
      type: integer
      primaryKey: true
    status:  # as the shop sends it
      type: text
      enum: [open, paid]
    amount:
      type: double
"""


def dcs(*names):
    models = "".join(indent(_DCS_MODEL.format(name=name), "  ") for name in names)
    info = "info:\n  title: Shop\n  version: 1.2.0\n  owner: Sales\n"
    return f"dataContractSpecification: 1.2.1\nid: {names[0]}\n{info}models:\n{models}"


def odcs(name):
    return dedent(f"""\
        apiVersion: v3.1.0
        kind: DataContract
        id: {name}
        version: 1.2.0
        status: active
        schema:
          - name: {name}
            physicalName: {name}_table
            properties:
              - name: id
                logicalType: integer
                physicalType: integer
                primaryKey: true
              - name: status  # as the shop sends it
                logicalType: string
              - name: amount
                logicalType: number
                physicalType: double
        """)


def dbt_only(name):
    return dedent(f"""\
        models:
          - name: {name}
            config:
              materialized: table
              contract: {{enforced: true}}
            columns:
              - name: id
                data_type: integer
                data_tests: [unique]
              - name: status  # as the shop sends it
                data_type: text
                data_tests:
                  - accepted_values:
                      arguments: {{values: [open, paid]}}
              - name: amount
                data_type: double
        """)


def released(root, files):
    """A generated project on `main`, with a branch checked out."""
    make_project(root, {"models/rows.sql": ROWS} | files)
    if any(path.startswith("contracts/") for path in files):
        dcg(root, "generate")
    commit_all(root)
    git(root, "checkout", "--quiet", "-b", "change")
    return root


def merge(root):
    commit_all(root)
    git(root, "branch", "--force", "main")


def edit(root, path, *pairs):
    text = (root / path).read_text()
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text, f"{old!r} is not in {path}:\n{text}"
        text = text.replace(old, new, 1)
    (root / path).write_text(text)


def rename_status(root, name, contract=None):
    edit(root, f"models/{name}.sql", "    status,", "    status as state,")
    edit(root, contract or f"contracts/{name}.yaml", " status:  #", " state:  #")
