"""Every public contract generates, and builds twice. They share one project, to start dbt less."""

import json

from benchmarks.promises import report
from dbt_contracts_gen.contracts.formats.refs import HINTS
from dbt_contracts_gen.yamlio.loading import load_yaml
from tests.support.projects import CORPUS, REPOSITORY, dbt, dcg, needs_shared, snapshot, write_files
from tests.support.warehouses import results, warehouse_project

pytestmark = needs_shared


def with_own_names(path, prefix):
    """Many of them call their table `orders`."""
    document = load_yaml(path.read_text("utf-8"), path.name, HINTS)
    for name, model in document.get("models", {}).items():
        names = {"name": f"{prefix}_{name}", "alias": f"{prefix}_{name}"}
        model["config"] = model.get("config", {}) | {"dbt": names}
    for table in document.get("schema", []) if "apiVersion" in document else []:
        names = {"name": f"{prefix}_{table['name']}", "alias": f"{prefix}_{table['name']}"}
        custom = {"property": "dbt", "value": names}
        table["customProperties"] = [*table.get("customProperties", []), custom]
    return json.dumps(document).encode()


def test_the_docs_give_the_share_of_promises_that_is_enforced():
    page = (REPOSITORY / "docs/contracts.md").read_text("utf-8")
    assert report([CORPUS / "dcs", CORPUS / "odcs"]) in page


def test_the_corpus_builds_twice(tmp_path):
    paths = sorted([*CORPUS.glob("dcs/*.yaml"), *CORPUS.glob("odcs/*.yaml")])
    files = {f"contracts/c{n}.json": with_own_names(path, f"c{n}") for n, path in enumerate(paths)}
    root = write_files(warehouse_project(tmp_path), files)
    dcg(root, "generate")
    before = snapshot(root)
    dcg(root, "generate")
    assert snapshot(root) == before

    for _ in range(2):
        assert "deprecat" not in dbt(root, "build").stdout.lower()
    built = {name.split("_")[0] for name, r in results(root).items() if r["status"] == "success"}
    assert built == {f"c{n}" for n in range(len(paths))}
