"""Files that are wholly ours: the macros and the fixtures."""

import re
from collections.abc import Callable, Mapping

from dbt_contracts_gen.generation.merge.statements import digest
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.rules.generate.hand_edit import HAND_EDIT
from dbt_contracts_gen.system.files import stem_of
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.text import readable

_STAMP = "{{# Written by `dcg generate`, which replaces any edit. Checksum: {} -#}}\n"
_STAMPED = re.compile(r"\s*\{# Written by `dcg generate`[^\n]*Checksum: (\w+) -#\}")
_MATERIALIZATION = re.compile(r"\{%-?\s*materialization\s")
_DEFINITION = re.compile(r"\{%-?\s*(?:macro|test)\s+(\w+)")


def write_macros(pending: PendingTree, macros: Mapping[str, str]) -> list[Finding]:
    """`macros` is text by path. An edited file is set aside, under a name that dbt passes over."""
    findings = []
    for path, text in macros.items():
        present = _text(pending, path)
        if present is not None and _untouched_checksum(present) == _checksum(text):
            continue
        if present is not None and _untouched_checksum(present) is None:
            aside = f"{path}.edited"
            while pending.read(aside) is not None:
                aside += "~"
            pending.write(aside, pending.read(path) or b"")
            message = f"this macro was edited by hand; it is restored, and yours is in {aside}"
            fix = "to change a macro for good, put your copy in .dcg/templates/macros/"
            findings.append(HAND_EDIT.finding(message, fix, Location(path)))
        pending.write(path, _STAMP.format(_checksum(text)) + text)
    return findings


def remove_unused_macros(
    pending: PendingTree, folder: str, wanted: Mapping[str, str], code: Callable[[], str]
) -> None:
    """A macro stays for as long as anything calls it, the user's own tests included."""
    texts = {path: _text(pending, path) or "" for path in pending.files_under(folder)}
    unused = {p for p, text in texts.items() if p not in wanted and _untouched_checksum(text)}
    callers = code() + "".join(texts[p] for p in texts if p not in unused) if unused else ""
    while used := {path for path in unused if _is_called(texts[path], callers)}:
        unused -= used
        callers = "".join(texts[path] for path in used)
    for path in unused:
        pending.delete(path)


def write_fixtures(pending: PendingTree, fixtures: Mapping[str, str]) -> None:
    for path, text in fixtures.items():
        if _text(pending, path) != text.replace("\r\n", "\n"):
            pending.write(path, text)


def remove_unused_fixtures(
    pending: PendingTree, folder: str, wanted: Mapping[str, str], code: Callable[[], str]
) -> None:
    for path in pending.files_under(folder):
        use = rf"""fixture["']?\s*:\s*["']?{re.escape(stem_of(path))}\b"""
        if path not in wanted and path.endswith(".csv") and not re.search(use, code()):
            pending.delete(path)


def _is_called(macro_file: str, code: str) -> bool:
    """A file that replaces dbt's materializations acts on every model, so it never lingers."""
    names = () if _MATERIALIZATION.search(macro_file) else _DEFINITION.findall(macro_file)
    return any(name in code for name in names)


def _text(pending: PendingTree, path: str) -> str | None:
    content = pending.read(path)
    return None if content is None else readable(content).replace("\r\n", "\n")


def _checksum(text: str) -> str:
    """A formatter, or git on Windows, may change the white space."""
    return digest("".join(text.split()))


def _untouched_checksum(text: str) -> str | None:
    stamp = _STAMPED.match(text)
    return stamp[1] if stamp and stamp[1] == _checksum(text[stamp.end() :]) else None
