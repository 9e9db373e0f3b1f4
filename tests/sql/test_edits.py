"""Each case of edits.yaml gets its answer, and running both sides shows that answer to be true."""

import random
import re
from collections import Counter
from pathlib import Path

import duckdb
import jinja2
import pytest
import yaml

from tests.sql.projects import answer, graph, verdict_of

FILE = yaml.safe_load((Path(__file__).parent / "edits.yaml").read_text("utf-8"))
SOURCES, CASES = FILE["sources"], FILE["cases"]
CELLS = {
    "integer": [*range(1, 12)],
    "bigint": [0, 0, 1, 150, 300, -20, 9000],
    "varchar": ["open", "Open", "paid", "gold", "x"],
    "timestamp": ["2024-01-01 10:00:00", "2024-01-01 11:00:00", "2025-03-04 00:00:00"],
    "boolean": [False, False, False, True],
}


@pytest.fixture(scope="module")
def database():
    chance, database = random.Random(3), duckdb.connect(config={"threads": 1})
    for (table, columns), size in zip(SOURCES.items(), (60, 9, 16), strict=True):
        database.execute(f"create table {table} ({', '.join(map(' '.join, columns.items()))})")
        rows = [
            [chance.choice([*CELLS[kind], None]) for kind in columns.values()] for _ in range(size)
        ]
        database.executemany(f"insert into {table} values ({', '.join('?' * len(columns))})", rows)
    return database


def sides(case):
    before = {"staging": FILE["staging"], **case.get("models", {}), "mart": case["mart"]}
    after = case.get("new", {}) | before | {"mart": case.get("to", case["mart"])}
    for name in before.keys() & case.keys() - {"mart"}:
        assert case[name][0] in before[name]
        after[name] = before[name].replace(*case[name])
    return before, after


def result(database, models):
    def sql(name):
        text = jinja2.Template(models[name]).render()
        return re.sub(r"@(\w+)", lambda found: view(found[1]), text)

    def view(name):
        if name not in SOURCES:
            database.execute(f'create or replace view "{name}" as {sql(name)}')
        return f'"{name}"'

    found = database.sql(sql("mart"))
    names = [name.lower() for name in found.columns]
    rows = [dict(zip(names, map(repr, row), strict=True)) for row in found.fetchall()]
    return dict(zip(names, map(str, found.types), strict=True)), rows


def truth(database, before, after):
    types, was = result(database, before)
    try:
        new_types, now = result(database, after)
    except duckdb.BinderException:
        return "breaks"
    key = next(iter(types))

    def differs(name):
        old, new = (Counter((row[key], row[name]) for row in rows) for rows in (was, now))
        return old != new

    if types != new_types:
        return "breaks"
    return "rows" if differs(key) else sorted(filter(differs, types)) or "same"


@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_the_true_one(database, name):
    case, (before, after) = CASES[name], sides(CASES[name])
    assert truth(database, before, after) == case["is"]
    promised = result(database, before)[0]
    for sources in (SOURCES, {table: {} for table in SOURCES}):
        said = answer(verdict_of(graph(before, sources, promised), graph(after, sources, promised)))
        if sources is SOURCES or not case.get("declared"):
            assert said == case.get("said", case["is"])
        else:
            assert said != "same" or case["is"] == "same"
