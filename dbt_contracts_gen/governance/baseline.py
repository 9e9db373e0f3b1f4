"""The baseline: what fell short of the policy when it was adopted, and is excused."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from dbt_contracts_gen.governance.consumers import AS_WRITTEN, refuse_newer_format
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.yamlio.dumping import yaml_document
from dbt_contracts_gen.yamlio.loading import load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

BASELINE_FILE = ".dcg/baseline.yml"
_HEADER = "# What fell short of policy when it was adopted. Written by `dcg baseline`.\n"


class _Excused(Struct, forbid_unknown_fields=True):
    fingerprint: str
    rule: str = ""
    subject: str = ""


class _BaselineFile(Struct, forbid_unknown_fields=True):
    format: Literal["1"]
    findings: tuple[_Excused, ...] | None = None


def read_baseline(tree: FileTree) -> frozenset[str]:
    """The fingerprints of the policy findings that are excused."""
    at = Location(BASELINE_FILE)
    with located_errors(tree):
        data = load_yaml(read_text(tree, BASELINE_FILE) or "", BASELINE_FILE, AS_WRITTEN)
        refuse_newer_format(data, at)
        excused = None if data is None else convert(data, _BaselineFile, at).findings
    return frozenset(finding.fingerprint for finding in excused or ())


def baseline_text(excused: Iterable[tuple[str, str, str]]) -> str:
    """Each finding is its subject, its rule and its fingerprint."""
    keys = "subject", "rule", "fingerprint"
    entries = [dict(zip(keys, entry, strict=True)) for entry in sorted(excused)]
    return f"{_HEADER}format: 1\n\n{yaml_document({'findings': entries})}"
