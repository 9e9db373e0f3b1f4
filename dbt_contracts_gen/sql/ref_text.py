"""`ref()` and `source()` calls, and other Jinja, as dbt leaves them in text."""

import re
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.model.semver import dbt_version

_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")
_RAW_TAG = re.compile(r"\{%-?\s*(?:end)?raw\s*-?%\}")
_JINJA_LITERAL = re.compile(r"\{\{ '(\{+|\{% (?:end)?raw %\})' \}\}")
_ARGUMENT = re.compile(r"""(?:(\w+)\s*=\s*)?(?:\\?['"]+([^'"\\]*)\\?['"]+|([\d.]+))""")


class RefText(Struct, frozen=True):
    name: str  # a model's name, or `source_name.table`
    version: str | None = None


def parse_refs(text: str) -> list[RefText]:
    """Every call whose name is written out."""
    found = []
    for function, inside in _CALL.findall(text):
        arguments = [(key, text or number) for key, text, number in _ARGUMENT.findall(inside)]
        names = [value for key, value in arguments if key not in ("v", "version")]
        version = next((value for key, value in arguments if key in ("v", "version")), None)
        if names:
            name = ".".join(names) if function == "source" else names[-1]
            found.append(RefText(name, dbt_version(version)))
    return found


def parse_ref(text: str) -> RefText | None:
    return next(iter(parse_refs(text)), None)


def as_rendered(value: Any) -> Any:
    """Plain data, less the wrappers that keep Jinja from reading its text."""
    if isinstance(value, dict):
        return {key: as_rendered(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_rendered(item) for item in value]
    if not isinstance(value, str) or "{" not in value:
        return value
    for _ in range(2):  # dbt renders some text twice
        value = _RAW_TAG.sub("", _JINJA_LITERAL.sub(r"\1", value))
    return value
