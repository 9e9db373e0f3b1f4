"""What two queries do with the columns of their inputs: the types, and the values worth trying."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta

from dbt_contracts_gen.model.types import NUMERIC_KINDS, DataType, Kind
from dbt_contracts_gen.sql.examples.jobs import Cell
from dbt_contracts_gen.sql.normal_form.logic import ARITHMETIC
from dbt_contracts_gen.sql.normal_form.terms import Term, parts_of
from dbt_contracts_gen.sql.words import UNKNOWN

Key = tuple[str, str]  # an input's table and column
_COMPARISONS = ("=", "<>", "<", "<=", "same", "greatest", "least")
_FIRST_PASSES = (
    "field",
    "present",
    "aggregate",
    "kept",
    "nth star",
    "widened",
    "min",
    "max",
    "anyvalue",
    "unbracketed",
    "windowed",
    "lag",
    "lead",
    "firstvalue",
    "lastvalue",
)
_ALL_PASS = ("coalesce", "branches", "if", "either", "greatest", "least", "values")
_ROUGHLY_PASS = ("cast", "trycast", "round", "abs", "floor", "ceil", "sum", "avg", "lower", "upper")
_OF_NUMBERS = re.compile(
    r"sum|avg|round|abs|floor|ceil|pow|sqrt|ln|log|stddev\w*|median|safedivide"
)
_OF_TEXTS = re.compile(
    r"lower|upper|initcap|trim|i?like|dpipe|concat\w*|length|substring|left|right|replace|regexp\w+"
    r"|split\w*|strto\w+|md5\w*|startswith|endswith|contains|pad|groupconcat"
)
_OF_TIMES = re.compile(r"(?:date|time|tsords)\w*|extract|year|month|day\w*|week|quarter|attimezone")
_BY_NAME = (
    (re.compile(r"(?:is|has)_.*"), Kind.BOOLEAN),
    (re.compile(r".*(?:_at|_on|_ts|date|time|timestamp)|ts"), Kind.TIMESTAMP),
    (re.compile(r".*(?:name|status|type|email|code|text|description)"), Kind.TEXT),
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_USED, _PROMISED, _CAST = range(3)  # how much a hint at a type counts
_MOST_ROWS = 300


class Usage:
    def __init__(self, terms: Iterable[Term], today: date) -> None:
        self.columns: dict[Key, DataType | None] = {}
        self.sizes: set[int] = set()
        self._today, self._days_back = today, set[int]()
        self._hints: list[tuple[int, Key, Kind]] = []
        self._values: list[tuple[Key, Cell]] = []
        self._groups: dict[Key, set[Key]] = {}  # those that are compared with one another
        parts = self._parts(list(terms))
        for term in parts:
            self._note(term)
        if any(term.op.startswith("current") for term in parts):
            numbers = (_number(term) or _digits(term) for term in parts)
            self._days_back = {0, *(abs(int(n)) for n in numbers if n and abs(n) < 4000)}

    def _parts(self, terms: list[Term]) -> list[Term]:
        """A name that two open tables may hold is given to just one, or it would be ambiguous."""

        def sure(term: Term) -> tuple[Term, ...]:
            return () if term.op == "either" else term.args[term.op == "column or alias" :]

        found = list(parts_of(terms, sure))
        for choice in [term for term in found if term.op == "either"]:
            named = {term.data for term in found if term.op == "column"}
            known = (arg for arg in choice.args if named.intersection(_origins(arg)))
            found += parts_of([next(known, choice.args[0])], sure)
        self.columns = {key: term.type for term in found if (key := _key(term))}
        return found

    def promise(self, value: Term, promised: DataType | None) -> None:
        if promised:
            self._hint(value, promised.kind, _PROMISED)

    def is_joined(self, key: Key) -> bool:
        return len(self._groups.get(key, ())) > 1

    def kind(self, key: Key) -> Kind:
        group = self._groups.get(key, {key})
        declared = (self.columns.get(one) for one in (key, *sorted(group)))
        if found := next(filter(None, declared), None):
            return found.kind
        hints = [(rank, one != key, kind) for rank, one, kind in self._hints if one in group]
        named = (kind for pattern, kind in _BY_NAME if pattern.fullmatch(key[1].lower()))
        return min(hints, key=lambda hint: hint[:2])[2] if hints else next(named, Kind.INTEGER)

    def boundaries(self, key: Key, kind: Kind) -> list[Cell]:
        group = self._groups.get(key, {key})
        given = [value for one, value in self._values if one in group]
        found = [near for value in dict.fromkeys(given) for near in _around(value, kind)]
        if kind in (Kind.DATE, Kind.TIMESTAMP):
            days = (self._today - timedelta(back) for back in sorted(self._days_back))
            found += (near for day in days for near in _around(day.isoformat(), kind))
        return found

    def _note(self, term: Term) -> None:
        op, args = term.op, term.args
        if op in _COMPARISONS or op in ("coalesce", "branches"):
            self._alike(args)
        if op in _COMPARISONS or op in ("like", "ilike"):
            for side, other in (args[:2], args[1::-1]) if len(args) > 1 else ():
                self._solve(side, _constant(other, is_pattern="like" in op))
        if op == "case":
            self._alike((*args[1::2], args[-1]))
        tests = args[:-1:2] if op == "case" else args[1].args if op == "rows" else ()
        for test in args if op in ("and", "or", "not", "countif") else tests:
            self._hint(test, Kind.BOOLEAN)
        if op == "limit":
            self._size(next(filter(None, map(_number, args)), None))
        elif op in ("cast", "trycast") and term.type:
            self._hint(args[0], term.type.kind, _CAST)
        elif kind := _kind_taken(term):
            is_all = op in ARITHMETIC or "diff" in op or op.startswith(("concat", "dpipe"))
            for arg in args if is_all or op == "extract" else args[:1]:
                self._hint(arg, kind, _CAST if op.startswith(("concat", "dpipe")) else _USED)

    def _alike(self, values: Iterable[Term]) -> None:
        values = list(values)
        origins = {key for value in values for key in _origins(value)}
        group = origins.union(*(self._groups.get(key, ()) for key in origins))
        self._groups.update(dict.fromkeys(group, group))
        if kind := next(filter(None, map(_kind_given, values)), None):
            self._hints += ((_USED, key, kind) for key in origins)

    def _hint(self, value: Term, kind: Kind, rank: int = _USED) -> None:
        self._hints += ((rank, key, kind) for key in _origins(value))

    def _size(self, count: Cell) -> None:
        if isinstance(count, float) and 1 < count <= _MOST_ROWS:
            self.sizes.add(int(count))

    def _solve(self, term: Term, wanted: Cell) -> None:
        """Work back from the value that an expression is compared with, to those of its columns."""
        waiting, seen = [(term, wanted)], set[tuple[Term, Cell]]()
        while waiting and wanted is not None and len(seen) < 200:
            term, value = step = waiting.pop()
            if step in seen:
                continue
            seen.add(step)
            if key := _key(term):
                self._values.append((key, value))
            elif term.op in ("count", "rownumber", "rank", "denserank"):
                self._size(value)
            elif term.op in ARITHMETIC and isinstance(value, float):
                waiting += _undone(term, value)
            else:
                is_rough = (
                    term.op in _ROUGHLY_PASS or term.op == "trim" or _OF_TIMES.fullmatch(term.op)
                )
                waiting += ((part, value) for part in (term.args if is_rough else _passed(term)))


def _key(term: Term) -> Key | None:
    if term.op != "column" or not isinstance(term.data, tuple) or term.data[1] == "*":
        return None
    return str(term.data[0]), str(term.data[1])


def _passed(term: Term) -> tuple[Term, ...]:
    """The parts whose value it may have."""
    if term.op == "case":
        return (*term.args[1::2], term.args[-1])
    if term.op in ("over", "subquery", "column or alias"):
        return term.args[1:2]
    return term.args[:1] if term.op in _FIRST_PASSES else term.args if term.op in _ALL_PASS else ()


def _origins(value: Term) -> list[Key]:
    return list(filter(None, map(_key, parts_of([value], _passed))))


def _kind_taken(term: Term) -> Kind | None:
    if term.op in ARITHMETIC:
        kinds = set(map(_kind_given, term.args))
        is_time = kinds & {Kind.INTERVAL, Kind.DATE, Kind.TIMESTAMP}
        return Kind.TIMESTAMP if is_time else Kind.INTEGER
    if term.op.startswith("json"):
        return Kind.JSON
    tests = (_OF_NUMBERS, Kind.INTEGER), (_OF_TEXTS, Kind.TEXT), (_OF_TIMES, Kind.TIMESTAMP)
    return next((kind for pattern, kind in tests if pattern.fullmatch(term.op)), None)


def _kind_given(value: Term) -> Kind | None:
    for term in parts_of([value], _passed):
        if term.type and not term.type.name:
            return term.type.kind
        if term.op == "string":
            return Kind.TIMESTAMP if _DAY.fullmatch(str(term.data)) else Kind.TEXT
        if term.op == "interval" or term.op.startswith("current"):
            return Kind.INTERVAL if term.op == "interval" else Kind.TIMESTAMP
        if term.op in ("number", "count", "mul", "div") or _OF_NUMBERS.fullmatch(term.op):
            return Kind.FLOAT if "." in str(term.data) and term.op == "number" else Kind.INTEGER
        if term.op in ("lower", "upper", "trim"):
            return Kind.TEXT
    return None


def _number(term: Term) -> float | None:
    if term.op == "neg":
        inner = _number(term.args[0])
        return None if inner is None else -inner
    is_plain = term.op == "number" and re.fullmatch(r"[\d.]{1,15}(?:e-?\d)?", str(term.data))
    return float(str(term.data)) if is_plain else None


def _digits(term: Term) -> float | None:
    return (
        float(str(term.data))
        if term.op == "string" and re.fullmatch(r"\d{1,4}", str(term.data))
        else None
    )


def _constant(term: Term, *, is_pattern: bool) -> Cell:
    term = term.args[0] if term.op == "cast" else term
    if term.op != "string" or UNKNOWN in str(term.data):
        return _number(term)
    return str(term.data).replace("%", "").replace("_", "x") if is_pattern else str(term.data)


def _undone(term: Term, result: float) -> Iterator[tuple[Term, Cell]]:
    """Where the other side is a column too, it is taken to be nought, or one."""
    if term.op == "neg":
        yield term.args[0], -result
        return
    for at, part in enumerate(term.args):
        given = _number(term.args[1 - at])
        other = float(term.op in ("mul", "div", "intdiv")) if given is None else given
        if term.op in ("add", "sub"):
            yield (
                part,
                result - other if term.op == "add" else other - result if at else result + other,
            )
        elif term.op == "mul" and other:
            yield part, result / other
        elif term.op in ("div", "intdiv") and not at:
            yield part, result * other
        elif term.op == "mod" and not at:
            yield part, result + other


def _around(value: Cell, kind: Kind) -> list[Cell]:
    if isinstance(value, float) and kind is Kind.INTEGER:
        near = round(value) if math.isclose(value, round(value)) else math.floor(value)
        return [near, near + 1, near - 1]
    if isinstance(value, float) and kind in NUMERIC_KINDS:
        return [round(value + step, 6) for step in (0, 0.01, -0.01, 1, -1)]
    if isinstance(value, str) and kind in (Kind.DATE, Kind.TIMESTAMP):
        return _times_around(value, kind)
    if isinstance(value, str) and kind is Kind.TEXT:
        return [value, value, value, value.swapcase(), f" {value}", f"{value}x"]
    return []


def _times_around(text: str, kind: Kind) -> list[Cell]:
    try:
        moment = datetime.fromisoformat(text)
        near = [moment + timedelta(hours=hours) for hours in (0, 12, -12, 24, -24)]
    except (ValueError, OverflowError):
        return []
    return [str(one.date() if kind is Kind.DATE else one) for one in near]
