"""One small contracted model, and ways to look at what a merge did to it."""

import json

import yaml

from tests.support.projects import dcg, make_project

FIELDS = {
    "id": {"type": "integer", "required": True, "unique": True, "description": "The key."},
    "status": {"type": "text", "enum": ["open", "paid"]},
    "amount": {"type": "bigint", "minimum": 0, "description": "In cents."},
}
SQL = "select 1 as id, 'open' as status, 5::bigint as amount\n"
SCHEMA = "models/schema.yml"


def contract(fields=FIELDS, *, name="orders", version="1.0.0", keys=None, **model):
    model = {"description": "One row an order.", "fields": fields} | model
    return json.dumps(
        {
            "dataContractSpecification": "1.2.1",
            "id": name,
            "info": {"title": name, "version": version},
            "models": {name: model | ({"config": {"dbt": keys}} if keys else {})},
        }
    )


def project(root, schema=None, text=None, **more):
    files = {"contracts/orders.yaml": text or contract(), "models/orders.sql": SQL}
    return make_project(root, files | ({SCHEMA: schema} if schema else {}) | more)


def generate_twice(root, *arguments):
    """The first run's result. The second must find nothing to do."""
    result = dcg(root, "generate", *arguments)
    assert "hand-edit" not in dcg(root, "generate", "--check", *arguments).output
    return result


def entry(root, name="orders", file=SCHEMA):
    data = yaml.load((root / file).read_bytes(), yaml.CSafeLoader)
    return next(model for model in data["models"] if model["name"] == name)


def column(node, name):
    return next(found for found in node["columns"] if found.get("name") == name)


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text, text
    path.write_text(text.replace(old, new, 1))
