"""What a column's name suggests that it holds."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_MONEY = re.compile(
    r"_(amount|amt|price|cost|revenue|fee|salary|wage|balance|payment|premium|copay|deductible"
    r"|refund|tax|subtotal|profit|spend|income|charge|usd|eur|gbp|jpy|chf|cent|dollar|euro)s?_"
)
_NOT_MONEY = re.compile(r"_(rate|ratio|pct|percent|percentage|share|score|factor|index|weight)_")
_PERSONAL = re.compile(
    r"_(e_?mail|phone|telephone|ssn|social_security|passport|iban|dob|birthday|birth_?date"
    r"|date_of_birth|(first|last|full|middle|given|family|maiden|sur)_?name|street|post_?code"
    r"|(postal|zip)_?code|(home|billing|shipping|mailing|ip)_address|address_line|national_id"
    r"|tax_id|(credit_)?card_number|drivers?_licen[cs]e)\d*_"
)
# `is_email_verified` and `phone_type` say something about the value, and do not hold it.
_ABOUT_IT = re.compile(
    r"^_(is|has|n|num)_|_(count|type|flag|status|verified|at|in|out|domain|sent|rate)_$"
    r"|_(e_?mail|phone)_(\w+_)?id_$"
)


def looks_like_money(name: str, patterns: Iterable[str] = ()) -> bool:
    spaced = _spaced(name)
    return _matches(name, patterns) or bool(_MONEY.search(spaced) and not _NOT_MONEY.search(spaced))


def looks_personal(name: str, patterns: Iterable[str] = ()) -> bool:
    spaced = _spaced(name)
    is_known = _PERSONAL.search(spaced) and not _ABOUT_IT.search(spaced)
    return _matches(name, patterns) or bool(is_known)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def _spaced(name: str) -> str:
    """`firstName` as `_first_name_`."""
    return f"_{re.sub(r'(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+', '_', name).lower()}_"
