"""A column's limits in JSON Schema's words, which both contract standards borrow."""

from decimal import Decimal

from dbt_contracts_gen.contracts.writing.exported import Data, filled, plain
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.types import DataType, Kind


def limit_keywords(guarantee: p.Guarantee, type_: DataType | None) -> Data:
    """Empty for a guarantee that is no limit."""
    match guarantee:
        case p.Pattern(_, pattern):
            return {"pattern": pattern}
        case p.Format(_, name):
            return {"format": name}
        case p.Length(_, minimum, maximum) if type_ and type_.kind is Kind.ARRAY:
            return filled(minItems=minimum, maxItems=maximum)
        case p.Length(_, minimum, maximum):
            return filled(minLength=minimum, maxLength=maximum)
        case p.Range(_, interval):
            low = "exclusiveMinimum" if interval.exclusive_minimum else "minimum"
            high = "exclusiveMaximum" if interval.exclusive_maximum else "maximum"
            return filled(**{low: plain(interval.minimum), high: plain(interval.maximum)})
        case p.MultipleOf(_, divisor):
            return {"multipleOf": plain(divisor)}
        case p.Opaque("minProperties" | "maxProperties" as keyword, detail):
            return {keyword: plain(Decimal(detail))}
        case p.UniqueItems():
            return {"uniqueItems": True}
        case _:
            return {}
