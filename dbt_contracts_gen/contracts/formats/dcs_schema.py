"""DCS 0.9.0 has no `models`: it embeds a schema in another language. Restate that as models."""

from typing import Any

from dbt_contracts_gen import sql
from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.dbt_project.written_tests import test_parts
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.yamlio.loading import load_yaml

Fields = dict[str, Any]
_JSON_TYPES = {"integer": "long", "date-time": "timestamp", "date": "date"}
_BIGQUERY_TYPES = {"integer": "long", "float": "double", "datetime": "timestamp_ntz"}


def embedded_models(schema: ContractNode) -> ContractNode:
    """A node with `models`. Its faults are all reported at the specification."""
    kind = (schema.text("type") or "").lower()
    at = schema.place("specification")
    if kind == "sql-ddl":
        ddl, dialect = schema.text("specification") or "", schema.text("dialect") or ""
        if (tables := sql.tables_created_by(ddl, dialect)) is None:
            raise DcgError("the SQL cannot be parsed", "correct it, or name its `dialect`", at)
        return ContractNode({"models": tables}, at)
    if kind not in ("dbt", "json-schema", "bigquery"):
        fix = "describe the tables under `models`, as releases from 0.9.1 do"
        raise DcgError(f"a schema of type `{kind}` cannot be read", fix, schema.place("type"))
    body = _loaded(schema, "specification")
    if kind == "dbt":
        models = {m.text("name"): _from_dbt(m) for m in body.listed("models")}
    elif kind == "bigquery":
        models = {
            n: {"fields": _from_bigquery(_loaded(body, n).child("schema"))} for n in body.data
        }
    else:
        models = {name: _from_json_schema(_loaded(body, name)) for name in body.data}
    return ContractNode({"models": {name or "": model for name, model in models.items()}}, at)


def _loaded(parent: ContractNode, key: str) -> ContractNode:
    """The value may be written inline, or as a block of text."""
    value, at = parent.data.get(key), parent.place(key)
    try:
        return ContractNode(load_yaml(value, at.file) if isinstance(value, str) else value, at)
    except DcgError as error:
        raise DcgError(error.cause, error.fix, at) from None


def _from_dbt(model: ContractNode) -> Fields:
    fields = {}
    for column in model.listed("columns"):
        tests = column.items("tests") + column.items("data_tests")
        named = {k: v for test in tests if isinstance(test, dict) for k, v in test.items()}
        declared = [c.text("type") for c in column.listed("constraints")] + tests + list(named)
        fields[column.text("name") or ""] = {
            "type": column.text("data_type") or column.text("type"),
            "description": column.prose("description"),
            "required": "not_null" in declared,
            "unique": "unique" in declared,
            "primaryKey": "primary_key" in declared,
            "enum": ContractNode(named.get("accepted_values"), column.at).data.get("values"),
            "quality": _other_tests(tests, ("not_null", "unique", "accepted_values")),
        }
    stated = {name: {k: v for k, v in field.items() if v} for name, field in fields.items()}
    quality = _other_tests(model.items("tests") + model.items("data_tests"), ())
    return {"description": model.prose("description"), "fields": stated, "quality": quality}


def _other_tests(tests: list[Any], read: tuple[str, ...]) -> list[Fields]:
    others = (test for test in tests if test_parts(test)[0] not in read)
    return [{"type": "custom", "engine": "dbt", "implementation": [test]} for test in others]


def _from_bigquery(parent: ContractNode) -> Fields:
    fields = {}
    for column in parent.listed("fields"):
        word, mode = (column.text("type") or "").lower(), (column.text("mode") or "").lower()
        field = {"type": _BIGQUERY_TYPES.get(word, word), "fields": _from_bigquery(column)}
        field = {"type": "array", "items": field} if mode == "repeated" else field
        more = {"required": mode == "required", "description": column.prose("description")}
        fields[column.text("name") or ""] = field | more
    return fields


def _from_json_schema(node: ContractNode) -> Fields:
    """Its limits are spelled as DCS spells them, so they pass through."""
    field = {key: value for key, value in node.data.items() if key not in ("required", "type")}
    if word := next((word for word in node.words("type") if word != "null"), None):
        field["type"] = _JSON_TYPES.get(node.text("format") or "") or _JSON_TYPES.get(word, word)
    if node.data.get("items"):
        field["items"] = _from_json_schema(node.child("items"))
    if members := {name: _from_json_schema(child) for name, child in node.named("properties")}:
        for name in members.keys() & node.words("required"):
            members[name]["required"] = "null" not in node.child("properties").child(name).words(
                "type"
            )
        field["fields"] = members
    return field
