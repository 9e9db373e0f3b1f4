"""Waivers: one small file each, so that two branches never conflict over them."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

from dbt_contracts_gen.model.finding import Finding, Waiver
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.policy.causes import fingerprint_of
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.yamlio.dumping import yaml_document
from dbt_contracts_gen.yamlio.loading import Hints, load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

WAIVERS_FOLDER = ".dcg/waivers"
_HINTS = Hints(text=frozenset({"fingerprint", "rule", "subject", "reason", "author", "covers"}))
_Words = Annotated[str, Meta(pattern=r"\S")]


class _WaiverFile(Struct, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1]
    fingerprint: _Words
    rule: _Words
    subject: str = ""
    finding: str = ""  # the message, for whoever reviews the file
    reason: _Words
    author: _Words
    expires: date
    covers: tuple[_Words, ...] = ()


def read_waivers(tree: FileTree) -> tuple[Waiver, ...]:
    files = [f for f in tree.files_under(WAIVERS_FOLDER) if f.endswith((".yml", ".yaml"))]
    with located_errors(tree):
        return tuple(_read(tree, file) for file in files)


def _read(tree: FileTree, file: str) -> Waiver:
    found = convert(
        load_yaml(read_text(tree, file) or "", file, _HINTS), _WaiverFile, Location(file)
    )
    return Waiver(
        fingerprint=found.fingerprint,
        rule=found.rule,
        subject=found.subject,
        reason=found.reason,
        author=found.author,
        expires=found.expires,
        location=Location(file, ("expires",)),
        covers=found.covers,
    )


def waiver_file(
    findings: Sequence[Finding], reason: str, author: str, expires: date
) -> tuple[str, str]:
    """Its path and its text. The findings have one cause."""
    first, fingerprint = findings[0], fingerprint_of(findings)
    more = f" and {len(findings) - 1} more" if findings[1:] else ""
    entry = {
        "format": 1,
        "fingerprint": fingerprint,
        "rule": first.rule,
        "subject": (first.subject or "a contract") + more,
        "finding": first.message,
        "reason": reason,
        "author": author,
        "expires": expires,
    }
    if more:
        entry["covers"] = sorted(finding.fingerprint for finding in findings)
    return f"{WAIVERS_FOLDER}/{first.rule}-{fingerprint}.yml", yaml_document(entry)
