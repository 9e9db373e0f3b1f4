"""Hold lineage to what DuckDB does: drop or scramble each column, and run what is downstream."""

import json
from collections import Counter
from dataclasses import dataclass, field

import duckdb

from dbt_contracts_gen.dbt_project.manifest import decode_manifest
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.model.graph import TABLE_KINDS, NodeKind, SqlFacts
from dbt_contracts_gen.model.impact import Effect
from dbt_contracts_gen.model.records import replace


@dataclass
class Tally:
    columns: int = 0
    # By (what happened, what we said), over every pair of a column and a model downstream of it.
    pairs: Counter = field(default_factory=Counter)
    missed: list = field(default_factory=list)

    def count(self, outcome=None, effect=None):
        return sum(
            n for (o, e), n in self.pairs.items() if outcome in (None, o) and effect in (None, e)
        )


def compare_with_execution(root, database, variables=None):
    """One tally from dbt's compiled SQL, and one from our own rendering. The project is built."""
    data = (root / "target" / "manifest.json").read_bytes()
    manifest = json.loads(data)
    relations = {
        k: n["relation_name"] for k, n in (manifest["nodes"] | manifest["sources"]).items()
    }
    graph = replace(
        read_graph(decode_manifest(data, "manifest.json")), facts=SqlFacts(variables or {})
    )
    uncompiled = {key: replace(node, compiled=None) for key, node in graph.nodes.items()}
    analyses = Analysis(graph), Analysis(replace(graph, nodes=uncompiled))
    tallies = Tally(), Tally()
    with duckdb.connect(str(root / database), config={"threads": 1}) as db:
        tables = [n for n in graph.nodes.values() if n.kind in TABLE_KINDS and relations[n.id]]
        _freeze(db, [relations[node.id] for node in tables])
        for node in tables:
            below = graph.descendants([node.id])
            models = [m for m in below if m.kind is NodeKind.MODEL and relations[m.id]]
            steps = [(model.id, relations[model.id], model.compiled) for model in models]
            table = relations[node.id]
            if not steps:
                continue
            usual = _run(db, table, "*", steps)
            assert None not in usual.values(), usual
            columns = db.sql(f"from {table}").columns
            for column in columns:
                name = f'"{column}"'
                others = f"* exclude ({name})" if columns[1:] else "1 as placeholder"
                dropped = _run(db, table, others, steps)
                shifted = _run(db, table, f"* replace (lead({name}) over () as {name})", steps)
                for analysis, tally in zip(analyses, tallies, strict=True):
                    said = {r.id: r.effect for r in analysis.impact(node, column).readers}
                    tally.columns += 1
                    for model in usual:
                        is_same = dropped[model] == shifted[model] == usual[model]
                        outcome = (
                            "fails" if dropped[model] is None else "same" if is_same else "changes"
                        )
                        tally.pairs[outcome, said[model]] += 1
                        if outcome != "same" and said[model] is Effect.UNAFFECTED:
                            tally.missed.append((node.label, column, model, outcome))
    return tallies


def _freeze(db, relations):
    """Views become tables, so that each model fails only by its own SQL."""
    for index, relation in enumerate(relations):
        db.execute(f"create temporary table frozen_{index} as from {relation}")
    views = {name for (name,) in db.execute("select view_name from duckdb_views()").fetchall()}
    for index, relation in enumerate(relations):
        kind = "view" if relation.rpartition(".")[2].strip('"') in views else "table"
        db.execute(f"drop {kind} {relation}")
        db.execute(f"create table {relation} as from frozen_{index}")


def _run(db, table, selection, steps):
    """Each model's columns and a hash of its rows, or None where it fails."""
    results = {}
    db.begin()
    db.execute(f"create or replace table {table} as select {selection} from {table}")
    for model, relation, sql in steps:
        try:
            db.sql(sql)  # binds it: unlike a failed statement, that leaves the transaction alive
        except duckdb.Error:
            results[model] = None
            continue
        db.execute(f"create or replace table {relation} as (\n{sql}\n)")
        rows = db.execute(f"select sum(hash(_row::text)) from {relation} as _row").fetchone()
        results[model] = db.sql(f"from {relation}").columns, rows
    db.rollback()
    return results
