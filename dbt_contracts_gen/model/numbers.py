"""Numbers that users write as text."""

from decimal import Decimal, InvalidOperation


def number_in(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None
