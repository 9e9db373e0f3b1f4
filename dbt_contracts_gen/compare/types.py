"""How one type relates to the one before it."""

import math
from enum import Enum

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
