"""Contracts and dbt projects to time. They depend on their arguments alone."""

import shutil
from pathlib import Path

COLUMNS = 30
_TYPES = (
    ("string", "varchar(100)"),
    ("integer", "integer"),
    ("number", "decimal(12,2)"),
    ("timestamp", "timestamp"),
    ("boolean", "boolean"),
    ("date", "date"),
)
_PROFILE = "shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: warehouse.duckdb}\n"
_HEAD = """\
apiVersion: v3.1.0
kind: DataContract
id: {name}
name: {name}
version: 1.0.0
status: active
team:
  name: Team {team}
schema:
  - name: {name}
    description: One row for each thing in {name}.
    properties:
      - name: id
        logicalType: integer
        physicalType: bigint
        primaryKey: true
        required: true
      - name: status
        logicalType: string
        required: true
        quality:
          - metric: invalidValues
            arguments:
              validValues: [open, paid, void]
            mustBe: 0
      - name: quantity
        logicalType: integer
        logicalTypeOptions:
          minimum: 0
"""
_COLUMN = """\
      - name: field_{number:02}
        logicalType: {0}
        physicalType: {1}
        description: Field {number} of {name}.
"""


def contract(name: str, team: int = 0, columns: int = COLUMNS) -> str:
    """ODCS, the format that the peer reads natively."""
    rest = (_COLUMN.format(*_TYPES[n % 6], number=n, name=name) for n in range(3, columns))
    return _HEAD.format(name=name, team=team) + "".join(rest)


def project(root: Path, contracts: int, columns: int = COLUMNS) -> Path:
    """Models that have their SQL and no properties yet."""
    (root / "contracts").mkdir(parents=True)
    (root / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    (root / "profiles.yml").write_text(_PROFILE)
    for index in range(contracts):
        name = f"model_{index:05}"
        (root / f"contracts/{name}.odcs.yaml").write_text(contract(name, index // 100, columns))
    reset(root)
    return root


def reset(root: Path) -> None:
    for folder in ("models", "macros", "tests", ".dcg", "target", "../cache"):
        shutil.rmtree(root / folder, ignore_errors=True)
    (root / "models").mkdir()
    for file in (root / "contracts").iterdir():
        (root / "models" / f"{file.name.partition('.')[0]}.sql").write_text("select 1 as id\n")
