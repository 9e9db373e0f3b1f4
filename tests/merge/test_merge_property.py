"""Random hand-written files, in random layouts, through a random life of their contract."""

from random import Random

import yaml
from hypothesis import given
from hypothesis import strategies as st

from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.files import EmptyFolder
from dbt_contracts_gen.system.pending import PendingTree
from tests.merge.layouts import Layout
from tests.merge.orders import FIELDS, SCHEMA, SQL, contract

SETTINGS = Settings(adapter="duckdb", dbt_version="1.11")
OWN_TESTS = [
    "unique",
    "not_null",
    {"not_null": {"config": {"where": "id > {{ var('low', 0) }}"}}},
    {"positive": {"name": "my_own", "arguments": {"strict": True}}},
    {"test_name": "accepted_values", "values": ["paid", "open"]},
]


class NoFiles:
    def read(self, path):
        return None

    def files_under(self, path):
        return []

    def holds(self, path):
        return True


def some(random, data, keep=()):
    keys = [key for key in data if key in keep or random.random() < 0.5]
    return {key: data[key] for key in random.sample(keys, len(keys))}


def hand_written(random, name):
    def tests():
        return {random.choice(["tests", "data_tests"]): random.sample(OWN_TESTS, 2)}

    def column(name):
        said = {"name": name, "description": "{{ doc('x') }}", "policy_tags": ["secret"]}
        said |= {"config": {"meta": {"steward": "ops"}}, "constraints": [{"type": "not_null"}]}
        return some(random, said | tests(), ["name"])

    meta = {"meta": {"tier": 1, "owner": "ops"}}
    config = {"config": some(random, {"materialized": "table", "tags": ["mine"]})}
    names = random.sample([*FIELDS, "legacy"], random.randint(0, 3))
    said = {"name": name, "description": "Mine,\non two lines.\n", "docs": {"show": True}}
    said |= {"columns": [column(name) for name in names], **tests()}
    said |= meta | config if random.random() < 0.5 else {"config": config["config"] | meta}
    said["constraints"] = [{"type": "check", "expression": "id > 0"}]
    return some(random, said, ["name"])


def random_contract(random, version):
    names = ["id", *random.sample(["status", "amount"], random.randint(0, 2))]
    fields = {
        name: some(random, FIELDS[name], ["type"]) for name in random.sample(names, len(names))
    }
    rules = {"rules": [{"expression": "id < 100"}]} if random.random() < 0.5 else {}
    return contract(
        fields, version=f"{version or 1}.0.0", keys=rules | {"versioned": bool(version)}
    )


def contains(whole, part):
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(contains(whole.get(k), v) for k, v in part.items())
    if isinstance(part, list):
        rest = iter(whole or [])
        return all(any(contains(found, item) for found in rest) for item in part)
    return whole == part


def pruned(data):
    """Without empty containers, which say nothing."""
    if isinstance(data, dict):
        items = ((key, pruned(value)) for key, value in data.items())
        return {key: value for key, value in items if value not in ({}, [])}
    return [pruned(item) for item in data] if isinstance(data, list) else data


def check_one_life(seed):
    random = Random(seed)
    layout = Layout(random)
    mine = hand_written(random, "orders")
    others = [hand_written(random, name) for name in ("first", "last")]
    above, inside, below = (
        layout.item(None, model, layout.list_indent) for model in (others[0], mine, others[1])
    )
    below += layout.mapping({"semantic_models": [{"name": "orders", "model": "ref('orders')"}]}, 0)
    before = layout.saved(f"version: 2\nmodels:\n{above}{inside}{below}")
    newline = "\r\n" if b"\r" in before else "\n"
    start, end = (text.replace("\n", newline).encode() for text in (f"models:\n{above}", below))
    head, tail = before[: before.index(start) + len(start)], before[before.rindex(end) :]

    tree = PendingTree(NoFiles())
    for path, content in {"dbt_project.yml": "name: shop", "models/orders.sql": SQL}.items():
        tree.write(path, content)
    tree.write(SCHEMA, before)
    tree.write("contracts/other.yaml", contract(name="other"))
    lives = [[None], [1], [1], [1, 2]]
    for versions in [*(random.choice(lives) for _ in range(3)), []]:
        for version in (None, 1, 2):
            tree.delete(f"contracts/v{version}.yaml")
        for version in versions:
            tree.write(f"contracts/v{version}.yaml", random_contract(random, version))
        plan = Project(tree, EmptyFolder(), given_settings=SETTINGS).plan()
        tree.include(plan.changes)
        after = tree.read(SCHEMA)
        assert after.startswith(head) and after.endswith(tail)
        assert all(c.encode() in after for c in layout.comments if c.encode() in before)
        merged = yaml.load(after, yaml.CSafeLoader)["models"][1]
        assert contains(merged, pruned(mine))
        assert not [f for f in plan.findings if f.rule in ("hand-edit", "text-commented-out")]
        assert Project(tree, EmptyFolder(), given_settings=SETTINGS).plan().changes == ()
    assert pruned(merged) == pruned(mine)


@given(st.integers(0, 2**32))
def test_only_our_part_of_our_entry_ever_changes_and_a_second_run_changes_nothing(seed):
    check_one_life(seed)
