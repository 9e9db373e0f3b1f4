"""Keep a contract's text from being run as Jinja by dbt."""

import re
from typing import Any

_OPENS_TAG = re.compile(r"\{(?=[{%#])")
_ENDS_RAW = re.compile(r"endraw|\A\s|\s\Z")
# dbt evaluates a test argument of this shape even without braces.
_CALL = re.compile(r"\A(\s*(?:env_var|ref|var|source|doc)\s*)\(")
_RISKY = re.compile(r"\{(?=[{%#])|(?<=[#%}])\}|&(?=#)|\n\Z|\r")
_RAW_TAG = re.compile(r"\{%-?\s*(?:end)?raw\s*-?%\}")
_JINJA_LITERAL = re.compile(r"\{\{ '(\{+|\{% (?:end)?raw %\})' \}\}")
_ENTITY = re.compile(r"&#(123|125|40|10|13|38);")


def escape_jinja(text: str, passes: int = 1) -> str:
    """Text that reads as `text` once dbt has rendered it that many times."""
    for _ in range(passes):
        if not _OPENS_TAG.search(text):
            break
        if _ENDS_RAW.search(text) or text.endswith("{"):
            text = re.sub(r"\{+(?=[%#])|\{{2,}", lambda run: f"{{{{ '{run[0]}' }}}}", text)
        else:
            text = f"{{% raw %}}{text}{{% endraw %}}"
    return text


def encode_argument(text: str) -> str:
    """Text for one of our own tests, whose macros undo this.

    dbt renders a test's arguments once or twice, by release and by where the test stands. Character
    references are the same after any number of passes.
    """
    text = _RISKY.sub(lambda match: f"&#{ord(match[0])};", text)
    return _CALL.sub(r"\1&#40;", text)


def decode_argument(text: str) -> str:
    return _ENTITY.sub(lambda match: chr(int(match[1])), text)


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
