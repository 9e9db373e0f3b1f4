import pytest

from dbt_contracts_gen.dbt_project.manifest import read_manifest
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.model.graph import SqlFacts
from dbt_contracts_gen.model.impact import Effect
from dbt_contracts_gen.model.records import replace
from tests.impact.execution import compare_with_execution
from tests.impact.queries import CASES, CHAINS, EVERY, project_files
from tests.support.projects import dbt, make_project

VARIABLES = {"measure": "b"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = make_project(tmp_path_factory.mktemp("queries"), project_files())
    dbt(root, "run")
    return root


@pytest.fixture(scope="module")
def effects(project):
    graph = read_graph(read_manifest(project / "target" / "manifest.json"))
    nodes = {key: replace(node, compiled=None) for key, node in graph.nodes.items()}
    analysis = Analysis(replace(graph, nodes=nodes, facts=SqlFacts(VARIABLES)))
    impacts = (analysis.impact(graph.find("t"), column) for column in EVERY.split())
    return {(r.name, impact.column): r.effect for impact in impacts for r in impact.readers}


@pytest.mark.parametrize("name", CASES | CHAINS)
def test_each_query_is_reached_by_exactly_its_columns(effects, name):
    *_, affected, possible = (CASES | CHAINS)[name]
    found = [{c for c in EVERY.split() if effects[f"m_{name}", c] is effect} for effect in Effect]
    assert found[:2] == [set(affected.split()), set(possible.split())]


def test_no_query_that_fails_or_changes_is_called_unaffected(project):
    for tally in compare_with_execution(project, "warehouse.duckdb", VARIABLES):
        assert tally.missed == []
        assert tally.count("fails") > 60
        assert tally.count("same", Effect.UNAFFECTED) > 200
