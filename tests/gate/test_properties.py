"""What holds for any model: silence when nothing changes, and a block for any break."""

import copy
import json
from datetime import date
from itertools import permutations

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbt_contracts_gen.compare.implication import implies
from dbt_contracts_gen.compare.models import diff_models
from dbt_contracts_gen.dbt_project.manifest import decode_manifest
from dbt_contracts_gen.dbt_project.manifest_interfaces import interfaces
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, judge
from tests.gate.manifests import column, generic, manifest, model

SPELLINGS = (
    ("bigint", "INT8", "long"),
    ("integer", "int", "INT4"),
    ("varchar", "TEXT", "string"),
    ("decimal(12,2)", "NUMERIC( 12 , 2 )"),
    ("timestamptz", "timestamp with time zone"),
    ("struct(a int, b text[])", "STRUCT(a INTEGER, b VARCHAR[])"),
)
PROMISES = ("not_null", "unique", "values", "bound")
NAMES = st.from_regex(r"c_[a-z]{1,6}", fullmatch=True)
COLUMN = st.tuples(st.sampled_from(SPELLINGS), st.sets(st.sampled_from(PROMISES)))
TABLES = st.dictionaries(NAMES, COLUMN, min_size=1, max_size=6)


def spelled(table, random):
    """One of the many manifests that say the same."""
    columns, constraints, tests = [], [], []
    for name, (types, promises) in random.sample(sorted(table.items()), len(table)):
        own = column(random.choice([name, name.upper()]), random.choice(types))
        for promise in sorted(promises):
            values = random.sample(["x", "y"], 2)
            constraint, test = {
                "not_null": ({"type": "not_null"}, generic("not_null", name)),
                "unique": ({"type": "unique"}, generic("unique", name)),
                "values": (
                    {"type": "check", "expression": f"{name} in {tuple(values)}"},
                    generic("accepted_values", name, values=values),
                ),
                "bound": (
                    {"type": "check", "expression": f"(0 <= {name})"},
                    generic("accepted_range", name, min_value=0),
                ),
            }[promise]
            ways = [
                (own["constraints"], constraint),
                (constraints, constraint | {"columns": [name]}),
                (tests, test),
            ]
            for place, item in random.sample(ways, random.randint(1, 3)):
                place.append(item)
        columns.append(own)
    return manifest(model(*columns, constraints=constraints), *tests)


def findings(base, head):
    sides = (interfaces(decode_manifest(json.dumps(side).encode(), "m")) for side in (base, head))
    return judge(diff_models(*sides, "duckdb"), Context(date(2030, 1, 1)))


@given(TABLES, st.randoms())
def test_respelling_and_reordering_are_silent(table, random):
    one = spelled(table, random)
    assert findings(one, one) == findings(one, spelled(table, random)) == ()


@given(TABLES, st.randoms())
def test_any_break_is_caught_once_and_on_its_column(table, random):
    name = random.choice(sorted(table))
    types, promises = table[name]
    others = {key: value for key, value in table.items() if key != name} | {"added": (types, set())}
    breaks = [others, others | {name: (("boolean",), promises)}]
    breaks += (others | {name: (types, promises - {promise})} for promise in sorted(promises))
    found = findings(spelled(table, random), spelled(random.choice(breaks), random))
    assert [f.column.lower() for f in found if f.severity is Severity.ERROR] == [name]


BOUNDS = st.none() | st.integers(-2, 2).map(p.Decimal)
INTERVALS = st.builds(p.Interval, BOUNDS, BOUNDS, st.booleans(), st.booleans())
POINTS = [p.Decimal(half) / 2 for half in range(-6, 7)]


def allowed(threshold):
    low, high = threshold.interval.minimum, threshold.interval.maximum
    inside = {
        point
        for point in POINTS
        if (
            low is None
            or point > low
            or (point == low and not threshold.interval.exclusive_minimum)
        )
        and (
            high is None
            or point < high
            or (point == high and not threshold.interval.exclusive_maximum)
        )
    }
    return set(POINTS) - inside if threshold.outside else inside


@given(st.lists(st.builds(p.Threshold, INTERVALS, st.booleans()), min_size=8, max_size=8))
def test_a_threshold_implies_another_only_if_it_allows_no_more(thresholds):
    for one in thresholds:
        for other in thresholds:
            said = implies(p.SqlCheck("q", one), p.SqlCheck("q", other))
            truth = allowed(one) <= allowed(other)
            assert truth or not said
            if allowed(one) and not one.outside and len(allowed(other)) < len(POINTS):
                assert said == truth


ATOMS = st.builds(
    str.format,
    st.sampled_from(
        [
            *(f"{{0}} {sign} {{1}}" for sign in ("<", "<=", ">", ">=", "=", "<>")),
            "{1} < {0}",
            "{0} between {1} and 2",
            "{0} in ({1}, 2)",
            "{0} not in ({1}, 0)",
            "{0} is null",
            "{0} is not null",
        ]
    ),
    st.sampled_from("ab"),
    st.sampled_from(["-1", "0", "1", "1.5", "b"]),
)
JOINS = st.sampled_from(["({}) and ({})", "({}) or ({})", "not ({})"])
CONDITIONS = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, JOINS, inner, inner), max_leaves=3
)


@pytest.fixture(scope="module")
def rows_passing():
    with duckdb.connect() as database:
        values = "unnest([null, -2, -1, 0, 1, 2, 3])"
        database.execute(f"create table t as from (select {values} a), (select {values} b)")
        yield lambda check: set(database.execute(f"from t where ({check}) is not false").fetchall())


@given(st.lists(CONDITIONS, min_size=4, max_size=4))
def test_a_changed_check_passes_only_if_the_database_lets_no_new_row_in(rows_passing, checks):
    def side(check):
        constraint = {"type": "check", "expression": check}
        return manifest(model(column("a"), column("b"), constraints=[constraint]))

    for old, new in permutations([*checks, f"({checks[0]}) and ({checks[1]})"], 2):
        rules = {
            f.rule
            for f in findings(side(old), side(new))
            if f.severity is Severity.ERROR or "added" in f.rule
        }
        assert rules - {"guarantee-added"} or rows_passing(new) <= rows_passing(old), (old, new)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


@given(TABLES, st.randoms(), JSON)
def test_a_damaged_manifest_gives_findings_or_one_clear_error(table, random, junk):
    base = spelled(table, random)
    head = copy.deepcopy(base)
    holder, key = random.choice(list(places(head)))
    holder[key] = junk
    try:
        assert all(finding.message for finding in findings(base, head) + findings(head, base))
    except DcgError as error:
        assert error.fix
