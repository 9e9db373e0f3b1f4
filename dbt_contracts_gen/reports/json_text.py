"""JSON for programs to read."""

import json
from typing import Any


def json_document(document: dict[str, Any]) -> str:
    # `##[` anywhere in a line of a GitHub log starts a command, and it occurs only in strings.
    return json.dumps({"format": 1, **document}, indent=2).replace("##[", r"##\u005b") + "\n"
