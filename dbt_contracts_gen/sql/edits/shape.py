"""Whether a query gives the columns that its contract promises."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dbt_contracts_gen.adapters.adapter import Semantics
from dbt_contracts_gen.model.types import NUMERIC_KINDS, TEMPORAL_KINDS, TEXT, DataType, Kind
from dbt_contracts_gen.sql.jinja.unknowns import is_sure_to_run
from dbt_contracts_gen.sql.models import Query, find_promised
from dbt_contracts_gen.sql.normal_form.columns import Columns
from dbt_contracts_gen.sql.normal_form.logic import FRACTION, NUMBER, QUANTITY
from dbt_contracts_gen.sql.normal_form.tables import ABSENT
from dbt_contracts_gen.sql.normal_form.terms import Term

_PERHAPS_THERE = (ABSENT.op, "pattern", "either")
HANDS_ON = ("field", "present", "aggregate", "kept")


class Misfit(NamedTuple):
    kind: Literal["lacks", "adds", "repeats", "type"]
    column: str
    found: str = ""  # the type that the query gives
    promised: str = ""


def misfits(query: Query, promised: Columns, semantics: Semantics) -> Iterator[Misfit]:
    """Only what is certain."""
    if query.problem or not promised.listed:
        return
    columns, is_enforced = query.result.columns, query.node.has_dbt_contract
    for name, declared, _ in promised.listed:
        value = find_promised(columns, name)
        if value is None or _is_certain(value, is_absent=True):
            yield Misfit("lacks", name)
        elif declared.type and (found := _other_type(value, declared.type, is_enforced)):
            yield Misfit("type", name, found, str(declared.type))
        elif is_enforced and semantics.checks_digits and _has_other_digits(value, declared.type):
            yield Misfit("type", name, str(value.type), str(declared.type))
    known = {name.lower() for name in promised.names}
    for name in columns.names if is_enforced else ():
        if name.lower() not in known and name in columns.by_name:
            if _is_certain(columns.by_name[name][0], is_absent=False):
                yield Misfit("adds", name)
        elif len(columns.by_name.get(name, ())) > 1:
            yield Misfit("repeats", name)
    nameless = [column for column in columns.listed if not column.name]
    if (
        is_enforced
        and any(known.isdisjoint(c.words) for c in nameless)
        and all(map(str.isidentifier, known))
    ):
        yield Misfit("adds", "")


def may_add_columns(before: Query, after: Query, promised: Columns) -> bool:
    """Whether a star now brings in columns that nobody has listed, which dbt would refuse."""
    was, now = before.result.columns, after.result.columns
    if not (after.node.has_dbt_contract and now.is_open):
        return False
    listed = set(promised.names)
    if all(
        rest.declared and listed.issuperset(set(rest.declared) - rest.hidden) for rest in now.rests
    ):
        return bool(now.patterns) and len(now.patterns) > len(was.patterns)
    hidden = [{rest.find("*").formula: rest.hidden for rest in side.rests} for side in (was, now)]
    return any(
        star not in hidden[0] or hidden[0][star] - left_out - listed - {" moved"}
        for star, left_out in hidden[1].items()
    ) and (len(now.rests) > len(was.rests) or hidden[0].keys() == hidden[1].keys())


def _is_certain(value: Term, *, is_absent: bool) -> bool:
    """Whether the column is missing, or is there, in every run or in one that is sure to happen."""
    runs = [
        (when, leaf == ABSENT if is_absent else leaf.op not in _PERHAPS_THERE)
        for when, leaf in runs_of(value, {})
    ]
    return all(holds for _, holds in runs) or any(h and is_sure_to_run(when) for when, h in runs)


def runs_of(value: Term, when: dict[str, bool]) -> Iterator[tuple[dict[str, bool], Term]]:
    while value.op in HANDS_ON:
        value = value.args[0]
    if value.op != "if":
        yield when, value
        return
    question = str(value.data)
    for answer, branch in zip((True, False), value.args, strict=True):
        if when.get(question, answer) == answer:
            yield from runs_of(branch, when | {question: answer})


def _has_other_digits(value: Term, promised: DataType | None) -> bool:
    both = [
        (t.precision, t.scale or 0) for t in (value.type, promised) if t and t.kind is Kind.DECIMAL
    ]
    return len(both) == 2 and all(digits for digits, _ in both) and both[0] != both[1]


def _other_type(value: Term, promised: DataType, is_enforced: bool) -> str | None:
    found = value.type
    while value.op in HANDS_ON:
        value = value.args[0]
    found = found or (TEXT if value.op == "string" else None)
    if found is None or Kind.OTHER in (found.kind, promised.kind):
        return None
    if found in (NUMBER, FRACTION, QUANTITY):
        is_whole = is_enforced and found == FRACTION and promised.kind is Kind.INTEGER
        fitting = (
            NUMERIC_KINDS if found == NUMBER else NUMERIC_KINDS | TEMPORAL_KINDS | {Kind.INTERVAL}
        )
        return found.name if is_whole or promised.kind not in fitting else None
    if not is_enforced and {found.kind, promised.kind} <= NUMERIC_KINDS:
        return None
    # Some warehouses report all smaller integers to dbt as one type.
    are_long = [(one.bits or 64) >= 64 for one in (found, promised)]
    is_resized = is_enforced and found.kind is Kind.INTEGER and are_long[0] != are_long[1]
    is_other = (found.kind, found.zoned) != (promised.kind, promised.zoned) or is_resized
    return str(found) if is_other else None
