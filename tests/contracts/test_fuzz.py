"""Damaged contracts get a result or a located error, never a crash.

`DCG_FUZZ_RUNS=50000 pytest tests/contracts/test_fuzz.py` looks for longer.
"""

import json
import os
import random
from contextlib import suppress

import pytest
import yaml

from dbt_contracts_gen.adapters import all_adapters
from dbt_contracts_gen.contracts.formats.refs import HINTS
from dbt_contracts_gen.contracts.reading import load_contract_file
from dbt_contracts_gen.contracts.schema import schema_findings
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.files import EmptyFolder
from dbt_contracts_gen.yamlio.loading import load_yaml
from tests.contracts.test_reading import DCS, ODCS
from tests.support.contracts import Memory, dcs
from tests.support.projects import CORPUS, EMPTY_PROJECT, SAMPLE
from tests.warehouse.promise_cases import CASES

RUNS = int(os.environ.get("DCG_FUZZ_RUNS", 300))
FILE = "contracts/c.yaml"
FILES = [*sorted(SAMPLE.glob("contracts/*.yaml")), *sorted(CORPUS.glob("*cs/*.yaml"))]
TEXTS = [DCS, ODCS] + [path.read_text("utf-8") for path in FILES if path.stat().st_size < 12_000]
TEXTS += [
    json.dumps(dcs(case.fields or {"value": case.value}, **case.model)) for case in CASES.values()
]
ODD = [
    *(
        None,
        True,
        0,
        -1,
        1.5,
        1e300,
        10**30,
        "",
        " ",
        ".",
        "a.b.c",
        "é😀",
        "\n",
        "\x00",
        "[]",
        "{}",
    ),
    *("{{ x }}", "ref('a')", "../x", "#", "#/models", "NaN", "9999-99-99", "P9999999999Y", "1e999"),
    *("array<", "struct<a b>", "decimal(0,9)", "varchar(0)", "map", "date", "json", "(", "\\", "%"),
    *(
        [],
        [None],
        [[1]],
        [{}],
        ["a", 1],
        {},
        {"a": None},
        {"type": "array"},
        {"dbt": {"audit": True}},
    ),
]
BYTES = [
    b"\t",
    b"\r",
    b":",
    b"- ",
    b"&a ",
    b"*a",
    b"<<: ",
    b"!!binary ",
    b"? ",
    b"\xff",
    b"'",
    b"|",
    b"#",
]


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def change_values(text, chance):
    document = json.loads(json.dumps(load_yaml(text, FILE, HINTS)))
    for _ in range(chance.randint(1, 3)):
        found = list(places(document))
        (holder, key), (other, other_key) = chance.choice(found), chance.choice(found)
        value = json.loads(json.dumps(chance.choice([chance.choice(ODD), other[other_key]])))
        if isinstance(holder, dict) and chance.random() < 0.4:
            key = str(other_key if chance.random() < 0.7 else chance.choice(ODD))
        holder[key] = value
    return json.dumps(document).encode()


def change_bytes(text, chance):
    data = text.encode()
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        data = data[:at] + chance.choice(BYTES) + data[at + chance.choice([0, 1, 9, 200]) :]
    return data


@pytest.mark.parametrize("damage", [change_values, change_bytes])
def test_damage_never_crashes_generate_or_makes_it_write_bad_yaml(damage):
    generated = 0
    for seed in range(RUNS):
        chance = random.Random(seed)
        tree = Memory(EMPTY_PROJECT | {FILE: damage(chance.choice(TEXTS), chance)})
        settings = Settings(adapter=chance.choice(all_adapters()).name, dbt_version="1.11")
        with suppress(DcgError):
            if loaded := load_contract_file(tree, FILE):
                schema_findings(loaded)
        try:
            changes = Project(tree, EmptyFolder(), given_settings=settings).plan().changes
        except DcgError as error:
            assert error.cause and error.fix, seed
            continue
        generated += 1
        for change in changes:
            assert not change.path.startswith(("/", "..")), seed
            if change.path.endswith(".yml"):
                assert yaml.load(change.after, yaml.CSafeLoader), seed
    assert RUNS / 10 < generated < RUNS
