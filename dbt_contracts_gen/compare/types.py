"""How one type relates to the one before it."""

import math
from enum import Enum
from typing import Any

from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import DataType, Kind


class TypeShift(Enum):
    SAME = "same"
    LENGTHENED = "lengthened"  # longer text or bytes, which every reader takes in its stride
    WIDENED = "widened"  # every old value fits, but a reader's own copy of a new one may not
    NARROWED = "narrowed"
    RETYPED = "retyped"


def compare_types(old: DataType, new: DataType) -> TypeShift:
    """The outer type only. The parts of a nested type are compared like columns."""
    if (old.kind, old.zoned, old.name) != (new.kind, new.zoned, new.name):
        return TypeShift.RETYPED
    if new.padded and not old.padded:
        return TypeShift.RETYPED
    before, after = _capacity(old), _capacity(new)
    if any(now < was for was, now in zip(before, after, strict=True)):
        return TypeShift.NARROWED
    if before == after:
        return TypeShift.SAME
    return TypeShift.LENGTHENED if old.kind in (Kind.TEXT, Kind.BINARY) else TypeShift.WIDENED


def _capacity(type_: DataType) -> tuple[float, ...]:
    """Each way in which a type can hold more or less."""
    match type_.kind:
        case Kind.INTEGER:
            bits = type_.bits or 64
            return (0, bits) if type_.unsigned else (bits - 1, bits - 1)
        case Kind.FLOAT:
            return (type_.bits or 64,)
        case Kind.DECIMAL if type_.precision is None:
            return math.inf, math.inf
        case Kind.DECIMAL:
            return (type_.precision or 0) - (type_.scale or 0), type_.scale or 0
        case Kind.TIME | Kind.TIMESTAMP:
            return (6 if type_.precision is None else type_.precision,)
        case _:
            return (math.inf if type_.length is None else type_.length,)


def may_be_same(promised: DataType, listed: DataType, *, sized: bool) -> bool:
    """For a catalog, which leaves out sizes and inner types: only what both state is compared."""
    sizes = ("precision", "scale", "length")
    stated = [s for s in sizes if sized and None not in (getattr(promised, s), getattr(listed, s))]
    unstated: dict[str, Any] = {size: None for size in sizes if size not in stated}
    old, new = (replace(one, name="", padded=False, **unstated) for one in (promised, listed))
    if compare_types(old, new) is not TypeShift.SAME:
        return False
    if promised.item and listed.item:
        return may_be_same(promised.item, listed.item, sized=sized)
    inner = {name.lower(): type_ for name, type_ in listed.fields}
    return not (promised.fields and inner) or (
        len(inner) == len(promised.fields)
        and all(
            name.lower() in inner and may_be_same(type_, inner[name.lower()], sized=sized)
            for name, type_ in promised.fields
        )
    )
