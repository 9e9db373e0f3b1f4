"""Guarantees in plain words, the same in every message and page.

Fingerprints are made from `describe`, so rewording it makes users' waivers lapse.
"""

from collections.abc import Iterable
from textwrap import shorten

from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.durations import format_duration


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(values: Iterable[p.Value]) -> str:
    return ", ".join("null" if value is None else str(value) for value in values)


def describe(guarantee: p.Guarantee) -> str:
    subject = ", ".join(map(p.dotted, p.columns_of(guarantee)))
    match guarantee:
        case p.NotNull():
            return f"{subject} is never null"
        case p.Unique(columns):
            return f"{subject} {'is unique' if len(columns) == 1 else 'are unique together'}"
        case p.PrimaryKey():
            return f"the primary key is {subject}"
        case p.Reference(_, to_model, to_columns):
            return f"{subject} refers to {to_model}({', '.join(to_columns)})"
        case p.AllowedValues(_, values):
            return f"{subject} is one of {listed(values)}"
        case p.Pattern(_, pattern):
            return f"{subject} matches {pattern}"
        case p.Format(_, name):
            return f"{subject} has the format {name}"
        case p.Length(_, minimum, maximum):
            sides = ((">=", minimum), ("<=", maximum))
            bounds = " and ".join(f"{sign} {size}" for sign, size in sides if size is not None)
            return f"the length of {subject} is {bounds}"
        case p.Range(_, interval):
            return f"{subject} {interval}"
        case p.MultipleOf() | p.UniqueItems():
            return describe(p.as_keyword(guarantee))
        case p.RowRule(expression):
            return _one_line(expression)
        case p.Metric():
            return _describe_metric(guarantee, subject)
        case p.SqlCheck(query, threshold):
            return f"`{_one_line(query)}` {threshold}"
        case p.Freshness(_, max_age):
            return f"the newest {subject} is at most {format_duration(max_age)} old"
        case p.Retention(_, max_age):
            return f"the oldest {subject} is at most {format_duration(max_age)} old"
        case p.Latency(_, since, limit):
            return f"{subject} is at most {format_duration(limit)} after {p.dotted(since)}"
        case p.Opaque(kind, detail):
            return f"{kind}{f' on {subject}' if subject else ''}: {_one_line(detail)}"


def _describe_metric(metric: p.Metric, subject: str) -> str:
    words = metric.metric.value.replace("_", " ")
    if subject:
        words += f" in {subject}"
    if metric.window:
        words += f" over the last {format_duration(metric.window)}"
    return f"{words} {metric.threshold}{' percent' if metric.percent else ''}"


def _one_line(text: str) -> str:
    return shorten(text, 120, placeholder=" ...")
