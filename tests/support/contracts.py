"""Small contracts, read and lowered in memory."""

import json
from textwrap import dedent

from dbt_contracts_gen.contracts.reading import read_contract
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.lowering import lower
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.settings.generate import GenerateSettings


class Memory(dict):
    """A tree of files, as text by path."""

    def read(self, path):
        text = self.get(path)
        return dedent(text).lstrip("\n").encode() if isinstance(text, str) else text

    def files_under(self, path):
        return sorted(name for name in self if name == path or name.startswith(f"{path}/"))

    def holds(self, path):
        return not path.startswith(("..", "/"))


def read(text, **others):
    text = json.dumps(text) if isinstance(text, dict) else text
    return read_contract(Memory({"c.yaml": text, **others}), "c.yaml")


def dcs(fields, *, version="1.0.0", name="t", top=None, **model):
    info = {"title": "T", "version": version}
    head = {"dataContractSpecification": "1.2.1", "id": "c", "info": info}
    return head | {"models": {name: {"fields": fields, **model}}} | (top or {})


def odcs(*properties, server=None, top=None, **table):
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "c", "version": "1.0.0"}
    servers = {"servers": [{"server": "s", "type": server}]} if server else {}
    schema = [{"name": "t", "properties": list(properties), **table}]
    return head | servers | {"schema": schema} | (top or {})


def lowered(*documents, adapter="duckdb", dbt=(1, 11), facts=None, **settings):
    contracts = [read(document) for document in documents]
    target = Target(adapter, dbt)
    return lower(contracts, facts or ProjectFacts(), target, GenerateSettings(**settings))


def version_of(result, index=0):
    return result.models[0].entry["versions"][index]


def column_of(*documents, **options):
    return version_of(lowered(*documents, **options))["columns"][0]
