"""What to say of each key that we do not read."""

import re
from collections.abc import Iterator
from typing import Any

from dbt_contracts_gen.contracts.formats.advice import DBT_KEYS, PROMISE_WORDS, dbt_home, key_advice
from dbt_contracts_gen.contracts.formats.keys import OddKey, bare, near_miss, odd_keys
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.rules.lint.dbt_key_misplaced import DBT_KEY_MISPLACED
from dbt_contracts_gen.rules.lint.key_unread import unread_finding
from dbt_contracts_gen.rules.lint.near_miss_key import NEAR_MISS_KEY
from dbt_contracts_gen.rules.lint.value_cut_short import VALUE_CUT_SHORT
from dbt_contracts_gen.yamlio.loading import WrittenInt, written

# Where any key is at home: the standards' extension points, and what has its own report.
_OPEN = ("config", "custom name", "aside name", "server", "levels")
_PROSE = ("description", "title", "example", "businessName", "usage", "purpose", "limitations")
_CODE = ("query", "pattern", "implementation")
# Those of our keys that no user would choose for a note of their own.
_ONLY_OURS = frozenset(
    {"materialized", "deprecation_date", "versioned", "enforce", "foreign_keys", "renamed_from"}
)
_PROMISES = frozenset(
    {"required", "nullable", "unique", "primaryKey", "references", "pattern", "enum"}
    | {"minimum", "maximum", "minLength", "maxLength"}
)


def key_faults(
    data: Any, kind: str, at: Location, *, is_dcs: bool, slips_block: bool = True
) -> Iterator[Finding]:
    for odd in odd_keys(data, kind, at.path):
        place = Location(at.file, odd.path)
        if odd.kind == "values":
            yield from _cut_numbers(odd, place)
        elif _holds_settings(odd):
            what = "this `dbt` key" if odd.key == "dbt" else f"the dbt settings in `{odd.key}`"
            fix = f"write it {dbt_home(is_dcs=is_dcs)}"
            yield DBT_KEY_MISPLACED.finding(f"{what} would be ignored here", fix, place)
        elif cut := _cut_value(odd, place):
            yield cut
        elif slips_block and (meant := near_miss(odd.key, odd.kind)) and meant not in odd.holder:
            message = f"`{odd.key}` is not a key of the standard, so it has no effect"
            fix = key_advice(odd.key, odd.value, odd.kind, is_dcs=is_dcs)
            yield NEAR_MISS_KEY.finding(message, fix, place)
        elif odd.kind in _OPEN:
            if home := _lost_in_extension(odd, is_dcs=is_dcs):
                yield unread_finding(odd.key, home, place)
        elif not odd.key.startswith("x-"):
            fix = key_advice(odd.key, odd.value, odd.kind, is_dcs=is_dcs)
            yield unread_finding(odd.key, fix, place)


def _holds_settings(odd: OddKey) -> bool:
    if odd.kind == "custom name" and odd.key == "dbt":
        return False
    if bare(odd.key) == "dbt":
        return _is_settings(odd.value, odd.kind)
    if odd.key.startswith("x-") or not isinstance(odd.value, dict | list):
        return False
    # `config` in ODCS, `customProperties` in DCS, and dbt's own `meta` in either.
    items = odd.value if isinstance(odd.value, list) else [odd.value]
    entries = [item for item in items if isinstance(item, dict)]
    inner = [entry.get("value") for entry in entries if entry.get("property") == "dbt"]
    inner += (entry.get("dbt") for entry in entries)
    return any(_is_settings(one, odd.kind) for one in inner)


def _is_settings(value: Any, kind: str) -> bool:
    """Far from its home, `dbt: {version: 1.9}` is more likely a note about dbt itself."""
    is_near = kind in ("dcs", "odcs", "model", "object", "field", "property", "config")
    telling = DBT_KEYS if is_near else DBT_KEYS - {"name", "version", "source"}
    return isinstance(value, dict) and not telling.isdisjoint(value)


def _lost_in_extension(odd: OddKey, *, is_dcs: bool) -> str | None:
    """A promise or a setting of ours, among the user's own notes."""
    if odd.kind not in ("config", "custom name"):
        return None
    key, value = odd.key, odd.value
    own = re.sub(r"^dbt[._-]", "", key)
    is_access = own == "access" and value in ("public", "protected", "private")
    if is_access or own in _ONLY_OURS or (key.startswith("dbt.") and own in DBT_KEYS):
        return f"put `{own}` under the `dbt` key, which goes {dbt_home(is_dcs=is_dcs)}"
    if key not in _PROMISES or (key == "enum" and not is_dcs):
        return None
    if PROMISE_WORDS.get(bare(key)) == key and (
        is_dcs or key in ("required", "unique", "primaryKey")
    ):
        return "move it out, to the column itself"
    return key_advice(key, value, "field" if is_dcs else "property", is_dcs=is_dcs)


def _cut_value(odd: OddKey, at: Location) -> Finding | None:
    """`{maximum: 1,000}` and `{type: decimal(9,2)}`."""
    if odd.kind.endswith(" name") or not (odd.value is None or odd.key[:1].isdigit()):
        return None
    keys = list(odd.holder)
    index = keys.index(odd.key)
    before = keys[index - 1]
    value = odd.holder[before]
    if not index or before in _PROSE or value is None or isinstance(value, dict | list | bool):
        return None
    text = written(value)
    is_number = text[-1:].isdigit() and odd.key[:1].isdigit()
    is_code = before in _CODE and not re.match(r"\w+[:=]", odd.key)
    if not (is_number or is_code or text.count("(") > text.count(")")):
        return None
    message = f"the comma ends `{before}` at `{text}`, and makes `{odd.key}` a key"
    is_plain = is_number and "(" not in text
    fix = (
        "write it with no comma, and a dot for decimals" if is_plain else "put the value in quotes"
    )
    return VALUE_CUT_SHORT.finding(message, fix, at)


def _cut_numbers(odd: OddKey, at: Location) -> Iterator[Finding]:
    """`[1,000]` is two numbers. In a list of codes that may be meant, so there it only warns."""
    for first, second in zip(odd.value, odd.value[1:], strict=False):
        if type(first) is int and isinstance(second, WrittenInt) and second.text == "000":
            message = f"`{first},000` in `{odd.key}` is read as two values"
            fix = "write numbers without commas, and put codes in quotes"
            severity = Severity.ERROR if odd.key.endswith("Between") else Severity.WARNING
            yield VALUE_CUT_SHORT.finding(message, fix, at, severity=severity)
