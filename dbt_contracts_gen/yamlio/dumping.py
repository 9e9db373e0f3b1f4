"""Plain data to YAML that people like to edit, and that YAML 1.1 and 1.2 read alike."""

import re
from typing import Any

import yaml

from dbt_contracts_gen.yamlio.loading import WrittenFloat, WrittenInt

_TAG = "tag:yaml.org,2002:"
# Numbers in YAML 1.2 alone, and the words that some YAML 1.1 readers take for true and false.
_AMBIGUOUS = re.compile(r"[-+]?(\.\d+|\d+\.?\d*)([eE][-+]?\d+)?|0o[0-7]+|[ynYN]")
_ODD_BREAKS = re.compile("[\x85\u2028\u2029]")
_LONGEST_INLINE_LIST = 70


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    style = "|" if "\n" in text else "'" if _AMBIGUOUS.fullmatch(text) else None
    return dumper.represent_scalar(f"{_TAG}str", text, '"' if _ODD_BREAKS.search(text) else style)


def _float(dumper: _Dumper, number: WrittenFloat) -> yaml.Node:
    if re.fullmatch(r"-?\d+\.\d+", number.text):
        return dumper.represent_scalar(f"{_TAG}float", number.text)
    return dumper.represent_float(float(number))


def _list(dumper: _Dumper, items: list[Any] | tuple[Any, ...]) -> yaml.Node:
    is_flat = not any(isinstance(item, dict | list | tuple) for item in items)
    inline = is_flat and len(", ".join(map(str, items))) <= _LONGEST_INLINE_LIST
    return dumper.represent_sequence(f"{_TAG}seq", items, flow_style=inline)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)
_Dumper.add_representer(tuple, _list)
_Dumper.add_representer(WrittenFloat, _float)
_Dumper.add_representer(WrittenInt, lambda dumper, number: dumper.represent_int(int(number)))


def yaml_document(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)
