"""Plain data as a new YAML file that people like to edit, and that YAML 1.1 and 1.2 read alike."""

import io
import re
from typing import TYPE_CHECKING, Any

from dbt_contracts_gen.yamlio.loading import WrittenFloat, WrittenInt
from dbt_contracts_gen.yamlio.splice.values import CONSTANTS, NOT_TEXT

if TYPE_CHECKING:
    from ruamel.yaml import YAML

_TAG = "tag:yaml.org,2002:"
# Some YAML 1.1 readers take these for true and false.
_LETTERS = frozenset("ynYN")
_ODD_BREAKS = re.compile("[\x85\u2028\u2029]")
# Inside `[...]`, YAML 1.2 reads these as text and YAML 1.1 does not.
_ENDS_A_LIST_ITEM = re.compile(r"^:|\?")
_LONGEST_INLINE_LIST = 70


def yaml_document(data: Any) -> str:
    stream = io.StringIO()
    _writer().dump(data, stream)
    return stream.getvalue()


def _writer() -> "YAML":
    from ruamel.yaml import YAML
    from ruamel.yaml.representer import SafeRepresenter

    class Representer(SafeRepresenter):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    kinds = {str: _text, list: _list, tuple: _list, WrittenFloat: _float, WrittenInt: _integer}
    for kind, represent in kinds.items():
        Representer.add_representer(kind, represent)
    writer = YAML(typ="safe", pure=True)
    writer.Representer = Representer
    writer.representer.sort_base_mapping_type_on_output = False
    writer.representer.default_flow_style = False
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.width = 10**9
    return writer


def _text(representer: Any, text: str) -> Any:
    is_constant = text in CONSTANTS or text in _LETTERS or NOT_TEXT.fullmatch(text)
    is_ambiguous = is_constant or _ENDS_A_LIST_ITEM.search(text)
    style = "|" if "\n" in text else "'" if is_ambiguous else None
    needs_escapes = _ODD_BREAKS.search(text) or (style == "|" and not _fits_a_block(text))
    return representer.represent_scalar(f"{_TAG}str", text, '"' if needs_escapes else style)


def _fits_a_block(text: str) -> bool:
    return not text[0].isspace() and text.replace("\n", "").isprintable() and " \n" not in text


def _float(representer: Any, number: WrittenFloat) -> Any:
    if re.fullmatch(r"-?\d+\.\d+", number.text):
        return representer.represent_scalar(f"{_TAG}float", number.text)
    return representer.represent_float(float(number))


def _integer(representer: Any, number: WrittenInt) -> Any:
    return representer.represent_int(int(number))


def _list(representer: Any, items: list[Any] | tuple[Any, ...]) -> Any:
    is_flat = not any(isinstance(item, dict | list | tuple) for item in items)
    inline = is_flat and len(", ".join(map(str, items))) <= _LONGEST_INLINE_LIST
    return representer.represent_sequence(f"{_TAG}seq", items, flow_style=inline)
