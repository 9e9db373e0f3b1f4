"""Loaded YAML to a typed struct, with located errors and a "did you mean"."""

import re
from typing import Any, TypeVar

import msgspec

from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.location import Location, Step
from dbt_contracts_gen.yamlio.loading import FLAG_WORDS, WrittenFloat, WrittenInt, written

T = TypeVar("T")
_PLAIN_NAMES = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "object": "a mapping",
    "array": "a list",
    "null": "nothing",
}


def convert(data: Any, struct: type[T], at: Location) -> T:
    try:
        return msgspec.convert(_builtin(data), struct, strict=False)
    except msgspec.ValidationError as error:
        _explain(data, msgspec.inspect.type_info(struct), at)
        problem, _, where = str(error).partition(" - at `$")
        steps: list[Step] = [
            key or int(index) for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", where)
        ]
        subject = f"`{where.strip('.`')}`" if where else "this"
        problem = re.sub(r"`([a-z| ]+)`", _plain_names, problem).replace("RFC3339 encoded ", "")
        fix = "write it as YYYY-MM-DD" if "date" in problem else "correct the value"
        cause = f"{subject} is not valid: {problem[0].lower()}{problem[1:]}"
        raise DcgError(cause, fix, at.child(*steps)) from None


def _plain_names(match: re.Match[str]) -> str:
    names = match[1].split(" | ")
    if not all(name in _PLAIN_NAMES for name in names):
        return match[0]
    return " or ".join(_PLAIN_NAMES[name] for name in names if name != "null" or len(names) == 1)


def _builtin(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _builtin(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_builtin(item) for item in data]
    # As text these fit number fields and text fields alike, so `1.10` stays `1.10`.
    return written(data) if isinstance(data, WrittenInt | WrittenFloat) else data


def _explain(data: Any, expected: msgspec.inspect.Type, at: Location) -> None:
    """Raise for the first unknown key or unknown choice, which deserve a suggestion."""
    info = msgspec.inspect
    match expected, data:
        case info.Metadata(), _:
            _explain(data, expected.type, at)
        case info.UnionType(), _:
            for option in expected.types:
                _explain(data, option, at)
        case info.StructType(), dict():
            fields = {field.encode_name: field.type for field in expected.fields}
            for key, value in data.items():
                if key in fields:
                    _explain(value, fields[key], at.child(key))
                elif expected.forbid_unknown_fields:
                    raise DcgError(f"unknown key `{key}`", suggest(key, fields), at.child(key))
        case info.DictType(), dict():
            for key, value in data.items():
                _explain(value, expected.value_type, at.child(key))
        case info.CollectionType(), list():
            for index, item in enumerate(data):
                _explain(item, expected.item_type, at.child(index))
        case info.LiteralType(), str() if data not in expected.values:
            choices = map(str, expected.values)
            raise DcgError(f"`{data}` is not a choice here", suggest(data, choices), at)
        case info.BoolType(), str() if data.lower() in FLAG_WORDS.keys() - {"true", "false"}:
            fix = f"write `{written(FLAG_WORDS[data.lower()])}`"
            raise DcgError(f"`{data}` is text in YAML 1.2, and not true or false", fix, at)
