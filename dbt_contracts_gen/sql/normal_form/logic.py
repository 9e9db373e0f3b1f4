"""One spelling for conditions and choices. Each rewrite holds when values are null, too."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from dbt_contracts_gen.model.types import BOOLEAN, NUMERIC_KINDS, DataType, Kind
from dbt_contracts_gen.sql.normal_form.terms import Term

NULL = Term("null")
TRUE, FALSE = Term("true", type=BOOLEAN), Term("false", type=BOOLEAN)
# Types of which only the family is known. A quantity may also be a time or an interval.
NUMBER, FRACTION, QUANTITY = (
    DataType(Kind.DECIMAL, name=n) for n in ("a number", "a fraction", "a quantity")
)
ZERO = Term("number", data="0", type=NUMBER)
ARITHMETIC = frozenset({"add", "sub", "mul", "div", "mod", "intdiv", "neg"})
# Null whenever one of their arguments is.
_STRICT = ARITHMETIC | {"=", "<>", "<", "<=", "not", "cast", "trycast", "lower", "upper", "abs"}
_STRICT |= {"length", "floor", "ceil", "round", "trim", "like", "ilike", "extract", "datetrunc"}
_OPPOSITES = {"=": "<>", "<>": "=", "and": "or", "or": "and"}


def connected(op: str, parts: Iterable[Term]) -> Term:
    """`and` or `or`."""
    neutral = TRUE if op == "and" else FALSE
    given = [inner for part in parts for inner in (part.args if part.op == op else (part,))]
    kept = set(given) - {neutral}
    # `x and true` is a boolean even where `x` is a number.
    if len(kept) == 1 and (len(given) == 1 or next(iter(kept)).type == BOOLEAN):
        return kept.pop()
    return Term(op, kept, unordered=True, type=BOOLEAN) if kept else neutral


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return () if condition == TRUE else condition.args if condition.op == "and" else (condition,)


def compared(op: str, left: Term, right: Term) -> Term:
    if op in (">", ">="):
        op, left, right = op.replace(">", "<"), right, left
    if _is_a_rank(left) and right.op == "number" and (op, right.data) in (("<=", "1"), ("<", "2")):
        op, right = "=", Term("number", data="1", type=NUMBER)
    if op == "<>" and TRUE in (left, right) and left.type == right.type:
        return negated(left if right == TRUE else right, orders_nan=False)
    if op == "=" and left == right and left.op == "number":
        return TRUE
    for flag, constant in ((left, right), (right, left)) if op == "=" else ():
        if constant == FALSE and flag.op not in _OPPOSITES:
            return negated(flag, orders_nan=False)
        if constant == TRUE and flag.type == BOOLEAN:
            return flag
    return Term(op, (left, right), unordered=op in ("=", "<>", "same"), type=BOOLEAN)


def _is_a_rank(value: Term) -> bool:
    while value.op in ("field", "window", "over", "windowed"):
        value = value.args[value.op == "over"]
    return value.op in ("rownumber", "rank", "denserank")


def is_null(value: Term) -> Term:
    return Term("is null", (value,), type=BOOLEAN)


def negated(condition: Term, *, orders_nan: bool) -> Term:
    """Where NaN is neither less nor more than a number, `not a < b` is not `a >= b`."""
    op, args = condition.op, condition.args
    if op == "not" and args[0].type == BOOLEAN:
        return args[0]
    if op in ("and", "or"):
        return connected(_OPPOSITES[op], (negated(arg, orders_nan=orders_nan) for arg in args))
    if op in ("=", "<>"):
        return compared(_OPPOSITES[op], *args)
    if op in ("<", "<=") and orders_nan:
        return compared(">=" if op == "<" else ">", *args)
    return Term("not", (condition,), type=BOOLEAN)


def common_type(values: Iterable[Term]) -> DataType | None:
    types = {value.type for value in values if value != NULL}
    if len(types) > 1 and all(one and one.kind in NUMERIC_KINDS for one in types):
        return QUANTITY if QUANTITY in types else NUMBER
    return types.pop() if len(types) == 1 else None


def is_true(flag: Term) -> Term:
    """A condition with false in place of null."""
    flag = as_a_filter(flag)
    return flag if _is_never_null(flag) else Term("is true", (flag,), type=BOOLEAN)


def _is_never_null(flag: Term) -> bool:
    if flag.op in ("and", "or", "not"):
        return all(map(_is_never_null, flag.args))
    return flag.op in ("is null", "is true", "same", "exists")


def as_a_filter(condition: Term) -> Term:
    """Where null and false both mean no."""
    if condition.op in ("and", "or"):
        parts = list(map(as_a_filter, condition.args))
        return condition if tuple(parts) == condition.args else connected(condition.op, parts)
    is_guarded = condition.op == "coalesce" and condition.args[1:] == (FALSE,)
    return as_a_filter(condition.args[0]) if is_guarded or condition.op == "is true" else condition


def coalesced(values: Iterable[Term]) -> Term:
    flat = [one for value in values for one in (value.args if value.op == "coalesce" else (value,))]
    if flat[1:] == [FALSE] and flat[0].type == BOOLEAN:
        return is_true(flat[0])
    return flat[0] if len(flat) == 1 else Term("coalesce", flat, type=common_type(flat))


def case(arms: Sequence[tuple[Term, Term]], otherwise: Term = NULL) -> Term:
    neighbours = groupby(arms, key=lambda arm: arm[1])
    arms = [(as_a_filter(connected("or", (c for c, _ in same))), v) for v, same in neighbours]
    if len(arms) == 1:
        condition, value = arms[0]
        if (value, otherwise) == (TRUE, FALSE):
            return is_true(condition)
        if (value, otherwise) == (FALSE, TRUE):
            return negated(is_true(condition), orders_nan=False)
        if guarded := _guarded_division(condition, value, otherwise):
            return guarded
        if condition == is_null(otherwise):
            return coalesced((otherwise, value))
        if condition.op == "not" and condition.args[0] == is_null(value):
            return coalesced((value, otherwise))
        if otherwise.op != "case" and condition.op == "not" and condition.args[0].op == "is null":
            return case([(condition.args[0], otherwise)], value)
    rest = otherwise.args if otherwise.op == "case" else (otherwise,)
    args = (*(part for arm in arms for part in arm), *rest)
    return Term("case", args, type=common_type((*args[1::2], args[-1])))


def _guarded_division(condition: Term, value: Term, otherwise: Term) -> Term | None:
    """`case when b <> 0 then a / b end` is `a / nullif(b, 0)`."""
    division, sign = (otherwise, "=") if value == NULL else (value, "<>")
    if NULL not in (value, otherwise) or division.op != "div":
        return None
    top, bottom = division.args
    if condition != compared(sign, bottom, ZERO):
        return None
    return division.with_args((top, case([(compared("=", bottom, ZERO), NULL)], bottom)))


def is_null_without(value: Term, rows: Collection[Term], known: dict[Term, bool]) -> bool:
    """Whether it is sure to be null when an outer join finds none of these rows."""
    if value not in known:
        inner = (is_null_without(arg, rows, known) for arg in value.args)
        if value.op == "field":
            known[value] = value.args[1] in rows
        elif value.op == "present":
            known[value] = value.args[1] in rows or next(inner)
        elif value.op == "coalesce":
            known[value] = all(inner)
        else:
            known[value] = value == NULL or (value.op in _STRICT and any(inner))
    return known[value]


def fails_without(condition: Term, rows: Collection[Term]) -> bool:
    if condition.op in ("and", "or"):
        inner = (fails_without(arg, rows) for arg in condition.args)
        return any(inner) if condition.op == "and" else all(inner)
    if condition.op == "not" and condition.args[0].op == "is null":
        condition = condition.args[0].args[0]
    return is_null_without(condition, rows, {})
