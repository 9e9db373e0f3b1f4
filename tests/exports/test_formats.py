import json
import subprocess
import sys
from pathlib import Path

import avro.schema
import duckdb
import jsonschema
import pytest
import sqlglot

from dbt_contracts_gen.adapters import all_adapters
from dbt_contracts_gen.contracts.reading import read_contract
from dbt_contracts_gen.system.files import Folder
from tests.support.projects import CORPUS, SAMPLE, dcg, needs_shared

AWKWARD = Path(__file__).with_name("awkward.yaml")
PUBLIC = sorted([*CORPUS.glob("dcs/*.yaml"), *CORPUS.glob("odcs/*.yaml")])
WAREHOUSES = [adapter for adapter in all_adapters() if adapter.name != "athena"]
GOOD = {"id": 1, "day": "2030-01-01", "depot": "AMS", "state": "it's", "weight": 0.5}
BAD = [{"id": 0}, {"id": None}, {"depot": "ams"}, {"state": "yes"}, {"weight": 0.1}]


def export(root, path, name, *options):
    return dcg(root, "export", path, "--format", name, *options)


def test_sql_makes_a_commented_table_that_rejects_bad_rows(tmp_path):
    database = duckdb.connect()
    database.execute(export(tmp_path, AWKWARD, "sql", "--adapter=duckdb").stdout)
    insert = f"insert into parcels ({', '.join(GOOD)}) values (?, ?, ?, ?, ?)"
    for fault in [*BAD, {"weight": 2000}]:
        with pytest.raises(duckdb.ConstraintException):
            database.execute(insert, list((GOOD | fault).values()))
    database.execute(insert, list(GOOD.values()))
    with pytest.raises(duckdb.ConstraintException):
        database.execute(insert, list(GOOD.values()))
    comments = "select comment from duckdb_columns() where column_name = 'Select Me'"
    assert database.execute(comments).fetchall() == [("The carrier's score",)]


@pytest.mark.parametrize("adapter", WAREHOUSES, ids=lambda adapter: adapter.name)
def test_sql_parses_in_each_dialect_and_keeps_the_descriptions(tmp_path, adapter):
    text = export(tmp_path, AWKWARD, "sql", "--adapter", adapter.name).stdout
    parsed = sqlglot.parse(text, dialect=adapter.dialect)
    assert sum(isinstance(statement, sqlglot.exp.Create) for statement in parsed) == 2
    assert "s score" in text


def test_json_schema_accepts_a_good_row_and_rejects_bad_ones(tmp_path):
    result = export(tmp_path, AWKWARD, "jsonschema", "--model=parcels")
    validator = jsonschema.Draft7Validator(json.loads(result.stdout))
    validator.validate(GOOD)
    validator.validate(GOOD | {"state": None, "stops": [{"city": "Delft", "codes": [[1]]}]})
    assert not any(validator.is_valid(GOOD | fault) for fault in [*BAD, {"stops": [{}]}])
    assert "left out: day, id are unique together" in result.stderr


@pytest.mark.filterwarnings("ignore::avro.errors.IgnoredLogicalType")
def test_avro_read_back_has_the_contracts_types(tmp_path):
    result = export(tmp_path, AWKWARD, "avro", "--model=parcels", "--out=out/parcels.avsc")
    assert "`Select Me` is no Avro name" in result.stderr
    avro.schema.parse((tmp_path / "out/parcels.avsc").read_text("utf-8"))
    copy = read_contract(Folder(tmp_path), "out/parcels.avsc").interfaces[0]
    original = read_contract(Folder(AWKWARD.parent), AWKWARD.name).interfaces[0]
    pairs = zip(original.columns, copy.columns, strict=True)
    assert [was.name for was, now in pairs if was.type != now.type] == ["payload"]


@needs_shared
@pytest.mark.filterwarnings("ignore::avro.errors.IgnoredLogicalType")
@pytest.mark.parametrize("path", PUBLIC, ids=lambda path: path.name)
def test_every_public_contract_gives_valid_avro_json_schema_and_python(tmp_path, path):
    for table in read_contract(Folder(path.parent), path.name).interfaces[:2]:
        model = f"--model={table.name}"
        avro.schema.parse(export(tmp_path, path, "avro", model).stdout)
        schema = json.loads(export(tmp_path, path, "jsonschema", model).stdout)
        jsonschema.Draft7Validator.check_schema(schema)
        assert list(schema.get("properties", ())) == [column.name for column in table.columns]
        compile(export(tmp_path, path, "pandera", model).stdout, "schema.py", "exec")


def test_sql_names_the_table_of_that_version():
    assert "create table fct_claims (" in export(SAMPLE, "contracts/claims_v1.yaml", "sql").stdout
    assert (
        "create table fct_claims_v2 (" in export(SAMPLE, "contracts/claims_v2.yaml", "sql").stdout
    )


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([AWKWARD, "--format=avro"], "choose with --model: parcels, depots"),
        ([AWKWARD, "--format=avro", "--model=parcel"], "did you mean `parcels`"),
        ([SAMPLE / "contracts/claims_v1.yaml", "--format=sql"], "pass --adapter"),
        ([AWKWARD, "--format=sql", "--adapter=athena"], "needs a location"),
        ([AWKWARD, "--format=openlineage"], "needs --namespace"),
        ([AWKWARD, "--format=odcs", "--out=."], "is a folder"),
        (["missing.yaml", "--format=odcs"], "no such file"),
    ],
)
def test_a_request_that_cannot_be_met_says_what_to_do(tmp_path, arguments, said):
    assert said in dcg(tmp_path, "export", *arguments, expect=2).stderr


@pytest.mark.parametrize("command", [["export", "--format=markdown"], ["test", "--server=frames"]])
def test_a_missing_extra_names_the_install_command(tmp_path, monkeypatch, command):
    monkeypatch.delenv("DCG_DATACONTRACT", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    result = dcg(tmp_path, *command, AWKWARD, expect=2)
    assert "pip install 'dbt-contracts-gen[datacontract]'" in result.stderr


def test_exporting_imports_no_other_tools_library():
    tools = {"avro", "datacontract", "great_expectations", "pandas", "pandera", "requests", "soda"}
    code = "import sys, dbt_contracts_gen.commands.export; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert tools.isdisjoint(loaded.stdout.split())
