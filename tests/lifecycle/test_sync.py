"""`dcg sync`, which needs no dbt. The adoption suite builds what it writes."""

import pytest

from tests.support.projects import commit_all, dcg, git, make_project, snapshot, write_files

QUERY = "select cast(1 as bigint) as id, MORE'a' as note from {{ ref('parent') }}"
CONTRACTS = {
    "dcs": """
        dataContractSpecification: 1.2.1
        id: orders
        info: {title: Orders, version: 1.2.3}
        models:
          orders:
            fields:
              id:  # the key
                type: bigint
              # free text
              note:
                type: text
        """,
    "odcs": """
        apiVersion: v3.0.2
        kind: DataContract
        id: orders
        version: 1.2.3
        status: active
        schema:
          - name: orders
            properties:
              - name: id  # the key
                physicalType: bigint
              # free text
              - name: note
                physicalType: varchar
        """,
}
CONTRACT, MODEL, YAML = "contracts/orders.yaml", "models/orders.sql", "models/orders.yml"


@pytest.fixture(params=CONTRACTS)
def root(tmp_path, request):
    files = {CONTRACT: CONTRACTS[request.param], MODEL: QUERY.replace("MORE", "")}
    parent = "select cast(1 as decimal(9,2)) as price, mystery() as odd"
    dcg(make_project(tmp_path, files | {"models/parent.sql": parent}), "generate")
    commit_all(tmp_path)
    return tmp_path


def gains(root, item):
    return write_files(root, {MODEL: QUERY.replace("MORE", f"{item}, ")})


@pytest.mark.parametrize(
    ("item", "data_type"),
    [
        ("price", "decimal(9,2)"),
        ("max(price) over () as price", "decimal(9,2)"),
        ("count(*) over () as price", "bigint"),
        ("case when odd then 'x' end as price", "varchar"),
        ("odd is null as price", "boolean"),
        ("cast(odd as integer[]) as price", "integer[]"),
    ],
)
def test_a_new_column_goes_in_its_place_with_its_type(root, item, data_type):
    before = (root / CONTRACT).read_text()
    assert f"gains price, of type {data_type}" in dcg(gains(root, item), "sync").stdout
    after = (root / CONTRACT).read_text()
    kept = iter(after.replace("1.3.0", "1.2.3").splitlines())
    assert "1.3.0" in after and all(line in kept for line in before.splitlines())
    assert after.index("the key") < after.index("price") < after.index("free text")
    assert data_type in (root / YAML).read_text()
    dcg(root, "lint")
    dcg(root, "check", "--contracts-only")


def test_it_asks_for_a_type_that_nothing_tells_and_raises_the_version_once(root):
    before = snapshot(gains(root, "price * 2 as twice"))
    assert "--type orders.twice=TYPE" in dcg(root, "sync", expect=2).stderr
    assert (
        "no new column"
        in dcg(root, "sync", "--type=twize=int", "--type=twice=int", expect=2).stderr
    )
    assert snapshot(root) == before
    dcg(root, "sync", "orders", "--type=twice=double")
    dcg(gains(root, "price * 2 as twice, price"), "sync")
    assert "1.3.0" in (root / CONTRACT).read_text()


def test_a_column_in_the_yaml_gives_its_type_and_its_words(root):
    mine = "          - name: odd\n            data_type: date\n            description: Mine.\n"
    text = (gains(root, "odd") / YAML).read_text()
    (root / YAML).write_text(
        text.replace("          - name: note", mine + "          - name: note")
    )
    assert "gains odd, of type date" in dcg(root, "sync").stdout
    assert "Mine." in (root / CONTRACT).read_text() and mine in (root / YAML).read_text()


@pytest.mark.parametrize(
    "edits",
    [
        [(MODEL, "as note", "as remark")],
        [(MODEL, "cast(1 as bigint)", "'1'")],
        [(MODEL, "note", "remark"), (CONTRACT, "note", "remark")],
    ],
)
def test_it_never_writes_a_break(root, edits):
    for path, old, new in edits:
        (root / path).write_text((root / path).read_text().replace(old, new))
    before = snapshot(root)
    assert "`dcg migrate orders`" in dcg(root, "sync", expect=1).stdout
    assert snapshot(root) == before


def test_a_name_is_spelled_as_its_alias_and_a_star_hands_it_on(root):
    star = (root / CONTRACT).read_text().replace("orders", "star")
    write_files(
        root, {"contracts/star.yaml": star, "models/star.sql": "select * from {{ ref('orders') }}"}
    )
    dcg(root, "generate")
    said = dcg(gains(root, "cast('TOTAL' as date) as Total /* total */"), "sync").stdout
    assert "orders.v1 gains Total, of type date" in said and "star.v1 gains Total" in said


def test_a_column_that_this_branch_added_is_no_break(root):
    dcg(gains(root, "1 as typo"), "sync")
    said = dcg(gains(root, "1 as fixed"), "sync", expect=2).stderr
    assert "new on this branch" in said and "migrate" not in said


def test_a_type_that_the_query_contradicts_is_not_written(root):
    before = snapshot(gains(root, "cast(1 as bigint) as z"))
    assert "the query gives bigint" in dcg(root, "sync", "--type=z=varchar", expect=2).stderr
    assert snapshot(root) == before


def test_a_placeholder_elsewhere_does_not_stop_it(root):
    other = (root / CONTRACT).read_text().replace("orders", "other")
    write_files(root, {"contracts/other.yaml": other, "models/other.sql": "select 1 as nothing"})
    dcg(root, "generate")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "Add a placeholder")
    result = dcg(gains(root, "price"), "sync")
    assert "gains price" in result.stdout and "other.v1: passed over" in result.stderr
