"""Column names in a text that we do not parse, such as a YAML value."""

import re
from collections.abc import Iterable, Mapping


def replace_words(text: str, replacements: Mapping[str, str]) -> str:
    """Whole names, outside SQL strings."""
    lowered = {old.lower(): new for old, new in replacements.items()}
    return re.sub(r"'[^']*'|\w+", lambda word: lowered.get(word[0].lower(), word[0]), text)


def names_any(text: str, names: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I) for name in names)
