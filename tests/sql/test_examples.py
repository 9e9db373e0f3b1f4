"""The search for rows on which two branches differ, in its own process on real DuckDB."""

from datetime import date
from decimal import Decimal

import pytest

from dbt_contracts_gen.gate import examples as gate
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.reports.examples import example_sentence
from dbt_contracts_gen.sql.edits.verdicts import Judge
from dbt_contracts_gen.sql.examples.planning import plan_searches
from tests.sql.projects import GUARDED, graph

T, U = "source.shop.raw.t", "source.shop.raw.u"


def search(before, after, promises=None, adapter="duckdb"):
    sides = (
        graph(
            {"mart": f"select {sql}"}, {"t": {}, "u": {}}, {"id": None, "n": None}, adapter=adapter
        )
        for sql in (before, after)
    )
    judge = Judge(*sides)
    given = (promises or {}).get
    jobs = plan_searches(
        judge.comparison,
        GUARDED,
        judge.verdict(GUARDED),
        lambda key: given(key, ()),
        date.today(),
        goes_upstream=True,
    )
    return gate.run_job(jobs[0])


def sentences(outcome):
    return [example_sentence(example, "mart") for example in outcome.examples]


@pytest.mark.parametrize(
    ("condition", "cell"),
    [
        ("(cents - 300) / 100.0 * 2 >= 1234", "cents = 62000"),
        ("10 - cents >= 777", "cents = -767"),
        ("cast(sold as date) >= date '2031-05-06'", "sold = '2031-05-06"),
        ("lower(state) >= 'zebra'", "state = 'zebra'"),
    ],
)
def test_a_boundary_is_worked_back_to_its_column(condition, cell):
    before = f"id, n from @t where {condition}"
    (said,) = sentences(search(before, before.replace(">=", ">")))
    assert said.lower().startswith(f"for {cell}") and said.endswith("mart had 1 row and now has 0")


def test_a_count_that_a_query_compares_with():
    before = "id, count(*) as n from @t group by 1 having count(*) > 11"
    (example,) = search(before, before.replace(">", ">=")).examples
    assert len(example.inputs[0].rows) == 11


@pytest.mark.parametrize(
    ("before", "after", "promises"),
    [
        ("id, n from @t", "id, coalesce(n, 0) as n from @t", {T: [p.NotNull(("n",))]}),
        (
            "id, n from @t",
            "id, abs(n) as n from @t",
            {T: [p.Range(("n",), p.Interval(Decimal(0)))]},
        ),
        ("id, n from @t", "distinct id, n from @t", {T: [p.PrimaryKey(("id",))]}),
        (
            "id, n from @t",
            "id, n from @t where s is distinct from 'x'",
            {T: [p.AllowedValues(("s",), ("a", "b"))]},
        ),
        (
            "id, n from @t",
            "id, n from @t where n is distinct from id",
            {T: [p.RowRule("n > id"), p.NotNull(("n",))]},
        ),
        (
            "t.id, u.n from @t t left join @u u on u.id = t.k",
            "t.id, u.n from @t t join @u u on u.id = t.k",
            {T: [p.NotNull(("k",)), p.Reference(("k",), "raw.u", ("id",))]},
        ),
    ],
)
def test_no_example_breaks_what_an_input_promises(before, after, promises):
    assert search(before, after).examples
    outcome = search(before, after, promises)
    assert (outcome.examples, outcome.problem) == ([], None)


def test_a_null_in_a_required_column():
    promises = {GUARDED: [p.NotNull(("n",)), p.Unique((("id",),))]}
    assert sentences(search("id, coalesce(n, 0) as n from @t", "id, n from @t", promises)) == [
        "for n = null in raw.t, n was 0 and is now null",
        "for n = null in raw.t, mart no longer keeps the promise that n is never null",
    ]


def test_chance_is_no_example():
    assert not search("id, random() as n from @t", "id, random() + 0 as n from @t").examples


def test_another_warehouse_s_sql_is_translated():
    outcome = search(
        "id, safe_divide(n, d) as n from @t",
        "id, ifnull(safe_divide(n, d), 0) as n from @t",
        adapter="bigquery",
    )
    assert sentences(outcome)[0].endswith("n was null and is now 0.0")


def test_the_sql_cannot_read_a_file(tmp_path):
    (tmp_path / "secret.csv").write_text("word\nhunter\n")
    outcome = search(
        "id, n from @t", f"id, (select word from read_csv('{tmp_path}/secret.csv')) as n from @t"
    )
    assert not outcome.examples and "Permission Error" in outcome.problem


def test_a_query_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(gate, "_SECONDS_TO_KILL", 2)
    endless = (
        "id, (select sum(a.range * b.range) from range(9000000) a, range(9000000) b) as n from @t"
    )
    assert "ran for over 2 seconds" in search("id, n from @t", endless).problem


def test_a_query_cannot_take_all_the_memory():
    outcome = search(
        "id, n from @t", "id, length(list_reverse(range(900000000 + coalesce(id, 0)))) as n from @t"
    )
    assert not outcome.examples and "emory" in outcome.problem


def test_sql_for_duckdb_runs_as_it_is_written():
    before = "id, time_bucket(interval 4 hours, now(), 'UTC') > now() as late, n from @t"
    (said,) = sentences(search(before, before.replace(", n from", ", n + 1 as n from")))
    assert "n was" in said
