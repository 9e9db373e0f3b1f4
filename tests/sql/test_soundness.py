"""Whatever the SQL reader calls the same gives the same results on DuckDB.

Set DCG_SQL_PAIRS=20000 for the long run. `pytest -s` prints the counts.
"""

import os
import random
import re
from collections import Counter

import duckdb
import pytest

from tests.sql.projects import answer, graph, verdict_of
from tests.sql.random_queries import NAMES, TABLES, Maker, Writer
from tests.sql.random_rewrites import rewritten

PAIRS = int(os.environ.get("DCG_SQL_PAIRS", 600))
SHARES = 4
PROMISED = dict.fromkeys(NAMES)


def databases():
    chance = random.Random(1)
    for size in (9, 14, 1):
        database = duckdb.connect(config={"threads": 1})
        for table in TABLES:
            rows = [[chance.choice((None, 0, 1, 1, 2, 2, 3)) for _ in NAMES] for _ in range(size)]
            database.execute(f"create table {table} (a bigint, b bigint, c bigint)")
            database.executemany(f"insert into {table} values (?, ?, ?)", rows + rows[:1])
        yield database


def as_one_query(models, name="mart"):
    def source(found):
        return found[1] if found[1] in TABLES else f"({as_one_query(models, found[1])})"

    return re.sub(r"@(\w+)", source, models[name])


def results(database, models):
    found = database.execute(as_one_query(models))
    names = [column[0] for column in found.description]
    rows = [dict(zip(names, row, strict=True)) for row in found.fetchall()]
    return rows if sorted(names) == list(NAMES) else None


def differ(before, after, names):
    was, now = (
        Counter(tuple(row[name] for name in names) for row in rows) for rows in (before, after)
    )
    return was != now


def outcome(seed, engines):
    """None if either query does not run."""
    maker = Maker(random.Random(seed))
    query = maker.query(maker.pick((1, 1, 2, 2, 3)))
    sides = [Writer(one).models for one in (query, rewritten(query, maker))]
    try:
        found = [[results(engine, side) for side in sides] for engine in engines]
    except duckdb.Error:
        return None
    if sides[0] == sides[1] or None in found[0]:
        return None
    sources = dict.fromkeys(TABLES, maker.pick(({}, dict.fromkeys(NAMES, "bigint"))))
    verdict = verdict_of(*(graph(side, sources, PROMISED) for side in sides))
    shown = f"seed {seed}:\n{sides[0]}\n{sides[1]}"
    assert not verdict.breaks, f"{verdict.breaks[0].problem}, {shown}"
    if not (verdict.rows or verdict.unread):
        kept = [name for name in NAMES if name not in verdict.values]
        assert not any(differ(*both, kept) for both in found), shown
    said = "same" if answer(verdict) == "same" else "changed"
    return said, "differ" if any(differ(*both, NAMES) for both in found) else "agree"


@pytest.mark.parametrize("share", range(SHARES))
def test_nothing_that_differs_is_called_the_same(share):
    engines, counts, seed = list(databases()), Counter(), share
    while counts.total() < PAIRS // SHARES:
        counts.update(filter(None, [outcome(seed, engines)]))
        seed += SHARES
    print(dict(counts))
    # Either would hold of a reader that never proves anything, or of rewrites that change nothing.
    assert counts["same", "agree"] > counts.total() / 4
    assert counts["changed", "differ"] > counts.total() / 8
