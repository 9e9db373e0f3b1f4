"""`ref()` and `source()` calls, and other Jinja, as dbt leaves them in text."""

import re
from dataclasses import dataclass

from dbt_contracts_gen.model.semver import dbt_version

_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")
_ARGUMENT = re.compile(r"""(?:(\w+)\s*=\s*)?(?:\\?['"]+([^'"\\]*)\\?['"]+|([\d.]+))""")


@dataclass(frozen=True, slots=True)
class RefText:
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


def without_raw_blocks(text: str) -> str:
    """The text inside the wrappers that keep Jinja from reading it."""
    if "raw" not in text:
        return text
    text = re.sub(r"\{\{ '\{% (?:end)?raw %\}' \}\}", "", text)
    return re.sub(r"\{%-?\s*(?:end)?raw\s*-?%\}", "", text)
