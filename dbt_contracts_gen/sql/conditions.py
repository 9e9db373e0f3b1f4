"""What a SQL condition guarantees, so that two spellings of it compare equal."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.model import promises as p

_MIRRORED: dict[type, type] = {
    exp.GT: exp.LT,
    exp.GTE: exp.LTE,
    exp.LT: exp.GT,
    exp.LTE: exp.GTE,
    exp.EQ: exp.EQ,
    exp.NEQ: exp.NEQ,
}
_NEGATED: dict[type, type] = {
    exp.GT: exp.LTE,
    exp.GTE: exp.LT,
    exp.LT: exp.GTE,
    exp.LTE: exp.GT,
    exp.EQ: exp.NEQ,
    exp.NEQ: exp.EQ,
}


@lru_cache(maxsize=4096)
def guarantees_in(condition: str, adapter: str | None) -> tuple[p.Guarantee, ...]:
    """One for each part of an `and`. What has no plainer meaning is a `RowRule`."""
    tree = _parse(condition, adapter)
    if tree is None:
        return (p.RowRule(" ".join(condition.split())),)
    return tuple(found for part in _conjuncts(tree) for found in _meanings(part))


@lru_cache(maxsize=4096)
def filters_in(condition: str, adapter: str | None) -> frozenset[str]:
    """The parts of a `where` condition, each in one spelling."""
    tree = _parse(condition, adapter)
    if tree is None:
        return frozenset({" ".join(condition.split())})
    return frozenset(map(_spelling, _conjuncts(tree)))


def same_query(one: str, other: str) -> bool:
    return one.split() == other.split() or _tokens(one) == _tokens(other)


def _tokens(query: str) -> list[str]:
    try:
        tokens = sqlglot.tokenize(query)
    except SqlglotError:
        return query.split()
    is_text = sqlglot.TokenType.STRING
    words = [f"'{t.text}" if t.token_type is is_text else t.text.lower() for t in tokens]
    return [word for word in words if word != ";"]


def _parse(condition: str, adapter: str | None) -> Any:
    table = find_adapter(adapter) if adapter else None
    try:
        tree = sqlglot.condition(condition, dialect=table.dialect if table else None)
        for identifier in tree.find_all(exp.Identifier):
            identifier.set("this", identifier.name.lower())
            identifier.set("quoted", not identifier.name.isidentifier())
        tree.sql()
    except (SqlglotError, RecursionError, ValueError):
        return None
    return tree


def _conjuncts(node: Any) -> Iterator[Any]:
    node = node.unnest()
    negated = node.this.unnest() if isinstance(node, exp.Not) else None
    if isinstance(node, exp.And):
        for part in node.flatten():
            yield from _conjuncts(part)
    elif isinstance(node, exp.Between):
        yield from _conjuncts(exp.GTE(this=node.this.copy(), expression=node.args["low"]))
        yield from _conjuncts(exp.LTE(this=node.this.copy(), expression=node.args["high"]))
    elif isinstance(negated, exp.In) and negated.expressions:
        for value in negated.expressions:
            yield from _conjuncts(exp.NEQ(this=negated.this.copy(), expression=value))
    elif negated and type(negated) in _NEGATED:
        opposite = _NEGATED[type(negated)]
        yield from _conjuncts(opposite(this=negated.this, expression=negated.expression))
    elif type(node) in _MIRRORED:
        left, right = node.this.unnest(), node.expression.unnest()
        if isinstance(node, exp.EQ) and left == right and _literal(left) is not None:
            return
        mirror = (_literal(left) is not None, left.sql()) > (
            _literal(right) is not None,
            right.sql(),
        )
        kind = _MIRRORED[type(node)] if mirror else type(node)
        yield kind(this=right if mirror else left, expression=left if mirror else right)
    elif node != exp.true():
        yield node


def _meanings(node: Any) -> Iterator[p.Guarantee]:
    if isinstance(node, exp.Or):
        # A comparison with null is not false, so `x is null or x > 0` says only `x > 0`.
        for guard, rest in (node.unnest_operands(), node.unnest_operands()[::-1]):
            if (column := _null_test(guard)) is None:
                continue
            found = [meaning for part in _conjuncts(rest.copy()) for meaning in _meanings(part)]
            if all(_passes_null(meaning, column) for meaning in found):
                yield from found
                return
    yield _plain_meaning(node) or p.RowRule(_spelling(node))


def _passes_null(guarantee: p.Guarantee, column: p.ColumnPath) -> bool:
    return not isinstance(guarantee, p.NotNull) and p.columns_of(guarantee) == (column,)


def _plain_meaning(node: Any) -> p.Guarantee | None:
    if column := _null_test(node, negated=True):
        return p.NotNull(column)
    if isinstance(node, exp.In) and (column := _column(node.this)):
        values = tuple(map(_literal, node.expressions))
        return p.AllowedValues(column, values) if values and None not in values else None
    value = _literal(node.expression) if type(node) in _MIRRORED else None
    if value is None or isinstance(node, exp.NEQ):
        return None
    strict = isinstance(node, exp.GT | exp.LT)
    low = None if isinstance(node, exp.LT | exp.LTE) else value
    high = None if isinstance(node, exp.GT | exp.GTE) else value
    if column := _column(node.this):
        if isinstance(node, exp.EQ):
            return p.AllowedValues(column, (value,))
        return p.Range(
            column, p.Interval(low, high, strict and high is None, strict and low is None)
        )
    column = _column(node.this.this) if isinstance(node.this, exp.Length) else None
    if column and isinstance(value, Decimal) and abs(value) < 10**12 and value == int(value):
        size = int(value)
        shortest = None if low is None else size + strict
        return p.Length(column, shortest, None if high is None else size - strict)
    return None


def _null_test(node: Any, *, negated: bool = False) -> p.ColumnPath | None:
    is_not = isinstance(node, exp.Not)
    test = node.this.unnest() if is_not else node
    if not (isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)):
        return None
    return _column(test.this) if (is_not != bool(test.args.get("negate"))) == negated else None


def _column(node: Any) -> p.ColumnPath | None:
    node = node.unnest()
    return tuple(part.name for part in node.parts) if isinstance(node, exp.Column) else None


def _literal(node: Any) -> p.Bound | None:
    node = node.unnest()
    if isinstance(node, exp.Cast) and node.this.is_string:
        node = node.this
    if node.is_string:
        return str(node.name)
    try:
        return Decimal(node.sql()) if node.is_number else None
    except InvalidOperation:
        return None


def _spelling(node: Any) -> str:
    if column := _null_test(node, negated=True):
        return f"{p.dotted(column)} IS NOT NULL"
    if isinstance(node, exp.Or):
        options = (" AND ".join(sorted(map(_spelling, _conjuncts(o)))) for o in node.flatten())
        return " OR ".join(f"({option})" for option in sorted(options))
    if isinstance(node, exp.In) and node.expressions:
        values = ", ".join(sorted({value.sql() for value in node.expressions}))
        return f"{node.this.sql()} IN ({values})"
    return str(node.sql(comments=False))
