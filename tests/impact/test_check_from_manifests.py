import json

from tests.impact.graphs import manifest_of, model, node
from tests.impact.projects import report, rules, waiting
from tests.support.projects import commit_all, dcg, make_project, write_files

CHECK = "check", "--base-manifest", "base.json", "--head-manifest", "head.json"


def guarded(*columns, **more):
    described = {name: {"name": name, "data_type": "integer"} for name in columns}
    config = {"contract": {"enforced": True}, "materialized": "table"}
    return model("t", "select 1", columns=described, config=config, alias="t", **more)


def hurt(document):
    return {r["name"]: r["effect"] for entry in document["impact"] for r in entry["readers"]}


def test_a_consumer_two_steps_away_and_another_project_must_both_approve(tmp_path):
    between = model("m", "select a as z, b from {{ ref('t') }}")
    theirs = model("report", "select a from {{ ref('t') }}", project="fin")
    files = {
        "dcg.yml": "policy: {sign_off: [break]}\nimpact: {manifests: [mesh/fin.json]}",
        "mesh/fin.json": manifest_of(theirs, project="fin"),
        "consumers/far.yml": "{team: T, contact: c, reads: [{model: m, columns: [z]}]}",
        "consumers/spared.yml": "{team: T, contact: c, reads: [{model: m, columns: [b]}]}",
        "base.json": manifest_of(guarded("a", "b"), between),
        "head.json": manifest_of(guarded("b"), between),
    }
    commit_all(root := make_project(tmp_path, files))
    write_files(root, {"mesh/fin.json": manifest_of(project="fin")})
    words = *CHECK[1:], "--base", "main"
    document = report(root, "check", *words, expect=1)
    assert hurt(document) == dict.fromkeys(["far", "m", "report"], "affected")
    assert waiting(document) == ["far", "fin"]
    for consumer in ("far", "fin"):
        dcg(root, "approve", *words, "--consumer", consumer, "--reason", "Agreed")
    dcg(root, "check", *words)


def test_a_missing_manifest_of_another_project_never_passes(tmp_path):
    sides = {"base.json": manifest_of(guarded("a", "b")), "head.json": manifest_of(guarded("b"))}
    root = make_project(tmp_path, sides | {"dcg.yml": "impact: {manifests: [gone.json]}"})
    assert "gone.json" in dcg(root, *CHECK, expect=2).output


def test_moving_latest_names_only_the_unpinned_readers_of_what_differs(tmp_path):
    def side(latest):
        parents = [f"model.shop.t.v{latest}"]
        return manifest_of(
            guarded("a", "b", version=1, latest=latest, deprecation_date="2999-01-01T00:00:00Z"),
            guarded("b", version=2, latest=latest),
            model("breaks", "select a from {{ ref('t') }}", parents=parents),
            model("moves", "select b from {{ ref('t') }}", parents=parents),
            model("pinned", "select a from {{ ref('t', v=1) }}"),
        )

    document = report(write_files(tmp_path, {"base.json": side(1), "head.json": side(2)}), *CHECK)
    assert "latest-version-moved" in rules(document, "warning")
    assert hurt(document) == {"breaks": "affected"}


def test_hundreds_of_readers_keep_the_comment_and_its_graph_small(tmp_path):
    readers = [model(f"m{n}", "select a from {{ ref('t') }}") for n in range(200)]
    readers += (node("exposure", f"e{n}", f"model.shop.m{n}") for n in range(200))
    sides = {"base.json": guarded("a", "b"), "head.json": guarded("b")}
    write_files(tmp_path, {name: manifest_of(table, *readers) for name, table in sides.items()})
    comment = dcg(tmp_path, *CHECK, "--format", "markdown", expect=1).output
    assert "**Affected: 200 models. May be affected: 200 exposures.**" in comment
    assert "and 386 more" in comment
    assert len(comment) < 4000
    assert len(hurt(json.loads(dcg(tmp_path, *CHECK, "--format", "json", expect=1).output))) == 400
