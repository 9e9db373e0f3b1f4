"""One guarantee implies another exactly when it lets through nothing that the other refuses."""

from datetime import timedelta
from decimal import Decimal
from itertools import product

import pytest

from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.compare.governance import NeedUnmet
from dbt_contracts_gen.compare.implication import implies
from dbt_contracts_gen.compare.types import compare_types
from dbt_contracts_gen.model import promises as p

A, B = ("a",), ("b",)
HALVES = [Decimal(n) / 2 for n in range(-2, 12)]
SIDES = [(None, False), *product(map(Decimal, (1, 2, 4)), (False, True))]


def holds(interval, value):
    low, high = interval.minimum, interval.maximum
    above = low is None or (value > low if interval.exclusive_minimum else value >= low)
    return above and (
        high is None or (value < high if interval.exclusive_maximum else value <= high)
    )


def passing(threshold, values):
    return {value for value in values if holds(threshold.interval, value) != threshold.outside}


INTERVALS = [
    interval
    for (low, above), (high, below) in product(SIDES, SIDES)
    if (interval := p.Interval(low, high, above, below)) != p.Interval()
    and any(holds(interval, value) for value in HALVES)
]
INSIDE = [p.Threshold(interval) for interval in INTERVALS]
OUTSIDE = [p.Threshold(i, outside=True) for i in INTERVALS if None not in (i.minimum, i.maximum)]


def dated(interval):
    low, high = (b and f"2024-01-0{b}" for b in (interval.minimum, interval.maximum))
    return p.Range(A, p.Interval(low, high, interval.exclusive_minimum, interval.exclusive_maximum))


def metric(threshold, **more):
    return p.Metric(p.MetricName.NULL_VALUES, threshold, (A,), **more)


@pytest.mark.parametrize(
    ("guarantee", "thresholds", "values"),
    [
        (lambda t: p.Range(A, t.interval), INSIDE, HALVES),
        (lambda t: dated(t.interval), INSIDE, HALVES),
        (lambda t: p.SqlCheck("select 1", t), INSIDE + OUTSIDE, HALVES),
        (lambda t: metric(t, percent=True), INSIDE, HALVES[2:]),
        (metric, INSIDE, range(7)),
    ],
)
def test_every_pair_of_limits(guarantee, thresholds, values):
    possible = [threshold for threshold in thresholds if passing(threshold, values)]
    for strong, weak in product(possible, possible):
        expected = passing(strong, values) <= passing(weak, values)
        assert implies(guarantee(strong), guarantee(weak)) == expected, (strong, weak)


def allowed(*values):
    return p.AllowedValues(A, values)


def few(name, **more):
    return p.Metric(name, p.Threshold(p.Interval(maximum=Decimal(5))), (A,), **more)


def between(low, high):
    return p.Range(A, p.Interval(low, high))


@pytest.mark.parametrize(
    ("strong", "weak"),
    [
        (p.Unique((A,)), p.Unique((A, B))),
        (allowed("x"), allowed("y", "x")),
        (allowed("1", "2"), between(Decimal(1), Decimal(2))),
        (allowed("1"), between(None, Decimal(2))),
        (allowed("2024-01-02"), between("2024-01-01", None)),
        (allowed("x", "xy"), p.Length(A, 1, 2)),
        (p.Length(A, 1, 2), p.Length(A, None, 2)),
        (between("now", "later"), between("now", None)),
        (p.Length(A, 1, 2), p.Length(A, 1, None)),
        (p.Freshness("a", timedelta(hours=1)), p.Freshness("a", timedelta(hours=2))),
        (p.NotNull(A), few(p.MetricName.NULL_VALUES)),
        (p.Unique((A,)), few(p.MetricName.DUPLICATE_VALUES)),
        (allowed("x"), few(p.MetricName.INVALID_VALUES, values=("x",))),
        (p.RowRule("a > b"), p.RowRule("a >= b")),
    ],
)
def test_the_stronger_implies_the_weaker_and_not_the_reverse(strong, weak):
    assert implies(strong, weak)
    assert not implies(weak, strong)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (p.Unique((A, B)), p.Unique((B, A))),
        (allowed("x", "y"), allowed("y", "x")),
        (between("2024-01-01", None), between("2024-01-01T00:00:00Z", None)),
        (p.Opaque("k", "a  b"), p.Opaque("k", "a b")),
        (p.Reference(A, "m", A, "1"), p.Reference(A, "m", B, "2")),
    ],
)
def test_two_spellings_imply_each_other(one, other):
    assert implies(one, other)
    assert implies(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (allowed("1", "9"), between(Decimal(1), Decimal(2))),
        (allowed("x", "xyz"), p.Length(A, 1, 2)),
        (between("2024-01-01", None), between("soon", None)),
        (between("now", None), p.Range(A, p.Interval("later", exclusive_minimum=True))),
        (p.NotNull(A), few(p.MetricName.DUPLICATE_VALUES)),
        (p.NotNull(B), few(p.MetricName.NULL_VALUES)),
        (p.Unique((A,)), few(p.MetricName.MISSING_VALUES)),
        (allowed("z"), few(p.MetricName.INVALID_VALUES, values=("x",))),
        (allowed("x"), few(p.MetricName.INVALID_VALUES, values=("x",), pattern="y")),
        (few(p.MetricName.NULL_VALUES), few(p.MetricName.MISSING_VALUES)),
        (p.Opaque("k", "a"), p.Opaque("j", "a")),
        (p.Reference(A, "m", A), p.Reference(A, "m", B)),
        (p.RowRule("c OR a > b"), p.RowRule("c OR a >= b")),
    ],
)
def test_neither_implies_the_other(one, other):
    assert not implies(one, other)
    assert not implies(other, one)


@pytest.mark.parametrize(
    ("old", "new", "shift"),
    [
        ("char(3)", "char(3)", "same"),
        ("char(3)", "varchar(3)", "same"),
        ("varchar(3)", "char(3)", "retyped"),
        ("int", "uint64", "narrowed"),
        ("uint32", "bigint", "widened"),
        ("uint32", "int", "narrowed"),
        ("real", "double", "widened"),
        ("numeric", "numeric(38,9)", "narrowed"),
        ("numeric(9,2)", "numeric(9,4)", "narrowed"),
        ("numeric(9,2)", "numeric(11,4)", "widened"),
        ("timestamp", "timestamp(3)", "narrowed"),
        ("varchar(3)", "text", "lengthened"),
    ],
)
def test_type_shifts(old, new, shift):
    assert compare_types(parse_type(old, None), parse_type(new, None)).value == shift


@pytest.mark.parametrize(
    ("now", "before", "is_no_wider"),
    [
        (Decimal(2), Decimal(2), True),
        (Decimal(3), Decimal(2), False),
        (frozenset("a"), frozenset("a"), True),
        (frozenset("ab"), frozenset("a"), False),
        (Decimal(2), None, True),
        (None, Decimal(2), False),
    ],
)
def test_a_consumers_gap_counts_as_new_only_when_it_widens(now, before, is_no_wider):
    facts = dict.fromkeys(("model", "at", "consumer", "need", "needed", "promised"))
    assert NeedUnmet(size=now, **facts).is_within(NeedUnmet(size=before, **facts)) is is_no_wider
