import json

import pytest

from dbt_contracts_gen.cli.commands.export import DATACONTRACT_FORMATS
from tests.support.projects import SAMPLE, dcg, make_project

CONTRACT = """
    dataContractSpecification: 1.2.1
    id: orders
    info: {title: Orders, version: 1.0.0}
    servers:
      landing: %s
    models:
      orders:
        fields:
          id: {type: bigint, required: true, unique: true}
          state: {type: text, enum: [new, paid]}
          total: {type: bigint, minimum: 0, config: {dbt: {severity: warn}}}
        quality:
          - {metric: rowCount, mustBe: 0, arguments: {window: 1d, windowColumn: id}}
    """
FILE = "{type: local, path: orders.csv, format: csv}"


def project(root, rows, server=FILE):
    files = {"contracts/orders.yaml": CONTRACT % server, "orders.csv": f"id,state,total\n{rows}"}
    return make_project(root, files)


def findings(result):
    found = json.loads(result.stdout)["findings"]
    return {(one["severity"], one["column"], one["line"]) for one in found}


def health(root):
    return dcg(root, "health", "--format=json", expect=None).stdout


def test_good_rows_pass_and_a_dry_run_records_nothing(tmp_path):
    assert "checks ran on landing" in dcg(project(tmp_path, "1,new,5"), "test", "--dry-run").stdout
    assert not (tmp_path / ".dcg").exists()


def test_bad_rows_fail_at_their_column_and_reach_health(tmp_path):
    result = dcg(project(tmp_path, "1,lost,-5\n2,new,1"), "test", "--format=json", expect=1)
    assert findings(result) == {("error", "state", 10), ("warning", "total", 11)}
    assert '"fail"' in health(tmp_path)


@pytest.mark.parametrize("server", [FILE.replace("orders", "missing"), "{type: punchcards}"])
def test_a_server_that_cannot_be_read_is_no_pass_and_no_failure(tmp_path, server):
    result = dcg(project(tmp_path, "1,new,5", server), "test", expect=2)
    assert "cannot test the server `landing`" in result.stderr
    assert not (tmp_path / ".dcg").exists()


@pytest.mark.parametrize("name", DATACONTRACT_FORMATS)
def test_the_formats_that_datacontract_cli_writes(name):
    assert "days_supply" in dcg(SAMPLE, "export", "contracts/orders.yaml", "--format", name).stdout
