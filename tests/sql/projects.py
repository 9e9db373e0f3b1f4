"""Two branches of a small project, held in memory, and what the SQL reader says of them."""

import re

from dbt_contracts_gen.model.graph import Graph, Node, NodeKind, SqlFacts
from dbt_contracts_gen.sql.edits.verdicts import Judge
from dbt_contracts_gen.sql.macros import macro_blocks

GUARDED = "model.shop.mart"


def graph(models, sources, promised, *, adapter="duckdb", macros="", variables=None, **settings):
    """`sources` gives each one's declared columns. `settings` gives more fields of a model."""
    nodes = {}
    for name, columns in sources.items():
        key, address = f"source.shop.raw.{name}", ("db", "raw", name)
        declared = tuple(columns.items())
        nodes[key] = Node(
            key, NodeKind.SOURCE, f"raw.{name}", "shop", address=address, declared=declared
        )
    for name, code in models.items():
        for source in sources:
            code = re.sub(rf"@{source}\b", f"{{{{ source('raw', '{source}') }}}}", code)
        code = re.sub(r"@(\w+)", r"{{ ref('\1') }}", code)
        parents = [f"model.shop.{ref}" for ref in re.findall(r"ref\('(\w+)'\)", code)]
        parents += [f"source.shop.raw.{table}" for table in re.findall(r"'raw', '(\w+)'", code)]
        fields = {"materialized": "table", "file": f"models/{name}.sql", "code": code}
        if name == "mart":
            fields |= {"declared": tuple(promised.items()), "has_dbt_contract": True}
        fields |= {"address": ("db", "main", name), "parents": tuple(dict.fromkeys(parents))}
        key = f"model.shop.{name}"
        nodes[key] = Node(key, NodeKind.MODEL, name, "shop", **fields | settings.get(name, {}))
    own = {"shop": {name: macros[start:end] for name, start, end in macro_blocks(macros)}}
    entry = {"original_file_path": "macros/all.sql"}
    return Graph(
        "shop", adapter, nodes, lambda: own, lambda key: entry, facts=SqlFacts(variables or {})
    )


def verdict_of(base, head):
    return Judge(base, head).verdict(GUARDED)


def answer(verdict):
    if verdict.breaks:
        return "breaks"
    if verdict.rows:
        return "rows"
    return sorted(verdict.values) or ("unread" if verdict.unread else "same")
