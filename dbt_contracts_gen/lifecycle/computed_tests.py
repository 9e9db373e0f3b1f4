"""Tests whose strictness Jinja decides. What holds for only some targets is no promise."""

from dbt_contracts_gen.dbt_project.macros_of_tests import kind_of
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode, mapping
from dbt_contracts_gen.dbt_project.written_tests import STRICTNESS, read_test, tests_on
from dbt_contracts_gen.generation.merge.statements import walk
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.yamlio.data import Entry


def computed_tests(project: Project, manifest: Manifest, node: ManifestNode) -> set[str]:
    """Their names."""
    written = set()
    if project.is_dbt:
        project.properties.load_mentions([node.name])
        found = project.properties.entries.get(("models", node.name))
        for place, part in walk(found.entry) if found else ():
            tests = (read_test(test, place.column) for test in tests_on(part))
            written |= {
                (t.kind.rpartition(".")[2], t.column) for t in tests if _is_computed(t.config)
            }
    return {
        test.name
        for test in manifest.tests.get(node.unique_id, ())
        if (kind_of(test), test.column_name) in written
        or _is_computed(mapping(test.unrendered_config))
    }


def _is_computed(config: Entry) -> bool:
    return any("{" in str(config.get(key)) for key in ("severity", *STRICTNESS))
